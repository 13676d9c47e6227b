package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (p pythonProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	return cmp.Or(
		missingTool(r),
		p.managerTrouble(r),
		p.missingModule(r),
		p.missingPlugin(r),
		p.oldPython(r),
		p.djangoTrouble(r),
		r.MissingProgram(nil),
	)
}

// missingTool explains a failed `python -m`.
func missingTool(r project.RedRun) *verdict.Cause {
	for _, tool := range r.Names(`^\S.*python[\d.]*(?:\.exe)?: No module named (pytest|ruff|flake8|mypy|pyright|coverage|pip|venv)$|^pyenv: (\S+): command not found`) {
		return r.Missing(tool)
	}
	return r.Explain("^pyenv: version `(\\S+)' is not installed", verdict.ToolchainVersion.Because("Python ${1} is not installed; run `pyenv install ${1}`"))
}

func (p pythonProject) managerTrouble(r project.RedRun) *verdict.Cause {
	if r.Shows(`test session starts|short test summary info|^Ran \d+ tests? in`) {
		return nil
	}
	return cmp.Or(
		r.Explain("The lockfile at `uv.lock` needs to be updated", project.StaleLockfile(path.Join(p.root, "uv.lock"), "pyproject.toml", "uv lock")),
		r.Explain(`pyproject\.toml changed significantly since poetry\.lock`, project.StaleLockfile(path.Join(p.root, "poetry.lock"), "pyproject.toml", "poetry lock")),
		r.Explain(`ensurepip is not\s+available`, verdict.MissingTool.Because("this machine's Python cannot make virtual environments; install its venv package, such as python3-venv")),
		r.Explain(`requires a different Python|incompatible with the project's Python requirement|is not supported by the project|Current Python version \S+ is not allowed`,
			r.TooOld("Python "+pythonConstraint(p.Checkout, p.Dir()), "another")),
		r.Explain(`Ignored the following versions that require a different python version:.* Requires-Python (\S+)\n(?:.*\n)*?ERROR: No matching distribution found for (\S+)`,
			verdict.ToolchainVersion.Because("${2} is not there for this Python, and its latest releases need ${1}; name the version in .python-version")),
		unbuilt(r),
		r.RegistryTrouble(`^ERROR: (?:Could not|No matching|HTTP error)|Failed to (?:fetch|download)|No solution found|All attempts to connect|Authorization error`),
	)
}

// unbuilt names a source package whose build failed. An older pip names it only as it begins.
func unbuilt(r project.RedRun) *verdict.Cause {
	if !r.Sandboxed || !r.Shows(`subprocess-exited-with-error|The build backend returned an error|error originates from the build backend`) {
		return nil
	}
	return cmp.Or(r.Unbuilt("Failed (?:building wheel for |to build ['`])([\\w.-]+)|--use-pep517 \"([\\w.-]+)"), r.Unbuilt(`^Collecting ([\w.-]+)`))
}

// missingModule tells a dependency that is not installed from a module that the project never wrote.
func (p pythonProject) missingModule(r project.RedRun) *verdict.Cause {
	for _, module := range r.Names(`No module named '([\w.]+)'|Cannot find implementation or library stub for module named "([\w.]+)"|Library stubs not installed for "([\w.]+)"|Import "([\w.]+)" could not be resolved`) {
		top, _, nested := strings.Cut(module, ".")
		switch home := p.homeOf(top); {
		case home != "":
			// The package is there, but only installing the project puts it on the path.
			if !nested && !r.Sandboxed && path.Base(home) == "src" && hasManifest(p.Checkout, path.Dir(home)) {
				return verdict.MissingDependency.Because("the project is not installed in its Python environment, so `%s` cannot be imported; run `pip install -e .` or the like", top)
			}
		case p.declares(top) && (!r.Sandboxed || !nested) && (!nested || !p.isInstalled(top)):
			if r.Sandboxed {
				return verdict.MissingDependency.Because("`%s` is declared only where the sandbox does not install from; add it to the project's test or dev dependencies", top)
			}
			cure := map[string]string{"uv": "run `uv sync`", "poetry": "run `poetry install`", "pip": "install the project's requirements"}[p.manager()]
			return verdict.MissingDependency.Because("`%s` is a declared dependency but is not installed; %s", top, cure)
		case r.Sandboxed && !nested && p.isInstalled(top):
			return verdict.MissingDependency.Because("`%s` is installed on this machine but the project does not declare it, so the sandbox lacks it; add it to the requirements", top)
		}
	}
	return nil
}

