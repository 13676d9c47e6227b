package testoutput

import "strings"

// cargoTest reads cargo test. Each test binary, and each crate's doc-tests, is one run.
type cargoTest struct {
	section
	target string
	// successes is set in the part where --show-output lists passed tests as failed ones are listed.
	successes bool
}

func (c *cargoTest) read(l line) {
	switch {
	case l.indent > 0 && l.starts("Running "):
		c.target, _, _ = strings.Cut(strings.TrimPrefix(l.after("Running "), "unittests "), " (")
	case l.indent > 0 && l.starts("Doc-tests "):
		c.target = ""
	case l.indent > 0:
		c.reported.explain(l.text)
	case l.starts("running "):
		if n, word, ok := cutCount(l.after("running ")); ok && (word == "test" || word == "tests") {
			c.begin().promised, c.successes = n, false
		}
	case l.starts("test result: "):
		c.readClosing(l)
	case l.starts("test "):
		c.readResult(l.after("test "))
	case l.starts("error: "):
		c.readError(l)
	case c.open == nil && !l.starts("---- "):
	case l.starts("---- ") && l.ends(" stdout ----") && !c.successes:
		c.reported = c.add(strings.TrimSuffix(l.after("---- "), " stdout ----"), Failed)
	case l.text == "failures:" || l.text == "successes:" || l.text == "stack backtrace:":
		c.reported, c.successes = nil, l.text == "successes:"
	default:
		c.reported.explain(l.text)
	}
}

func (c *cargoTest) readResult(text string) {
	name, result, _ := strings.Cut(text, " ... ")
	switch {
	case result == "ok":
		c.add(name, Passed)
	case result == "FAILED":
		c.add(name, Failed)
	case strings.HasPrefix(result, "ignored"):
		c.add(name, Skipped)
	}
}

func (c *cargoTest) add(name string, outcome Outcome) *Test {
	name = strings.TrimSuffix(name, " - should panic")
	// A doc-test's line number changes with any edit above it.
	name, _, _ = strings.Cut(name, " (line ")
	return c.current().add(c.target, name, outcome)
}

func (c *cargoTest) readClosing(l line) {
	verdict, rest, _ := strings.Cut(l.after("test result: "), ". ")
	rest, _, _ = strings.Cut(rest, "; finished in")
	counts := tally(rest, ";")
	if counts == nil || verdict != "ok" && verdict != "FAILED" {
		return
	}
	total := counts["passed"] + counts["failed"] + counts["ignored"] + counts["measured"]
	if c.sawBanner() && c.open.promised != total {
		return // printed by a test
	}
	r := c.end(l.text, whole)
	r.count(counts["passed"], counts["failed"], counts["ignored"])
	r.red = verdict == "FAILED" || counts["failed"] > 0
}

func (c *cargoTest) readError(l line) {
	switch {
	case l.starts("error: test failed, to rerun") && c.sawBanner() && c.closed == nil:
		// The binary crashed before its closing line.
		c.end(l.text, whole).red = true
	case l.starts("error: could not compile `") && c.open == nil:
		r := c.end(l.text, fragment)
		r.broken = true
		r.red = strings.Contains(l.text, `(test "`) || strings.Contains(l.text, " test)")
	default:
		c.reported.explain(l.text)
	}
}
