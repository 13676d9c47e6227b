package testoutput

import "strings"

var nextestMarks = marks{"PASS": Passed, "LEAK": Passed, "FAIL": Failed, "TIMEOUT": Failed, "ABORT": Failed, "SKIP": Skipped}

// nextest reads cargo nextest run.
type nextest struct {
	section
	inStderr bool
}

func (n *nextest) read(l line) {
	switch {
	case l.indent == 0:
	case l.starts("Starting ") && strings.Contains(l.text, " across ") && strings.Contains(l.text, " binar"):
		n.begin()
	case l.starts("Summary ["):
		n.readClosing(l)
	case n.closed != nil: // failures are listed once more after the summary
	case l.text != "" && 'A' <= l.text[0] && l.text[0] <= 'Z' && n.readResult(l.text):
	case n.reported == nil:
	case l.starts("stderr ") || l.starts("stack backtrace:"):
		n.inStderr = l.starts("stderr ")
	case n.inStderr:
		n.reported.explain(l.text)
	}
}

// readResult reads "FAIL [   0.204s] (4/4) temps::cold crossover".
func (n *nextest) readResult(text string) bool {
	status, rest, _ := strings.Cut(text, " [")
	_, rest, _ = strings.Cut(rest, "] ")
	fields := strings.Fields(rest)
	outcome, known := nextestMarks[lastWord(status)]
	if strings.HasPrefix(lastWord(status), "SIG") {
		outcome, known = Failed, true
	}
	if !known || len(fields) < 2 {
		return false
	}
	n.reported, n.inStderr = n.current().add(fields[len(fields)-2], fields[len(fields)-1], outcome), false
	if strings.HasPrefix(status, "TRY ") && n.reported != nil && outcome != Failed {
		n.reported.Outcome, n.reported.Detail = outcome, ""
	}
	return true
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func (n *nextest) readClosing(l line) {
	if _, rest, found := strings.Cut(l.text, " run: "); found {
		counts := tally(rest, ",")
		n.end(l.text, whole).count(counts["passed"], counts["failed"]+counts["timed out"]+counts["exec failed"], counts["skipped"])
	}
}
