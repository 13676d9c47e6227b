package python

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// editableInstall sketches an install: it returns the files that make the package in dir importable
// from the tree, under site/ and bin/. Writing them here runs no build backend
// and copies no code, so no stale copy of the project can be imported.
func editableInstall(c *project.Checkout, dir string) map[string][]byte {
	distribution, version := declared(c, dir, "name"), declared(c, dir, "version")
	if distribution == "" {
		return nil
	}
	name := strings.ReplaceAll(canonicalName(distribution), "-", "_")
	if project.ParseVersion(version) == nil || strings.ContainsAny(version, " /:") {
		version = "0.0.0"
	}
	roots := lists.Map(importRoots(c, dir), func(root string) string { return c.Located(root, true) + "\n" })
	var points strings.Builder
	files := map[string][]byte{}
	groups := entryPoints(c, dir)
	for _, group := range groups.Keys() {
		entries := project.AsTable(groups[group])
		fmt.Fprintf(&points, "[%s]\n", group)
		for _, entry := range entries.Keys() {
			target, _ := entries[entry].(string)
			fmt.Fprintf(&points, "%s = %s\n", entry, target)
			if module, function, ok := strings.Cut(strings.ReplaceAll(target, " ", ""), ":"); ok && group == "console_scripts" && fs.ValidPath(entry) {
				function, _, _ = strings.Cut(function, "[")
				files["bin/"+entry] = fmt.Appendf(nil, "#!%s\nimport sys\nimport %s as module\nsys.exit(module.%s())\n", project.CachePath("venv/bin/python"), module, function)
			}
		}
	}
	info := fmt.Sprintf("site/%s-%s.dist-info/", path.Base(name), version)
	files["site/"+path.Base(name)+".pth"] = []byte(strings.Join(roots, ""))
	files[info+"METADATA"] = fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", distribution, version)
	files[info+"entry_points.txt"], files[info+"RECORD"] = []byte(points.String()), nil
	return files
}

// importRoots returns the folders that hold the package's top-level modules.
func importRoots(c *project.Checkout, dir string) []string {
	tool := pyproject(c, dir).Sub("tool")
	references := tool.Texts("setuptools.packages.find.where", "pdm.build.package-dir", "uv.build-backend.module-root")
	for name, folder := range tool.Sub("setuptools.package-dir") {
		if folder, _ := folder.(string); name == "" {
			references = append(references, folder)
		} else {
			references = append(references, path.Dir(folder))
		}
	}
	references = append(references, lists.Map(tool.Texts("hatch.build.targets.wheel.packages"), path.Dir)...)
	references = append(references, lists.Map(tool.Tables("poetry.packages"), func(t project.Table) string { return cmp.Or(t.Text("from"), ".") })...)
	references = append(references, setupCfg(c, dir)["options.packages.find"]["where"])
	var roots []string
	for _, reference := range references {
		if root, inside := project.Resolve(dir, reference); inside && reference != "" {
			roots = lists.AppendNew(roots, root)
		}
	}
	if roots != nil {
		return slices.Sorted(slices.Values(roots))
	}
	if src := path.Join(dir, "src"); len(c.Under(src)) > 0 && !c.Has(path.Join(src, "__init__.py")) {
		return []string{src}
	}
	return []string{dir}
}

// entryPoints maps each group to its entries.
func entryPoints(c *project.Checkout, dir string) project.Table {
	settings := pyproject(c, dir)
	groups, scripts := settings.Merged("tool.poetry.plugins", "project.entry-points"), settings.Merged("tool.poetry.scripts", "project.scripts")
	lines := requirementLines(setupCfg(c, dir)["options.entry_points"]["console_scripts"])
	if _, after, found := strings.Cut(c.Text(path.Join(dir, "setup.py")), "console_scripts"); found {
		list, _, _ := strings.Cut(after, "]")
		lines = append(lines, strings.FieldsFunc(list, func(r rune) bool { return r == '"' || r == '\'' })...)
	}
	for _, line := range lines {
		if name, target, ok := strings.Cut(line, "="); ok && strings.Contains(target, ":") {
			scripts[strings.TrimSpace(name)] = strings.TrimSpace(target)
		}
	}
	groups["console_scripts"] = scripts
	return groups
}

