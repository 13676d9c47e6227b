package patterns

import (
	"slices"
	"strings"
)

// A match is where a rule fitted a sentence.
type match struct {
	// predicate is the token whose mood decides whether the match is asserted.
	predicate   int
	first, last int
	// spelled holds the tokens that the rule asked for one by one, and not as a class of mood.
	// A negation among them is part of the claim: "no errors".
	spelled []int
}

func (st *step) accepts(t *token) bool {
	return st.negated != (st.classes.shares(&t.classes) || st.spells(t))
}

func (st *step) spells(t *token) bool {
	return st.wordBits&t.wordBit != 0 && slices.Contains(st.words, t.text)
}

// fits reports whether the sentence holds what the rule cannot do without, and nothing that it shuns.
func (r *rule) fits(s *sentence) bool {
	if s.misses(r.anchor) {
		return false
	}
	if r.compiled.Load() == nil {
		if missing := r.missing.Load(); missing != nil && s.misses(missing) {
			return false
		}
		_, fields, _ := strings.Cut(r.text, ":")
		if missing := r.compiler.firstNeed(fields, s.misses); missing != nil {
			r.missing.Store(missing)
			return false
		}
	}
	p := r.pattern()
	return !slices.ContainsFunc(p.needs, s.misses) && !slices.ContainsFunc(p.shuns, s.has)
}

// misses reports whether a step cannot be left out, and no token of the sentence can take it.
func (s *sentence) misses(st *step) bool { return st.min > 0 && !st.negated && !s.has(st) }

func (s *sentence) has(st *step) bool {
	if st.classes.shares(&s.holds) {
		return true
	}
	if st.wordBits&s.wordBits != 0 {
		for i := range s.tokens {
			if st.spells(&s.tokens[i]) {
				return true
			}
		}
	}
	return false
}

// wordBit gives a phrase one bit of 64, which rules most others out without comparing them.
func wordBit(phrase string) uint64 {
	var hash uint32
	for i := range len(phrase) {
		hash = hash*31 + uint32(phrase[i])
	}
	return 1 << (hash % 64)
}

// match tries a rule around a token that its anchor accepts.
func (s *sentence) match(r *rule, anchor int) (match, bool) {
	m := match{predicate: anchor, first: anchor, last: anchor}
	if p := r.pattern(); !s.walk(p.left, 0, anchor-1, -1, &m) || !s.walk(p.right, 0, anchor+1, +1, &m) {
		return match{}, false
	}
	m.spelled = append(m.spelled, anchor)
	return m, true
}

// walk matches steps from token at in direction dir, taking as few tokens as
// it can. The first step has already taken so many tokens. An aside in brackets
// is passed over, or entered if the step asks for the bracket.
func (s *sentence) walk(steps []*step, taken, at, dir int, m *match) bool {
	if len(steps) == 0 {
		return true
	}
	st := steps[0]
	if taken >= st.min && s.walk(steps[1:], 0, at, dir, m) {
		return true
	}
	if taken == st.max || at < 0 || at >= len(s.tokens) {
		return false
	}
	if partner := s.tokens[at].partner; partner*dir > 0 {
		asked := !st.negated && st.classes.meets(setOf(cOpen, cClose))
		return asked && s.take(steps, taken, at, dir, m) || s.take(steps, taken, at+partner+dir, dir, m)
	}
	return s.take(steps, taken, at, dir, m)
}

// take gives one token to the first step, and walks on.
func (s *sentence) take(steps []*step, taken, at, dir int, m *match) bool {
	st := steps[0]
	if !st.accepts(&s.tokens[at]) || !s.walk(steps, taken+1, at+dir, dir, m) {
		return false
	}
	if st.predicate {
		m.predicate = at
	}
	if !st.negated {
		m.first, m.last = min(m.first, at), max(m.last, at)
		if st.max == 1 && !st.classes.meets(setOf(cBreak, cDenies, cDeniesBack, cDoubts, cDoubtsBack, cSuspends, cSuspendsBack)) {
			m.spelled = append(m.spelled, at)
		}
	}
	return true
}

