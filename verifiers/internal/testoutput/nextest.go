package testoutput

import "strings"

// nextest reads cargo nextest run.
type nextest struct {
	section
	reported *Test
	closed   bool // failures are listed once more after the summary
	inStderr bool
}

func (n *nextest) read(l line) {
	switch {
	case l.indent == 0:
	case l.starts("Starting ") && strings.Contains(l.text, " across ") && strings.Contains(l.text, " binar"):
		n.begin()
		n.closed = false
	case l.starts("Summary ["):
		n.readClosing(l)
	case n.closed:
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
	if len(fields) < 2 {
		return false
	}
	var outcome Outcome
	retried := strings.HasPrefix(status, "TRY ")
	switch status = lastWord(status); {
	case status == "PASS" || status == "LEAK":
		outcome = Passed
	case status == "SKIP":
		outcome = Skipped
	case status == "FAIL" || status == "TIMEOUT" || status == "ABORT" || strings.HasPrefix(status, "SIG"):
		outcome = Failed
	default:
		return false
	}
	n.reported, n.inStderr = n.current().add(fields[len(fields)-2], fields[len(fields)-1], outcome), false
	if retried && n.reported != nil {
		n.reported.Outcome = outcome
	}
	return true
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func (n *nextest) readClosing(l line) {
	_, rest, found := strings.Cut(l.text, " run: ")
	if !found {
		return
	}
	var counts [3]int
	for part := range strings.SplitSeq(rest, ", ") {
		count, word, _ := cutCount(part)
		switch word, _, _ = strings.Cut(word, " ("); word {
		case "passed":
			counts[Passed] += count
		case "failed", "timed out", "exec failed":
			counts[Failed] += count
		case "skipped":
			counts[Skipped] += count
		}
	}
	n.current().count(counts[Passed], counts[Failed], counts[Skipped])
	n.end(l.text, whole)
	n.closed, n.reported = true, nil
}