// addVersionFile supplies the module that an install would write from the repository's tags.
func addVersionFile(c *project.Checkout, dir string, added map[string][]byte) {
	reference := cmp.Or(pyproject(c, dir).Texts("tool.setuptools_scm.version_file", "tool.setuptools_scm.write_to", "tool.hatch.build.hooks.vcs.version-file")...)
	if name, inside := project.Resolve(dir, reference); inside && reference != "" && !c.Has(name) {
		added[name] = []byte(cmp.Or(c.Text(name), "__version__ = version = \"0.0.0\"\n__version_tuple__ = version_tuple = (0, 0, 0)\n"))
	}
}

// nativeBuildRequirements returns what builds the package in dir if it has compiled extensions, and otherwise nil.
func nativeBuildRequirements(c *project.Checkout, dir string) []string {
	settings := pyproject(c, dir)
	backend := settings.Text("build-system.build-backend")
	if settings.Get("tool.setuptools.ext-modules") == nil && !mentions(c, dir, "setup.py", "ext_modules") &&
		backend != "maturin" && backend != "mesonpy" && !strings.HasPrefix(backend, "scikit_build_core") {
		return nil
	}
	if needs := settings.Texts("build-system.requires"); needs != nil {
		return append(needs, "wheel")
	}
	return []string{"setuptools>=64", "wheel"}
}

// needsBackend reports whether the package in dir could tell editableInstall's sketch from a real
// install. Only then is its build backend run, which adds up to a second to each check.
func needsBackend(c *project.Checkout, dir string) bool {
	scripted := c.Text(path.Join(dir, "setup.py")) + c.Text(path.Join(dir, "setup.cfg"))
	if declared(c, dir, "name") == "" && !strings.Contains(scripted, "setup(") {
		return false
	}
	generates := pyproject(c, dir).Values("tool.hatch.build.hooks.custom", "tool.pdm.version.write_to", "tool.versioningit.write") != nil
	if generates || words.Any(scripted, "entry_points", "package_dir", "write_to", "version_file") {
		return true
	}
	const maxFilesRead = 2000
	sources := lists.Filter(c.Under(dir), func(file string) bool {
		return path.Ext(file) == ".py" && !strings.HasSuffix(file, "/conf.py") && !project.IsAside(project.Relative(dir, path.Dir(file)))
	})
	return slices.ContainsFunc(sources[:min(len(sources), maxFilesRead)], func(file string) bool {
		source := c.Text(file)
		return words.Any(source, "importlib.metadata", "importlib_metadata", "import metadata", "pkg_resources", "version_option") &&
			(project.ParseVersion(declared(c, dir, "version")) == nil || words.Any(source, "metadata(", "requires(", "distribution("))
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
	home := project.CachePath("backends", fmt.Sprint(len(env.Setup)))
	// A requirement that is a link or a folder would be built, beside the credentials.
	named := lists.Filter(needs, func(need string) bool { return !strings.ContainsAny(need, "@/") && !words.HasPrefix(need, "-", ".") })
	install := project.ShellLine(append([]string{home + "/bin/python", "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"}, named...)...)
	layer := p.fetchTools("fetching the build backend", trust, "new_venv "+home+"\n"+install)
	layer.Optional = true
	env.Layers = append(env.Layers, layer)
	args := append([]string{home + "/bin/python", "-I", "-c", script("install-editable.py"), backend}, system.Texts("backend-path")...)
	env.Setup = append(env.Setup, sandbox.Step{Dir: dir, Args: append([]string{"sh", "-c", `"$@" || :`, "sh"}, args...)})
}
