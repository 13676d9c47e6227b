package python

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed scripts/install-editable.py
var installEditable string

// needsBackend reports whether the package in dir could tell editableInstall's sketch from a real
// install. Only then is its build backend run, which adds up to a second to each check.
func needsBackend(c *project.Checkout, dir string) bool {
	scripted := c.Text(path.Join(dir, "setup.py")) + c.Text(path.Join(dir, "setup.cfg"))
	if declared(c, dir, "name") == "" && !strings.Contains(scripted, "setup(") {
		return false
	}
	generates := pyproject(c, dir).Values("tool.hatch.build.hooks.custom", "tool.pdm.version.write_to", "tool.versioningit.write") != nil
	if generates || project.HasAny(scripted, "entry_points", "package_dir", "write_to", "version_file") {
		return true
	}
	const maxFilesRead = 2000
	sources := project.Filter(c.Under(dir), func(file string) bool {
		return path.Ext(file) == ".py" && !strings.HasSuffix(file, "/conf.py") && !project.IsAside(project.Relative(dir, path.Dir(file)))
	})
	return slices.ContainsFunc(sources[:min(len(sources), maxFilesRead)], func(file string) bool {
		source := c.Text(file)
		return project.HasAny(source, "importlib.metadata", "importlib_metadata", "import metadata", "pkg_resources", "version_option") &&
			(project.ParseVersion(declared(c, dir, "version")) == nil || project.HasAny(source, "metadata(", "requires(", "distribution("))
	})
}

// runBackend fetches the backend of the package in dir, apart from the tests' environment, and has each job
// run it. That is the project's code, so no layer keeps what it writes.
func (p pythonProject) runBackend(env *project.Environment, dir string, trust project.Trust) {
	system := pyproject(p.Checkout, dir).Sub("build-system")
	backend, needs := cmp.Or(system.Text("build-backend"), "setuptools.build_meta:__legacy__"), system.Texts("requires")
	switch {
	case needs == nil:
		needs = []string{"setuptools>=64", "wheel"}
	case strings.HasPrefix(backend, "hatchling"):
		needs = append(needs, "editables") // which it would ask for as it builds
	}
	a, home := p.Access(trust), project.CachePath("backends", fmt.Sprint(len(env.Setup)))
	pipSettings(a)
	// A requirement that is a link or a folder would be built, beside the credentials.
	named := project.Filter(needs, func(need string) bool { return !strings.ContainsAny(need, "@/") && !project.HasPrefix(need, "-", ".") })
	install := project.ShellLine(append([]string{home + "/bin/python", "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"}, named...)...)
	env.Layers = append(env.Layers, p.Inputs().Layer(sandbox.Layer{
		Purpose: "fetching the build backend", Network: true, Private: project.Private(a), Optional: true,
		Steps: []sandbox.Step{project.Environment{}.Step(".", a.Load()+venvScript+"new_venv "+home+"\n"+install)},
	}))
	args := append([]string{home + "/bin/python", "-I", "-c", installEditable, backend}, system.Texts("backend-path")...)
	env.Setup = append(env.Setup, sandbox.Step{Dir: dir, Args: append([]string{"sh", "-c", `"$@" || :`, "sh"}, args...)})
}
