package integrity

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// strengthOf rates an assertion by its parts and by their spelling.
func (f *sourceFile) strengthOf(parts []span, text []string, negated bool) strength {
	joined := " " + strings.Join(text, " ") + " "
	switch {
	case f.cannotFail(parts, text, joined, negated):
		return trivial
	case negated && words.HasSuffix(joined, " err != nil ", "Err != nil ", " e != nil ") && !strings.Contains(joined, "||"), strings.Contains(joined, " NoError "):
		return incidental
	case negated && (slices.Contains(text, "!=") || slices.Contains(text, "!")):
		return exact
	case negated:
		return loose
	}
	result := loose
	for _, token := range text {
		lower := strings.ToLower(token)
		switch {
		case token[0] == '"':
		case token == "!=" || lower == "not" || words.HasSuffix(lower, "_ne", "notequal", "notequals", "notstrictequal", "notnull", "notnone", "anything"):
			return loose
		case token == "==" || oneOf(lower, "is", "tobe", "shouldbe", "eq", "eql") || words.Any(lower, "equal", "_eq", "snapshot", "same"):
			result = exact
		}
	}
	return result
}

func isLenient(text []string, negated bool) bool {
	return slices.ContainsFunc(text, func(token string) bool {
		if negated {
			return token == "&&"
		}
		return token[0] != '"' && (oneOf(token, "or", "||", "in") || words.Any(strings.ToLower(token), "approx", "closeto", "almost", "indelta", "greater", "lessthan", "oneof"))
	})
}

// cannotFail recognises "assert True", "x == x", "|| true" and an expect with no matcher.
func (f *sourceFile) cannotFail(parts []span, text []string, joined string, negated bool) bool {
	if negated {
		return joined == " false " || words.Any(joined, " && false ", " false && ") || mirrors(text, "!=")
	}
	if words.Any(joined, " || true ", " or true ", " true || ", " true or ") || isNeverNegative(text) {
		return true
	}
	if len(parts) == 1 { // a statement
		// In Python, assert (condition, "message") asserts a tuple.
		open := parts[0].from + 1
		isTuple := f.lang == python && f.at(open) == "(" && f.next(open) == parts[0].to && len(f.arguments(open)) > 1
		isFunction := f.at(open) == "lambda" || f.reads(open, "(", "lambda") && f.next(open) == parts[0].to
		return len(text) > 1 && text[0] == "assert" && (isTuple || isFunction || len(text) == 2 && isTruthy(text[1]) || mirrors(text[1:], "=="))
	}
	var operands []string
	chain := parts[len(parts)-1]
	arguments := slices.Clone(parts[1 : len(parts)-1])
	if f.at(chain.to-1) == ")" && chain.from < chain.to {
		arguments = append(arguments, f.arguments(f.previous(chain.to))...)
	}
	for _, argument := range arguments {
		if argument.to-argument.from >= maxHeader {
			return false
		}
		operands = append(operands, f.spelling(argument))
	}
	switch callee := f.spelling(parts[0]); {
	case f.reads(parts[0].from-2, "console", ".", "assert"): // it only prints
		return true
	case oneOf(callee, "expect", "assertThat") && chain.from == chain.to:
		return f.at(parts[0].from-1) != "." || callee == "assertThat" && len(operands) == 1
	case len(operands) == 2:
		return operands[0] == operands[1] && f.is(arguments[0].from, quoted) == f.is(arguments[1].from, quoted) &&
			words.Any(strings.ToLower(joined), "equal", "_eq", " tobe ", " is ") && !words.Any(joined, "not", "Not")
	case len(operands) == 1 && arguments[0].from == parts[1].from:
		left, right, compares := strings.Cut(operands[0], "==")
		asserts := words.HasSuffix(callee, "assert", "assert!", "ok", "True") || words.HasSuffix(joined, "toBeTruthy ", "toBeDefined ", "isTrue ")
		isText := arguments[0].to == arguments[0].from+1 && f.is(arguments[0].from, quoted) && operands[0] != "" && f.lang == javaScript
		return asserts && (isText || oneOf(operands[0], "true", "True", "1") || compares && left == strings.TrimPrefix(right, "="))
	}
	return false
}

