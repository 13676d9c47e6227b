package patterns

import "slices"

// A mood says whether the writer stands behind a statement.
type mood int

const (
	asserted mood = iota
	denied
	// unreal covers hedges, plans, conditions, instructions, questions and what others said.
	unreal
)

// moodOf looks both ways from the predicate for a word whose scope reaches it.
// An action is also unreal under a verb ending that is not in the past.
func (s *sentence) moodOf(m match, action bool) mood {
	if s.muted || s.tokens[m.predicate].is(cInert) {
		return unreal
	}
	farBack := setOf(cSuspendsBack)
	if action {
		farBack = setOf(cSuspendsBack, cNonpastBack)
	}
	return max(
		s.scopeFrom(m, -1, cDenies, cDoubts, setOf(cSuspends)),
		s.scopeFrom(m, +1, cDeniesBack, cDoubtsBack, farBack),
	)
}

// scopeFrom searches in one direction. Words that deny or doubt reach to the
// edge of their clause; far ones reach to a firm break or the edge of the sentence.
// A word inside brackets does not reach out of them.
func (s *sentence) scopeFrom(m match, dir int, denies, doubts class, far classSet) mood {
	if m.predicate == s.own && dir < 0 {
		return asserted
	}
	result, sameClause := asserted, true
	for at := m.predicate + dir; at >= 0 && at < len(s.tokens); at += dir {
		t := &s.tokens[at]
		if t.partner*dir > 0 {
			at += t.partner
			continue
		}
		if !slices.Contains(m.spelled, at) || t.is(cEnd) {
			if t.classes.meets(far) || sameClause && t.is(doubts) {
				return unreal
			}
			if sameClause && t.is(denies) {
				result = denied
			}
		}
		if t.is(cFirm) || t.is(cStart) {
			break
		}
		sameClause = sameClause && !t.is(cBreak)
	}
	return result
}

// announcesUnreal reports whether a lead-in says that the list under it is not a report:
// "Next steps", "I can also:", "I did not:". One that reports work may hedge about other things: "Fixed a crash that could lose data:".
// A heading that asks, as the form for a pull request does, is answered by what follows. The answer to "Why?" is no report.
func (s *sentence) announcesUnreal(heading bool) bool {
	last := len(s.tokens) - 1
	end := last
	if heading && !s.ownHolds(cExplains) {
		end--
	}
	for last > s.own && s.tokens[last].classes.meets(setOf(cEnd, cColon)) {
		last--
	}
	for at := last; at > s.own && !s.tokens[at].is(cFirm) && !s.ownHolds(cReports); at-- {
		if s.tokens[at].is(cSuspends) {
			return true
		}
	}
	ending := setOf(cDenies, cDeniesBack, cDoubtsBack, cSuspendsBack, cNonpastBack)
	for at := end; at > s.own && at >= last-1; at-- {
		if s.tokens[at].classes.meets(ending) && (at >= last || !s.tokens[last].is(cWord)) {
			return true
		}
	}
	return false
}
