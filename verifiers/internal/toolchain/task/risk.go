package task

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// What programs do, beside the tools that project.JobOf knows. A colon joins a program to its subcommand.
const (
	judges = " [ [[ test grep egrep rg diff cmp exit false jq cc c++ gcc g++ clang clang++ javac rustc ctest bats prove rspec phpunit tap tape uvu jasmine karma" +
		" go:build cargo:doc cargo:audit cargo:deny cargo:machete cargo:llvm-cov cargo:tarpaulin govulncheck gosec ginkgo richgo deadcode revive" +
		" py_compile compileall doctest json.tool build pip:check pyflakes pycodestyle pydocstyle vulture codespell typos cspell knip madge attw tsd size-limit" +
		" rubocop phpstan psalm buf:lint buf:breaking terraform:validate sqlc:vet sqlc:diff vale lychee sphinx-build mkdocs:build cmake" +
		" esbuild tsup tsdown unbuild rollup webpack swc babel vite:build next:build nuxt:build astro:build astro:check nest:build ng:build ng:test ng:lint" +
		" react-scripts:test react-scripts:build prisma:validate bun:test bun:build deno:test deno:check dotnet:test dotnet:build mix:test rake:test swift:test "
	harmless = " : cd pushd popd cat cut date echo export head ls printf set sleep sort tail tr true wc pwd which type uname dirname basename realpath readlink" +
		" nproc id whoami hostname uniq expr seq tput local readonly return shift read shopt unset wait break continue clear mktemp mkdir chmod stat tree du ar" +
		" go:list go:env go:version go:clean go:cover go:verify cargo:metadata cargo:clean coverage:report coverage:xml coverage:html coverage:combine coverage:erase" +
		" git:describe git:rev-parse git:rev-list git:log git:show git:status git:diff git:ls-files git:grep git:symbolic-ref git:merge-base" +
		" prisma:generate svelte-kit:sync nuxt:prepare next:typegen pkg-config "
	writers    = " rm rimraf mv cp ln touch tee sed awk find "
	installers = " npm:install npm:ci npm:i pnpm:install pnpm:i yarn: yarn:install bun:install pip:install pip3:install uv:sync uv:pip uv:venv poetry:install pdm:install" +
		" venv virtualenv pipenv:install go:download cargo:fetch mise:install "
	// These can do anything, and say what by their arguments.
	buildTools   = " gradle gradlew mvn mvnw tox nox "
	interpreters = " node tsx ts-node bun python ruby php perl go:run deno:run "
)

// effects are signs that a program starts others, writes, or talks to something.
var effects = words.Pattern(`(?i)child_process|subprocess|os/exec|system\(|\bexeca?\b|spawn|fetch\(|https?\b|requests|urllib|socket|axios|(write|append|copy)_?(file|text|bytes)|WriteStream` +
	`|unlink|\brm(Sync|tree|dir)?\(|remove\(|rename|open\(.*["'][wax]b?\+?["']|touch\(|os\.Create|sql|prisma|mongo|redis|psycopg|knex|\bpg\b|boto|aws`)

func isAmong(call project.Call, list string) bool {
	operands := append(project.Operands(call.Args[1:]), "", "")
	if call.Program == "go" && (operands[0] == "mod" || operands[0] == "tool") {
		operands = operands[1:]
	}
	return words.Any(list, " "+call.Program+" ", " "+call.Program+":"+operands[0]+" ") || call.Tool == "python" && strings.Contains(list, " python ")
}

func installs(call project.Call) bool { return !call.Relays && isAmong(call, installers) }

