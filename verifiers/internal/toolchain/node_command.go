package toolchain

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// scriptFor names the script with which the package in dir does check, or "".
func (c *checkout) scriptFor(dir string, check Check) string {
	names := []string{string(check)}
	switch check {
	case Test:
		names = append(names, "test:ci", "test:run", "test:once", "test:unit")
	case Typecheck:
		names = append(names, "type-check", "check-types", "check:types", "types:check", "test:types", "lint:types", "tsc")
	case Lint:
		names = append(names, "lint:check", "lint:ci")
	}
	scripts := c.nodePackage(dir).sub("scripts")
	names = filter(names, func(name string) bool { return !isPlaceholder(scripts.text(name)) })
	for _, name := range names {
		if !c.readScript(dir, name).watches() {
			return name
		}
	}
	if len(names) > 0 {
		return names[0]
	}
	return ""
}

// isPlaceholder reports whether a script only prints and exits, like the one that npm init writes.
func isPlaceholder(script string) bool {
	commands := simpleCommands(script)
	if commands == nil {
		return strings.TrimSpace(script) == ""
	}
	return !slices.ContainsFunc(commands, func(args []string) bool {
		return !slices.Contains([]string{"echo", "exit", "true", ":"}, args[0])
	})
}

func (c *checkout) readScript(dir, name string) *scriptReader {
	r := &scriptReader{c: c}
	r.packageScripts(dir, name)
	return r
}

// scriptedFolders returns the folders whose scripts do check: the project's, or else its members'.
func (p nodeProject) scriptedFolders(check Check) []string {
	if p.c.scriptFor(p.dir, check) != "" {
		return []string{p.dir}
	}
	return filter(p.c.nodeMembers(p.dir), func(member string) bool {
		return !isAside(relative(p.dir, member)) && p.c.scriptFor(member, check) != ""
	})
}

func (p nodeProject) scripts(checks ...Check) *scriptReader {
	r := &scriptReader{c: p.c}
	for _, check := range checks {
		for _, dir := range p.scriptedFolders(check) {
			r.packageScripts(dir, p.c.scriptFor(dir, check))
		}
	}
	return r
}

func (p nodeProject) Command(_ context.Context, check Check, sandboxed bool) (Command, error) {
	for _, dir := range append(p.c.nodeMembers(p.dir), p.dir, p.root) {
		if _, err := p.c.packageJSON(dir); err != nil && (dir == p.root || !isAside(relative(p.dir, dir))) {
			return Command{}, err
		}
	}
	folders, scripts, m := p.scriptedFolders(check), p.scripts(check), p.manager()
	if len(folders) == 0 {
		return p.unscripted(check, sandboxed)
	}
	if other := p.handedTo(check); other != "" {
		return Command{}, verdict.NoCommand.Because("the %s script in %s belongs to the %s project beside it", check, p.file("package.json"), other)
	}
	scripts.programs = appendNew(scripts.programs, m.name)
	if scripts.watches() {
		return p.unwatched(check, scripts, sandboxed)
	}
	script := p.c.scriptFor(folders[0], check)
	oneName := !slices.ContainsFunc(folders, func(dir string) bool { return p.c.scriptFor(dir, check) != script })
	args := m.run(script)
	switch {
	case folders[0] == p.dir:
	case oneName && m.name == "npm":
		for _, member := range folders {
			args = append(args, "--workspace="+relative(p.dir, member))
		}
	case oneName && m.name == "pnpm":
		// One at a time, pnpm leaves the runners' output as it is.
		args = []string{"pnpm", "--workspace-concurrency=1", "--no-bail"}
		for _, member := range folders {
			args = append(args, "--filter=./"+relative(p.dir, member))
		}
		args = append(args, "run", script)
	default:
		return p.inEachMember(m, folders, check, sandboxed), nil
	}
	line := shellLine(args...)
	if m.name == "bun" {
		args = slices.Insert(args, 1, "--no-install")
	}
	return p.scripted(scripts, sandboxed, line, args...), nil
}

func (m nodeManager) run(script string) []string {
	// "bun test" would be bun's own runner, not the script.
	if script == "test" && m.name != "bun" {
		return []string{m.name, script}
	}
	return []string{m.name, "run", script}
}

