package toolchain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Request is what a command is wanted for.
type Request struct {
	Check Check
	// Stated is the claim. Its words only select among the project's tools, its CI's options and a fixed list.
	Stated                  patterns.Run
	Sandboxed, IsConfigured bool
	// Passed names the variables that the user gives the sandbox, which win over a workflow's.
	Passed []string
	// Plainly leaves out what the workflow would add, and NoServices the servers and their variables.
	Plainly, NoServices bool
	// LostServices names those to do without.
	LostServices []string
}

// Fit makes the command that was chosen for a check answer a claim: it edits no source, it runs the
// tool and the options that the claim quotes, and otherwise runs as in CI. err is why none was chosen.
func Fit(ctx context.Context, p Project, command Command, err error, r Request) (Command, error) {
	if cause, _ := errors.AsType[*verdict.Cause](err); err != nil && (cause == nil || cause.Code != verdict.NoCommand) {
		return command, err
	}
	site, own := siteOf(p), command.Calls
	if r.Check == Format && command.IsDirect && mainCall(own, Format, "").Tool == "" {
		return replace(command, Command{}), verdict.NoCommand.Because("the %s project in %s has no formatter that nuhuh knows; set commands.format in .nuhuh.toml", p.Toolchain(), site.Where())
	}
	tool := cmp.Or(r.Stated.Tool, mainCall(own, r.Check, "").Tool)
	asked, isQuoted := r.options(tool)
	has, _ := optionsOf(mainCall(own, r.Check, tool))
	differs := len(lacking(with(asked, matters, widens), has)) > 0 || slices.ContainsFunc(lacking(asked, has), option.isQuotable) ||
		isQuoted && slices.ContainsFunc(lacking(has, asked), option.isQuotable)
	isAmongOthers := r.Stated.Tool != "" && (!slices.Contains(command.Tools, tool) || len(command.Tools) > 1 && r.Check != Test && r.Check != Build)
	if !r.IsConfigured && tool != "" && (isAmongOthers || differs && !command.IsDirect || site.RepairsBySettings(own) && !command.IsDirect) {
		if direct, ok := r.calling(ctx, p, tool); ok {
			command, err = replace(command, direct), nil
		}
	}
	if err == nil && !r.IsConfigured {
		command, err = withoutRepairs(ctx, p, command, r)
	}
	if err != nil || r.Stated.Tool != "" && !slices.Contains(command.Tools, tool) {
		return command, err
	}

	if p, ok := p.(comparer); ok && r.Check == Test {
		if gap := p.Lacks(command.Calls, project.Empty(toolchains()).Read(".", r.Stated.Command).Calls); gap != nil {
			return replace(command, Command{}), gap
		}
	}
	tool = cmp.Or(mainCall(command.Calls, r.Check, r.Stated.Tool).Tool, tool)
	has, _ = optionsOf(mainCall(command.Calls, r.Check, tool))
	ci := ciFor(site, r.Check, tool, command)
	asked = lacking(asked, has)
	granted := lists.Filter(asked, func(o option) bool { return command.IsDirect && (o.isQuotable() || slices.Contains(ci.offered, o)) })
	refused := lists.Filter(lacking(asked, granted), func(o option) bool {
		return o.effect == matters || o.effect == widens || o.effect == loosens && (r.Check != Test || o.isQuotable() || o.name == "--no-default-features")
	})
	if len(refused) > 0 {
		return replace(command, Command{}), verdict.OtherCommand.Because("the claim is about a run with %s, which `%s` lacks and nuhuh does not take from a message; set commands.%s in .nuhuh.toml to run it so",
			lineOf(refused), command.Line, r.Check)
	}
	command = withOptions(command, granted)
	if eased := lacking(with(asked, loosens), granted); len(eased) > 0 && !r.Stated.Subset {
		command.Caveat = verdict.OtherCommand.Because("the claim is about a run with %s; set commands.test in .nuhuh.toml to run it so", lineOf(eased))
	}
	if r.IsConfigured {
		return command, nil
	}
	return ci.apply(command, r, isQuoted), nil
}

// comparer is a project that knows when the calls that a claim quotes run more tests than its own.
type comparer interface {
	Lacks(own, quoted []project.Call) *verdict.Cause
}

// caller is a project that can run a tool itself: the one that is named or, with none, its own for the check.
type caller interface {
	Calling(ctx context.Context, check Check, tool string, sandboxed bool) (Command, bool)
}

func (r Request) calling(ctx context.Context, p Project, tool string) (Command, bool) {
	if p, ok := p.(caller); ok {
		return p.Calling(ctx, r.Check, tool, r.Sandboxed)
	}
	return Command{}, false
}

func siteOf(p Project) project.Site { return p.Sources().Site(p.Toolchain(), p.Dir()) }

// IsFixture reports whether a file is test data or others' code.
func IsFixture(name string) bool { return project.OutsideFixtures(name) != name }

func replace(old, next Command) Command {
	if old.Cleanup != nil {
		old.Cleanup()
	}
	return next
}

// mainCall returns the first call that does check, of tool if one is given.
func mainCall(calls []project.Call, check Check, tool string) project.Call {
	return lists.Find(calls, func(call project.Call) bool {
		job := project.JobOf(call)
		return (tool == "" || call.Tool == tool) && (job == check || job == Build && check == Typecheck)
	})
}

// options returns those that the claim gives tool, and whether it quotes the tool's whole command line.
func (r Request) options(tool string) (asked []option, isQuoted bool) {
	if toolOptions(tool) == nil {
		return nil, false
	}
	quoted := mainCall(project.Empty(toolchains()).Read(".", r.Stated.Command).Calls, r.Check, tool)
	asked, _ = optionsOf(quoted)
	named, _ := optionsOf(project.Call{Tool: tool, Args: append([]string{tool}, strings.Fields(r.Stated.Options)...)})
	asked = lists.AppendNew(asked, lacking(named, with(named, matters))...)
	for word := range strings.FieldsSeq(r.Stated.Command) {
		if words.HasPrefix(word, "GOOS=", "GOARCH=", "GOFLAGS=", "GOEXPERIMENT=", "RUSTFLAGS=") && quoted.Tool != "" && word != "GOFLAGS=-count=1" {
			asked = append(asked, option{name: word})
		}
	}
	// "`go test` passes" names the tool, and not a line.
	return asked, quoted.Tool != "" && r.Stated.Command != "go test"
}

// withoutRepairs is the last guard for the sources, whichever script or target a command came from.
func withoutRepairs(ctx context.Context, p Project, command Command, r Request) (Command, error) {
	site := siteOf(p)
	bySettings := !command.IsDirect && site.RepairsBySettings(command.Calls)
	if !slices.ContainsFunc(command.Calls, project.Call.Repairs) && !bySettings {
		return command, nil
	}
	if line, ok := site.WithoutRepairs(r.Check, p.Dir(), command.Line); ok && !bySettings && line != command.Line {
		twin := site.Scripted(r.Check, r.Sandboxed, site.Read(p.Dir(), line), line)
		twin.Step.Path = lists.AppendNew(twin.Step.Path, command.Step.Path...)
		return replace(command, twin), nil
	}
	if direct, ok := r.calling(ctx, p, ""); ok {
		direct.Caveat = verdict.WrongCommand.Because("`%s` would edit the sources, so it was not run; set commands.%s in .nuhuh.toml to a line that only checks", command.Line, r.Check)
		return replace(command, direct), nil
	}
	return replace(command, Command{}), verdict.WrongCommand.Because("`%s` would edit the sources; set commands.%s in .nuhuh.toml to a line that only checks", command.Line, r.Check)
}
