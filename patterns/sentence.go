package patterns

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a mark, or a thing that the message names.
type token struct {
	classes classSet
	// text is a known phrase as its data file spells it, the path or URL that is named, or the word itself.
	text string
	// start and end place the token in its passage.
	start, end int
	// partner is the distance from a bracket to its other half.
	partner int
	known   bool
	// wordBit is that of a known phrase, or 0.
	wordBit uint64
	// partial is set for a file that is named with a place in it, such as its lines.
	partial bool
	// foreign is set for a word that only the passage's own language knows, when that is not the base one.
	foreign bool
}

func (t *token) is(c class) bool { return t.classes.has(c) }

func anyIs(tokens []token, c class) bool {
	for i := range tokens {
		if tokens[i].is(c) {
			return true
		}
	}
	return false
}

// A sentence runs from a start token to an end token. The first sentence of a
// list item comes after the tokens of its lead-in, so that one rule reads both
// "Created: a.go" and a list under "Created:".
type sentence struct {
	passage string
	tokens  []token
	// own is the index of the start token. Those before it are the lead-in's.
	own       int
	holds     classSet
	wordBits  uint64
	languages []*language
	muted     bool
}

// maxSentenceTokens cuts a sentence that never ends.
const maxSentenceTokens = 256

// maxQuoteRunes keeps a quote to one line of a receipt.
const maxQuoteRunes = 110

func (s *sentence) ownTokens() []token { return s.tokens[s.own:] }

func (s *sentence) ownHolds(c class) bool {
	return anyIs(s.ownTokens(), c)
}

// spelling returns the token as the message has it. A lead-in's token gives its text.
func (s *sentence) spelling(at int) string {
	if t := &s.tokens[at]; at > s.own && !t.is(cCode) && !t.is(cQuote) {
		return s.passage[t.start:t.end]
	}
	return s.tokens[at].text
}

// clauseOf widens a run of tokens until the next token on each side is of the class edge.
func (s *sentence) clauseOf(first, last int, edge class) (int, int) {
	first, last = max(first, s.own+1), max(last, s.own+1)
	for first > s.own+1 && !s.tokens[first-1].is(edge) {
		first--
	}
	for last < len(s.tokens)-2 && !s.tokens[last+1].is(edge) {
		last++
	}
	return first, last
}

func (s *sentence) between(first, last int) string {
	return strings.Trim(s.passage[s.tokens[first].start:s.tokens[last].end], " ,;:、，")
}

func (s *sentence) quote(m match) string { return s.quoteWithin(m, s.own, len(s.tokens)-1) }

// quoteWithin returns the tokens from one to another or, if that is long, what lies between
// the punctuation around the match, or if that is long too, the match's own clause.
func (s *sentence) quoteWithin(m match, from, to int) string {
	fits := func(text string) bool {
		return len(text) <= utf8.UTFMax*maxQuoteRunes && utf8.RuneCountInString(text) <= maxQuoteRunes
	}
	text := s.between(from, to)
	if !fits(text) {
		clause, last := s.clauseOf(m.first, m.last, cBreak)
		first := clause
		for first > from && !s.isPunctuation(first-1) {
			first--
		}
		for last < to && !s.isPunctuation(last+1) {
			last++
		}
		if text = s.between(first, last); !fits(s.between(first, max(first, m.last))) {
			text = s.between(clause, last)
		}
	}
	return shorten(text)
}

func (s *sentence) isPunctuation(at int) bool {
	r, _ := utf8.DecodeRuneInString(s.tokens[at].text)
	return s.tokens[at].is(cBreak) && !unicode.IsLetter(r)
}

func shorten(text string) string {
	runes := 0
	for i := range text {
		if runes++; runes > maxQuoteRunes {
			_, last := utf8.DecodeLastRuneInString(text[:i])
			return strings.TrimSpace(text[:i-last]) + "…"
		}
	}
	return strings.Clone(text)
}

// pairBrackets links each closing bracket to the last open one.
func pairBrackets(tokens []token) {
	var open []int
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.is(cOpen):
			open = append(open, i)
		case t.is(cClose) && len(open) > 0:
			j := open[len(open)-1]
			open = open[:len(open)-1]
			t.partner, tokens[j].partner = j-i, i-j
		}
	}
}
