package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain returns text as valid UTF-8 without terminal escapes, control characters
// or direction overrides. Line breaks and tabs stay.
func Plain(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case c == '\x1b':
			size = escapeLength(text[i:])
		case c == '\r' && !strings.HasPrefix(text[i+1:], "\n"), c == '\u2028', c == '\u2029':
			plain.WriteByte('\n')
		case c == '\n', c == '\t', !unicode.IsControl(c) && !unicode.Is(unicode.Bidi_Control, c):
			plain.WriteRune(c)
		}
		i += size
	}
	return plain.String()
}

// escapeLength measures the sequence at the start of text. One left open ends with its line.
func escapeLength(text string) int {
	if len(text) < 2 || text[1] < ' ' || text[1] > '~' {
		return 1
	}
	end := 2
	switch text[1] {
	case '[':
		for end < len(text) && text[end] >= ' ' && text[end] < '@' {
			end++
		}
		if end < len(text) && text[end] >= '@' && text[end] <= '~' {
			end++
		}
	case ']', 'P', 'X', '^', '_':
		// The terminator is a control character or an escape of its own, and goes in its turn.
		for end < len(text) && text[end] != '\a' && text[end] != '\x1b' && text[end] != '\n' {
			end++
		}
	case '(', ')':
		end = min(3, len(text))
	}
	return end
}
