package testoutput

import "strings"

// unittest reads python -m unittest, and Django's runner.
type unittest struct {
	section
	ran, ranAt int // the count in "Ran N tests", and where it stood
	// running is the line that named a test whose result is still to come, after its docstring or its output.
	running string
}

func (u *unittest) read(l line) {
	switch {
	case l.indent > 0 || l.text == "":
	case l.starts("Ran "):
		if n, rest, ok := cutCount(l.after("Ran ")); ok && (strings.HasPrefix(rest, "tests in ") || strings.HasPrefix(rest, "test in ")) {
			u.settle(Passed)
			u.ran, u.ranAt, u.reported = n, u.now(), nil
		}
	case u.ranAt > 0:
		u.readClosing(l)
		u.ranAt = 0
	case l.starts("FAIL: ") || l.starts("ERROR: ") || l.starts("UNEXPECTED SUCCESS: "):
		_, rest, _ := strings.Cut(l.text, ": ")
		u.reported = u.add(rest, Failed)
	case l.starts("test") && isTestTitle(l.text):
		// One that failed is listed again at the end.
		u.settle(Passed)
		u.running = strings.Clone(l.text)
		u.readResult(l.text)
	case u.running != "" && u.reported == nil:
		u.readResult(l.text)
	case u.reported != nil && !l.starts("---") && !l.starts("===") && !l.starts("Traceback "):
		u.reported.explain(l.text)
	}
}

// isTestTitle knows the line with which a verbose run begins a test.
func isTestTitle(text string) bool {
	name, rest, _ := strings.Cut(text, " (")
	class, after, closed := strings.Cut(rest, ")")
	return closed && !strings.Contains(name+class, " ") && strings.Contains(class, ".") && (after == "" || strings.HasPrefix(after, " ..."))
}

func (u *unittest) readResult(text string) {
	if _, result, found := strings.Cut(text, " ... "); found {
		text = result
	}
	switch {
	case text == "ok":
		u.settle(Passed)
	case text == "FAIL" || text == "ERROR" || text == "unexpected success":
		u.settle(Failed)
	case text == "expected failure" || strings.HasPrefix(text, "skipped '") || strings.HasPrefix(text, `skipped "`):
		u.settle(Skipped)
	}
}

func (u *unittest) settle(outcome Outcome) {
	if u.running != "" {
		u.add(u.running, outcome)
		u.running = ""
	}
}

// add reads "test_rate (tax.Rates.test_rate)". Before Python 3.11 the brackets hold only the class.
func (u *unittest) add(text string, outcome Outcome) *Test {
	name, rest, _ := strings.Cut(text, " (")
	class, _, closed := strings.Cut(rest, ")")
	if !closed || strings.Contains(name, " ") || strings.Contains(class, " ") || !strings.Contains(class, ".") {
		return nil
	}
	r := u.current()
	r.broken = r.broken || strings.Contains(class, "loader._FailedTest")
	return r.add(strings.TrimSuffix(class, "."+name), name, outcome)
}

func (u *unittest) readClosing(l line) {
	verdict, rest, _ := strings.Cut(l.text, " (")
	if verdict != "OK" && verdict != "FAILED" && verdict != "NO TESTS RAN" {
		return
	}
	counts := keyedCounts(strings.TrimSuffix(rest, ")"), "=")
	failed := counts["failures"] + counts["errors"] + counts["unexpected successes"]
	skipped := counts["skipped"] + counts["expected failures"]
	r := u.end(l.text, whole)
	// Each red subtest is counted as a failure, though its test ran once.
	if named := r.named(Failed); named > 0 && named < failed && len(r.tests) >= u.ran {
		failed = named
	}
	r.count(u.ran-failed-skipped, failed, skipped)
	r.red = verdict == "FAILED"
}
