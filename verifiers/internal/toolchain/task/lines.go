package task

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// line is shell that a task runs in dir.
type line struct {
	dir, text string
	task      project.Task
	// owner is the project whose tools it needs, or nil for a line that any can run.
	owner project.Project
}

// recipe is a task written out, with the tasks that it calls in their places.
type recipe struct {
	*project.Checkout
	lines []line
	// inexact is set where only the runner can run it.
	inexact bool
	// lacks are the files of variables that the lines go without.
	lacks []string
	seen  map[string]bool
}

func writeOut(c *project.Checkout, t project.Task) *recipe {
	r := &recipe{Checkout: c, seen: map[string]bool{}}
	r.add(t, nil)
	for i := range r.lines {
		r.lines[i].owner = ownerOf(c, r.lines[i])
	}
	return r
}

func (r *recipe) add(t project.Task, inherited []string) {
	const maxTasks = 500
	key := t.File + " " + t.Name
	if r.inexact = r.inexact || t.Inexact || t.Untold != "" || len(r.seen) > maxTasks; t.File == "" || r.seen[key] || len(r.seen) > maxTasks {
		return
	}
	r.seen[key] = true
	var loaded []string
	for _, file := range project.In(t.Home, t.Dotenv...) {
		if !r.Lists(file) && r.OnDisk(file) {
			r.lacks = lists.AppendNew(r.lacks, file)
		} else if r.Has(file) {
			for _, entry := range lists.Filter(envfile.Parse(r.Text(file)), func(entry envfile.Entry) bool { return !entry.Commented }) {
				loaded = append(loaded, project.ShellLine(entry.Key+"="+entry.Value))
			}
		}
	}
	t.Exports = slices.Concat(inherited, loaded, t.Exports)
	others := func(names []string) {
		for _, name := range names {
			other, _ := r.Task(t.Runner, t.Home, name)
			r.inexact = r.inexact || other.File == "" && !r.OnDisk(path.Join(t.Home, name))
			r.add(other, t.Exports)
		}
	}
	others(t.Needs)
	for _, text := range t.Lines {
		for _, link := range manifest.Chain(text) {
			dir, called := path.Join(t.Dir, link.Dir), r.Read(t.Dir)
			called.AddCall(dir, link.Args)
			named := lists.Filter(called.Tasks, func(v project.Visit) bool { return v.IsNamed })
			// A package manager is in its project's container, and knows more than its scripts' lines.
			if named == nil || named[0].Runner.OfPackage || named[0].Runner.Name != called.Calls[0].Program || named[0].Extra != nil {
				r.lines = append(r.lines, line{dir: dir, text: link.Text, task: t})
				continue
			}
			for _, name := range link.Args {
				if other, _ := r.Task(named[0].Runner, named[0].Home, name); other.File != "" {
					named = append(named, project.Visit{Task: other})
				}
			}
			for _, v := range named {
				r.add(v.Task, t.Exports)
			}
		}
	}
	others(t.After)
}

// ownerOf finds the project of the first toolchain that a line calls, or else the one that it runs in.
func ownerOf(c *project.Checkout, l line) project.Project {
	r := c.Read(l.dir, l.text)
	calls := lists.Filter(r.Calls, func(call project.Call) bool {
		return call.Tool != "" && !isAmong(call, harmless+writers) || installs(call) || isAmong(call, " grep diff cmp test [ exit false ")
	})
	if calls == nil {
		return nil
	}
	kinds := lists.Filter(c.Kinds, func(k project.Kind) bool {
		return r.Uses(k.Programs) || l.task.Runner.OfPackage && slices.Contains(k.Runners, l.task.Runner)
	})
	slices.SortStableFunc(kinds, func(a, b project.Kind) int {
		rank := func(k project.Kind) int {
			return map[bool]int{false: 1}[slices.ContainsFunc(calls, func(call project.Call) bool { return slices.Contains(k.Programs, call.Program) })]
		}
		return rank(a) - rank(b)
	})
	// The tool's own folder is the script's, as in "npm --prefix web test", or one that it is given, as in "pytest api".
	dirs := lists.Filter(project.In(calls[0].Dir, project.Operands(calls[0].Args[1:])...), func(name string) bool { return c.Lists(name) || len(c.Under(name)) > 0 })
	if dirs = append(dirs, calls[0].Dir); r.FansOut {
		dirs = []string{l.dir}
	} else if len(dirs) > 2 || r.Tasks != nil {
		dirs = append([]string{calls[0].Dir}, dirs...)
	}
	if kinds == nil {
		kinds = lists.Filter(c.Kinds, func(k project.Kind) bool { return !k.Fallback })
	} else {
		kinds = kinds[:1]
	}
	for _, dir := range dirs {
		for _, above := range project.Upward(project.OutsideFixtures(dir)) {
			found := slices.Concat(lists.Map(kinds, func(k project.Kind) []project.Project { return k.Find(c, above) })...)
			if i := slices.IndexFunc(found, project.Project.HasSuite); found != nil {
				return found[max(i, 0)]
			}
		}
	}
	return fallback(r, l.task.Home)
}

// fallback returns dir as the project of scripts that no manifest stands for.
func fallback(scripts *project.Scripts, dir string) project.Project {
	return lists.Find(scripts.Kinds, func(k project.Kind) bool { return k.Fallback }).ForScripts(scripts, dir)
}

// script has a shell in dir run lines as their runner would, and stop at the first that fails.
func script(c *project.Checkout, dir string, lines []line, sandboxed bool) string {
	var text strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&text, `(cd %s && export %s="$PWD"`, project.ShellLine("./"+project.Between(dir, l.task.Dir)), strings.Trim(manifest.Here, "${}"))
		for _, folder := range l.task.Path {
			fmt.Fprintf(&text, ` && export PATH=%s:"$PATH"`, project.ShellLine(c.Located(folder, sandboxed)))
		}
		for _, export := range l.task.Exports {
			text.WriteString(" && export " + export)
		}
		shell := l.task.Shell
		if shell == nil {
			shell = []string{"sh", "-c"}
		}
		fmt.Fprintf(&text, " && cd %s && exec %s %s) || exit\n", project.ShellLine("./"+project.Between(l.task.Dir, l.dir)), project.ShellLine(shell...), project.ShellLine(l.text))
	}
	return text.String()
}

// Reaches reports whether a task has a line for p.
func Reaches(c *project.Checkout, t project.Task, p project.Project) bool {
	return slices.ContainsFunc(writeOut(c, t).lines, func(l line) bool { return project.Same(l.owner, p) })
}
