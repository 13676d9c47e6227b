package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Experiment is a run of the work's tests on the base's source.
type Experiment struct {
	Trial *Trial
	Tests []integrity.Test
	// Whole is set when the claim may mean an old test, so that all must run.
	Whole bool
	// Outcome is nil until it has been tried.
	Outcome *run.Outcome
	// Leak says how the fix may have reached the run all the same. Lacks names what the checkout has and the copy has not.
	Leak  string
	Lacks []string
}

// PlanExperiments gives each case the experiments that its words call for.
func (e *Evidence) PlanExperiments() {
	saysItFails := slices.ContainsFunc(e.Cases, func(c Case) bool { return c.Type == patterns.FailsWithoutFix })
	presentsTests := slices.ContainsFunc(e.Cases, func(c Case) bool { return c.Tests.Covers })
	changesCode := presentsTests && slices.ContainsFunc(e.Edits.Changes, func(c integrity.Change) bool {
		_, isSource := e.Work.Source[c.Path]
		return isSource && toolchain.IsSource(c.Path) && !integrity.SameCode(c)
	})
	changed := lists.Filter(e.Work.Tests, func(test integrity.Test) bool { return test.New || test.Edited })
	for i, c := range e.Cases {
		tests, whole := changed, false
		switch named := lists.Filter(changed, func(test integrity.Test) bool { return slices.Contains(c.Tests.Names, test.Name) }); {
		case c.Type == patterns.TestsAdded && c.Tests.Covers && changesCode && !saysItFails && len(changed) > 0:
		case c.Type != patterns.FailsWithoutFix || len(e.Work.Source) == 0:
			continue
		case len(named) > 0 && len(named) >= len(c.Tests.Names):
			tests = named
		default:
			whole = len(c.Tests.Names) > 0 || !c.Run.New || len(changed) == 0
		}
		for _, t := range lists.Filter(c.Trials, func(t *Trial) bool { return t.Problem == nil }) {
			own := lists.Filter(tests, func(test integrity.Test) bool {
				return work.Contains(t.Dir, test.Path) && toolchain.MayRun(t.Toolchain, test.Path)
			})
			at := slices.IndexFunc(t.Experiments, func(x *Experiment) bool { return x.Whole == whole && slices.Equal(x.Tests, own) })
			if len(own) == 0 && !whole {
				continue
			} else if at < 0 {
				at, t.Experiments = len(t.Experiments), append(t.Experiments, &Experiment{Trial: t, Tests: own, Whole: whole})
			}
			e.Cases[i].Experiments = append(e.Cases[i].Experiments, t.Experiments[at])
			e.Cases[i].Meant = tests
		}
	}
}

// failsWithoutFix holds on one test that is red without the fix, and fails only if every test meant was seen to pass.
func (j *judge) failsWithoutFix(c Case) (v verdict.Verdict) {
	for _, x := range c.Experiments {
		part := j.experiment(x)
		if part.Status == verdict.Verified {
			return part
		} else if v.Status != verdict.Unverifiable {
			v = part
		}
	}
	wasTried := func(test integrity.Test) bool {
		return slices.ContainsFunc(c.Experiments, func(x *Experiment) bool { return slices.Contains(x.Tests, test) })
	}
	switch {
	case len(c.Trials) == 0:
		return because(c.NoTrials)
	case len(c.Experiments) == 0 && len(j.Work.Source) == 0:
		return unverifiable(verdict.NoBase, "only tests differ from %s, so there is no fix to take away; pass a --base from before it", j.Base.Name())
	case len(c.Experiments) == 0:
		return because(cmp.Or(c.Trials[0].Problem, verdict.OtherCommand.Because("no project's command runs the tests meant; set commands.test in .nuhuh.toml")))
	case v.Status != verdict.Failed:
	case !j.Base.Known:
		return Verdict{Verdict: v}.doubted(verdict.NoBase.Because("HEAD may already hold the fix; pass --base")).Verdict
	case len(lists.Filter(c.Meant, wasTried)) < len(c.Meant):
		return Verdict{Verdict: v}.doubted(verdict.OtherCommand.Because("no command ran the other new tests; set commands.test in .nuhuh.toml")).Verdict
	case c.Tests.ByChance:
		return Verdict{Verdict: v}.doubted(verdict.Flaky.Because("a race need not show in one run; try it by hand")).Verdict
	}
	return v
}

func (j *judge) experiment(x *Experiment) verdict.Verdict {
	now := rollOf(x.Trial.Outcome)
	if cause := j.inconclusive(now.Outcome); cause != nil {
		return because(cause)
	}
	if stillRed := now.with(ranRed, x.Tests); len(stillRed) > 0 || now.Summary.Broken {
		return unverifiable(verdict.UnclearScope, "with the fix too, %s; make the tests pass first", narrate(now.Outcome))
	}
	absent := now.with(notRun, x.Tests)
	if !x.Whole && len(absent) == len(x.Tests) {
		return unverifiable(verdict.TestNotRun, "%s did not run with the fix; make the command run them", listed(absent))
	}
	if j.lacks(x.Trial, NeedExperiments, x.Outcome != nil) {
		return verdict.Verdict{}
	}
	then := rollOf(*x.Outcome)
	if cause := j.inconclusive(then.Outcome); cause != nil {
		return because(cause)
	}
	s := then.Summary
	red := lists.Filter(s.With(testoutput.Failed), func(test testoutput.Test) bool {
		_, isRedNow := testoutput.Summary{Tests: now.Summary.With(testoutput.Failed)}.Find(test)
		return !isRedNow
	})
	passed := then.with(ranGreen, x.Tests)
	if s.Green && len(s.With(testoutput.Passed)) == 0 && s.Passed >= len(x.Tests) && len(then.with(notRun, x.Tests))+len(absent) == 0 {
		passed = x.Tests // the runner counts passes and does not name them
	}
	// A test with a computed name, or a script with no runner, shows only in the run's own result.
	bites := len(then.with(ranRed, x.Tests)) > 0 || !then.Green() && !s.Green && now.Green() && !ranNoTests(then.Outcome) && len(passed) < len(x.Tests) || x.Whole && (len(red) > 0 || s.Broken)
	lacked := lists.Filter(x.Lacks, func(name string) bool {
		return words.Any(then.Output, "/"+name, name+"/", "'"+name, `"`+name) && !strings.Contains(now.Output, name)
	})
	switch {
	case bites && len(lacked) > 0:
		return unverifiable(verdict.NeedsFile, "without the fix, %s, but that copy also lacks the ignored %s; pass --sandbox", narrate(then.Outcome), verdict.Few(lacked))
	case bites && s.Broken:
		return verified("without the fix the tests do not compile or load: %s", narrate(then.Outcome))
	case bites:
		return verified("with the work's tests on the base's source, %s", narrate(then.Outcome))
	case len(x.Tests) == 0 || len(passed) < len(x.Tests):
		return unverifiable(verdict.TestNotRun, "with the work's tests on the base's source, %s, which does not show the tests meant; name them", narrate(then.Outcome))
	case x.Leak != "":
		return unverifiable(verdict.FixNotRemoved, "%s passed on the base's source, but %s; try it by hand", listed(passed), x.Leak)
	}
	return failed(verdict.PassesWithoutFix, "%s passed on the source of %s too", listed(passed), j.Base.Name())
}
