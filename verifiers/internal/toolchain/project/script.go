package project

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// Scripts collects what shell lines end up running. It follows the checkout's
// scripts, targets and shell files, and executes nothing.
type Scripts struct {
	*Checkout
	// Tools leaves out script runners and the shell's everyday commands; Programs has them all.
	Tools, Programs []string
	// Calls holds every command that was met, also each wrapper around one.
	Calls []Call
	// FansOut is set when something runs a script in each member of a workspace.
	FansOut bool
	// Tasks are the scripts and targets that were met, Outputs the files that output is sent to, and Functions those of the shell.
	Tasks              []Visit
	Outputs, Functions []string
	// Untold says what could not be followed, and Broken is the first task file that does not parse.
	Untold string
	Broken error
	// ReadsHidden also follows what a task only may run.
	ReadsHidden bool

	seen           map[string]bool
	task           string
	depth, relayed int
}

const maxDepth = 64

// Call is one command. Program is the ProgramName of Args[0], and Tool is set where it runs one itself.
type Call struct {
	Dir, Program, Tool string
	Args               []string
	// Task is the name of the task that holds it.
	Task string
	// Relays is set where all that it does is to run further calls: those of the shell file Script, if it has one.
	Relays bool
	Script string
}

// Read follows shell lines that start in dir.
func (c *Checkout) Read(dir string, lines ...string) *Scripts {
	r := &Scripts{Checkout: c, seen: map[string]bool{}}
	for _, line := range lines {
		r.AddLine(dir, line)
	}
	return r
}

// AddLine follows a shell text.
func (r *Scripts) AddLine(dir, line string) {
	line = strings.NewReplacer(manifest.Here, ".", "${PWD}", ".", "$PWD", ".", "$(pwd)", ".", "$(git rev-parse --show-toplevel)", Between(dir, ".")).Replace(line)
	functions, parses := manifest.Functions(line)
	if r.Functions = append(r.Functions, functions...); !parses {
		r.Tell("has a line that is no shell")
		return
	}
	for _, step := range manifest.Steps(line, dir, "/home") {
		if dir = filepath.ToSlash(step.Dir); len(step.Args) > 1 && (step.Args[0] == "cd" || step.Args[0] == "pushd") {
			r.Enter(dir, step.Args[len(step.Args)-1])
		}
		for _, file := range lists.Filter(step.Outputs, func(file string) bool { return file != "" }) {
			r.Outputs = append(r.Outputs, filepath.ToSlash(step.Path(file)))
		}
		r.AddCall(dir, step.Args)
	}
}

// Descend keeps the tasks that are met from counting as named, until leave is called.
func (r *Scripts) Descend() (leave func()) {
	r.depth++
	return func() { r.depth-- }
}

// Enter returns the folder that a command moves to.
func (r *Scripts) Enter(dir, folder string) string {
	name, inside := Resolve(dir, folder)
	if !inside || folder == "" {
		r.Tell("moves to a folder that nuhuh cannot follow")
	}
	return name
}

// Tell notes the first thing that cannot be followed, as the end of a sentence about the task.
func (r *Scripts) Tell(format string, args ...any) {
	r.Untold = cmp.Or(r.Untold, fmt.Sprintf(format, args...))
}

// Once is true the first time that it sees key. It guards against scripts that call each other.
func (r *Scripts) Once(key string) bool {
	first := !r.seen[key]
	r.seen[key] = true
	return first
}

