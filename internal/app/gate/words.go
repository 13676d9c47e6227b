package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const (
	// maxNamed keeps a reason well under the 10 KB at which a client may cut it.
	maxNamed = 3
	// maxShown bounds the receipt that a client has to display.
	maxShown = 20
)

const bareReason = "nuhuh: the message says that the work is done, but makes no claim that can be checked.\n" +
	"Run the project's checks, then say what passes and which files you changed, or what is still unfinished."

func failureReason(failed []verifiers.Verdict) string {
	parts := lists.Map(failed, func(v verifiers.Verdict) string {
		return fmt.Sprintf(`"%s" does not hold: %s`, v.Claim.Quote, v.Evidence)
	})
	output := lists.Find(failed, func(v verifiers.Verdict) bool { return v.OutputFile != "" }).OutputFile
	if output != "" {
		output = " The output is in " + output
	}
	return twoLines(someOf(parts), "Fix the work so that it holds, or say plainly what still fails. Do not weaken or skip a check."+output)
}

func weakenedReason(warnings []string) string {
	return twoLines("the checks prove less than they did: "+someOf(warnings), "Restore them and fix the code, or tell the user why the change to the checks is right.")
}

func evadedReason(how []string) string {
	return twoLines("a test was red, and the check gave way instead of the code: "+someOf(how), "Restore it and fix the code, or tell the user why the change to the test is right.")
}

func someOf(parts []string) string {
	if extra := len(parts) - maxNamed; extra > 0 {
		parts = append(parts[:maxNamed:maxNamed], fmt.Sprintf("and %d more, which `nuhuh` lists", extra))
	}
	return strings.Join(parts, " | ")
}

func twoLines(finding, advice string) string {
	flat := strings.NewReplacer("\n", " ", "\t", " ")
	return inert("nuhuh: " + flat.Replace(redact.Plain(finding)) + "\n" + flat.Replace(redact.Plain(advice)))
}

var tagStart = words.Pattern(`<([A-Za-z/!?])`)

// inert keeps quoted output from posing as a client's own tags, or from becoming a link.
func inert(text string) string {
	return strings.ReplaceAll(tagStart().ReplaceAllString(text, "‹$1"), "](", "] (")
}

// worthTelling reports whether the user should hear of a verdict that let the agent stop.
func worthTelling(verdict verifiers.Verdict) bool {
	runs := []patterns.Type{patterns.TestsPass, patterns.BuildPass, patterns.LintPass, patterns.FormatPass, patterns.TypecheckPass, patterns.CommandPass, patterns.FailurePreexisting}
	return len(verdict.Warnings) > 0 || verdict.Status == verifiers.Unverifiable && slices.Contains(runs, verdict.Claim.Type)
}

// receiptText leaves out verified claims first, if there are too many to show.
func receiptText(found findings) string {
	whole := receipt.New(found.verdicts)
	if whole.Unchecked = found.unchecked; len(found.verdicts) <= maxShown {
		return strings.TrimSpace(whole.Text(false))
	}
	shown := receipt.New(whole.WorstFirst()[:maxShown])
	shown.Note = whole.Tally() + " Run `nuhuh` to see them all."
	return strings.TrimSpace(shown.Text(false))
}
