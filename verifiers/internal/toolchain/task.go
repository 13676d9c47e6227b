package toolchain

import (
	"context"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/makefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/task"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Target returns p's part of the nearest target for a job that has one. It is not found where no target calls p's tools.
// The error says why a target that does cannot do its job, or names a task file that does not parse.
func Target(ctx context.Context, p Project, check Check, sandboxed bool) (command Command, found bool, err error) {
	for _, dir := range project.Upward(p.Dir()) {
		t, err := task.ForJob(p.Sources(), dir, check)
		if err != nil && dir == p.Dir() {
			return Command{}, false, err
		} else if err == nil && t.File != "" && task.Reaches(p.Sources(), t, p) {
			command, err = partOf(ctx, p, t, check, sandboxed)
			return command, err == nil, err
		}
	}
	return Command{}, false, nil
}

// Again returns p's part of the task that an earlier command ran, which may have been in another copy of the tree.
func Again(ctx context.Context, p Project, earlier Command, check Check, sandboxed bool) (Command, error) {
	t, err := p.Sources().Task(earlier.Task.Runner, earlier.Task.Home, earlier.Task.Name)
	switch {
	case t.File != "":
		return partOf(ctx, p, t, check, sandboxed)
	case err != nil:
		return Command{}, err
	case task.IsUsual(*earlier.Task, check):
		return p.Command(ctx, check, sandboxed)
	}
	return Command{}, verdict.NoCommand.Because("%s does not define %s", earlier.Task.File, earlier.Task.Name)
}

func partOf(ctx context.Context, p Project, t project.Task, check Check, sandboxed bool) (Command, error) {
	whole, err := task.Command(ctx, p.Sources(), t, check, sandboxed)
	if err != nil {
		return Command{}, err
	}
	at := slices.IndexFunc(whole.Parts, func(part project.Part) bool { return project.Same(part.Project, p) })
	if at < 0 {
		whole.Cleanup()
		return Command{}, verdict.OtherCommand.Because("`%s` has no part for %s that can run alone", whole.Line, p.Dir())
	}
	part := whole.Parts[at].Command
	part.Cleanup = whole.Cleanup
	return part, nil
}

// IsUsual reports whether a command's task would do the job even if no message named it.
func IsUsual(command Command, check Check) bool { return task.IsUsual(*command.Task, check) }

// Named is a script or target that a message names, as the project defines it.
type Named struct {
	// Command is how it runs, unless Err says why it cannot.
	Command
	Err   error
	Check Check
	// Extra is what the message gave it, which is never passed on.
	Extra []string
	// IsUsual is set where it would do the job even if no message named it, and OfPackage where it is a package's script.
	IsUsual, OfPackage bool
}

// FindNamed returns the tasks of a quoted command that do check or, with no check, are called name.
// near are the projects that the claim covers. The error names a task file that does not parse.
func FindNamed(ctx context.Context, src Source, quoted string, check Check, name, workDir string, near []Project, sandboxed bool) ([]Named, error) {
	c := project.NewCheckout(src, toolchains())
	visits, err := task.Named(c, quoted, check, name, folderOf(src.Root, workDir), lists.Map(near, Project.Dir))
	if err != nil {
		return nil, err
	}
	return lists.Map(visits, func(v project.Visit) Named {
		n := Named{Check: check, Extra: v.Extra, IsUsual: task.IsUsual(v.Task, check), OfPackage: v.Runner.OfPackage}
		if check == "" {
			r := c.Read(v.Home)
			// The output of one that runs tests is read as theirs.
			if r.AddTask(v.Task, nil); slices.ContainsFunc(r.Calls, func(call project.Call) bool { return call.Tool != "" && runsTests(call) || IsTestRunner(call.Tool) }) {
				n.Check = Test
			} else {
				n.Check = Typecheck
			}
		}
		if n.Command, n.Err = task.Command(ctx, c, v.Task, n.Check, sandboxed); n.Err != nil {
			n.Risk = task.Risk(c, v.Task)
		}
		return n
	}), nil
}

// Holder returns the project that ran a task, in another copy of the tree. It may be one that only a task calls for.
func Holder(src Source, p Project) (Project, bool) {
	if found, ok := At(src, p.Toolchain(), p.Dir()); ok || !kindOf(p.Toolchain()).Fallback {
		return found, ok
	}
	return makefile.Moved(p, project.NewCheckout(src, toolchains())), true
}
