package redact

import (
	"strings"
	"unicode"
)

// Plain returns text as valid UTF-8 without terminal escapes, control characters
// or direction overrides. Line breaks and tabs stay.
func Plain(text string) string {
	text = WithoutEscapes(text)
	var plain strings.Builder
	plain.Grow(len(text))
	for i, c := range text {
		switch {
		case c == '\r' && !strings.HasPrefix(text[i+1:], "\n"), c == '\u2028', c == '\u2029':
			plain.WriteByte('\n')
		case c == '\n', c == '\t', !unicode.IsControl(c) && !unicode.Is(unicode.Bidi_Control, c):
			plain.WriteRune(c)
		}
	}
	return plain.String()
}

// WithoutEscapes removes terminal escapes and nothing else. It does not copy a text that has none.
func WithoutEscapes(text string) string {
	at := strings.IndexByte(text, '\x1b')
	if at < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; at >= 0; at = strings.IndexByte(text, '\x1b') {
		plain.WriteString(text[:at])
		text = text[at+escapeLength(text[at:]):]
	}
	plain.WriteString(text)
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
		// A title or a link, ended by a bell or by an escape that goes in its turn.
		for end < len(text) && text[end] != '\a' && text[end] != '\x1b' && text[end] != '\n' {
			end++
		}
		if end < len(text) && text[end] == '\a' {
			end++
		}
	case '(', ')':
		end = min(3, len(text))
	}
	return end
}
