package integrity

import (
	"slices"
	"strings"
	"unicode"
)

// function is a named function or method that has a body.
type function struct {
	name         string
	at           int // the index of its name
	params, body span
}

func (fn function) holds(i int) bool { return fn.at <= i && i < fn.body.to }

// functions lists a file's functions, outer ones first.
func (f *sourceFile) functions() []function {
	if f.defined == nil {
		f.defined = []function{}
		for i := range f.tokens {
			if fn, ok := f.functionAt(i); ok {
				f.defined = append(f.defined, fn)
			}
		}
	}
	return f.defined
}

// functionAround returns the innermost function that holds a token, or one with no name.
func (f *sourceFile) functionAround(i int) function {
	all := f.functions()
	end, _ := slices.BinarySearchFunc(all, i+1, func(fn function, at int) int { return fn.at - at })
	for _, fn := range slices.Backward(all[max(0, end-maxHeader):end]) {
		if fn.holds(i) {
			return fn
		}
	}
	return function{}
}

func (f *sourceFile) functionAt(i int) (fn function, ok bool) {
	if !f.is(i, word) || oneOf(f.at(i), "if", "for", "while", "switch", "catch", "when", "function", "func", "return", "synchronized", "try") {
		return fn, false
	}
	open, before, needsArrow := i+1, f.at(i-1), false
	isGoMethod := f.lang == golang && before == ")" && f.at(f.previous(i)-1) == "func" && f.tokens[f.previous(i)-1].first
	switch {
	case oneOf(before, "function", "def", "func", "fn", "fun"), isGoMethod, f.reads(i-3, "fun", f.at(i-2), "."):
		for oneOf(f.at(i+1), "<", "[") && open < i+maxHeader && open < len(f.tokens) && f.at(open) != "(" {
			open = f.next(open)
		}
	case (f.lang == javaScript || f.lang == golang) && oneOf(f.at(open), "=", ":", ":="):
		for open, needsArrow = open+1, true; oneOf(f.at(open), "async", "function", "func"); open++ {
			needsArrow = f.at(open) == "async"
		}
	case f.lang == javaScript && (f.tokens[i].first || oneOf(before, "{", "}", ",", ";", "async", "static", "public", "private")) && oneOf(f.at(f.next(open)), "{", ":"):
	case f.lang == jvm && !f.tokens[i].first && (f.is(i-1, word) || oneOf(before, ">", "]")) && !oneOf(before, "new", "return", "else", "class", "record") && oneOf(f.at(f.next(open)), "{", "throws"):
	default:
		return fn, false
	}
	fn = function{name: f.at(i), at: i, params: f.inside(open)}
	switch {
	case needsArrow && f.at(open+1) == "=>":
		fn.params = span{open, open + 1}
	case f.at(open) != "(", needsArrow && !oneOf(f.at(f.next(open)), "=>", ":"):
		return fn, false
	case f.lang == python:
		fn.body = f.pythonBody(i)
		return fn, true
	}
	for k := f.next(open); k < min(len(f.tokens), f.next(open)+maxHeader) && f.at(k) != ";" && f.tokens[k].partner >= k; k = f.next(k) {
		switch text := f.at(k); {
		case text == "{" && !oneOf(f.at(k-1), "interface", "struct", ":", "<", "|"):
			fn.body = f.inside(k)
			return fn, !needsArrow || f.at(k-1) == "=>"
		case text == "=>" && f.at(k+1) != "{", text == "=" && f.lang == jvm:
			fn.body = span{k + 1, f.statementEnd(k + 1)}
			return fn, true
		case f.tokens[k].first && f.lang != rust && !oneOf(text, "{", "throws"):
			return fn, false
		}
	}
	return fn, false
}

// result spells a body without "return" and layout: "true" for one that only returns that.
func (f *sourceFile) result(body span) string {
	var text strings.Builder
	for i := body.from; i < min(body.to, body.from+maxHeader); i++ {
		if !oneOf(f.at(i), "return", ";") {
			text.WriteString(f.tokens[i].text)
		}
	}
	return text.String()
}

// isConstant reports whether a span holds nothing but values, and the words that wrap them.
func (f *sourceFile) isConstant(s span) bool {
	return s.to-s.from <= maxStatement && !s.some(func(i int) bool {
		isKey := f.at(i+1) == ":" && f.lang != python
		return f.is(i, quoted) && strings.Contains(f.tokens[i].text, "{") && f.lang != golang || f.is(i, word) && !isKey && !listed(f.at(i),
			"return pass true false True False None nil null undefined Ok Some vec String from to_string to_owned into List listOf of new int string float64")
	})
}

// literalsIn returns the strings, numbers and truth values of a span, in their canonical spelling.
func (f *sourceFile) literalsIn(s span) (values []string) {
	for i := s.from; i < min(s.to, len(f.tokens)); i++ {
		if f.is(i, quoted) || f.is(i, number) {
			values = append(values, canonical(f.tokens[i]))
		} else if listed(f.at(i), "true false True False") {
			values = append(values, strings.ToLower(f.at(i)))
		}
	}
	return values
}

// takesInput reports whether a function has a parameter besides its receiver.
func (f *sourceFile) takesInput(fn function) bool {
	return fn.params.some(func(i int) bool { return f.is(i, word) && !listed(f.at(i), "self cls mut") })
}

// statementAround returns the statement that holds a token, with the block that it leads to.
func (f *sourceFile) statementAround(i int) span {
	for f.tokens[i].parent >= 0 && f.at(f.tokens[i].parent) != "{" {
		i = f.tokens[i].parent
	}
	end := f.statementEnd(i)
	if f.isBlock(end) {
		end = f.next(end)
	}
	return span{f.header(i).from, end}
}

// text returns a span as it is written, with the comments around its tokens.
func (c *code) text(s span) string {
	from, to := 0, len(c.source)
	if s.from > 0 {
		from = c.tokens[s.from-1].end
	}
	if s.to < len(c.tokens) {
		to = c.tokens[s.to].start
	}
	return c.source[from:max(from, to)]
}

func (c *code) lineOf(i int) int { return 1 + strings.Count(c.source[:c.tokens[i].start], "\n") }

// wordsOf splits text and names such as parseURL or parse_url into words in lower case.
func wordsOf(text string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		last = r
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
}

// listed reports whether text is one of the words of a list.
func listed(text, list string) bool {
	for from := 0; text != ""; {
		at := strings.Index(list[from:], text)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(text)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.Contains(text, " ")
		}
		from = start + 1
	}
	return false
}

// hasWordOf reports whether one of the words of text is in the list.
func hasWordOf(text, list string) bool {
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return listed(word, list) })
}
