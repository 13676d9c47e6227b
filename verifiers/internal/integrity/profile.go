package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// spell returns a token as it is compared, or "" for layout, and whether it is a value.
// stable says whether a named constant means the same before and after the work.
func (f *sourceFile) spell(i int, stable func(string) bool) (text string, isValue bool) {
	t := f.tokens[i]
	switch t.kind {
	case quoted:
		if f.lang == javaScript && f.at(i+1) == ":" && oneOf(f.at(i-1), "{", ",") {
			return t.text, false // a key, which formatters quote and unquote
		}
		if f.lang == javaScript && f.at(i-1) == "(" && oneOf(f.at(i-2), "require", "import") {
			return "", false
		}
		if f.lang == python && t.first && (t.parent < 0 || f.isBlock(t.parent)) && (f.at(i+1) == ";" || f.at(i+1) == "}") {
			return "", false // a docstring
		}
		return canonical(t), true
	case number:
		if f.at(i-1) == "-" && !f.is(i-2, word) && !f.is(i-2, number) {
			return "-" + canonical(t), true
		}
		return canonical(t), true
	case word:
		if oneOf(t.text, "true", "false", "True", "False") {
			return strings.ToLower(t.text), true
		}
		return t.text, isConstantName(t.text) && !oneOf(f.at(i+1), ".", ":") && f.at(i-1) != "t" && stable(t.text)
	}
	switch t.text {
	case "(", ")", "{", "}", ",", ";", ".":
		return "", false
	case "===", "!==":
		return t.text[:2], false
	}
	return t.text, false
}

// isConstantName recognises RED, StatusOK, ErrClosed and ValueError.
func isConstantName(name string) bool {
	if len(name) < 3 || !isUpper(name[0]) || oneOf(name, "NoError", "EqualError", "JSON", "URL") {
		return false
	}
	return name == strings.ToUpper(name) || len(name) > len("Exception") && words.HasSuffix(name, "Error", "Exception") ||
		len(name) > len("Status") && strings.HasPrefix(name, "Status") && name != "StatusCode" || len(name) > 3 && strings.HasPrefix(name, "Err") && isUpper(name[3])
}

func (f *sourceFile) shapeOf(i int, spelled string, isValue bool) string {
	if f.is(i, word) && !isValue && spelled != "not" {
		return "_"
	}
	return spelled
}

// profile fills in what a unit asserts and the values that it holds.
func (u *unit) profile(helpers map[string]bool, stable func(string) bool) {
	u.text, u.shape, u.assertions, u.exits = nil, nil, nil, 0
	u.literals, u.expected = multiset{}, multiset{}
	for n, part := range u.parts {
		isTable := u.role == testRole && n < len(u.parts)-1
		u.readValues(part, isTable, stable)
		u.readAssertions(part, helpers, stable)
	}
	if u.output != "" {
		u.assertions = append(u.assertions, assertion{strength: exact, text: u.output, withoutNames: u.output, withoutValues: "Output", withoutNegation: u.output, values: []string{u.output}})
		u.text, u.shape = append(u.text, u.output), append(u.shape, u.output)
		u.literals[u.output]++
	}
	for _, a := range u.assertions {
		for _, value := range a.values {
			u.expected[value]++
		}
	}
}

func (u *unit) readValues(part span, isTable bool, stable func(string) bool) {
	f, expectedUntil := u.file, 0
	for i := part.from; i < part.to; i++ {
		if end := f.importEnd(i); end > i {
			i = end - 1
			continue
		}
		if i >= expectedUntil {
			expectedUntil = f.expectationEnd(i)
		}
		spelled, isValue := f.spell(i, stable)
		if spelled == "" {
			continue
		}
		u.text, u.shape = append(u.text, spelled), append(u.shape, f.shapeOf(i, spelled, isValue))
		if isValue {
			u.literals[spelled]++
			if (isTable || i < expectedUntil) && !f.namesCase(i) {
				u.expected[spelled]++
			}
		}
	}
}

// expectationEnd returns the index after the table of cases or the "want" value that starts at i, or 0.
func (f *sourceFile) expectationEnd(i int) int {
	name := strings.ToLower(f.at(i))
	assigned := f.is(i, word) && oneOf(f.at(i+1), "=", ":=", ":")
	switch {
	case assigned && (words.HasPrefix(name, "want", "expect", "golden") || name == "exp"):
		return f.statementEnd(i)
	case assigned && f.at(i+1) != ":" && (words.HasSuffix(name, "cases", "tests", "table", "examples") || oneOf(name, "tt", "tcs")),
		f.reads(i, "range", "[", "]") || f.reads(i, "range", "map"),
		oneOf(name, "in", "of") && f.at(i+1) == "[" && oneOf(f.at(i+2), "[", "(", "{"):
		return f.tableEnd(i)
	}
	return 0
}

// tableEnd skips a Go table's type, and stops short of the loop that follows a table.
func (f *sourceFile) tableEnd(i int) int {
	end := f.statementEnd(i)
	for k := range f.level(span{i, end}) {
		if f.lang == golang && f.at(k) == "{" && !oneOf(f.at(k-1), "struct", "interface") || f.lang != golang && f.at(k) == "[" && f.at(k+1) != "]" {
			return f.next(k)
		}
	}
	return end
}

// namesCase reports whether the literal at i is the title of a case, or the list of a table's columns.
func (f *sourceFile) namesCase(i int) bool {
	if !f.is(i, quoted) {
		return false
	}
	if oneOf(f.at(i-1), ":", "=") {
		return oneOf(strings.ToLower(f.at(i-2)), "name", "desc", "description", "title", "id", "label", "reason", "msg", "testname")
	}
	return f.at(i-2) == "parametrize" || f.reads(i+1, ":", "{") || f.lang == golang && f.at(i-1) == "{" && f.hasNameColumn(i-1)
}

// hasNameColumn reports whether the row at open belongs to a Go table whose first field is a title.
func (f *sourceFile) hasNameColumn(row int) bool {
	table := f.tokens[row].parent
	fields := f.previous(max(table, 0))
	return f.at(fields-1) == "struct" && oneOf(strings.ToLower(f.at(fields+1)), "name", "desc", "description", "title", "label")
}

func (u *unit) readAssertions(part span, helpers map[string]bool, stable func(string) bool) {
	f := u.file
	bypassedUntil, reportedUntil, nestedUntil := 0, 0, 0
	var exits []int // where the scope of each pending return ends
	for i := part.from; i < part.to; i++ {
		if f.at(i) == "{" && i >= bypassedUntil {
			bypassedUntil = f.bypassEnd(i)
		}
		if f.lang == golang && isGoFailure(f.at(i)) && f.at(i-1) == "." && f.tokens[i].parent >= part.from {
			reportedUntil = f.next(f.tokens[i].parent) // a return after t.Error is no way out
		}
		if end := f.exitScope(i, part); end > 0 && i >= reportedUntil {
			exits = append(exits, end)
		}
		parts, end := f.assertionAt(i, helpers)
		if parts == nil {
			continue
		}
		a := f.newAssertion(parts, stable)
		a.bypassed = i < bypassedUntil
		if helpers[f.at(i)] && a.strength == loose {
			a.strength = exact
		}
		u.assertions = append(u.assertions, a)
		for _, scopeEnd := range exits {
			if i < scopeEnd {
				u.exits++
			}
		}
		exits = exits[:0]
		// Assertions in a callback of this one count too, once.
		if !f.mentions(span{i, end}, "=>", "func", "function", "->") || i < nestedUntil {
			i = max(i, end-1)
		} else {
			nestedUntil = end
		}
	}
}
