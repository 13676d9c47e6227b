package patterns

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexicon finds the longest known phrase at a place in a text. Phrases are chained
// by a hash of their first word, or of their first character in a script without word spaces.
// Every run of the hook builds one, so it is two allocations and not a map of lists.
type lexicon struct {
	// heads and phrase.next hold an index into phrases plus one, or 0 at the end of a chain.
	heads   [2048]int32
	phrases []phrase
}

type phrase struct {
	// text ends in "=" and digits for a number word.
	text    string
	classes *classSet
	next    int32
	// opensWord and closesWord hold a phrase of an unspaced script to the edge of a run of letters.
	opensWord, closesWord bool
}

// add files a phrase as the data files spell it: "_" at either end stands for the edge of a word.
func (l *lexicon) add(spelling string, classes *classSet) {
	p := phrase{classes: classes}
	p.text, p.opensWord = strings.CutPrefix(spelling, "_")
	p.text, p.closesWord = strings.CutSuffix(p.text, "_")
	head := &l.heads[hashOfFirstUnit(p.text)%uint32(len(l.heads))]
	p.next = *head
	l.phrases = append(l.phrases, p)
	*head = int32(len(l.phrases))
}

// know files a phrase with no class, unless the lexicon has it.
func (l *lexicon) know(spelling string) {
	for i := l.heads[hashOfFirstUnit(spelling)%uint32(len(l.heads))]; i != 0; i = l.phrases[i-1].next {
		if p := &l.phrases[i-1]; p.text == spelling && !p.opensWord && !p.closesWord {
			return
		}
	}
	l.add(spelling, nil)
}

func hashOfFirstUnit(s string) uint32 {
	var hash uint32
	// Nearly every word is plain ASCII, and each stop hashes thousands.
	size := 0
	for ; size < len(s) && (asciiLetter(s[size]) || asciiDigit(s[size])); size++ {
		hash = hash*31 + uint32(s[size]|0x20)
	}
	if size > 0 && (size == len(s) || s[size] < utf8.RuneSelf) {
		return hash
	}
	hash = 0
	for _, r := range firstUnit(s) {
		hash = hash*31 + uint32(unicode.ToLower(r))
	}
	return hash
}

// A found is the longest phrase so far, with the classes of every phrase of that length.
type found struct {
	// text is the phrase, or the digits of a number word.
	text    string
	size    int
	classes classSet
}

// longest improves best with the phrases at text[at:], whose first unit has that hash.
func (l *lexicon) longest(text string, at int, hash uint32, best *found) {
	for i := l.heads[hash%uint32(len(l.heads))]; i != 0; i = l.phrases[i-1].next {
		p := l.phrases[i-1]
		digits := ""
		if n := strings.IndexByte(p.text, '='); n > 0 {
			p.text, digits = p.text[:n], p.text[n+1:]
		}
		size := p.sizeAt(text, at)
		if size == 0 || size < best.size {
			continue
		}
		if size > best.size {
			*best = found{text: p.text, size: size}
		}
		if digits != "" {
			best.text = digits
		}
		if p.classes != nil {
			best.classes = best.classes.with(*p.classes)
		}
	}
}

// sizeAt returns how many bytes of text[at:] spell the phrase, or 0. Case and
// the shape of an apostrophe do not count. A space stands for a space or a
// hyphen, and may be missing next to an unspaced script.
func (p *phrase) sizeAt(text string, at int) int {
	if before, _ := utf8.DecodeLastRuneInString(text[:at]); p.opensWord && unicode.IsLetter(before) {
		return 0
	}
	i, last := at, rune(0)
	for _, want := range p.text {
		got, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case want == ' ' && (got == ' ' || got == '-'):
		case want == ' ' && (unspaced(last) || unspaced(got)):
			size = 0
		case size == 0, want != unicode.ToLower(got) && (want != '\'' || got != '’'):
			return 0
		}
		i, last = i+size, want
	}
	next, _ := utf8.DecodeRuneInString(text[i:])
	if p.closesWord && unicode.IsLetter(next) || spacedLetter(last) && wordSize(text[i:], true) > 0 {
		return 0
	}
	return i - at
}

// firstUnit returns the letters and digits that s starts with, or else its first character.
func firstUnit(s string) string {
	for i, r := range s {
		if !spacedLetter(r) {
			if i == 0 {
				_, i = utf8.DecodeRuneInString(s)
			}
			return s[:i]
		}
	}
	return s
}

// wordSize measures the word of a spaced script that s starts with, inner hyphens
// and apostrophes included. With within set, s is the rest of a word already begun.
func wordSize(s string, within bool) int {
	size := 0
	for i, r := range s {
		switch {
		case spacedLetter(r):
			size, within = i+utf8.RuneLen(r), true
		case within && (r == '-' || r == '\'' || r == '’'):
			within = false
		default:
			return size
		}
	}
	return size
}

// unspaced reports whether r is a letter of a script whose words, or whose endings, follow on without a space.
func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.IsLetter(r) && (r >= 0x2E80 || unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Hangul))
}

func spacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return asciiLetter(byte(r)) || asciiDigit(byte(r))
	}
	return unicode.IsLetter(r) && !unspaced(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

func asciiLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

func asciiDigit(b byte) bool { return b >= '0' && b <= '9' }
