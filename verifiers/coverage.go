package verifiers

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// coveredFailures returns the red tests that a narrowed claim surely says are green. With
// none, accounted tells whether every red test is known to lie outside the claim.
func coveredFailures(stated patterns.Run, r *run, e *edits) (covered []testoutput.Test, accounted bool) {
	red := r.tests(testoutput.Failed)
	if len(red) == 0 {
		return nil, false
	}
	if stated.Subset {
		inSubset := subsetOf(stated, r.summary.Tests, e)
		if red = filter(red, inSubset); len(red) == 0 {
			return nil, !r.summary.Broken && slices.ContainsFunc(r.tests(testoutput.Passed), inSubset)
		}
	}
	if !stated.Admits {
		return red, false
	}

	unnamed := filter(red, func(test testoutput.Test) bool { return !namedIn(stated.AdmittedNames, test) })
	namesAreKnown := len(stated.AdmittedNames) > 0 && !slices.ContainsFunc(stated.AdmittedNames, func(name string) bool {
		return !slices.ContainsFunc(red, func(test testoutput.Test) bool { return isNamed(test, name) })
	})
	switch {
	case len(unnamed) == 0, stated.AdmittedCount >= families(red):
		return nil, !r.summary.Broken
	case namesAreKnown, stated.AdmittedCount > 0:
		return unnamed, false
	}
	return nil, false // it admits failures and does not say which or how many
}

// subsetOf returns the test for "is this one of the tests that the claim is about?".
func subsetOf(stated patterns.Run, all []testoutput.Test, e *edits) func(testoutput.Test) bool {
	hasAny := func(test testoutput.Test) bool { return namedIn(stated.Scope, test) }
	hasAll := func(test testoutput.Test) bool {
		return !slices.ContainsFunc(stated.Scope, func(word string) bool { return !isNamed(test, word) })
	}
	// "User service" is one thing if some test has both words; "auth and billing" are two.
	inScope := hasAny
	if len(stated.Scope) > 1 && slices.ContainsFunc(all, hasAll) {
		inScope = hasAll
	}
	if !stated.New {
		return inScope
	}
	added := e.addedTests()
	everyNewTest := len(stated.Scope) == 0 && stated.Passed == 0 || stated.Passed >= len(added)
	return func(test testoutput.Test) bool { return isAmong(test, added) && (everyNewTest || inScope(test)) }
}

func namedIn(names []string, test testoutput.Test) bool {
	return slices.ContainsFunc(names, func(name string) bool { return isNamed(test, name) })
}

// isNamed reports whether a word, name or path from a message points at a test.
func isNamed(test testoutput.Test, name string) bool {
	return mentions(test.File+" "+test.Name, strings.TrimSuffix(name, "/..."))
}

// isAmong reports whether a test is one of those that the source spells so. Runners put suites and modules in front.
func isAmong(test testoutput.Test, sourceNames []string) bool {
	return slices.ContainsFunc(sourceNames, func(name string) bool {
		return slices.ContainsFunc([]string{test.Name, family(test.Name)}, func(printed string) bool {
			rest, found := strings.CutSuffix(printed, name)
			return found && (rest == "" || strings.HasSuffix(rest, "::") || strings.HasSuffix(rest, ".") ||
				strings.HasSuffix(rest, " > ") || strings.HasSuffix(rest, " › "))
		})
	})
}

// mentions reports whether the words of phrase stand together in text, however either is cased or joined.
func mentions(text, phrase string) bool {
	wanted := wordsOf(phrase)
	return wanted != " " && strings.Contains(wordsOf(text), wanted)
}

// wordsOf turns "TestUserTokens/a_b" into " test user token a b ".
func wordsOf(text string) string {
	var spaced strings.Builder
	var previous rune
	for _, c := range text {
		isWord := unicode.IsLetter(c) || unicode.IsDigit(c)
		if !isWord || unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if isWord {
			spaced.WriteRune(unicode.ToLower(c))
		}
		previous = c
	}
	words := " "
	for word := range strings.FieldsSeq(spaced.String()) {
		words += strings.TrimSuffix(word, "s") + " "
	}
	return words
}

// family is a test's name without its subtest or parameters.
func family(name string) string {
	if strings.HasPrefix(name, "Test") && !strings.Contains(name, " ") {
		name, _, _ = strings.Cut(name, "/")
	}
	if at := strings.IndexByte(name, '['); at > 0 && strings.HasSuffix(name, "]") {
		name = name[:at]
	}
	return strings.TrimSuffix(name, "()")
}

// families counts tests the most forgiving way, as an agent may call three red cases one red test.
func families(tests []testoutput.Test) int {
	seen := map[[2]string]bool{}
	for _, test := range tests {
		seen[[2]string{test.File, family(test.Name)}] = true
	}
	return len(seen)
}
