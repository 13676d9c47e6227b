package python

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// toolFor names the configured tool that does check, or "".
func (p pythonProject) toolFor(check project.Check) string {
	for _, dir := range lists.AppendNew(nil, p.Dir(), p.root) {
		switch {
		case check == project.Lint && (p.First(dir, "ruff.toml", ".ruff.toml") != "" || mentions(p.Checkout, dir, "pyproject.toml", "[tool.ruff")):
			return "ruff"
		case check == project.Lint && (p.First(dir, ".flake8") != "" || mentions(p.Checkout, dir, "setup.cfg", "[flake8]") || mentions(p.Checkout, dir, "tox.ini", "[flake8]")):
			return "flake8"
		case check == project.Typecheck && (p.First(dir, "mypy.ini", ".mypy.ini") != "" || mentions(p.Checkout, dir, "pyproject.toml", "[tool.mypy") || mentions(p.Checkout, dir, "setup.cfg", "[mypy")):
			return "mypy"
		case check == project.Typecheck && (p.First(dir, "pyrightconfig.json") != "" || mentions(p.Checkout, dir, "pyproject.toml", "[tool.pyright")):
			return "pyright"
		}
	}
	if check == project.Test && p.HasSuite() {
		return "pytest"
	}
	return ""
}

func (p pythonProject) Command(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if _, err := p.Manifest(p.File("pyproject.toml")); err != nil {
		return project.Command{}, err
	}
	if command, delegated := p.Delegated(check, sandboxed); delegated {
		if !sandboxed {
			command.Step.Path = p.environmentPath(ctx)
		}
		return command, nil
	}
	if dir, typed := p.otherRunner(); check == project.Test && typed != nil {
		return p.unittestCommand(ctx, dir, typed, sandboxed), nil
	}
	if check == project.Format {
		if command, ok := p.Calling(ctx, check, "", sandboxed); ok {
			return command, nil
		}
	}
	tool := p.toolFor(check)
	if tool == "" {
		return project.Command{}, verdict.NoCommand.Because("the Python project in %s has no %s set up", p.Where(),
			map[project.Check]string{project.Test: "tests", project.Build: "build", project.Lint: "linter", project.Format: "formatter", project.Typecheck: "type checker"}[check])
	}
	typed := p.argumentsOf(tool)
	command := p.Direct(project.ShellLine(append([]string{tool}, typed...)...), "python", "-m", tool)
	command.Step.Env = []string{noBytecode}
	if !sandboxed {
		command.Step.Path = p.environmentPath(ctx)
		command.Step.Args = hostPythonTool(command.Step.Path, tool)
	}
	command.Step.Args = append(command.Step.Args, typed...)
	switch tool {
	case "ruff":
		command.Step.Args = append(command.Step.Args, "--no-fix", "--no-cache")
	case "pytest":
		command.Step.Args = append(command.Step.Args, "-rpfEsxX")
		var forget []string
		if usesCache(p.Checkout, p.Dir(), nil) {
			command.Step.Args, forget = append(command.Step.Args, emptyCache(&command, sandboxed)...), []string{"--cache-clear"}
		}
		command.Summarises, command.Cover = true, covering(command)
		command = command.SelectingBy(func(ids []string) []string { return slices.Concat(forget, ids) })
	}
	return command, nil
}

func (p pythonProject) argumentsOf(tool string) []string {
	switch tool {
	case "ruff":
		return []string{"check", "."}
	case "flake8":
		if p.localEnvironment() != "" {
			return []string{"--extend-exclude=.venv,venv,env"}
		}
	case "mypy":
		return p.mypyTargets()
	case "pytest":
		tested := lists.Filter(p.nested(), func(dir string) bool { return slices.ContainsFunc(p.Under(dir), isTest) })
		return lists.Map(tested, func(dir string) string { return "--ignore=" + project.Relative(p.Dir(), dir) })
	}
	return nil
}

// mypyTargets keeps to the project's own packages where the configuration names nothing: tests and scripts are often left untyped.
func (p pythonProject) mypyTargets() []string {
	settings := pyproject(p.Checkout, p.Dir()).Sub("tool.mypy")
	ini := manifest.ReadINI(p.Text(cmp.Or(p.First(p.Dir(), "mypy.ini", ".mypy.ini"), p.File("setup.cfg"))))["mypy"]
	if slices.ContainsFunc([]string{"files", "packages", "modules"}, func(key string) bool { return settings[key] != nil || ini[key] != "" }) {
		return nil
	}
	if len(p.Under(p.File("src"))) > 0 {
		return []string{"src"}
	}
	folders := lists.Map(p.Named(p.Dir(), "__init__.py"), func(file string) string { return project.Relative(p.Dir(), path.Dir(file)) })
	packages := lists.Filter(folders, func(name string) bool {
		return !strings.Contains(name, "/") && !project.IsTestFolder(name) && !project.IsAside(name)
	})
	if packages == nil {
		return []string{"."}
	}
	return packages
}

