package toolchain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// Workflows is a repository's CI.
type Workflows = project.Workflows

// ReadWorkflows reads the CI among files, whose content text gives.
func ReadWorkflows(files []string, text func(name string) string) Workflows {
	return project.ReadWorkflows(files, text)
}

// ciCheck is a call with which a workflow does a check.
type ciCheck struct {
	project.CICommand
	call    project.Call
	options []option
	isWhole bool
}

// ci is what a project's workflows do for one check.
type ci struct {
	project.Workflows
	checks []ciCheck
	// model is the one that a command follows, and offered are the options that any gives its tool.
	model   ciCheck
	offered []option
	// secrets are those of each step that does the check, or gives its name to a program that nuhuh does not follow.
	secrets []string
	// build is the last one before the model, in its job.
	build string
}

// checksAmong returns the calls that do check for the project at site, or that start the same script as command.
func checksAmong(commands []project.CICommand, site project.Site, check Check, command Command) (checks []ciCheck) {
	for _, c := range commands {
		for _, call := range c.Runs.Calls {
			isJob := project.JobOf(call) == check || check == Test && call.Tool != "" && runsTests(call)
			if (call.Dir == site.Dir() || c.Dir == site.Dir() && c.Runs.FansOut) && (isJob || isSameScript(call, command)) && !slices.ContainsFunc(call.Args, isInstall) {
				options, isWhole := optionsOf(call)
				if call.Tool == "clippy" && deniesWarnings().MatchString(c.Env["RUSTFLAGS"]) {
					options = lists.AppendNew(options, option{"-D", "warnings", widens, true})
				}
				checks = append(checks, ciCheck{c, call, options, isWhole})
			}
		}
	}
	return checks
}

func ciFor(site project.Site, check Check, tool string, command Command) ci {
	found := ci{Workflows: site.CI(), checks: checksAmong(site.CICommands(), site, check, command)}
	for _, c := range site.CICommands() {
		if slices.Contains(c.Args, string(check)) || slices.ContainsFunc(found.checks, func(done ciCheck) bool { return done.Job == c.Job && slices.Equal(done.Args, c.Args) }) {
			found.secrets = lists.AppendNew(found.secrets, c.Secrets...)
		}
	}
	models := lists.Filter(found.checks, func(c ciCheck) bool {
		return (c.call.Tool == tool && tool != "" || isSameScript(c.call, command)) && len(with(c.options, selects)) == 0 && c.Env["GOOS"] == ""
	})
	// The widest run that needs no service is the best model, and a call of the very same script is better still.
	rank := func(c ciCheck) int {
		return 1000*count(isSameScript(c.call, command)) + 100*count(c.Job.Services == nil) + 10*count(c.isWhole) + len(with(c.options, widens)) - len(with(c.options, loosens))
	}
	if slices.SortStableFunc(models, func(a, b ciCheck) int { return cmp.Compare(rank(b), rank(a)) }); len(models) > 0 {
		found.model = models[0]
	}
	for _, c := range site.CICommands() {
		if c.Job != found.model.Job {
			continue
		} else if c.Runs == found.model.Runs {
			break
		}
		// A compiler's own build leaves nothing that its tests could miss.
		if line := project.ShellLine(c.Args...); len(c.Runs.Tasks) > 0 && slices.Equal(ReadTyped(line).Checks, []Check{Build}) {
			if found.build = line; c.Dir != "." {
				found.build = project.ShellLine("cd", c.Dir) + " && " + line
			}
		}
	}
	for _, c := range models {
		found.offered = append(found.offered, found.usable(c)...)
	}
	return found
}

func isInstall(word string) bool { return word == "install" || strings.HasPrefix(word, "install-") }

func count(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}

// isSameScript reports whether a call starts the script or target that command does.
func isSameScript(call project.Call, command Command) bool {
	operands := func(args []string) []string {
		return lists.Filter(project.Operands(args), func(arg string) bool { return arg != "run" })
	}
	return !command.IsDirect && slices.Equal(operands(call.Args), operands(strings.Fields(command.Line)))
}

// usable leaves out what only CI knows, and what would forgive more once the work has edited the workflow.
func (c ci) usable(check ciCheck) []option {
	return lists.Filter(with(check.options, widens, loosens), func(o option) bool {
		return !strings.Contains(o.value, workflow.Unknown) && !words.Any(o.value, "/sandbox/", "$") && (o.effect == widens || !c.Edited)
	})
}

