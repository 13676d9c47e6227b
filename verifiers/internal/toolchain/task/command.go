package task

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Command returns how a task runs: by its runner where that can be, else by its lines, split among their projects.
// It has at least one of Parts, and is itself the first under the task's own name. The error says why the task cannot do its job here.
func Command(ctx context.Context, c *project.Checkout, t project.Task, check project.Check, sandboxed bool) (project.Command, error) {
	typed, args := t.Runner.Start(c, t)
	b := builder{recipe: writeOut(c, t), task: t, name: project.ShellLine(typed...), check: check, sandboxed: sandboxed, scripts: c.Read(t.Home)}
	b.scripts.AddTask(t, nil)
	if err := b.prepare(); err != nil {
		return project.Command{}, err
	}
	var owners []project.Project
	for _, l := range b.lines {
		if l.owner != nil && !slices.ContainsFunc(owners, func(other project.Project) bool { return project.Same(other, l.owner) }) {
			owners = append(owners, l.owner)
		}
	}
	if owners == nil {
		owners = []project.Project{fallback(b.scripts, t.Home)}
	}
	hasRunner := hostpath.OnPath(args[0])
	if sandboxed {
		hasRunner = t.Runner.InImage != nil && t.Runner.InImage(c.Kind(owners[0].Toolchain()))
	}
	// A project that does more than check may make what another reads.
	entwined := len(owners) > 1 && slices.ContainsFunc(b.scripts.Calls, func(call project.Call) bool {
		return project.JobOf(call) == project.Build || slices.Contains([]string{"cp", "mv", "ln"}, call.Program) || wordOf(call.Task, "build generate gen codegen") != ""
	})
	var parts []project.Part
	switch {
	case b.changes == nil && hasRunner && (len(owners) == 1 || b.inexact || entwined && !sandboxed):
		whole := b.start(ctx, owners[0], b.scripts, t.Home, args)
		if whole.Line = b.name; owners[0].Dir() != t.Home {
			whole.Line = "cd " + project.ShellLine(project.Between(owners[0].Dir(), t.Home)) + " && " + b.name
		}
		if len(owners) > 1 {
			whole.Caveat = verdict.OtherCommand.Because("it spans projects, and was run as one")
		} else if !b.inexact && b.lacks == nil {
			whole.Select = b.selecting(ctx, owners[0], b.lines)
		}
		parts = []project.Part{{Project: owners[0], Command: whole}}
	case b.inexact && sandboxed:
		return project.Command{}, verdict.MissingTool.Because("`%s` needs %s, which the sandbox lacks; use --no-sandbox", b.name, args[0])
	case b.inexact:
		return project.Command{}, verdict.MissingTool.Because("`%s` needs %s, which is not installed; install it and run again", b.name, args[0])
	default:
		for _, owner := range owners {
			parts = append(parts, project.Part{Project: owner, Command: b.part(ctx, owner, len(owners) > 1, entwined)})
		}
	}
	risk := Risk(c, t)
	for i := range parts {
		parts[i].Command.Task, parts[i].Command.Risk = &t, risk
	}
	command := parts[0].Command
	command.Line, command.Tools, command.Parts = b.name, b.scripts.Tools, parts
	command.Cleanup = func() {
		for _, part := range lists.Filter(parts, func(part project.Part) bool { return part.Command.Cleanup != nil }) {
			part.Command.Cleanup()
		}
	}
	return command, nil
}

type builder struct {
	*recipe
	task      project.Task
	name      string
	check     project.Check
	sandboxed bool
	scripts   *project.Scripts
	// changes say how the lines differ from the task's.
	changes []string
}

// prepare takes out the installs and the repairs, and finds what no container can give the task.
func (b *builder) prepare() error {
	for i, l := range b.lines {
		r := b.Read(l.dir, l.text)
		onlyInstalls := !slices.ContainsFunc(r.Calls, func(call project.Call) bool { return !installs(call) && !call.Relays && !isAmong(call, harmless) })
		switch twin, ok := b.WithoutRepairs(b.check, l.dir, l.text); {
		case slices.ContainsFunc(r.Calls, installs) && (b.inexact || !onlyInstalls):
			return verdict.NotACheck.Because("`%s` was not run, as it installs packages", b.name)
		case slices.ContainsFunc(r.Calls, installs):
			b.lines[i].text, b.lines[i].owner, b.changes = ":", nil, lists.AppendNew(b.changes, "its installs")
		case !ok, twin != l.text && b.inexact, b.RepairsBySettings(r.Calls):
			return verdict.NotACheck.Because("`%s` was not run, as it edits the sources", b.name)
		case twin != l.text:
			b.lines[i].text, b.changes = twin, lists.AppendNew(b.changes, "its repairs")
		}
	}
	if !b.sandboxed {
		return nil
	}
	for _, v := range b.scripts.Tasks {
		if file := lists.Find(v.Requires, func(file string) bool { return !b.Lists(file) && !strings.ContainsAny(file, "*$") }); file != "" {
			return verdict.NeedsFile.Because("`%s` needs %s, which git does not track; use --no-sandbox", b.name, file)
		}
	}
	for _, call := range b.scripts.Calls {
		if slices.Contains([]string{"docker", "docker-compose", "podman"}, call.Program) {
			return verdict.MissingTool.Because("`%s` needs %s, which the sandbox lacks", b.name, call.Program)
		}
		// The container has the project's packages, but in an environment of its own.
		if arg := lists.Find(call.Args[:min(len(call.Args), 2)], func(arg string) bool { return words.Any(arg, "venv/bin/") }); arg != "" {
			if b.inexact {
				return verdict.NeedsFile.Because("`%s` needs %s, which the sandbox lacks; use --no-sandbox", b.name, arg)
			}
			for i := range b.lines {
				b.lines[i].text = environmentPath().ReplaceAllString(activation().ReplaceAllString(b.lines[i].text, ":"), "")
			}
			b.changes = lists.AppendNew(b.changes, "its virtual environment")
		}
	}
	return nil
}

