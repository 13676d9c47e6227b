// Package python is the toolchain of Python projects, whose tests pytest, Django or unittest runs.
package python

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

const kindName = "pytest"

// Kind describes Python.
func Kind() project.Kind {
	undecodable := []string{"UnicodeDecodeError", "codec can't decode", "valid UTF-8"}
	return project.Kind{
		Name: kindName, Find: find, Needs: needs, Image: image, Host: host, Read: read, Freshen: freshen, MissingTool: missingTool,
		TestID: testID, Isolate: isolate, Imports: imports,
		Programs:            []string{"python", "python3", "pytest", "ruff", "mypy", "pyright"},
		Aliases:             [][2]string{{"py.test", "pytest"}},
		WellKnown:           []string{"python", "python3", "poetry", "uv"},
		Wrappers:            []string{"uvx"},
		TestRunners:         []string{"pytest", "py.test", "unittest", "manage.py test", "tox", "nox"},
		Narrow:              narrow,
		Owns:                []string{".py", ".pyi", "pyproject.toml", "pytest.ini", "requirements.txt", "uv.lock", "poetry.lock"},
		Sources:             []string{".py"},
		TestMarks:           []string{"test_", "_test."},
		Installed:           []string{".venv", "venv", ".tox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"},
		Lendable:            []string{".venv", "venv"},
		Byproducts:          []string{".pyc", ".egg-info", ".coverage"},
		VariablePrefixes:    []string{"PIP_"},
		DiagnosticVariables: []string{"PYTHONTRACEMALLOC"},
		Offline:             []string{"PIP_RETRIES=0", "UV_HTTP_RETRIES=0", "UV_NO_SYNC=1"},
		AuthorityVariables:  []string{"REQUESTS_CA_BUNDLE", "PIP_CERT"},
		Encodings: []project.Complaints{{
			Files: []string{"pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "mypy.ini"},
			UTF16: undecodable, NotUTF8: undecodable, ByteOrderMark: []string{"(at line 1, column 1)", `'\ufeff`},
		}},
	}
}

type pythonProject struct {
	project.Site
	// root holds the lockfile and the environment: a uv workspace's folder, or dir.
	root string
}

func find(c *project.Checkout, dir string) []project.Project {
	if !hasManifest(c, dir) && !slices.Contains(looseRoots(c), dir) {
		return nil
	}
	p := pythonProject{c.Site(kindName, dir), dir}
	for _, above := range project.Upward(dir)[1:] {
		if !hasManifest(c, above) {
			continue
		}
		outer := pythonProject{c.Site(kindName, above), above}
		if outer.isMember(dir) {
			p.root = above
		}
		if outer.collects(dir) || project.IsTestFolder(dir) && path.Dir(dir) == above {
			return []project.Project{outer}
		}
	}
	return []project.Project{p}
}

func hasManifest(c *project.Checkout, dir string) bool {
	// In a package, setup.py is a module like any other.
	isScript := c.Has(path.Join(dir, "setup.py")) && !c.Has(path.Join(dir, "__init__.py")) && !project.IsTestFolder(dir)
	return isScript || c.First(dir, "pyproject.toml", "setup.cfg") != "" || hasPytestConfig(c, dir)
}

func hasPytestConfig(c *project.Checkout, dir string) bool {
	return c.First(dir, "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml") != "" ||
		mentions(c, dir, "pyproject.toml", "[tool.pytest") || mentions(c, dir, "tox.ini", "[pytest]") || mentions(c, dir, "setup.cfg", "[tool:pytest]")
}

func mentions(c *project.Checkout, dir, name, text string) bool {
	file := path.Join(dir, name)
	return c.Lists(file) && strings.Contains(c.Text(file), text)
}

func isTest(file string) bool {
	return strings.HasSuffix(file, ".py") && (strings.HasPrefix(path.Base(file), "test_") || strings.HasSuffix(file, "_test.py"))
}

// looseRoots returns the folders from which to run the test files that have no manifest above them.
func looseRoots(c *project.Checkout) []string {
	return project.Remember(c, "python roots", func() (roots []string) {
		isLoose := func(dir string) bool {
			return project.OutsideFixtures(dir) == dir && !slices.ContainsFunc(project.Upward(dir), func(above string) bool { return hasManifest(c, above) })
		}
		sites := lists.Filter(lists.Map(c.Named(".", "manage.py"), path.Dir), func(dir string) bool { return isLoose(dir) && isDjangoRoot(c, dir) })
		roots = slices.Clone(sites)
		for _, dir := range slices.Compact(lists.Map(lists.Filter(c.Files, func(file string) bool { return isTest(file) || holdsTestCases(c, file) }), path.Dir)) {
			if isLoose(dir) && !slices.ContainsFunc(sites, func(site string) bool { return project.Within(dir, site) }) {
				roots = lists.AppendNew(roots, importRoot(c, dir))
			}
		}
		return roots
	})
}

// importRoot guesses the folder from which the tests in dir import the code.
func importRoot(c *project.Checkout, dir string) string {
	root, inTests := ".", false
	for _, above := range project.Upward(dir) {
		switch {
		case project.IsTestFolder(above):
			root, inTests = path.Dir(above), true
		case c.First(above, "requirements.txt", "package.json", "go.mod", "Cargo.toml") != "" && (above != "." || !inTests):
			if !inTests || c.Has(path.Join(above, "requirements.txt")) {
				return above
			}
		case !inTests && project.IsAside(above) && root == ".":
			root = above
		}
	}
	for root != "." && c.Has(path.Join(root, "__init__.py")) {
		root = path.Dir(root)
	}
	return root
}

func pyproject(c *project.Checkout, dir string) project.Table {
	return c.Settings(dir, "pyproject.toml")
}

func setupCfg(c *project.Checkout, dir string) map[string]map[string]string {
	return manifest.ReadINI(c.Text(path.Join(dir, "setup.cfg")))
}

func (p pythonProject) isMember(dir string) bool {
	workspace := pyproject(p.Checkout, p.root).Sub("tool.uv.workspace")
	name := project.Relative(p.root, dir)
	return project.MatchesGlobs(workspace.Texts("members"), name) && !project.MatchesGlobs(workspace.Texts("exclude"), name)
}

// pytestSetting returns the values of a list, from each file that may configure pytest.
func (p pythonProject) pytestSetting(key string) []string {
	values := pyproject(p.Checkout, p.Dir()).Texts("tool.pytest.ini_options."+key, "tool.pytest."+key)
	for _, file := range []string{"pytest.ini", "tox.ini", "setup.cfg"} {
		sections := manifest.ReadINI(p.Text(p.File(file)))
		values = append(values, strings.Fields(sections["pytest"][key]+" "+sections["tool:pytest"][key])...)
	}
	return values
}

// collects reports whether the project's pytest run is meant to cover another manifest's folder.
func (p pythonProject) collects(dir string) bool {
	testpaths := p.pytestSetting("testpaths")
	name := strings.Split(project.Relative(p.Dir(), dir), "/")
	return slices.ContainsFunc(testpaths, func(glob string) bool {
		pattern := strings.Split(path.Clean(glob), "/")
		shared := min(len(pattern), len(name))
		return project.MatchesGlobs([]string{path.Join(pattern[:shared]...)}, path.Join(name[:shared]...))
	})
}

// nested returns the folders below the project's that are projects of their own.
func (p pythonProject) nested() []string {
	manifests := lists.Map(p.Named(p.Dir(), "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"), path.Dir)
	folders := slices.Concat(looseRoots(p.Checkout), lists.Filter(manifests, func(dir string) bool {
		return hasManifest(p.Checkout, dir) && (!project.IsTestFolder(dir) || path.Dir(dir) != p.Dir())
	}))
	slices.Sort(folders)
	return lists.Filter(slices.Compact(folders), func(dir string) bool { return dir != p.Dir() && project.Within(dir, p.Dir()) && !p.collects(dir) })
}

func (p pythonProject) HasSuite() bool {
	if hasPytestConfig(p.Checkout, p.Dir()) {
		return true
	}
	if _, args := p.otherRunner(); args != nil {
		return true
	}
	nested := p.nested()
	return slices.ContainsFunc(p.Under(p.Dir()), func(file string) bool {
		return isTest(file) && !slices.ContainsFunc(nested, func(dir string) bool { return project.Within(file, dir) })
	})
}

// manager returns "uv", "poetry" or "pip".
func (p pythonProject) manager() string {
	settings := pyproject(p.Checkout, p.root)
	switch {
	case settings == nil:
	case p.OnDisk(path.Join(p.root, "uv.lock")):
		return "uv"
	case p.OnDisk(path.Join(p.root, "poetry.lock")), settings.Get("tool.poetry") != nil:
		return "poetry"
	case settings.Get("tool.uv") != nil:
		return "uv"
	}
	return "pip"
}
