package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (p pythonProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	return firstOf(
		r.missingPythonTool,
		func() *verdict.Cause { return p.managerTrouble(r) },
		func() *verdict.Cause { return p.missingModule(r) },
		func() *verdict.Cause { return p.missingPlugin(r) },
		func() *verdict.Cause { return p.oldPython(r) },
		func() *verdict.Cause { return p.otherRunner(r) },
		func() *verdict.Cause { return r.missingProgram(nil) },
	)
}

// missingPythonTool explains a failed `python -m`.
func (r redRun) missingPythonTool() *verdict.Cause {
	for _, match := range r.matches(`^\S.*python[\d.]*(?:\.exe)?: No module named (pytest|ruff|flake8|mypy|pyright|coverage|pip|venv)$|^pyenv: (\S+): command not found`) {
		return r.wantOf(match[1] + match[2])
	}
	return r.explain(sign{"^pyenv: version `(\\S+)' is not installed", verdict.ToolchainVersion.Because("Python ${1} is not installed; run `pyenv install ${1}`")})
}

func (p pythonProject) managerTrouble(r redRun) *verdict.Cause {
	if r.shows(`test session starts|short test summary info`) {
		return nil
	}
	cause := r.explain(
		sign{"The lockfile at `uv.lock` needs to be updated", outOfStep(path.Join(p.root, "uv.lock"), "pyproject.toml", "uv lock")},
		sign{`pyproject\.toml changed significantly since poetry\.lock`, outOfStep(path.Join(p.root, "poetry.lock"), "pyproject.toml", "poetry lock")},
		sign{`ensurepip is not\s+available`, verdict.MissingTool.Because("this machine's Python cannot make virtual environments; install its venv package, such as python3-venv")},
		sign{`requires a different Python|incompatible with the project's Python requirement|is not supported by the project|Current Python version \S+ is not allowed`,
			r.tooOld("Python "+p.c.pythonConstraint(p.dir), "another")},
	)
	if cause == nil && r.shows(`^ERROR: (?:Could not|No matching|HTTP error)|Failed to (?:fetch|download)|No solution found|All attempts to connect|Authorization error`) {
		return r.registryTrouble()
	}
	return cause
}

func (p pythonProject) installLine() string {
	switch p.manager() {
	case "uv":
		return "run `uv sync`"
	case "poetry":
		return "run `poetry install`"
	}
	return "install the project's requirements"
}

// missingModule tells a dependency that is not installed from a module that the project never wrote.
func (p pythonProject) missingModule(r redRun) *verdict.Cause {
	for _, match := range r.matches(`No module named '([\w.]+)'|Cannot find implementation or library stub for module named "([\w.]+)"|Library stubs not installed for "([\w.]+)"|Import "([\w.]+)" could not be resolved`) {
		module := strings.Join(match[1:], "")
		top, _, nested := strings.Cut(module, ".")
		switch home := p.homeOf(top); {
		case home != "":
			// The package is there, but only installing the project puts it on the path.
			if !nested && !r.sandboxed && path.Base(home) == "src" && p.c.hasPythonManifest(path.Dir(home)) {
				return verdict.MissingDependency.Because("the project is not installed in its Python environment, so `%s` cannot be imported; run `pip install -e .` or the like", top)
			}
		case p.declares(top) && (!r.sandboxed || !nested) && (!nested || !p.isInstalled(top)):
			if r.sandboxed {
				return verdict.MissingDependency.Because("`%s` is declared only where the sandbox does not install from; add it to the project's test or dev dependencies", top)
			}
			return verdict.MissingDependency.Because("`%s` is a declared dependency but is not installed; %s", top, p.installLine())
		case r.sandboxed && !nested && p.isInstalled(top):
			return verdict.MissingDependency.Because("`%s` is installed on this machine but the project does not declare it, so the sandbox lacks it; add it to the requirements", top)
		}
	}
	return nil
}

