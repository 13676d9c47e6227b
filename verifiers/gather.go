package verifiers

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// gatherer fills in the evidence: first the plan's trials, then what the judge asks for.
type gatherer struct {
	plan     *plan
	evidence *judge.Evidence
	runner   run.Runner
	baseCopy run.BaseCopy
	base     func() (*toolchain.Source, error)
	agentRun func() *inspect.AgentRun
}

func newGatherer(ctx context.Context, plan *plan, evidence *judge.Evidence, redactor Redactor) *gatherer {
	options := plan.options
	g := &gatherer{plan: plan, evidence: evidence, runner: run.Runner{
		Settings: evidence.Settings, Tree: plan.tree, Memory: plan.memory(),
		Connect: sync.OnceValues(func() (run.Engine, error) { return options.Sandbox.Connect(ctx) }),
		Progress: func(line string) {
			if options.Progress != nil {
				options.Progress(redactor.Line(line, maxQuoteLength))
			}
		},
	}}
	g.base = sync.OnceValues(func() (*toolchain.Source, error) { return g.baseCopy.Fill(ctx, plan.tree, evidence.Settings) })
	g.agentRun = sync.OnceValue(func() *inspect.AgentRun { return lastTestRun(options.History) })
	return g
}

func (g *gatherer) close() { g.baseCopy.Remove() }

// task is a piece of gathering. dir is the project whose commands it runs, if it runs any.
type task struct {
	dir string
	do  func(ctx context.Context) error
}

