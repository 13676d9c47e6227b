package python

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// localPackages returns the folders that uv or Poetry would install from the tree.
func (p pythonProject) localPackages() *requirements {
	r := &requirements{local: project.AppendNew(nil, p.Dir(), p.root)}
	for _, file := range p.Named(p.root, "pyproject.toml") {
		if p.isMember(path.Dir(file)) {
			r.local = project.AppendNew(r.local, path.Dir(file))
		}
	}
	for next := 0; next < len(r.local); next++ {
		settings := pyproject(p.Checkout, r.local[next])
		groups := []project.Table{settings.Sub("tool.uv.sources"), settings.Sub("tool.poetry.dependencies"), settings.Sub("tool.poetry.dev-dependencies")}
		for _, group := range settings.Sub("tool.poetry.group").Keys() {
			groups = append(groups, project.AsTable(settings.Sub("tool.poetry.group")[group]).Sub("dependencies"))
		}
		for _, group := range groups {
			for _, dependency := range group.Keys() {
				reference := project.AsTable(group[dependency]).Text("path")
				switch name, inside := project.Resolve(r.local[next], reference); {
				case reference == "":
				case !inside:
					r.outside = append(r.outside, reference)
				case p.Has(name):
					r.wheels = project.AppendNew(r.wheels, name)
				default:
					r.local = project.AppendNew(r.local, name)
				}
			}
		}
	}
	return r
}

func (p pythonProject) includeManifests(in *project.Inputs, r *requirements) {
	for _, dir := range r.local {
		in.Include(path.Join(dir, "pyproject.toml"), path.Join(dir, "setup.py"), path.Join(dir, "setup.cfg"))
		// Poetry wants the files that the manifest names to exist.
		settings := pyproject(p.Checkout, dir)
		for _, reference := range slices.Concat(settings.Texts("project.readme"), settings.Texts("tool.poetry.readme"), settings.Texts("project.license.file")) {
			if name, inside := project.Resolve(dir, reference); inside && name != dir {
				in.Added[name] = nil
			}
		}
	}
}

func (p pythonProject) uvOptions(in *project.Inputs, r *requirements) []string {
	p.includeManifests(in, r)
	in.Include(path.Join(p.root, "uv.toml"))
	options := []string{"--all-packages"}
	if in.Lockfile(path.Join(p.root, "uv.lock")) {
		options = append(options, "--locked")
	}
	for _, dir := range r.local {
		settings := pyproject(p.Checkout, dir)
		if name := distributionOf(p.Checkout, dir).name; name != "" {
			options = append(options, "--no-install-package="+name)
		}
		if dir != p.root && !p.isMember(dir) {
			continue
		}
		for option, holder := range map[string]string{"--extra=": "project.optional-dependencies", "--group=": "dependency-groups"} {
			for _, name := range project.Filter(settings.Sub(holder).Keys(), isForChecks) {
				options = project.AppendNew(options, option+name)
			}
		}
	}
	slices.Sort(options)
	return options
}

func (p pythonProject) poetryOptions(in *project.Inputs, r *requirements) []string {
	p.includeManifests(in, r)
	settings, lockfile := pyproject(p.Checkout, p.root), path.Join(p.root, "poetry.lock")
	var options []string
	for _, extra := range project.Filter(append(settings.Sub("project.optional-dependencies").Keys(), settings.Sub("tool.poetry.extras").Keys()...), isForChecks) {
		options = append(options, "--extras="+extra)
	}
	for _, group := range project.Filter(append(settings.Sub("dependency-groups").Keys(), settings.Sub("tool.poetry.group").Keys()...), isForChecks) {
		options = project.AppendNew(options, "--with="+group)
	}
	lock := "free"
	if locked := p.Text(lockfile); in.Lockfile(lockfile) {
		lock = "wheels"
		if slices.ContainsFunc([]string{"git", "url", "file"}, func(source string) bool { return strings.Contains(locked, `type = "`+source+`"`) }) {
			lock = "sources"
		}
	}
	return []string{"OPTIONS=" + strings.Join(options, " "), "LOCK=" + lock}
}

// installedByManager returns names that uv or Poetry is sure to install: the dependencies, and those of the groups for checks.
func (p pythonProject) installedByManager() []string {
	settings := pyproject(p.Checkout, p.root)
	lines := append(settings.Texts("project.dependencies"), settings.Sub("tool.poetry.dev-dependencies").Keys()...)
	for _, group := range project.Filter(settings.Sub("dependency-groups").Keys(), isForChecks) {
		lines = append(lines, project.AsTexts(settings.Sub("dependency-groups")[group])...)
	}
	for _, group := range project.Filter(settings.Sub("tool.poetry.group").Keys(), isForChecks) {
		lines = append(lines, project.AsTable(settings.Sub("tool.poetry.group")[group]).Sub("dependencies").Keys()...)
	}
	var names []string
	for _, line := range project.Filter(lines, func(line string) bool { return !strings.Contains(line, ";") }) {
		names = append(names, canonicalName(line))
	}
	return names
}
