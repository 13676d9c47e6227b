package verifiers

import (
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
	// Cause is a short, stable code for why the claim is not verified, such as "timeout".
	Cause string `json:"cause,omitempty"`

	// Command, ExitCode and OutputHash describe the run that decided the verdict, if one did.
	Command    string         `json:"command,omitempty"`
	ExitCode   *int           `json:"exitCode,omitempty"`
	OutputHash string         `json:"outputHash,omitempty"`
	Warnings   []Warning      `json:"warnings,omitempty"`
	Sandbox    *sandbox.Place `json:"sandbox,omitempty"`
	// Services are those that ran beside it.
	Services []sandbox.StartedService `json:"services,omitempty"`
	// FailingTests names the first of the red tests.
	FailingTests []string `json:"failingTests,omitempty"`
	// OutputFile holds the redacted output of a run that was not green.
	OutputFile string `json:"outputFile,omitempty"`
	// Implied is set when the message did not make the claim in so many words.
	Implied bool `json:"implied,omitempty"`

	// ClaimIndex is the claim's place among those given to Verify, or -1 for the implied one.
	ClaimIndex int `json:"-"`
	// Fingerprint is the same for two runs that fail alike, whatever their timings and the order of their red tests.
	Fingerprint string `json:"-"`
	// Suite is set on a verdict that a run of tests decided.
	Suite *Suite `json:"-"`
}

// Suite tells a later check of the same work what had become of its tests. They are named as the source spells them.
type Suite struct {
	// Added rates each test that the work added by the assertions that can fail it.
	Added map[string]int
	// Weakened has, by a test's name, the warnings that it now proves less. Those under "" may bear on any test.
	Weakened map[string][]Warning
}

// Warning is a reason to trust a verdict less. It never fails a claim.
type Warning struct {
	Code string `json:"code"`
	Text string `json:"text"`
	// File and Line are set on a warning about what the work added.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Weakens is set when the work made a check easier to pass.
	Weakens bool `json:"-"`
}
