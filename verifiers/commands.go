package verifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// request is a claim that only a command can answer.
type request struct {
	claim   patterns.Claim
	check   toolchain.Check
	slot    int // its place among the verdicts
	implied bool

	runs []*run
	// unanswerable says why there are no runs.
	unanswerable string
}

func checkFor(claim patterns.Type) (toolchain.Check, bool) {
	switch claim {
	case patterns.TestsPass, patterns.FailurePreexisting:
		return toolchain.Test, true
	case patterns.BuildPass:
		return toolchain.Build, true
	case patterns.LintPass:
		return toolchain.Lint, true
	case patterns.TypecheckPass:
		return toolchain.Typecheck, true
	}
	return "", false
}

func (v *verifier) impliedRequest() *request {
	coversSuite := func(claim patterns.Claim) bool {
		return claim.Type == patterns.FailurePreexisting || claim.Type == patterns.TestsPass && (!claim.Run.Subset || claim.Run.Admits)
	}
	if !v.options.Implied || len(v.work.ownChanges()) == 0 || slices.ContainsFunc(v.claims, coversSuite) {
		return nil
	}
	claim := patterns.Claim{Type: patterns.TestsPass, Quote: "Nothing is broken (implied)."}
	return &request{claim: claim, check: toolchain.Test, implied: true}
}

// answer runs each command that the requests need, once, and fills in their verdicts.
func (v *verifier) answer(ctx context.Context, requests []*request, verdicts []Verdict) error {
	if len(requests) == 0 {
		return nil
	}
	sweepBaseCopies()
	edits, err := v.work.readEdits(ctx)
	if err != nil {
		return err
	}
	plan := v.newPlan()
	defer plan.cleanUp()
	for _, r := range requests {
		v.assign(ctx, plan, r)
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(v.parallelism(plan.jobs))
	for _, j := range plan.jobs {
		group.Go(func() (err error) {
			// The caller's recover cannot reach this goroutine.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error (%v); please report it", cause)
				}
			}()
			return v.execute(groupCtx, j)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, r := range requests {
		if r.implied && len(r.runs) == 0 {
			continue // with no suite there is nothing to have broken
		}
		verdict := v.judge(ctx, r, edits)
		verdict.Claim, verdict.Implied = r.claim, r.implied
		verdicts[r.slot] = verdict
	}
	return nil
}

// parallelism keeps nested projects apart on the host, where one may build into the other.
func (v *verifier) parallelism(jobs []*job) int {
	for i, a := range jobs {
		for _, b := range jobs[:i] {
			if v.options.Sandbox == nil && (contains(a.project.Dir(), b.project.Dir()) || contains(b.project.Dir(), a.project.Dir())) {
				return 1
			}
		}
	}
	return max(2, runtime.NumCPU()/2)
}

func contains(folder, name string) bool {
	return folder == "." || folder == name || strings.HasPrefix(name, folder+"/")
}

// assign gives a request the runs that can answer it.
func (v *verifier) assign(ctx context.Context, plan *plan, r *request) {
	if r.claim.Type == patterns.FailurePreexisting && v.options.Sandbox == nil {
		r.unanswerable = "only the sandbox runs the suite as it was before the work; pass --sandbox"
		return
	}
	var others []string
	for _, project := range v.projectsFor(plan, r) {
		command, err := v.command(ctx, project, r.check)
		if isNoCommand(err) {
			r.unanswerable = cmp.Or(r.unanswerable, err.Error())
			continue
		}
		if tool := r.claim.Run.Tool; err == nil && tool != "" && !slices.Contains(command.Tools, tool) {
			others = append(others, "`"+command.Line+"`")
			plan.cleanUpLater(command)
			continue
		}
		r.runs = append(r.runs, plan.add(project, r.check, command, err))
	}
	if len(others) > 0 {
		r.unanswerable = "the claim is about " + r.claim.Run.Tool + ", but the project's " + string(r.check) + " command is " +
			few(others) + "; set commands." + string(r.check) + " in .nuhuh.toml"
	}
	r.unanswerable = cmp.Or(r.unanswerable, "found no project with a "+string(r.check)+" command; set commands."+string(r.check)+" in .nuhuh.toml")
}

// projectsFor returns the projects that the work touched, or the one that the claim names: "the web tests pass".
func (v *verifier) projectsFor(plan *plan, r *request) []toolchain.Project {
	if v.options.Commands[string(r.check)] != "" {
		return []toolchain.Project{v.configuredProject(plan.source)}
	}
	if scope := r.claim.Run.Scope; len(scope) == 1 && !r.claim.Run.New {
		wanted := strings.ToLower(path.Clean(scope[0]))
		named := filter(plan.all(), func(project toolchain.Project) bool {
			return project.Dir() != "." && (strings.ToLower(project.Dir()) == wanted || strings.ToLower(path.Base(project.Dir())) == wanted)
		})
		if len(named) > 0 {
			r.claim.Run.Subset, r.claim.Run.Scope = false, nil
			return named
		}
	}
	return plan.affected()
}

// configuredProject is the project whose container suits the configured commands.
func (v *verifier) configuredProject(source toolchain.Source) toolchain.Project {
	dir := cmp.Or(v.options.CommandDir, ".")
	if nearest := toolchain.Affected(source, nil, dir); len(nearest) > 0 {
		return nearest[0]
	}
	return toolchain.Bare(source)
}

func (v *verifier) command(ctx context.Context, project toolchain.Project, check toolchain.Check) (toolchain.Command, error) {
	line := v.options.Commands[string(check)]
	if line == "" {
		return project.Command(ctx, check, v.options.Sandbox != nil)
	}
	return project.Configured(check, line, cmp.Or(v.options.CommandDir, "."), v.options.Sandbox != nil), nil
}

func isNoCommand(err error) bool {
	cause, ok := errors.AsType[*verdict.Cause](err)
	return ok && cause.Code == verdict.NoCommand
}
