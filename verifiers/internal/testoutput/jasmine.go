package testoutput

import "strings"

// jasmine reads Jasmine's default reporter, which names only failed and pending specs.
type jasmine struct {
	section
	listing  bool
	outcome  Outcome
	reported *Test
}

func (j *jasmine) read(l line) {
	switch {
	case l.indent > 0:
		if j.reported != nil && l.text != "Message:" && l.text != "Stack:" && !l.starts("at ") {
			j.reported.explain(l.text)
		}
	case l.text == "Started":
		// Servers print this too, so it counts only once Jasmine's totals follow.
		j.open, j.listing, j.reported = nil, false, nil
		j.current()
	case j.open == nil:
	case l.text == "Failures:":
		j.listing, j.outcome = true, Failed
	case l.text == "Pending:":
		j.listing, j.outcome = true, Skipped
	case l.text == "No specs found":
		j.closeRun(l.text, 0, 0, 0)
	case l.startsWithCount():
		j.readNumbered(l)
	}
}

func (j *jasmine) readNumbered(l line) {
	if _, rest, _ := cutCount(l.text); j.listing && strings.HasPrefix(rest, ") ") {
		j.reported = j.current().add("", rest[len(") "):], j.outcome)
		return
	}
	if !strings.Contains(l.text, " spec") || !strings.Contains(l.text, " failure") {
		return
	}
	if totals := tally(l.text, ","); totals != nil {
		of := func(word string) int { return totals[word] + totals[word+"s"] }
		j.closeRun(l.text, of("spec"), of("failure"), of("pending spec"))
	}
}

func (j *jasmine) closeRun(closing string, all, failed, pending int) {
	j.current().count(all-failed-pending, failed, pending)
	j.listing, j.reported = false, nil
	j.end(closing, whole)
}

func (j *jasmine) finish() {}
