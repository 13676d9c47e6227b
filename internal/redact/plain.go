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
		text = afterEscape(text[at+1:])
	}
	plain.WriteString(text)
	return plain.String()
}

// afterEscape drops the sequence that follows an escape character. One left open ends with its line.
func afterEscape(text string) string {
	switch {
	case text == "" || text[0] < ' ' || text[0] > '~':
		return text
	case text[0] == '[':
		text = strings.TrimLeftFunc(text[1:], func(c rune) bool { return c >= ' ' && c < '@' })
		if text == "" || text[0] < '@' || text[0] > '~' {
			return text
		}
	case strings.ContainsAny(text[:1], "]PX^_"):
		// A title or a link, ended by a bell or by an escape that goes in its turn.
		return strings.TrimPrefix(strings.TrimLeftFunc(text, func(c rune) bool { return c != '\a' && c != '\x1b' && c != '\n' }), "\a")
	case text[0] == '(' || text[0] == ')':
		return text[min(2, len(text)):]
	}
	return text[1:]
}
