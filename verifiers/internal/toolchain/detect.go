package toolchain

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Affected returns the projects that the changed paths touch. With none
// touched it returns the nearest to workDir: above it, or else those below.
// A project with a broken manifest is returned too, and its Command says what is wrong.
func Affected(src Source, changed []string, workDir string) []Project {
	s := newSelection(src)
	// Source files go first: they say which of two toolchains in one folder the work was about.
	for _, file := range changed {
		if owner := s.c.ownerOf(file); owner != "" {
			s.touch(path.Dir(file), owner)
		}
	}
	for _, file := range changed {
		if s.c.ownerOf(file) == "" {
			s.touch(path.Dir(file), "")
		}
	}
	if slices.ContainsFunc(s.chosen, s.hasSuite) {
		return s.sorted()
	}
	here := s.c.folderOf(workDir)
	for dir := range upward(here) {
		if s.choose(s.at(dir)...) {
			return s.sorted()
		}
	}
	if !s.chooseBelow(here) && len(s.chosen) == 0 {
		s.chooseBelow(".")
	}
	return s.sorted()
}

// All returns every project but examples and fixtures.
func All(src Source) []Project {
	s := newSelection(src)
	s.chooseBelow(".")
	return s.sorted()
}

// At returns the project that a toolchain has in dir.
func At(src Source, toolchain, dir string) (Project, bool) {
	for _, p := range newSelection(src).at(dir) {
		if p.Toolchain() == toolchain && p.Dir() == dir {
			return p, true
		}
	}
	return nil, false
}

type selection struct {
	c       *checkout
	found   map[string][]project
	touched map[[2]string]bool
	suites  map[[2]string]bool
	chosen  []project
}

func newSelection(src Source) *selection {
	return &selection{c: newCheckout(src), found: map[string][]project{}, touched: map[[2]string]bool{}, suites: map[[2]string]bool{}}
}

// at returns the projects that the manifests in dir belong to.
func (s *selection) at(dir string) []project {
	found, known := s.found[dir]
	if known {
		return found
	}
	for _, k := range s.c.kinds {
		if k.name != makeName || !slices.ContainsFunc(found, s.hasSuite) {
			found = append(found, k.find(s.c, dir)...)
		}
	}
	s.found[dir] = found
	return found
}

// hasSuite asks each project once: the answer can take a look at all its files.
func (s *selection) hasSuite(p project) bool {
	key := [2]string{p.Toolchain(), p.Dir()}
	if _, known := s.suites[key]; !known {
		s.suites[key] = p.hasSuite()
	}
	return s.suites[key]
}

// touch chooses what runs a file in dir: the nearest project with a suite, and
// the nearest of the toolchain that owns the file, if one does.
func (s *selection) touch(dir, owner string) {
	if s.touched[[2]string{dir, owner}] {
		return
	}
	s.touched[[2]string{dir, owner}] = true
	start := outsideFixtures(dir)
	if start != dir {
		owner = "" // A fixture is data, whatever its language.
	}
	owns := func(p project) bool { return p.Toolchain() == owner }
	ownedAbove := false
	for above := range upward(start) {
		ownedAbove = ownedAbove || slices.ContainsFunc(s.at(above), func(p project) bool { return owns(p) && s.hasSuite(p) })
	}
	tested := false
	for above := range upward(start) {
		here := s.at(above)
		if i := slices.IndexFunc(here, func(p project) bool { return s.isChosen(p) && s.hasSuite(p) }); i >= 0 && owner == "" {
			owner = here[i].Toolchain()
		}
		if s.choose(filter(here, owns)...) {
			return
		}
		if !tested {
			tested = s.choose(filter(here, func(p project) bool { return !ownedAbove || p.Toolchain() != makeName })...)
		}
		// What is wrong with an example says nothing about the project that it illustrates, nor the reverse.
		if tested && (!ownedAbove || isAside(above)) {
			return
		}
	}
}

// choose reports whether any of projects has a suite.
func (s *selection) choose(projects ...project) bool {
	for _, p := range projects {
		if !s.isChosen(p) {
			s.chosen = append(s.chosen, p)
		}
	}
	return slices.ContainsFunc(projects, s.hasSuite)
}

func (s *selection) isChosen(p project) bool {
	return slices.ContainsFunc(s.chosen, func(q project) bool { return q.Dir() == p.Dir() && q.Toolchain() == p.Toolchain() })
}

func (s *selection) chooseBelow(top string) bool {
	tested := false
	seen := map[string]bool{}
	for _, file := range s.c.under(top) {
		for dir := range upward(path.Dir(file)) {
			if seen[dir] || !within(dir, top) {
				break
			}
			seen[dir] = true
			if !isAside(relative(top, dir)) && s.choose(s.at(dir)...) {
				tested = true
			}
		}
	}
	return tested
}

func (s *selection) sorted() []Project {
	rank := func(p Project) int {
		return slices.IndexFunc(s.c.kinds, func(k kind) bool { return k.name == p.Toolchain() })
	}
	projects := make([]Project, len(s.chosen))
	for i, p := range s.chosen {
		projects[i] = p
	}
	slices.SortFunc(projects, func(a, b Project) int {
		return cmp.Or(cmp.Compare(path.Join("/", a.Dir()), path.Join("/", b.Dir())), cmp.Compare(rank(a), rank(b)))
	})
	return projects
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// folderOf accepts an absolute folder or one relative to the root. One outside the checkout is the root.
func (c *checkout) folderOf(dir string) string {
	if filepath.IsAbs(dir) {
		dir, _ = filepath.Rel(c.Root, dir)
	}
	if name, inside := resolve(".", dir); inside {
		return name
	}
	return "."
}

// outsideFixtures returns the folder around the outermost one that holds test data or others' code, or else dir.
func outsideFixtures(dir string) string {
	outside := dir
	for above := range upward(dir) {
		name := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(path.Base(above)))
		switch name {
		case "testdata", "fixture", "fixtures", "testfixtures", "testprojects", "nodemodules", "vendor", "thirdparty", "sitepackages":
			outside = path.Dir(above)
		case "resources", "data", "cases", "projects", "samples", "assets":
			if isTestFolder(path.Dir(above)) {
				outside = path.Dir(above)
			}
		}
	}
	return outside
}

func isTestFolder(dir string) bool {
	return slices.Contains([]string{"test", "tests", "__tests__", "spec", "testing"}, strings.ToLower(path.Base(dir)))
}

// isAside reports whether dir is in an example or a fixture.
func isAside(dir string) bool {
	for above := range upward(dir) {
		switch strings.Trim(strings.ToLower(path.Base(above)), "_") {
		case "example", "examples", "sample", "samples", "demo", "demos", "templates", "playground", "playgrounds":
			return true
		}
	}
	return outsideFixtures(dir) != dir
}
