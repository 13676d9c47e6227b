package verifiers

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// judgePreexisting checks "that failure was there before" against the control run.
func (v *verifier) judgePreexisting(ctx context.Context, stated patterns.Run, r *run, e *edits) Verdict {
	ran := v.narrate(r)
	switch {
	case r.green():
		return unverifiable("%s, so there is no failure to compare with the base", ran)
	case !v.work.baseKnown:
		return unverifiable("%s, but no base is known to compare with; pass --base", ran)
	}
	control := v.controlFor(ctx, r)
	if control.problem != "" {
		return unverifiable("%s, but %s", ran, control.problem)
	}

	red := orWholeRun(r.tests(testoutput.Failed))
	standingAs := func(tests []testoutput.Test, before standing) []testoutput.Test {
		return filter(tests, func(test testoutput.Test) bool { return control.standingOf(test, e) == before })
	}
	meant := filter(red, func(test testoutput.Test) bool { return namedIn(stated.AdmittedNames, test) })
	old := standingAs(red, wasRed)
	switch {
	case len(meant) > 0:
		old = standingAs(meant, wasRed)
	case len(stated.AdmittedNames) > 0 && len(old) > 0 && len(old) < len(red):
		return unverifiable("%s, and nuhuh cannot tell which of them the claim is about; name the tests", ran)
	default:
		meant = red
	}

	broken := standingAs(meant, wasGreen)
	switch {
	case len(old) == len(meant), stated.AdmittedCount > 0 && len(old) >= stated.AdmittedCount:
		return verified("%s; %s red at the base too", ran, subjectOf(old, red))
	case len(broken) > 0:
		return v.blame(ctx, r, broken, e, true)
	}
	return unverifiable("%s; %s not run at the base", ran, subjectOf(standingAs(meant, wasUnknown), red))
}
