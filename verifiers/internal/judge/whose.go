package judge

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// WithoutTree gives the cases where nobody can say which tree holds the work. Only an endpoint needs none.
func WithoutTree(claims []patterns.Claim, facts []inspect.Facts, implied bool, cause *verdict.Cause) (cases []Case) {
	for i, claim := range claims {
		c := Case{Claim: claim, NoTrials: cause}
		if _, isAnswer := facts[i].(inspect.Answer); isAnswer {
			c.Facts = facts[i]
		} else if _, isNoWork := facts[i].(inspect.NoWork); isNoWork || claim.Hinted {
			c.Facts = inspect.NoWork{} // it gets no verdict
		}
		cases, implied = append(cases, c), implied && claim.Type != patterns.TestsPass
	}
	if implied {
		cases = append(cases, ImpliedCase(cause))
	}
	return cases
}

// ImpliedCase is "I broke nothing".
func ImpliedCase(noTrials *verdict.Cause) Case {
	return Case{Claim: patterns.Claim{Type: patterns.TestsPass, Quote: "Nothing is broken (implied)."}, Implied: true, NoTrials: noTrials}
}

// doubted turns a failure into a doubt, which follows what was seen.
func (v Verdict) doubted(cause *verdict.Cause) Verdict {
	v.Status, v.Cause, v.Evidence = verdict.Unverifiable, cause.Code, verdict.Say("%s; %s", v.Evidence, cause)
	return v
}

// AfterChangeOf weighs a verdict whose run saw files change under it.
func (v Verdict) AfterChangeOf(files []string) Verdict {
	cause := verdict.TreeChanged.Because("%s changed during the run; run nuhuh again, or pass --sandbox", verdict.Few(files))
	switch {
	case len(files) == 0 || v.Run == nil:
	case v.Status == verdict.Failed, v.Cause == verdict.Flaky: // a retry that passed may have seen other files
		return v.doubted(cause)
	case v.Status == verdict.Verified:
		v.Verdict = v.Warn(string(cause.Code), "%s", cause)
	}
	return v
}

// AfterBorrowing weighs the verdict on a case whose runs could load another tree's code.
func (v Verdict) AfterBorrowing(c Case) Verdict {
	for _, t := range c.Trials {
		cause := verdict.Borrowed.Because("%s leads to another tree's code; install the dependencies in this tree, or pass --sandbox", t.Borrowed)
		switch {
		case t.Borrowed == "" || !t.Ran:
		case v.Status == verdict.Failed && (v.Run == &t.Outcome || v.Run == nil && c.Type != patterns.TestsAdded):
			return v.doubted(cause)
		case v.Status == verdict.Verified:
			v.Verdict = v.Warn(string(cause.Code), "%s", cause)
			return v
		}
	}
	return v
}

// UnlessRepeated keeps a failure only if it comes again, in alone, without the files that are not the session's.
func (v Verdict) UnlessRepeated(alone Verdict, doubt *verdict.Cause) Verdict {
	isRedAlone := func(test string) bool { return slices.Contains(alone.FailingTests, test) }
	if alone.Status == verdict.Failed && (len(v.FailingTests) == 0 || slices.ContainsFunc(v.FailingTests, isRedAlone)) {
		return v
	}
	return v.doubted(doubt)
}

// UnlessHeld keeps a failure in the session's tree only if the claim does not hold in the checkout either.
func (v Verdict) UnlessHeld(inCheckout Verdict) Verdict {
	if inCheckout.Status != verdict.Verified {
		return v
	}
	return v.doubted(verdict.UnclearTree.Because("in the checkout, %s; check which was meant", inCheckout.Evidence))
}

// In says which tree a verdict is about, where that is not the checkout.
// lent are the checkout's folders of dependencies that a copy ran with.
func (v Verdict) In(tree string, lent []string) Verdict {
	v.Evidence = verdict.Say("in %s: %s", tree, v.Evidence)
	isWarned := slices.ContainsFunc(v.Warnings, func(w verdict.Warning) bool { return w.Code == string(verdict.Borrowed) })
	if v.Status == verdict.Verified && v.Run != nil && v.Run.Place == nil && len(lent) > 0 && !isWarned {
		v.Verdict = v.Warn(string(verdict.Borrowed), "it ran with the checkout's %s, which may lead back to the checkout's code; pass --sandbox", verdict.Few(lent))
	}
	return v
}
