package toolchain

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// A wheel installs without running anything, and a source package does not.
// So each manager's script runs twice: for wheels with the user's credentials,
// then, with those gone, for whatever is left.
var (
	//go:embed scripts/venv.sh
	venvScript string
	//go:embed scripts/pip.sh
	pipScript string
	//go:embed scripts/uv.sh
	uvScript string
	//go:embed scripts/poetry.sh
	poetryScript string
	//go:embed scripts/borrow-pytest.py
	borrowPytest string
)

func (p pythonProject) Environment(_ context.Context, _ []Check, trust Trust) (Environment, error) {
	if _, err := p.c.pyproject(p.dir); err != nil {
		return Environment{}, err
	}
	venv := cachePath("venv")
	env := Environment{
		Image: p.spec(pythonKind(), nil),
		Env:   []string{"VIRTUAL_ENV=" + venv, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "UV_PROJECT_ENVIRONMENT=" + venv, "UV_PYTHON_DOWNLOADS=never"},
		Path:  []string{path.Join(venv, "bin")},
		Added: map[string][]byte{},
	}
	manager := p.manager()
	r := p.requirements()
	if manager != "pip" {
		r = p.localPackages()
	}
	if len(r.outside) > 0 {
		return Environment{}, outsideError("the Python project in "+describeFolder(p.dir), r.outside[0])
	}
	editable := p.c.inputs()
	supplied := filter([]string{"pytest", p.toolFor(Lint), p.toolFor(Typecheck)}, func(tool string) bool { return tool != "" })
	if i := slices.Index(supplied, "pyright"); i >= 0 {
		supplied[i] = "pyright[nodejs]" // The extra brings Node.js as a wheel.
	}
	var sketched []string
	for _, dir := range r.local {
		p.c.addVersionFile(dir, env.Added)
		if needs := p.c.nativeBuildRequirements(dir); needs != nil {
			// Compiled extensions are built afresh for each job, so that no stale one is loaded.
			supplied = appendNew(supplied, needs...)
			env.Setup = append(env.Setup, sandbox.Step{Dir: dir, Env: []string{"SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0"},
				Args: []string{"python", "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--use-pep517", "--no-build-isolation", "--editable", "."}})
		} else {
			maps.Copy(editable.added, p.c.editableInstall(dir))
			sketched = append(sketched, dir)
		}
	}
	if manager != "pip" {
		env.Layers = append(env.Layers, p.supply(manager, trust))
		env.Path = append(env.Path, cachePath("tools", "bin"))
	}
	env.Layers = append(env.Layers, p.fetch(env, r, supplied, trust))
	editable.added["borrow-pytest.py"] = []byte(borrowPytest)
	env.Layers = append(env.Layers, editable.layer(sandbox.Layer{
		Purpose: "setting up the Python environment",
		Steps: []sandbox.Step{env.step(".", `
if [ ! -d "$VIRTUAL_ENV" ]; then python3 -I borrow-pytest.py "$VIRTUAL_ENV"; fi
if [ -d site ]; then cp -R site/. "$VIRTUAL_ENV"/lib/python3*/site-packages; fi
if [ -d bin ]; then cp -R bin "$VIRTUAL_ENV"; fi`)},
	}))
	for _, dir := range filter(sketched, p.c.needsBackend) {
		p.runBackend(&env, dir, trust)
	}
	return env, nil
}

// supply installs uv or Poetry apart from the project's environment.
func (p pythonProject) supply(manager string, trust Trust) sandbox.Layer {
	a := trust.access()
	pipSettings(a)
	script := venvScript + fmt.Sprintf(`new_venv %[1]s
%[1]s/bin/python -I -m pip install --quiet --no-compile --disable-pip-version-check --only-binary=:all: '%[2]s'
mkdir -p %[3]s; ln -s %[1]s/bin/%[4]s %[3]s`, cachePath("tools", manager), map[string]string{"uv": "uv>=0.9,<1", "poetry": "poetry>=1.8,<3"}[manager], cachePath("tools", "bin"), manager)
	return p.c.inputs().layer(sandbox.Layer{
		Purpose: "fetching " + manager, Network: true, Private: private(a),
		Steps: []sandbox.Step{Environment{}.step(".", a.load()+script)},
	})
}

func (p pythonProject) fetch(env Environment, r *requirements, supplied []string, trust Trust) sandbox.Layer {
	manager, in := p.manager(), p.c.inputs()
	trusted, public := trust.access(), publicAccess()
	layer := sandbox.Layer{Purpose: "fetching Python packages", Network: true}
	in.include(r.wheels...)
	named, linked := slices.Clone(r.named), slices.Clone(r.linked)
	script := "set -f\n" + venvScript + `[ -d "$VIRTUAL_ENV" ] || new_venv "$VIRTUAL_ENV"` + "\n"
	var options, preferred []string
	switch manager {
	case "uv":
		script, options = script+uvScript, []string{"OPTIONS=" + strings.Join(p.uvOptions(in, r), " ")}
	case "poetry":
		script, options = script+poetryScript, p.poetryOptions(in, r)
	default:
		for _, file := range r.wheels {
			if strings.HasSuffix(file, ".whl") {
				named = append(named, p.c.located(file, true))
			} else {
				linked = append(linked, p.c.located(file, true))
			}
		}
		if len(named) > 0 {
			preferred = p.c.venvPins(p.dir)
		}
		// With nothing declared, the pytest of the host-toolchain image will do.
		if layer.Optional = len(named)+len(linked) == 0 && len(env.Setup) == 0; layer.Optional && len(supplied) == 1 {
			script = `if [ ! -d "$VIRTUAL_ENV" ] && python3 -I -c 'import pytest' 2>/dev/null; then exit; fi` + "\n" + script
		}
	}
	if manager != "pip" {
		installed := p.installedByManager()
		supplied = filter(supplied, func(tool string) bool { return !slices.Contains(installed, tool) })
	}
	named = append(named, supplied...)
	for _, a := range []*access{trusted, public} {
		pipSettings(a)
		switch manager {
		case "uv":
			uvSettings(a)
		case "poetry":
			poetrySettings(a)
		}
		for name, lines := range map[string][]string{"options": r.indexOptions(), "named": named, "linked": linked, "constraints": r.constraints, "preferred": preferred} {
			a.place("$HOME/pip/"+name, a.requirementsFile(lines))
		}
	}
	dir := "."
	if manager != "pip" {
		dir = p.root
	}
	layer.Steps = []sandbox.Step{
		env.step(dir, trusted.load()+"phase=wheels\n"+script+pipScript, options...),
		env.step(dir, dropTrusted+public.load()+"phase=sources\n"+script+pipScript, options...),
	}
	layer.Key = fmt.Sprintf("%q", [][]string{r.options, named, linked, r.constraints, preferred})
	layer.Private = private(trusted, public)
	return in.layer(layer)
}

// indexOptions leaves out folders of wheels, which the fetch does not have.
func (r *requirements) indexOptions() []string {
	return filter(r.options, func(option string) bool {
		return strings.Contains(option, "://") || !strings.HasPrefix(strings.TrimLeft(option, "-"), "f")
	})
}

// requirementsFile expands the variables that the project may read, and drops the login of a line that needs another.
func (a *access) requirementsFile(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		expanded, ok := a.expand(line)
		if !ok {
			expanded = withoutLogins(expanded)
		}
		text.WriteString(expanded + "\n")
	}
	return text.String()
}
