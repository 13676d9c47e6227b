package verifiers

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const (
	maxOutputLength   = 200
	maxQuoteLength    = 300
	maxEvidenceLength = 900
	maxWarnings       = 20
	maxFailingTests   = 50
)

// Redactor returns text without secrets or control characters.
type Redactor interface {
	// Text keeps line breaks and tabs.
	Text(text string) string
	// Line gives one line of at most limit characters.
	Line(text string, limit int) string
}

// Redacted returns claims as they may be shown: with only their JSON fields, and no secret in them.
func Redacted(ctx context.Context, work *Work, claims []patterns.Claim) []patterns.Claim {
	redactor := work.Redactor(ctx, claims)
	shown := make([]patterns.Claim, len(claims))
	for i, claim := range claims {
		shown[i] = showClaim(claim, redactor)
	}
	return shown
}

func showClaim(claim patterns.Claim, redactor Redactor) patterns.Claim {
	return patterns.Claim{Type: claim.Type, Quote: redactor.Line(claim.Quote, maxQuoteLength), Subject: redactor.Line(claim.Subject, maxQuoteLength)}
}

// word makes a sentence. A program's line is redacted before it is cut, so that no half of a secret is left; drop, if set, is taken out of it.
func word(text verdict.Text, redactor Redactor, drop func() *regexp.Regexp) string {
	return redactor.Line(text.Word(func(line string) string {
		if line = redactor.Line(line, maxOutputLength); drop != nil {
			line = drop().ReplaceAllString(line, "")
		}
		return `"` + line + `"`
	}), maxEvidenceLength)
}

// timings matches what differs in the output of two runs that fail alike: durations, times and addresses.
var timings = words.Pattern(`(?:\d+(?:[.,]\d+)? ?(?:[nµum]?s|secs?|seconds?|milliseconds?|m|min|h) ?)+\b|duration_ms:? [\d.]+|\d+:\d\d(?::\d\d)?(?:\.\d+)?|0x[0-9a-f]{6,}`)

// present words and redacts the judge's verdicts. It is the one door through which they leave the package.
func present(decided []judge.Verdict, cases []judge.Case, redactor Redactor) []Verdict {
	statuses := map[verdict.Status]Status{verdict.Verified: Verified, verdict.Unverifiable: Unverifiable, verdict.Failed: Failed}
	saved := map[*run.Outcome]string{}
	doubted := map[string]bool{}
	for _, d := range decided {
		doubted[cases[d.Case].Quote] = doubted[cases[d.Case].Quote] || d.Status != verdict.Verified
	}
	verdicts := make([]Verdict, 0, len(decided))
	for _, d := range decided {
		v := Verdict{
			Claim: showClaim(cases[d.Case].Claim, redactor), ClaimIndex: d.Case, Implied: cases[d.Case].Implied,
			Status: statuses[d.Status], Cause: string(d.Cause), Evidence: word(d.Evidence, redactor, nil),
		}
		// A green mark covers exactly the words beside it, so not those that say more, or that make another claim too.
		if v.Status == Verified && (cases[d.Case].SaysMore || doubted[cases[d.Case].Quote]) {
			v.Claim.Quote = cmp.Or(v.Claim.Subject, strings.ReplaceAll(string(v.Claim.Type), "-", " "))
		}
		if v.Implied {
			v.ClaimIndex = -1
		}
		if d.Proofs != nil {
			v.Suite = showSuite(d, redactor)
		}
		if extra := len(d.Warnings) - maxWarnings; extra > 0 {
			d.Warnings = d.Warnings[:maxWarnings]
			d.Verdict = d.Warn("more-warnings", "%d more warnings are not shown", extra)
		}
		for _, warning := range d.Warnings {
			v.Warnings = append(v.Warnings, showWarning(warning, redactor))
		}
		for _, name := range d.FailingTests[:min(len(d.FailingTests), maxFailingTests)] {
			v.FailingTests = append(v.FailingTests, redactor.Line(name, maxQuoteLength))
		}
		// Tests that run in parallel fail in any order, and the evidence names only the first few.
		if v.Fingerprint = strings.Join(slices.Sorted(slices.Values(v.FailingTests)), "\n"); v.Fingerprint == "" && v.Status != Verified {
			v.Fingerprint = word(d.Evidence, redactor, timings)
		}
		if o := d.Run; o != nil {
			if _, isSaved := saved[o]; !isSaved && !o.Green() {
				saved[o] = saveOutput(redactor.Text(o.Output))
			}
			v.Command, v.Sandbox, v.OutputHash, v.OutputFile = redactor.Line(o.Line, maxQuoteLength), o.Place, o.OutputHash, saved[o]
			if v.Services = showServices(o.Started, redactor); o.Ran {
				v.ExitCode = new(o.ExitCode)
			}
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func showWarning(w verdict.Warning, redactor Redactor) Warning {
	return Warning{Code: w.Code, Text: word(w.Text, redactor, nil), File: redactor.Line(w.File, maxQuoteLength), Line: w.Line, Weakens: w.Weakens}
}

func showSuite(d judge.Verdict, redactor Redactor) *Suite {
	suite := &Suite{Added: map[string]int{}, Weakened: map[string][]Warning{}}
	for name, proofs := range d.Proofs {
		suite.Added[redactor.Line(name, maxQuoteLength)] = proofs
	}
	for _, warning := range d.Warnings {
		if !warning.Weakens {
			continue
		}
		shown, tests := showWarning(warning, redactor), warning.Tests
		if tests == nil {
			tests = []string{""}
		}
		for _, name := range tests {
			name = redactor.Line(name, maxQuoteLength)
			suite.Weakened[name] = append(suite.Weakened[name], shown)
		}
	}
	return suite
}
