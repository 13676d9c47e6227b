package patterns

import (
	"maps"
	"slices"
	"strings"
)

// maxHints bounds the files that are looked up on the strength of a hint.
const maxHints = 200

// readHints notes the files that a report seems to count among its work, though it does not say what became of them.
// seen has, by their tokens, what the rules for files found too unsure for a claim.
func (r *report) readHints(s *sentence, seen map[int]match) {
	s.readPathsWithNoEnding(seen)
	s.readAll(hintSection, func(at int, reading reading) {
		if reading.outcome == nothing {
			// An unsure place never fails, so it needs no ruling out.
			if m, ok := seen[at]; ok && !s.isUnsure(at, m.predicate) {
				delete(seen, at)
			}
		} else if t := &s.tokens[at]; reading.mood == asserted && at > s.own && !t.is(cFolder) {
			// What follows an option may be its value, as in "--ignore a.py".
			arguments, _, _ := strings.Cut(strings.ReplaceAll(t.text, " -- ", " "), " --")
			for _, path := range r.names.filesIn(arguments) {
				if testFileClass(path).has(cTestFile) {
					r.hints = withHint(r.hints, Claim{Type: FileCreated, Subject: path, Quote: s.quote(reading.match)})
				}
			}
		}
	})
	if len(seen) == 0 || s.ownHolds(cHash) || r.proposing || s.ownHolds(cProposes) {
		return // the files of a plan, or of a commit that is cited
	}
	for _, at := range slices.Sorted(maps.Keys(seen)) {
		m := seen[at]
		bare, unsure := s.tokens[m.predicate].classes.meets(setOf(cFile, cSlashed)), s.isUnsure(at, m.predicate)
		if at > s.own && !s.tokens[at].is(cFolder) && (!bare || !unsure) {
			r.hints = withHint(r.hints, Claim{Type: FileModified, Subject: s.pathAt(at), Quote: s.quote(m), Bare: bare, Mentioned: unsure, SaysMore: true})
		}
	}
}

// readPathsWithNoEnding asks the rules for files about tokens such as "tools/release", which may be none.
func (s *sentence) readPathsWithNoEnding(seen map[int]match) {
	if !s.holds.has(cSlashed) {
		return
	}
	tokens, holds, file := s.tokens, s.holds, setOf(cFile, cPlainFile)
	defer func() { s.tokens, s.holds = tokens, holds }()
	s.tokens, s.holds = slices.Clone(tokens), holds.with(file)
	var paths []int
	for at := range tokens {
		if t := &s.tokens[at]; t.is(cSlashed) && !t.is(cFile) {
			t.classes, paths = t.classes.with(file), append(paths, at)
		}
	}
	rules, readings := s.appendFitting(nil, fileSection), map[int]reading{}
	for _, at := range paths {
		reading := s.readToken(fileSection, rules, at, readings)
		said, guessed := strings.CutSuffix(string(reading.outcome), string(guess))
		// In passing and after no verb, it is more often a command or two words, such as "client/server".
		isNamed := !guessed || reading.predicate < at && !s.tokens[reading.predicate].is(cFile)
		if isNamed && reading.mood == asserted && slices.Contains([]outcome{created, modified, labels}, outcome(said)) {
			seen[at] = reading.match
		}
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
