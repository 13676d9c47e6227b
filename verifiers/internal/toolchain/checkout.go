package toolchain

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// checkout answers questions about a Source without walking the disk.
type checkout struct {
	Source
	kinds []kind
	// packages holds each package.json that was parsed, by folder.
	packages    sync.Map
	pythonRoots func() map[string]bool
}

func newCheckout(src Source) *checkout {
	c := &checkout{Source: src, kinds: kinds()}
	if c.Installed == nil {
		c.Installed = c.FS
	}
	c.pythonRoots = sync.OnceValue(c.findPythonRoots)
	return c
}

// lists reports whether name is one of the source's files, and so enters a container.
func (c *checkout) lists(name string) bool {
	_, found := slices.BinarySearch(c.Files, name)
	return found
}

// has also requires that the work did not delete the file.
func (c *checkout) has(name string) bool { return c.lists(name) && c.onDisk(name) }

// onDisk sees ignored files too.
func (c *checkout) onDisk(name string) bool {
	_, err := fs.Stat(c.FS, name)
	return err == nil
}

// first returns the path of the first of names that dir has, or "".
func (c *checkout) first(dir string, names ...string) string {
	for _, name := range names {
		if file := path.Join(dir, name); c.has(file) {
			return file
		}
	}
	return ""
}

// nearest is first for dir and then each folder above it.
func (c *checkout) nearest(dir string, names ...string) string {
	for above := range upward(dir) {
		if file := c.first(above, names...); file != "" {
			return file
		}
	}
	return ""
}

// under returns the files below dir. The caller must not change them.
func (c *checkout) under(dir string) []string {
	if dir == "." {
		return c.Files
	}
	start, end := sort.SearchStrings(c.Files, dir+"/"), sort.SearchStrings(c.Files, dir+string('/'+1))
	return c.Files[start:end:end]
}

// named returns the files below dir that have one of names.
func (c *checkout) named(dir string, names ...string) []string {
	var found []string
	for _, file := range c.under(dir) {
		if slices.Contains(names, path.Base(file)) && c.onDisk(file) {
			found = append(found, file)
		}
	}
	return found
}

// text returns "" for a file that cannot be read.
func (c *checkout) text(name string) string {
	data, _ := textfile.Read(c.FS, name)
	return string(data)
}

func (c *checkout) readTOML(name string, into any) error {
	data, err := textfile.Read(c.FS, name)
	if err == nil {
		err = toml.Unmarshal(data, into)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return brokenManifest(name, err)
	}
	return nil
}

// absolute returns name's path on this machine.
func (c *checkout) absolute(name string) string {
	return filepath.Join(c.Root, filepath.FromSlash(name))
}

// upward yields dir and each folder above it, ending with ".".
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// within reports whether name is dir or below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// relative returns the path from dir to name, which is within it.
func relative(dir, name string) string {
	switch dir {
	case name:
		return "."
	case ".":
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

// resolve returns the path from the root of a reference made in dir, and whether it stays in the checkout.
func resolve(dir, reference string) (string, bool) {
	name := path.Join(dir, strings.ReplaceAll(reference, `\`, "/"))
	return name, !path.IsAbs(reference) && !strings.HasPrefix(reference, "~") && fs.ValidPath(name)
}

// matchesGlobs applies workspace patterns in order: "**" spans folders and a leading "!" excludes.
func matchesGlobs(globs []string, name string) bool {
	matched := false
	for _, glob := range globs {
		pattern, negated := strings.CutPrefix(glob, "!")
		for _, choice := range expandBraces(pattern) {
			if matchSegments(strings.Split(path.Clean(choice), "/"), strings.Split(name, "/")) {
				matched = !negated
			}
		}
	}
	return matched
}

func expandBraces(pattern string) []string {
	before, rest, opened := strings.Cut(pattern, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return []string{pattern}
	}
	var patterns []string
	for choice := range strings.SplitSeq(choices, ",") {
		patterns = append(patterns, expandBraces(before+choice+after)...)
	}
	return patterns
}

func matchSegments(pattern, name []string) bool {
	if len(pattern) == 0 {
		return len(name) == 0
	}
	if pattern[0] == "**" {
		return matchSegments(pattern[1:], name) || len(name) > 0 && matchSegments(pattern, name[1:])
	}
	if len(name) == 0 {
		return false
	}
	matched, _ := path.Match(pattern[0], name[0])
	return matched && matchSegments(pattern[1:], name[1:])
}
