// Package project is what the toolchains share: the questions that a project answers, and the means
// to read a checkout, follow scripts, build layers and explain red runs. It names no toolchain.
package project

import (
	"context"
	"io"
	"io/fs"
	"path"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Check is one of the jobs that a project can be asked to do.
type Check string

// The checks, named as in the configuration.
const (
	Build     Check = "build"
	Typecheck Check = "typecheck"
	Lint      Check = "lint"
	Format    Check = "format"
	Test      Check = "test"
)

// AllChecks lists the checks.
func AllChecks() []Check { return []Check{Test, Build, Lint, Typecheck, Format} }

// Source is a checkout: the working tree, or a copy of the base.
type Source struct {
	// Root is absolute.
	Root string
	// FS reads under Root and cannot leave it.
	FS fs.FS
	// Files are the tracked and the untracked but not ignored files, sorted and slash-separated.
	Files []string
	// Installed, if set, is where a copy of the base looks for what is installed in the working tree, so that both get the same versions.
	Installed fs.FS
	// Revision is the base commit, or "". Caches of the project's own compiled code are renewed when it moves.
	Revision string
	// Workflows, if set, gives the CI that counts in place of the one in Files.
	Workflows func() Workflows
}

// Project is a folder that one toolchain runs. A workspace is one project.
type Project interface {
	// Toolchain is the Name of its Kind.
	Toolchain() string
	// Dir is relative to the source's root, which is ".".
	Dir() string
	// Sources is the checkout that it was found in.
	Sources() *Checkout
	// HasSuite is false for a manifest that is only tooling. A broken one may have a suite.
	HasSuite() bool
	// Command returns the project's own way to do check. The error is a *verdict.Cause,
	// with the code verdict.NoCommand when the project simply has no such job.
	Command(ctx context.Context, check Check, sandboxed bool) (Command, error)
	// Configured returns a shell line of the user's as a command for check. dir is relative to the source's root.
	Configured(check Check, line, dir string, sandboxed bool) Command
	// Environment returns what a container needs to do checks. The error is a *verdict.Cause.
	Environment(ctx context.Context, checks []Check, trust Trust) (Environment, error)
	// Obstacle reads the end of a red run's output, or of a failed fetch's. It returns
	// the cause if the machine is to blame, and nil if the project may be.
	Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause
}

// Same reports whether a and b are one project. Nil is none.
func Same(a, b Project) bool {
	return a != nil && b != nil && a.Dir() == b.Dir() && a.Toolchain() == b.Toolchain()
}

// Site is what every project has: a toolchain, and a folder in a checkout.
type Site struct {
	*Checkout
	toolchain, dir string
}

// Site places a project.
func (c *Checkout) Site(toolchain, dir string) Site { return Site{c, toolchain, dir} }

// Toolchain implements Project.
func (s Site) Toolchain() string { return s.toolchain }

// Sources implements Project.
func (s Site) Sources() *Checkout { return s.Checkout }

// Dir implements Project.
func (s Site) Dir() string { return s.dir }

// File returns the path, from the root, of a name in the project's folder.
func (s Site) File(name string) string { return path.Join(s.dir, name) }

// Where names the project's folder in a sentence.
func (s Site) Where() string {
	if s.dir == "." {
		return "the project's root"
	}
	return s.dir
}

// Command is a check, ready to run but for its timeout and output.
type Command struct {
	Step sandbox.Step
	// Line is what a person would type to do the same, such as "npm test".
	Line string
	// Tools are the programs that it ends up running, named as in patterns.Run.Tool.
	Tools []string
	// Calls are the commands that it ends up running. IsDirect is set where nuhuh calls a tool itself, and so may add options.
	Calls    []Call
	IsDirect bool
	BesideCI
	// Supplies are layers that install a tool for it. They need nothing of the project's.
	Supplies []sandbox.Layer
	// Task is the script or target that it runs, if it was chosen as one. Parts are its pieces, one for each project that it spans.
	Task  *Task
	Parts []Part
	// IsNamed is set where a message named the task.
	IsNamed bool
	// Risk is set where the task is not known to be only a check.
	Risk *verdict.Cause
	// Remark says how it differs from what Line would do, as in "without its installs".
	Remark string
	// Caveat says why it may be red where the project's own way is green. Only a regression then counts.
	Caveat *verdict.Cause
	// Cleanup, if set, removes what was written for the step on the host.
	Cleanup func()
	// Readable is set where the step prints machine output. It turns that into what a person would have seen.
	Readable func(io.Writer) io.WriteCloser
	// Select, if set, returns the command narrowed to tests, or false where it cannot be. It may still run others of
	// the same name or parent, and fail a coverage floor, so the tests' own results count and not its exit code.
	Select func(tests []testoutput.Test) (Command, bool)
	// Cover, if set, returns the command with coverage on. It prints a table, or writes a Go profile at report,
	// and writes nothing else but to paths that begin so.
	Cover func(report string) (Command, bool)
	// Summarises is set where the runner always closes with a summary that nuhuh reads.
	Summarises bool
}

// Part is a piece of a task, and the project that runs it.
type Part struct {
	Project Project
	Command Command
}

// Trust says what of the user's may enter a fetch container.
type Trust struct {
	// Credentials allows the user's registry credentials. Registry, proxy and CA settings always enter.
	Credentials bool
	// Variables names host variables that the project's own registry settings may refer to even without Credentials.
	Variables []string
}

// Environment is a project's container.
type Environment struct {
	Image  images.Spec
	Layers []sandbox.Layer
	// Env and Path apply to every step of the job, a configured command's too.
	Env  []string
	Path []string
	// Setup steps run in the job's own container, before the checks. One that fails makes them unverifiable.
	Setup []sandbox.Step
	// Prepare steps follow them, unless the container has the network.
	Prepare []Preparation
	// Added are files that the steps need in the tree, such as a lockfile that git ignores.
	Added map[string][]byte
}
