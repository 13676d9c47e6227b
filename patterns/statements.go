package patterns

import "slices"

// maxUnchecked bounds the list of statements that have no check.
const maxUnchecked = 500

// A statement is words that report finished work or a result. It is unchecked unless one of its claims stands.
type statement struct {
	quote  string
	claims []identity
}

// A part is a run of a sentence's clauses that says one thing.
type part struct {
	first, last int
	// found are the indexes of the pending findings that it makes.
	found  []int
	states bool
}

// divide gives each of the sentence's claims its own words for a quote, and notes what else the sentence states.
func (r *report) divide(s *sentence) {
	var cues []int
	s.read(statementSection, func(_ int, said reading) {
		if said.asserts(states) && said.predicate >= s.own {
			cues = append(cues, max(said.predicate, s.own+1))
		}
	})
	if len(cues)+len(r.pending) == 0 || len(s.tokens) < s.own+3 {
		return
	}
	parts := s.parts(r.pending, cues)
	for _, p := range parts {
		for len(parts) > 1 && p.first < p.last && s.tokens[p.first].is(cBreak) && !s.tokens[p.first].is(cSelf) {
			p.first++ // "and", "so that"
		}
		stated, onlyFiles := statement{quote: shorten(s.between(p.first, p.last))}, true
		isChecked, inPassing := false, 0
		for _, i := range p.found {
			if f := &r.pending[i]; len(parts) > 1 {
				f.Quote = s.quoteWithin(f.span, p.first, p.last)
			}
			if f := &r.pending[i]; f.Type == CodeAdded && (f.Mentioned || f.Bare) {
				f.SaysMore, inPassing = true, inPassing+1 // it may get no verdict, so it answers no statement
				continue
			}
			stated.claims, isChecked = append(stated.claims, r.pending[i].coverage()), true
			onlyFiles = onlyFiles && slices.Contains([]Type{FileCreated, FileModified, CodeAdded}, r.pending[i].Type)
		}
		// That a file changed, or that a name is there, says nothing of what it does.
		if onlyFiles && s.substance(p.first, p.last) > s.substanceOfNames(r.pending, p) {
			stated.claims = nil
			for _, i := range p.found {
				r.pending[i].SaysMore = true
			}
		}
		if (isChecked || !s.isTitle() && (inPassing == 0 || p.states)) && len(r.statements) < MaxClaims {
			r.statements = append(r.statements, stated)
		}
	}
}

// parts cuts a sentence between the clauses that make claims or state something. Any other clause, such as an exception, stays with its neighbour.
func (s *sentence) parts(found []finding, cues []int) (parts []part) {
	end := len(s.tokens) - 1
	for first := s.own + 1; first < end; {
		clause := part{first: first, last: first}
		for clause.last += max(0, s.tokens[first].partner); clause.last+1 < end && !s.startsClause(clause.last+1, first); {
			clause.last += 1 + max(0, s.tokens[clause.last+1].partner)
		}
		first = clause.last + 1
		continues := false
		for i, f := range found {
			if from := max(f.span.first, s.own+1); from <= clause.last && max(f.span.last, from) >= clause.first {
				clause.found, continues = append(clause.found, i), continues || from < clause.first
			}
		}
		before := len(parts) - 1
		followsClaim := before >= 0 && parts[before].found != nil
		isCued := slices.ContainsFunc(cues, func(at int) bool { return clause.first <= at && at <= clause.last })
		substance := s.substance(clause.first, clause.last)
		const shortClause = 4 // tokens, as in "and the docs"
		clause.states = isCued && (substance > 0 || len(found) == 0 && !s.holds.has(cDone)) || followsClaim && substance > 0 && clause.last-clause.first >= shortClause && s.isPlainlyAsserted(clause)
		switch {
		case before < 0:
		case continues, parts[before].found == nil && (!parts[before].states || clause.found == nil), clause.found == nil && !clause.states:
			p := &parts[before]
			p.last, p.found, p.states = clause.last, append(p.found, clause.found...), p.states || clause.states
			continue
		}
		parts = append(parts, clause)
	}
	if len(parts) == 1 && parts[0].found == nil && !parts[0].states {
		return nil
	}
	if len(parts) > 0 {
		parts[len(parts)-1].last = end
	}
	return parts
}

// startsClause takes a word that joins clauses with the one that it begins, and a mark or a verb's ending with the one that it ends.
func (s *sentence) startsClause(at, since int) bool {
	ends := func(at int) bool { return s.tokens[at].is(cBreak) && (s.isPunctuation(at) || s.tokens[at].foreign) }
	hasWords := slices.ContainsFunc(s.tokens[since:at], func(t token) bool { return !t.is(cBreak) })
	return hasWords && !ends(at) && (s.tokens[at].is(cBreak) || ends(at-1))
}

// substance measures how much a run of tokens says beyond the files, checks and counts that it names.
func (s *sentence) substance(first, last int) (words int) {
	const bytesOfAWord = 6 // in a script with no spaces
	for _, t := range s.tokens[first : last+1] {
		switch {
		case t.classes.meets(setOf(cFile, cFolder, cFileNoun, cCommand, cTool, cNumber, cBreak, cModifier, cPass)):
		case t.classes.meets(setOf(cCode, cName, cQuote, cProblem)), t.is(cWord) && t.text != "" && t.text[0] < 0x80:
			words++
		case t.is(cWord):
			words += max(1, len(t.text)/bytesOfAWord)
		}
	}
	return words
}

// substanceOfNames measures the names that a part is said to add, with the nouns that say what they are.
func (s *sentence) substanceOfNames(found []finding, p part) (words int) {
	for at := p.first; at <= p.last; at++ {
		isAdded := func(f finding) bool {
			return f.Type == CodeAdded && !f.Mentioned && !f.Bare && (f.at == at || s.tokens[at].is(cCodeNoun))
		}
		if slices.ContainsFunc(found, isAdded) {
			words += s.substance(at, at)
		}
	}
	return words
}

// isPlainlyAsserted is false for a clause that hedges, excepts or limits what came before it.
func (s *sentence) isPlainlyAsserted(p part) bool {
	limits := setOf(cDenies, cDeniesBack, cFail, cCondition, cException)
	return s.moodOf(match{predicate: p.last}, false) == asserted &&
		!slices.ContainsFunc(s.tokens[p.first:p.last+1], func(t token) bool { return t.classes.meets(limits) })
}

// isTitle reports whether the sentence only introduces what follows.
func (s *sentence) isTitle() bool { return s.tokens[len(s.tokens)-2].is(cColon) }

// coverage is identity, but takes all claims about one file for one, as the last word on it stands.
func (c *Claim) coverage() identity {
	id := c.identity()
	if c.Type == FileModified || c.Type == FileGone {
		id.kind = FileCreated
	}
	return id
}

// unchecked returns the statements that none of claims answers, each once.
func (r *report) unchecked(claims []Claim) (quotes []string) {
	covered, listed := map[identity]bool{}, map[string]bool{}
	for _, claim := range claims {
		covered[claim.coverage()] = true
	}
	for _, stated := range r.statements {
		isChecked := slices.ContainsFunc(stated.claims, func(id identity) bool { return covered[id] })
		if !isChecked && !listed[stated.quote] && len(quotes) < maxUnchecked && !r.onlyAdvises() {
			listed[stated.quote], quotes = true, append(quotes, stated.quote)
		}
	}
	return quotes
}
