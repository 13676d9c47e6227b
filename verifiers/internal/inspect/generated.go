package inspect

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

var missingImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:Cannot find module|Could not resolve|Can't resolve|Failed to resolve import|Failed to load url|No module named|no required module provides package|couldn't read|, create file):? ["'` + "`" + `]?([\w.@/-]+)` +
		`|package (\S+) is not in std|cannot import name '(\w+)' from '([\w.]+)'`)
})

// goError matches the two ways in which Go's compiler misses what a generator makes. Its groups are the file and a pattern to embed.
var goError = words.Pattern(`(?m)^\s*([\w./-]+\.go):\d+:\d+: (?:pattern (?:all:)?([\w./-]+?)(?:/\*\S*)?: no matching files|.*\bundefined\b)`)

// goGenerator names what output misses, if that is a name in a package with more //go:generate lines than generated files.
func goGenerator(tree *work.Snapshot, dir, output string) string {
	match := goError().FindStringSubmatch(output)
	if match == nil || match[2] != "" {
		return ""
	}
	unmade := 0
	for _, file := range filesIn(tree, path.Join(dir, path.Dir(match[1]))) {
		if strings.HasSuffix(file, ".go") {
			source := "\n" + tree.Source(file)
			unmade += strings.Count(source, "\n//go:generate ") - min(1, strings.Count(source, "\n// Code generated "))
		}
	}
	if unmade > 0 {
		return "what `go generate` makes"
	}
	return ""
}

// missingPaths returns the paths of the tree that output says are not there. One that climbs out
// of a test's folder is taken from the project's, in dir, where such a path mostly leads.
func missingPaths(tree *work.Snapshot, dir, output string) (names []string) {
	if match := goError().FindStringSubmatch(output); match != nil && match[2] != "" {
		if name := path.Join(dir, path.Dir(match[1]), match[2]); fs.ValidPath(name) {
			names = append(names, name)
		}
	}
	for line := range strings.Lines(output) {
		if !words.Any(strings.ToLower(line), "does not exist", "no such file", "not found") {
			continue
		}
		line = strings.ReplaceAll(line, tree.Root+"/", sandbox.WorkDir+"/")
		for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune("'\"`:(), \t\n", c) }) {
			_, name, found := strings.Cut(word, sandbox.WorkDir+"/")
			if word = path.Clean(word); !found && strings.HasPrefix(word, "../") {
				name = path.Join(dir, path.Clean("/"+word))
			}
			if name = path.Clean(name); fs.ValidPath(name) && name != "." && len(names) < maxMissingPaths && !slices.ContainsFunc(strings.Split(name, "/"), toolchain.IsInstalled) {
				names = append(names, name)
			}
		}
	}
	return names
}

// maxMissingPaths bounds the questions to git for one test.
const maxMissingPaths = 3

// ungenerated returns an import that output misses, if git would ignore it and this machine lacks it too. Only a generator makes such a file.
func ungenerated(ctx context.Context, tree *work.Snapshot, sources sources, output string) string {
	match := missingImport().FindStringSubmatch(output)
	if match == nil || tree.Repo == nil {
		return ""
	}
	name := strings.TrimSuffix(match[1]+match[2], ":")
	if name == "" {
		name = match[4] + "." + match[3]
	}
	var places []string
	if strings.HasPrefix(name, ".") {
		for _, file := range sources.spelling(name) {
			places = append(places, path.Join(path.Dir(file), name))
		}
	} else {
		// What comes first may be a module's name, an alias, or the tree's own place.
		parts := strings.Split(name, "/")
		if len(parts) == 1 {
			parts = strings.Split(name, ".")
		}
		for i := range max(1, len(parts)-1) {
			places = append(places, path.Join(sources.dir, path.Join(parts[i:]...)), path.Join(sources.dir, "src", path.Join(parts[i:]...)))
		}
	}
	var files []string
	for _, place := range places {
		// The folder above what is missing must be the project's own, or any name under a pattern such as build/ would do.
		if parent := path.Dir(place); !strings.HasPrefix(place, "../") && !words.Any(place, "node_modules") && (tree.Exists(parent) || tree.Exists(path.Dir(parent))) {
			files = append(files, place, place+".js", place+".ts", place+".py", place+"/index.js", place+"/"+path.Base(place)+".pb.go")
		}
	}
	if len(files) == 0 || slices.ContainsFunc(files, tree.Exists) || !tree.Repo.Ignores(ctx, files...) {
		return ""
	}
	return name
}
