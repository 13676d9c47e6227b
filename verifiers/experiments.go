package verifiers

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// ifTimeAllows starts a further run only if one like the trial's can finish.
func (g *gatherer) ifTimeAllows(ctx context.Context, t *judge.Trial, do func() run.Outcome) *run.Outcome {
	if left, isLimited := g.runner.TimeLeft(ctx); isLimited && left < t.Duration+t.Duration/2 {
		return &run.Outcome{Problem: verdict.Timeout.Because("no time was left for a further run; run nuhuh by hand")}
	}
	return new(do())
}

// takeWorkAway runs an experiment's tests in a copy of the base that has the work's tests and nothing else of it.
func (g *gatherer) takeWorkAway(ctx context.Context, steps []*plannedStep, x *judge.Experiment) run.Outcome {
	tree, known, planned := g.plan.tree, g.evidence.Work, steps[len(steps)-1]
	removed, spliced := slices.Sorted(maps.Keys(known.Source)), map[string][]byte{}
	for _, c := range g.evidence.Edits.Changes {
		holdsTests := slices.ContainsFunc(known.Tests, func(test integrity.Test) bool { return test.Path == c.Path })
		if !integrity.ServesTests(c.Path) {
			if content := integrity.WithNewTests(c); content != nil {
				spliced[c.Path] = content
			} else if holdsTests && c.Before == nil && !slices.ContainsFunc(x.Tests, func(test integrity.Test) bool { return test.Path != c.Path }) && len(x.Tests) > 0 {
				return run.Outcome{Problem: verdict.FixNotRemoved.Because("the tests are inside the new file %s, so they go with it; try it by hand", c.Path)}
			}
		} else if !holdsTests && c.Before != nil {
			x.Leak = "the fix may be in " + c.Path + ", which stayed with the tests"
		}
	}
	var folder run.BaseCopy
	defer folder.Remove()
	source, err := folder.Fill(ctx, tree, g.runner.Settings)
	if err == nil {
		err = folder.Lay(tree, source, slices.DeleteFunc(tree.OwnChanges(), func(name string) bool { return !integrity.ServesTests(name) }), spliced)
	}
	if err != nil {
		return run.Outcome{Problem: verdict.NoControlRun.Because("the base could not be copied: %s", err)}
	}
	project, problem := g.projectIn(*source, planned)
	if problem != nil {
		return run.Outcome{Problem: problem}
	}
	if !g.runner.Sandboxed {
		g.noteBorrowing(x, removed)
	}
	outcome := g.repeat(ctx, steps, run.Recipe{Project: project, On: "the base with the work's tests", Base: source}, func(step *run.Step) {
		if step.Check == toolchain.Test && !x.Whole {
			step.Command = only(project, step.Command, x.Tests)
		}
		if !g.runner.Sandboxed {
			step.Step.Env = slices.Concat(step.Step.Env, toolchain.Isolate(*source, removed))
		}
	})
	if outcome.Borrowed != "" {
		x.Leak = outcome.Borrowed + leadsBack
	}
	return outcome
}

const leadsBack = " leads back to the work's code, which --sandbox avoids"

// only narrows a command to tests, where their names are sure and the runner can be told them.
func only(project toolchain.Project, whole toolchain.Command, tests []integrity.Test) toolchain.Command {
	var selectors []testoutput.Test
	for _, test := range tests {
		if whole.Select == nil || !test.Plain {
			return whole
		}
		selectors = append(selectors, toolchain.Selector(project, test.Path, test.Suite, test.Name))
	}
	if narrowed, ok := whole.Select(selectors); ok {
		return narrowed
	}
	return whole
}

// noteBorrowing records how a copy on the host differs from a true checkout of the base.
func (g *gatherer) noteBorrowing(x *judge.Experiment, removed []string) {
	tree := g.plan.tree
	for _, name := range tree.Ignored {
		if !toolchain.IsLendable(name) && mayBeRead(name) {
			x.Lacks = append(x.Lacks, path.Base(name))
		}
	}
	if link := run.LinkTo(tree, removed); link != "" {
		x.Leak = link + leadsBack
	}
	for _, name := range removed {
		if toolchain.MayBeInstalled(x.Trial.Toolchain, name) {
			x.Leak = "this machine may have the change to " + name + " installed or built, which --sandbox avoids"
		}
	}
}

// measure takes the report that the project's own command printed, or runs it again with coverage.
func (g *gatherer) measure(ctx context.Context, steps []*plannedStep) *judge.Measure {
	planned := steps[len(steps)-1]
	m := &judge.Measure{Outcome: planned.trial.Outcome, Rows: testoutput.CoverageTable(planned.trial.Output)}
	if len(m.Rows) > 0 || planned.Cover == nil {
		return m
	}
	const reportName = ".nuhuh-coverage"
	report := path.Join(sandbox.WorkDir, reportName)
	if !g.runner.Sandboxed {
		folder, err := os.MkdirTemp("", "nuhuh-coverage-")
		if err != nil {
			return &judge.Measure{Outcome: run.Outcome{Problem: verdict.Machine.Unless(err)}}
		}
		defer os.RemoveAll(folder)
		report = filepath.Join(folder, reportName)
	}
	command, ok := planned.Cover(report)
	if !ok {
		return m
	}
	if g.runner.Sandboxed {
		command.Step.Reports = []string{reportName}
	}
	m.Outcome = *g.ifTimeAllows(ctx, &planned.trial, func() run.Outcome {
		return g.repeat(ctx, steps, run.Recipe{Project: planned.project}, func(step *run.Step) {
			if step.Check == toolchain.Test {
				step.Command = command
			}
		})
	})
	profile := m.Reports[reportName]
	if !g.runner.Sandboxed {
		profile, _ = os.ReadFile(report) // only Go writes a profile there
	}
	if m.Rows = testoutput.CoverageTable(m.Output); strings.HasPrefix(string(profile), "mode:") {
		m.Rows = testoutput.GoProfile(string(profile))
	}
	return m
}