// sideBySide keeps nested projects apart on the host, where one may build into the other.
func (g *gatherer) sideBySide(ctx context.Context, tasks []task) error {
	limit := max(2, runtime.NumCPU()/2)
	for i, a := range tasks {
		nests := func(b task) bool { return b.dir != "" && (work.Contains(a.dir, b.dir) || work.Contains(b.dir, a.dir)) }
		if !g.runner.Sandboxed && a.dir != "" && slices.ContainsFunc(tasks[:i], nests) {
			limit = 1
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, task := range tasks {
		group.Go(func() (err error) {
			// The caller's recover cannot reach this goroutine.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error (%v); please report it", cause)
				}
			}()
			return task.do(groupCtx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// runPlan runs one recipe for each project.
func (g *gatherer) runPlan(ctx context.Context) error {
	var tasks []task
	for _, first := range g.plan.steps {
		if steps := g.plan.stepsOf(first.project); steps[0] == first {
			tasks = append(tasks, task{first.project.Dir(), func(ctx context.Context) error {
				recipe := recipeOf(steps)
				recipe.On, recipe.Retry = "the work", g.retrying(anyTest)
				outcomes, err := g.runner.Run(ctx, recipe)
				for i, outcome := range outcomes {
					steps[i].trial.Outcome = outcome
				}
				return err
			}})
		}
	}
	// On the host they wait for the main run, whose ports and files they might need.
	for _, step := range g.plan.steps {
		if g.runner.Sandboxed && len(step.trial.Experiments) > 0 {
			tasks = append(tasks, task{do: func(ctx context.Context) error {
				for _, x := range step.trial.Experiments {
					x.Outcome = new(g.takeWorkAway(ctx, g.plan.withBuild(step), x))
				}
				return nil
			}})
		}
	}
	return g.sideBySide(ctx, append(tasks, task{do: func(context.Context) error {
		if g.evidence.Edits.Parse(); len(tasks) > 0 {
			run.SweepBaseCopies()
		}
		return nil
	}}))
}

func anyTest(testoutput.Test) bool { return true }

// retrying leaves it to the judge which of the red tests that matter are tried again.
func (g *gatherer) retrying(matters func(testoutput.Test) bool) func(run.Outcome, time.Duration) ([]testoutput.Test, bool) {
	known := judge.Evidence{Settings: g.runner.Settings} // the rest is still being gathered
	return func(o run.Outcome, left time.Duration) ([]testoutput.Test, bool) {
		return known.NextRetry(o, matters, left)
	}
}

func recipeOf(steps []*plannedStep) run.Recipe {
	return run.Recipe{Project: steps[0].project, Steps: lists.Map(steps, func(step *plannedStep) run.Step { return step.Step })}
}

// supply fills in every need. Evidence that cannot be had says so itself, and is not asked for again.
func (g *gatherer) supply(ctx context.Context, needs []judge.Need) error {
	var tasks []task
	for _, need := range needs {
		t := need.Trial
		step := g.plan.steps[slices.IndexFunc(g.plan.steps, func(step *plannedStep) bool { return &step.trial == t })]
		steps, dir := g.plan.withBuild(step), t.Dir
		if need.Kind == judge.NeedClues || need.Kind == judge.NeedWritten {
			dir = ""
		}
		tasks = append(tasks, task{dir, func(ctx context.Context) error {
			switch need.Kind {
			case judge.NeedClues:
				t.Clues = new(inspect.FindClues(ctx, g.plan.tree, t.Outcome, g.runner.Settings, g.agentRun))
			case judge.NeedControl:
				t.Control = g.control(ctx, steps)
			case judge.NeedPlain:
				t.Plain = new(g.runPlainly(ctx, step, true))
			case judge.NeedBaseTests:
				t.BaseTests = g.ifTimeAllows(ctx, t, func() run.Outcome { return g.runBaseTests(ctx, steps) })
			case judge.NeedBaseRun:
				t.BaseRun = g.ifTimeAllows(ctx, t, func() run.Outcome { return g.runAtBase(ctx, steps) })
			case judge.NeedWritten:
				t.Written = new(inspect.WrittenTests(ctx, g.plan.tree, t.Dir))
			case judge.NeedMeasure:
				t.Measure = g.measure(ctx, steps)
			case judge.NeedExperiments:
				for _, x := range t.Experiments {
					x.Outcome = g.ifTimeAllows(ctx, t, func() run.Outcome { return g.takeWorkAway(ctx, steps, x) })
				}
			}
			return nil
		}})
	}
	return g.sideBySide(ctx, tasks)
}

func (g *gatherer) control(ctx context.Context, steps []*plannedStep) *judge.Control {
	cache, t := g.controlCache(steps), &steps[len(steps)-1].trial
	earlier := cache.load()
	if earlier != nil && earlier.Settles(t.Outcome) {
		return earlier
	}
	control := g.evidence.ControlFrom(*g.ifTimeAllows(ctx, t, func() run.Outcome { return g.runAtBase(ctx, steps) })).After(earlier, t.Outcome)
	cache.store(control)
	return control
}

func (g *gatherer) runAtBase(ctx context.Context, steps []*plannedStep) run.Outcome {
	source, err := g.base()
	if err != nil {
		return run.Outcome{Problem: verdict.NoControlRun.Because("the base could not be copied: %s", err)}
	}
	last := steps[len(steps)-1]
	project, problem := g.projectIn(*source, last)
	if problem != nil {
		return run.Outcome{Problem: problem}
	}
	redNow := testoutput.Summary{Tests: last.trial.RedTests()}
	isRedNow := func(test testoutput.Test) bool {
		_, found := redNow.Find(test)
		return found
	}
	o := g.repeat(ctx, steps, run.Recipe{Project: project, On: "the base", Base: source, Retry: g.retrying(isRedNow)}, nil)
	if o.Ran && !o.Green() && o.Borrowed != "" {
		return run.Outcome{Problem: verdict.NoControlRun.Because("%s leads a run at the base back to the work's code; pass --sandbox", o.Borrowed)}
	}
	return o
}

// projectIn finds a step's project in a copy of the base.
func (g *gatherer) projectIn(source toolchain.Source, step *plannedStep) (toolchain.Project, *verdict.Cause) {
	source.Workflows = g.plan.source.Workflows // only the work may set the two runs apart
	if g.plan.isConfigured(step.request.Check) {
		return g.plan.configuredProject(source), nil
	}
	if project, found := toolchain.Holder(source, step.project); found {
		return project, nil
	}
	return nil, verdict.NoControlRun.Because("the project did not exist at the base")
}

// runBaseTests runs nothing unless the work edited or deleted a test.
func (g *gatherer) runBaseTests(ctx context.Context, steps []*plannedStep) run.Outcome {
	project := steps[0].project
	restored := integrity.BaseTests(slices.DeleteFunc(slices.Clone(g.evidence.Edits.Changes), func(c integrity.Change) bool { return !work.Contains(project.Dir(), c.Path) }))
	if len(restored) == 0 {
		return run.Outcome{}
	}
	return g.repeat(ctx, steps, run.Recipe{Project: project, On: "the work with the base's tests", Overlay: restored, Retry: g.retrying(anyTest)}, nil)
}

// repeat does the checks of steps in another recipe, and returns the outcome of the last. adjust, if set, may change each.
func (g *gatherer) repeat(ctx context.Context, steps []*plannedStep, recipe run.Recipe, adjust func(*run.Step)) run.Outcome {
	for i, planned := range steps {
		step, problem := g.plan.again(ctx, recipe.Project, planned)
		if step.Cleanup != nil {
			defer step.Cleanup()
		}
		if problem == nil {
			if adjust != nil {
				adjust(&step)
			}
			recipe.Steps = append(recipe.Steps, step)
		} else if problem.Code != verdict.NoCommand || i == len(steps)-1 {
			return run.Outcome{Problem: problem}
		}
	}
	outcomes, err := g.runner.Run(ctx, recipe)
	if err != nil {
		return run.Outcome{Problem: verdict.RunLost.Unless(err)}
	}
	return outcomes[len(outcomes)-1]
}
