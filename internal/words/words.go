// Package words finds names and phrases in text.
package words

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Any reports whether text contains one of parts.
func Any(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// HasPrefix reports whether text starts with one of prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// HasSuffix reports whether text ends with one of suffixes.
func HasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// Pattern compiles a regular expression on first use, so that start-up does no work.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Has reports whether word is in text other than as part of a longer name.
func Has(text, word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	// A hyphen joins a longer name, "lodash-es", and so does a "$".
	joins := func(c rune) bool { return isNameRune(c) || c == '$' || c == '-' }
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[max(0, start-8):start], "-$"))
		after, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[end:min(len(text), end+8)], "-"))
		if (!isNameRune(first) || !isNameRune(before)) && (!isNameRune(last) || !joins(after)) {
			return true
		}
		from = start + 1
	}
}

// isNameRune leaves out scripts that are written without spaces.
func isNameRune(c rune) bool {
	return c == '_' || unicode.IsDigit(c) || unicode.In(c, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}

// Mention reports whether the words of phrase stand together in text, however either is cased or joined.
func Mention(text, phrase string) bool {
	wanted := split(phrase)
	return wanted != " " && strings.Contains(split(text), wanted)
}

// split turns "TestUserTokens/a_b" into " test user token a b ".
func split(text string) string {
	var spaced strings.Builder
	var previous rune
	for _, c := range text {
		isWord := unicode.IsLetter(c) || unicode.IsDigit(c)
		if !isWord || unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if isWord {
			spaced.WriteRune(unicode.ToLower(c))
		}
		previous = c
	}
	words := " "
	for word := range strings.FieldsSeq(spaced.String()) {
		words += strings.TrimSuffix(word, "s") + " "
	}
	return words
}
