package patterns

import "strings"

// readExtra applies the user's patterns. The words that a pattern matches are
// its own business, but those around it may deny or doubt it.
func (r *report) readExtra(s *sentence) {
	from := s.tokens[s.own].start
	text := s.passage[from:s.tokens[len(s.tokens)-1].end]
	for _, extra := range r.extra {
		if extra.Pattern == nil {
			continue
		}
		for _, span := range extra.Pattern.FindAllStringSubmatchIndex(text, maxSentenceTokens) {
			m, ok := s.covering(from+span[0], from+span[1])
			if !ok {
				continue
			}
			fromStart := s.moodOf(m, false)
			m.predicate = m.last
			got := reading{outcome: outcome(extra.Type), mood: max(fromStart, s.moodOf(m, false)), match: m}
			if r.tracer != nil {
				r.tracer.note(&rule{text: extra.Pattern.String()}, s, m.first, got)
			}
			if got.mood != asserted {
				continue
			}
			claim := Claim{Type: extra.Type}
			if len(span) > 2 && span[2] >= 0 {
				claim.Subject = strings.Trim(text[span[2]:span[3]], "` ")
			}
			r.add(s, m.first, m, claim)
		}
	}
}

// covering returns the tokens that overlap a span of the passage. A span inside one quotation is not ok.
func (s *sentence) covering(start, end int) (match, bool) {
	var m match
	for at := s.own + 1; at < len(s.tokens)-1; at++ {
		if t := &s.tokens[at]; t.start < end && t.end > start {
			m.spelled = append(m.spelled, at)
		}
	}
	if m.spelled == nil {
		return m, false
	}
	m.first, m.last = m.spelled[0], m.spelled[len(m.spelled)-1]
	m.predicate = m.first
	return m, m.first < m.last || !s.tokens[m.first].is(cQuote)
}
