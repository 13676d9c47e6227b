package toolchain

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ToolsIn returns the tools that a shell line runs, named as in Command.Tools.
func ToolsIn(commandLine string) []string {
	var r scriptReader
	r.read(".", commandLine)
	return r.tools
}

// scriptReader collects what a shell line ends up running. With a checkout it
// follows package scripts, make targets and shell files. It executes nothing.
type scriptReader struct {
	c *checkout
	// tools leaves out script runners and the shell's everyday commands; programs has them all.
	tools, programs []string
	// calls holds each tool's arguments, the tool first.
	calls [][]string
	// fansOut is set when something runs a script in each member of a workspace.
	fansOut bool
	seen    map[string]bool
}

func (r *scriptReader) read(dir, line string) {
	for _, args := range simpleCommands(line) {
		if args[0] == "cd" && len(args) == 2 {
			dir = path.Join(dir, args[1])
		}
		r.call(dir, args)
	}
}

// once guards against scripts that call each other.
func (r *scriptReader) once(key string) bool {
	if r.c == nil || r.seen[key] {
		return false
	}
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	r.seen[key] = true
	return true
}

func (r *scriptReader) call(dir string, args []string) {
	if len(args) == 0 || args[0] == "" {
		return
	}
	r.programs = appendNew(r.programs, args[0])
	name := programName(args[0])
	rest := operands(args[1:])
	switch name {
	case "npm", "pnpm", "yarn", "bun":
		r.packageManager(dir, name, args[1:])
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		for _, pattern := range rest {
			r.packageScripts(dir, pattern)
		}
	case "turbo", "nx", "lerna", "wsrun", "lage", "rush", "moon":
		r.fansOut = true
		for _, script := range rest {
			r.memberScripts(dir, script)
		}
	case "concurrently":
		for _, line := range rest {
			if script, short := strings.CutPrefix(line, "npm:"); short {
				r.packageScripts(dir, script)
			} else if strings.Contains(line, " ") {
				r.read(dir, line)
			}
		}
	case "make", "gmake":
		r.makeCall(dir, args[1:])
	case "sh", "bash", "zsh", "dash":
		if len(rest) > 0 && slices.Contains(args, "-c") {
			r.read(dir, rest[0])
		} else if len(rest) > 0 {
			r.shellFile(dir, rest[0])
		}
	case "npx", "pnpx", "bunx", "uvx", "env", "cross-env", "dotenv", "time", "exec", "nice", "xvfb-run", "xargs", "nyc", "c8":
		r.call(dir, wrapped(args[1:]))
	case "timeout":
		r.call(dir, afterFirst(wrapped(args[1:])))
	case "uv", "poetry", "pdm", "pipenv", "hatch", "coverage":
		if i := slices.Index(args, "run"); i > 0 {
			r.call(dir, wrapped(args[i+1:]))
		}
	default:
		r.tool(dir, name, args)
	}
}

func (r *scriptReader) tool(dir, name string, args []string) {
	const everyday = " : . [ cat cd chmod cp cut date echo exit export false find grep head ls mkdir mv printf rimraf rm sed set sleep sort source tail tee test touch tr true wc "
	rest := operands(args[1:])
	switch {
	case strings.Contains(everyday, " "+name+" "):
		return
	case strings.HasSuffix(args[0], ".sh"):
		r.shellFile(dir, args[0])
		return
	case strings.HasPrefix(name, "python") || name == "py":
		name = "python"
		if i := slices.Index(args, "-m"); i > 0 && i+1 < len(args) {
			r.programs = appendNew(r.programs, name)
			r.call(dir, args[i+1:])
			return
		}
	case name == "node" && len(rest) > 0 && slices.Contains(args, "--run"):
		r.packageScripts(dir, rest[0])
		return
	case name == "node" && len(rest) > 0 && strings.Contains(rest[0], "node_modules/"):
		name = strings.TrimSuffix(programName(rest[0]), ".js")
	case name == "cargo" && len(rest) > 0 && slices.Contains([]string{"clippy", "nextest"}, rest[0]):
		name = rest[0]
	case (name == "go" || name == "cargo") && len(rest) > 0:
		name += " " + rest[0]
	case name == "gradlew":
		name = "gradle"
	case name == "py.test":
		name = "pytest"
	}
	r.tools = appendNew(r.tools, name)
	r.calls = append(r.calls, append([]string{name}, args[1:]...))
}

func (r *scriptReader) shellFile(dir, name string) {
	if file, inside := resolve(dir, name); inside && r.once(file) {
		r.read(dir, r.c.text(file))
	}
}

// uses reports whether any program of a toolchain is run.
func (r *scriptReader) uses(k kind) bool {
	return slices.ContainsFunc(r.programs, func(program string) bool { return slices.Contains(k.programs, programName(program)) })
}

// simpleCommands returns the arguments of each command in a shell text. What only a shell could expand is left out.
func simpleCommands(text string) [][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	var commands [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			args := make([]string, len(call.Args))
			for i, word := range call.Args {
				args[i] = literal(word.Parts)
			}
			commands = append(commands, args)
		}
		return true
	})
	return commands
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		}
	}
	return text.String()
}

// programName drops a program's folder, version and Windows extension.
func programName(program string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	name, _, _ = strings.Cut(name, "@")
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") }

func operands(args []string) []string {
	return filter(args, func(arg string) bool { return arg != "" && !isOption(arg) })
}

// wrapped returns the command that a wrapper such as env or npx runs.
func wrapped(args []string) []string {
	valued := []string{"-e", "-p", "-r", "--package", "--reporter", "--with", "--extra", "--group", "--python", "--from"}
	for len(args) > 0 && (isOption(args[0]) || strings.Contains(args[0], "=")) {
		if slices.Contains(valued, args[0]) {
			args = args[1:]
		}
		args = afterFirst(args)
	}
	return args
}

func afterFirst(args []string) []string { return args[min(1, len(args)):] }

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// shellLine quotes args for a POSIX shell.
func shellLine(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		if arg != "" && strings.Trim(strings.ToLower(arg), "abcdefghijklmnopqrstuvwxyz0123456789-_./:=@,") == "" {
			quoted[i] = arg
		}
	}
	return strings.Join(quoted, " ")
}
