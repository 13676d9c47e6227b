package toolchain

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// toolFor names the configured tool that does check, or "".
func (p pythonProject) toolFor(check Check) string {
	for _, dir := range appendNew(nil, p.dir, p.root) {
		switch {
		case check == Lint && (p.c.first(dir, "ruff.toml", ".ruff.toml") != "" || p.c.mentions(dir, "pyproject.toml", "[tool.ruff")):
			return "ruff"
		case check == Lint && (p.c.first(dir, ".flake8") != "" || p.c.mentions(dir, "setup.cfg", "[flake8]") || p.c.mentions(dir, "tox.ini", "[flake8]")):
			return "flake8"
		case check == Typecheck && (p.c.first(dir, "mypy.ini", ".mypy.ini") != "" || p.c.mentions(dir, "pyproject.toml", "[tool.mypy") || p.c.mentions(dir, "setup.cfg", "[mypy")):
			return "mypy"
		case check == Typecheck && (p.c.first(dir, "pyrightconfig.json") != "" || p.c.mentions(dir, "pyproject.toml", "[tool.pyright")):
			return "pyright"
		}
	}
	if check == Test && p.hasSuite() {
		return "pytest"
	}
	return ""
}

func (p pythonProject) Command(ctx context.Context, check Check, sandboxed bool) (Command, error) {
	if _, err := p.c.pyproject(p.dir); err != nil {
		return Command{}, err
	}
	if command, handed := p.handedScript(pythonName, check, sandboxed); handed {
		if !sandboxed {
			command.Step.Path = p.environmentPath(ctx)
		}
		return command, nil
	}
	tool := p.toolFor(check)
	if tool == "" {
		return Command{}, verdict.NoCommand.Because("the Python project in %s has no %s set up", describeFolder(p.dir),
			map[Check]string{Test: "tests", Build: "build", Lint: "linter", Typecheck: "type checker"}[check])
	}
	typed := p.argumentsOf(tool)
	command := p.command(shellLine(append([]string{tool}, typed...)...), "python", "-m", tool)
	// A module that was compiled in the same second as its next edit would be loaded stale.
	command.Step.Env = []string{"PYTHONDONTWRITEBYTECODE=1"}
	cache := path.Join(sandbox.HomeDir, ".cache", tool)
	if !sandboxed {
		command.Step.Path = p.environmentPath(ctx)
		command.Step.Args = hostPythonTool(command.Step.Path, tool)
	}
	command.Step.Args = append(command.Step.Args, typed...)
	switch tool {
	case "ruff":
		command.Step.Args = append(command.Step.Args, "--no-fix", "--no-cache")
	case "pytest":
		// With an empty cache, a configured --last-failed or --stepwise leaves nothing out.
		if !sandboxed {
			var err error
			if cache, err = os.MkdirTemp("", "nuhuh-pytest-"); err != nil {
				return Command{}, verdict.Machine.Because("making a cache folder for pytest: %v", err)
			}
			command.Cleanup = func() { _ = os.RemoveAll(cache) }
		}
		command.Step.Args = append(command.Step.Args, "-rpfEs", "-o", "cache_dir="+cache)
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
		var ignored []string
		for _, dir := range p.nested() {
			if slices.ContainsFunc(p.c.under(dir), isPythonTest) {
				ignored = append(ignored, "--ignore="+relative(p.dir, dir))
			}
		}
		return ignored
	}
	return nil
}

// mypyTargets keeps to the project's own packages where the configuration names nothing: tests and scripts are often left untyped.
func (p pythonProject) mypyTargets() []string {
	settings := p.c.pythonSettings(p.dir).sub("tool.mypy")
	ini := parseINI(p.c.text(cmp.Or(p.c.first(p.dir, "mypy.ini", ".mypy.ini"), p.file("setup.cfg"))))["mypy"]
	if slices.ContainsFunc([]string{"files", "packages", "modules"}, func(key string) bool { return settings[key] != nil || ini[key] != "" }) {
		return nil
	}
	if len(p.c.under(p.file("src"))) > 0 {
		return []string{"src"}
	}
	var packages []string
	for _, file := range p.c.named(p.dir, "__init__.py") {
		if name := relative(p.dir, path.Dir(file)); !strings.Contains(name, "/") && !isTestFolder(name) && !isAside(name) {
			packages = append(packages, name)
		}
	}
	if packages == nil {
		return []string{"."}
	}
	return packages
}

// localEnvironment returns the virtual environment in the project's folder, or "".
func (p pythonProject) localEnvironment() string {
	for dir := range upward(p.dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if environment := p.c.absolute(path.Join(dir, name)); exists(filepath.Join(environment, "pyvenv.cfg")) {
				return environment
			}
		}
	}
	return ""
}

// environmentPath returns the folder with the programs of the project's environment on this machine, if it has one.
// It never goes through `uv run` or `poetry run`, which create and fill an environment that is missing.
func (p pythonProject) environmentPath(ctx context.Context) []string {
	environment := p.localEnvironment()
	if named := os.Getenv("UV_PROJECT_ENVIRONMENT"); named != "" && p.manager() == "uv" {
		if environment = named; !filepath.IsAbs(named) {
			environment = filepath.Join(p.c.absolute(p.root), named)
		}
	}
	if environment == "" && p.manager() == "poetry" {
		cmd := exec.CommandContext(ctx, "poetry", "env", "info", "--path")
		cmd.Dir = p.c.absolute(p.root)
		if out, err := cmd.Output(); err == nil {
			environment = strings.TrimSpace(string(out))
		}
	}
	environment = cmp.Or(environment, os.Getenv("VIRTUAL_ENV"))
	if !exists(inFolder(environment, "pyvenv.cfg")) {
		return nil
	}
	if hostOS == "windows" {
		return []string{filepath.Join(environment, "Scripts")}
	}
	return []string{filepath.Join(environment, "bin")}
}

// hostPythonTool prefers `python -m`, which lets tests import from the project's folder.
// A tool that was installed apart from any Python on PATH, as by pipx, is run as it is.
func hostPythonTool(environment []string, tool string) []string {
	names := []string{"python3", "python"}
	if hostOS == "windows" {
		names = []string{"python.exe", "py.exe"}
	}
	installed, err := exec.LookPath(tool)
	// Without pytest the environment cannot be tested; the other tools only read it.
	if len(environment) > 0 && (tool == "pytest" || err != nil || filepath.Dir(installed) == environment[0] ||
		exists(filepath.Join(environment[0], tool)) || exists(filepath.Join(environment[0], tool+".exe"))) {
		return []string{filepath.Join(environment[0], strings.TrimSuffix(names[0], "3")), "-m", tool}
	}
	if err == nil {
		for _, name := range names {
			if beside := filepath.Join(filepath.Dir(installed), name); tool == "pytest" && exists(beside) {
				return []string{beside, "-m", tool}
			}
		}
		if python := interpreterOf(installed); tool == "pytest" && python != "" {
			return []string{python, "-m", tool}
		}
		return []string{tool}
	}
	if i := slices.IndexFunc(names, onPath); i > 0 {
		return []string{names[i], "-m", tool}
	}
	return []string{names[0], "-m", tool}
}

// interpreterOf returns the Python that a script's first line names, or "".
func interpreterOf(script string) string {
	line, _, _ := strings.Cut(hostText(script), "\n")
	if fields := strings.Fields(strings.TrimPrefix(line, "#!")); len(fields) > 0 && strings.HasPrefix(filepath.Base(fields[0]), "python") && exists(fields[0]) {
		return fields[0]
	}
	return ""
}
