package python

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

var (
	// pytestStyle finds what only pytest runs: its import, a test outside a class, or a class that is no TestCase.
	pytestStyle   = words.Pattern(`(?m)^\s*(?:import|from) pytest\b|^(?:async )?def test_|^class Test\w*(?:\((?:object)?\))?:`)
	unittestStyle = words.Pattern(`(?m)^\s*class \w+\([^)]*TestCase\b`)
)

// isUnittestModule goes by the pattern that unittest and Django discover.
func isUnittestModule(file string) bool {
	return path.Ext(file) == ".py" && strings.HasPrefix(path.Base(file), "test")
}

// holdsTestCases knows tests.py and the other names that only unittest discovers by what is in them.
func holdsTestCases(c *project.Checkout, file string) bool {
	return isUnittestModule(file) && unittestStyle().MatchString(c.Text(file))
}

// isDjangoRoot tells Django's manage.py from Flask's and others of that name.
func isDjangoRoot(c *project.Checkout, dir string) bool {
	return c.Lists(path.Join(dir, "manage.py")) && strings.Contains(strings.ToLower(c.Text(path.Join(dir, "manage.py"))), "django")
}

// ownFiles returns the project's files that fit, less those of the projects and fixtures inside it.
func (p pythonProject) ownFiles(fits func(file string) bool) []string {
	nested := p.nested()
	return lists.Filter(p.Under(p.Dir()), func(file string) bool {
		return fits(file) && p.OnDisk(file) && !project.IsAside(path.Dir(project.Relative(p.Dir(), file))) &&
			!slices.ContainsFunc(nested, func(dir string) bool { return project.Within(file, dir) })
	})
}

// djangoRoot returns the folder of the project's uppermost manage.py, or "".
func (p pythonProject) djangoRoot() string {
	found := p.ownFiles(func(file string) bool {
		return path.Base(file) == "manage.py" && isDjangoRoot(p.Checkout, path.Dir(file))
	})
	if len(found) == 0 {
		return ""
	}
	return path.Dir(slices.MinFunc(found, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
}

// otherRunner returns the folder and the arguments, after python, of Django's or unittest's runner, for a suite that is not pytest's.
func (p pythonProject) otherRunner() (dir string, args []string) {
	type runner struct {
		dir  string
		args []string
	}
	found := project.Remember(p.Checkout, "python runner "+p.Dir(), func() runner {
		if hasPytestConfig(p.Checkout, p.Dir()) || p.ownFiles(func(file string) bool { return path.Base(file) == "conftest.py" }) != nil {
			return runner{}
		}
		files := p.ownFiles(func(file string) bool { return isUnittestModule(file) || isTest(file) })
		if root := p.djangoRoot(); root != "" && slices.ContainsFunc(files, isUnittestModule) && !p.prefersPytest(files) {
			return runner{root, []string{"manage.py", "test"}}
		}
		return runner{p.Dir(), p.discovery(files)}
	})
	return found.dir, found.args
}

// prefersPytest is for a Django site. Without the plugin pytest cannot set Django up, so one test in its style is not enough.
func (p pythonProject) prefersPytest(files []string) bool {
	some := func(style *regexp.Regexp) bool {
		return slices.ContainsFunc(files, func(file string) bool { return style.MatchString(p.Text(file)) })
	}
	declared := p.declaredNames()
	return slices.Contains(declared, "pytest-django") || some(pytestStyle()) && (slices.Contains(declared, "pytest") || !some(unittestStyle()))
}

// discovery returns the arguments with which unittest finds all the tests in files, or nil if it cannot.
func (p pythonProject) discovery(files []string) []string {
	var starts []string
	for _, file := range files {
		switch text := p.Text(file); {
		case isTest(file) && (pytestStyle().MatchString(text) || !isUnittestModule(file)):
			return nil
		case unittestStyle().MatchString(text):
			// Discovery goes down through packages only.
			start := path.Dir(file)
			for start != p.Dir() && p.Has(path.Join(start, "__init__.py")) {
				start = path.Dir(start)
			}
			starts = lists.AppendNew(starts, project.Relative(p.Dir(), start))
		case isTest(file) && strings.Contains(text, "def test"):
			return nil
		}
	}
	if len(starts) != 1 || slices.ContainsFunc(p.declaredNames(), func(name string) bool { return strings.HasPrefix(name, "pytest") }) {
		return nil
	} else if starts[0] == "." {
		return []string{"-m", "unittest"}
	}
	return []string{"-m", "unittest", "discover", "-s", starts[0]}
}

// unittestCommand runs what otherRunner found.
func (p pythonProject) unittestCommand(ctx context.Context, dir string, typed []string, sandboxed bool) project.Command {
	python, searchPath := "python", []string(nil)
	if !sandboxed {
		searchPath = p.environmentPath(ctx)
		python = hostPython(searchPath)
	}
	added := []string{"--verbose"}
	if typed[0] == "manage.py" {
		added = []string{"--verbosity=2"}
		// On the host that would drop a test database which the user keeps.
		if sandboxed {
			added = append(added, "--noinput")
		}
	}
	command := p.Site.Site(kindName, dir).Direct("python "+project.ShellLine(typed...), slices.Concat([]string{python}, typed, added)...)
	command.Step.Env, command.Step.Path, command.Summarises = []string{noBytecode}, searchPath, true
	// The same tests run whichever of the two a message names.
	command.Tools = lists.AppendNew(command.Tools, "unittest", "pytest")
	return command.SelectingBy(func(ids []string) []string {
		return lists.Map(ids, func(id string) string { return "-k*" + dotted(id) })
	})
}

func pythonNames() []string {
	if project.HostOS == "windows" {
		return []string{"python.exe", "py.exe"}
	}
	return []string{"python3", "python"}
}

// hostPython returns the Python of the project's environment, or else the one on PATH.
func hostPython(environment []string) string {
	names := pythonNames()
	if len(environment) > 0 {
		return filepath.Join(environment[0], strings.TrimSuffix(names[0], "3"))
	}
	return cmp.Or(lists.Find(names, hostpath.OnPath), names[0])
}

// dotted turns the ID of a test in the source, which is pytest's, into the end of unittest's.
func dotted(id string) string {
	file, name, inSource := strings.Cut(id, ".py::")
	if !inSource {
		return id
	}
	return path.Base(file) + "." + strings.ReplaceAll(name, "::", ".")
}

// collectStatic returns the step without which a template's {% static %} fails under a storage that keeps a manifest.
func (p pythonProject) collectStatic() []project.Preparation {
	root := p.djangoRoot()
	if root == "" || !slices.ContainsFunc(p.Under(root), func(file string) bool {
		return path.Ext(file) == ".py" && words.Any(file, "settings", "config") && strings.Contains(p.Text(file), "ManifestStaticFilesStorage")
	}) {
		return nil
	}
	return []project.Preparation{project.Guess(root, "python manage.py collectstatic --noinput")}
}
