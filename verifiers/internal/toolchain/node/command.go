package node

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// scriptFor names the script with which the package in dir does check, or "".
func scriptFor(c *project.Checkout, dir string, check project.Check) string {
	names := map[project.Check][]string{
		project.Build:     {"build"},
		project.Format:    {"format:check", "fmt:check", "format-check", "check:format", "check-format", "prettier:check", "lint:format", "lint:prettier", "format", "fmt", "prettier"},
		project.Test:      {"test", "test:ci", "test:run", "test:once", "test:unit"},
		project.Typecheck: {"typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "lint:types", "tsc"},
		project.Lint:      {"lint", "lint:check", "lint:ci", "lint-check", "check:lint"},
	}[check]
	scripts := packageJSON(c, dir).Sub("scripts")
	names = lists.Filter(names, func(name string) bool { return !isPlaceholder(scripts.Text(name)) })
	ending := lists.Filter(names, func(name string) bool { return !watches(readScript(c, dir, name)) })
	checking := lists.Find(ending, func(name string) bool { return check == project.Test || !readScript(c, dir, name).Repairs() })
	return cmp.Or(checking, cmp.Or(ending...), cmp.Or(names...))
}

// isPlaceholder reports whether a script only prints and exits, like the one that npm init writes.
func isPlaceholder(script string) bool {
	commands := manifest.Commands(script)
	if commands == nil {
		return strings.TrimSpace(script) == ""
	}
	return !slices.ContainsFunc(commands, func(args []string) bool {
		return !slices.Contains([]string{"echo", "exit", "true", ":"}, args[0])
	})
}

func readScript(c *project.Checkout, dir, name string) *project.Scripts {
	r := c.Read(dir)
	addScripts(r, dir, name)
	return r
}

// scriptedFolders returns the folders whose scripts do check: the project's, or else its members'.
func (p nodeProject) scriptedFolders(check project.Check) []string {
	if scriptFor(p.Checkout, p.Dir(), check) != "" {
		return []string{p.Dir()}
	}
	return lists.Filter(membersOf(p.Checkout, p.Dir()), func(member string) bool {
		return !project.IsAside(project.Relative(p.Dir(), member)) && scriptFor(p.Checkout, member, check) != ""
	})
}

func (p nodeProject) scripts(checks ...project.Check) *project.Scripts {
	r := p.Read(p.Dir())
	for _, check := range checks {
		for _, dir := range p.scriptedFolders(check) {
			addScripts(r, dir, scriptFor(p.Checkout, dir, check))
		}
	}
	return r
}

func (p nodeProject) Command(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	command, err := p.wholeCommand(ctx, check, sandboxed)
	if err == nil && check == project.Test {
		command.Select = func(tests []testoutput.Test) (project.Command, bool) {
			return p.selectIn(p.ownLine(check), tests, sandboxed)
		}
		command.Cover = func(report string) (project.Command, bool) { return p.coverIn(p.ownLine(check), report, sandboxed) }
	}
	return command, err
}

func (p nodeProject) wholeCommand(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	for _, dir := range append(membersOf(p.Checkout, p.Dir()), p.Dir(), p.root) {
		if _, err := p.Manifest(path.Join(dir, "package.json")); err != nil && (dir == p.root || !project.IsAside(project.Relative(p.Dir(), dir))) {
			return project.Command{}, err
		}
	}
	folders, scripts, m := p.scriptedFolders(check), p.scripts(check), p.manager()
	if len(folders) == 0 || check == project.Typecheck && p.checksNothing(scripts) {
		return p.unscripted(ctx, check, sandboxed)
	}
	if other := delegatedTo(p.Checkout, p.Dir(), check); other != "" {
		return project.Command{}, verdict.NoCommand.Because("the %s script in %s belongs to the %s project beside it", check, p.File("package.json"), other)
	}
	scripts.Programs = lists.AppendNew(scripts.Programs, m.name)
	if watches(scripts) {
		if line := p.ownLine(check); line != "" && !watches(p.Read(p.Dir(), line)) {
			return p.withLocalPrograms(check, line, sandboxed), nil
		}
		return project.Command{}, verdict.WrongCommand.Because("the %s script in %s runs %s in watch mode, which never ends; set a %[1]s command in .nuhuh.toml",
			check, p.File("package.json"), strings.Join(scripts.Tools, ", "))
	}
	if scripts.Repairs() {
		if line, ok := p.WithoutRepairs(check, p.Dir(), p.ownLine(check)); ok && line != "" {
			return p.withLocalPrograms(check, line, sandboxed), nil
		}
	}
	script := scriptFor(p.Checkout, folders[0], check)
	oneName := !slices.ContainsFunc(folders, func(dir string) bool { return scriptFor(p.Checkout, dir, check) != script })
	args := m.run(script)
	members := func(option string) []string {
		return lists.Map(folders, func(member string) string { return option + project.Relative(p.Dir(), member) })
	}
	switch {
	case folders[0] == p.Dir():
	case oneName && m.name == "npm":
		args = append(args, members("--workspace=")...)
	case oneName && m.name == "pnpm":
		// One at a time, pnpm leaves the runners' output as it is.
		args = slices.Concat([]string{"pnpm", "--workspace-concurrency=1", "--no-bail"}, members("--filter=./"), []string{"run", script})
	default:
		return p.inEachMember(m, folders, check, sandboxed), nil
	}
	line := project.ShellLine(args...)
	if m.name == "bun" {
		args = slices.Insert(args, 1, "--no-install")
	}
	return p.Scripted(check, sandboxed, scripts, line, args...), nil
}

func (m packageManager) run(script string) []string {
	// "bun test" would be bun's own runner, not the script.
	if script == "test" && m.name != "bun" {
		return []string{m.name, script}
	}
	return []string{m.name, "run", script}
}

// inEachMember serves the managers that cannot be given a list of members, or that rewrite their output.
func (p nodeProject) inEachMember(m packageManager, members []string, check project.Check, sandboxed bool) project.Command {
	var typed, onAnyShell []string
	for _, member := range members {
		run := project.ShellLine(m.run(scriptFor(p.Checkout, member, check))...)
		typed = append(typed, fmt.Sprintf("(cd %s && %s)", project.ShellLine(project.Relative(p.Dir(), member)), run))
		onAnyShell = append(onAnyShell, fmt.Sprintf(`cd "%s" && %s`, p.Located(member, sandboxed), run))
	}
	script := "status=0; " + strings.Join(typed, " || status=$?; ") + " || status=$?; exit $status"
	if project.OnWindows(sandboxed) {
		script = strings.Join(onAnyShell, " && ")
	}
	return p.Scripted(check, sandboxed, p.scripts(check), strings.Join(typed, " && "), project.ShellArgs(script, sandboxed)...)
}

// unscripted covers what needs no script: a linter, formatter or compiler that the package depends on, and bun's own runner.
func (p nodeProject) unscripted(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if command, ok := p.Calling(ctx, check, "", sandboxed); ok {
		return command, nil
	} else if check == project.Typecheck && p.isSolution() {
		return project.Command{}, verdict.NoCommand.Because("%s only lists other projects, and `tsc -b` is not declared or would write beside their sources; pass --sandbox, or set commands.typecheck in .nuhuh.toml", p.File("tsconfig.json"))
	}
	isTest := func(file string) bool { return p.Owner(file) == kindName && words.Any(file, ".test.", ".spec.") }
	if check == project.Test && p.manager().name == "bun" && slices.ContainsFunc(p.Under(p.Dir()), isTest) {
		return p.Direct("bun test", "bun", "--no-install", "test"), nil
	}
	return project.Command{}, verdict.NoCommand.Because("%s has no %s script; add one, or set commands.%[2]s in .nuhuh.toml", p.File("package.json"), check)
}

// withLocalPrograms runs a shell line as a package manager would run a script.
func (p nodeProject) withLocalPrograms(check project.Check, line string, sandboxed bool) project.Command {
	var args []string
	if p.manager().isBerry() {
		args = []string{"yarn", "exec", line}
	}
	command := p.Scripted(check, sandboxed, p.Read(p.Dir(), line), line, args...)
	for _, dir := range lists.AppendNew(lists.AppendNew(nil, p.Dir(), p.root), lists.Map(command.Calls, func(call project.Call) string { return call.Dir })...) {
		command.Step.Path = append(command.Step.Path, p.Located(path.Join(dir, "node_modules/.bin"), sandboxed))
	}
	return command
}

// ownLine returns the project's own script for check after its hook, without the options that would keep it from ever ending.
func (p nodeProject) ownLine(check project.Check) string {
	name, defined := scriptFor(p.Checkout, p.Dir(), check), packageJSON(p.Checkout, p.Dir()).Sub("scripts")
	line := manifest.WithoutArgs(defined.Text(name), func(program, arg string) bool { return isWatchOption(project.ProgramName(program), arg) })
	if name != "" && defined["pre"+name] != nil {
		line = project.ShellLine(p.manager().run("pre"+name)...) + " && " + line
	}
	return line
}

func watches(r *project.Scripts) bool {
	return slices.ContainsFunc(r.Calls, func(call project.Call) bool {
		return call.Tool == "nodemon" || call.Tool != "" && slices.ContainsFunc(call.Args[1:], func(arg string) bool { return isWatchOption(call.Tool, arg) })
	})
}

func isWatchOption(tool, arg string) bool {
	switch strings.TrimSuffix(arg, "=true") {
	case "--watch", "--watchAll", "--watch-all":
		return true
	case "-w":
		return slices.Contains([]string{"tsc", "vue-tsc", "mocha", "vitest", "ava", "rollup", "webpack"}, tool)
	case "watch", "dev":
		return tool == "vitest"
	}
	return false
}
