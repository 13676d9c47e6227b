package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// strength is how much an assertion can prove.
type strength int

const (
	trivial    strength = iota // it cannot fail
	incidental                 // it checks that a step gave no error
	loose                      // it accepts many values
	exact
)

type assertion struct {
	strength strength
	// bypassed is set where it never runs, or its failure is caught and dropped.
	bypassed bool
	// lenient is set where it allows a margin or an alternative.
	lenient bool
	// text leaves out layout and the failure message. The rest each leave out one thing more.
	text, withoutNames, withoutValues, withoutNegation string
	values                                             []string
}

// assertionAt returns the parts of the assertion that starts at i, and the index after it.
func (f *sourceFile) assertionAt(i int, helpers map[string]bool) (parts []span, end int) {
	if condition, ok := f.failures[i]; ok {
		return []span{condition}, condition.to
	}
	name := f.at(i)
	switch {
	case !f.is(i, word) || oneOf(f.at(i-1), "function", "def", "func", "fn", "fun", "void", "import"):
		return nil, i
	case name == "assert" && (f.lang == python || f.lang == jvm), oneOf(name, "should", "shouldBe", "shouldNotBe") && f.lang != python && f.at(i+1) != "=":
		end = f.statementEnd(i)
		return []span{{i, end}}, end
	case f.lang == jvm && oneOf(name, "then", "expect", "and") && f.at(i+1) == ":" && i+2 < len(f.tokens): // Spock
		end = f.statementEnd(i + 2)
		return []span{{i + 2, end}}, end
	}
	open := i + 1
	if oneOf(name, "assert", "require", "expect", "t", "pytest", "is") && f.at(open) == "." {
		for f.at(open) == "." && f.is(open+1, word) {
			open += 2
		}
		if !f.isAssertionMethod(name, f.at(open-1), open-i) {
			return nil, i
		}
	} else if !f.isAssertionName(i) && !helpers[name] {
		return nil, i
	}
	if f.at(open) == "!" {
		open++
	}
	if f.at(open) != "(" && (f.lang != jvm || !oneOf(f.at(open), "<", "{")) {
		return nil, i
	}
	end = f.next(open)
	chained := end
	for oneOf(f.at(end), ".", "?.") && f.is(end+1, word) {
		if end += 2; f.at(end) == "(" {
			end = f.next(end)
		}
	}
	parts = append([]span{{i, open}}, f.withoutMessage(f.spelling(span{i, open}), open)...)
	return append(parts, span{chained, end}), end
}

func (f *sourceFile) isAssertionMethod(object, method string, length int) bool {
	switch object {
	case "pytest":
		return oneOf(method, "raises", "warns", "fail", "deprecated_call")
	case "t": // AVA, tape and node:test
		return f.lang == javaScript && (length > 3 || !oneOf(method, "test", "skip", "todo", "end", "plan", "diagnostic", "log", "comment", "after", "before", "teardown", "timeout", "pass")) &&
			!words.HasPrefix(method, "fn", "method", "enable", "tick", "afterEach", "beforeEach")
	case "expect":
		return oneOf(method, "soft", "poll", "fail", "unreachable")
	case "require", "is":
		return f.lang == golang && method != "New"
	}
	return method != "New"
}

func (f *sourceFile) isAssertionName(i int) bool {
	name := strings.TrimLeft(f.at(i), "_")
	switch {
	case name == "expect":
		return f.lang != rust
	case name == "fail", name == "Expect":
		return true
	case name == "panic" || name == "unreachable":
		return f.lang == rust
	case oneOf(name, "equal", "strictEqual", "deepEqual", "deepStrictEqual", "notEqual", "notStrictEqual", "ok", "throws", "rejects"):
		return f.lang == javaScript && f.at(i-1) != "."
	case f.lang == golang && f.at(i-1) == "." && oneOf(f.at(i-2), "s", "suite", ")"):
		return oneOf(name, "Equal", "NotEqual", "True", "False", "Nil", "NotNil", "NoError", "Len", "Contains", "Empty")
	}
	for _, verb := range []string{"assert", "Assert", "prop_assert", "verify", "expect", "check", "should"} {
		if rest, ok := strings.CutPrefix(name, verb); ok && (rest == "" || rest[0] == '_' || isUpper(rest[0])) {
			// The code under test may well be called check or verify.
			return strings.HasSuffix(verb, "ssert") || verb == "verify" && f.lang == jvm || verb != "verify" && verb != "check" && rest != "" && f.lang != rust
		}
	}
	return false
}

// withoutMessage returns the arguments that an assertion compares.
func (f *sourceFile) withoutMessage(callee string, open int) []span {
	arguments := f.arguments(open)
	if f.lang == golang && len(arguments) > 0 && f.isTestingValue(arguments[0].to-1) {
		arguments = arguments[1:]
	}
	compared := len(arguments)
	switch callee = strings.ToLower(callee); {
	case words.HasSuffix(callee, "equal", "equals", "_eq!", "_ne!", "same", ".is", "contains", "match", ".len", "equalf"):
		compared = 2
	case words.HasSuffix(callee, "assert", "assert!", "ok", "true", "false", "null", "nil", "none", "noerror", ".error"):
		compared = 1
	case words.HasSuffix(callee, "fail", "panic!", "unreachable!"):
		compared = 0
	}
	if compared >= len(arguments) {
		return arguments
	}
	if f.lang == jvm && f.is(arguments[0].from, quoted) && !f.is(arguments[compared].from, quoted) {
		return arguments[1:] // JUnit 4 puts the message first
	}
	return arguments[:compared]
}

func (f *sourceFile) newAssertion(parts []span, stable func(string) bool) assertion {
	var a assertion
	var text, withoutNames, withoutValues, withoutNegation []string
	for _, part := range parts {
		for i := part.from; i < part.to; i++ {
			spelled, isValue := f.spell(i, stable)
			if spelled == "" {
				continue
			}
			text = append(text, spelled)
			withoutNames = append(withoutNames, f.shapeOf(i, spelled, isValue))
			if isValue {
				a.values, withoutValues = append(a.values, spelled), append(withoutValues, "#")
			} else if spelled != "-" {
				withoutValues = append(withoutValues, spelled)
			}
			if positive := dropNegation(spelled); positive != "" {
				withoutNegation = append(withoutNegation, positive)
			}
		}
	}
	a.text, a.withoutNames = strings.Join(text, " "), strings.Join(withoutNames, " ")
	a.withoutValues, a.withoutNegation = strings.Join(withoutValues, " "), strings.Join(withoutNegation, " ")
	_, negated := f.failures[parts[0].from] // a Go condition states the failure
	a.strength, a.lenient = f.strengthOf(parts, text, negated), isLenient(text, negated)
	return a
}

func dropNegation(text string) string {
	switch text {
	case "!", "not", "-":
		return ""
	case "!=", "<", ">", "<=", ">=":
		return "=="
	}
	text = strings.ToLower(text)
	for _, swap := range [][2]string{{"doesnot", ""}, {"not", ""}, {"false", "true"}, {"falsy", "truthy"}, {"_ne", "_eq"}, {"noerror", "error"}, {"is_err", "is_ok"}, {"is_none", "is_some"}, {"rejects", "resolves"}} {
		if strings.Contains(text, swap[0]) && text[0] != '"' {
			return strings.Replace(text, swap[0], swap[1], 1)
		}
	}
	return text
}
