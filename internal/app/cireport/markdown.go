package cireport

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// The parts' shares keep a summary under the 65,536 characters of a GitHub comment, and so under a step summary's 1 MiB.
const (
	tableBytes  = 24_000
	listBytes   = 6_000
	outputBytes = 2_400
	maxOutputs  = 2
)

// Markdown returns the summary for a reviewer.
func (r Report) Markdown() string {
	parts := []string{r.heading(), r.reason(), r.table(), r.failingTests(), r.outputs(), r.warningList(), r.unchecked(), r.provenance()}
	return Inert(strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), "\n") + "\n")
}

func (r Report) heading() string {
	symbol := "✅"
	switch result := r.Receipt; {
	case r.Trouble != nil:
		return "### ⛔ " + troubleTitle + "\n"
	case len(result.Verdicts) == 0:
		return "### ➖ nuhuh: nothing to check\n"
	case r.Bar.ReachedBy(result):
		symbol = "❌"
	case result.Warnings()+result.Count(verifiers.Unverifiable) > 0:
		symbol = "⚠️"
	}
	return fmt.Sprintf("### %s nuhuh: %s\n", symbol, strings.TrimSuffix(r.Receipt.Tally(), "."))
}

// reason says what the heading and the table leave open.
func (r Report) reason() string {
	switch {
	case r.Trouble != nil:
		return prose(r.trouble()) + "\n"
	case len(r.Receipt.Verdicts) == 0:
		return prose(r.Receipt.Tally()) + "\n"
	case r.Bar.ReachedBy(r.Receipt) && r.Receipt.Count(verifiers.Failed) == 0:
		return fmt.Sprintf("No claim failed, but this job runs with `--fail-on %s`.\n", r.Bar)
	}
	return ""
}

func (r Report) table() string {
	rows := lists.Map(r.Receipt.WorstFirst(), func(verdict verifiers.Verdict) string {
		// A no-break space keeps the mark beside its word in a narrow column.
		return fmt.Sprintf("| %s&nbsp;%s | %s | %s |",
			receipt.Symbol(verdict.Status), verdict.Status, prose(verdict.Claim.Quote), prose(verdict.Evidence))
	})
	return section("| Verdict | Claim | Evidence |\n| --- | --- | --- |\n", rows, tableBytes)
}

func (r Report) failingTests() string {
	items := lists.Map(gather(r, func(verdict verifiers.Verdict) []string {
		return verdict.FailingTests
	}), func(name string) string {
		return "- " + code(name)
	})
	return section("**Failing tests**\n\n", items, listBytes)
}

func (r Report) warningList() string {
	items := lists.Map(r.warnings(), func(warning verifiers.Warning) string {
		return fmt.Sprintf("- %s (%s)", prose(warning.Text), code(warning.Code))
	})
	return section("**Warnings**\n\n", items, listBytes)
}

func (r Report) unchecked() string {
	var items []string
	for _, statement := range r.Receipt.Unchecked {
		items = append(items, "- "+prose(statement.Quote))
	}
	return section("**Not checked**\n\n", items, listBytes)
}

// section returns as many lines as fit in limit under head and counts the rest, or "" for no lines.
func section(head string, lines []string, limit int) string {
	if len(lines) == 0 {
		return ""
	}
	text := head
	for i, line := range lines {
		if len(text)+len(line) > limit {
			return fmt.Sprintf("%s\n…and %d more; the job's log has the whole receipt.\n", text, len(lines)-i)
		}
		text += line + "\n"
	}
	return text
}

func (r Report) outputs() string {
	var shown []string
	seen := map[string]bool{}
	for _, verdict := range r.Receipt.WorstFirst() {
		if len(shown) == maxOutputs || seen[verdict.OutputFile] {
			continue
		}
		seen[verdict.OutputFile] = true
		if output := excerpt(verdict, outputBytes); output != "" {
			shown = append(shown, "<details><summary>From the output</summary>\n\n"+code(verdict.Command)+"\n\n"+block("text", output)+"\n</details>\n")
		}
	}
	return strings.Join(shown, "\n")
}

// provenance says what was checked, where, and how to do it again.
func (r Report) provenance() string {
	if r.Base == "" && r.Receipt.Version == "" {
		return ""
	}
	places := gather(r, func(verdict verifiers.Verdict) []string {
		switch place := verdict.Sandbox; {
		case place != nil:
			lines := []string{fmt.Sprintf("- Ran on %s in %s, %s", prose(place.Engine), code(place.Image), code(place.Digest))}
			for _, service := range verdict.Services {
				lines = append(lines, fmt.Sprintf("- Had the service %s from %s, %s", code(service.Name), code(service.Image), code(service.Digest)))
			}
			return lines
		case verdict.ExitCode != nil:
			return []string{"- Ran on the " + map[bool]string{true: "host", false: "runner itself"}[r.Reproduce == ""] + ", with no sandbox"}
		}
		return nil
	})
	stamped := r.Receipt
	if r.Reproduce != "" {
		stamped.Work = verifiers.Identity{} // The commits have a line of their own.
	}
	if stamp := stamped.Stamp(); stamp != "" {
		places = append(places, "- "+prose(strings.ToUpper(stamp[:1])+stamp[1:]))
	}
	if r.Reproduce == "" {
		return section("**What was checked**\n\n", places, listBytes/2)
	}
	commits := fmt.Sprintf("- Checked `%.12s` against the base `%.12s`", r.Head, r.Base)
	return section("**Reproduce**\n\n", append([]string{commits}, places...), listBytes/2) + "\n" + block("sh", redact.New().Text(r.Reproduce))
}
