package testoutput

import "strings"

// nodeSpec reads the spec reporter of node:test.
type nodeSpec struct {
	nodeTotals
	suites outline
	// failedAt is the indentation of the latest failure that no suite has ended around.
	failedAt int
	groups   int // suites and parents that failed through a child
	// recap holds the failures that "failing tests:" has yet to explain, by their own titles.
	recap    map[string][]*Test
	location string
}

func (n *nodeSpec) read(l line) {
	switch {
	case l.text == "":
	case l.text[0] == 0xe2 || l.text[0] == 0xef: // each of the reporter's symbols starts so
		n.readSymbol(l)
	case l.indent > 0:
		n.reported.explain(l.text)
	case l.starts("test at "):
		n.location, n.reported = cutLocation(l.after("test at ")), nil
	default:
		n.reported = nil
		n.readOutput(l.text)
	}
}

func (n *nodeSpec) readSymbol(l line) {
	switch symbol, text, _ := strings.Cut(l.text, " "); symbol {
	case "ℹ":
		if n.readTotal(l, "ℹ ") {
			n.suites, n.failedAt, n.recap = nil, 0, nil
		}
	case "▶":
		if title, timed := cutTiming(text, "(", ")"); timed { // early Node 20 ends a suite this way
			n.suites, n.failedAt = n.suites.above(l.indent), min(n.failedAt, l.indent)
		} else {
			n.suites.enter(line{l.indent, title})
			n.current()
		}
	case "✔":
		n.readResult(l.indent, text, Passed)
	case "✖":
		if text == "failing tests:" {
			n.beginRecap()
		} else {
			n.readResult(l.indent, text, Failed)
		}
	case "﹣", "⚠":
		n.readResult(l.indent, text, Skipped)
	}
}

func (n *nodeSpec) readResult(indent int, text string, outcome Outcome) {
	if before, _, noted := strings.Cut(text, "ms) # "); noted {
		text, outcome = before+"ms)", Skipped
	}
	title, timed := cutTiming(text, "(", ")")
	// Mocha uses the same tick, with whole milliseconds.
	if !timed || !strings.Contains(text[len(title):], ".") {
		return
	}
	location := n.location
	n.location, n.reported = "", nil
	if n.recap != nil && indent == 0 && outcome != Passed && (location != "" || len(n.recap[title]) > 0) {
		n.explain(title, location, outcome)
		return
	}
	n.recap = nil
	outside := n.suites.above(indent)
	endsSuite := len(outside) < len(n.suites) && n.suites[len(outside)].text == title
	throughChild := endsSuite && n.failedAt > indent
	n.suites = outside
	if outcome == Failed {
		n.failedAt = indent
	}
	if throughChild {
		n.groups++
	}
	if throughChild || endsSuite && outcome != Failed {
		return
	}
	if n.reported = n.add(outside.name(indent, title), outcome); n.reported != nil && location != "" {
		n.reported.File = strings.Clone(location)
	}
}

func (n *nodeSpec) beginRecap() {
	r := n.closed
	if r == nil || n.recap != nil {
		return
	}
	n.recap = map[string][]*Test{}
	for _, t := range r.tests {
		if t.Outcome == Failed {
			titles := strings.Split(t.Name, inSuite)
			title := titles[len(titles)-1]
			n.recap[title] = append(n.recap[title], t)
		}
	}
	// Node counts a parent test as failed and a suite not, and this format shows them alike.
	r.counts[Failed] = max(r.counts[Failed]-n.groups, min(r.counts[Failed], r.named(Failed)))
	n.groups = 0
}

// explain points the lines that follow at the failure that they repeat.
func (n *nodeSpec) explain(title, location string, outcome Outcome) {
	if isScript(title) {
		title = baseName(title)
	}
	var t *Test
	if waiting := n.recap[title]; len(waiting) > 0 {
		t, n.recap[title] = waiting[0], waiting[1:]
	} else if outcome == Failed && n.closed.red { // its first mention was cut off
		t = n.closed.add("", title, Failed)
	}
	if t != nil && t.File == "" {
		t.File = strings.Clone(location)
	}
	if t != nil && t.Detail == "" {
		n.reported = t
	}
}
