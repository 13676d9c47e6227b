package patterns

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The outcomes of the sections "tested" and "figure". The latter also has each metric's name.
const (
	testsAdded outcome = "added"
	// testsCover is testsAdded, for tests that are said to be of the change.
	testsCover outcome = "covering"
	bites      outcome = "fails-without-fix"
	fixes      outcome = "fix"
	// keepsBehaviour and byChance mark words that hold for the whole message.
	keepsBehaviour outcome = "same-behaviour"
	byChance       outcome = "by-chance"
	anyMetric      outcome = "coverage"
)

// testNotes is what a message has said so far that bears on its new tests.
type testNotes struct {
	// fixed has the words of the clauses that report a fix, and topics what the added tests are for.
	fixed, topics                          []string
	added, vague, keepsBehaviour, byChance bool
}

func (r *report) readTested(s *sentence) {
	notes, isTest := &r.tests, func(t *token) bool { return t.is(cTests) || t.is(cTestName) }
	s.read(testedSection, func(at int, said reading) {
		first, last := s.clauseOf(at, at, cBreak)
		switch said.outcome {
		case keepsBehaviour:
			notes.keepsBehaviour = true
		case byChance:
			notes.byChance = true
		case fixes:
			if said.mood == asserted {
				notes.fixed = addNames(notes.fixed, append(s.topics(first, last), "-")...) // a fix may name nothing
			}
		case bites:
			if said.mood == asserted && (notes.added || s.spellings(s.own, at, isTest) != nil) {
				names := s.spellings(s.own, at, func(t *token) bool { return t.is(cTestName) || t.is(cQuote) && !t.is(cName) })
				r.add(s, at, said.match, Claim{Type: FailsWithoutFix, Tests: Tests{Names: names}, Run: Run{New: notes.added || s.holds.has(cNew)}})
			}
		default:
			if s.moodOf(said.match, true) != asserted {
				return
			}
			// In English the words before "tests" say their kind, and those after it their topic.
			if !s.tokens[at].foreign {
				first = at
			}
			topics := s.topics(first, last)
			notes.added, notes.vague, notes.topics = true, notes.vague || len(topics) == 0, addNames(notes.topics, topics...)
			names := s.spellings(at, at+1, func(t *token) bool { return t.is(cTestName) && !t.is(cFile) })
			r.add(s, at, said.match, Claim{Type: TestsAdded, Tests: Tests{Added: s.countOfTests(at, said.match), Covers: said.outcome == testsCover, Names: names}})
		}
	})
	s.read(figureSection, func(at int, said reading) {
		if figure, percent := s.percentFor(at); figure > 0 && said.mood == asserted && s.moodOf(match{predicate: figure}, false) == asserted {
			tests := Tests{Percent: percent, Names: s.coveredBy(at)}
			if said.outcome != anyMetric {
				tests.Metric = string(said.outcome)
			}
			said.first, said.last = min(said.first, figure), max(said.last, figure)
			r.add(s, at, said.match, Claim{Type: Coverage, Tests: tests})
		}
	})
}

// apply completes a claim with what the rest of the message says.
func (n testNotes) apply(c *Claim) {
	isFixed := func(topic string) bool { return slices.Contains(n.fixed, topic) }
	if c.Type == TestsAdded {
		c.Tests.Covers = !n.keepsBehaviour && (c.Tests.Covers || n.vague && len(n.fixed) > 0 || slices.ContainsFunc(n.topics, isFixed))
	}
	c.Tests.ByChance = c.Type == FailsWithoutFix && n.byChance
}

func (s *sentence) spellings(first, last int, keep func(*token) bool) (texts []string) {
	for at := max(first, 0); at <= last && at < len(s.tokens); at++ {
		if keep(&s.tokens[at]) {
			texts = addNames(texts, s.spelling(at))
		}
	}
	return texts
}

// topics returns the stems of the words that no language lists.
func (s *sentence) topics(first, last int) (stems []string) {
	const stemRunes = 5
	for _, text := range s.spellings(first, last, func(t *token) bool { return !t.known && t.classes.meets(setOf(cWord, cName)) && !t.is(cFile) }) {
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) }) {
			if runes := []rune(word); len(word) > 3 && word != "test" {
				stems = append(stems, string(runes[:min(len(runes), stemRunes)]))
			}
		}
	}
	return stems
}

// countOfTests finds the number between the tests and a verb that follows, or among the words that describe them.
func (s *sentence) countOfTests(anchor int, m match) (count int) {
	from := max(anchor, m.predicate)
	for at := from - 1; at > s.own && at > from-7; at-- {
		switch t, before := &s.tokens[at], &s.tokens[at-1]; {
		case t.is(cNumber) && (!before.is(cWord) || before.foreign): // after a word it is a part of a name: "Node 20 tests"
			count, _, _ = numberIn(t.text)
			return count
		case at < anchor && (t.is(cBreak) || !t.classes.meets(setOf(cWord, cName, cNew, cModifier, cPart, cTool))):
			return 0
		}
	}
	return 0
}

// percentFor returns the token with the figure of the coverage at anchor, or 0: the one just before it, or the last of "from 70% to 90%".
func (s *sentence) percentFor(anchor int) (figure int, percent float64) {
	read := func(at int) bool {
		text := strings.TrimLeft(s.passage[s.tokens[at].start:], "`")
		rest := strings.TrimLeft(text, "0123456789.")
		value, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		if rest = strings.TrimPrefix(rest, " "); err != nil || value > 100 || !strings.HasPrefix(rest, "%") && !strings.HasPrefix(rest, "％") {
			return false
		}
		figure, percent = at, value
		return true
	}
	for at := anchor - 1; at > max(s.own, anchor-6) && !s.tokens[at].is(cFirm) && (!s.isPunctuation(at) || s.tokens[at].text == "/"); at-- {
		if read(at) {
			return figure, percent
		}
	}
	for at := max(anchor, s.own) + 1; at < len(s.tokens)-1 && at < anchor+14; at++ {
		t := &s.tokens[at]
		if t.is(cBreak) && t.text != "→" && t.text != "->" && (figure > 0 || !t.is(cColon) && !t.is(cOpen)) {
			break
		}
		read(at)
	}
	return figure, percent
}

// coveredBy returns what the coverage at anchor is of. An unknown word counts, since a claim taken too narrowly accuses nobody.
func (s *sentence) coveredBy(anchor int) []string {
	first, last := s.clauseOf(anchor, anchor, cBreak)
	isName := func(t *token) bool {
		return t.classes.meets(setOf(cFile, cSlashed, cName, cCode)) && !t.is(cCommand) && !t.is(cTestFile) && t.text != "" && !asciiDigit(t.text[0]) && t.text[0] != '-'
	}
	isWord := func(t *token) bool { return t.is(cWord) && !t.known && !asciiDigit(t.text[0]) }
	if s.tokens[first-1].is(cColon) {
		first, _ = s.clauseOf(first-2, first-2, cBreak) // a label
	}
	return addNames(s.spellings(first, last, isName), s.spellings(first, last, isWord)...)
}