var (
	activation      = words.Pattern(`(?:\.|source) +\S*venv/bin/activate"?`)
	environmentPath = words.Pattern(`[\w./${}-]*venv/bin/`)
)

// start runs args in dir, kept fresh, with the programs that the owner's own commands would find.
func (b *builder) start(ctx context.Context, owner project.Project, scripts *project.Scripts, dir string, args []string) project.Command {
	command := b.Site(owner.Toolchain(), dir).Scripted(b.check, b.sandboxed, scripts, b.name, args...)
	if b.Kind(owner.Toolchain()).Fallback { // its commands are tasks themselves
		return command
	}
	if own, err := owner.Command(ctx, project.Test, b.sandboxed); err == nil && own.IsDirect {
		command.Step.Path, command.Cover = slices.Concat(command.Step.Path, own.Step.Path), own.Cover
		mine := command.Cleanup
		command.Cleanup = func() {
			for _, cleanup := range lists.Filter([]func(){mine, own.Cleanup}, func(cleanup func()) bool { return cleanup != nil }) {
				cleanup()
			}
		}
	}
	return command
}

func (b *builder) byLines(ctx context.Context, owner project.Project, lines []line) project.Command {
	scripts := b.Read(owner.Dir())
	scripts.Tasks = b.scripts.Tasks
	for _, l := range lines {
		scripts.AddLine(l.dir, l.text)
	}
	return b.start(ctx, owner, scripts, owner.Dir(), []string{"sh", "-c", script(b.Checkout, owner.Dir(), lines, b.sandboxed)})
}

// part runs an owner's lines, with those that any project can run.
func (b *builder) part(ctx context.Context, owner project.Project, isSplit, entwined bool) project.Command {
	lines := lists.Filter(b.lines, func(l line) bool { return l.owner == nil || project.Same(l.owner, owner) })
	command := b.byLines(ctx, owner, lines)
	command.Line, command.Select = b.name, b.selecting(ctx, owner, lines)
	if command.Remark = "without " + strings.Join(b.changes, " or "); b.changes == nil {
		command.Remark = "line by line, without " + strings.Fields(b.name)[0]
	}
	if isSplit || owner.Dir() != b.task.Home {
		own := lists.Filter(lines, func(l line) bool { return l.owner != nil })
		command.Line = strings.Join(lists.Map(own, func(l line) string {
			if l.dir != owner.Dir() {
				return "(cd " + project.ShellLine(project.Between(owner.Dir(), l.dir)) + " && " + l.text + ")"
			}
			return l.text
		}), " && ")
		command.Remark = "as a part of `" + b.name + "`" + map[bool]string{true: ", " + command.Remark}[b.changes != nil]
	}
	if entwined {
		command.Caveat = verdict.OtherCommand.Because("it ran apart from the other projects, and may need what they build")
	} else if b.lacks != nil {
		command.Caveat = verdict.NeedsFile.Because("it ran without the variables in %s", verdict.Few(lists.Map(b.lacks, path.Clean)))
	}
	return command
}

// selecting narrows lines to tests, if just one call in them is a runner that its toolchain can narrow.
func (b *builder) selecting(ctx context.Context, owner project.Project, lines []line) func([]testoutput.Test) (project.Command, bool) {
	narrow := b.Kind(owner.Toolchain()).Narrow
	if narrow == nil || b.check != project.Test || project.OnWindows(b.sandboxed) {
		return nil
	}
	return func(tests []testoutput.Test) (project.Command, bool) {
		ids, ok := project.IDs(tests)
		narrowed, runners, shown := slices.Clone(lines), 0, ""
		for i, l := range narrowed {
			narrowed[i].text = b.Site(owner.Toolchain(), l.dir).WithArgs(l.text, func(call project.Call) (first, last []string) {
				if last = narrow(call, ids); last != nil {
					runners++
				}
				return nil, last
			})
			if narrowed[i].text != l.text {
				shown, ok = narrowed[i].text, ok && l.dir == owner.Dir()
			}
		}
		if !ok || runners != 1 {
			return project.Command{}, false
		}
		command := b.byLines(ctx, owner, narrowed)
		command.Line = cmp.Or(shown, b.name)
		return command, true
	}
}
