package toolchain

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

//go:embed scripts/install-editable.py
var installEditable string

// needsBackend reports whether the package in dir could tell editableInstall's sketch from a real
// install. Only then is its build backend run, which adds up to a second to each check.
func (c *checkout) needsBackend(dir string) bool {
	d, settings := c.distribution(dir), c.pythonSettings(dir)
	scripted := c.text(path.Join(dir, "setup.py")) + c.text(path.Join(dir, "setup.cfg"))
	if d.name == "" && !strings.Contains(scripted, "setup(") {
		return false
	}
	generates := slices.ContainsFunc([]string{"tool.hatch.build.hooks.custom", "tool.pdm.version.write_to", "tool.versioningit.write"},
		func(key string) bool { return settings.get(key) != nil })
	if generates || hasAny(scripted, "entry_points", "package_dir", "write_to", "version_file") {
		return true
	}
	const maxFilesRead = 2000
	sources := filter(c.under(dir), func(file string) bool {
		return path.Ext(file) == ".py" && !strings.HasSuffix(file, "/conf.py") && !isAside(relative(dir, path.Dir(file)))
	})
	return slices.ContainsFunc(sources[:min(len(sources), maxFilesRead)], func(file string) bool {
		source := c.text(file)
		return hasAny(source, "importlib.metadata", "importlib_metadata", "import metadata", "pkg_resources", "version_option") &&
			(parseVersion(d.version) == nil || hasAny(source, "metadata(", "requires(", "distribution("))
	})
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// runBackend fetches the backend of the package in dir, apart from the tests' environment, and has each job
// run it. That is the project's code, so no layer keeps what it writes.
func (p pythonProject) runBackend(env *Environment, dir string, trust Trust) {
	system := p.c.pythonSettings(dir).sub("build-system")
	backend, needs := cmp.Or(system.text("build-backend"), "setuptools.build_meta:__legacy__"), system.texts("requires")
	switch {
	case needs == nil:
		needs = []string{"setuptools>=64", "wheel"}
	case strings.HasPrefix(backend, "hatchling"):
		needs = append(needs, "editables") // which it would ask for as it builds
	}
	a, home := trust.access(), cachePath("backends", fmt.Sprint(len(env.Setup)))
	pipSettings(a)
	// A requirement that is a link or a folder would be built, beside the credentials.
	named := filter(needs, func(need string) bool {
		return !strings.ContainsAny(need, "@/") && !strings.HasPrefix(need, "-") && !strings.HasPrefix(need, ".")
	})
	install := shellLine(append([]string{home + "/bin/python", "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"}, named...)...)
	env.Layers = append(env.Layers, p.c.inputs().layer(sandbox.Layer{
		Purpose: "fetching the build backend", Network: true, Private: private(a), Optional: true,
		Steps: []sandbox.Step{Environment{}.step(".", a.load()+venvScript+"new_venv "+home+"\n"+install)},
	}))
	args := append([]string{home + "/bin/python", "-I", "-c", installEditable, backend}, system.texts("backend-path")...)
	env.Setup = append(env.Setup, sandbox.Step{Dir: dir, Args: append([]string{"sh", "-c", `"$@" || :`, "sh"}, args...)})
}
