package testoutput

import "strings"

var vitestMarks = marks{"✓": Passed, "×": Failed, "↓": Skipped}

// vitest reads Vitest's default and verbose reporters.
type vitest struct {
	section
	files map[string]int // the counts of "Test Files"
}

func (v *vitest) read(l line) {
	switch {
	case l.indent == 1 && l.starts("RUN  v"):
		v.begin()
	case l.starts("Test Files "):
		v.files, v.reported = vitestTally(l.after("Test Files ")), nil
	case l.starts("Tests  "):
		v.readClosing(l)
	case l.starts("Errors  ") && v.closed != nil:
		// Unhandled errors fail the run unless the config forgives them.
		v.closed.unsure, v.closed = true, nil
	case l.starts("No test files found, exiting"):
		v.end(l.text, whole).count(0, 0, 0)
	case l.indent == 1 && l.starts("FAIL "):
		v.reported = v.add(strings.TrimSpace(l.after("FAIL ")), Failed)
	case l.starts("⎯"):
		v.reported = nil
	case v.reported != nil:
		v.reported.explain(l.text)
	case l.indent == 1:
		if outcome, rest, known := vitestMarks.cut(l.text); known {
			if file, _, counted := strings.Cut(rest, " ("); v.add(rest, outcome) == nil && counted && v.open != nil && isScript(strings.TrimSpace(file)) {
				v.open.addFile(strings.TrimSpace(file))
			}
		}
	}
}

// add reads "file > suite > title 3ms", or "file [ file ]" for one that did not load.
func (v *vitest) add(text string, outcome Outcome) *Test {
	file, name, named := strings.Cut(text, " > ")
	if !named {
		var unloaded bool
		if file, _, unloaded = strings.Cut(text, " [ "); !unloaded || outcome != Failed {
			return nil
		}
		name = baseName(file)
	}
	if !isScript(file) {
		return nil
	}
	name, _, _ = strings.Cut(name, " (retry x")
	name, _ = cutTiming(name, "", "")
	r := v.current()
	r.broken = r.broken || !named
	return r.add(file, name, outcome)
}

// vitestTally reads "1 failed | 2 passed (3)".
func vitestTally(text string) map[string]int {
	if !strings.Contains(text, " (") {
		return nil
	}
	return tally(text, "|")
}

func (v *vitest) readClosing(l line) {
	counts := vitestTally(l.after("Tests "))
	if counts == nil && !l.ends(" no tests") || v.sawBanner() && v.files == nil {
		return
	}
	r, trust := v.current(), fragment
	r.count(counts["passed"]+counts["expected fail"], counts["failed"], counts["skipped"]+counts["todo"])
	if v.files != nil {
		r.red, trust = r.red || v.files["failed"] > 0, whole
	}
	v.files = nil
	v.end(l.text, trust)
}
