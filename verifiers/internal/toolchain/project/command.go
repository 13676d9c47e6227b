package project

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// Draft is a command that the toolchains may still add to.
type Draft struct {
	Site
	Command
	Check Check
	// ByUser is set for a configured line, and unset for a script of the project's.
	ByUser    bool
	Sandboxed bool
	// Scripts is what the command ends up running.
	Scripts *Scripts
}

// Direct calls a tool in the project's folder, with the caller's options alone. line is how a person would type it.
func (s Site) Direct(line string, args ...string) Command {
	command := s.command(s.Read(s.dir, line), line, args)
	command.IsDirect = true
	return command
}

func (s Site) command(scripts *Scripts, line string, args []string) Command {
	return Command{Step: sandbox.Step{Args: args, Dir: s.dir}, Line: line, Tools: scripts.Tools, Calls: scripts.Calls}
}

// Scripted starts a script of the project's, which may run anything. With no args a shell runs line.
func (s Site) Scripted(check Check, sandboxed bool, scripts *Scripts, line string, args ...string) Command {
	return Draft{Site: s, Check: check, Sandboxed: sandboxed, Scripts: scripts}.finish(line, args)
}

// Configured implements Project.
func (s Site) Configured(check Check, line, dir string, sandboxed bool) Command {
	s.dir = dir
	return Draft{Site: s, Check: check, ByUser: true, Sandboxed: sandboxed, Scripts: s.Read(dir, line)}.finish(line, nil)
}

// finish lets each toolchain add what keeps the command fresh.
func (d Draft) finish(line string, args []string) Command {
	if args == nil {
		args = ShellArgs(line, d.Sandboxed)
	}
	d.Command = d.command(d.Scripts, line, args)
	for _, k := range d.Kinds {
		if k.Freshen != nil {
			k.Freshen(&d)
		}
	}
	return d.Command
}

// Delegated returns the script with which another toolchain's manifest in the project's folder leaves check to this one.
func (s Site) Delegated(check Check, sandboxed bool) (Command, bool) {
	for _, k := range s.Kinds {
		if k.Delegate == nil {
			continue
		}
		if line := k.Delegate(s, check); line != "" {
			return s.Scripted(check, sandboxed, s.Read(s.dir, line), line), true
		}
	}
	return Command{}, false
}

// IDs returns the tests' IDs, each once. It is not ok if there are none, or if one is missing or could be read as an option.
func IDs(tests []testoutput.Test) (ids []string, ok bool) {
	for _, test := range tests {
		if test.ID == "" || test.ID[0] == '-' || test.ID[0] == '@' || strings.ContainsFunc(test.ID, unicode.IsControl) {
			return nil, false
		}
		ids = lists.AppendNew(ids, test.ID)
	}
	return ids, len(ids) > 0
}

// SelectingBy gives a direct command a Select that appends the arguments that args makes of the IDs.
func (c Command) SelectingBy(args func(ids []string) []string) Command {
	whole := c
	c.Select = func(tests []testoutput.Test) (Command, bool) {
		ids, ok := IDs(tests)
		narrowed, added := whole, args(ids)
		narrowed.Step.Args, narrowed.Line = slices.Concat(whole.Step.Args, added), whole.Line+" "+ShellLine(added...)
		return narrowed, ok
	}
	return c
}

// Set gives the command variables, each as NAME=value.
func (d *Draft) Set(variables ...string) { d.Step.Env = append(d.Step.Env, variables...) }

// Extend adds options to a variable that holds a list of them. onHost is its value on this machine.
func (d *Draft) Extend(name, onHost, options string) {
	switch {
	case !d.Sandboxed:
		d.Set(name + "=" + strings.TrimSpace(onHost+" "+options))
	case d.ByUser:
		// Only the container's shell knows whether the user passed the variable in.
		d.Step.Args[2] = fmt.Sprintf(`export %s="$%[1]s "%s; %s`, name, ShellLine(options), d.Step.Args[2])
	default:
		d.Set(name + "=" + options)
	}
}

// AddArgs is WithArgs for what the shell runs for a configured line. The receipt still shows the user's.
func (d *Draft) AddArgs(add func(call Call) (first, last []string)) {
	if line := len(d.Step.Args) - 1; d.ByUser {
		d.Step.Args[line] = d.WithArgs(d.Step.Args[line], add)
	}
}

// WithArgs adds arguments to each call of a tool that stands in line itself, wrapped or not: first after the program, and last at the end.
func (s Site) WithArgs(line string, add func(call Call) (first, last []string)) string {
	return manifest.Insert(line, func(args []string) map[int]string {
		r, added := Empty(s.Toolchains).Read("."), map[int]string{}
		r.AddCall(".", args)
		for _, call := range r.Calls {
			if at := len(args) - len(call.Args); call.Tool != "" && at >= 0 && slices.Equal(args[at:], call.Args) {
				first, last := add(call)
				added[at] = ShellLine(first...)
				added[len(args)-1] = strings.TrimSpace(added[len(args)-1] + " " + ShellLine(last...))
			}
		}
		maps.DeleteFunc(added, func(_ int, words string) bool { return words == "" })
		return added
	})
}

// HostOS is runtime.GOOS, but for tests.
var HostOS = runtime.GOOS

// OnWindows reports whether a step will run on Windows. Containers are always Linux.
func OnWindows(sandboxed bool) bool { return !sandboxed && HostOS == "windows" }

// ShellArgs has the system's shell run line.
func ShellArgs(line string, sandboxed bool) []string {
	if OnWindows(sandboxed) {
		return []string{"cmd", "/d", "/s", "/c", line}
	}
	return []string{"sh", "-c", line}
}

// Runs reports whether the command ends up running a tool. A message may name that with the argument that makes it a check: "node --test".
func (c Command) Runs(tool string) bool {
	program, mode, _ := strings.Cut(tool, " ")
	return slices.Contains(c.Tools, tool) || slices.ContainsFunc(c.Calls, func(call Call) bool { return call.Tool == program && slices.Contains(call.Args, mode) })
}
