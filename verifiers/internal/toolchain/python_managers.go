package toolchain

import (
	"path"
	"slices"
	"strings"
)

// localPackages returns the folders that uv or Poetry would install from the tree.
func (p pythonProject) localPackages() *requirements {
	r := &requirements{local: appendNew(nil, p.dir, p.root)}
	for _, file := range p.c.named(p.root, "pyproject.toml") {
		if p.isMember(path.Dir(file)) {
			r.local = appendNew(r.local, path.Dir(file))
		}
	}
	for next := 0; next < len(r.local); next++ {
		settings := p.c.pythonSettings(r.local[next])
		groups := []table{settings.sub("tool.uv.sources"), settings.sub("tool.poetry.dependencies"), settings.sub("tool.poetry.dev-dependencies")}
		for _, group := range settings.sub("tool.poetry.group").keys() {
			groups = append(groups, asTable(settings.sub("tool.poetry.group")[group]).sub("dependencies"))
		}
		for _, group := range groups {
			for _, dependency := range group.keys() {
				reference := asTable(group[dependency]).text("path")
				switch name, inside := resolve(r.local[next], reference); {
				case reference == "":
				case !inside:
					r.outside = append(r.outside, reference)
				case p.c.has(name):
					r.wheels = appendNew(r.wheels, name)
				default:
					r.local = appendNew(r.local, name)
				}
			}
		}
	}
	return r
}

func (p pythonProject) includeManifests(in *inputs, r *requirements) {
	for _, dir := range r.local {
		in.include(path.Join(dir, "pyproject.toml"), path.Join(dir, "setup.py"), path.Join(dir, "setup.cfg"))
		// Poetry wants the files that the manifest names to exist.
		settings := p.c.pythonSettings(dir)
		for _, reference := range slices.Concat(settings.texts("project.readme"), settings.texts("tool.poetry.readme"), settings.texts("project.license.file")) {
			if name, inside := resolve(dir, reference); inside && name != dir {
				in.added[name] = nil
			}
		}
	}
}

func (p pythonProject) uvOptions(in *inputs, r *requirements) []string {
	p.includeManifests(in, r)
	in.include(path.Join(p.root, "uv.toml"))
	options := []string{"--all-packages"}
	if in.lockfile(path.Join(p.root, "uv.lock")) {
		options = append(options, "--locked")
	}
	for _, dir := range r.local {
		settings := p.c.pythonSettings(dir)
		if name := p.c.distribution(dir).name; name != "" {
			options = append(options, "--no-install-package="+name)
		}
		if dir != p.root && !p.isMember(dir) {
			continue
		}
		for option, holder := range map[string]string{"--extra=": "project.optional-dependencies", "--group=": "dependency-groups"} {
			for _, name := range filter(settings.sub(holder).keys(), isForChecks) {
				options = appendNew(options, option+name)
			}
		}
	}
	slices.Sort(options)
	return options
}

func (p pythonProject) poetryOptions(in *inputs, r *requirements) []string {
	p.includeManifests(in, r)
	settings, lockfile := p.c.pythonSettings(p.root), path.Join(p.root, "poetry.lock")
	var options []string
	for _, extra := range filter(append(settings.sub("project.optional-dependencies").keys(), settings.sub("tool.poetry.extras").keys()...), isForChecks) {
		options = append(options, "--extras="+extra)
	}
	for _, group := range filter(append(settings.sub("dependency-groups").keys(), settings.sub("tool.poetry.group").keys()...), isForChecks) {
		options = appendNew(options, "--with="+group)
	}
	lock := "free"
	if locked := p.c.text(lockfile); in.lockfile(lockfile) {
		lock = "wheels"
		if slices.ContainsFunc([]string{"git", "url", "file"}, func(source string) bool { return strings.Contains(locked, `type = "`+source+`"`) }) {
			lock = "sources"
		}
	}
	return []string{"OPTIONS=" + strings.Join(options, " "), "LOCK=" + lock}
}

// installedByManager returns names that uv or Poetry is sure to install: the dependencies, and those of the groups for checks.
func (p pythonProject) installedByManager() []string {
	settings := p.c.pythonSettings(p.root)
	lines := append(settings.texts("project.dependencies"), settings.sub("tool.poetry.dev-dependencies").keys()...)
	for _, group := range filter(settings.sub("dependency-groups").keys(), isForChecks) {
		lines = append(lines, asTexts(settings.sub("dependency-groups")[group])...)
	}
	for _, group := range filter(settings.sub("tool.poetry.group").keys(), isForChecks) {
		lines = append(lines, asTable(settings.sub("tool.poetry.group")[group]).sub("dependencies").keys()...)
	}
	var names []string
	for _, line := range filter(lines, func(line string) bool { return !strings.Contains(line, ";") }) {
		names = append(names, canonicalName(line))
	}
	return names
}
