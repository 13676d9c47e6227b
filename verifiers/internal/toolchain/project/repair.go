package project

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// repairer is a tool that edits the sources. Its fields are lists of words.
type repairer struct {
	tools string
	// With one of writes it edits. A tool with none edits unless it has one of checks.
	writes, checks string
	// instead makes it check. "?" stands for no way to.
	instead string
}

func repairers() []repairer {
	return []repairer{
		{tools: "prettier", writes: "--write -w", checks: "--check -c -l --list-different", instead: "--check"},
		{tools: "biome rome", writes: "--write --fix --apply --apply-unsafe --unsafe"},
		{tools: "gofmt gofumpt goimports shfmt", writes: "-w", checks: "-l -d", instead: "-l"},
		{tools: "cargo:clippy", writes: "--fix --allow-dirty --allow-staged --allow-no-vcs"},
		{tools: "jest vitest", writes: "-u --updateSnapshot --update"},
		{tools: "autopep8 autoflake yapf clang-format", writes: "-i --in-place", instead: "?"},
		{tools: "black isort ruff:format cargo:fmt rustfmt deno:fmt oxfmt", checks: "--check --check-only -c --diff --version", instead: "--check"},
		{tools: "golangci-lint:fmt", checks: "--diff -d", instead: "--diff"},
		{tools: "go:fmt go:fix cargo:fix dprint:fmt pre-commit:run prek:run lint-staged pyupgrade", instead: "?"},
	}
}

// checking returns a command's arguments with its repairs turned into checks, or nil where that cannot be done.
func checking(args []string) (twin []string, repairs bool) {
	name, at := ProgramName(args[0]), 1
	if operands := Operands(args[1:]); len(operands) > 0 && repairerOf(name+":"+operands[0]).tools != "" {
		name, at = name+":"+operands[0], slices.Index(args, operands[0])+1
	}
	r := repairerOf(name)
	among := func(options string) func(string) bool {
		return func(arg string) bool {
			return slices.Contains(strings.Fields(options), strings.TrimSuffix(arg, "=true"))
		}
	}
	if r.tools == "" {
		// A linter still checks without its option. What an unknown formatter does without one cannot be told.
		if r.writes = "--fix --fix-only --fix-suggestions --fix-dangerously --unsafe-fixes --autofix --auto-fix --write"; slices.Contains(args, "--write") {
			r.instead = "?"
		}
	}
	isCheck := slices.ContainsFunc(args[1:], among(r.checks))
	if repairs = slices.ContainsFunc(args[1:], among(r.writes)) || r.writes == "" && !isCheck; !repairs {
		return args, false
	} else if r.instead == "?" {
		return nil, true
	}
	twin = slices.DeleteFunc(slices.Clone(args), among(r.writes))
	if !isCheck {
		twin = slices.Insert(twin, at, strings.Fields(r.instead)...)
	}
	if i := slices.Index(twin, "--fix-type"); i > 0 { // ESLint refuses it without --fix
		twin = slices.Delete(twin, i, min(i+2, len(twin)))
	}
	return twin, true
}

func repairerOf(name string) repairer {
	return lists.Find(repairers(), func(r repairer) bool { return slices.Contains(strings.Fields(r.tools), name) })
}

// Repairs reports whether the call is one of a formatter or a linter that edits the sources.
func (c Call) Repairs() bool {
	_, repairs := checking(c.Args)
	return repairs && !slices.Contains([]string{"echo", "printf"}, c.Program)
}

// Repairs reports whether anything that is run edits the sources.
func (r *Scripts) Repairs() bool { return slices.ContainsFunc(r.Calls, Call.Repairs) }

