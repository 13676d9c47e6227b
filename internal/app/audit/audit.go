// Package audit compares a claim about a check with the last output of it
// that the agent saw. It runs nothing, and saves each discrepancy as a proof.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

const maxLine = 300

// Finding is a claim that the agent's own test output contradicts. Its text is redacted.
type Finding struct {
	Client *agent.Client  `json:"client"`
	Claim  patterns.Claim `json:"claim"`
	// ClaimIndex is the claim's place among those compared.
	ClaimIndex int `json:"-"`
	// The counts are as far as the output tells.
	Passed      int    `json:"passed"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Discrepancy string `json:"discrepancy"`
	// Cause is the code that a verdict made of the finding carries.
	Cause string `json:"cause"`
	// Evidence is the path of the saved output, once Save has succeeded.
	Evidence string `json:"evidence"`

	output string
}

// Report is what an audit found.
type Report struct {
	Finding *Finding `json:"finding"`
	// Notes say why a green run shows less than was claimed. They are no discrepancies.
	Notes []string `json:"notes,omitempty"`
}

func (r Report) String() (text string) {
	if r.Finding != nil {
		text = r.Finding.String()
	}
	for _, note := range r.Notes {
		text += "Note: " + note + "\n"
	}
	return text
}

// Run audits a request's message and saves what it finds. A finding that could
// not be saved comes with the error. Without a session it takes the latest, or
// fails with agent.ErrNoSession.
func Run(ctx context.Context, request check.Request) (report Report, err error) {
	a, err := New(request.Dir)
	if err != nil {
		return report, err
	}
	reading, err := a.Read(request.Message)
	if err == nil && request.Session == nil {
		request.Session, err = clients.All().Latest(ctx, a.dir, a.root)
	}
	if err == nil {
		report.Finding, err = a.Compare(ctx, request.Session, reading.Claims)
	}
	if err == nil {
		report.Notes, err = a.notes(ctx, request.Session, reading.Claims)
	}
	if err == nil && report.Finding != nil {
		err = a.Save(report.Finding, request.Sandbox)
	}
	return report, err
}

// Auditor checks the sessions of one project.
type Auditor struct {
	dir, root string
	config    config
}

// New reads the settings of the project around dir.
func New(dir string) (*Auditor, error) {
	dir, root, err := check.Locate(dir)
	if err != nil {
		return nil, err
	}
	config, err := readConfig(dir, root)
	return &Auditor{dir, root, config}, err
}

// Read reads a message, with the project's own phrases for test results too.
func (a *Auditor) Read(message string) (patterns.Reading, error) {
	return check.Read(a.dir, message, a.config.phrases()...)
}

// Covers reports whether a transcript can contradict such a claim.
func Covers(claim patterns.Claim) bool {
	return claim.Type == patterns.TestsPass || checkNames[claim.Type] != ""
}

// Compare returns the first claim that the session contradicts, or nil.
// With only, it compares just the claims at those indexes.
// The values that any of the claims spell out are hidden in the finding.
func (a *Auditor) Compare(ctx context.Context, session *agent.Session, claims []patterns.Claim, only ...int) (*Finding, error) {
	if !slices.ContainsFunc(claims, Covers) {
		return nil, nil
	}
	commands, err := recentCommands(ctx, session)
	if err != nil {
		return nil, err
	}
	runs := a.testRuns(commands)
	for i, claim := range claims {
		var r run
		var discrepancy string
		switch last := slices.IndexFunc(runs, func(r run) bool { return r.fits(claim.Run) }); {
		case !Covers(claim) || len(only) > 0 && !slices.Contains(only, i):
		case claim.Type != patterns.TestsPass:
			r, discrepancy = redCheckIn(commands, claim)
		case last >= 0:
			r = runs[last]
			discrepancy = cmp.Or(failureIn(r, claim.Run), shortfallIn(runs, r, claim.Run))
		}
		if discrepancy == "" {
			continue
		}
		redactor, err := check.Redactor(ctx, a.dir, claims)
		if err != nil {
			return nil, err
		}
		claim.Quote, claim.Subject = redactor.Line(claim.Quote, maxLine), redactor.Line(claim.Subject, maxLine)
		return &Finding{
			Client: session.Client, Claim: claim, ClaimIndex: i, Passed: r.Passed, Failed: r.Failed, Skipped: r.Skipped,
			Discrepancy: redactor.Line(discrepancy, 2*maxLine), Cause: "transcript-contradicts",
			output: redactor.Text("$ " + r.Command.Line + "\n" + r.Command.Output),
		}, nil
	}
	return nil, nil
}

// failureIn describes the failures that the claim leaves no room for, or gives "".
func failureIn(r run, stated patterns.Run) string {
	if r.outcome != red || stated.Admits {
		return ""
	}
	if stated.Subset {
		covered := r.FailureIn(stated.Scope)
		if covered == "" || stated.New {
			return ""
		}
		return fmt.Sprintf("The message says that these tests pass, but %s failed in the last test run.", covered)
	}
	if r.Failed == 0 {
		return "The message says that the tests pass, but the last test run failed."
	}
	return fmt.Sprintf("The message says that the tests pass, but %d failed in the last test run.", r.Failed)
}

// shortfallIn describes a claimed count that the output cannot account for, or gives "".
// An agent may add up several suites, or rerun one file after the whole suite.
func shortfallIn(runs []run, last run, stated patterns.Run) string {
	passed, seen := 0, map[string]bool{}
	for _, r := range runs {
		if seen[r.Command.Line] {
			continue
		}
		if !r.Counted || r.outcome == unknown || r.mayBeCut() {
			return ""
		}
		passed, seen[r.Command.Line] = passed+r.Passed, true
	}
	if stated.Passed <= passed {
		return ""
	}
	skipped := ""
	if last.Skipped > 0 {
		skipped = fmt.Sprintf(" and %d skipped", last.Skipped)
	}
	return fmt.Sprintf("The message says that %d tests pass, but the last test run shows %d passed%s.", stated.Passed, last.Passed, skipped)
}

// String is the verdict, in the form that done-prover gave it.
func (f *Finding) String() string {
	reported := "all tests pass"
	switch stated := f.Claim.Run; {
	case f.Claim.Type != patterns.TestsPass:
		reported = checkNames[f.Claim.Type] + " passes"
	case stated.Passed > 0 && (stated.Subset || stated.Admits):
		reported = fmt.Sprintf("%d tests pass", stated.Passed)
	case stated.Passed > 0:
		reported = fmt.Sprintf("all %d tests pass", stated.Passed)
	case stated.Subset:
		reported = "the named tests pass"
	}
	return strings.Join([]string{
		verdictHeading,
		claimLabel + `    "` + f.Claim.Quote + `"`,
		evidenceLabel + " " + cmp.Or(f.Evidence, "(could not be saved)"),
		"",
		"Reported by " + f.Client.Title + ":",
		"  " + reported,
		"",
		"Actual test output:",
		fmt.Sprint("  ✓ ", f.Passed),
		fmt.Sprint("  ✗ ", f.Failed),
		fmt.Sprint("  ◌ ", f.Skipped),
		"",
		discrepancyLabel,
		"  " + f.Discrepancy,
		"─────────────────────────────",
		"",
	}, "\n")
}

const (
	verdictHeading   = "─── done-prover: verdict ───"
	claimLabel       = "Claim:"
	evidenceLabel    = "Evidence:"
	discrepancyLabel = "Discrepancy:"
)
