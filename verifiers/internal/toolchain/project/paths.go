package project

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Upward yields dir and each folder above it, ending with ".".
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// Within reports whether name is dir or below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Relative returns the path from dir to name, which is within it.
func Relative(dir, name string) string {
	switch dir {
	case name:
		return "."
	case ".":
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

// Resolve returns the path from the root of a reference made in dir, and whether it stays in the checkout.
func Resolve(dir, reference string) (string, bool) {
	name := path.Join(dir, strings.ReplaceAll(reference, `\`, "/"))
	return name, !path.IsAbs(reference) && !strings.HasPrefix(reference, "~") && fs.ValidPath(name)
}

// MatchesGlobs applies workspace patterns in order: "**" spans folders and a leading "!" excludes.
func MatchesGlobs(globs []string, name string) bool {
	matched := false
	for _, glob := range globs {
		pattern, negated := strings.CutPrefix(glob, "!")
		if matches, _ := doublestar.Match(path.Clean(pattern), name); matches {
			matched = !negated
		}
	}
	return matched
}

// OutsideFixtures returns the folder around the outermost one that holds test data or others' code, or else dir.
func OutsideFixtures(dir string) string {
	outside := dir
	for above := range Upward(dir) {
		name := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(path.Base(above)))
		switch name {
		case "testdata", "fixture", "fixtures", "testfixtures", "testprojects", "nodemodules", "vendor", "thirdparty", "sitepackages":
			outside = path.Dir(above)
		case "resources", "data", "cases", "projects", "samples", "assets":
			if IsTestFolder(path.Dir(above)) {
				outside = path.Dir(above)
			}
		}
	}
	return outside
}

// IsTestFolder goes by the folder's name.
func IsTestFolder(dir string) bool {
	return slices.Contains([]string{"test", "tests", "__tests__", "spec", "testing"}, strings.ToLower(path.Base(dir)))
}

// IsAside reports whether dir is in an example or a fixture.
func IsAside(dir string) bool {
	for above := range Upward(dir) {
		switch strings.Trim(strings.ToLower(path.Base(above)), "_") {
		case "example", "examples", "sample", "samples", "demo", "demos", "templates", "playground", "playgrounds":
			return true
		}
	}
	return OutsideFixtures(dir) != dir
}
