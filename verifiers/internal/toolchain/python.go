package toolchain

import (
	"path"
	"slices"
	"strings"
)

const pythonName = "pytest"

func pythonKind() kind {
	return kind{
		name:     pythonName,
		owns:     []string{".py", ".pyi", "pyproject.toml", "pytest.ini", "requirements.txt", "uv.lock", "poetry.lock"},
		programs: []string{"python", "python3", "pytest", "ruff", "mypy", "pyright"},
		find:     findPython,
		image:    pythonImage,
		host:     hostPython,
	}
}

type pythonProject struct {
	site
	// root holds the lockfile and the environment: a uv workspace's folder, or dir.
	root string
}

func findPython(c *checkout, dir string) []project {
	if !c.hasPythonManifest(dir) && !c.pythonRoots()[dir] {
		return nil
	}
	p := pythonProject{site{c, dir}, dir}
	for above := range upward(dir) {
		if above == dir || !c.hasPythonManifest(above) {
			continue
		}
		outer := pythonProject{site{c, above}, above}
		if outer.isMember(dir) {
			p.root = above
		}
		if outer.collects(dir) || isTestFolder(dir) && path.Dir(dir) == above {
			return []project{outer}
		}
	}
	return []project{p}
}

func (c *checkout) hasPythonManifest(dir string) bool {
	// In a package, setup.py is a module like any other.
	isScript := c.has(path.Join(dir, "setup.py")) && !c.has(path.Join(dir, "__init__.py")) && !isTestFolder(dir)
	return isScript || c.first(dir, "pyproject.toml", "setup.cfg") != "" || c.hasPytestConfig(dir)
}

func (c *checkout) hasPytestConfig(dir string) bool {
	return c.first(dir, "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml") != "" ||
		c.mentions(dir, "pyproject.toml", "[tool.pytest") || c.mentions(dir, "tox.ini", "[pytest]") || c.mentions(dir, "setup.cfg", "[tool:pytest]")
}

func (c *checkout) mentions(dir, name, text string) bool {
	file := path.Join(dir, name)
	return c.lists(file) && strings.Contains(c.text(file), text)
}

func isPythonTest(file string) bool {
	return strings.HasSuffix(file, ".py") && (strings.HasPrefix(path.Base(file), "test_") || strings.HasSuffix(file, "_test.py"))
}

// findPythonRoots returns the folders from which to run the test files that have no manifest above them.
func (c *checkout) findPythonRoots() map[string]bool {
	roots, seen := map[string]bool{}, map[string]bool{}
	for _, file := range c.Files {
		if !isPythonTest(file) {
			continue
		}
		dir := path.Dir(file)
		if seen[dir] || outsideFixtures(dir) != dir {
			continue
		}
		seen[dir] = true
		if !slices.ContainsFunc(slices.Collect(upward(dir)), c.hasPythonManifest) {
			roots[c.importRoot(dir)] = true
		}
	}
	return roots
}

// importRoot guesses the folder from which the tests in dir import the code.
func (c *checkout) importRoot(dir string) string {
	root, inTests := ".", false
	for above := range upward(dir) {
		switch {
		case isTestFolder(above):
			root, inTests = path.Dir(above), true
		case c.first(above, "requirements.txt", "package.json", "go.mod", "Cargo.toml") != "" && (above != "." || !inTests):
			if !inTests || c.has(path.Join(above, "requirements.txt")) {
				return above
			}
		case !inTests && isAside(above) && root == ".":
			root = above
		}
	}
	for root != "." && c.has(path.Join(root, "__init__.py")) {
		root = path.Dir(root)
	}
	return root
}

func (c *checkout) pyproject(dir string) (table, error) {
	var manifest table
	name := path.Join(dir, "pyproject.toml")
	if !c.has(name) {
		return nil, nil
	}
	return manifest, c.readTOML(name, &manifest)
}

// pythonSettings is pyproject for callers that pass over a broken manifest.
func (c *checkout) pythonSettings(dir string) table {
	manifest, _ := c.pyproject(dir)
	return manifest
}

func (p pythonProject) isMember(dir string) bool {
	workspace := p.c.pythonSettings(p.root).sub("tool.uv.workspace")
	name := relative(p.root, dir)
	return matchesGlobs(workspace.texts("members"), name) && !matchesGlobs(workspace.texts("exclude"), name)
}

// collects reports whether the project's pytest run is meant to cover another manifest's folder.
func (p pythonProject) collects(dir string) bool {
	settings := p.c.pythonSettings(p.dir)
	testpaths := slices.Concat(settings.texts("tool.pytest.ini_options.testpaths"), settings.texts("tool.pytest.testpaths"))
	for _, file := range []string{"pytest.ini", "tox.ini", "setup.cfg"} {
		sections := parseINI(p.c.text(p.file(file)))
		testpaths = append(testpaths, strings.Fields(sections["pytest"]["testpaths"]+" "+sections["tool:pytest"]["testpaths"])...)
	}
	name := strings.Split(relative(p.dir, dir), "/")
	return slices.ContainsFunc(testpaths, func(glob string) bool {
		pattern := strings.Split(path.Clean(glob), "/")
		shared := min(len(pattern), len(name))
		return matchSegments(pattern[:shared], name[:shared])
	})
}

// nested returns the folders below the project's that are projects of their own.
func (p pythonProject) nested() []string {
	var folders []string
	for root := range p.c.pythonRoots() {
		folders = append(folders, root)
	}
	for _, file := range p.c.named(p.dir, "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini") {
		if dir := path.Dir(file); p.c.hasPythonManifest(dir) && (!isTestFolder(dir) || path.Dir(dir) != p.dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return filter(slices.Compact(folders), func(dir string) bool { return dir != p.dir && within(dir, p.dir) && !p.collects(dir) })
}

func (pythonProject) Toolchain() string { return pythonName }

func (p pythonProject) hasSuite() bool {
	if p.c.hasPytestConfig(p.dir) {
		return true
	}
	nested := p.nested()
	return slices.ContainsFunc(p.c.under(p.dir), func(file string) bool {
		return isPythonTest(file) && !slices.ContainsFunc(nested, func(dir string) bool { return within(file, dir) })
	})
}

// manager returns "uv", "poetry" or "pip".
func (p pythonProject) manager() string {
	settings := p.c.pythonSettings(p.root)
	switch {
	case settings == nil:
	case p.c.onDisk(path.Join(p.root, "uv.lock")):
		return "uv"
	case p.c.onDisk(path.Join(p.root, "poetry.lock")), settings.get("tool.poetry") != nil:
		return "poetry"
	case settings.get("tool.uv") != nil:
		return "uv"
	}
	return "pip"
}
