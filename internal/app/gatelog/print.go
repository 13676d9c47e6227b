package gatelog

import (
	"fmt"
	"strings"
	"time"
)

// String is the entry for a reader: a line for the decision, and one for each claim that was not verified.
func (e Entry) String() string {
	var text strings.Builder
	at := e.At
	if parsed, err := time.Parse(time.RFC3339Nano, at); err == nil {
		at = parsed.Local().Format(time.DateTime)
	}
	fmt.Fprintf(&text, "%s  %-5s  %s  %s\n", at, e.Action, e.tally(), e.Cwd)
	for _, verdict := range e.Verdicts {
		if verdict.Status != "verified" {
			fmt.Fprintf(&text, "    %s %s: %s\n", verdict.Type, verdict.Status, verdict.Evidence)
		}
	}
	if e.Note != "" {
		fmt.Fprintf(&text, "    %s\n", e.Note)
	}
	return text.String()
}

func (e Entry) tally() string {
	counts := map[string]int{}
	for _, verdict := range e.Verdicts {
		counts[verdict.Status]++
	}
	counts["unverifiable"] = len(e.Verdicts) - counts["verified"] - counts["failed"]
	var parts []string
	for _, status := range []string{"verified", "failed", "unverifiable"} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	if len(parts) == 0 {
		parts = []string{"nothing checked"}
	}
	if e.Bounces > 0 {
		parts = append(parts, fmt.Sprint("bounces: ", e.Bounces))
	}
	return strings.Join(parts, ", ")
}
