package python

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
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
	return lists.Filter(p.Under(p.Dir()), func(file string) bool {
		folder, name := path.Split(project.Relative(p.Dir(), file))
		return path.Ext(name) == ".txt" && (folder == "requirements/" || strings.Contains(name, "requirements") && (folder == "" || project.IsTestFolder(folder))) && p.OnDisk(file)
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
		option, value, _ := strings.Cut(strings.Replace(line, "=", " ", strings.Count(strings.Fields(line)[0], "=")), " ")
		value = strings.TrimSpace(value)
		switch option {
		case "-r", "--requirement":
			r.addFile(c, dir, path.Join(path.Dir(file), value))
		case "-c", "--constraint":
			r.constraints = lists.AppendNew(r.constraints, requirementLines(c.Text(path.Join(path.Dir(file), value)))...)
		case "-e", "--editable":
			r.add(c, dir, value)
		case "-i", "--index-url", "--extra-index-url", "--trusted-host", "--pre", "-f", "--find-links":
			r.options = lists.AppendNew(r.options, line)
		default:
			r.add(c, dir, line)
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
		r.linked = lists.AppendNew(r.linked, line)
	case strings.HasPrefix(target, ".") || strings.Contains(strings.Fields(target + " .")[0], "/") || strings.HasSuffix(target, ".whl"):
		r.addPath(c, dir, target, func(folder string) { r.addProject(c, folder, namedIn(extras)) })
	case canonicalName(line) == canonicalName(declared(c, dir, "name")):
		r.addProject(c, dir, namedIn(extras))
	default:
		r.named = lists.AppendNew(r.named, line)
	}
}

// addPath records a dependency that is a path, and leaves a folder of the checkout to addFolder.
func (r *requirements) addPath(c *project.Checkout, dir, reference string, addFolder func(string)) {
	switch name, inside := project.Resolve(dir, reference); {
	case !inside:
		r.outside = append(r.outside, reference)
	case c.Has(name):
		r.wheels = lists.AppendNew(r.wheels, name)
	default:
		addFolder(name)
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
	r.local = lists.AppendNew(r.local, dir)
	groups := dependencyGroups(c, dir)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		if key := dir + "[" + group + "]"; (group == "" || wanted(group)) && !slices.Contains(r.read, key) {
			r.read = append(r.read, key)
			for _, item := range groups[group] {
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
func dependencyGroups(c *project.Checkout, dir string) map[string][]any {
	settings, ini := pyproject(c, dir), setupCfg(c, dir)
	groups := map[string][]any{
		"":     settings.Values("project.dependencies"),
		"dev":  settings.Values("tool.uv.dev-dependencies"),
		"test": settings.Values("tool.hatch.envs.default.dependencies", "tool.hatch.envs.test.dependencies"),
	}
	for _, holder := range settings.Tables("project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies") {
		for group, items := range holder {
			list, _ := items.([]any)
			groups[group] = append(groups[group], list...)
		}
	}
	add := func(group, list string) {
		for _, line := range requirementLines(list) {
			groups[group] = append(groups[group], line)
		}
	}
	add("", ini["options"]["install_requires"])
	add("test", ini["options"]["tests_require"])
	for extra, list := range ini["options.extras_require"] {
		add(extra, list)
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
	names := slices.Concat(all.named, all.linked, p.requirements().named, pyproject(p.Checkout, p.root).Merged(poetryGroups...).Keys())
	for line := range strings.Lines(p.Text(path.Join(p.root, p.manager()+".lock"))) {
		if name, ok := strings.CutPrefix(line, `name = "`); ok {
			names = append(names, name)
		}
	}
	return lists.Map(names, canonicalName)
}

// canonicalName returns the name at the start of a requirement, normalised as package indexes do.
func canonicalName(requirement string) string {
	if end := strings.IndexAny(requirement, " \t\n\"[<>=!~;@("); end >= 0 {
		requirement = requirement[:end]
	}
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(requirement))
}

// declared returns the "name" or the "version" of the package in dir, or "".
func declared(c *project.Checkout, dir, field string) string {
	value := cmp.Or(cmp.Or(pyproject(c, dir).Texts("project."+field, "tool.poetry."+field)...), setupCfg(c, dir)["metadata"][field])
	if script := c.Text(path.Join(dir, "setup.py")); value == "" && script != "" {
		if match := regexp.MustCompile(`\b` + field + `\s*=\s*["']([\w.-]+)["']`).FindStringSubmatch(script); match != nil {
			return match[1]
		}
	}
	return value
}
