package patterns

import "slices"

// noteOwnership follows the signs that the message presents work as the agent's own, and the files that it names on the way.
func (r *report) noteOwnership(s *sentence) {
	const openingSentences = 2 // a greeting or a title may come before the report
	opens, reports := r.sentences <= openingSentences, !s.muted && s.ownHolds(cReports)
	r.signed = r.signed || s.ownHolds(cSigned)
	r.opensDone = r.opensDone || opens && r.saysDone
	r.ownsWork = r.ownsWork || (opens || s.ownHolds(cSelf)) && (reports || !s.muted && len(r.pending) > 0)
	if r.work.Quote == "" && !s.isTitle() && (reports || r.opensDone || r.signed && s.tokens[len(s.tokens)-1].is(cStop)) {
		r.work.Quote = shorten(s.between(s.own+1, len(s.tokens)-1))
	}
	if s.ownHolds(cPass) {
		return // a file that passes was run, not changed
	}
	for _, t := range s.ownTokens() {
		if t.is(cFile) && !t.is(cFolder) {
			r.work.Within = addNames(r.work.Within, t.text)
		}
	}
}

// workClaim is "something has changed", where a report of work names files but says of none what became of it.
// A pull request is nothing but its changes, so there any file will do, wherever it is named.
func (r *report) workClaim(claims []Claim) []Claim {
	reports := r.opensDone && (r.ownsWork || !r.advises) || r.ownsWork && r.edits && !r.advises
	changesFile := func(c Claim) bool { return c.Type == FileCreated || c.Type == FileModified || c.Type == FileGone }
	if r.givesUp || r.undoes || r.work.Quote == "" || !r.signed && (!reports || slices.ContainsFunc(claims, changesFile)) {
		return nil
	}
	named := r.work.Within
	if r.signed {
		named = addNames(named, r.names.filesIn(r.message)...)
	}
	if named == nil {
		return nil
	}
	return []Claim{{Type: FileModified, Quote: r.work.Quote, Within: named, Inferred: true, Mentioned: r.signed, Tentative: !r.opensDone || !r.edits}}
}
