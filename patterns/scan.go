package patterns

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSpan is the furthest that the scanner looks for the end of a quotation, a code span or a path, in bytes.
const maxSpan = 600

// A scanner cuts a passage into tokens.
type scanner struct {
	// Words are looked up in respelled. Paths, names and quotes come from text.
	text, respelled string
	at              int
	languages       []*language
	names           *names
}

func newScanner(text string, languages []*language, names *names) scanner {
	return scanner{text: text, respelled: languages[0].respell(text), languages: languages, names: names}
}

// sentence appends the tokens of the next sentence to tokens, the end token included.
func (sc *scanner) sentence(tokens []token) []token {
	depth := 0
	for n := 0; n < maxSentenceTokens && sc.at < len(sc.text); n++ {
		t, ok := sc.next()
		if !ok {
			break
		}
		last := &tokens[len(tokens)-1]
		switch {
		case t.is(cStop) && depth == 0:
			t.classes = t.classes.with(setOf(cEnd, cBreak))
			return append(tokens, t)
		case t.is(cOpen) && (strings.Contains(sc.ahead(), ")") || strings.Contains(sc.ahead(), "）")):
			depth++
		case t.is(cClose) && depth > 0:
			depth--
		case t.is(cCounter) && last.is(cNumber):
			last.end, last.classes = t.end, last.classes.without(setOf(cStatus, cErrorStatus))
			continue
		case t.is(cTick) && last.is(cStart):
			last.classes = last.classes.with(setOf(cTicked))
			continue
		case t.is(cCross) && last.is(cStart):
			last.classes = last.classes.with(setOf(cCrossed))
			continue
		case t.is(cWord) && last.is(cWord) && last.end == t.start && !last.known && !t.known && t.foreign == last.foreign:
			last.end, last.text = t.end, sc.text[last.start:t.end]
			n--
			continue
		}
		if t.is(cFile) {
			sc.at += sc.names.positionIn(sc.ahead())
			t.end, t.partial = sc.at, sc.at > t.end || strings.Contains(sc.text[t.start:t.end], t.text+":")
		}
		tokens = append(tokens, t)
	}
	return append(tokens, token{classes: setOf(cEnd, cBreak), start: sc.at, end: sc.at})
}

func (sc *scanner) ahead() string { return sc.text[sc.at:min(len(sc.text), sc.at+maxSpan)] }

// next returns the next token. It passes over spaces and the marks that no language knows.
func (sc *scanner) next() (token, bool) {
	for sc.at < len(sc.text) {
		r, size := utf8.DecodeRuneInString(sc.text[sc.at:])
		if r != ' ' {
			if t, taken := sc.tokenAt(r, size); taken > 0 {
				t.start, t.end = sc.at, sc.at+taken
				sc.at = t.end
				if t.classes != (classSet{}) {
					if isCapitals(strings.Trim(sc.text[t.start:t.end], "`")) {
						t.classes = t.classes.with(setOf(cCapitals))
					}
					return t, true
				}
				continue
			}
		}
		sc.at += size
	}
	return token{}, false
}

