package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findJVMTests reads JUnit, TestNG and kotlin.test methods, Spock features and Kotest blocks.
func (f *sourceFile) findJVMTests(s span, suite string, inherited skip) {
	var member jvmMember
	for i := s.from; i < s.to; i = f.next(i) {
		switch text := f.at(i); {
		case text == "@":
			i = f.readAnnotation(i, &member) - 1
			i = min(i, f.tokens[i].partner)
		case oneOf(text, "class", "object", "interface") && f.is(i+1, word) && !oneOf(f.at(i-1), ".", "::"):
			member.class = f.at(i + 1)
		case member.class != "" && (text == "{" || text == "(" && f.at(i+1) == "{"):
			if text == "(" { // Kotest passes the body to a constructor
				i++
			}
			f.findJVMTests(f.inside(i), joinSuite(suite, member.class), max(inherited, member.skip))
			member = jvmMember{}
		case f.at(i+1) == "(" && (member.test || f.at(i-1) == "def" && f.is(i, quoted) || f.at(i-1) == "void" && strings.HasPrefix(text, "test") && f.at(i-2) == "public"):
			if body := f.bodyAfter(i); body >= 0 {
				level := max(inherited, member.skip, f.skipIn(f.inside(body)))
				f.addTest(f.tokens[i].text, suite, level, append(member.tables, f.inside(body))...)
				i = body
			}
			member = jvmMember{}
		case f.is(i+2, quoted) && f.at(i+1) == "(" && f.reads(i+3, ")", "{"):
			f.readKotestBlock(strings.TrimPrefix(text, "x"), f.tokens[i+2].text, i+4, suite, inherited, strings.HasPrefix(text, "x"))
			i += 4
		case f.is(i, quoted) && f.tokens[i].first && f.at(i+1) == "{":
			f.readKotestBlock("test", f.tokens[i].text, i+1, suite, inherited, false)
			i++
		case text == "{" || text == ";":
			member = jvmMember{}
		}
	}
}

// jvmMember is what has been read of a class or method before its body.
type jvmMember struct {
	class  string
	test   bool
	skip   skip
	tables []span
}

// readAnnotation returns the index after the annotation at i.
func (f *sourceFile) readAnnotation(i int, member *jvmMember) int {
	end := min(i+2, len(f.tokens))
	for f.at(end) == "." && f.is(end+1, word) {
		end += 2
	}
	name, arguments := f.at(end-1), span{}
	if f.at(end) == "(" {
		arguments, end = f.inside(end), f.next(end)
	}
	switch {
	case oneOf(name, "Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"):
		member.test = true
		if strings.Contains(f.spelling(arguments), "enabled=false") {
			member.skip = skippedAlways
		} else if f.mentions(arguments, "expected", "expectedExceptions") {
			member.skip = max(member.skip, skippedSometimes)
		}
	case oneOf(name, "Disabled", "Ignore", "Ignored", "PendingFeature"):
		member.skip = skippedAlways
	case words.HasPrefix(name, "Disabled", "Enabled", "IgnoreIf", "Requires"):
		member.skip = max(member.skip, skippedSometimes)
	case oneOf(name, "CsvSource", "ValueSource"):
		member.tables = append(member.tables, arguments)
	}
	return end
}

func (f *sourceFile) readKotestBlock(kind, title string, body int, suite string, level skip, disabled bool) {
	if disabled || strings.HasPrefix(title, "!") {
		level, title = skippedAlways, strings.TrimPrefix(title, "!")
	}
	switch kind {
	case "test", "it", "should":
		f.addTest(title, suite, level, f.inside(body))
	case "describe", "context":
		f.findJVMTests(f.inside(body), joinSuite(suite, title), level)
	}
}