// inEachMember serves the managers that cannot be given a list of members, or that rewrite their output.
func (p nodeProject) inEachMember(m nodeManager, members []string, check Check, sandboxed bool) Command {
	var typed, onAnyShell []string
	for _, member := range members {
		run := shellLine(m.run(p.c.scriptFor(member, check))...)
		typed = append(typed, fmt.Sprintf("(cd %s && %s)", shellLine(relative(p.dir, member)), run))
		onAnyShell = append(onAnyShell, fmt.Sprintf(`cd "%s" && %s`, p.c.located(member, sandboxed), run))
	}
	script := "status=0; " + strings.Join(typed, " || status=$?; ") + " || status=$?; exit $status"
	if onWindows(sandboxed) {
		script = strings.Join(onAnyShell, " && ")
	}
	return p.scripted(p.scripts(check), sandboxed, strings.Join(typed, " && "), shellArgs(script, sandboxed)...)
}

// unscripted covers the two checks that need no script: tsc with a tsconfig.json, and bun's own runner.
func (p nodeProject) unscripted(check Check, sandboxed bool) (Command, error) {
	_, typescript := dependenciesOf(p.c.nodePackage(p.dir))["typescript"]
	// With references, tsconfig.json lists no files of its own, and tsc would pass without reading any.
	if config := p.file("tsconfig.json"); check == Typecheck && typescript && p.c.has(config) && !strings.Contains(p.c.text(config), `"references"`) {
		return p.withLocalPrograms("tsc --noEmit", sandboxed), nil
	}
	isTest := func(file string) bool {
		return p.c.ownerOf(file) == nodeName && (strings.Contains(file, ".test.") || strings.Contains(file, ".spec."))
	}
	if check == Test && p.manager().name == "bun" && slices.ContainsFunc(p.c.under(p.dir), isTest) {
		return p.command("bun test", "bun", "--no-install", "test"), nil
	}
	return Command{}, verdict.NoCommand.Because("%s has no %s script", p.file("package.json"), check)
}

// withLocalPrograms runs a shell line as a package manager would run a script.
func (p nodeProject) withLocalPrograms(line string, sandboxed bool) Command {
	r := &scriptReader{c: p.c}
	r.read(p.dir, line)
	args := shellArgs(line, sandboxed)
	if p.manager().isBerry() {
		args = []string{"yarn", "exec", line}
	}
	command := p.scripted(r, sandboxed, line, args...)
	for _, dir := range appendNew(nil, p.dir, p.root) {
		command.Step.Path = append(command.Step.Path, p.c.located(path.Join(dir, "node_modules/.bin"), sandboxed))
	}
	return command
}

// unwatched runs a script without the options that would keep it from ever ending.
func (p nodeProject) unwatched(check Check, scripts *scriptReader, sandboxed bool) (Command, error) {
	name, manifest := p.c.scriptFor(p.dir, check), p.c.nodePackage(p.dir).sub("scripts")
	line := withoutWatching(manifest.text(name))
	if manifest["pre"+name] != nil {
		line = shellLine(p.manager().run("pre"+name)...) + " && " + line
	}
	after := &scriptReader{c: p.c}
	after.read(p.dir, line)
	if name == "" || after.watches() {
		return Command{}, verdict.WrongCommand.Because("the %s script in %s runs %s in watch mode, which never ends; set a %[1]s command in .nuhuh.toml",
			check, p.file("package.json"), strings.Join(scripts.tools, ", "))
	}
	return p.withLocalPrograms(line, sandboxed), nil
}

func (r *scriptReader) watches() bool {
	return slices.ContainsFunc(r.calls, func(call []string) bool {
		return call[0] == "nodemon" || slices.ContainsFunc(call[1:], func(arg string) bool { return isWatchOption(call[0], arg) })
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

func withoutWatching(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			tool := programName(call.Args[0].Lit())
			call.Args = slices.DeleteFunc(call.Args, func(word *syntax.Word) bool { return isWatchOption(tool, word.Lit()) })
		}
		return true
	})
	var line strings.Builder
	if syntax.NewPrinter(syntax.SingleLine(true)).Print(&line, file) != nil {
		return script
	}
	return strings.TrimSpace(line.String())
}
