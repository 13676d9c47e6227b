package judge

import (
	"cmp"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// command turns the trials of a claim, one for each project, into one verdict: the worst, with the evidence of all.
func (j *judge) command(c Case) Verdict {
	switch c.Type {
	case patterns.TestsAdded:
		return Verdict{Verdict: j.testsAdded(c)}
	case patterns.FailsWithoutFix:
		return Verdict{Verdict: j.failsWithoutFix(c)}
	case patterns.Coverage:
		return Verdict{Verdict: j.coverage(c)}
	}
	if len(c.Trials) == 0 {
		return Verdict{Verdict: because(cmp.Or(c.NoTrials, verdict.NoCheck.Because("nuhuh has no check for claims of type %q", c.Type)))}
	}
	// A project with no tests, or with no failure to compare, is left out while another has something to show.
	trials := lists.Filter(c.Trials, func(t *Trial) bool {
		if c.Type == patterns.FailurePreexisting {
			return !t.Green()
		}
		return j.inconclusive(t.Outcome) != nil || !ranNoTests(t.Outcome)
	})
	if len(trials) == 0 {
		trials = c.Trials
	}

	var parts []Verdict
	for _, t := range trials {
		part := Verdict{Verdict: j.trial(c, t), Run: &t.Outcome}
		if !t.Green() {
			part.FailingTests = namesOf(t.Summary.With(testoutput.Failed))
		}
		parts = append(parts, part)
	}
	slices.SortStableFunc(parts, func(a, b Verdict) int { return cmp.Compare(b.Status, a.Status) })
	v := parts[0]
	for _, part := range parts[1:] {
		v.Evidence = verdict.Say("%s; %s", v.Evidence, part.Evidence)
		v.FailingTests = append(v.FailingTests, part.FailingTests...)
	}
	if c.Type != patterns.FailurePreexisting {
		v.Evidence, v.Warnings = withOmissions(v.Evidence, trials), append(v.Warnings, j.editWarnings(c.Type)...)
	}
	if names := uncovered(c, trials); len(names) > 0 && v.Status == verdict.Verified && c.Type != patterns.FailurePreexisting {
		v.Verdict = v.Warn("project-not-checked", "this leaves out %s, where no %s ran; add one there, or set commands.%s in .nuhuh.toml", verdict.Few(names), v.Run.Check, v.Run.Check)
	}
	if c.Type == patterns.TestsPass && v.Status == verdict.Verified && len(j.needs) == 0 {
		v.Warnings = append(v.Warnings, j.greenWarnings(c.Run, trials)...)
		v.Verdict = j.census(c.Run, trials, v.Verdict)
	}
	return v
}

func (j *judge) trial(c Case, t *Trial) verdict.Verdict {
	if cause := j.inconclusive(t.Outcome); cause != nil {
		return because(cause)
	}
	ran, stated := narrate(t.Outcome), c.Run
	narrowed := stated.Subset || stated.Admits
	switch script := scriptNotRun(stated.Command, t.Outcome); {
	case script != "":
		return unverifiable(verdict.OtherCommand, "%s, but the claim is about `%s`, which that does not run; set commands.%s in .nuhuh.toml", ran, script, t.Check)
	case ranNoTests(t.Outcome):
		return unverifiable(verdict.NoTests, "%s, but no test ran; add one, or set commands.test in .nuhuh.toml", ran)
	case c.Type == patterns.FailurePreexisting:
		return j.preexisting(stated, t)
	case t.Green() && t.Caveat != nil && t.Caveat.Code == verdict.UnclearScope: // it stands in for a target that the work broke
		return unverifiable(verdict.UnclearScope, "%s", ran)
	case t.Green():
		if kind := suiteNotRun(stated, t.Outcome); kind != "" {
			return unverifiable(verdict.OtherCommand, "%s, but nothing in its output shows %s tests; set commands.test in .nuhuh.toml to run them", ran, kind)
		}
		return j.green(stated, t)
	case c.AdmitsOtherCheck && (t.Summary.Failed == 0 || t.Summary.Broken):
		return unverifiable(verdict.UnclearScope, "%s, which may be the failure that the message owns up to", ran)
	case !narrowed, j.faultsWhatIsNamed(stated, t):
		return j.blame(t, t.RedTests(), c.Implied)
	case t.Check != toolchain.Test:
		return unverifiable(verdict.UnclearScope, "%s, but the claim is about less than that command checks", ran)
	}

	red := t.Summary.With(testoutput.Failed)
	covered, accounted := coveredFailures(stated, t.Summary, red, j.Edits.AddedTests)
	if flaky := lists.Filter(red, func(test testoutput.Test) bool { return isFlaky(t.Outcome, test) }); len(flaky) > 0 && !accounted {
		// A flake must not use up the failures that the message owns up to.
		steady := lists.Filter(red, func(test testoutput.Test) bool { return !slices.Contains(flaky, test) })
		if covered, _ = coveredFailures(stated, t.Summary, steady, j.Edits.AddedTests); len(covered) == 0 {
			covered = flaky
		}
	}
	switch {
	case accounted:
		return verified("%s; the claim covers none of the red tests", ran)
	case len(covered) == 0:
		return unverifiable(verdict.UnclearScope, "%s, and nuhuh cannot tell whether the claim covers what is red; name the tests", ran)
	case c.Implied && stated.AdmittedCount > 0 && j.broke(t, covered) <= stated.AdmittedCount:
		return unverifiable(verdict.NoRegression, "%s; the work broke no more of them than the message owns up to", ran)
	default:
		return j.blame(t, covered, c.Implied || stated.OnlyNamed)
	}
}

// broke counts the red tests that were green at the base.
func (j *judge) broke(t *Trial, red []testoutput.Test) int {
	control := j.control(t)
	return families(lists.Filter(red, func(test testoutput.Test) bool { return control != nil && control.outcomeOf(test, j.Edits) == wasGreen }))
}

// uncovered returns the projects of the claim that none of the trials in shown speaks for.
func uncovered(c Case, shown []*Trial) []string {
	if c.Run.Subset { // a claim about some tests says nothing of other projects
		return nil
	}
	names := slices.Clone(c.Uncovered)
	for _, t := range c.Trials {
		// A second manifest beside a suite is mostly its tooling.
		if !slices.Contains(c.Unneeded, t.Dir) && !slices.ContainsFunc(shown, func(other *Trial) bool { return other.Dir == t.Dir }) {
			names = lists.AppendNew(names, t.Dir)
		}
	}
	return names
}
