package testoutput

import "strings"

// nodeTotals reads the block of totals that ends both formats of node:test.
type nodeTotals struct {
	section
	totals map[string]int
	lines  map[string]string
	// parents counts tests that failed only through a subtest.
	parents int
	// fatal is the last uncaught error that a file printed, and crashed says that Node then gave up.
	fatal   string
	crashed bool
}

// readTotal reads a line such as "# pass 2". It reports whether the line closed a run.
func (n *nodeTotals) readTotal(l line, mark string) bool {
	key, value, _ := strings.Cut(l.after(mark), " ")
	count, rest, ok := cutCount(strings.TrimSpace(value))
	switch key {
	case "tests", "pass", "fail", "cancelled", "skipped", "todo":
		if !ok || rest != "" {
			return false
		}
		if _, repeated := n.totals[key]; repeated {
			n.closeFragment()
		}
		if n.totals == nil {
			n.totals, n.lines = map[string]int{}, map[string]string{}
		}
		n.totals[key], n.lines[key] = count, l.text
	case "duration_ms":
		if ok && n.totals != nil {
			n.closeRun(whole)
			return true
		}
	}
	return false
}

func (n *nodeTotals) closeRun(trust trust) *run {
	totals, r := n.totals, n.current()
	failed := totals["fail"] + totals["cancelled"]
	r.count(totals["pass"], max(failed-n.parents, min(failed, 1)), totals["skipped"]+totals["todo"])
	closing := n.lines["pass"]
	for _, key := range []string{"cancelled", "fail"} {
		if totals[key] > 0 {
			closing = n.lines[key]
		}
	}
	n.totals, n.parents = nil, 0
	n.end(closing, trust)
	// Totals that leave out tests already named came from a test, and the run goes on.
	if all, stated := totals["tests"]; stated && len(r.tests) > all+1 && n.open == nil {
		n.current().start = r.start
	}
	return r
}

// closeFragment files an incomplete block apart from the tests named so far.
func (n *nodeTotals) closeFragment() {
	if _, stated := n.totals["pass"]; !stated {
		n.totals = nil
		return
	}
	running, parents := n.section, n.parents
	n.open, n.outer, n.parents = nil, nil, 0
	n.closeRun(fragment)
	n.section, n.parents = running, parents
}

// readOutput watches what test files print for the error that stops one from loading.
func (n *nodeTotals) readOutput(text string) {
	if strings.HasPrefix(text, "Node.js v") {
		n.crashed = true
	} else if text != "" && 'A' <= text[0] && text[0] <= 'Z' {
		if kind, _, _ := strings.Cut(text, " "); strings.HasSuffix(kind, "Error:") || strings.HasSuffix(kind, "Error") {
			n.fatal = text
		}
	}
}

// add names a test. A file that fails outside any test is reported as a test named by its path.
func (n *nodeTotals) add(name string, outcome Outcome) *Test {
	r, file := n.current(), ""
	if isScript(name) && (name[0] == '/' || !strings.Contains(name, " ") || strings.Contains(name, `:\`)) {
		name, file = baseName(name), name
	}
	t := r.add(file, name, outcome)
	if file != "" && outcome == Failed && n.crashed {
		r.broken = true
		t.explain(n.fatal)
	}
	if file != "" {
		n.fatal, n.crashed = "", false
	}
	return t
}

func (n *nodeTotals) abandon(from int) {
	n.section.abandon(from)
	if n.open == nil {
		n.totals, n.parents = nil, 0
	}
}

func (n *nodeTotals) finish() {
	_, passes := n.totals["pass"]
	_, failures := n.totals["fail"]
	if n.sawBanner() && passes { // other TAP producers print no duration
		n.closeRun(whole).runner = otherTAP
	} else if passes || failures {
		n.closeRun(fragment)
	}
	n.section.finish()
}

// cutLocation removes the line and column from "cart.test.js:3:41".
func cutLocation(location string) string {
	for range 2 {
		location = strings.TrimSuffix(strings.TrimRight(location, "0123456789"), ":")
	}
	return strings.TrimPrefix(location, "file://")
}
