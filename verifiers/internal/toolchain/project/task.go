package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// Runner is a program that runs the tasks of a file: make, just, or a package manager.
type Runner struct {
	Name string
	// Files are the names that its file may have. With Upward it also looks in the folders above.
	Files  []string
	Upward bool
	// OfPackage is set where the file is a manifest, whose own project knows its scripts for the jobs.
	OfPackage bool
	// Lookup returns a task as the runner finds it in dir, with no File if there is none. An error names a file that
	// does not parse, and may come with what could be read.
	Lookup func(c *Checkout, dir, name string) (Task, error)
	// Start returns what a person types to run a task, and the same with the options that keep it from being skipped.
	Start func(c *Checkout, t Task) (typed, args []string)
	// InImage reports whether a toolchain's container has the runner.
	InImage func(k Kind) bool
}

// Task is a script, target or recipe in a checkout. Its folders are relative to the root, Dir too.
type Task struct {
	manifest.Task
	Runner *Runner
	// File defines it, and Home is where its runner is started.
	File, Home string
	// Path are the folders that it puts ahead of PATH, and Requires the files without which its runner gives up.
	Path, Requires []string
}

// Task looks a task up. A name that is not defined gives one with no File.
func (c *Checkout) Task(runner *Runner, dir, name string) (Task, error) {
	if runner.Upward {
		dir = cmp.Or(c.homeOf(runner, dir), dir)
	}
	t, err := runner.Lookup(c, dir, name)
	t.Runner, t.Home, t.Dir = runner, dir, path.Join(dir, t.Dir)
	return t, err
}

func (c *Checkout) homeOf(runner *Runner, dir string) string {
	for _, above := range Upward(dir) {
		if c.First(above, runner.Files...) != "" {
			return above
		}
	}
	return ""
}

// Visit is a task that a shell line reaches. IsNamed is set where the line itself names it, and Extra is what it gives it.
type Visit struct {
	Task
	IsNamed bool
	Extra   []string
}

// AddTasks follows the tasks that a call of their runner names. Words after one that takes arguments are added to extra.
func (r *Scripts) AddTasks(runner *Runner, dir string, names []string, extra ...string) {
	for i, name := range names {
		t, err := r.Task(runner, dir, name)
		if r.Broken = cmp.Or(r.Broken, err); t.File == "" {
			r.Tell("calls `%s %s`, which is not defined", runner.Name, name)
			continue
		}
		if t.TakesArgs {
			r.AddTask(t, slices.Concat(names[i+1:], extra))
			return
		}
		r.AddTask(t, extra)
	}
}

// AddTask follows a task, with those that run before and after it.
func (r *Scripts) AddTask(t Task, extra []string) {
	if r.relayed++; !r.Once("task " + t.Home + " " + t.File + " " + t.Name) {
		return
	}
	r.Tasks = append(r.Tasks, Visit{t, r.depth == 0, extra})
	outer := r.task
	r.depth, r.task = r.depth+1, t.Name
	defer func() { r.depth, r.task = r.depth-1, outer }()
	if r.depth > maxDepth {
		r.Tell("calls tasks without end")
		return
	}
	follow := func(names []string) {
		for _, name := range names {
			if other, _ := r.Task(t.Runner, t.Home, name); other.File != "" {
				r.AddTask(other, nil)
			} else if t.Runner.Upward { // only make's prerequisites may be files
				r.Tell("needs `%s`, which is not defined", name)
			}
		}
	}
	follow(t.Needs)
	for _, line := range t.Lines {
		r.AddLine(t.Dir, line)
	}
	for _, line := range t.Hidden {
		if r.ReadsHidden && r.Once("hidden "+t.Dir+" "+line) {
			r.AddLine(t.Dir, line)
		}
	}
	follow(t.After)
}

// Between returns the path from one folder of the checkout to another.
func Between(from, to string) string {
	way, _ := filepath.Rel(filepath.FromSlash(from), filepath.FromSlash(to))
	return cmp.Or(filepath.ToSlash(way), ".")
}
