package python

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed scripts
var scripts embed.FS

func script(name string) string {
	text, _ := scripts.ReadFile("scripts/" + name)
	return string(text)
}

func (p pythonProject) Environment(_ context.Context, checks []project.Check, trust project.Trust) (project.Environment, error) {
	if _, err := p.Manifest(p.File("pyproject.toml")); err != nil {
		return project.Environment{}, err
	}
	venv := project.CachePath("venv")
	env := project.Environment{
		Image: p.Spec(nil),
		Env:   []string{"VIRTUAL_ENV=" + venv, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "UV_PROJECT_ENVIRONMENT=" + venv, "UV_PYTHON_DOWNLOADS=never"},
		Path:  []string{path.Join(venv, "bin")},
		Added: map[string][]byte{},
	}
	if slices.Contains(checks, project.Test) {
		env.Prepare = p.collectStatic()
	}
	manager := p.manager()
	r := p.requirements()
	if manager != "pip" {
		r = p.localPackages()
	}
	if len(r.outside) > 0 {
		return project.Environment{}, project.OutsideError("the Python project in "+p.Where(), r.outside[0])
	}
	editable := p.Inputs()
	// The extra brings Node.js as a wheel.
	checker := strings.Replace(p.toolFor(project.Typecheck), "pyright", "pyright[nodejs]", 1)
	supplied := lists.Filter([]string{"pytest", p.toolFor(project.Lint), checker}, func(tool string) bool { return tool != "" })
	for _, dir := range r.local {
		addVersionFile(p.Checkout, dir, env.Added)
		if needs := nativeBuildRequirements(p.Checkout, dir); needs != nil {
			// Compiled extensions are built afresh for each job, so that no stale one is loaded.
			supplied = lists.AppendNew(supplied, needs...)
			env.Setup = append(env.Setup, sandbox.Step{Dir: dir, Env: []string{"SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0"},
				Args: []string{"python", "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--use-pep517", "--no-build-isolation", "--editable", "."}})
		} else {
			maps.Copy(editable.Added, editableInstall(p.Checkout, dir))
		}
	}
	if manager != "pip" {
		env.Layers = append(env.Layers, p.supply(manager, trust))
		env.Path = append(env.Path, project.CachePath("tools", "bin"))
	}
	env.Layers = append(env.Layers, p.fetch(env, r, supplied, trust))
	editable.Added["borrow-pytest.py"] = []byte(script("borrow-pytest.py"))
	env.Layers = append(env.Layers, editable.Layer(sandbox.Layer{
		Purpose: "setting up the Python environment",
		Steps: []sandbox.Step{env.Step(".", `
if [ ! -d "$VIRTUAL_ENV" ]; then python3 -I borrow-pytest.py "$VIRTUAL_ENV"; fi
if [ -d site ]; then cp -R site/. "$VIRTUAL_ENV"/lib/python3*/site-packages; fi
if [ -d bin ]; then cp -R bin "$VIRTUAL_ENV"; fi`)},
	}))
	for _, dir := range r.local {
		if nativeBuildRequirements(p.Checkout, dir) == nil && needsBackend(p.Checkout, dir) {
			p.runBackend(&env, dir, trust)
		}
	}
	return env, nil
}

// supply installs uv or Poetry apart from the project's environment.
func (p pythonProject) supply(manager string, trust project.Trust) sandbox.Layer {
	return p.fetchTools("fetching "+manager, trust, fmt.Sprintf(`new_venv %[1]s
%[1]s/bin/python -I -m pip install --quiet --no-compile --disable-pip-version-check --only-binary=:all: '%[2]s'
mkdir -p %[3]s; ln -s %[1]s/bin/%[4]s %[3]s`, project.CachePath("tools", manager), map[string]string{"uv": "uv>=0.9,<1", "poetry": "poetry>=1.8,<3"}[manager], project.CachePath("tools", "bin"), manager))
}

// fetchTools runs lines that install wheels in an environment of their own, with pip's settings.
func (p pythonProject) fetchTools(purpose string, trust project.Trust, lines string) sandbox.Layer {
	a := p.Access(trust)
	pipSettings(a)
	return p.Inputs().Layer(a.Fetch(purpose, nil, project.Environment{}.Step(".", a.Load()+script("venv.sh")+lines)))
}

// fetch runs the manager's script twice, since a wheel installs without running anything and a source package
// does not: for wheels with the user's credentials, then, with those gone, for whatever is left.
func (p pythonProject) fetch(env project.Environment, r *requirements, supplied []string, trust project.Trust) sandbox.Layer {
	manager, in := p.manager(), p.Inputs()
	trusted, public := p.Access(trust), p.PublicAccess()
	layer := sandbox.Layer{Purpose: "fetching Python packages", Network: true}
	in.Include(r.wheels...)
	named, linked := slices.Clone(r.named), slices.Clone(r.linked)
	lines := "set -f\n" + script("venv.sh") + `[ -d "$VIRTUAL_ENV" ] || new_venv "$VIRTUAL_ENV"` + "\n"
	var options, preferred []string
	dir := "."
	if manager != "pip" {
		installed := p.installedByManager()
		supplied = lists.Filter(supplied, func(tool string) bool { return !slices.Contains(installed, tool) })
		dir, lines, options = p.root, lines+script(manager+".sh"), p.managerOptions(in, r)
	} else {
		for _, file := range r.wheels {
			if strings.HasSuffix(file, ".whl") {
				named = append(named, p.Located(file, true))
			} else {
				linked = append(linked, p.Located(file, true))
			}
		}
		if len(named) > 0 {
			preferred = venvPins(p.Checkout, p.Dir())
		}
		// With nothing declared, the pytest of the host-toolchain image will do.
		if layer.Optional = len(named)+len(linked) == 0 && len(env.Setup) == 0; layer.Optional && len(supplied) == 1 {
			lines = `if [ ! -d "$VIRTUAL_ENV" ] && python3 -I -c 'import pytest' 2>/dev/null; then exit; fi` + "\n" + lines
		}
	}
	named = append(named, supplied...)
	for _, a := range []*project.Access{trusted, public} {
		pipSettings(a)
		switch manager {
		case "uv":
			uvSettings(a)
		case "poetry":
			poetrySettings(a)
		}
		for name, lines := range map[string][]string{"options": r.indexOptions(), "named": named, "linked": linked, "constraints": r.constraints, "preferred": preferred} {
			a.Place("$HOME/pip/"+name, requirementsFile(a, lines))
		}
	}
	layer.Steps = []sandbox.Step{
		env.Step(dir, trusted.Load()+"phase=wheels\n"+lines+script("pip.sh"), options...),
		env.Step(dir, project.DropTrusted+public.Load()+"phase=sources\n"+lines+script("pip.sh"), options...),
	}
	layer.Key = fmt.Sprintf("%q", [][]string{r.options, named, linked, r.constraints, preferred})
	return in.Layer(project.WithAccess(layer, trusted, public))
}

// indexOptions leaves out folders of wheels, which the fetch does not have.
func (r *requirements) indexOptions() []string {
	return lists.Filter(r.options, func(option string) bool {
		return strings.Contains(option, "://") || !strings.HasPrefix(strings.TrimLeft(option, "-"), "f")
	})
}

// requirementsFile expands the variables that the project may read, and drops the login of a line that needs another.
func requirementsFile(a *project.Access, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		expanded, ok := a.Expand(line)
		if !ok {
			expanded = project.WithoutLogins(expanded)
		}
		text.WriteString(expanded + "\n")
	}
	return text.String()
}
