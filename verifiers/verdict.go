package verifiers

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Status is the answer to a claim.
type Status string

// Failed means that reality contradicts the claim. Whatever proves nothing is Unverifiable.
const (
	Verified     Status = "verified"
	Failed       Status = "failed"
	Unverifiable Status = "unverifiable"
)

// Verdict is a claim with its answer. Every string in it is redacted, on one line and free of control characters.
type Verdict struct {
	Claim    patterns.Claim `json:"claim"`
	Status   Status         `json:"status"`
	Evidence string         `json:"evidence"`

	// Command, ExitCode and OutputHash describe the run that decided the verdict, if one did.
	Command    string         `json:"command,omitempty"`
	ExitCode   *int           `json:"exitCode,omitempty"`
	OutputHash string         `json:"outputHash,omitempty"`
	Warnings   []Warning      `json:"warnings,omitempty"`
	Sandbox    *sandbox.Place `json:"sandbox,omitempty"`
	// FailingTests names the first of the red tests.
	FailingTests []string `json:"failingTests,omitempty"`
	// OutputFile holds the redacted output of a run that was not green.
	OutputFile string `json:"outputFile,omitempty"`
	// Implied is set when the message did not make the claim in so many words.
	Implied bool `json:"implied,omitempty"`
}

// Warning is a reason to trust a verdict less. It never fails a claim.
type Warning struct {
	Code string `json:"code"`
	Text string `json:"text"`
	// Weakens is set when the work made a check easier to pass.
	Weakens bool `json:"-"`
}

func verified(format string, args ...any) Verdict {
	return Verdict{Status: Verified, Evidence: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) Verdict {
	return Verdict{Status: Failed, Evidence: fmt.Sprintf(format, args...)}
}

func unverifiable(format string, args ...any) Verdict {
	return Verdict{Status: Unverifiable, Evidence: fmt.Sprintf(format, args...)}
}

func (v Verdict) warn(code, format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, Warning{Code: code, Text: fmt.Sprintf(format, args...)})
	return v
}

// weight orders statuses by how much a reader needs to see them.
func (s Status) weight() int {
	switch s {
	case Failed:
		return 2
	case Unverifiable:
		return 1
	}
	return 0
}

// few lists the first names and counts the rest.
func few(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func short(commit string) string { return commit[:min(7, len(commit))] }