// apply gives a command the model's options and variables, and notes what it still does not do.
// A claim that quotes its command line has said which options it is about.
func (c ci) apply(command Command, r Request, isQuoted bool) Command {
	var taken []option
	if command.IsDirect {
		has, _ := optionsOf(mainCall(command.Calls, r.Check, ""))
		taken = lists.Filter(c.usable(c.model), func(o option) bool {
			isSet := slices.ContainsFunc(has, func(own option) bool { return own == o || own.name == o.name && o.name == "-tags" })
			return !isSet && (!isQuoted || o.deniesWarnings() && r.Stated.Clean)
		})
	}
	command = withOptions(command, with(taken, loosens))
	var env []string
	if r.Sandboxed {
		env, command.Secrets, command.BuiltBy = c.variables(r), c.secrets, c.build
	}
	if extra := with(taken, widens); !r.Plainly && len(extra)+len(env) > 0 {
		command = changed(withOptions(command, extra), func(c *Command) { c.Step.Env = under(c.Step.Env, env) })
		command.FromCI = c.model.Job.File
	} else if len(extra)+len(env) > 0 {
		command.Omit("", "it could not run here with the %s that %s gives it", cmp.Or(lineOf(extra), "variables"), c.model.Job.File)
	}
	for _, err := range c.Broken {
		command.Omit("", "%s, so nothing was taken from it", err)
	}
	for _, check := range c.checks {
		isMeant := !r.Stated.Subset && (r.Stated.Tool == "" || r.Stated.Tool == check.call.Tool)
		if isCovered := covers(command, check, taken); isMeant && (!isCovered || check.Job.Services != nil) {
			command.Omit(check.call.Tool, "left out `%s`%s, which %s also runs", check.line(), map[bool]string{true: " with its services"}[check.Job.Services != nil], check.Job.File)
			if isCovered {
				command.Omits[len(command.Omits)-1].Job = check.Job
			}
		}
	}
	return command
}

func (c ciCheck) line() string {
	return strings.ReplaceAll(project.ShellLine(c.Args...), "'"+workflow.Unknown+"'", workflow.Unknown)
}

// covers reports whether command does what a check of the workflow does, services aside. Options that it took, or has given up, count as done.
func covers(command Command, check ciCheck, taken []option) bool {
	return isSameScript(check.call, command) || slices.ContainsFunc(command.Calls, func(call project.Call) bool {
		has, _ := optionsOf(call)
		if toolOptions(call.Tool) == nil {
			isNew := func(arg string) bool {
				return !slices.Contains(call.Args, arg) && arg != "." && arg != "run" && arg != "ci"
			}
			return call.Tool == check.call.Tool && call.Dir == check.call.Dir && !slices.ContainsFunc(project.Operands(check.call.Args[1:]), isNew)
		}
		return call.Tool == check.call.Tool && project.JobOf(call) == project.JobOf(check.call) && len(lacking(with(check.options, widens, matters), slices.Concat(has, taken))) == 0
	})
}

var (
	deniesWarnings = words.Pattern(`(?:-D ?|--deny[ =])warnings`)
	// machineVariable matches what tells of CI's own machine, its caches or its log, and would break the sandbox's.
	machineVariable = words.Pattern(`(?i)^(?:PATH|HOME|USER|SHELL|TMPDIR|CI|CC|CXX|TERM|VIRTUAL_ENV|JAVA_HOME|GRADLE_USER_HOME|MAVEN_OPTS|RUSTC_WRAPPER|GO(?:PATH|ROOT|BIN|CACHE|MODCACHE|PROXY|SUMDB|TOOLCHAIN|ARCH)` +
		`|(?:NUHUH|LD_|XDG_|CARGO_|RUSTUP_|SCCACHE_|UV_|PIP_|POETRY_|NPM_CONFIG_|YARN_|PNPM_|COREPACK_|TURBO_|NX_|GITHUB_|GIT_|DOCKER_).*|.*(?:_PROXY|COLORS?|COLOR_FORCE))$`)
)

func mayHideTests(variable string) bool {
	return words.Any(variable, "FLAGS", "OPTS", "OPTIONS", "SKIP")
}

func (c ci) variables(r Request) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(c.model.Env)) {
		value := c.model.Env[name]
		if name == "RUSTFLAGS" { // a warning is no failed test or build
			if value = strings.TrimSpace(deniesWarnings().ReplaceAllString(value, "")); value == "" {
				continue
			}
		}
		if !machineVariable().MatchString(name) && !slices.Contains(r.Passed, name) && (!c.Edited || !mayHideTests(name)) {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// under adds variables to those of a step. Where both have one the step's wins, and a list of options gets both.
func under(own, added []string) []string {
	own = slices.Clone(own)
	for _, variable := range added {
		name, value, _ := strings.Cut(variable, "=")
		if at := slices.IndexFunc(own, func(other string) bool { return strings.HasPrefix(other, name+"=") }); at < 0 {
			own = append(own, variable)
		} else if words.HasSuffix(name, "FLAGS", "OPTS") {
			own[at] = name + "=" + value + " " + own[at][len(name)+1:]
		}
	}
	return own
}