// homeOf returns the folder in which the project has a top-level module or package, or "".
func (p pythonProject) homeOf(module string) string {
	for _, dir := range []string{p.dir, p.file("src"), p.file("lib"), p.file("tests")} {
		if p.c.lists(path.Join(dir, module+".py")) || slices.ContainsFunc(p.c.under(path.Join(dir, module)), func(file string) bool { return path.Ext(file) == ".py" }) {
			return dir
		}
	}
	return ""
}

// declares reports whether a manifest or lockfile names a distribution that may provide module.
func (p pythonProject) declares(module string) bool {
	renamed := map[string]string{
		"attr": "attrs", "bs4": "beautifulsoup4", "crypto": "pycryptodome", "cv2": "opencv", "fitz": "pymupdf", "grpc": "grpcio", "google": "protobuf",
		"mysqldb": "mysqlclient", "pil": "pillow", "pkg-resources": "setuptools", "rest-framework": "djangorestframework",
		"skimage": "scikit-image", "sklearn": "scikit-learn", "bson": "pymongo", "dns": "dnspython", "git": "gitpython",
	}
	name := canonicalName(module)
	return slices.ContainsFunc(p.declaredNames(), func(declared string) bool {
		return slices.ContainsFunc([]string{name, "py" + name, "python-" + name, renamed[name]}, func(candidate string) bool {
			return candidate != "" && (declared == candidate || strings.HasPrefix(declared, candidate+"-"))
		})
	})
}

// isInstalled looks in the project's environment and in this machine's Python, without running either.
func (p pythonProject) isInstalled(module string) bool {
	prefixes := []string{p.localEnvironment(), userPath("VIRTUAL_ENV", ".local")}
	if python := p.c.defaultPython(); python != "" {
		prefixes = append(prefixes, prefixOf(python))
	}
	for _, prefix := range prefixes {
		for _, folder := range []string{"lib/python3*/*-packages", "Lib/site-packages"} {
			for _, suffix := range []string{"", ".*"} {
				if found, _ := filepath.Glob(inFolder(prefix, folder, module+suffix)); len(found) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// missingPlugin explains an option, fixture or coroutine that only a pytest plugin understands.
func (p pythonProject) missingPlugin(r redRun) *verdict.Cause {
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
		if found := r.matches(known[0]); len(found) > 0 && plugin == "" {
			plugin = known[1] + strings.Join(found[0][1:], "")
		}
	}
	if plugin != "" && r.sandboxed && !slices.Contains(p.declaredNames(), plugin) {
		return verdict.MissingDependency.Because("the tests need %s, which the project does not declare; add it to the requirements", plugin)
	} else if plugin != "" && !r.sandboxed && !p.isInstalled(strings.ReplaceAll(plugin, "-", "_")) {
		return r.wantOf(plugin)
	}
	return r.explain(sign{`'minversion' requires pytest-(\S+), actual pytest-([\d.]+)`, r.tooOld("pytest ${1}", "pytest ${2}")})
}

// oldPython explains the errors that newer code meets on a Python older than the project declares.
func (p pythonProject) oldPython(r redRun) *verdict.Cause {
	constraint := p.c.pythonConstraint(p.dir)
	printed := r.matches(`^platform \w+ -- Python ([\d.]+)|/lib/python(3\.\d+)/`)
	if len(printed) == 0 || !r.shows(`^E +(?:SyntaxError|ImportError|ModuleNotFoundError|AttributeError|TypeError|NameError)`) {
		return nil
	}
	running := parseVersion(printed[0][1] + printed[0][2])
	if running.satisfies(constraint) || running.compare(parseVersion(constraint)) >= 0 {
		return nil
	}
	return r.tooOld("Python "+constraint, running.String())
}

// otherRunner explains a Django project whose tests are meant for manage.py.
func (p pythonProject) otherRunner(r redRun) *verdict.Cause {
	if p.c.hasPytestConfig(p.dir) || len(p.c.named(p.dir, "manage.py")) == 0 {
		return nil
	}
	return r.explain(sign{`ImproperlyConfigured: Requested setting|AppRegistryNotReady`,
		verdict.WrongCommand.Because("Django is not set up for pytest; set commands.test in .nuhuh.toml, for instance to `python manage.py test`")})
}
