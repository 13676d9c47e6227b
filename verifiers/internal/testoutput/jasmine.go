package testoutput

import "strings"

// jasmine reads Jasmine's default reporter, which names only failed and pending specs.
type jasmine struct {
	section
	// listing is the outcome of the specs that are being listed. It is Passed outside a list.
	listing Outcome
}

func (j *jasmine) read(l line) {
	switch {
	case l.indent > 0:
		if j.reported != nil && l.text != "Message:" && l.text != "Stack:" && !l.starts("at ") {
			j.reported.explain(l.text)
		}
	case l.text == "Started":
		// Servers print this too, so it counts only once Jasmine's totals follow.
		j.open, j.listing, j.reported = nil, Passed, nil
		j.current()
	case j.open == nil:
	case l.text == "Failures:":
		j.listing = Failed
	case l.text == "Pending:":
		j.listing = Skipped
	case l.text == "No specs found":
		j.end(l.text, whole).count(0, 0, 0)
	case l.startsWithCount():
		j.readNumbered(l)
	}
}

func (j *jasmine) readNumbered(l line) {
	if _, rest, _ := cutCount(l.text); j.listing != Passed && strings.HasPrefix(rest, ") ") {
		j.reported = j.current().add("", rest[len(") "):], j.listing)
		return
	}
	if totals := tally(l.text, ","); totals != nil && strings.Contains(l.text, " spec") && strings.Contains(l.text, " failure") {
		of := func(word string) int { return totals[word] + totals[word+"s"] }
		j.end(l.text, whole).count(of("spec")-of("failure")-of("pending spec"), of("failure"), of("pending spec"))
	}
}

func (j *jasmine) finish() {}
