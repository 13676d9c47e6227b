package patterns

import (
	"slices"
	"strings"
)

// narrow reads the words around a check for which part of it is meant: those
// before it ("the new auth tests"), and those after a word such as "in" or "for".
// A word that no lexicon knows counts as a name, since a claim taken too narrowly accuses nobody.
func (s *sentence) narrow(m *mention) {
	known := len(m.Run.Scope)
	if t := &s.tokens[m.at]; t.is(cNew) || t.is(cPart) || t.is(cWhole) || t.is(cName) && !t.is(cCommand) || t.is(cFile) || t.is(cWord) {
		s.narrowBy(m, m.at)
	}
	for at := m.at - 1; at > 0 && at > m.at-8; at-- {
		if !s.narrowBy(m, at) {
			break
		}
	}
	slices.Reverse(m.Run.Scope[known:])
	if at := s.areaBefore(m.at); at > 0 && !m.whole {
		m.Run.Subset, m.Run.Scope = true, addNames(m.Run.Scope, s.spelling(at))
	}
	// The names in "tests `a` and `b`", and the arguments of a command outside a code span.
	for at := m.at + 1; at < len(s.tokens) && s.tokens[at].classes.meets(setOf(cName, cFile)) && !s.tokens[at].is(cCommand); at++ {
		if !strings.HasPrefix(s.tokens[at].text, "-") && !s.isQuantity(at) {
			s.narrowBy(m, at)
		}
	}
	s.narrowAfter(m, m.at)
}

// areaBefore finds the part of the project that introduces a token's clause, as in "Backend: all tests pass", or returns 0.
func (s *sentence) areaBefore(at int) int {
	first, _ := s.clauseOf(at, at, cBreak)
	for i := first - 2; i > 0 && i >= first-3; i-- {
		if s.tokens[i].is(cArea) {
			return i
		}
	}
	return 0
}

// narrowAfter reads a phrase such as "in the parser" that follows a check or its verb.
func (s *sentence) narrowAfter(m *mention, from int) {
	after := from + 1
	for after < len(s.tokens) && after < from+4 && (s.tokens[after].is(cPass) || s.tokens[after].is(cModifier)) && !s.tokens[after].is(cAbout) {
		after++
	}
	if after+1 < len(s.tokens) && !s.isQuantity(after+1) && (s.tokens[after].is(cAbout) || s.tokens[after].is(cNew) || s.tokens[after].is(cPart)) {
		s.narrowBy(m, after)
		for at := after + 1; at < len(s.tokens) && at < after+8; at++ {
			if !s.narrowBy(m, at) {
				break
			}
		}
	}
	m.whole = m.whole && !m.Run.Subset
}

// narrowBy takes one token for a description of the check, or reports that it is none.
func (s *sentence) narrowBy(m *mention, at int) bool {
	t := &s.tokens[at]
	switch {
	case t.is(cNew):
		m.Run.Subset, m.Run.New = true, m.Type == TestsPass
	case t.is(cWhole):
		m.whole = true
	case t.is(cPart):
		m.Run.Subset = true
	case t.is(cBreak), t.is(cCommand):
		return false
	case t.is(cModifier), t.is(cNumber), s.optionAt(at) != "", s.optionAt(at-1) == "-race" && t.text == "detector":
	case t.is(cFileNoun):
		m.Run.Subset = true
	case t.is(cTool):
		if t.is(kindOf(m.Type)) && t.is(cFormat) == (m.Type == FormatPass) {
			fill(&m.Run.Tool, toolName(t.text))
		}
	case t.classes.meets(setOf(cWord, cName, cFile, cCode, cQuote)):
		m.Run.Subset, m.Run.Scope = true, addNames(m.Run.Scope, s.spelling(at))
	default:
		return false
	}
	return true
}

// isQuantity takes the "40" of "in 40 seconds", and "2.1s".
func (s *sentence) isQuantity(at int) bool {
	text := strings.TrimPrefix(s.tokens[at].text, "~")
	return text != "" && asciiDigit(text[0])
}

// noteNewTests remembers the count in "added 12 tests", which "all 12 tests pass" then refers to.
func (r *report) noteNewTests(s *sentence) {
	for at := s.own + 1; at < len(s.tokens); at++ {
		if t := &s.tokens[at]; !t.is(cTests) || !t.is(cNew) {
			continue
		}
		for i := at - 1; i > s.own && i >= at-3; i-- {
			if s.tokens[i].is(cNumber) {
				r.newTests, _, _ = numberIn(s.tokens[i].text)
			}
		}
	}
}

// passedCount finds how many tests are said to pass. "2 of 3" also owns up to one failure.
func (r *report) passedCount(s *sentence, anchor int, m match) int {
	first, last := s.clauseOf(m.first, m.last, cBreak)
	if last+3 < len(s.tokens) && s.tokens[last+2].is(cNumber) && (s.tokens[last+1].is(cOpen) || s.tokens[last+1].is(cColon)) {
		last += 2
	}
	for at := first; at <= last && at < len(s.tokens)-1; at++ {
		if !s.tokens[at].is(cNumber) || s.tokens[at].is(cZero) || !s.countsTests(at, anchor) {
			continue
		}
		passed, total, _ := numberIn(s.tokens[at].text)
		if at+2 < len(s.tokens) && s.tokens[at+1].is(cOutOf) && s.tokens[at+2].is(cNumber) {
			total, _, _ = numberIn(s.tokens[at+2].text)
			passed, total = min(passed, total), max(passed, total)
		}
		if total > passed {
			r.admit(cTests, total-passed, nil).lasting = true
		}
		return passed
	}
	return 0
}

// countsTests tells "47 tests" and "47 passed" from "Node 20", "20 times" and "3 failed".
func (s *sentence) countsTests(at, anchor int) bool {
	if s.tokens[at].is(cRatio) || at == anchor {
		return true
	}
	for next := at + 1; next < len(s.tokens) && next <= at+5; next++ {
		t := &s.tokens[next]
		switch {
		case t.is(cTests), t.is(cPass), t.is(cTick):
			return !s.tokens[at-1].is(cWord) || s.tokens[at-1].foreign
		case t.is(cBreak):
			return next == at+1 && s.tokens[at-1].classes.meets(setOf(cBreak, cTests, cPass, cTick))
		case t.is(cFail), t.is(cWord) && next > anchor, t.is(cOutOf) && next > at+1 && !s.tokens[at-1].is(cOutOf):
			return false
		}
	}
	return false
}
