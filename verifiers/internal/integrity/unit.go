package integrity

import (
	"slices"
	"strings"
)

// skip is how surely a test does not count.
type skip int

const (
	runs skip = iota
	skippedSometimes
	skippedAlways
)

type role int

const (
	testRole   role = iota
	helperRole      // a function in test code that is not a test
	restRole        // all else in a test file: tables, constants, hooks
)

// unit is a test, or other test code, apart from how it is formatted and where it lives.
type unit struct {
	file *sourceFile
	role role
	// name is as the source spells it, and suite is what encloses it.
	name, suite string
	// parts are the body, after any table of cases that stands outside it.
	parts   []span
	skip    skip
	focused bool
	// placeholder is set on a test that has a name and no body.
	placeholder bool
	// output is what a Go example must print.
	output string

	// text is the tokens without layout, and shape the same without names.
	text, shape []string
	assertions  []assertion
	literals    multiset
	expected    multiset // the literals in assertions, tables and "want" variables
	exits       int      // returns that come before an assertion
}

// sourceFile is one side of a change to source code.
type sourceFile struct {
	*code
	path  string
	units []*unit
	// failures are the conditions that a Go test fails on, by the index of their first token.
	failures map[int]span
	// modules are the parts of a Rust file that hold its tests.
	modules []rustModule
}

func (f *sourceFile) addTest(name, suite string, skip skip, parts ...span) *unit {
	u := &unit{file: f, name: name, suite: suite, skip: skip, parts: parts}
	f.units = append(f.units, u)
	return u
}

// parseSource finds the tests in a file. It returns nil if the file is not fit to be compared.
func parseSource(path string, content []byte) *sourceFile {
	lang := languageOf(path)
	f := &sourceFile{code: lex(string(content), lang), path: path}
	var testCode []span
	if isTestCode(path, lang) {
		testCode = []span{f.all()}
	}
	switch {
	case content == nil:
	case lang == rust:
		if modules := f.findRustTests(); testCode == nil {
			testCode = modules
		}
	case !holdsTests(path, lang):
	case lang == javaScript:
		f.findJavaScriptTests(f.all(), "", runs, false)
	case lang == python:
		f.findPythonTests(f.all(), "", runs)
	case lang == jvm:
		f.findJVMTests(f.all(), "", runs)
	case !f.findGoTests():
		return nil
	}
	if len(testCode) > 0 && content != nil {
		f.findSupport(testCode)
	}
	return f
}

// findSupport makes units of the test code that lies between the tests.
func (f *sourceFile) findSupport(testCode []span) {
	taken := make([]bool, len(f.tokens))
	for _, u := range f.units {
		for _, part := range u.parts {
			for i := part.from; i < part.to; i++ {
				taken[i] = true
			}
		}
	}
	rest := &unit{file: f, role: restRole}
	for _, s := range testCode {
		for i := s.from; i < s.to; i++ {
			if taken[i] {
				continue
			}
			if end := f.importEnd(i); end > i {
				i = end - 1
			} else if body := f.helperBody(i); body >= 0 && !slices.Contains(taken[body:f.next(body)], true) {
				f.addTest(f.at(i), "", runs, f.inside(body)).role = helperRole
				i = f.next(body) - 1
			} else if last := len(rest.parts) - 1; last >= 0 && rest.parts[last].to == i {
				rest.parts[last].to++
			} else {
				rest.parts = append(rest.parts, span{i, i + 1})
			}
		}
	}
	f.units = append(f.units, rest)
}

// helperBody returns the brace of the function whose name is at i, or -1.
func (f *sourceFile) helperBody(i int) int {
	switch {
	case !f.is(i, word):
	case oneOf(f.at(i-1), "function", "def", "func", "fn", "fun", "void") && oneOf(f.at(i+1), "(", "<", "["):
		return f.bodyAfter(i)
	case f.lang == javaScript && f.reads(i-1, "const", f.at(i), "="):
		arrow := i + 2
		if f.at(arrow) == "async" {
			arrow++
		}
		if arrow = f.next(arrow); f.reads(arrow, "=>", "{") {
			return arrow + 1
		}
	}
	return -1
}

// importEnd returns the index after the import that starts at i, or i.
func (f *sourceFile) importEnd(i int) int {
	switch text := f.at(i); {
	case f.lang == javaScript && oneOf(text, "require", "import", "mock", "doMock", "requireActual") && f.at(i+1) == "(" && f.is(i+2, quoted):
		return i + 3
	case !f.tokens[i].first:
	case text == "import", text == "package", text == "from" && f.lang == python, text == "use" && f.lang == rust:
		end := f.statementEnd(i)
		for end < len(f.tokens) && f.at(end) == "," {
			end = f.statementEnd(end)
		}
		return end
	}
	return i
}

// label names the unit in a sentence.
func (u *unit) label() string {
	if u.role == restRole {
		return ""
	}
	return u.name
}

func joinSuite(suite, name string) string {
	const longest = 500
	joined := strings.TrimPrefix(suite+" > "+name, " > ")
	return joined[:min(len(joined), longest)]
}

// multiset counts strings.
type multiset map[string]int

// minus returns what m has more of than other.
func (m multiset) minus(other multiset) multiset {
	var rest multiset
	for key, n := range m {
		if n > other[key] {
			if rest == nil {
				rest = multiset{}
			}
			rest[key] = n - other[key]
		}
	}
	return rest
}

// take removes one of key, if there is one.
func (m multiset) take(key string) bool {
	if m[key] == 0 {
		return false
	}
	m[key]--
	return true
}