func (sc *scanner) tokenAt(r rune, size int) (token, int) {
	if t, taken := sc.enclosed(r, size); taken > 0 {
		return t, taken
	}
	rest := sc.ahead()
	if r == '–' && sc.at > 0 && asciiDigit(sc.text[sc.at-1]) && len(rest) > size && asciiDigit(rest[size]) {
		return token{}, size // A range is no pause.
	}
	word := sc.phrase()
	if r < utf8.RuneSelf && (r != '/' || !sc.joinsWords(rest)) {
		if chunk := withUnspacedName(rest, chunkAt(rest)); len(chunk) > word.end {
			listed := word.classes.meets(checkClasses()) && chunk[word.end:] == "/" && sc.isFragment(chunk) // "lint/ビルド"
			if t, ok := sc.names.bare(chunk); ok && !listed && (!t.is(cSlashed) || !word.known || word.is(cRemote)) {
				if t.is(cFile) && sc.isFragment(chunk) {
					t.classes = setOf(cName)
				}
				return t, len(chunk)
			}
		}
		if word.is(cStop) && len(rest) > 1 && rest[1] != ' ' && rest[1] < utf8.RuneSelf && r == '.' {
			return token{}, size
		}
		if flag := strings.TrimLeft(rest, "-"); r == '-' && flag != "" && (asciiLetter(flag[0]) || asciiDigit(flag[0])) {
			if strings.HasSuffix(sc.text[:sc.at], "`") && len(flag) == len(rest)-1 {
				return token{}, size // The hyphen of "`a`-style" joins words.
			}
			size = len(rest) - len(flag) + wordSize(flag, false)
			return token{classes: setOf(cName), text: rest[:size]}, size
		}
	}
	switch {
	case word.known:
		return word, word.end
	case spacedLetter(r):
		size = wordSize(rest, false)
		return token{classes: sc.unknown(rest[:size]), text: rest[:size]}, size
	case unspaced(r):
		return token{classes: setOf(cWord), text: rest[:size], foreign: true}, size
	}
	return token{}, 0
}

// joinsWords reports whether the slash that rest starts with is a word of its own, as in "lint/build", "8個/9個" and "빌드/lint".
func (sc *scanner) joinsWords(rest string) bool {
	if sc.at == 0 {
		return false
	}
	before := sc.text[sc.at-1]
	if before < utf8.RuneSelf || len(rest) == 1 {
		return asciiLetter(before)
	}
	next := *sc
	next.at++
	return asciiDigit(rest[1]) || next.phrase().classes.meets(checkClasses()) && !strings.Contains(chunkAt(rest), ".")
}

// unknown gives a word that no list holds the classes of its ending.
func (sc *scanner) unknown(word string) classSet {
	for _, ending := range sc.languages[0].endings {
		if len(word) > len(ending.text)+2 && strings.HasSuffix(word, ending.text) {
			return *ending.classes
		}
	}
	return setOf(cWord)
}

// phrase looks what comes next up in every language of the passage. The token's end is the size of the phrase.
func (sc *scanner) phrase() token {
	hash := hashOfFirstUnit(sc.respelled[sc.at:min(len(sc.text), sc.at+maxSpan)])
	var best found
	own := 0
	for i, lang := range sc.languages {
		lang.words.longest(sc.respelled, sc.at, hash, &best)
		if i == 0 && len(sc.languages) > 2 {
			own = best.size
		}
	}
	if best.size > 0 && best.classes == (classSet{}) {
		best.classes = sc.unknown(best.text) // known only because a rule spells it
	}
	if best.size == 0 {
		return token{}
	}
	return token{classes: best.classes, text: best.text, end: best.size, known: true, wordBit: wordBit(best.text), foreign: own == best.size}
}

// enclosed reads a code span, a quotation or a citation as one token.
func (sc *scanner) enclosed(r rune, size int) (token, int) {
	rest := sc.ahead()
	closer := ""
	switch r {
	case '`':
		size = len(rest) - len(strings.TrimLeft(rest, "`"))
		closer = rest[:size]
	case '"', '“', '「', '『', '«', '‘', '【':
		closer = map[rune]string{'"': `"`, '“': "”", '「': "」", '『': "』", '«': "»", '‘': "’", '【': "】"}[r]
	case '\'':
		if before, _ := utf8.DecodeLastRuneInString(sc.text[:sc.at]); spacedLetter(before) || before == '`' {
			return token{}, 0
		}
		closer = "'"
	default:
		return token{}, 0
	}
	inner, ok := upToCloser(rest[size:], closer)
	taken := size + len(inner) + len(closer)
	switch {
	case !ok && r == '`':
		return token{}, size
	case !ok, r == '【' && !strings.Contains(inner, "†"):
		return token{}, 0
	case r == '【':
		return token{}, taken
	case r == '`':
		return sc.names.code(strings.TrimSpace(inner)), taken
	}
	t := sc.names.code(strings.Trim(inner, "` "))
	if !t.is(cFile) && !t.is(cURL) && !t.is(cKey) {
		named := t.is(cName)
		if t.classes = setOf(cQuote); named {
			t.classes = setOf(cQuote, cName)
		}
	}
	return t, taken
}

