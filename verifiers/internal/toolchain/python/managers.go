package python

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// poetryGroups are the paths of Poetry's tables of dependencies.
var poetryGroups = []string{"tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"}

// localPackages returns the folders that uv or Poetry would install from the tree.
func (p pythonProject) localPackages() *requirements {
	members := lists.Filter(lists.Map(p.Named(p.root, "pyproject.toml"), path.Dir), p.isMember)
	r := &requirements{local: lists.AppendNew([]string{p.Dir()}, append([]string{p.root}, members...)...)}
	for next := 0; next < len(r.local); next++ {
		dir := r.local[next]
		for _, reference := range pathSources(p.Checkout, dir) {
			r.addPath(p.Checkout, dir, reference, func(folder string) { r.local = lists.AppendNew(r.local, folder) })
		}
	}
	return r
}

// pathSources returns the paths that the manifest in dir gives uv or Poetry for its dependencies.
func pathSources(c *project.Checkout, dir string) (references []string) {
	for _, group := range pyproject(c, dir).Tables(append([]string{"tool.uv.sources"}, poetryGroups...)...) {
		references = append(references, group.Texts("*.path")...)
	}
	return references
}

// managerOptions adds what uv or Poetry reads to in, and returns the variables of its script.
func (p pythonProject) managerOptions(in *project.Inputs, r *requirements) []string {
	for _, dir := range r.local {
		in.Include(project.In(dir, "pyproject.toml", "setup.py", "setup.cfg")...)
		// Poetry wants the files that the manifest names to exist.
		for _, reference := range pyproject(p.Checkout, dir).Texts("project.readme", "tool.poetry.readme", "project.license.file") {
			if name, inside := project.Resolve(dir, reference); inside && name != dir {
				in.Added[name] = nil
			}
		}
	}
	if p.manager() == "uv" {
		return []string{"OPTIONS=" + strings.Join(p.uvOptions(in, r), " ")}
	}
	return p.poetryOptions(in)
}

func (p pythonProject) uvOptions(in *project.Inputs, r *requirements) []string {
	in.Include(path.Join(p.root, "uv.toml"))
	options := []string{"--all-packages"}
	if in.Lockfile(path.Join(p.root, "uv.lock")) {
		options = append(options, "--locked")
	}
	for _, dir := range r.local {
		if name := declared(p.Checkout, dir, "name"); name != "" {
			options = append(options, "--no-install-package="+name)
		}
		if settings := pyproject(p.Checkout, dir); dir == p.root || p.isMember(dir) {
			options = slices.Concat(options, choose("--extra=", settings.Merged("project.optional-dependencies").Keys()), choose("--group=", settings.Merged("dependency-groups").Keys()))
		}
	}
	slices.Sort(options)
	return slices.Compact(options)
}

// choose gives option to each of the extras or groups that the checks need.
func choose(option string, names []string) []string {
	return lists.Map(lists.Filter(names, isForChecks), func(name string) string { return option + name })
}

func (p pythonProject) poetryOptions(in *project.Inputs) []string {
	settings, lockfile := pyproject(p.Checkout, p.root), path.Join(p.root, "poetry.lock")
	options := append(choose("--extras=", settings.Merged("project.optional-dependencies", "tool.poetry.extras").Keys()),
		choose("--with=", settings.Merged("dependency-groups", "tool.poetry.group").Keys())...)
	lock := "free"
	if in.Lockfile(lockfile) {
		lock = "wheels"
		if words.Any(p.Text(lockfile), `type = "git"`, `type = "url"`, `type = "file"`) {
			lock = "sources"
		}
	}
	return []string{"OPTIONS=" + strings.Join(options, " "), "LOCK=" + lock}
}

// installedByManager returns names that uv or Poetry is sure to install: the dependencies, and those of the groups for checks.
func (p pythonProject) installedByManager() []string {
	settings := pyproject(p.Checkout, p.root)
	forChecks := func(holder string) project.Table {
		return settings.Sub(holder).Only(lists.Filter(settings.Merged(holder).Keys(), isForChecks)...)
	}
	lines := slices.Concat(settings.Texts("project.dependencies"), forChecks("dependency-groups").Texts("*"),
		settings.Merged("tool.poetry.dev-dependencies").Keys(), forChecks("tool.poetry.group").Merged("*.dependencies").Keys())
	return lists.Map(lists.Filter(lines, func(line string) bool { return !strings.Contains(line, ";") }), canonicalName)
}
