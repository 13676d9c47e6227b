package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// requirements is what a project asks pip for, gathered from all its manifests.
type requirements struct {
	// named are lines for packages from an index. linked are for URLs, whose build code must run to read them.
	named, linked []string
	// options choose the indexes.
	options     []string
	constraints []string
	// local are the folders of the checkout that are installed, the project's own first.
	local []string
	// wheels are files of the checkout, and outside are paths that lead out of it.
	wheels, outside []string
	read            []string
}

// isForChecks reports whether an extra, a group or a file of this name holds what the checks need.
func isForChecks(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
		return slices.Contains([]string{"test", "tests", "testing", "dev", "develop", "development", "ci", "lint", "typing", "types"}, word)
	})
}

// requirementFiles returns every requirements file of the project, whatever it is for.
func (p pythonProject) requirementFiles() []string {
	return project.Filter(p.Under(p.Dir()), func(file string) bool {
		if !strings.HasSuffix(file, ".txt") {
			return false
		}
		folder, name := path.Split(project.Relative(p.Dir(), file))
		return (folder == "requirements/" || strings.Contains(name, "requirements") && (folder == "" || project.IsTestFolder(folder))) && p.OnDisk(file)
	})
}

func (p pythonProject) requirements() *requirements {
	r := &requirements{}
	for _, file := range p.requirementFiles() {
		name := project.Relative(p.Dir(), file)
		if isForChecks(name) || slices.Contains([]string{"requirements.txt", "base.txt", "common.txt"}, path.Base(name)) {
			r.addFile(p.Checkout, p.Dir(), file)
		}
	}
	// Where tests have no file of their own, they are run with the application's, which may be further up.
	if above := p.Nearest(p.Dir(), "requirements.txt"); above != "" && !hasManifest(p.Checkout, p.Dir()) {
		r.addFile(p.Checkout, path.Dir(above), above)
	}
	r.addProject(p.Checkout, p.Dir(), isForChecks)
	return r
}

// addFile reads a requirements file. pip resolves the paths in it from dir, where it runs.
func (r *requirements) addFile(c *project.Checkout, dir, file string) {
	if slices.Contains(r.read, file) {
		return
	}
	r.read = append(r.read, file)
	for _, line := range requirementLines(c.Text(file)) {
		if !strings.HasPrefix(line, "-") {
			r.add(c, dir, line)
			continue
		}
		option, value, _ := strings.Cut(strings.Replace(line, "=", " ", strings.Count(strings.Fields(line)[0], "=")), " ")
		value = strings.TrimSpace(value)
		switch option {
		case "-r", "--requirement":
			r.addFile(c, dir, path.Join(path.Dir(file), value))
		case "-c", "--constraint":
			r.constraints = project.AppendNew(r.constraints, requirementLines(c.Text(path.Join(path.Dir(file), value)))...)
		case "-e", "--editable":
			r.add(c, dir, value)
		case "-i", "--index-url", "--extra-index-url", "--trusted-host", "--pre", "-f", "--find-links":
			r.options = project.AppendNew(r.options, line)
		}
	}
}

// requirementLines drops comments, and hashes, which pip would demand of every other requirement too.
func requirementLines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		line, _, _ = strings.Cut(line, " --hash")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *requirements) add(c *project.Checkout, dir, line string) {
	target, extras, _ := strings.Cut(strings.TrimPrefix(line, "file:"), "[")
	switch {
	case strings.HasPrefix(line, "-"):
	case strings.Contains(line, "://") && !strings.HasPrefix(line, "file:"):
		r.linked = project.AppendNew(r.linked, line)
	case strings.HasPrefix(target, ".") || strings.Contains(strings.Fields(target + " .")[0], "/") || strings.HasSuffix(target, ".whl"):
		switch name, inside := project.Resolve(dir, target); {
		case !inside:
			r.outside = append(r.outside, target)
		case c.Has(name):
			r.wheels = project.AppendNew(r.wheels, name)
		default:
			r.addProject(c, name, namedIn(extras))
		}
	case canonicalName(line) == canonicalName(distributionOf(c, dir).name):
		r.addProject(c, dir, namedIn(extras))
	default:
		r.named = project.AppendNew(r.named, line)
	}
}

// namedIn matches the extras in a list such as "test, cli]".
func namedIn(list string) func(string) bool {
	list, _, _ = strings.Cut(list, "]")
	return func(extra string) bool {
		return slices.Contains(strings.Split(strings.ReplaceAll(list, " ", ""), ","), extra)
	}
}

