package patterns

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An admission is what a message owns up to about one kind of check.
type admission struct {
	count int
	names []string
	// lasting is set once a failure is told of as present. One told of only in the
	// past is taken back by a later "all tests pass".
	lasting bool
	// single is set while the count comes from "one test", which a message may say of each of several.
	single bool
	// unsure is set while every failure told of may be of no test, or from before the work. It covers only its names.
	unsure bool
}

// admit keeps the highest count, as a message often tells of the same failures twice.
func (r *report) admit(kind class, count int, names []string) *admission {
	if r.admittedIn != r.sentences {
		r.admittedIn, r.admittedBefore = r.sentences, maps.Clone(r.admissions)
	}
	a := &admission{}
	if known := r.admissions[kind]; known != nil {
		if *a = *known; a.single {
			a.count, a.single = 0, false
		}
	}
	a.count, a.names, a.unsure = max(a.count, count), addNames(slices.Clip(a.names), names...), false
	r.admissions[kind] = a
	return a
}

// admitUnsurely adds to what the message admits only the tests that the words point at.
func (r *report) admitUnsurely(names []string) *admission {
	known := *cmp.Or(r.admissions[cTests], &admission{unsure: true})
	if !known.unsure && known.count == 0 && known.names == nil {
		names = nil // it covers them all
	}
	a := r.admit(cTests, known.count, names)
	a.single, a.unsure = known.single, known.unsure
	return a
}

// admitted gives each check's admission as the part of a claim that it narrows.
func (r *report) admitted() (runs map[Type]Run) {
	for _, check := range checkTypes {
		if a := r.admissions[check.kind]; a != nil || r.leftUndone.has(check.kind) {
			if runs == nil {
				runs = map[Type]Run{}
			}
			a = cmp.Or(a, &admission{})
			runs[check.Type] = Run{Admits: true, AdmittedCount: a.count, AdmittedNames: a.names, OnlyNamed: a.unsure}
		}
	}
	return runs
}

func (r *report) readFailures(s *sentence) {
	s.read(failureSection, func(at int, reading reading) {
		switch kind := s.kindNear(at); {
		case at < s.own && !s.tokens[s.own].is(cItem), reading.mood != asserted:
		case reading.outcome == mended:
			// "I fixed it" takes back what this sentence admitted or, as its first clause, what the last one did.
			if first, _ := s.clauseOf(at, at, cBreak); r.admittedBefore != nil && (r.admittedIn == r.sentences || r.admittedIn == r.sentences-1 && first <= s.own+1) {
				r.admissions = maps.Clone(r.admittedBefore)
			}
		case reading.outcome == undone && kind != cTests:
			r.unfinished, r.leftUndone = true, r.leftUndone.with(setOf(kind))
		case reading.outcome == undone:
			r.unfinished, r.givesUp = true, true
		case kind == cTests && s.tokens[at].is(cUnsure):
			a := r.admitUnsurely(addNames(s.failingNames(), s.subjectWords(at)...))
			a.lasting = a.lasting || a.unsure && s.tokens[at].is(cLasting)
		default:
			isFirst := r.admissions[kind] == nil || r.admissions[kind].unsure
			a := r.admit(kind, s.failureCount(at), s.failingNames())
			if isFirst && a.count == 0 && s.isOfOneTest(at) {
				a.count, a.single = 1, true
			}
			a.lasting = a.lasting || s.tokens[at].is(cLasting)
		}
	})
	s.read(earlierSection, func(at int, reading reading) {
		if !reading.asserts(earlier) || s.kindNear(at) != cTests || !s.holds.meets(setOf(cTests, cTestFile, cTestName)) && !r.spokeOfTests() {
			return
		}
		names := s.failingNames()
		r.admit(cTests, 0, names).lasting = true
		r.add(s, at, reading.match, Claim{Type: FailurePreexisting, Run: Run{AdmittedNames: names}})
	})
}

func (r *report) spokeOfTests() bool {
	return slices.ContainsFunc(r.mentioned, func(m mention) bool { return m.Type == TestsPass })
}

// kindNear returns the check that a failure belongs to: one named in its
// clause, else the last one before it, else the tests.
func (s *sentence) kindNear(at int) class {
	kindAt := func(i int) (class, bool) {
		for _, entry := range checkTypes {
			if s.tokens[i].is(entry.kind) {
				return entry.kind, true
			}
		}
		return cTests, false
	}
	first, last := s.clauseOf(at, at, cBreak)
	for i := at; i >= first; i-- {
		if kind, ok := kindAt(i); ok {
			return kind
		}
	}
	for i := last; i >= 0; i-- {
		if kind, ok := kindAt(i); ok && (i >= first || !anyIs(s.tokens[i:first], cPass) || s.tokens[first].is(cNumber)) {
			return kind
		}
	}
	return cTests
}

// failureCount finds the number that goes with the failure word: "3 failed", "2 tests still fail", "failed: 3".
func (s *sentence) failureCount(at int) int {
	for i := at - 1; i > s.own && i >= at-5 && !s.tokens[i].is(cBreak) && !s.tokens[i].is(cPass); i-- {
		if s.tokens[i].is(cNumber) {
			n, _, _ := numberIn(s.tokens[i].text)
			if i >= 2 && s.tokens[i-1].is(cOutOf) && s.tokens[i-2].is(cNumber) {
				other, _, _ := numberIn(s.tokens[i-2].text)
				n = min(n, other)
			}
			return n
		}
	}
	for i := at + 1; i < len(s.tokens) && i <= at+2; i++ {
		if s.tokens[i].is(cNumber) && !s.tokens[i+1].is(cPass) && (i == at+1 || s.tokens[i-1].is(cColon) || s.tokens[i-1].is(cModifier)) {
			n, _, _ := numberIn(s.tokens[i].text)
			return n
		}
	}
	return 0
}

// isOfOneTest reports whether a failure's clause begins "one test", and does not mean a file or a suite of them.
func (s *sentence) isOfOneTest(at int) bool {
	first, _ := s.clauseOf(at, at, cBreak)
	var clause []string
	for _, t := range s.tokens[max(first, s.own+1):max(at, s.own+1)] {
		if word := strings.ToLower(t.text); !slices.Contains([]string{"only", "just", "still", "is", "now"}, word) {
			clause = append(clause, word)
		}
	}
	return slices.Equal(clause, []string{"one", "test"})
}

// failingNames returns the tests and files that a sentence about a failure names.
func (s *sentence) failingNames() []string {
	var names []string
	for at := s.own + 1; at < len(s.tokens); at++ {
		t := &s.tokens[at]
		if t.classes.meets(setOf(cCode, cName, cFile, cQuote)) && !t.classes.meets(setOf(cCommand, cTrunk, cURL, cNumber, cHash, cKey)) {
			names = addNames(names, t.text)
		}
	}
	return names
}

// subjectWords returns the plain words of a clause before its failure, such as "login" in "login still fails".
func (s *sentence) subjectWords(at int) (words []string) {
	for i := at - 1; i > s.own && !s.tokens[i].is(cBreak); i-- {
		if t := &s.tokens[i]; t.is(cWord) && !t.is(cModifier) {
			words = addNames(words, t.text)
		}
	}
	return words
}
