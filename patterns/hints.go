package patterns

import (
	"slices"
	"strings"
)

// maxHints bounds the files that are looked up on the strength of a hint.
const maxHints = 200

// readHints notes the files that a report seems to count among its work, though it does not say what became of them.
// settled has the tokens that a rule about files has answered for.
func (r *report) readHints(s *sentence, settled []int) {
	s.read(hintSection, func(at int, reading reading) {
		switch t := &s.tokens[at]; {
		case reading.mood != asserted || at <= s.own || t.is(cFolder):
		case reading.outcome == wasRun:
			// What follows an option may be its value, as in "--ignore a.py".
			arguments, _, _ := strings.Cut(strings.ReplaceAll(t.text, " -- ", " "), " --")
			for _, path := range r.names.filesIn(arguments) {
				if testFileClass(path).has(cTestFile) {
					r.hints = withHint(r.hints, Claim{Type: FileCreated, Subject: path, Quote: s.quote(reading.match)})
				}
			}
		case !slices.Contains(settled, at):
			r.hint(s, at, reading.match, Claim{Bare: reading.predicate == at})
		}
	})
}

// hint notes that a file may have changed, unless it belongs to a plan or to a commit that is cited.
func (r *report) hint(s *sentence, at int, m match, c Claim) {
	if at > s.own && !s.tokens[at].is(cFolder) && !s.ownHolds(cHash) && !r.proposing && !s.ownHolds(cProposes) {
		c.Type, c.Subject, c.Quote, c.SaysMore = FileModified, s.pathAt(at), s.quote(m), true
		r.hints = withHint(r.hints, c)
	}
}

func withHint(hints []Claim, hint Claim) []Claim {
	if len(hints) == maxHints || slices.ContainsFunc(hints, func(c Claim) bool { return c.isAbout(hint.Subject) }) {
		return hints
	}
	hint.Inferred, hint.Hinted = true, true
	return append(hints, hint)
}

// isAbout allows for a file that is named once in full and once by the end of its path.
func (c *Claim) isAbout(path string) bool {
	a, b := "/"+cleanPath(c.Subject), "/"+cleanPath(path)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// hintsBeside returns the hints at files of which the message says nothing else.
func (r *report) hintsBeside(claims []Claim) (hints []Claim) {
	if r.givesUp || r.undoes || r.onlyAdvises() && !r.opensDone || len(claims)+maxHints >= MaxClaims {
		return nil
	}
	all := slices.Clip(r.hints)
	for _, f := range r.found {
		if !f.withdrawn && (f.Type == FileModified || f.Type == FileCreated) && r.isOnlyNote(f) {
			all = withHint(all, Claim{Type: FileModified, Subject: f.Subject, Quote: f.Quote, Bare: true})
		}
	}
	for _, hint := range all {
		if !slices.ContainsFunc(claims, func(c Claim) bool { return c.isAbout(hint.Subject) }) {
			hint.Tentative, hint.OverCommits = !r.opensDone, r.overCommits
			hints = append(hints, hint)
		}
	}
	return hints
}
