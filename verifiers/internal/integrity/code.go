package integrity

import (
	"iter"
	"sort"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota
	word
	number
	quoted
)

type token struct {
	kind tokenKind
	// first is set on the first token of a line.
	first bool
	// text is the token as written; for a string, what is between the quotes.
	text       string
	start, end int // in bytes
	// partner is the index of the matching bracket, and the token's own index if it has none.
	partner int
	// parent is the index of the bracket that encloses the token, or -1.
	parent int
}

// code is a tokenised file. Python's indentation is given as braces, so one set of rules reads every language.
type code struct {
	lang     language
	source   string
	tokens   []token
	comments []string
}

// span is a range of tokens.
type span struct{ from, to int }

func (c *code) all() span { return span{0, len(c.tokens)} }

// at returns a token's text, or "" for a string or an index out of range.
func (c *code) at(i int) string {
	if i < 0 || i >= len(c.tokens) || c.tokens[i].kind == quoted {
		return ""
	}
	return c.tokens[i].text
}

func (c *code) is(i int, kind tokenKind) bool {
	return i >= 0 && i < len(c.tokens) && c.tokens[i].kind == kind
}

// reads reports whether the tokens from i on are the given ones.
func (c *code) reads(i int, texts ...string) bool {
	for k, text := range texts {
		if c.at(i+k) != text {
			return false
		}
	}
	return true
}

// next returns the index after the token at i, or after the group that it opens.
func (c *code) next(i int) int {
	if i >= len(c.tokens) {
		return len(c.tokens)
	}
	return max(i, c.tokens[i].partner) + 1
}

// previous returns the index of the token before i, or of the opening of the group that ends there.
func (c *code) previous(i int) int {
	if i <= 0 {
		return -1
	}
	return min(i-1, c.tokens[i-1].partner)
}

func (c *code) inside(open int) span {
	if open >= len(c.tokens) {
		return span{open, open}
	}
	return span{open + 1, max(open+1, c.tokens[open].partner)}
}

// level yields the indices in s that no group within s encloses.
func (c *code) level(s span) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := s.from; i < s.to; i = c.next(i) {
			if !yield(i) {
				return
			}
		}
	}
}

// arguments splits the group that opens at an index by its commas.
func (c *code) arguments(open int) []span {
	var parts []span
	s := c.inside(open)
	from := s.from
	for i := range c.level(s) {
		if c.at(i) == "," {
			parts, from = append(parts, span{from, i}), i+1
		}
	}
	if from < s.to {
		parts = append(parts, span{from, s.to})
	}
	return parts
}

// some reports whether a condition holds at any index of the span.
func (s span) some(holds func(i int) bool) bool {
	for i := s.from; i < s.to; i++ {
		if holds(i) {
			return true
		}
	}
	return false
}

func (c *code) mentions(s span, texts ...string) bool {
	return s.some(func(i int) bool { return oneOf(c.at(i), texts...) })
}

// continues reports whether the token at i goes on with the statement before it.
func (c *code) continues(i int) bool {
	t := c.tokens[i]
	if c.at(i) == ";" || c.at(i-1) == ";" || t.partner < i {
		return false
	}
	afterOperator := c.is(i-1, punctuation) && c.tokens[i-1].partner == i-1
	return !t.first || c.lang == python || afterOperator || t.kind == punctuation && t.partner == i && !oneOf(t.text, "@", "#", "!")
}

// statementEnd returns the index after the statement or list element that holds i.
func (c *code) statementEnd(i int) int {
	i = c.next(i)
	for steps := 0; steps < maxStatement && i < len(c.tokens) && c.continues(i) && c.at(i) != "," && !c.isBlock(i); steps++ {
		i = c.next(i)
	}
	return i
}

// isBlock reports whether the brace at i stands for Python's indentation.
func (c *code) isBlock(i int) bool {
	return c.at(i) == "{" && c.tokens[i].start == c.tokens[i].end
}

// These bound how far a search goes, in tokens and groups, which keeps the whole linear.
const (
	maxHeader    = 64
	maxStatement = 256
)

// header returns what leads up to the brace at i, such as "if (ready)".
func (c *code) header(i int) span {
	from := i
	for range maxHeader {
		before := c.previous(from)
		if before < 0 || before == c.tokens[i].parent || oneOf(c.at(before), ";", "{") || from < i && !c.continues(from) {
			break
		}
		from = before
	}
	return span{from, i}
}

// bodyAfter returns the index of the brace that opens the body of the declaration at i, or -1.
func (c *code) bodyAfter(i int) int {
	for steps := 0; steps < maxHeader && i < len(c.tokens) && c.at(i) != ";" && c.tokens[i].partner >= i; steps++ {
		if c.at(i) == "{" {
			return i
		}
		i = c.next(i)
	}
	return -1
}

// indexAt returns the index of the first token at or after a byte offset.
func (c *code) indexAt(offset int) int {
	return sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].start >= offset })
}
