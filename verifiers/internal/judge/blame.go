package judge

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// sharedWants often break tests that never mention them, so one test's excuse holds for the others that were red at the base.
var sharedWants = []verdict.Code{verdict.NeedsFile, verdict.NeedsVariable, verdict.NotCheckedOut, verdict.MissingTool, verdict.NeedsSetup}

func allFlaky(o run.Outcome, red []testoutput.Test) bool {
	return !slices.ContainsFunc(red, func(test testoutput.Test) bool { return !isFlaky(o, test) })
}

// blame decides whose fault a red run is. red are the tests that the claim covers.
// With regressionsOnly, only what was green at the base can fail the claim.
func (j *judge) blame(t *Trial, red []testoutput.Test, regressionsOnly bool) verdict.Verdict {
	regressionsOnly = regressionsOnly || j.LacksIgnored && !j.Sandboxed || j.onlyOldFaults(t) || t.Caveat != nil
	// On the host a run at the base is worth its time only where it could excuse the work.
	wantsControl := j.Sandboxed || regressionsOnly || t.FromCI != "" || t.Clues != nil && slices.ContainsFunc(red, func(test testoutput.Test) bool {
		return toolError(t.Outcome, test) != "" || t.Clues.Tests[test].Ungenerated != ""
	})
	var control *Control
	if wantsControl && !allFlaky(t.Outcome, red) {
		control = j.control(t)
	}
	if j.lacks(t, NeedClues, t.Clues != nil) || len(j.needs) > 0 {
		return verdict.Verdict{}
	}
	ran := narrate(t.Outcome)
	excused := func(cause *verdict.Cause) verdict.Verdict { return unverifiable(cause.Code, "%s; %s", ran, cause) }
	if t.Clues.Unreadable != nil {
		return excused(t.Clues.Unreadable)
	}

	unexcused := map[baseOutcome][]testoutput.Test{}
	var excuse, shared *verdict.Cause
	for _, test := range red {
		before := wasUnknown
		if control != nil {
			before = control.outcomeOf(test, j.Edits)
		}
		cause := j.excuse(t, control, test, before)
		if cause == nil && control != nil && before != wasGreen && !control.Green && j.needsOnlyCI(t, test) {
			cause = verdict.OtherCommand.Because("that is red only with what %s gives the command, and the base is red so too; set commands.%s in .nuhuh.toml to what works here", t.FromCI, t.Check)
		}
		if cause == nil {
			unexcused[before] = append(unexcused[before], test)
		} else if excuse = cause; slices.Contains(sharedWants, cause.Code) {
			shared = cause
		}
	}
	if ordered := lists.Filter(red, func(test testoutput.Test) bool { return recordOf(t.Outcome, test).dependsOnOrder() }); len(ordered) > 0 {
		ran = verdict.Say("%s; %s red in every whole run but green alone, so the order of the tests matters", ran, subjectOf(ordered, red))
	}

	switch {
	case len(unexcused[wasGreen]) > 0:
		return failed(verdict.Regression, "%s; %s green at the base", ran, subjectOf(unexcused[wasGreen], red))
	case len(unexcused) == 0:
		return excused(excuse)
	case j.onlyOldFaults(t) && len(testoutput.FilesFaulted(t.Output)) > 0:
		return unverifiable(verdict.NoRegression, "%s; it faults no file that the work changed; mend those, or set commands.%s in .nuhuh.toml to leave them out", ran, t.Check)
	case regressionsOnly && control.Problem != nil:
		return unverifiable(verdict.NoControlRun, "%s; nuhuh cannot tell whether the work broke it, as %s", ran, control.Problem)
	case regressionsOnly:
		return unverifiable(verdict.NoRegression, "%s; nothing that is red is known to have been green at the base", ran)
	case shared != nil && len(unexcused[wasUnknown]) == 0:
		return excused(shared)
	case len(unexcused[wasRed]) > 0 && j.Base.Known:
		return failed(verdict.RedAtBase, "%s; %s red before the work too", ran, subjectOf(unexcused[wasRed], red))
	}
	return failed(verdict.CheckRed, "%s", ran)
}

// preexisting checks "that failure was there before" against the control run.
func (j *judge) preexisting(stated patterns.Run, t *Trial) verdict.Verdict {
	ran := narrate(t.Outcome)
	switch {
	case t.Green():
		return unverifiable(verdict.UnclearSubject, "%s, so there is no failure to compare with the base", ran)
	case !j.Base.Known:
		return unverifiable(verdict.NoBase, "%s, but no base is known to compare with; pass --base", ran)
	}
	control := j.control(t)
	if control == nil {
		return verdict.Verdict{}
	} else if control.Problem != nil {
		return unverifiable(verdict.NoControlRun, "%s, but %s", ran, control.Problem)
	}

	red := t.RedTests()
	those := func(tests []testoutput.Test, before baseOutcome) []testoutput.Test {
		return lists.Filter(tests, func(test testoutput.Test) bool {
			// A test that fails there now and then did fail before.
			return control.isFlaky(test) && before == wasRed || !control.isFlaky(test) && control.outcomeOf(test, j.Edits) == before
		})
	}
	meant := lists.Filter(red, func(test testoutput.Test) bool { return slices.ContainsFunc(stated.AdmittedNames, test.Named) })
	if len(meant) == 0 {
		if old := those(red, wasRed); len(stated.AdmittedNames) > 0 && len(old) > 0 && len(old) < len(red) {
			return unverifiable(verdict.UnclearScope, "%s, and nuhuh cannot tell which of them the claim is about; name the tests", ran)
		}
		meant = red
	}
	switch old, broken := those(meant, wasRed), those(meant, wasGreen); {
	case len(old) == len(meant), stated.AdmittedCount > 0 && len(old) >= stated.AdmittedCount:
		return verified("%s; %s red at the base too", ran, subjectOf(old, red))
	case len(broken) > 0:
		return j.blame(t, broken, true)
	}
	return unverifiable(verdict.NoControlRun, "%s; %s not run at the base", ran, subjectOf(those(meant, wasUnknown), red))
}

// subjectOf starts a sentence about some of the red tests.
func subjectOf(some, all []testoutput.Test) string {
	switch {
	case len(some) == 1 && len(all) == 1:
		return "it was"
	case len(some) == len(all):
		return "they were"
	case len(some) == 1:
		return some[0].Name + " was"
	}
	return verdict.Few(namesOf(some)) + " were"
}
