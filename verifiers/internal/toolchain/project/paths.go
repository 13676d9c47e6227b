package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Upward returns dir and each folder above it, ending with ".".
func Upward(dir string) []string {
	if dir == "." || dir == "/" {
		return []string{dir}
	}
	return append([]string{dir}, Upward(path.Dir(dir))...)
}

// In returns the paths that names have in dir.
func In(dir string, names ...string) []string {
	return lists.Map(names, func(name string) string { return path.Join(dir, name) })
}

// Within reports whether name is dir or below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Relative returns the path from dir to name, which is within it.
func Relative(dir, name string) string {
	if name == dir {
		return "."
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
	for _, above := range Upward(dir) {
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
	examples := []string{"example", "examples", "sample", "samples", "demo", "demos", "templates", "playground", "playgrounds"}
	isExample := func(name string) bool { return slices.Contains(examples, strings.Trim(name, "_")) }
	return slices.ContainsFunc(strings.Split(strings.ToLower(dir), "/"), isExample) || OutsideFixtures(dir) != dir
}

// IsProse reports whether a file is a document for people.
func IsProse(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file))
}
