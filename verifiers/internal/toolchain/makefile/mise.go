package makefile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// miseNames has first the file that wins.
func miseNames() []string {
	return []string{"mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"}
}

func miseRunner() *project.Runner {
	return &project.Runner{
		Name: "mise", Files: miseNames(), Upward: true, Lookup: miseTask,
		Start: func(_ *project.Checkout, t project.Task) (typed, args []string) {
			return []string{"mise", "run", t.Name}, []string{"mise", "run", "--force", t.Name}
		},
	}
}

var miseHeader = words.Pattern(`(?m)^#\s*(?:MISE|mise|\[MISE\]) (.*)`)

// miseTasks returns the settings in dir, and its tasks as tables that also have their "file".
func miseTasks(c *project.Checkout, dir string) (settings, tasks project.Table, err error) {
	settings, tasks = project.Table{}, project.Table{}
	add := func(file string, defined project.Table) {
		for name, value := range defined {
			task := project.Table{"run": value}
			if table := project.AsTable(value); table != nil {
				task = maps.Clone(table)
			}
			tasks[name], task["defined in"] = task, file
		}
	}
	for _, file := range slices.Backward(project.In(dir, miseNames()...)) {
		table, problem := c.Manifest(file)
		maps.Copy(settings, table)
		add(file, table.Sub("tasks"))
		err = cmp.Or(problem, err)
	}
	for _, folder := range project.In(dir, append(settings.Texts("task_config.includes"), "mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")...) {
		if path.Ext(folder) == ".toml" {
			add(folder, c.Settings(".", folder))
		}
		for _, file := range lists.Filter(c.Under(folder), c.Has) {
			header := lists.Map(miseHeader().FindAllStringSubmatch(c.Text(file), -1), func(match []string) string { return match[1] })
			task := project.Table{"file": project.Between(dir, file)}
			maps.Copy(task, project.Parse("header.toml", strings.Join(header, "\n")))
			name := strings.TrimSuffix(strings.TrimSuffix(project.Relative(folder, file), path.Ext(file)), "/_default")
			add(file, project.Table{strings.ReplaceAll(name, "/", ":"): task})
		}
	}
	return settings, tasks, err
}

func miseTask(c *project.Checkout, dir, name string) (t project.Task, err error) {
	settings, tasks, err := miseTasks(c, dir)
	name = aliased(tasks, cmp.Or(name, "default"), "alias")
	task := project.AsTable(tasks[name])
	if task == nil {
		return t, err
	}
	t.Name, t.File, t.TakesArgs, t.Shell = name, task.Text("defined in"), true, []string{"sh", "-ec"}
	values := map[string]string{"config_root": "."}
	t.Dir = manifest.AsShell(filled(cmp.Or(task.Text("dir"), settings.Text("task_config.dir")), values))
	values["config_root"] = manifest.Late(manifest.Here) + "/" + project.Between(path.Join(dir, t.Dir), dir)
	for key, value := range settings.Merged("vars") {
		values["vars."+key] = filled(fmt.Sprint(value), values)
	}
	for _, env := range append(settings.Tables("env"), task.Sub("env")) {
		for _, key := range env.Keys() {
			if value := env[key]; key == "_" {
				t.Dotenv = append(t.Dotenv, env.Texts("_.file")...)
				t.Path = project.In(dir, lists.Map(env.Texts("_.path"), func(folder string) string { return filled(folder, map[string]string{"config_root": "."}) })...)
				t.Hidden = append(t.Hidden, lists.Map(env.Texts("_.source"), func(file string) string { return "sh " + file })...)
				t.Inexact = t.Inexact || env.Get("_.source") != nil
			} else if value != false {
				values["env."+key] = filled(scalar(value), values)
				t.Export(key, values["env."+key])
			}
		}
	}
	matching := func(key string) (names []string) {
		for _, need := range task.Values(key) {
			pattern := cmp.Or(project.AsTable(need).Text("task"), fmt.Sprint(need))
			found := lists.Filter(tasks.Keys(), func(other string) bool { return other != name && project.MatchesGlobs([]string{pattern}, other) })
			if names = append(names, found...); found == nil {
				names = append(names, pattern)
			}
			t.Inexact = t.Inexact || project.AsTable(need) != nil
		}
		return names
	}
	t.Needs, t.After = matching("depends"), matching("depends_post")
	if t.UseShell(strings.Fields(task.Text("shell"))); task["confirm"] != nil {
		t.Untold = "asks before it runs"
	}
	for _, step := range task.Values("run") {
		line, isLine := step.(string)
		if !isLine {
			line = "mise run " + strings.Join(project.AsTable(step).Texts("task", "tasks"), " ::: ")
		}
		if line = strings.TrimSpace(filled(line, values)); strings.HasPrefix(line, "#!") {
			t.AddScript(line)
		} else {
			t.AddLine(line, false)
		}
	}
	if file := task.Text("file"); file != "" {
		t.AddLine(project.ShellLine("./"+project.Between(path.Join(dir, t.Dir), path.Join(dir, file))), false)
	}
	return t, err
}

// aliased returns the task that name is, or is an alias of.
func aliased(tasks project.Table, name, key string) string {
	if tasks[name] != nil {
		return name
	}
	return cmp.Or(lists.Find(tasks.Keys(), func(other string) bool { return slices.Contains(project.AsTable(tasks[other]).Texts(key), name) }), name)
}

func scalar(value any) string {
	if _, isList := value.([]any); isList || project.AsTable(value) != nil {
		return manifest.Unknown
	} else if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

var (
	template = words.Pattern(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	// orDefault matches Task's `.A | default "b"` and mise's `arg(name="a", default="b")`.
	orDefault = words.Pattern(`^(\S+)\s*\|\s*default\s+"([^"]*)"$|^(?:arg|option|get_env)\(.*default=["']([^"']*)["']\s*\)$`)
)

// filled puts values into the templates of mise and Task, as far as they only name one.
func filled(text string, values map[string]string) string {
	return template().ReplaceAllStringFunc(text, func(written string) string {
		name := strings.Trim(written, "{}- \t\n")
		if match := orDefault().FindStringSubmatch(name); match != nil {
			return cmp.Or(values[match[1]], match[2]+match[3])
		} else if value, known := values[name]; known && len(value) < 8<<10 {
			return value
		} else if words.HasPrefix(name, "%", "if ", "range ", "else") || strings.Contains(name, "exec(") {
			return "; " + manifest.Unknown // it may stand for whole commands
		}
		return manifest.Unknown
	})
}
