package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// rustModule is an item that exists only for tests: a test module, or a test function outside one.
type rustModule struct {
	name, parent string
	item         span // with its attributes
	// external is set on "mod name;", whose tests are in another file.
	external bool
}

// rustAttributes is what the attributes of one item say.
type rustAttributes struct {
	from           int
	test, testOnly bool
	skip           skip
	tables         []span
}

// findRustTests reads test functions, and notes the modules that hold them.
func (f *sourceFile) findRustTests(s span, suite string, inherited skip, inTests bool) {
	attributes := rustAttributes{from: -1}
	for i := s.from; i < s.to; i = f.next(i) {
		switch text := f.at(i); {
		case f.reads(i, "#", "!", "["):
			var inner rustAttributes
			f.readRustAttribute(i+2, &inner)
			inherited, i = max(inherited, inner.skip), i+2
		case f.reads(i, "#", "["):
			if attributes.from < 0 {
				attributes.from = i
			}
			i++
			f.readRustAttribute(i, &attributes)
		case text == "mod" && f.is(i+1, word), text == "fn" && attributes.test:
			name, body := f.at(i+1), f.bodyAfter(i)
			level := max(inherited, attributes.skip)
			isTests := attributes.from >= 0 && (attributes.test || attributes.testOnly || oneOf(name, "test", "tests"))
			last := max(body, min(i+2, s.to-1))
			if isTests && !inTests {
				f.modules = append(f.modules, rustModule{name, suite, span{attributes.from, f.next(last)}, body < 0})
			}
			if body >= 0 && text == "mod" {
				f.findRustTests(f.inside(body), joinSuite(suite, name), level, inTests || isTests)
			} else if body >= 0 {
				f.addTest(name, suite, level, append(attributes.tables, f.inside(body))...)
			}
			attributes, i = rustAttributes{from: -1}, last
		case text == "{" && f.at(i-1) == "!": // proptest! and its like
			f.findRustTests(f.inside(i), suite, inherited, true)
			fallthrough
		case text == "{" || text == ";":
			attributes = rustAttributes{from: -1}
		}
	}
}

func (f *sourceFile) readRustAttribute(open int, a *rustAttributes) {
	content := f.inside(open)
	name := ""
	for i := range f.level(content) {
		if f.is(i, word) {
			name = f.at(i)
		}
	}
	switch {
	case name == "case" || name == "test_case":
		a.test, a.tables = true, append(a.tables, content)
	case name == "test" || name == "rstest" || name == "quickcheck" || strings.HasSuffix(name, "_test"):
		a.test = true
	case name == "ignore":
		a.skip = skippedAlways
	case name == "should_panic", name == "cfg_attr" && f.mentions(content, "ignore"):
		a.skip = max(a.skip, skippedSometimes)
	case name == "cfg":
		switch condition := f.spelling(f.inside(content.from + 1)); {
		case condition == "test":
			a.testOnly = true
		case words.Any(condition, "any()", "not(test)") || oneOf(condition, "false", "FALSE", "never"):
			a.skip = skippedAlways
		default:
			a.testOnly = a.testOnly || f.mentions(content, "test")
			a.skip = max(a.skip, skippedSometimes)
		}
	}
}
