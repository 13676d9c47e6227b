package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// scanString returns the content and the length of the string or regular expression that rest starts with.
func (l *lexer) scanString(rest string) (text string, length int) {
	prefix := 0
	if l.lang == python || l.lang == rust {
		for prefix < min(2, len(rest)-1) && strings.IndexByte("rbufRBUF", rest[prefix]) >= 0 {
			prefix++
		}
	}
	body := rest[prefix:]
	switch quote := body[0]; {
	case l.lang == rust && prefix > 0 && rest[prefix-1] == 'r' && (quote == '#' || quote == '"'):
		hashes := len(body) - len(strings.TrimLeft(body, "#"))
		if !strings.HasPrefix(body[hashes:], `"`) {
			return "", 0
		}
		text, length = scanUntil(body, hashes+1, `"`+body[:hashes], false, true)
	case (l.lang == python || l.lang == jvm) && words.HasPrefix(body, `"""`, `'''`):
		text, length = scanUntil(body, 3, body[:3], l.lang == python, true)
	case quote == '\'' && l.lang == rust && len(body) > 2 && isWordByte(body[1]) && body[1] < 0x80 && body[2] != '\'':
		return "", 0 // a lifetime
	case quote == '"' || quote == '\'':
		text, length = scanUntil(body, 1, body[:1], true, l.lang == rust && quote == '"')
	case quote == '`' && l.lang == javaScript:
		text, length = scanTemplate(body)
	case quote == '`':
		text, length = scanUntil(body, 1, "`", false, l.lang == golang)
	case quote == '/' && l.lang == javaScript && l.expectsValue() && !strings.HasPrefix(body, "/>"):
		text, length = scanRegexp(body)
	}
	if length == 0 {
		return "", 0
	}
	return text, prefix + length
}

func scanUntil(body string, from int, closing string, escapes, multiline bool) (string, int) {
	for i := from; i < len(body); i++ {
		switch {
		case escapes && body[i] == '\\':
			i++
		case body[i] == closing[0] && strings.HasPrefix(body[i:], closing):
			return body[from:i], i + len(closing)
		case body[i] == '\n' && !multiline:
			return "", 0 // an apostrophe in JSX text, most likely
		}
	}
	return body[from:], len(body)
}

func scanTemplate(body string) (string, int) {
	depth := 0
	for i := 1; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '{' && (depth > 0 || body[i-1] == '$' && body[i-2] != '\\'):
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '`' && depth == 0:
			return body[1:i], i + 1
		}
	}
	return body[1:], len(body)
}

func scanRegexp(body string) (string, int) {
	const longest = 500
	inClass := false
	for i := 1; i < min(len(body), longest) && body[i] != '\n'; i++ {
		switch c := body[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return body[1:i], i + 1
		}
	}
	return "", 0
}

// expectsValue reports whether a slash here starts a regular expression and not a division.
func (l *lexer) expectsValue() bool {
	last := len(l.tokens) - 1
	return last < 0 || l.at(last) == "return" || l.is(last, punctuation) && !oneOf(l.at(last), ")", "]", "}", "<")
}

// canonical spells a literal so that no formatter changes it.
func canonical(t token) string {
	if t.kind == number {
		text := strings.ToLower(strings.ReplaceAll(t.text, "_", ""))
		if strings.Contains(text, ".") && !strings.Contains(text, "e") {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		return text
	}
	text := t.text
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return `"` + strings.ReplaceAll(text, `\`, "") + `"`
}
