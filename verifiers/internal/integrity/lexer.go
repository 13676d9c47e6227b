package integrity

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// maxDepth bounds the work done for each token. Deeper brackets are left unpaired.
const maxDepth = 100

// lexer is lenient: it must get through any text, in time proportional to its length.
type lexer struct {
	code
	position int
	newLine  bool
	open     []int // unclosed brackets
	overflow int   // unclosed brackets beyond maxDepth
	indents  []int // the width of Python's top level, and of each open block
}

// lex takes text that has been through textfile.Decode.
func lex(source string, lang language) *code {
	l := &lexer{code: code{lang: lang, source: source, tokens: make([]token, 0, len(source)/5)}, newLine: true, indents: []int{0}}
	for l.position < len(source) {
		l.step()
	}
	for len(l.open) > 0 {
		l.closeBracket(l.position, l.position, "}")
	}
	return &l.code
}

func (l *lexer) step() {
	rest := l.source[l.position:]
	switch c := rest[0]; {
	case c == '\n':
		l.newLine = true
		l.position++
	case c == ' ' || c == '\t':
		l.position++
	case c == '\\':
		l.position += min(2, len(rest))
	case l.lang == python && c == '#':
		l.comment(rest, 1, "\n")
	case l.lang != python && strings.HasPrefix(rest, "//"):
		l.comment(rest, 2, "\n")
	case l.lang != python && strings.HasPrefix(rest, "/*"):
		l.comment(rest, 2, "*/")
	default:
		if l.lang == python && l.newLine {
			l.indent()
		}
		l.token(rest)
	}
}

func (l *lexer) comment(rest string, skip int, closing string) {
	text, _, closed := strings.Cut(rest[skip:], closing)
	l.comments = append(l.comments, text)
	l.position += skip + len(text)
	if closed && closing != "\n" {
		l.position += len(closing)
	}
}

func (l *lexer) token(rest string) {
	if text, length := l.scanString(rest); length > 0 {
		l.addString(text, length)
		return
	}
	c, length, kind := rest[0], 1, punctuation
	switch {
	case isWordByte(c):
		kind = word
		if isDigit(c) {
			kind = number
		}
		for length < len(rest) && (isWordByte(rest[length]) || kind == number && rest[length] == '.' && length+1 < len(rest) && isDigit(rest[length+1])) {
			length++
		}
	case c == ')' || c == ']' || c == '}':
		l.closeBracket(l.position, l.position+1, rest[:1])
		l.position++
		return
	case words.HasPrefix(rest, "===", "!=="):
		length = 3
	case len(rest) > 1 && oneOf(rest[:2], "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "::", ":=", "?.", "+="):
		length = 2
	}
	l.add(kind, rest[:length], l.position, l.position+length)
	l.position += length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || isUpper(c) || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func (l *lexer) add(kind tokenKind, text string, start, end int) {
	t := token{kind: kind, text: text, start: start, end: end, first: l.newLine, partner: len(l.tokens), parent: -1}
	if len(l.open) > 0 {
		t.parent = l.open[len(l.open)-1]
	}
	if kind == punctuation && oneOf(text, "(", "[", "{") {
		if len(l.open) < maxDepth {
			l.open = append(l.open, len(l.tokens))
		} else {
			l.overflow++
		}
	}
	l.tokens, l.newLine = append(l.tokens, t), false
}

func (l *lexer) closeBracket(start, end int, text string) {
	last := len(l.open) - 1
	if l.overflow > 0 || last < 0 || start < end && l.isBlock(l.open[last]) {
		l.overflow = max(l.overflow-1, 0)
		l.add(punctuation, text, start, end)
		return
	}
	opening := l.open[last]
	l.open = l.open[:last]
	l.add(punctuation, text, start, end)
	l.tokens[opening].partner, l.tokens[len(l.tokens)-1].partner = len(l.tokens)-1, opening
}

// addString joins a string to the one before it where the two are one string, wrapped.
func (l *lexer) addString(text string, length int) {
	last := len(l.tokens) - 1
	if l.at(last) == "+" && l.lang != python {
		last--
	}
	if l.is(last, quoted) && (l.lang == python || last < len(l.tokens)-1) && len(l.tokens[last].text) < 4096 {
		l.tokens = l.tokens[:last+1]
		l.tokens[last].text += text
		l.tokens[last].end, l.newLine = l.position+length, false
	} else {
		l.add(quoted, text, l.position, l.position+length)
	}
	l.position += length
}

// indent ends a Python statement, and opens or closes blocks by the new line's indentation.
func (l *lexer) indent() {
	if len(l.open) >= len(l.indents) || len(l.tokens) == 0 {
		return
	}
	at := l.position
	width := at - strings.LastIndexByte(l.source[:at], '\n') - 1
	if width > l.indents[len(l.indents)-1] && len(l.open) < maxDepth {
		l.indents = append(l.indents, width)
		l.add(punctuation, "{", at, at)
	} else {
		for width < l.indents[len(l.indents)-1] {
			l.indents = l.indents[:len(l.indents)-1]
			l.closeBracket(at, at, "}")
		}
		l.add(punctuation, ";", at, at)
	}
	l.newLine = true
}