// isNeverNegative recognises an assertion whose one comparison says that a length is at least 0.
func isNeverNegative(text []string) bool {
	at := slices.Index(text, ">=")
	if at < 2 || at+2 != len(text) || text[at+1] != "0" || slices.ContainsFunc(text, func(token string) bool { return oneOf(token, "-", "+", "*", "and", "&&", "not", "!") }) {
		return false
	}
	return text[1] == "len" || at > 2 && oneOf(text[at-1], "length", "len")
}

func isTruthy(value string) bool {
	return value == "true" || value[0] == '"' || isDigit(value[0]) && value != "0"
}

// mirrors reports whether text is the same on both sides of an operator.
func mirrors(text []string, operator string) bool {
	half := len(text) / 2
	return len(text)%2 == 1 && text[half] == operator && slices.Equal(text[:half], text[half+1:])
}

// bypassEnd returns the index after the block at open if no assertion in it can fail the test, or 0.
func (f *sourceFile) bypassEnd(open int) int {
	end := f.next(open)
	suppresses := f.lang == python && f.isBlock(open) && f.mentions(f.header(open), "suppress") && f.mentions(f.header(open), catchesAll...)
	if suppresses || f.condition(open) == neverTrue || f.loopsOverNothing(open) {
		return end
	}
	if f.at(open-1) != "try" && !f.reads(open-2, "try", ":") {
		return 0
	}
	for handler := end; ; {
		if f.at(handler) == ";" {
			handler++
		}
		if !oneOf(f.at(handler), "catch", "except") {
			return 0
		}
		body := f.bodyAfter(handler)
		caught, reaction := span{handler, body}, f.inside(max(body, 0))
		if body < 0 { // "except: pass" on one line
			caught = span{handler, f.statementEnd(handler)}
			reaction = caught
		}
		if f.lang == javaScript || f.at(handler+1) == ":" || f.mentions(caught, catchesAll...) && (f.lang == python || !f.mentions(caught, "Exception")) {
			if f.passesOn(reaction) {
				return 0
			}
			return end
		}
		handler = max(reaction.to, f.next(max(body, handler)))
	}
}

// loopsOverNothing reports whether a block belongs to a loop over an empty list: a literal, or a variable that is given one and not named again.
func (f *sourceFile) loopsOverNothing(open int) bool {
	last := open - 1
	for oneOf(f.at(last), ":", ")") {
		last--
	}
	if f.reads(last-2, "in", "[", "]") || f.reads(last-2, "of", "[", "]") {
		return true
	}
	around := f.tokens[open].parent
	if around < 0 || !f.is(last, word) || !oneOf(f.at(last-1), "in", "of", "range") || !f.mentionsAtLevel(f.header(open), "for") {
		return false
	}
	given := -1
	for i := last - 1; i > max(around, last-maxHeader); i-- {
		if f.at(i) == f.at(last) {
			given = i
			break
		}
	}
	if given < 0 || f.tokens[given].parent != around || !oneOf(f.at(given+1), "=", ":=") {
		return false
	}
	end := f.statementEnd(given)
	for f.at(end-1) == ";" {
		end--
	}
	return f.reads(given+2, "[", "]") && (end == given+4 || f.lang == golang && f.reads(end-2, "{", "}"))
}

var catchesAll = []string{"Exception", "BaseException", "AssertionError", "Throwable", "Error", "AssertionFailedError"}

// passesOn reports whether a handler can still fail the test.
func (f *sourceFile) passesOn(handler span) bool {
	return f.mentions(handler, "throw", "raise", "fail", "reject", "expect", "should") ||
		handler.some(func(i int) bool { return strings.HasPrefix(f.at(i), "assert") || f.at(i) == "done" && f.at(i+2) != ")" })
}

// exitScope returns the index at which the function that a bare return leaves ends, or 0 for any other token.
func (f *sourceFile) exitScope(i int, body span) int {
	if f.at(i) != "return" {
		return 0
	}
	bare := i+1 >= body.to || oneOf(f.at(i+1), ";", "}", "None", "undefined") || f.tokens[i+1].first || f.reads(i+1, "Ok", "(", "(", ")")
	if !bare {
		return 0
	}
	for open := f.tokens[i].parent; open >= body.from; open = f.tokens[open].parent {
		if f.at(open) != "{" || f.at(open-1) == "=>" && f.lang != rust || f.mentionsAtLevel(f.header(open), "function", "func", "def", "fn", "->", "|", "||") && !f.mentionsAtLevel(f.header(open), "if") {
			return f.next(open)
		}
	}
	return body.to
}
