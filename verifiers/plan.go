package verifiers

import (
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// plan gathers the commands of one message, so that none runs twice.
type plan struct {
	source        toolchain.Source
	affected, all func() []toolchain.Project
	jobs          []*job
	cleanups      []func()
}

// job is the commands of one project, which share a set-up.
type job struct {
	project toolchain.Project
	tree    sandbox.Tree
	// isBase is set when tree is a copy of the base, not the working tree.
	isBase bool
	// image is what the container was asked to have.
	image images.Spec
	// setupOutput is where the end of a failed fetch's output was saved.
	setupOutput string
	runs        []*run
}

// run is one command and, once it has run, what came of it.
type run struct {
	job     *job
	check   toolchain.Check
	command toolchain.Command

	// problem says why the run proves nothing. When it is set, the rest may not be.
	problem string
	result  sandbox.Result
	summary testoutput.Summary
	output  *capture
	place   *sandbox.Place

	// Several claims may ask for these; each is worked out once.
	control   *controlRun
	baseTests *[]Warning
	savedAs   string
}

func (v *verifier) newPlan() *plan {
	w := v.work
	source := toolchain.Source{Root: w.root, FS: w.disk.FS(), Files: w.listing.Files, Revision: w.base}
	return &plan{
		source:   source,
		affected: sync.OnceValue(func() []toolchain.Project { return toolchain.Affected(source, w.ownChanges(), w.dir) }),
		all:      sync.OnceValue(func() []toolchain.Project { return toolchain.All(source) }),
	}
}

// checkOrder puts the build first, since the others may read what it writes.
var checkOrder = []toolchain.Check{toolchain.Build, toolchain.Typecheck, toolchain.Lint, toolchain.Test}

// add returns the run of command, which is new unless the project already has it. problem is why there is no command.
func (p *plan) add(project toolchain.Project, check toolchain.Check, command toolchain.Command, problem error) *run {
	if problem != nil {
		return &run{job: &job{project: project}, check: check, problem: problem.Error()}
	}
	p.cleanUpLater(command)
	at := slices.IndexFunc(p.jobs, func(j *job) bool {
		return j.project.Dir() == project.Dir() && j.project.Toolchain() == project.Toolchain()
	})
	if at < 0 {
		at = len(p.jobs)
		p.jobs = append(p.jobs, &job{project: project, tree: sandbox.Tree{Root: p.source.Root, Files: p.source.Files}})
	}
	j := p.jobs[at]
	for _, existing := range j.runs {
		if existing.command.Line == command.Line && (existing.check == toolchain.Test) == (check == toolchain.Test) {
			return existing
		}
	}
	added := &run{job: j, check: check, command: command, problem: "`" + command.Line + "` never ran; run nuhuh again"}
	j.runs = append(j.runs, added)
	slices.SortStableFunc(j.runs, func(a, b *run) int { return slices.Index(checkOrder, a.check) - slices.Index(checkOrder, b.check) })
	return added
}

// cleanUpLater sees to it that a command's files are removed in the end, whether it runs or not.
func (p *plan) cleanUpLater(command toolchain.Command) {
	if command.Cleanup != nil {
		p.cleanups = append(p.cleanups, command.Cleanup)
	}
}

func (p *plan) cleanUp() {
	for _, cleanup := range p.cleanups {
		cleanup()
	}
}

func (r *run) green() bool { return r.result.ExitCode == 0 && !r.summary.Red }

func (r *run) tests(outcome testoutput.Outcome) []testoutput.Test {
	return filter(r.summary.Tests, func(test testoutput.Test) bool { return test.Outcome == outcome })
}

func namesOf(tests []testoutput.Test) []string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = test.Name
	}
	return names
}
