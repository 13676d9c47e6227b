package makefile

import (
	"cmp"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func taskfileNames() []string {
	return []string{"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"}
}

func taskRunner() *project.Runner {
	return &project.Runner{
		Name: "task", Files: taskfileNames(), Upward: true,
		Lookup: func(c *project.Checkout, dir, name string) (project.Task, error) {
			return taskfile{c, dir, c.First(dir, taskfileNames()...), ".", "", nil}.task(cmp.Or(name, "default"))
		},
		Start: func(_ *project.Checkout, t project.Task) (typed, args []string) {
			return []string{"task", t.Name}, []string{"task", "--force", "--exit-code", t.Name}
		},
	}
}

// taskfile is the Taskfile in home, or one that it includes under prefix to run in dir, after the tables in outer.
type taskfile struct {
	*project.Checkout
	home, file, dir, prefix string
	outer                   []project.Table
}

func (f taskfile) task(name string) (project.Task, error) {
	whole, err := f.Manifest(f.file)
	tasks := whole.Sub("tasks")
	if name = aliased(tasks, name, "aliases"); tasks[name] != nil {
		task := project.AsTable(tasks[name])
		if task == nil {
			task = project.Table{"cmds": tasks[name]}
		}
		return f.read(name, task, append(f.outer, whole, task)), nil
	}
	space, rest, _ := strings.Cut(name, ":")
	includes := whole.Sub("includes")
	if space = aliased(includes, space, "aliases"); includes[space] == nil {
		return project.Task{}, err
	}
	include := project.AsTable(includes[space])
	given := path.Join(path.Dir(f.file), cmp.Or(include.Text("taskfile"), scalar(includes[space])))
	file := cmp.Or(f.First(given, taskfileNames()...), given)
	return taskfile{f.Checkout, f.home, file, path.Join(f.dir, include.Text("dir")), f.prefix + space + ":", append(f.outer, whole, include)}.task(cmp.Or(rest, "default"))
}

// read takes the variables of scopes, of which the last is the task.
func (f taskfile) read(name string, task project.Table, scopes []project.Table) (t project.Task) {
	t.Name, t.File, t.Shell = f.prefix+name, f.file, []string{"bash", "-ec"}
	values := map[string]string{".CLI_ARGS": "", ".TASK": t.Name, "exeExt": "", ".ROOT_DIR": project.Between(f.dir, "."), ".TASKFILE_DIR": project.Between(path.Join(f.home, f.dir), path.Dir(f.file))}
	t.Dir = path.Join(f.dir, manifest.AsShell(filled(task.Text("dir"), values)))
	for _, folder := range []string{".ROOT_DIR", ".TASKFILE_DIR"} {
		values[folder] = manifest.Late(manifest.Here) + "/" + project.Between(t.Dir, path.Join(f.dir, values[folder]))
	}
	value := func(written any) string {
		if command := filled(project.AsTable(written).Text("sh"), values); command != "" {
			t.Hidden = append(t.Hidden, manifest.AsShell(command))
			return manifest.Late("$( " + command + " )")
		}
		return filled(scalar(written), values)
	}
	for _, scope := range scopes {
		// The order of the variables is lost, so those that name others come last.
		for _, refers := range []bool{false, true, true} {
			for _, key := range scope.Sub("vars").Keys() {
				if written := scope.Sub("vars")[key]; strings.Contains(scalar(written)+project.AsTable(written).Text("sh"), "{{") == refers {
					values["."+key] = value(written)
				}
			}
		}
		for _, key := range scope.Sub("env").Keys() {
			t.Export(key, value(scope.Sub("env")[key]))
		}
		t.Dotenv = append(t.Dotenv, scope.Texts("dotenv")...)
		if options := scope.Texts("set"); options != nil {
			t.Shell = append(append([]string{"bash"}, strings.Fields("-o "+strings.Join(options, " -o "))...), "-ec")
		}
	}
	called := func(step any) string {
		t.Inexact = t.Inexact || project.AsTable(step)["for"] != nil
		other := cmp.Or(project.AsTable(step).Text("task"), scalar(step))
		if project.AsTable(step)["vars"] != nil {
			t.Untold = "gives variables to `" + other + "`"
		}
		if fromRoot, is := strings.CutPrefix(other, ":"); is {
			return fromRoot
		}
		return f.prefix + other
	}
	t.Needs = lists.Map(task.Values("deps"), called)
	for _, condition := range task.Values("preconditions", "status", "if") {
		t.Hidden = append(t.Hidden, manifest.AsShell(filled(cmp.Or(project.AsTable(condition).Text("sh"), scalar(condition)), values)))
	}
	if t.Inexact = t.Inexact || task["if"] != nil || task["platforms"] != nil; task["prompt"] != nil || strings.Contains(t.Dir, "$") {
		t.Untold = "asks before it runs, or has a folder that only task can work out"
	}
	for _, step := range task.Values("cmds", "cmd") {
		table := project.AsTable(step)
		line := cmp.Or(table.Text("cmd"), table.Text("defer"), scalar(step))
		if other := cmp.Or(table.Text("task"), table.Text("defer.task")); other != "" {
			line = project.ShellLine("task", "--dir", project.Between(t.Dir, "."), called(project.Table{"task": other, "vars": table["vars"]}))
		}
		if line = filled(line, values); table["defer"] != nil {
			t.Hidden = append(t.Hidden, manifest.AsShell(line)) // it only tidies up
			continue
		}
		t.Inexact = t.Inexact || table["for"] != nil || table["if"] != nil || table["platforms"] != nil
		t.AddLine(line, table["ignore_error"] == true || task["ignore_error"] == true)
	}
	return t
}