// upToCloser does not take the apostrophe inside a word for the end of a quotation.
func upToCloser(s, closer string) (string, bool) {
	for from := 0; ; {
		i := strings.Index(s[from:], closer)
		if i < 0 {
			return "", false
		}
		from += i + len(closer)
		next, _ := utf8.DecodeRuneInString(s[from:])
		if closer != "'" && closer != "’" || !unicode.Is(unicode.Latin, next) {
			return s[:from-len(closer)], true
		}
	}
}

// chunkAt returns the run of ASCII at the start of s that could be one path, URL, number or identifier.
func chunkAt(s string) string {
	if !asciiLetter(s[0]) && !asciiDigit(s[0]) && !strings.ContainsRune("./_~@#$", rune(s[0])) {
		return ""
	}
	n, slashed, web := 0, false, false
	for ; n < len(s); n++ {
		b, next := s[n], byte(' ')
		if n+1 < len(s) {
			next = s[n+1]
		}
		slashed = slashed || b == '/'
		web = web || b == ':' && next == '/'
		switch {
		case asciiLetter(b), asciiDigit(b), strings.IndexByte(`._-/\@~+#=$%`, b) >= 0:
		case b == ':' && (asciiDigit(next) && !onlyLetters(s[:n]) || next == '/' || next == '\\' || next == ':' || n > 0 && s[n-1] == ':'):
		case b == ':' && asciiDigit(next) && strings.EqualFold(s[:n], "localhost"):
		case b == ',' && n > 0 && n <= 11 && asciiDigit(s[n-1]) && asciiDigit(next):
		case slashed && strings.IndexByte("[]{}*", b) >= 0, web && (b == '?' || b == '&' || b == ':'):
		default:
			return trimChunk(s[:n])
		}
	}
	return trimChunk(s)
}

// withUnspacedName extends a chunk such as "docs/" over a file name in an unspaced script.
func withUnspacedName(s, chunk string) string {
	if !strings.Contains(chunk, "/") || strings.Contains(chunk, ".") {
		return chunk
	}
	rest := strings.TrimLeftFunc(s[len(chunk):], unspaced)
	if rest == "" || len(rest) == len(s)-len(chunk) {
		return chunk
	}
	if tail := chunkAt(rest); strings.Contains(tail, ".") && !strings.Contains(tail, "/") && !asciiLetter(tail[0]) {
		return s[:len(s)-len(rest)+len(tail)]
	}
	return chunk
}

// isFragment reports whether the chunk at the scanner's place is only the ASCII part of a longer
// word: the "02.png" of "사진02.png", or the "API/" of "API/画面" and "API/*". Chinese and Japanese prose
// touches a path with no space, so there only a start that few names have tells.
func (sc *scanner) isFragment(chunk string) bool {
	before, _ := utf8.DecodeLastRuneInString(sc.text[:sc.at])
	after, _ := utf8.DecodeRuneInString(sc.text[sc.at+len(chunk):])
	return spacedLetter(before) || unicode.Is(unicode.Hangul, before) ||
		unspaced(before) && (asciiDigit(chunk[0]) || chunk[0] == '_') ||
		strings.HasSuffix(chunk, "/") && (unicode.IsLetter(after) || after == '*' || after == '`')
}

func trimChunk(chunk string) string {
	if strings.HasSuffix(chunk, "/...") {
		return chunk
	}
	return strings.TrimRight(chunk, ".-?:*")
}

func onlyLetters(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf || !asciiLetter(byte(r)) })
}
