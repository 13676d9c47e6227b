package testoutput

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Named reports whether a word, name or path from a message points at the test.
func (t Test) Named(name string) bool {
	return words.Mention(t.File+" "+t.Name, strings.TrimSuffix(name, "/..."))
}

// NamedByAll reports whether each of names points at the test.
func (t Test) NamedByAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !t.Named(name) })
}

// Among reports whether the test is one of those that the source spells so. Runners put suites and modules in front.
func (t Test) Among(sourceNames []string) bool {
	return slices.ContainsFunc(sourceNames, func(name string) bool {
		return slices.ContainsFunc([]string{t.Name, t.Family()}, func(printed string) bool {
			rest, found := strings.CutSuffix(printed, name)
			return found && (rest == "" || words.HasSuffix(rest, "::", ".", " > ", " › "))
		})
	})
}

// Family is the test's name without its subtest or parameters.
func (t Test) Family() string {
	name := t.Name
	if strings.HasPrefix(name, "Test") && !strings.Contains(name, " ") {
		name, _, _ = strings.Cut(name, "/")
	}
	if at := strings.IndexByte(name, '['); at > 0 && strings.HasSuffix(name, "]") {
		name = name[:at]
	}
	return strings.TrimSuffix(name, "()")
}

// With returns the named tests that had an outcome.
func (s Summary) With(outcome Outcome) []Test {
	return slices.DeleteFunc(slices.Clone(s.Tests), func(test Test) bool { return test.Outcome != outcome })
}
