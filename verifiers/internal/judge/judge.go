// Package judge decides what the evidence shows of each claim. It is pure: it reads
// nothing and starts nothing. Where it lacks evidence it asks, and is called again.
package judge

import (
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Evidence is all that is known so far.
type Evidence struct {
	Cases []Case
	Base  work.Base
	// Changed are the work's files, below Root.
	Root    string
	Changed []string
	// Unchanged is set when the tree is as the base has it.
	Unchanged bool
	// Idle is set when the agent wrote nothing in the turn that the message ends.
	Idle bool
	// LacksIgnored is set when the tree is a copy, and the checkout has ignored files that a check may need.
	LacksIgnored bool
	Edits        inspect.Edits
	Work         inspect.TestWork

	run.Settings
	// CheckedOut says that the work came as commits, so a change that none holds is not its author's.
	CheckedOut bool
	// SkipBaseTests turns off the run of the base's tests against the new code.
	SkipBaseTests bool
}

// Case is a claim with its own evidence: Facts, or Trials, or why there are none.
type Case struct {
	patterns.Claim
	// Implied marks "I broke nothing", which the message did not say in so many words.
	Implied bool
	// AdmitsOtherCheck is set on the implied claim when the message owns up to a red build, linter or type checker.
	AdmitsOtherCheck bool
	Facts            inspect.Facts
	// Trials has one for each project that the claim covers. Cases share them.
	Trials   []*Trial
	NoTrials *verdict.Cause
	// Uncovered names the claim's projects that have no command for it and should. Unneeded are the folders of
	// those that need no run of their own: the work left their code alone, or another project's run uses it.
	Uncovered, Unneeded []string
	// Meant are the tests that the claim presents as covering the change, and Experiments their runs without it.
	Meant       []integrity.Test
	Experiments []*Experiment
}

// Trial is a command's run on the work, and what was gathered about it on request.
type Trial struct {
	run.Outcome
	Clues     *inspect.Clues
	Control   *Control
	BaseTests *run.Outcome
	BaseRun   *run.Outcome
	Plain     *run.Outcome
	Written   *[]integrity.Test
	Measure   *Measure
	// Experiments are those of all the cases.
	Experiments []*Experiment
}

// Need asks for one of a Trial's fields to be filled in.
type Need struct {
	Trial *Trial
	Kind  NeedKind
}

// NeedKind names the field.
type NeedKind int

// What the judge can ask for.
const (
	NeedClues NeedKind = iota
	// NeedControl is the same command at the base.
	NeedControl
	// NeedBaseTests is the same command on the work, with the tests as the base had them.
	NeedBaseTests
	// NeedBaseRun is the same command at the base, with the names of its tests.
	NeedBaseRun
	// NeedPlain is the same command without what it took from a workflow.
	NeedPlain
	// NeedWritten is the tests in the project's source.
	NeedWritten
	// NeedMeasure is the same command with coverage.
	NeedMeasure
	// NeedExperiments is the outcome of each of the trial's experiments.
	NeedExperiments
)

// Verdict answers one case.
type Verdict struct {
	verdict.Verdict
	// Case is its index in the evidence.
	Case int
	// Run decided the verdict, if one did.
	Run          *run.Outcome
	FailingTests []string
	// Proofs is that of the edits, on a verdict about a run of tests.
	Proofs map[string]int
}

// Decide returns the verdicts that the evidence settles, in the order of the cases, and what it needs for the rest.
// A claim that only repeats another gets no verdict.
func Decide(evidence Evidence) (verdicts []Verdict, needs []Need) {
	// A hint has no say in the verdict on a claim.
	said := evidence
	said.Cases = lists.Filter(evidence.Cases, func(c Case) bool { return !c.Hinted })
	for i, c := range evidence.Cases {
		j := &judge{Evidence: said}
		if c.Hinted {
			j.Evidence = evidence
		}
		if v := j.decide(c); len(j.needs) == 0 && v.Status != 0 && !j.isOnlyTalk(c, v) {
			v.Case = i
			verdicts = append(verdicts, v)
		}
		needs = lists.AppendNew(needs, j.needs...)
	}
	evidence.warnOfAdditions(verdicts)
	return verdicts, needs
}

// isOnlyTalk reports whether a doubt is about words that tell of a plan, a review or the code as it stands, since there is no work to tell of.
// A result is as true or false in any turn.
func (e Evidence) isOnlyTalk(c Case, v Verdict) bool {
	_, isResult := c.Facts.(inspect.Answer)
	isResult = isResult || c.Facts == nil && c.Type != patterns.TestsAdded
	return e.Idle && c.Tentative && !isResult && (v.Status != verdict.Verified || len(v.Warnings) > 0)
}

// judge works on one case.
type judge struct {
	Evidence
	needs []Need
}

// lacks asks for evidence unless it is there, and reports whether it had to.
func (j *judge) lacks(t *Trial, kind NeedKind, isThere bool) bool {
	if !isThere {
		j.needs = append(j.needs, Need{t, kind})
	}
	return !isThere
}

func (j *judge) decide(c Case) Verdict {
	var v verdict.Verdict
	switch facts := c.Facts.(type) {
	case inspect.File:
		if v = j.file(c.Claim, facts); c.Hinted && !j.confirmsHint(c.Claim, facts, v) {
			return Verdict{}
		}
	case inspect.NoWork:
		v = j.noWork(facts)
	case inspect.Text:
		v = j.textAbsent(c.Claim, facts)
	case inspect.Code:
		v = j.code(c.Claim, facts)
	case inspect.Value:
		v = valueSet(c.Claim, facts)
	case inspect.Dependency:
		v = j.dependencyAdded(c.Claim, facts)
	case inspect.Unchanged:
		v = j.unchanged(c.Claim, facts)
	case inspect.Env:
		v = j.envSet(c.Claim, facts)
	case inspect.Commit:
		v = j.committed(c.Git, facts)
	case inspect.Push:
		v = j.pushed(c.Git, facts)
	case inspect.Answer:
		v = endpoint(c.Claim, facts)
	default:
		return j.command(c)
	}
	return Verdict{Verdict: v}
}

func verified(format string, args ...any) verdict.Verdict {
	return verdict.Verdict{Status: verdict.Verified, Evidence: verdict.Say(format, args...)}
}

func failed(cause verdict.Code, format string, args ...any) verdict.Verdict {
	return verdict.Verdict{Status: verdict.Failed, Cause: cause, Evidence: verdict.Say(format, args...)}
}

func unverifiable(cause verdict.Code, format string, args ...any) verdict.Verdict {
	return verdict.Verdict{Status: verdict.Unverifiable, Cause: cause, Evidence: verdict.Say(format, args...)}
}

// because is unverifiable for a cause that says it all.
func because(cause *verdict.Cause) verdict.Verdict { return unverifiable(cause.Code, "%s", cause) }
