package gatelog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// String is the entry for a reader: a line for the decision, and one for each thing that was not plain.
func (e Entry) String() string {
	var text strings.Builder
	at, who := e.At, ""
	if !e.time().IsZero() {
		at = e.time().Local().Format(time.DateTime)
	}
	if e.Subagent != "" {
		who = "  (subagent)"
	}
	fmt.Fprintf(&text, "%s  %-5s  %s  %s%s\n", at, e.Action, e.tally(), e.Cwd, who)
	for _, verdict := range e.Verdicts {
		if verdict.Status == "verified" {
			continue
		}
		if fmt.Fprintf(&text, "    %s %s: %s\n", verdict.Type, verdict.Status, verdict.Evidence); verdict.Quote != "" {
			fmt.Fprintf(&text, "      said: %s\n", verdict.Quote)
		}
	}
	for _, warning := range e.allWarnings() {
		fmt.Fprintf(&text, "    warning: %s\n", warning.Text)
	}
	if e.Admissions != nil {
		fmt.Fprintf(&text, "    admitted: %s\n", strings.Join(e.Admissions, ", "))
	}
	if e.Note != "" {
		fmt.Fprintf(&text, "    %s\n", e.Note)
	}
	return text.String()
}

// allWarnings has each once, though claims that share a run repeat them.
func (e Entry) allWarnings() []Warning {
	all := slices.Clone(e.Warnings)
	for _, verdict := range e.Verdicts {
		all = lists.AppendNew(all, verdict.Warnings...)
	}
	return all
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
	if e.PassedOver {
		parts = []string{"passed over"}
	} else if len(parts) == 0 {
		parts = []string{"nothing checked"}
	}
	if e.Bounces > 0 {
		parts = append(parts, fmt.Sprint("bounces: ", e.Bounces))
	}
	return strings.Join(parts, ", ")
}