// RepairsBySettings reports whether one of calls is a linter whose configuration tells it to repair.
func (c *Checkout) RepairsBySettings(calls []Call) bool {
	isOn := func(dir, key string, files ...string) bool {
		return c.Settings(".", c.Nearest(dir, files...)).Get(key) == true
	}
	return slices.ContainsFunc(calls, func(call Call) bool {
		return JobOf(call) == Lint && !slices.Contains(call.Args, "--no-fix") && !slices.Contains(call.Args, "--fix=false") &&
			(call.Tool == "ruff" && (isOn(call.Dir, "fix", "ruff.toml", ".ruff.toml") || isOn(call.Dir, "tool.ruff.fix", "pyproject.toml")) ||
				call.Tool == "golangci-lint" && isOn(call.Dir, "issues.fix", ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"))
	})
}

// WithoutRepairs returns a shell line that does the check of line, which starts in dir, and edits no source.
// For lint and format a repair becomes its tool's check; for the other jobs it is left out.
// Where the repair lies in a script or target that line calls, the tools are called directly, if they are all well known.
func (c *Checkout) WithoutRepairs(check Check, dir, line string) (twin string, ok bool) {
	if !c.Read(dir, line).Repairs() {
		return line, true
	}
	isChecked, ok := check == Lint || check == Format, true
	twin = manifest.Rewrite(line, func(args []string) []string {
		whole, alone := c.Read(dir), Empty(c.Toolchains).Read(".")
		whole.AddCall(dir, args)
		alone.AddCall(".", args)
		if !isChecked && whole.Repairs() && !slices.ContainsFunc(whole.Calls, func(call Call) bool { return call.Tool != "" && JobOf(call) != Lint && JobOf(call) != Format }) {
			return []string{"cd", "."} // does nothing, in any shell
		}
		for _, call := range slices.Backward(alone.Calls) {
			if at := len(args) - len(call.Args); call.Repairs() && at >= 0 && slices.Equal(args[at:], call.Args) {
				if own, _ := checking(call.Args); own != nil {
					return slices.Concat(args[:at], own)
				}
			}
		}
		return args
	})
	if left := c.Read(dir, twin); !left.Repairs() {
		return twin, true
	} else if !isChecked {
		return "", false
	}
	var lines []string
	for _, call := range lists.Filter(c.Read(dir, line).Calls, func(call Call) bool { return call.Tool != "" }) {
		args, _ := checking(call.Args)
		ok = ok && args != nil && JobOf(call) != "" && Within(call.Dir, dir) && !slices.ContainsFunc(args, func(arg string) bool { return arg == "" || words.Any(arg, "$", "{{") })
		if lines = append(lines, ShellLine(args...)); call.Dir != dir {
			lines[len(lines)-1] = "(cd " + ShellLine(Relative(dir, call.Dir)) + " && " + lines[len(lines)-1] + ")"
		}
	}
	return strings.Join(lines, " && "), ok && lines != nil
}

// JobOf returns the check that a call of a well-known tool does, or "".
func JobOf(call Call) Check {
	name := call.Tool
	if operands := Operands(call.Args[min(1, len(call.Args)):]); len(operands) > 0 && slices.Contains([]string{"ruff", "biome", "golangci-lint", "deno", "next"}, name) {
		name += " " + operands[0]
	}
	for _, name := range []string{name, call.Tool} {
		for check, tools := range map[Check]string{
			Format:    "prettier,biome format,ruff format,black,isort,gofmt,gofumpt,goimports,go fmt,golangci-lint fmt,cargo fmt,rustfmt,deno fmt,dprint,oxfmt,shfmt",
			Lint:      "eslint,biome,oxlint,stylelint,jshint,standard,xo,next lint,deno lint,ruff,flake8,pylint,bandit,go vet,golangci-lint,staticcheck,revive,clippy,shellcheck,markdownlint,yamllint,pre-commit",
			Typecheck: "tsc,vue-tsc,tsgo,svelte-check,mypy,pyright,basedpyright,ty,cargo check",
			Test:      "go test,gotestsum,cargo test,nextest,pytest,unittest,tox,nox,jest,vitest,mocha,ava,playwright,cypress",
			Build:     "go build,cargo build",
		} {
			if slices.Contains(strings.Split(tools, ","), name) {
				return check
			}
		}
	}
	return ""
}