// addProject reads the dependencies of the package in dir, with the extras and groups that are wanted.
func (r *requirements) addProject(c *project.Checkout, dir string, wanted func(string) bool) {
	r.local = project.AppendNew(r.local, dir)
	groups := dependencyGroups(c, dir)
	for _, group := range groups.Keys() {
		if key := dir + "[" + group + "]"; (group == "" || wanted(group)) && !slices.Contains(r.read, key) {
			r.read = append(r.read, key)
			items, _ := groups[group].([]any)
			for _, item := range items {
				if line, ok := item.(string); ok && strings.TrimSpace(line) != "" {
					r.add(c, dir, strings.TrimSpace(line))
				} else if included := project.AsTable(item).Text("include-group"); included != "" {
					r.addProject(c, dir, namedIn(included))
				}
			}
		}
	}
}

// dependencyGroups maps each extra and group to its list; the package's own dependencies are under "".
func dependencyGroups(c *project.Checkout, dir string) project.Table {
	groups := project.Table{}
	add := func(group string, items ...any) {
		known, _ := groups[group].([]any)
		groups[group] = append(known, items...)
	}
	settings := pyproject(c, dir)
	add("", settings.List("project.dependencies")...)
	add("dev", settings.List("tool.uv.dev-dependencies")...)
	add("test", slices.Concat(settings.List("tool.hatch.envs.default.dependencies"), settings.List("tool.hatch.envs.test.dependencies"))...)
	for _, holder := range []string{"project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"} {
		for group, items := range settings.Sub(holder) {
			list, _ := items.([]any)
			add(group, list...)
		}
	}
	ini := setupCfg(c, dir)
	lists := map[string]string{"": ini["options"]["install_requires"], "test": ini["options"]["tests_require"]}
	for extra, list := range ini["options.extras_require"] {
		lists[extra] += "\n" + list
	}
	for group, list := range lists {
		for _, line := range requirementLines(list) {
			add(group, line)
		}
	}
	// setup.py is a program, so only the lists that it spells out are seen.
	if script := c.Text(path.Join(dir, "setup.py")); script != "" {
		const quoted = `"[^"\n]*"|'[^'\n]*'`
		for _, list := range regexp.MustCompile(`(?i)(install_requires|requirements|tests_require|["'](?:test|tests|testing|dev)["'])\s*[=:]\s*\[((?:`+quoted+`|[\s,]|#.*)*)\]`).FindAllStringSubmatch(script, -1) {
			group := map[bool]string{true: "test"}[isForChecks(list[1])]
			for _, item := range regexp.MustCompile(`#.*|`+quoted).FindAllString(list[2], -1) {
				if item[0] != '#' {
					add(group, item[1:len(item)-1])
				}
			}
		}
	}
	return groups
}

// declaredNames returns every distribution that the project's manifests and lockfiles mention.
func (p pythonProject) declaredNames() []string {
	all := &requirements{}
	for _, file := range p.requirementFiles() {
		all.addFile(p.Checkout, p.Dir(), file)
	}
	all.addProject(p.Checkout, p.Dir(), func(string) bool { return true })
	names := slices.Concat(all.named, all.linked, p.requirements().named)
	poetry := pyproject(p.Checkout, p.root).Sub("tool.poetry")
	names = slices.Concat(names, poetry.Sub("dependencies").Keys(), poetry.Sub("dev-dependencies").Keys())
	for _, group := range poetry.Sub("group") {
		names = append(names, project.AsTable(group).Sub("dependencies").Keys()...)
	}
	for line := range strings.Lines(p.Text(path.Join(p.root, p.manager()+".lock"))) {
		if name, ok := strings.CutPrefix(line, `name = "`); ok {
			names = append(names, name)
		}
	}
	for i, name := range names {
		names[i] = canonicalName(name)
	}
	return names
}

// canonicalName returns the name at the start of a requirement, normalised as package indexes do.
func canonicalName(requirement string) string {
	if end := strings.IndexAny(requirement, " \t\n\"[<>=!~;@("); end >= 0 {
		requirement = requirement[:end]
	}
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(requirement))
}

// distribution is what installing a folder's package declares.
type distribution struct{ name, version string }

func distributionOf(c *project.Checkout, dir string) distribution {
	settings, ini := pyproject(c, dir), setupCfg(c, dir)["metadata"]
	script := c.Text(path.Join(dir, "setup.py"))
	field := func(name string) string {
		value := cmp.Or(settings.Text("project."+name), settings.Text("tool.poetry."+name), ini[name])
		if value == "" && script != "" {
			if match := regexp.MustCompile(`\b` + name + `\s*=\s*["']([\w.-]+)["']`).FindStringSubmatch(script); match != nil {
				return match[1]
			}
		}
		return value
	}
	return distribution{field("name"), field("version")}
}
