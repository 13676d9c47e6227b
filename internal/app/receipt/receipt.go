// Package receipt presents verdicts to people and to programs.
package receipt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Receipt is the answer to one message.
type Receipt struct {
	// ExitCode is 1 if a claim failed, else 0.
	ExitCode int                 `json:"exitCode"`
	Verdicts []verifiers.Verdict `json:"verdicts"`
	// Unchecked changes no exit code.
	Unchecked []Statement `json:"unchecked,omitempty"`
	// Note says why there are no verdicts, where that is not for want of claims.
	Note string `json:"note,omitempty"`
	// OtherWarnings are about the work, and have no verdict to stand on.
	OtherWarnings []verifiers.Warning `json:"warnings,omitempty"`

	// Version is nuhuh's, and At is when the check began.
	Version string             `json:"version,omitempty"`
	At      time.Time          `json:"at,omitzero"`
	Work    verifiers.Identity `json:"work,omitzero"`
}

// Stamped says who checked what, and when. With no version it does nothing.
func (r Receipt) Stamped(version string, at time.Time, work verifiers.Identity) Receipt {
	if version != "" {
		r.Version, r.At, r.Work = version, at.UTC().Truncate(time.Second), work
	}
	return r
}

// Stamp is that in words, or "".
func (r Receipt) Stamp() string {
	if r.Version == "" {
		return ""
	}
	what := ""
	if work := r.Work; work.Head != "" {
		if what = fmt.Sprintf(" %.7s", work.Head); work.Uncommitted {
			what += " with uncommitted changes"
		}
		if work.Base != work.Head && work.Base != "" {
			what += fmt.Sprintf(" (base %.7s)", work.Base)
		}
	}
	return fmt.Sprintf("checked%s on %s by nuhuh %s", what, r.At.Format("2006-01-02 15:04 MST"), r.Version)
}

// Statement is words of the message that report finished work or a result, and that no verdict covers.
type Statement struct {
	Quote string `json:"quote"`
}

// maxListed keeps a terminal's receipt to about a screen. The JSON has all.
const maxListed = 12

// New returns the receipt for verdicts.
func New(verdicts []verifiers.Verdict) Receipt {
	r := Receipt{Verdicts: append([]verifiers.Verdict{}, verdicts...)}
	if r.Count(verifiers.Failed) > 0 {
		r.ExitCode = 1
	}
	return r
}

// Empty returns a receipt that has only a note.
func Empty(note string) Receipt {
	return Receipt{Verdicts: []verifiers.Verdict{}, Note: note}
}

// Count returns how many verdicts have status.
func (r Receipt) Count(status verifiers.Status) int {
	return len(lists.Filter(r.Verdicts, func(verdict verifiers.Verdict) bool { return verdict.Status == status }))
}

// WorstFirst returns the verdicts in the order that a reader needs them, so that a limit cuts only the dullest.
func (r Receipt) WorstFirst() []verifiers.Verdict {
	rank := map[verifiers.Status]int{verifiers.Failed: -2, verifiers.Unverifiable: -1}
	return slices.SortedStableFunc(slices.Values(r.Verdicts), func(a, b verifiers.Verdict) int { return rank[a.Status] - rank[b.Status] })
}

// Warnings returns how many warnings there are in all.
func (r Receipt) Warnings() int {
	count := len(r.OtherWarnings)
	for _, verdict := range r.Verdicts {
		count += len(verdict.Warnings)
	}
	return count
}

// Tally is the receipt's last line.
func (r Receipt) Tally() string {
	switch {
	case r.Note != "":
		return r.Note
	case len(r.Verdicts) == 0:
		return "No checkable claims in the message."
	}
	tally := fmt.Sprintf("%d of %s verified", r.Count(verifiers.Verified), Plural(len(r.Verdicts), "claim"))
	for _, status := range []verifiers.Status{verifiers.Failed, verifiers.Unverifiable} {
		if count := r.Count(status); count > 0 {
			tally += fmt.Sprintf(", %d %s", count, status)
		}
	}
	if count := r.Warnings(); count > 0 {
		tally += ", " + Plural(count, "warning")
	}
	if len(r.Unchecked) > 0 {
		tally += "; " + Plural(len(r.Unchecked), "statement") + " not checked"
	}
	return tally + "."
}

