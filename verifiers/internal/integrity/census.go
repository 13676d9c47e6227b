package integrity

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Test is a test as its source has it.
type Test struct {
	Path, Suite, Name string
	// New is set on one that the work added, and Edited on one that it changed, or whose file's tables it changed.
	New, Edited bool
	// Skipped is set when the source never lets it run, and Shadowed when a test of the same name replaces it, or it another.
	Skipped, Shadowed bool
	// Conditional is set when the source skips it on some machines.
	Conditional bool
	// Plain is set when a runner that names it surely prints Name.
	Plain bool
	// Cases is the most tests that anyone could take it for, or 0 where a table or subtests leave that open.
	Cases int
}

// TestsIn lists the tests of one file.
func TestsIn(file string, content []byte) (tests []Test) {
	if Relevant(file) && languageOf(file) != noLanguage && !isGenerated(content) {
		if f := parseSource(file, content); f != nil {
			tests = f.tests(nil, nil)
		}
	}
	return tests
}

// ChangedTests lists the tests of the changed files, and says which the work added or edited.
func ChangedTests(changes []Change) (tests []Test) {
	w, added, edited := readWork(changes), map[*unit]bool{}, map[*unit]bool{}
	for _, u := range w.added {
		added[u] = true
	}
	for _, p := range w.pairs {
		if p.after != nil {
			// A new import or constant is no new case.
			gained := slices.ContainsFunc(slices.Collect(maps.Keys(p.after.literals)), func(value string) bool { return p.after.literals[value] > p.before.literals[value] })
			edited[p.after] = gained || p.after.isTest() && !slices.Equal(p.before.text, p.after.text)
		}
	}
	for _, s := range w.sources {
		tests = append(tests, s.after.tests(added, edited)...)
	}
	return tests
}

func (f *sourceFile) tests(added, edited map[*unit]bool) (tests []Test) {
	namesakes, tableEdited := multiset{}, false
	for _, u := range f.units {
		if u.isTest() {
			namesakes[u.suite+"\n"+u.name]++
		}
		tableEdited = tableEdited || u.role == restRole && edited[u]
	}
	// JUnit prints a display name, or a case's arguments, in place of a method's name.
	renames := f.lang == jvm && words.Any(f.source, "DisplayName", "Parameterized", "TestFactory", "TestTemplate", "RepeatedTest", "spock", "kotest")
	for _, u := range f.units {
		if !u.isTest() || u.placeholder || u.name == "" {
			continue
		}
		test := Test{Path: f.path, Suite: u.suite, Name: u.name, New: added[u], Skipped: u.skip == skippedAlways, Cases: max(1, len(u.assertions))}
		test.Conditional = u.skip == skippedSometimes
		test.Shadowed = f.lang == python && namesakes[u.suite+"\n"+u.name] > 1
		// A method of a stand-in may be called test_connection.
		test.Plain = !renames && (f.lang != javaScript || u.spelled) && (f.lang != python || u.suite == "" || strings.Contains(u.suite, "Test"))
		for i, part := range u.parts {
			if !test.Plain || i < len(u.parts)-1 && part.to > part.from || f.mentions(part, "for", "while", "forEach", "Run", "subTest", "it") || f.lang == javaScript && f.mentions(part, "test") {
				test.Cases = 0
			}
		}
		test.Edited = edited[u] || tableEdited && test.Cases == 0
		tests = append(tests, test)
	}
	return tests
}

// ServesTests reports whether a file, in whatever language, is a test or is there for tests.
func ServesTests(file string) bool {
	if lang := languageOf(file); lang != noLanguage && isTestCode(file, lang) || isFixture(file) || isSnapshot(file) || inTestFolder(file) {
		return true
	}
	return languageOf(file) == noLanguage && slices.ContainsFunc([]string{"test", "tests", "spec"}, func(word string) bool { return words.Mention(file, word) }) ||
		inFolder(file, "e2e", "__mocks__", "cypress")
}

// WithNewTests returns a changed file as the base has it but for its tests, if it holds tests beside its code.
func WithNewTests(c Change) []byte {
	if path.Ext(c.Path) != ".rs" || c.Before == nil || c.After == nil {
		return nil
	}
	if spliced := spliceRustTests(parseSource(c.Path, c.After), parseSource(c.Path, c.Before)); !bytes.Equal(spliced, c.Before) {
		return spliced
	}
	return nil
}

// SameCode reports whether a change to source code left all but its comments, layout and tests alone.
func SameCode(c Change) bool {
	before, lang := c.Before, languageOf(c.Path)
	if spliced := WithNewTests(c); spliced != nil {
		before = spliced
	}
	return lang != noLanguage && slices.EqualFunc(lex(string(before), lang).tokens, lex(string(c.After), lang).tokens, func(a, b token) bool { return a.text == b.text })
}