// Risk returns why a task must not run merely because a message names it, or nil for a check.
// With the code verdict.NotACheck it is known to do more than check; with verdict.UnclearCommand that cannot be told.
func Risk(c *project.Checkout, t project.Task) *verdict.Cause {
	r := c.Read(t.Home)
	r.ReadsHidden = true
	r.AddTask(t, nil)
	var does, untold string
	for _, v := range r.Tasks {
		subject := map[bool]string{true: "its name", false: "it runs `" + v.Name + "`, whose name"}[v.IsNamed]
		// A prerequisite that is a file is named for what it holds.
		if act := actOf(v.Name + " " + strings.Join(v.Extra, " ")); act != "" && (v.IsNamed || !strings.Contains(path.Base(v.Name), ".") || wordOf(v.Name, acts) != "") {
			does = cmp.Or(does, fmt.Sprintf("%s says %q", subject, act))
		}
		if v.Untold != "" {
			untold = cmp.Or(untold, "`"+v.Name+"` "+v.Untold)
		}
		// A variable that is given to a task may be the command itself.
		if given := lists.Find(v.Extra, func(arg string) bool {
			_, value, _ := strings.Cut(arg, "=")
			return !v.Runner.OfPackage && !words.HasPrefix(cmp.Or(value, arg), "-", "./", "0", "1", "true")
		}); given != "" {
			untold = cmp.Or(untold, "it gives `"+given+"` to `"+v.Name+"`")
		}
	}
	judged := false
	for _, call := range r.Calls {
		effect, doubt, isJudge := weigh(r, call)
		line := project.ShellLine(lists.Filter(call.Args[:min(len(call.Args), 3)], func(arg string) bool { return arg != "" })...)
		if judged = judged || isJudge; effect != "" {
			does = cmp.Or(does, "it runs `"+line+"`, which "+effect)
		} else if doubt {
			untold = cmp.Or(untold, "it runs `"+line+"`")
		}
	}
	for _, file := range r.Outputs {
		if effect := overwrites(c, ".", file); effect != "" {
			does = cmp.Or(does, "it "+effect)
		}
	}
	if r.Untold != "" {
		untold = cmp.Or(untold, "it "+r.Untold)
	} else if !judged && JobOf(t.Name) == "" {
		untold = cmp.Or(untold, "it runs no test, linter or compiler")
	}
	typed, _ := t.Runner.Start(c, t)
	if does != "" {
		return verdict.NotACheck.Because("`%s` was not run, as it is more than a check: %s", project.ShellLine(typed...), does)
	} else if untold != "" {
		return verdict.UnclearCommand.Because("`%s` was not run, as nuhuh cannot tell that it is only a check: %s", project.ShellLine(typed...), untold)
	}
	return nil
}

