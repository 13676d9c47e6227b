package toolchain

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// editableInstall sketches an install: it returns the files that make the package in dir importable
// from the tree, under site/ and bin/. Writing them here runs no build backend
// and copies no code, so no stale copy of the project can be imported.
func (c *checkout) editableInstall(dir string) map[string][]byte {
	d := c.distribution(dir)
	if d.name == "" {
		return nil
	}
	name := strings.ReplaceAll(canonicalName(d.name), "-", "_")
	if parseVersion(d.version) == nil || strings.ContainsAny(d.version, " /:") {
		d.version = "0.0.0"
	}
	var roots, points strings.Builder
	for _, root := range c.importRoots(dir) {
		roots.WriteString(c.located(root, true) + "\n")
	}
	files := map[string][]byte{}
	groups := c.entryPoints(dir)
	for _, group := range groups.keys() {
		entries := asTable(groups[group])
		fmt.Fprintf(&points, "[%s]\n", group)
		for _, entry := range entries.keys() {
			target, _ := entries[entry].(string)
			fmt.Fprintf(&points, "%s = %s\n", entry, target)
			if module, function, ok := strings.Cut(strings.ReplaceAll(target, " ", ""), ":"); ok && group == "console_scripts" && fs.ValidPath(entry) {
				function, _, _ = strings.Cut(function, "[")
				files["bin/"+entry] = fmt.Appendf(nil, "#!%s\nimport sys\nimport %s as module\nsys.exit(module.%s())\n", cachePath("venv/bin/python"), module, function)
			}
		}
	}
	info := fmt.Sprintf("site/%s-%s.dist-info/", path.Base(name), d.version)
	files["site/"+path.Base(name)+".pth"] = []byte(roots.String())
	files[info+"METADATA"] = fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", d.name, d.version)
	files[info+"entry_points.txt"], files[info+"RECORD"] = []byte(points.String()), nil
	return files
}

// importRoots returns the folders that hold the package's top-level modules.
func (c *checkout) importRoots(dir string) []string {
	tool := c.pythonSettings(dir).sub("tool")
	references := tool.texts("setuptools.packages.find.where")
	references = append(references, tool.text("pdm.build.package-dir"), tool.text("uv.build-backend.module-root"))
	for name, folder := range tool.sub("setuptools.package-dir") {
		if folder, _ := folder.(string); name == "" {
			references = append(references, folder)
		} else {
			references = append(references, path.Dir(folder))
		}
	}
	for _, folder := range tool.texts("hatch.build.targets.wheel.packages") {
		references = append(references, path.Dir(folder))
	}
	for _, include := range tool.list("poetry.packages") {
		references = append(references, cmp.Or(asTable(include).text("from"), "."))
	}
	references = append(references, parseINI(c.text(path.Join(dir, "setup.cfg")))["options.packages.find"]["where"])
	var roots []string
	for _, reference := range references {
		if root, inside := resolve(dir, reference); inside && reference != "" {
			roots = appendNew(roots, root)
		}
	}
	if src := path.Join(dir, "src"); roots == nil && len(c.under(src)) > 0 && !c.has(path.Join(src, "__init__.py")) {
		roots = append(roots, src)
	}
	if roots == nil {
		return []string{dir}
	}
	slices.Sort(roots)
	return roots
}

// entryPoints maps each group to its entries.
func (c *checkout) entryPoints(dir string) table {
	settings, groups := c.pythonSettings(dir), table{}
	maps.Copy(groups, settings.sub("tool.poetry.plugins"))
	maps.Copy(groups, settings.sub("project.entry-points"))
	scripts := table{}
	maps.Copy(scripts, settings.sub("tool.poetry.scripts"))
	maps.Copy(scripts, settings.sub("project.scripts"))
	lines := requirementLines(parseINI(c.text(path.Join(dir, "setup.cfg")))["options.entry_points"]["console_scripts"])
	if _, after, found := strings.Cut(c.text(path.Join(dir, "setup.py")), "console_scripts"); found {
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
func (c *checkout) addVersionFile(dir string, added map[string][]byte) {
	tool := c.pythonSettings(dir).sub("tool")
	reference := cmp.Or(tool.text("setuptools_scm.version_file"), tool.text("setuptools_scm.write_to"), tool.text("hatch.build.hooks.vcs.version-file"))
	if name, inside := resolve(dir, reference); inside && reference != "" && !c.has(name) {
		added[name] = []byte(cmp.Or(c.text(name), "__version__ = version = \"0.0.0\"\n__version_tuple__ = version_tuple = (0, 0, 0)\n"))
	}
}

// nativeBuildRequirements returns what builds the package in dir if it has compiled extensions, and otherwise nil.
func (c *checkout) nativeBuildRequirements(dir string) []string {
	settings := c.pythonSettings(dir)
	backend := settings.text("build-system.build-backend")
	if settings.get("tool.setuptools.ext-modules") == nil && !c.mentions(dir, "setup.py", "ext_modules") &&
		backend != "maturin" && backend != "mesonpy" && !strings.HasPrefix(backend, "scikit_build_core") {
		return nil
	}
	if needs := settings.texts("build-system.requires"); needs != nil {
		return append(needs, "wheel")
	}
	return []string{"setuptools>=64", "wheel"}
}