// Plural counts a noun that takes an "s": "1 claim", "2 claims".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// Symbol is the mark for a status.
func Symbol(status verifiers.Status) string {
	return cmp.Or(map[verifiers.Status]string{verifiers.Verified: "✅", verifiers.Failed: "❌"}[status], "⚠️")
}

// Title is how a claim is shown: a new file by its path, anything else in the message's words.
func Title(claim patterns.Claim) string {
	if claim.Type == patterns.FileCreated && claim.Subject != "" {
		return claim.Subject
	}
	return claim.Quote
}

// Text is the receipt for a terminal.
func (r Receipt) Text(color bool) string {
	if len(r.Verdicts)+len(r.Unchecked)+len(r.OtherWarnings) == 0 {
		return r.Tally() + "\n"
	}
	const bold, dim, red, yellow = "1", "2", "31", "33"
	var text strings.Builder
	line := func(lead, style, content string) {
		content = inert(content)
		if color && style != "" {
			content = "\x1b[" + style + "m" + content + "\x1b[0m"
		}
		text.WriteString(lead + content + "\n")
	}

	text.WriteString("🧾 receipt\n\n")
	for _, verdict := range r.Verdicts {
		line(Symbol(verdict.Status)+" ", bold, Title(verdict.Claim))
		line("   ", map[verifiers.Status]string{verifiers.Failed: red, verifiers.Unverifiable: yellow}[verdict.Status], verdict.Evidence)
		for _, warning := range verdict.Warnings {
			line("   ", yellow, "warning: "+warning.Text)
		}
		if place := verdict.Sandbox; place != nil {
			line("   ", dim, fmt.Sprintf("sandbox: %s, %s, %s", place.Engine, place.Image, place.Digest))
		}
		for _, service := range verdict.Services {
			line("   ", dim, fmt.Sprintf("service %s: %s, %s", service.Name, service.Image, service.Digest))
		}
		if verdict.OutputFile != "" {
			line("   ", dim, "output: "+verdict.OutputFile)
		}
	}
	for _, warning := range r.OtherWarnings {
		line("", yellow, "warning: "+warning.Text)
	}
	if len(r.Verdicts)+len(r.OtherWarnings) > 0 {
		text.WriteString("\n")
	}
	if len(r.Unchecked) > 0 {
		line("", bold, "Not checked")
		for _, statement := range r.Unchecked[:min(len(r.Unchecked), maxListed)] {
			line(" · ", "", statement.Quote)
		}
		if more := len(r.Unchecked) - maxListed; more > 0 {
			line("   ", dim, fmt.Sprintf("and %d more; --json lists all", more))
		}
		text.WriteString("\n")
	}
	if stamp := r.Stamp(); stamp != "" {
		line("", dim, stamp)
	}
	line("", bold, r.Tally())
	return text.String()
}

// ClaimsText lists claims that have been redacted but not checked.
func ClaimsText(claims []patterns.Claim) string {
	var text strings.Builder
	for _, claim := range claims {
		fmt.Fprintf(&text, "%s\n   %s\n", inert(strings.TrimSuffix(string(claim.Type)+" "+claim.Subject, " ")), inert(claim.Quote))
	}
	return cmp.Or(text.String(), New(nil).Text(false))
}

// inert returns text as one line that no CI runner obeys: they act on "##[" anywhere, and on "::" at the start.
func inert(text string) string {
	text = strings.NewReplacer("\n", " ", "##[", "## [", "##vso[", "## vso[").Replace(redact.Plain(text))
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return "›" + text
	}
	return text
}
