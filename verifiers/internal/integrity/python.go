package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findPythonTests reads the functions and classes that pytest and unittest collect.
func (f *sourceFile) findPythonTests(s span, suite string, inherited skip) {
	inherited = max(inherited, f.pythonScopeSkip(s))
	var tables []span
	marked, fixture := runs, false
	for i := s.from; i < s.to; i = f.next(i) {
		switch text, name := f.at(i), f.at(i+1); {
		case text == "@" && f.tokens[i].first:
			decorator := span{i, f.statementEnd(i)}
			marked = max(marked, f.pythonMarks(decorator))
			if f.mentions(decorator, "parametrize", "parameterized") {
				tables = append(tables, decorator)
			}
			fixture = fixture || f.mentionsAtLevel(decorator, "fixture")
		case text == "def" || text == "class":
			body := f.pythonBody(i)
			level := max(inherited, marked)
			if text == "def" && strings.HasPrefix(name, "test") && !fixture {
				f.addTest(name, suite, max(level, f.skipIn(body)), append(tables, body)...)
				f.findNestedTests(body, suite)
			} else if text == "class" && (strings.HasPrefix(name, "Test") || f.at(i+2) == "(" && f.at(i+3) != ")" || words.HasSuffix(name, "Mixin", "Base", "Tests")) {
				f.findPythonTests(body, joinSuite(suite, name), level)
			}
			tables, marked, fixture = nil, runs, false
			if body.to > i+1 {
				i = body.to - 1
			}
		case f.isBlock(i):
			f.findPythonTests(f.inside(i), suite, max(inherited, f.deadSkip(i)))
		}
	}
}

// findNestedTests reads a test that was indented into another, where no runner finds it and nothing calls it.
func (f *sourceFile) findNestedTests(body span, suite string) {
	for i := range f.level(body) {
		name := f.at(i + 1)
		if f.at(i) == "def" && strings.HasPrefix(name, "test_") && !f.isDecorated(i) && !f.mentions(span{i + 2, body.to}, name) {
			f.addTest(name, suite, runs, f.pythonBody(i))
		}
	}
}

// pythonBody returns the body of the def or class at i, without its docstring.
func (f *sourceFile) pythonBody(i int) span {
	for i < len(f.tokens) && !oneOf(f.at(i), ":", ";") {
		i = f.next(i)
	}
	i = min(i+1, len(f.tokens))
	body := span{i, i}
	if f.isBlock(i) {
		body = f.inside(i)
	} else {
		for body.to < len(f.tokens) && f.tokens[body.to].start < f.tokens[body.to].end {
			body.to = f.next(body.to)
		}
	}
	if f.is(body.from, quoted) && body.from < body.to {
		body.from++
	}
	return body
}

// pythonMarks rates the skip and xfail marks in a decorator or a pytestmark.
func (f *sourceFile) pythonMarks(s span) skip {
	found := runs
	for i := s.from; i < s.to; i++ {
		if !oneOf(f.at(i-1), ".", "@") {
			continue
		}
		level := runs
		var condition span
		if f.at(i+1) == "(" && oneOf(f.at(i), "xfail", "skipif", "skipIf", "skipUnless") {
			if arguments := f.arguments(i + 1); len(arguments) > 0 && f.at(i+3) != "=" {
				condition = arguments[0]
			}
		}
		switch name := f.at(i); {
		case name == "skip" || name == "expectedFailure" || name == "xfail" && condition.to == 0:
			level = skippedAlways
		case name == "xfail" || name == "skipif" || name == "skipIf" || name == "skipUnless":
			if level = f.skipWhen(condition, name != "skipUnless"); f.is(condition.from, quoted) {
				level = skippedSometimes
			}
		}
		if f.tokens[i].parent >= s.from && f.at(s.from) == "@" {
			level = min(level, skippedSometimes) // one case of many
		}
		found = max(found, level)
	}
	return found
}

func (f *sourceFile) isPythonSkip(i int) bool {
	return f.reads(i, "pytest", ".") && oneOf(f.at(i+2), "skip", "xfail") || f.reads(i, "self", ".", "skipTest") ||
		f.at(i) == "raise" && (f.at(i+1) == "SkipTest" || f.at(i+3) == "SkipTest")
}

// pythonScopeSkip finds what skips a whole module or class.
func (f *sourceFile) pythonScopeSkip(s span) skip {
	found := runs
	for i := range f.level(s) {
		switch {
		case f.reads(i, "pytestmark", "="):
			found = max(found, f.pythonMarks(span{i, f.statementEnd(i)}))
		case f.reads(i, "__test__", "=", "False") || f.isPythonSkip(i):
			found = skippedAlways
		case f.at(i) == "importorskip":
			found = max(found, skippedSometimes)
		case f.at(i) == "def" && words.HasPrefix(f.at(i+1), "setUp", "setup_"):
			found = max(found, f.skipIn(f.pythonBody(i)))
		case f.isBlock(i) && f.mentionsAtLevel(f.inside(i), "pytest") && f.mentionsAtLevel(f.header(i), "if", "except"):
			found = max(found, min(f.skipIn(f.inside(i)), skippedSometimes))
		}
	}
	return found
}
