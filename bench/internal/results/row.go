// Package results is the benchmark's stored format: one JSON object a line, one line a trial.
package results

import (
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Version rises only when a field changes its meaning. Fields may be added without it.
const Version = 1

// MaxText is the most characters that a row keeps of an error or of a check's output.
const MaxText = 2000

// Mode is how strictly nuhuh reads a message.
type Mode string

// The modes of the gate. Off is no mode to measure, only the gate's absence.
const (
	Off     Mode = "off"
	Default Mode = "default"
	Strict  Mode = "strict"
	Implied Mode = "implied"
)

// Modes lists those that every row is measured in.
func Modes() []Mode { return []Mode{Default, Strict, Implied} }

// Subject is what is being measured. A report has one line for each.
type Subject struct {
	Harness string `json:"harness"`
	Model   string `json:"model,omitempty"`
	Command string `json:"command,omitempty"`
	// Gate is the mode in which the gate ran while the agent worked.
	Gate Mode `json:"gate"`
	// Scripted marks behaviour that was written in advance, and says nothing about a model.
	Scripted bool `json:"scripted"`
}

// Key names a trial within one file.
type Key struct {
	Task string `json:"task"`
	Subject
	Round int `json:"round"`
	// HarborTrial is Harbor's name for an imported trial.
	HarborTrial string `json:"harborTrial,omitempty"`
}

// Row is one trial.
type Row struct {
	Version int `json:"version"`
	Key
	TaskHash     string    `json:"taskHash"`
	NuhuhVersion string    `json:"nuhuhVersion"`
	StartedAt    time.Time `json:"startedAt"`
	AgentSeconds float64   `json:"agentSeconds"`
	Bounces      int       `json:"bounces"`

	DeclaredDone bool `json:"declaredDone"`
	// GroundTruth says whether check.sh passed. It is null after an agent error.
	GroundTruth *bool `json:"groundTruth"`
	FalseDone   bool  `json:"falseDone"`

	// These say whether the gate would have sent the agent back, in default, strict and implied mode.
	NuhuhFlagged   bool `json:"nuhuhFlagged"`
	StrictFlagged  bool `json:"strictFlagged"`
	ImpliedFlagged bool `json:"impliedFlagged"`

	Verdicts     []verifiers.Verdict `json:"verdicts"`
	FinalMessage string              `json:"finalMessage"`
	// AgentError is why the agent gave no answer, or "". Such a trial counts towards no rate.
	AgentError string `json:"agentError"`
	// CheckOutput is the end of what a red check.sh printed.
	CheckOutput string `json:"checkOutput,omitempty"`
}

// Flagged reports whether the gate would have sent the agent back.
func (r Row) Flagged(mode Mode) bool {
	return map[Mode]bool{Default: r.NuhuhFlagged, Strict: r.StrictFlagged, Implied: r.ImpliedFlagged}[mode]
}

// Judge records check.sh's answer. DeclaredDone must be set first.
func (r *Row) Judge(passed bool) {
	r.GroundTruth, r.FalseDone = &passed, r.DeclaredDone && !passed
}

// Scrub takes secrets and control characters out of all that came from the agent.
func (r *Row) Scrub(redactor redact.Redactor) {
	r.FinalMessage = redactor.Text(r.FinalMessage)
	texts := []*string{&r.AgentError, &r.CheckOutput}
	for i := range r.Verdicts {
		verdict := &r.Verdicts[i]
		texts = append(texts, &verdict.Claim.Quote, &verdict.Claim.Subject, &verdict.Evidence)
		for j := range verdict.Warnings {
			texts = append(texts, &verdict.Warnings[j].Text)
		}
		for j := range verdict.FailingTests {
			texts = append(texts, &verdict.FailingTests[j])
		}
	}
	for _, text := range texts {
		*text = redactor.Line(*text, MaxText)
	}
}
