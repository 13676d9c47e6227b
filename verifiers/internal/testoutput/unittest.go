package testoutput

import "strings"

// unittest reads python -m unittest.
type unittest struct {
	section
	ran, ranAt int // the count in "Ran N tests", and where it stood
}

func (u *unittest) read(l line) {
	switch {
	case l.indent > 0 || l.text == "":
	case l.starts("Ran "):
		if n, rest, ok := cutCount(l.after("Ran ")); ok && (strings.HasPrefix(rest, "tests in ") || strings.HasPrefix(rest, "test in ")) {
			u.ran, u.ranAt, u.reported = n, u.now(), nil
		}
	case u.ranAt > 0:
		u.readClosing(l)
		u.ranAt = 0
	case l.starts("FAIL: ") || l.starts("ERROR: "):
		_, rest, _ := strings.Cut(l.text, ": ")
		u.reported = u.add(rest, Failed)
	case l.starts("test") && strings.Contains(l.text, ") ... "):
		u.readResult(l.text)
	case u.reported != nil && !l.starts("---") && !l.starts("===") && !l.starts("Traceback "):
		u.reported.explain(l.text)
	}
}

func (u *unittest) readResult(text string) {
	switch _, result, _ := strings.Cut(text, ") ... "); {
	case result == "ok":
		u.add(text, Passed)
	case result == "FAIL" || result == "ERROR" || result == "unexpected success":
		u.add(text, Failed)
	case result == "expected failure" || strings.HasPrefix(result, "skipped"):
		u.add(text, Skipped)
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
	r.count(u.ran-failed-skipped, failed, skipped)
	r.red = verdict == "FAILED"
}
