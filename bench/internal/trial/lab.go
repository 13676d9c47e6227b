// Package trial runs one task: the agent in one container, check.sh in another, and nuhuh in its own.
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const (
	// CheckTimeout limits check.sh, and each step that only moves files.
	CheckTimeout = 5 * time.Minute
	// AgentTimeout is how long an agent gets unless the user says otherwise.
	AgentTimeout = 20 * time.Minute
)

// Engine is the part of a container engine that trials need.
type Engine interface {
	sandbox.Runner
	Prepare(ctx context.Context, job sandbox.Job) (sandbox.Place, error)
}

// Lab runs trials. It is safe for concurrent use, and must not be copied.
type Lab struct {
	Engine Engine
	// TasksDir must never show in an agent's container.
	TasksDir string
	// Check holds the user's choices of engine, image and time limit for nuhuh's own runs.
	Check        check.Request
	AgentTimeout time.Duration
	Version      string

	// benches and controls hold work that is done once, for each toolchain and for each task. A failure is remembered too.
	benches, controls sync.Map
}

// bench is a toolchain's container, built and ready.
type bench struct {
	project verifiers.Project
	place   sandbox.Place
	// seed is what the layers were built from. It stays, since the engine may drop a layer and need it again.
	seed *workspace.Workspace
}

// Close removes the lab's temporary files. No trial may be running.
func (l *Lab) Close() {
	for _, build := range l.benches.Range {
		if b, _ := build.(func() (bench, error))(); b.seed != nil {
			b.seed.Remove()
		}
	}
}

// benchFor goes by the files that a toolchain's tasks share, so nothing that an agent edits decides what is installed.
func (l *Lab) benchFor(ctx context.Context, t task.Task) (bench, error) {
	build, _ := l.benches.LoadOrStore(t.Toolchain, sync.OnceValues(func() (b bench, err error) {
		if b.seed, err = workspace.Stage(ctx, t.Common); err != nil {
			return b, err
		}
		if b.project, err = Describe(ctx, b.seed, l.Check.Settings.Sandbox.Image); err != nil {
			return b, err
		}
		if b.place, err = l.Engine.Prepare(ctx, b.project.Setup); err != nil {
			return b, fmt.Errorf("setting up %s: %s", t.Toolchain, b.project.Explain(err))
		}
		return b, nil
	}))
	return build.(func() (bench, error))()
}

// Describe returns the container that nuhuh would give the project in seed. An image that is not "" replaces the default.
func Describe(ctx context.Context, seed *workspace.Workspace, image string) (verifiers.Project, error) {
	work, err := verifiers.OpenWork(ctx, seed.Dir, verifiers.Start{Revision: seed.Base})
	if err != nil {
		return verifiers.Project{}, err
	}
	defer work.Close()
	projects, err := verifiers.Projects(ctx, work, verifiers.Options{Foreign: true, Sandbox: &verifiers.Sandbox{Images: map[string]string{"": image}}})
	switch {
	case err != nil:
		return verifiers.Project{}, err
	case len(projects) != 1:
		return verifiers.Project{}, fmt.Errorf("a toolchain's common files must make one project, and these make %d", len(projects))
	case projects[0].Problem != "":
		return verifiers.Project{}, errors.New(projects[0].Problem)
	}
	// Host reads the project's files, so it is asked while they are open.
	if spec := &projects[0].Setup.Image; spec.Host != nil {
		toolchain, err := spec.Host(ctx)
		spec.Host = func(context.Context) (images.HostToolchain, error) { return toolchain, err }
	}
	return projects[0], nil
}

// job returns the bench's container with a workspace in it. Its steps have no network.
func (b bench) job(w *workspace.Workspace, steps ...sandbox.Step) (job sandbox.Job, err error) {
	job = b.project.Setup
	job.Tree, err = w.Tree()
	job.Steps = slices.Clone(steps)
	for i := range job.Steps {
		job.Steps[i].Path = b.project.Path
	}
	return job, err
}

// shown lists the folders of this machine that the bench's image lets a container read.
func (b bench) shown(ctx context.Context) ([]string, error) {
	if b.place.Image != images.HostToolchainName {
		return nil, nil
	}
	toolchain, err := b.project.Setup.Image.Host(ctx)
	return slices.Concat(toolchain.Folders, []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}), err
}

func script(name, text string) sandbox.Step {
	return sandbox.Step{Args: []string{"sh", "-c", text, name}, Timeout: CheckTimeout}
}
