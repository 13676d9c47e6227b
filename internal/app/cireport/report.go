// Package cireport presents a receipt to a CI service: as a Markdown summary, annotations and JUnit XML.
//
// Claims, evidence, test names and output come from the pull request. Each format keeps them as text.
package cireport

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Report is the outcome of checking one pull request.
type Report struct {
	Receipt receipt.Receipt
	// Trouble, if set, says why there is no receipt.
	Trouble error
	Bar     Bar

	// Root is the checkout's top folder. Head and Base are commits. Each is "" if the run did not get that far.
	Root, Head, Base string
	// Reproduce holds the shell lines that repeat the run.
	Reproduce string
}

// Bar is the mildest finding that fails the job. It is a command-line flag's value.
type Bar int

// Each bar includes those before it.
const (
	OnFailed Bar = iota
	OnWarning
	OnUnverifiable
)

var barNames = [...]string{"failed", "warning", "unverifiable"}

func (b Bar) String() string { return barNames[b] }

// Set implements pflag.Value.
func (b *Bar) Set(name string) error {
	index := slices.Index(barNames[:], name)
	if index < 0 {
		return errors.New("use failed, warning or unverifiable")
	}
	*b = Bar(index)
	return nil
}

// Type implements pflag.Value.
func (Bar) Type() string { return "level" }

// ReachedBy reports whether a receipt fails the job.
func (b Bar) ReachedBy(r receipt.Receipt) bool {
	return r.Count(verifiers.Failed) > 0 || b >= OnWarning && r.Warnings() > 0 || b >= OnUnverifiable && r.Count(verifiers.Unverifiable) > 0
}

const troubleTitle = "nuhuh could not check this pull request"

func (r Report) trouble() string { return redact.New().Line(r.Trouble.Error(), 2000) }

// gather lists what pick finds in the verdicts, once each: claims that share a run repeat its findings.
func gather[T comparable](r Report, pick func(verifiers.Verdict) []T) []T {
	var all []T
	seen := map[T]bool{}
	for _, verdict := range r.Receipt.WorstFirst() {
		for _, item := range pick(verdict) {
			if !seen[item] {
				seen[item], all = true, append(all, item)
			}
		}
	}
	return all
}

func (r Report) warnings() []verifiers.Warning {
	return append(gather(r, func(verdict verifiers.Verdict) []verifiers.Warning { return verdict.Warnings }), r.Receipt.OtherWarnings...)
}

// excerpt returns about limit bytes of a run's saved output, which is lost with the runner, or "" if there is none.
// That is the end, unless the first failing test is last named before it.
func excerpt(verdict verifiers.Verdict, limit int) string {
	data, _ := os.ReadFile(verdict.OutputFile)
	output := strings.Trim(string(data), "\n")
	start := max(0, len(output)-limit)
	if len(verdict.FailingTests) > 0 {
		if at := lastMention(output, verdict.FailingTests[0]); at >= 0 && at < start {
			start = max(0, at-limit/4)
		}
	}
	end := min(len(output), start+limit)

	text := output[start:end]
	if start > 0 {
		text = "…\n" + text[strings.IndexByte(text, '\n')+1:]
	}
	if end < len(output) {
		if cut := strings.LastIndexByte(text, '\n'); cut > limit/2 {
			text = text[:cut]
		}
		text += "\n…"
	}
	return redact.Plain(text)
}

// lastMention falls back on the name's last part, as runners print the suites around a test on lines of their own.
func lastMention(output, name string) int {
	if at := strings.LastIndex(output, name); at >= 0 {
		return at
	}
	return strings.LastIndex(output, strings.TrimSpace(name[strings.LastIndexByte(name, '>')+1:]))
}