// homeOf returns the folder in which the project has a top-level module or package, or "".
func (p pythonProject) homeOf(module string) string {
	return lists.Find(append(project.In(p.Dir(), ".", "src", "lib", "tests"), cmp.Or(p.djangoRoot(), p.Dir())), func(dir string) bool {
		return p.Lists(path.Join(dir, module+".py")) || slices.ContainsFunc(p.Under(path.Join(dir, module)), func(file string) bool { return path.Ext(file) == ".py" })
	})
}

// declares reports whether a manifest or lockfile names a distribution that may provide module.
func (p pythonProject) declares(module string) bool {
	name := canonicalName(module)
	return slices.ContainsFunc(p.declaredNames(), func(declared string) bool {
		return slices.ContainsFunc([]string{name, "py" + name, "python-" + name, manifest.Distribution(name)}, func(candidate string) bool {
			return candidate != "" && (declared == candidate || strings.HasPrefix(declared, candidate+"-"))
		})
	})
}

// isInstalled looks in the project's environment and in this machine's Python, without running either.
func (p pythonProject) isInstalled(module string) bool {
	prefixes := []string{p.localEnvironment(), project.UserPath("VIRTUAL_ENV", ".local"), project.PrefixOf(defaultPython(p.Checkout))}
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return project.Glob(prefix, "{lib/python3*/*-packages,Lib/site-packages}", module+"{,.*}") != nil
	})
}

// missingPlugin explains an option, fixture or coroutine that only a pytest plugin understands.
func (p pythonProject) missingPlugin(r project.RedRun) *verdict.Cause {
	plugins := [][2]string{
		{`unrecognized arguments:.* --cov`, "pytest-cov"},
		{`unrecognized arguments:.* (?:-n|--dist|--numprocesses)`, "pytest-xdist"},
		{`unrecognized arguments:.* --timeout`, "pytest-timeout"},
		{`fixture 'mocker' not found`, "pytest-mock"},
		{`fixture 'benchmark' not found`, "pytest-benchmark"},
		{`async def functions are not natively supported`, "pytest-asyncio"},
		{`Missing required plugins: (\S+)`, ""},
	}
	plugin := ""
	for _, known := range plugins {
		if found := r.Matches(known[0]); len(found) > 0 && plugin == "" {
			plugin = known[1] + strings.Join(found[0][1:], "")
		}
	}
	if plugin != "" && r.Sandboxed && !slices.Contains(p.declaredNames(), plugin) {
		return verdict.MissingDependency.Because("the tests need %s, which the project does not declare; add it to the requirements", plugin)
	} else if plugin != "" && !r.Sandboxed && !p.isInstalled(strings.ReplaceAll(plugin, "-", "_")) {
		return r.Missing(plugin)
	}
	return r.Explain(`'minversion' requires pytest-(\S+), actual pytest-([\d.]+)`, r.TooOld("pytest ${1}", "pytest ${2}"))
}

// oldPython explains the errors that newer code meets on a Python older than the project declares.
func (p pythonProject) oldPython(r project.RedRun) *verdict.Cause {
	constraint := pythonConstraint(p.Checkout, p.Dir())
	printed := r.Matches(`^platform \w+ -- Python ([\d.]+)|/lib/python(3\.\d+)/`)
	if len(printed) == 0 || !r.Shows(`^(?:E +)?(?:SyntaxError|ImportError|ModuleNotFoundError|AttributeError|TypeError|NameError)`) {
		return nil
	}
	running := project.ParseVersion(printed[0][1] + printed[0][2])
	if running.Satisfies(constraint) || running.Compare(project.ParseVersion(constraint)) >= 0 {
		return nil
	}
	return r.TooOld("Python "+constraint, running.String())
}

// djangoTrouble explains a Django that was not set up, and a database that its runner could not make.
func (p pythonProject) djangoTrouble(r project.RedRun) *verdict.Cause {
	if p.djangoRoot() == "" || r.Shows(`^Ran \d+ tests? in`) {
		return nil
	}
	if _, args := p.otherRunner(); args == nil && !hasPytestConfig(p.Checkout, p.Dir()) {
		return r.Explain(`ImproperlyConfigured: Requested setting|AppRegistryNotReady`,
			verdict.WrongCommand.Because("Django is not set up for pytest; set commands.test in .nuhuh.toml, for instance to `python manage.py test`"))
	}
	return cmp.Or(
		r.Explain(`if you would like to try deleting the test database '([^']+)'`, verdict.NeedsService.Because("the test database ${1} is left from another run, and nuhuh does not drop it; drop it, or pass --sandbox")),
		r.Explain(`Got an error creating the test database: (.{0,100})`, verdict.NeedsService.Because("Django could not make its test database (${1}); check the database's user and its rights")),
	)
}