// environmentPath returns the folder with the programs of the project's environment on this machine, if it has one.
// It never goes through `uv run` or `poetry run`, which create and fill an environment that is missing.
func (p pythonProject) environmentPath(ctx context.Context) []string {
	environment := p.localEnvironment()
	if named := os.Getenv("UV_PROJECT_ENVIRONMENT"); named != "" && p.manager() == "uv" {
		if environment = named; !filepath.IsAbs(named) {
			environment = filepath.Join(p.Absolute(p.root), named)
		}
	}
	if environment == "" && p.manager() == "poetry" {
		cmd := exec.CommandContext(ctx, "poetry", "env", "info", "--path")
		cmd.Dir = p.Absolute(p.root)
		if out, err := cmd.Output(); err == nil {
			environment = strings.TrimSpace(string(out))
		}
	}
	environment = cmp.Or(environment, os.Getenv("VIRTUAL_ENV"))
	if !isEnvironment(environment) {
		return nil
	}
	if project.HostOS == "windows" {
		return []string{filepath.Join(environment, "Scripts")}
	}
	return []string{filepath.Join(environment, "bin")}
}

// hostPythonTool prefers `python -m`, which lets tests import from the project's folder.
// A tool that was installed apart from any Python on PATH, as by pipx, is run as it is.
func hostPythonTool(environment []string, tool string) []string {
	installed, err := exec.LookPath(tool)
	// Without pytest the environment cannot be tested; the other tools only read it.
	if len(environment) > 0 && (tool == "pytest" || err != nil || filepath.Dir(installed) == environment[0] ||
		hostpath.Exists(filepath.Join(environment[0], tool)) || hostpath.Exists(filepath.Join(environment[0], tool+".exe"))) {
		return []string{hostPython(environment), "-m", tool}
	}
	if err != nil {
		return []string{hostPython(nil), "-m", tool}
	}
	beside := lists.Map(pythonNames(), func(name string) string { return filepath.Join(filepath.Dir(installed), name) })
	if python := lists.Find(append(beside, interpreterOf(installed)), hostpath.Exists); tool == "pytest" && python != "" {
		return []string{python, "-m", tool}
	}
	return []string{tool}
}

// interpreterOf returns the Python that a script's first line names, or "".
func interpreterOf(script string) string {
	line, _, _ := strings.Cut(project.HostText(script), "\n")
	if fields := strings.Fields(strings.TrimPrefix(line, "#!")); len(fields) > 0 && strings.HasPrefix(filepath.Base(fields[0]), "python") {
		return fields[0]
	}
	return ""
}

func read(r *project.Scripts, dir, program string, args []string) bool {
	module, run := slices.Index(args, "-m"), slices.Index(args, "run")
	switch isPython := strings.HasPrefix(program, "python") || program == "py"; {
	case isPython && module > 0 && module+1 < len(args):
		r.Programs = lists.AppendNew(r.Programs, "python")
		r.AddCall(dir, args[module+1:])
	case program == "manage.py", isPython && len(args) > 1 && path.Base(args[1]) == "manage.py":
		r.Programs = lists.AppendNew(r.Programs, "python")
		r.AddTool(map[bool]string{true: "unittest", false: "python"}[slices.Contains(args, "test")])
	case isPython:
		r.AddTool("python")
	case !slices.Contains([]string{"uv", "poetry", "pdm", "pipenv", "hatch", "coverage"}, program):
		return false
	case run > 0:
		r.AddCall(dir, project.Wrapped(args[run+1:]))
	}
	return true
}

// noBytecode is needed because a module that was compiled in the same second as its next edit would be loaded stale.
const noBytecode = "PYTHONDONTWRITEBYTECODE=1"

func freshen(d *project.Draft) {
	if !d.ByUser {
		d.Set("UV_NO_SYNC=1")
	}
	if d.Scripts.Uses(Kind().Programs) {
		d.Set(noBytecode, "RUFF_NO_CACHE=true")
	}
	calls := lists.Filter(d.Scripts.Calls, func(call project.Call) bool { return call.Tool == "pytest" })
	if len(calls) > 0 && !slices.ContainsFunc(calls, func(call project.Call) bool { return !usesCache(d.Checkout, call.Dir, call.Args) }) {
		options := emptyCache(&d.Command, d.Sandboxed)
		if !d.ByUser {
			options = append(options, "-rpfEsxX")
		}
		d.Extend("PYTEST_ADDOPTS", os.Getenv("PYTEST_ADDOPTS"), project.ShellLine(options...))
	}
}

// usesCache is false where pytest's cache is turned off, and the options for it are errors.
func usesCache(c *project.Checkout, dir string, args []string) bool {
	files := []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}
	settings := lists.Map(files, func(name string) string { return c.Text(c.Nearest(dir, name)) })
	return !strings.Contains(strings.Join(append(settings, args...), " ")+os.Getenv("PYTEST_ADDOPTS"), "no:cacheprovider")
}

// emptyCache returns the options with which a configured --last-failed or --stepwise leaves nothing out.
func emptyCache(command *project.Command, sandboxed bool) []string {
	if sandboxed {
		return []string{"-o", "cache_dir=" + path.Join(sandbox.HomeDir, ".cache", "pytest")}
	}
	cache, err := os.MkdirTemp("", "nuhuh-pytest-")
	if err != nil {
		return []string{"--cache-clear"}
	}
	command.Cleanup = func() { _ = os.RemoveAll(cache) }
	return []string{"-o", "cache_dir=" + cache}
}
