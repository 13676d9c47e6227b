package testoutput

import "strings"

// ava reads AVA's default reporter. A run stays in closed only while its totals are being read.
type ava struct {
	section
	// ruled is where the latest rule stood. The totals follow the last one.
	ruled int
}

func (a *ava) read(l line) {
	switch {
	case l.text == "":
	case l.indent != 2:
		a.reported.explain(l.text)
	case l.text == "─":
		a.ruled, a.reported, a.closed = a.now(), nil, nil
	case l.startsWithCount() && (a.closed != nil || a.ruled > 0 && a.now() <= a.ruled+2):
		a.readTotal(l)
	case l.starts("✔ "):
		a.closed = nil
		if title, _ := cutTiming(l.after("✔ "), "(", ")"); !strings.HasPrefix(title, "[expected fail]") {
			a.current().add("", title, Passed)
		}
	case l.starts("✘ [fail]: "):
		a.closed = nil
		a.current().add("", withoutVerdict(l.after("✘ [fail]: ")), Failed)
	case l.starts("- [skip] "), l.starts("- [todo] "):
		a.closed = nil
		a.current().add("", l.text[len("- [skip] "):], Skipped)
	case a.open != nil && a.ruled > a.open.start: // the failures in full, each under its title
		if named := a.open.index[[2]string{"", l.text}]; named != nil {
			a.reported = named
		} else {
			a.reported.explain(l.text)
		}
	default:
		a.closed = nil
	}
}

// withoutVerdict drops what AVA appends to the title of a test that ended outside an assertion.
func withoutVerdict(title string) string {
	for _, verdict := range []string{" Rejected promise returned by test", " Error thrown in test", " Test finished without running any assertions"} {
		title = strings.TrimSuffix(title, verdict)
	}
	return title
}

func (a *ava) readTotal(l line) {
	n, what, _ := cutCount(l.text)
	what = strings.Replace(strings.TrimSuffix(what, "s"), "s ", " ", 1)
	outcome, counts := map[string]Outcome{"test passed": Passed, "test failed": Failed, "test skipped": Skipped, "test todo": Skipped, "known failure": Skipped}[what]
	crashed := what == "uncaught exception" || what == "unhandled rejection" || what == "hook failed"
	if !counts && !crashed {
		return
	}
	if a.closed == nil {
		// A red run does not say how many passed.
		r := a.end(l.text, whole)
		r.count(r.named(Passed), 0, 0)
	}
	switch r := a.closed; {
	case crashed:
		r.red, r.broken, r.line = true, true, l.text
	case outcome == Skipped:
		r.counts[Skipped] += n
	default:
		r.counts[outcome], r.red = n, r.red || outcome == Failed
	}
}

// finish reports nothing: ticks alone do not show that AVA printed them.
func (a *ava) finish() {}
