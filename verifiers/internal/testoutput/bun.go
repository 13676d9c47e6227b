package testoutput

import "strings"

var bunMarks = marks{"(pass)": Passed, "✓": Passed, "(fail)": Failed, "✗": Failed, "(skip)": Skipped, "(todo)": Skipped, "»": Skipped, "✎": Skipped}

// bunTest reads bun test.
type bunTest struct {
	section
	file   string
	error  string // a test's error precedes its result
	recap  bool   // results are being repeated, without their files
	totals map[string]int
	lines  map[string]string
}

func (b *bunTest) read(l line) {
	switch {
	case l.indent <= 2 && l.startsWithCount():
		b.readTotal(l)
	case l.indent > 0:
	case l.starts("bun test v"):
		b.begin()
		b.totals = nil
	case l.starts("Ran ") && b.totals != nil && strings.Contains(l.text, " across "):
		b.closeRun(whole)
	case l.starts("(") || b.sawBanner() && l.text != "" && l.text[0] > 0x7f:
		b.readResult(l.text)
	case b.open == nil:
	case l.ends(":") && isScript(strings.TrimSuffix(l.text, ":")):
		b.file, b.error = strings.TrimPrefix(strings.TrimSuffix(l.text, ":"), "::group::"), ""
	case l.text == "# Unhandled error between tests":
		b.open.broken = true
	case b.error != "" || l.starts("error: ") || strings.Contains(l.text, "Error: "):
		b.error = extend(b.error, l.text)
	}
}

func (b *bunTest) readResult(text string) {
	outcome, name, known := bunMarks.cut(text)
	if !known {
		return
	}
	name, _ = cutTiming(name, "[", "]")
	name, _, _ = strings.Cut(name, " (attempt ")
	if !b.recap {
		b.current().add(b.file, name, outcome).explain(b.error)
	}
	b.error = ""
}

func (b *bunTest) readTotal(l line) {
	switch n, word, _ := cutCount(l.text); word {
	case "tests failed:", "tests skipped:", "tests todo:":
		b.recap = b.sawBanner()
	case "pass":
		b.totals, b.lines = map[string]int{word: n}, map[string]string{word: l.text}
	case "fail", "skip", "todo", "error", "errors":
		if b.totals != nil {
			b.totals[word], b.lines[word] = n, l.text
		}
	}
}

func (b *bunTest) closeRun(trust trust) {
	r := b.end(b.lines["pass"], trust)
	r.count(b.totals["pass"], b.totals["fail"], b.totals["skip"]+b.totals["todo"])
	r.red = r.red || b.totals["error"]+b.totals["errors"] > 0
	if r.red {
		r.line = b.lines["fail"]
	}
	b.totals, b.file, b.recap = nil, "", false
}

func (b *bunTest) finish() {
	if b.lines["fail"] != "" && b.totals != nil {
		b.closeRun(fragment)
	}
	b.section.finish()
}
