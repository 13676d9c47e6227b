package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

type language int

const (
	noLanguage language = iota
	javaScript
	golang
	rust
	python
	jvm
)

var languages = map[string]language{
	".js": javaScript, ".jsx": javaScript, ".cjs": javaScript, ".mjs": javaScript, ".vue": javaScript, ".svelte": javaScript,
	".ts": javaScript, ".tsx": javaScript, ".cts": javaScript, ".mts": javaScript,
	".go": golang, ".rs": rust, ".py": python, ".pyi": python, ".java": jvm, ".kt": jvm, ".groovy": jvm,
}

// Relevant reports whether a change to the file could give a finding or explain one away.
func Relevant(file string) bool {
	if inFolder(file, "node_modules", "vendor", ".venv", "venv", "site-packages", ".git") {
		return false
	}
	return isSnapshot(file) || languageOf(file) != noLanguage || !isFixture(file) && (isConfig(file) || scriptsOf(file) != nil || isWorkflow(file) || isCoverageConfig(file))
}

func languageOf(file string) language {
	if isFixture(file) || strings.HasSuffix(file, ".min.js") {
		return noLanguage
	}
	return languages[path.Ext(file)]
}

func inFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return oneOf(folder, names...) })
}

// isFixture reports whether the file is data for tests, whatever it looks like.
func isFixture(file string) bool { return inFolder(file, "testdata", "fixtures", "__fixtures__") }

func inTestFolder(file string) bool {
	return inFolder(file, "test", "tests", "__tests__", "spec", "specs", "testing")
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// holdsTests reports whether a runner would look for tests in the file by default.
func holdsTests(file string, lang language) bool {
	name := stem(file)
	switch lang {
	case javaScript:
		return inTestFolder(file) || name == "test" || name == "tests" || strings.HasPrefix(name, "test-") ||
			words.HasSuffix(name, ".test", ".spec", "_test", "-test", "_spec", "-spec", ".cy")
	case golang:
		return strings.HasSuffix(name, "_test") && !words.HasPrefix(name, "_", ".")
	case python:
		return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test") || name == "tests" || name == "test"
	case jvm:
		return !strings.Contains("/"+file, "/src/main/")
	}
	return lang == rust
}

// isTestCode reports whether all of the file serves tests.
func isTestCode(file string, lang language) bool {
	switch lang {
	case rust:
		return inFolder(file, "tests") || words.HasSuffix(stem(file), "test", "tests") && (len(stem(file)) <= 5 || strings.Contains(stem(file), "_test"))
	case python:
		return holdsTests(file, lang) || inFolder(file, "test", "tests") || stem(file) == "conftest"
	case jvm:
		return holdsTests(file, lang) && (strings.Contains(strings.ToLower(file), "test") || strings.HasSuffix(stem(file), "Spec"))
	}
	return holdsTests(file, lang)
}

// isSnapshot reports whether the file records expected output.
func isSnapshot(file string) bool {
	name := strings.ToLower(path.Base(file))
	if words.HasSuffix(name, ".snap", ".snapshot", ".ambr", ".golden") || strings.Contains(name, ".approved.") || inFolder(file, "__snapshots__") {
		return true
	}
	if languageOf(file) != noLanguage || !isFixture(file) && !inTestFolder(file) {
		return false
	}
	return words.HasSuffix(name, ".out", ".stdout", ".stderr") || words.Any(name, "golden", "expected", "want") ||
		inFolder(file, "golden", "goldens", "expected", "snapshots")
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
