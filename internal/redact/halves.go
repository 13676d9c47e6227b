package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "..."
	// Fewer characters than minHalf give nothing away, and no runner keeps more than maxHalf.
	minHalf, maxHalf = 4, 128
)

// halves are the starts and the ends of secrets, which is what pytest and others print of a long value: 'abcd...wxyz'.
type halves struct{ starts, ends map[string]bool }

func halvesOf(values []string) halves {
	h := halves{map[string]bool{}, map[string]bool{}}
	for _, value := range values {
		for n := minHalf; n < min(len(value), maxHalf); n++ {
			h.starts[value[:n]], h.ends[value[len(value)-n:]] = true, true
		}
	}
	return h
}

// hide replaces the longest half on each side of every ellipsis, unless it is a part of a longer word.
func (h halves) hide(text string) string {
	isWord := func(c rune, _ int) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	parts := strings.Split(text, ellipsis)
	for i, part := range parts {
		for n := min(len(part), maxHalf); i > 0 && n >= minHalf; n-- {
			if h.ends[part[:n]] && !isWord(utf8.DecodeRuneInString(part[n:])) {
				part = Mark + part[n:]
				break
			}
		}
		for n := min(len(part), maxHalf); i < len(parts)-1 && n >= minHalf; n-- {
			if rest := part[:len(part)-n]; h.starts[part[len(rest):]] && !isWord(utf8.DecodeLastRuneInString(rest)) {
				part = rest + Mark
				break
			}
		}
		parts[i] = part
	}
	return strings.Join(parts, ellipsis)
}