// retag lets each language settle what its ambiguous words mean here. The passage's own has the last word.
func (s *sentence) retag() {
	for _, lang := range slices.Backward(s.languages) {
		for i := range lang.rules[retagSection] {
			r := &lang.rules[retagSection][i]
			if !r.fits(s) {
				continue
			}
			for at := s.own; at < len(s.tokens); at++ {
				t := &s.tokens[at]
				if !r.anchor.accepts(t) || !s.mayJudge(lang, at) || !s.mayJudge(lang, min(at+1, len(s.tokens)-1)) || !s.mayJudge(lang, max(at-1, 0)) {
					continue
				}
				if m, ok := s.match(r, at); ok {
					r.tracer.note(r, s, at, reading{match: m})
					t.classes = t.classes.without(r.strip).with(r.add)
					s.holds = s.holds.with(r.add)
				}
			}
		}
	}
}

// mayJudge keeps the base language's word order away from the words of another language.
func (s *sentence) mayJudge(lang *language, at int) bool {
	return !s.tokens[at].foreign || len(s.languages) < 3 || lang != s.languages[1]
}

// A reading is a section's answer for one token. Its outcome is "" where no rule matched.
type reading struct {
	outcome outcome
	mood    mood
	match
}

func (r reading) asserts(o outcome) bool { return r.outcome == o && r.mood == asserted }

// read answers one section's question for every token that its rules can anchor on.
func (s *sentence) read(sec section, visit func(at int, r reading)) {
	s.readAll(sec, func(at int, r reading) {
		if r.outcome != nothing {
			visit(at, r)
		}
	})
}

// readAll is read, but also visits the tokens that a rule rules out.
func (s *sentence) readAll(sec section, visit func(at int, r reading)) {
	rules := s.appendFitting(make([]boundRule, 0, 32), sec)
	if len(rules) == 0 {
		return
	}
	readings := map[int]reading{}
	for at := range s.tokens {
		if r := s.readToken(sec, rules, at, readings); r.outcome != "" {
			visit(at, r)
		}
	}
}

// appendFitting adds the rules of a section that the sentence may match.
func (s *sentence) appendFitting(rules []boundRule, sec section) []boundRule {
	for _, lang := range s.languages {
		for i := range lang.rules[sec] {
			if r := &lang.rules[sec][i]; r.fits(s) {
				rules = append(rules, boundRule{r, lang})
			}
		}
	}
	return rules
}

type boundRule struct {
	*rule
	lang *language
}

// marksOneOfList reports whether the predicate is in brackets after a file that others follow,
// as in "`a.go` (new), `b.go`". Only at the end of a list can it be said of them all.
func (s *sentence) marksOneOfList(predicate, file int) bool {
	closing := file + 1 + s.tokens[file+1].partner
	return predicate > file+1 && predicate < closing && closing+2 < len(s.tokens) && s.tokens[closing+2].is(cFile)
}

// readToken follows "same" rules to the neighbour that a token is coordinated
// with. A token that is being read counts as unmatched, which ends any circle.
func (s *sentence) readToken(sec section, rules []boundRule, at int, readings map[int]reading) reading {
	if r, ok := readings[at]; ok {
		return r
	}
	var label reading
	for _, rule := range rules {
		if !rule.anchor.accepts(&s.tokens[at]) {
			continue
		}
		m, ok := s.match(rule.rule, at)
		if !ok || !s.mayJudge(rule.lang, m.predicate) {
			continue
		}
		// With no verb to show its language, only the passage's own rules can say what became of a file.
		if sec == fileSection && m.predicate == at && rule.outcome != nothing && rule.lang != s.languages[0] {
			if label.outcome == "" && rule.outcome != restored {
				label = reading{outcome: labels, mood: s.moodOf(m, true), match: m}
				rule.tracer.note(rule.rule, s, at, label)
			}
			continue
		}
		r := reading{outcome: rule.outcome, match: m}
		if rule.outcome == same {
			readings[at] = reading{}
			if r = s.readToken(sec, rules, m.predicate, readings); r.outcome == "" || sec == fileSection && s.marksOneOfList(r.predicate, m.predicate) {
				continue
			} else if r.outcome == labels {
				label = r
				continue
			}
			r.first, r.last = min(r.first, m.first), max(r.last, m.last)
		} else {
			r.mood = s.moodOf(m, sec == fileSection || sec == hintSection || sec == codeSection || sec == keySection || sec == gitSection)
		}
		rule.tracer.note(rule.rule, s, at, r)
		readings[at] = r
		return r
	}
	return label
}
