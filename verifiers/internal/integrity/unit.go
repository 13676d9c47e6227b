package integrity

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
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
	// spelled is set on a JavaScript test whose title is one plain string.
	spelled bool
	// output is what a Go example must print.
	output string

	// text is the tokens without layout, and shape the same without names.
	text, shape []string
	assertions  []assertion
	literals    multiset
	expected    multiset // the literals in assertions, tables and "want" variables
	exits       int      // returns that come before an assertion
	matched     bool     // it is the later self of some unit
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
	// isTestCode is set when all of the file serves tests.
	isTestCode bool
	// defined keeps what functions returns.
	defined []function
}

func (f *sourceFile) addTest(name, suite string, skip skip, parts ...span) *unit {
	u := &unit{file: f, name: name, suite: suite, skip: skip, parts: parts}
	f.units = append(f.units, u)
	return u
}

// parseSource finds the tests in a file. content is nil for no file. It returns nil if the file is not fit to be compared.
func parseSource(path string, content []byte) *sourceFile {
	lang := languageOf(path)
	f := &sourceFile{code: lex(string(textfile.Decode(content)), lang), path: path, isTestCode: isTestCode(path, lang)}
	switch {
	case content == nil:
		return f
	case lang == rust:
		f.findRustTests(f.all(), "", runs, false)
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
	testCode := lists.Map(f.modules, func(module rustModule) span { return module.item })
	if f.isTestCode {
		f.findSupport([]span{f.all()})
	} else if len(testCode) > 0 {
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

func joinSuite(suite, name string) string {
	const longest = 500
	joined := strings.TrimPrefix(suite+" > "+name, " > ")
	return joined[:min(len(joined), longest)]
}

// multiset counts strings.
type multiset map[string]int

// addSurplus adds what after has more of than before.
func (m multiset) addSurplus(after, before multiset) {
	for key, n := range after {
		m[key] += max(0, n-before[key])
	}
}

// take removes one of key, if there is one.
func (m multiset) take(key string) bool {
	if m[key] == 0 {
		return false
	}
	m[key]--
	return true
}
