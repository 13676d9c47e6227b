package testoutput

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// line is one line of output with its indentation measured and removed.
type line struct {
	indent int
	text   string
}

func newLine(text string) line {
	trimmed := strings.TrimLeft(text, " ")
	return line{len(text) - len(trimmed), strings.TrimRight(trimmed, " ")}
}

// starts looks at one byte first: it is called dozens of times for each line, nearly always in vain.
func (l line) starts(prefix string) bool {
	return len(l.text) >= len(prefix) && l.text[0] == prefix[0] && l.text[:len(prefix)] == prefix
}

func (l line) ends(suffix string) bool { return strings.HasSuffix(l.text, suffix) }

func (l line) after(prefix string) string { return strings.TrimPrefix(l.text, prefix) }

// startsWithCount accepts "3 passed" and "1) title", and turns timestamps away.
func (l line) startsWithCount() bool {
	end := leadingDigits(l.text)
	return end > 0 && end < len(l.text) && (l.text[end] == ' ' || l.text[end] == ')')
}

// visible returns what a terminal would show of a line: no escape sequences,
// and nothing that a carriage return wrote over.
func visible(text string) string {
	text = redact.WithoutEscapes(text)
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.TrimRight(text, "\r")
		text = text[strings.LastIndexByte(text, '\r')+1:]
	}
	return text
}

func leadingDigits(text string) (n int) {
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// cutCount splits "3 passed" into 3 and "passed". Nine digits at most keep sums from overflowing.
func cutCount(text string) (n int, rest string, ok bool) {
	end := leadingDigits(text)
	if end == 0 || end > 9 {
		return 0, text, false
	}
	n, _ = strconv.Atoi(text[:end])
	return n, strings.TrimLeft(text[end:], " "), true
}

// tally reads "1 failed, 3 passed (1 flaky)", less the brackets. It returns nil unless every part is a count and a word.
func tally(text, separator string) map[string]int {
	counts := map[string]int{}
	for part := range strings.SplitSeq(text, separator) {
		n, word, ok := cutCount(strings.TrimSpace(part))
		if !ok || word == "" {
			return nil
		}
		word, _, _ = strings.Cut(word, " (")
		counts[word] = n
	}
	return counts
}

// keyedCounts reads "pass: 1, fail: 2", where separator is what follows a key.
func keyedCounts(text, separator string) map[string]int {
	counts := map[string]int{}
	for part := range strings.SplitSeq(text, ", ") {
		key, value, _ := strings.Cut(part, separator)
		counts[key], _, _ = cutCount(value)
	}
	return counts
}

// marks are the words or symbols with which a runner gives a test's outcome.
type marks map[string]Outcome

// cut reads the mark that text starts with.
func (m marks) cut(text string) (outcome Outcome, rest string, ok bool) {
	mark, rest, _ := strings.Cut(text, " ")
	outcome, ok = m[mark]
	return outcome, rest, ok
}

// cutTiming removes a trailing duration such as "(17 ms)", "[0.09ms]" or "14ms".
func cutTiming(text, opening, closing string) (string, bool) {
	inner, closed := strings.CutSuffix(text, closing)
	at := strings.LastIndex(inner, " "+opening)
	if !closed || at < 0 {
		return text, false
	}
	duration := inner[at+1+len(opening):]
	unit := strings.TrimLeft(duration, "0123456789. ")
	if unit == duration || (unit != "ms" && unit != "s" && unit != "m") {
		return text, false
	}
	return inner[:at], true
}

func isScript(name string) bool {
	return slices.Contains([]string{".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".vue", ".svelte"}, path.Ext(name))
}

func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// outline holds the titles of the suites that enclose an indented test.
type outline []line

const maxNesting = 32

func (o *outline) enter(title line) {
	*o = o.above(title.indent)
	if len(*o) < maxNesting {
		*o = append(*o, title)
	}
}

func (o outline) above(indent int) outline {
	for len(o) > 0 && o[len(o)-1].indent >= indent {
		o = o[:len(o)-1]
	}
	return o
}

// name returns a test's name with its suites before it.
func (o outline) name(indent int, test string) string {
	var name strings.Builder
	for _, title := range o.above(indent) {
		name.WriteString(title.text + inSuite)
	}
	return name.String() + test
}
