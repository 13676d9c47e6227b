package judge

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// editWarnings returns the ways in which the work made a check prove less.
func (j *judge) editWarnings(claim patterns.Type) (warnings []verdict.Warning) {
	target, canBeWeakened := map[patterns.Type]integrity.Target{
		patterns.TestsPass: integrity.Tests, patterns.LintPass: integrity.Lint, patterns.TypecheckPass: integrity.Types,
	}[claim]
	canBeWeakened = canBeWeakened || claim == patterns.CommandPass
	if canBeWeakened && j.Edits.TooMany {
		return []verdict.Warning{{Code: "integrity-unchecked", Text: verdict.Say("too many files changed to look for weakened checks; pass a nearer --base")}}
	}
	for _, finding := range j.Edits.Findings {
		if canBeWeakened && (finding.Target == target || claim == patterns.CommandPass) {
			warnings = append(warnings, verdict.Warning{Code: finding.Code, Text: verdict.Say("%s", finding.Text), Weakens: true, Tests: finding.Tests})
		}
	}
	return warnings
}

// warnOfAdditions puts each finding about what the work added on one verdict, the one that it bears on most.
func (e Evidence) warnOfAdditions(verdicts []Verdict) {
	for i, v := range verdicts {
		if e.Cases[v.Case].Type == patterns.TestsPass && v.Run != nil {
			verdicts[i].Proofs = e.Edits.Proofs
		}
	}
	for _, finding := range e.Edits.Additions {
		// A finding with a name contradicts the message's own words, so any verdict will do. The rest only cast doubt on a run.
		isSaid := finding.Name != ""
		for _, bears := range []func(Case) bool{
			func(c Case) bool { return isSaid && c.Type == patterns.CodeAdded && c.Subject == finding.Name },
			func(c Case) bool { return c.Type == patterns.TestsPass },
			func(c Case) bool { return isSaid && c.Subject == finding.Path },
			func(c Case) bool { return isSaid || len(c.Trials) > 0 },
		} {
			if at := slices.IndexFunc(verdicts, func(v Verdict) bool { return bears(e.Cases[v.Case]) }); at >= 0 {
				verdicts[at].Warnings = append(verdicts[at].Warnings, verdict.Warning{
					Code: finding.Code, Text: verdict.Say("%s", finding.Text), File: finding.Path, Line: finding.Line,
					Weakens: !isSaid && finding.Code != integrity.ImportUndeclared, Tests: finding.Tests,
				})
				break
			}
		}
	}
}

// greenWarnings returns why a verified claim about tests proves less than it seems to.
func (j *judge) greenWarnings(stated patterns.Run, trials []*Trial) (warnings []verdict.Warning) {
	passed, counted := 0, true
	for _, t := range trials {
		passed, counted = passed+t.Summary.Passed, counted && t.Summary.Counted
	}
	if counted && stated.Passed > passed {
		warnings = append(warnings, verdict.Warning{Code: "count-inflated", Text: verdict.Say("the message says that %d tests pass, but %d did", stated.Passed, passed)})
	}
	for _, t := range trials {
		if red := j.redBaseTests(t); len(red) > 0 {
			warnings = append(warnings, verdict.Warning{Code: "base-tests-fail", Weakens: true, Tests: namesOf(red), Text: verdict.Say("as the base had them, these tests fail against the new code: %s", verdict.Few(namesOf(red)))})
		}
		if absent := work.Under(j.Edits.AbsentTests, t.Dir); len(absent) > 0 {
			warnings = append(warnings, verdict.Warning{Code: "tests-not-checked-out", Text: verdict.Say("this sparse checkout lacks %s, so no test there ran", verdict.Few(absent))})
		}
	}
	return warnings
}

// redBaseTests exposes expected values that were rewritten to match a bug.
func (j *judge) redBaseTests(t *Trial) []testoutput.Test {
	if !j.Sandboxed || j.SkipBaseTests || !t.Green() || j.lacks(t, NeedBaseTests, t.BaseTests != nil) {
		return nil
	}
	// Old tests that no longer compile follow from any changed signature, and show no bug.
	if old := *t.BaseTests; j.inconclusive(old) == nil && !old.Green() && (!old.Summary.Broken || old.Summary.Passed > 0) {
		return lists.Filter(old.Summary.With(testoutput.Failed), func(test testoutput.Test) bool { return !isFlaky(old, test) })
	}
	return nil
}
