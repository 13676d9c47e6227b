// Package makefile reads the files of make, just, mise and Task, and is the toolchain of projects that only they know how to check.
package makefile

import (
	"cmp"
	"context"
	"slices"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/task"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "make"

// Kind describes make and the other task runners.
func Kind() project.Kind {
	return project.Kind{
		Name: kindName, Find: find, Read: read, Freshen: freshen, Idled: idled, Fallback: true,
		Image: func(*project.Checkout, string) string { return "buildpack-deps:trixie" },
		Host: func(context.Context, *project.Checkout, string) (images.HostToolchain, error) {
			return images.HostToolchain{Version: "system"}, nil
		},
		Runners: []*project.Runner{makeRunner(), justRunner(), miseRunner(), taskRunner()},
		ForScripts: func(scripts *project.Scripts, dir string) project.Project {
			return makeProject{scripts.Site(kindName, dir), scripts}
		},
		WellKnown:   []string{"make", "just", "mise", "task"},
		TaskRunners: []string{"make", "just", "mise", "task"},
		Encodings:   []project.Complaints{{Files: makeNames(), UTF16: []string{"missing separator", "NUL character seen", "No rule to make target"}}},
	}
}

type makeProject struct {
	project.Site
	// asked is what it has to run, if that may be none of its jobs.
	asked *project.Scripts
}

// At returns dir as a project, whether it has a task file or not.
func At(c *project.Checkout, dir string) project.Project {
	return makeProject{Site: c.Site(kindName, dir)}
}

func find(c *project.Checkout, dir string) []project.Project {
	if p := (makeProject{Site: c.Site(kindName, dir)}); slices.ContainsFunc(project.AllChecks(), p.defines) {
		return []project.Project{p}
	}
	return nil
}

func (p makeProject) HasSuite() bool { return p.defines(project.Test) }

// defines counts a file that does not parse, so that its project can say so.
func (p makeProject) defines(check project.Check) bool {
	t, err := task.ForJob(p.Checkout, p.Dir(), check)
	return t.File != "" || err != nil && check == project.Test
}

func (p makeProject) scripts() *project.Scripts {
	r := p.Read(p.Dir())
	if p.asked != nil {
		r.Programs = slices.Clone(p.asked.Programs)
	}
	for _, check := range project.AllChecks() {
		if t, _ := task.ForJob(p.Checkout, p.Dir(), check); t.File != "" {
			r.AddTask(t, nil)
		}
	}
	return r
}

func (p makeProject) Command(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	t, err := task.ForJob(p.Checkout, p.Dir(), check)
	if t.File == "" {
		return project.Command{}, cmp.Or[error](err, verdict.NoCommand.Because("the task file in %s has no %s target", p.Where(), check))
	}
	return task.Command(ctx, p.Checkout, t, check, sandboxed)
}

// Environment uses the image of a toolchain that the recipes run, if they run one.
func (p makeProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	scripts := p.scripts()
	spec := p.Spec(scripts)
	if i := slices.IndexFunc(p.Kinds, func(k project.Kind) bool { return !k.SlimImage && cmp.Or(p.asked, scripts).Uses(k.Programs) }); i >= 0 {
		spec.Reference = p.Kinds[i].Image(p.Checkout, p.Dir())
	}
	return project.Environment{Image: spec}, nil
}

func (p makeProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	return cmp.Or(r.MissingProgram(p.scripts()), r.MissingSystemLibrary(), r.MissingTool())
}

// Moved returns one of this toolchain's projects in another checkout.
func Moved(p project.Project, c *project.Checkout) project.Project {
	moved, _ := p.(makeProject)
	moved.Site = c.Site(kindName, p.Dir())
	return moved
}
