package testoutput

import (
	"cmp"
	"strings"
)

// nodeTAP reads TAP, which node:test prints to a pipe before Node 23.
type nodeTAP struct {
	nodeTotals
	suites  outline
	pending *tapResult
}

// otherTAP stands for tap and tape, which name assertions as node:test names tests.
const otherTAP = "tap"

// tapResult is a test whose block of diagnostics is still being read.
type tapResult struct {
	name    string
	indent  int
	outcome Outcome
	// fields are the diagnostics that matter, and key is the one being read, or "" outside the block.
	fields map[string]string
	key    string
}

func (n *nodeTAP) read(l line) {
	if p := n.pending; p != nil {
		if l.text == "---" || p.key != "" && (l.indent > p.indent || l.text == "") {
			p.readDiagnostic(l)
			return
		}
		n.commit()
	}
	switch {
	case l.starts("TAP version ") && l.indent == 0:
		n.begin()
	case l.starts("# Subtest: "):
		n.suites.enter(line{l.indent, unescapeTAP(l.after("# Subtest: "))})
	case l.starts("# { total: ") && l.indent == 0 && n.sawBanner(): // the tap package counts assertions
		totals := keyedCounts(strings.Trim(l.text, "#{ }"), ": ")
		n.current().count(totals["pass"], totals["fail"], totals["skip"]+totals["todo"])
		n.end(l.text, whole).runner = otherTAP
	case l.starts("# time=") && l.indent == 0 && n.sawBanner() && n.totals == nil:
		// Before version 18, tap gives no totals.
		r := n.current()
		r.count(r.named(Passed), r.named(Failed), r.named(Skipped))
		n.end(l.text, whole).runner = otherTAP
	case l.starts("# ") && l.indent == 0:
		n.readOutput(l.after("# "))
		n.readTotal(l, "# ")
	case l.starts("ok "):
		n.readResult(l, l.after("ok "), Passed)
	case l.starts("not ok "):
		n.readResult(l, l.after("not ok "), Failed)
	}
}

func (n *nodeTAP) readResult(l line, text string, outcome Outcome) {
	_, name, numbered := cutCount(text)
	if !numbered || !n.sawBanner() && !strings.HasPrefix(name, "- ") {
		return
	}
	name, directive, _ := strings.Cut(strings.TrimPrefix(name, "- "), " # ")
	if directive = strings.ToUpper(directive); strings.HasPrefix(directive, "SKIP") || strings.HasPrefix(directive, "TODO") {
		outcome = Skipped
	}
	n.current()
	n.pending = &tapResult{name: n.suites.name(l.indent, unescapeTAP(name)), indent: l.indent, outcome: outcome, fields: map[string]string{}}
}

func unescapeTAP(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\#`, "#"), `\\`, `\`)
}

func (p *tapResult) readDiagnostic(l line) {
	value := l.text
	if l.indent <= p.indent+2 && l.text != "" || p.key == "" {
		p.key, value, _ = strings.Cut(l.text, ": ")
		switch value = strings.Trim(value, `'"`); p.key {
		case "...":
			p.key = ""
		case "type", "failureType", "location":
			p.fields[p.key] = strings.Clone(value)
		}
	}
	if p.key == "error" && value != "|-" {
		p.fields["error"] = extend(p.fields["error"], value)
	}
}

func (n *nodeTAP) commit() {
	p := n.pending
	n.pending = nil
	switch suite, parent := p.fields["type"] == "suite", p.fields["failureType"] == "subtestsFailed"; {
	case parent && !suite:
		n.parents++
	case suite && (parent || p.outcome != Failed):
	default:
		if t := n.add(p.name, p.outcome); t != nil && t.Outcome == Failed {
			t.File = cmp.Or(t.File, cutLocation(p.fields["location"]))
			t.explain(p.fields["error"])
		}
	}
}

func (n *nodeTAP) finish() {
	if n.pending != nil {
		n.commit()
	}
	n.nodeTotals.finish()
}
