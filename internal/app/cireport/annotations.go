package cireport

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxAnnotations is how many of one level GitHub shows for a step. It drops the rest in silence.
const maxAnnotations = 10

// annotation's title is nuhuh's own text. Only its message is the pull request's.
type annotation struct{ title, message string }

// Annotations returns GitHub workflow commands, one a line, for all that is not a plain pass.
func (r Report) Annotations() string {
	if r.Trouble != nil {
		return commands("error", []annotation{{troubleTitle, r.trouble()}})
	}
	levels := map[string][]annotation{}
	add := func(severity Bar, title, message string) {
		level := "warning"
		if severity <= r.Bar {
			level = "error"
		}
		levels[level] = append(levels[level], annotation{title, message})
	}
	addVerdicts := func(status verifiers.Status, severity Bar, title string) {
		for _, verdict := range r.Receipt.Verdicts {
			if verdict.Status == status {
				add(severity, title, oneLine(receipt.Title(verdict.Claim))+"\n"+oneLine(verdict.Evidence))
			}
		}
	}
	addVerdicts(verifiers.Failed, OnFailed, "nuhuh found a false claim")
	for _, warning := range r.warnings() {
		add(OnWarning, "nuhuh has a warning", oneLine(warning.Text))
	}
	addVerdicts(verifiers.Unverifiable, OnUnverifiable, "nuhuh could not verify a claim")
	return commands("error", levels["error"]) + commands("warning", levels["warning"])
}

func commands(level string, annotations []annotation) string {
	if len(annotations) > maxAnnotations {
		rest := fmt.Sprintf("%d more are in the job's summary and log.", len(annotations)-maxAnnotations+1)
		annotations = append(annotations[:maxAnnotations-1], annotation{"nuhuh has more", rest})
	}
	escape := strings.NewReplacer("%", "%25", "\n", "%0A")
	var text strings.Builder
	for _, each := range annotations {
		fmt.Fprintf(&text, "::%s title=%s::%s\n", level, each.title, escape.Replace(Inert(each.message)))
	}
	return text.String()
}