// AddCall follows one command.
func (r *Scripts) AddCall(dir string, args []string) {
	if len(args) == 0 {
		return
	} else if args[0] == "" {
		r.Tell("runs a command that only a variable names")
		return
	}
	program, rest, at := ProgramName(args[0]), Operands(args[1:]), len(r.Calls)
	r.Programs, r.Calls = lists.AppendNew(r.Programs, args[0]), append(r.Calls, Call{Dir: dir, Program: program, Args: args, Task: r.task})
	r.relayed++
	defer func(before int) { r.Calls[at].Relays = r.relayed > before }(r.relayed)
	const everyday = " : . [ cat cd chmod cp cut date echo exit export false find grep head ls mkdir mv printf rimraf rm sed set sleep sort source tail tee test touch tr true wc "
	switch isShell := slices.Contains([]string{"sh", "bash", "zsh", "dash"}, program); {
	case (program == "." || program == "source") && len(rest) > 0 && r.Lists(path.Join(dir, rest[0])):
		r.shellFile(dir, rest[0])
	case strings.Contains(everyday, " "+program+" "):
	case isShell && (len(rest) == 0 || args[1] == "-n"):
	case isShell && slices.ContainsFunc(args[1:], func(arg string) bool { return shellTextOption().MatchString(arg) }):
		r.AddLine(dir, lists.Find(rest, func(arg string) bool { return arg != "pipefail" }))
	case isShell && slices.Contains(r.All.Launchers, ProgramName(rest[0])):
		r.AddCall(dir, Wrapped(args[1:]))
	case isShell:
		r.shellFile(dir, rest[0])
	case strings.HasSuffix(args[0], ".sh"), r.isShellFile(dir, args[0]):
		r.shellFile(dir, args[0])
	case program == "timeout":
		r.AddCall(dir, afterFirst(Wrapped(args[1:])))
	case slices.Contains([]string{"env", "dotenv", "time", "exec", "nice", "xvfb-run", "xargs"}, program), slices.Contains(r.All.Wrappers, program):
		r.AddCall(dir, Wrapped(args[1:]))
	case !slices.ContainsFunc(r.Kinds, func(k Kind) bool { return k.Read != nil && k.Read(r, dir, program, args) }):
		if slices.Contains(r.All.Drivers, program) && len(rest) > 0 {
			program += " " + rest[0]
		}
		r.AddTool(cmp.Or(lists.Find(r.All.Aliases, func(alias [2]string) bool { return alias[0] == program })[1], program))
	}
}

// AddTool names the tool that the latest call runs.
func (r *Scripts) AddTool(name string) {
	r.Tools, r.Calls[len(r.Calls)-1].Tool = lists.AppendNew(r.Tools, name), name
}

// Uses reports whether any of programs is run.
func (r *Scripts) Uses(programs []string) bool {
	return slices.ContainsFunc(r.Programs, func(program string) bool { return slices.Contains(programs, ProgramName(program)) })
}

var (
	shellTextOption = words.Pattern(`^-[leux]*c$`)
	shellFirstLine  = words.Pattern(`^#!.*\b(?:ba|da|z)?sh\b`)
	ownFolder       = words.Pattern(`\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{?BASH_SOURCE(?:\[0\])?\}?)"?\)`)
)

func (r *Scripts) isShellFile(dir, name string) bool {
	file := path.Join(dir, name)
	return strings.Contains(name, "/") && r.Lists(file) && !slices.Contains(r.All.Launchers, ProgramName(name)) && shellFirstLine().MatchString(r.Text(file))
}

func (r *Scripts) shellFile(dir, name string) {
	file, inside := Resolve(dir, name)
	if !inside || !r.OnDisk(file) {
		return
	}
	r.Calls[len(r.Calls)-1].Script = name
	if r.relayed++; r.Once(file) {
		defer r.Descend()()
		r.AddLine(dir, ownFolder().ReplaceAllLiteralString(r.Text(file), Between(dir, path.Dir(file))))
	}
}

// ProgramName drops a program's folder, version and Windows extension.
func ProgramName(program string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	name, _, _ = strings.Cut(name, "@")
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Operands returns the arguments that are not options.
func Operands(args []string) []string {
	return lists.Filter(args, func(arg string) bool { return arg != "" && !words.HasPrefix(arg, "-", "+") })
}

// Wrapped returns the command that a wrapper such as env runs.
func Wrapped(args []string) []string {
	valued := []string{"-e", "-p", "-r", "--package", "--reporter", "--with", "--extra", "--group", "--python", "--from"}
	for len(args) > 0 && (words.HasPrefix(args[0], "-", "+") || strings.Contains(args[0], "=")) {
		if slices.Contains(valued, args[0]) {
			args = args[1:]
		}
		args = afterFirst(args)
	}
	return args
}

func afterFirst(args []string) []string { return args[min(1, len(args)):] }

// ShellLine quotes args for a POSIX shell.
func ShellLine(args ...string) string {
	return strings.Join(lists.Map(args, func(arg string) string {
		if arg != "" && strings.Trim(strings.ToLower(arg), "abcdefghijklmnopqrstuvwxyz0123456789-_./:=@,") == "" {
			return arg
		}
		return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}), " ")
}