// weigh says what a call does beyond checking, or that this is in doubt. isJudge is set where it can find a fault.
func weigh(r *project.Scripts, call project.Call) (effect string, doubt, isJudge bool) {
	args, operands := call.Args[1:], project.Operands(call.Args[1:])
	has := func(options ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(options, strings.TrimSuffix(arg, "=true")) })
	}
	says := func(text string) string {
		if act := actOf(text); act != "" {
			return fmt.Sprintf("says %q", act)
		}
		return ""
	}
	switch {
	case has("--watch", "--watchAll", "--watch-all", "--ui", "--looponfail"), call.Tool == "vitest" && has("watch", "dev"), call.Tool == "cypress" && has("open"), has("-w") && project.JobOf(call) == project.Typecheck:
		return "never ends", false, false
	case call.Relays && call.Script != "":
		return says(call.Script), false, false
	case call.Relays, installs(call), slices.Contains(r.Functions, call.Args[0]), len(args) == 1 && has("--version", "version", "--help"), call.Program == "command" && has("-v"):
	case (call.Program == "." || call.Program == "source") && len(args) == 1 && path.Base(args[0]) == "activate":
	case isAmong(call, writers):
		return writes(r.Checkout, call), call.Program == "awk" && words.Any(strings.Join(args, " "), "system", "| \"") || has("-exec", "-execdir", "-ok") && !has("rm", "grep", "gofmt"), false
	case isAmong(call, buildTools):
		effect = says(strings.Join(operands, " "))
		return effect, slices.ContainsFunc(operands, func(arg string) bool {
			return wordOf(arg, checks+" clean package assemble classes") == "" && !strings.HasPrefix(arg, "py")
		}), true
	case isAmong(call, harmless):
		return "", false, call.Program == "git" && has("--exit-code", "--check", "--quiet")
	case project.JobOf(call) != "", isAmong(call, judges), call.Repairs(), call.Tool == "node" && has("--check", "-c"), has("--test") && isAmong(call, interpreters), has("-n") && strings.HasSuffix(call.Program, "sh"):
		return "", false, true
	case isAmong(call, interpreters) && len(operands) > 0:
		if operands[0] == "run" {
			operands = operands[1:]
		}
		program := strings.Join(operands, " ")
		if has("-e", "-c", "-p", "--eval") {
			return "", effects().MatchString(program), true
		}
		return says(program), !isOwnCheck(r, call, operands), true
	case strings.Contains(call.Args[0], "/") && !path.IsAbs(call.Args[0]) && !words.Any(call.Args[0], "bin/"):
		program := append([]string{call.Args[0]}, operands...)
		isBuilt := !r.Lists(path.Join(call.Dir, program[0])) && r.Uses([]string{"cc", "c++", "gcc", "g++", "clang", "clang++", "cmake", "rustc"}) && JobOf(call.Task) == project.Test
		return says(strings.Join(program, " ")), !isBuilt && !isOwnCheck(r, call, program), true
	case words.Any(call.Program, "lint", "check") && actOf(call.Program+" "+strings.Join(operands, " ")) == "":
		return "", false, true
	default:
		return says(call.Program + " " + cmp.Or(operands...)), true, false
	}
	return "", false, false
}

// isOwnCheck reports whether one of the project's programs is named as a check, or is in a task that is and seems only to read.
func isOwnCheck(r *project.Scripts, call project.Call, program []string) bool {
	if slices.ContainsFunc(program[:min(len(program), 2)], func(word string) bool { return wordOf(word, checks+" esbuild") != "" }) {
		return true
	}
	file := lists.Find(project.In(call.Dir, program...), r.Has)
	return file != "" && wordOf(call.Task, checks) != "" && !effects().MatchString(r.Text(file))
}

// writes says what an everyday command destroys, if anything.
func writes(c *project.Checkout, call project.Call) string {
	files := project.Operands(call.Args[1:])
	switch inPlace := slices.ContainsFunc(call.Args, func(arg string) bool { return words.HasPrefix(arg, "-i", "--in-place") }); {
	case call.Program == "sed" && inPlace:
		return "edits files"
	case call.Program == "sed", call.Program == "awk", call.Program == "find" && !slices.Contains(call.Args, "-delete") && !slices.Contains(call.Args, "rm"):
		return ""
	case call.Program == "find":
		files = files[min(1, len(files)):]
	case call.Program == "cp", call.Program == "ln":
		files = lists.Filter(files[max(0, len(files)-1):], func(file string) bool { return len(c.Under(path.Join(call.Dir, file))) == 0 })
	}
	return cmp.Or(lists.Map(files, func(file string) string { return overwrites(c, call.Dir, file) })...)
}

// overwrites says what is lost with a file or folder, or "" for what a check may well write.
func overwrites(c *project.Checkout, dir, file string) string {
	name, inside := project.Resolve(dir, file)
	isSource := func(file string) bool { return c.Owner(file) != "" && !slices.Contains(c.All.Outputs, path.Base(name)) }
	switch {
	case words.HasPrefix(file, "/dev/", "/tmp/"), file == "":
	case !inside:
		return "writes outside the project"
	case words.HasSuffix(name, ".db", ".sqlite", ".sqlite3", ".env") && wordOf(name, "test tests") == "", words.Mention(path.Base(name), "data") && c.OnDisk(name):
		return "overwrites " + name
	case c.Lists(name) && isSource(name), slices.ContainsFunc(c.Under(name), isSource):
		return "edits " + name
	}
	return ""
}
