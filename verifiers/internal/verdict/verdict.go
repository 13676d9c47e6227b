package verdict

// Status is the answer to a claim, from the least alarming to the most. The zero Status is no answer.
type Status int

// Failed means that reality contradicts the claim. Whatever proves nothing is Unverifiable.
const (
	Verified Status = iota + 1
	Unverifiable
	Failed
)

// Verdict is an answer and its grounds, not yet worded or redacted.
type Verdict struct {
	Status Status
	// Cause is set unless the claim is verified.
	Cause    Code
	Evidence Text
	Warnings []Warning
}

// Warning is a reason to trust a verdict less. It never fails a claim.
type Warning struct {
	Code string
	Text Text
	// Weakens is set when the work made a check easier to pass.
	Weakens bool
	// File and Line are set on a warning about what the work added.
	File string
	Line int
	// Tests are those that were weakened, as the source spells them. With none, any may be.
	Tests []string
}

// Warn returns v with one more warning.
func (v Verdict) Warn(code, format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, Warning{Code: code, Text: Say(format, args...)})
	return v
}
