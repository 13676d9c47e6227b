package patterns

import (
	"cmp"
	"slices"
	"strings"
)

// An Explanation is a claim with the rules that made it. If its Type is "", the rules read the quoted words and made no claim.
type Explanation struct {
	Claim
	Rules []Firing
}

// A Firing is one rule that matched.
type Firing struct {
	// File and Line are unset for an Extra, whose Rule is its pattern.
	File string `json:"file"`
	Line int    `json:"line"`
	Rule string `json:"rule"`
	// On is the word that the rule is about. Like a quote, it may hold secrets.
	On string `json:"on"`
	// Silenced says why the match counts for nothing: "denied", "not asserted" or "under a plan or the like".
	Silenced string `json:"silenced,omitempty"`
}

// Explain is Extract for the author of a rule: the claims come first, then all else that a rule matched.
// It compiles the data files anew, so that Extract does not pay for the record.
func Explain(message string, extra ...Extra) []Explanation {
	t := newTracer()
	r := newReport(t.library, extra)
	r.tracer = t
	var all []Explanation
	eachSentence(t.library, message, func(s *sentence) bool {
		more := r.sentence(s)
		all = append(all, t.explain(s, r.pending)...)
		return more
	})
	claims, places := []Explanation{}, map[identity]int{}
	for i, c := range r.claims() {
		claims, places[c.identity()] = append(claims, Explanation{Claim: c}), i
	}
	for _, e := range all {
		if i, ok := places[e.identity()]; ok {
			claims[i].Rules = append(claims[i].Rules, e.Rules...)
		} else {
			e.Type = "" // the rest of the message may have taken it back
			claims = append(claims, e)
		}
	}
	return claims
}

// A tracer has a library of its own, whose rules tell it when they match.
type tracer struct {
	library *library
	origins map[*rule]Firing
	fired   []firing
}

type firing struct {
	Firing
	rule     *rule
	sentence *sentence
	at       int
	reading
}

func newTracer() *tracer {
	t := &tracer{library: must(openLibrary(embedded)), origins: map[*rule]Firing{}}
	t.watch(commonFile, t.library.common)
	for _, v := range t.library.languages {
		t.watch(v.path, must(v.load()))
	}
	return t
}

// watch finds each rule's line, which the TOML decoder does not keep.
func (t *tracer) watch(path string, lang *language) {
	lines := strings.Split(string(must(embedded.ReadFile(path))), "\n")
	for sec, rules := range lang.rules {
		n := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, sectionTable[sec].name+` = """`) })
		for i := range rules {
			r := &rules[i]
			n += 1 + slices.IndexFunc(lines[n+1:], func(line string) bool { return strings.TrimSpace(line) == r.text })
			r.tracer, t.origins[r] = t, Firing{File: "patterns/" + path, Line: n + 1, Rule: r.text}
		}
	}
}

// note records a match. Only Explain has a tracer.
func (t *tracer) note(r *rule, s *sentence, at int, got reading) {
	if t == nil {
		return
	}
	f := t.origins[r]
	f.Rule, f.On = r.text, s.spelling(at)
	switch {
	case got.mood == asserted || got.outcome == nothing:
	case s.muted:
		f.Silenced = "under a plan or the like"
	case got.mood == denied:
		f.Silenced = "denied"
	default:
		f.Silenced = "not asserted"
	}
	t.fired = append(t.fired, firing{f, r, s, at, got})
}

// explain sorts out what matched in a sentence. A retag rule stands alone only where it may have kept a claim from being made.
func (t *tracer) explain(s *sentence, found []finding) (all []Explanation) {
	fired := slices.DeleteFunc(t.fired, func(f firing) bool { return f.sentence != s })
	t.fired = nil
	mood := setOf(cDenies, cDeniesBack, cDoubts, cDoubtsBack, cSuspends, cSuspendsBack, cNonpastBack, cInert, cPlan)
	for _, f := range fired {
		if f.outcome == "" && !f.rule.add.meets(mood) && (f.rule.strip == classSet{} || len(found) > 0) || max(f.at, f.predicate) < s.own {
			continue
		}
		rules := []Firing{f.Firing}
		for _, other := range fired {
			retagged := other.outcome == "" && (other.at >= f.first && other.at <= f.last || f.mood != asserted && other.rule.add.meets(mood))
			lent := f.rule.outcome == same && other.outcome == f.outcome && other.predicate == f.predicate && other.rule.outcome != same
			if f.outcome != "" && (retagged || lent) {
				rules = append(rules, other.Firing)
			}
		}
		before := len(all)
		for _, c := range found {
			if c.at == f.at && f.outcome != "" && f.outcome != nothing && f.mood == asserted {
				all = append(all, Explanation{c.Claim, rules})
			}
		}
		if len(all) == before {
			all = append(all, Explanation{s.unclaimed(f), rules})
		}
	}
	return all
}

// unclaimed quotes a match that made no claim. The value of a key is kept, so that it can be redacted.
func (s *sentence) unclaimed(f firing) Claim {
	c := Claim{Quote: s.quote(f.match)}
	if strings.HasPrefix(string(f.outcome), string(set)) {
		c.Subject, c.Code.Value = s.tokens[f.at].text, s.valueIn(f.match, f.at)
	}
	for at := range s.tokens {
		if s.tokens[at].is(cKey) && (c.Env.Value == "" || at == f.at) {
			key, value, _ := strings.Cut(strings.TrimPrefix(s.tokens[at].text, "export "), "=")
			c.Subject, c.Env.Value = key, strings.Trim(cmp.Or(value, s.valueAfter(at)), `"'`)
		}
	}
	return c
}
