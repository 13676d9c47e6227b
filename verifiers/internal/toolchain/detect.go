package toolchain

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/makefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Affected returns the projects that the changed paths touch, and those that depend on them by path.
// With none touched it returns the one that workDir is in, and all below.
// A project with a broken manifest is returned too, and its Command says what is wrong.
func Affected(src Source, changed []string, workDir string) []Project {
	s := newSelection(src)
	// Source files go first: they say which of two toolchains in one folder the work was about.
	for _, file := range changed {
		if owner := s.owner(file); owner != "" {
			s.touch(path.Dir(file), owner)
		}
	}
	for _, file := range changed {
		if s.owner(file) == "" {
			s.touch(path.Dir(file), "")
		}
	}
	if s.chooseDependents(changed); slices.ContainsFunc(s.chosen, s.hasSuite) {
		return s.sorted()
	}
	here := folderOf(src.Root, workDir)
	s.chooseAbove(here)
	if s.chooseBelow(here); len(s.chosen) == 0 {
		s.chooseBelow(".")
	}
	return s.sorted()
}

// Nearest returns the project whose container suits a command that runs in dir: above it, or else below.
func Nearest(src Source, dir string) Project {
	s := newSelection(src)
	s.skipsForeign = true
	if here := folderOf(src.Root, dir); !s.chooseAbove(here) && !s.chooseBelow(here) && len(s.chosen) == 0 {
		s.chooseBelow(".")
	}
	if len(s.chosen) == 0 {
		return bareProject{makefile.At(s.c, ".")}
	}
	return s.sorted()[0]
}

// HasChanges reports whether changed has code of p's own, and not of one of others below it.
// The root also holds what the whole repository shares, so there only the toolchain's files count.
func HasChanges(p Project, others []Project, changed []string) bool {
	return slices.ContainsFunc(changed, func(file string) bool {
		isBelow := slices.ContainsFunc(others, func(q Project) bool { return !project.Within(p.Dir(), q.Dir()) && project.Within(file, q.Dir()) })
		return project.Within(file, p.Dir()) && !isBelow && !project.IsProse(file) && (p.Dir() != "." || p.Sources().Owner(file) == p.Toolchain())
	})
}

// Same reports whether a and b are one project.
func Same(a, b Project) bool { return project.Same(a, b) }

// IsForeign reports whether nuhuh recognises a project and cannot run it.
func IsForeign(p Project) bool { return kindOf(p.Toolchain()).Foreign }

// All returns every project but examples and fixtures.
func All(src Source) []Project {
	s := newSelection(src)
	s.chooseBelow(".")
	return s.sorted()
}

// At returns the project that a toolchain has in dir.
func At(src Source, toolchain, dir string) (Project, bool) {
	found := lists.Find(newSelection(src).at(dir), func(p Project) bool { return p.Toolchain() == toolchain && p.Dir() == dir })
	return found, found != nil
}

// bareProject is the root of a source that has no project, so that configured commands can run in it. It has make's image.
type bareProject struct{ Project }

func (bareProject) Toolchain() string { return "" }

func (bareProject) Command(_ context.Context, check Check, _ bool) (Command, error) {
	return Command{}, verdict.NoCommand.Because("no %s command was found; set one in .nuhuh.toml", check)
}

type selection struct {
	c            *project.Checkout
	touched      map[[2]string]bool
	chosen       []Project
	skipsForeign bool
}

func newSelection(src Source) *selection {
	return &selection{c: project.NewCheckout(src, toolchains()), touched: map[[2]string]bool{}}
}

// at returns the projects that the manifests in dir belong to.
func (s *selection) at(dir string) []Project {
	return project.Remember(s.c, "projects "+dir, func() (found []Project) {
		for _, k := range s.c.Kinds {
			if (!k.Fallback || !slices.ContainsFunc(found, s.hasSuite)) && (!k.Foreign || !s.skipsForeign) {
				found = append(found, k.Find(s.c, dir)...)
			}
		}
		return found
	})
}

// owner names the toolchain whose business a file is. C beside a Go module has no CMake project to claim it.
func (s *selection) owner(file string) string {
	name := s.c.Owner(file)
	if kindOf(name).Foreign &&
		!slices.ContainsFunc(slices.Concat(lists.Map(project.Upward(path.Dir(file)), s.at)...), func(p Project) bool { return p.Toolchain() == name }) {
		return ""
	}
	return name
}

// hasSuite asks each project once: the answer can take a look at all its files.
func (s *selection) hasSuite(p Project) bool {
	return project.Remember(s.c, "suite "+p.Toolchain()+" "+p.Dir(), p.HasSuite)
}

// touch chooses what runs a file in dir: the nearest project with a suite, and
// the nearest of the toolchain that owns the file, if one does.
func (s *selection) touch(dir, owner string) {
	if s.touched[[2]string{dir, owner}] {
		return
	}
	s.touched[[2]string{dir, owner}] = true
	start := project.OutsideFixtures(dir)
	if start != dir {
		owner = "" // A fixture is data, whatever its language.
	}
	owns := func(p Project) bool { return p.Toolchain() == owner }
	ownedAbove := slices.ContainsFunc(slices.Concat(lists.Map(project.Upward(start), s.at)...), func(p Project) bool { return owns(p) && s.hasSuite(p) })
	tested := false
	for _, above := range project.Upward(start) {
		here := s.at(above)
		if i := slices.IndexFunc(here, func(p Project) bool { return s.isChosen(p) && s.hasSuite(p) }); i >= 0 && owner == "" {
			owner = here[i].Toolchain()
		}
		if s.choose(lists.Filter(here, owns)...) {
			return
		}
		if !tested {
			tested = s.choose(lists.Filter(here, func(p Project) bool { return !ownedAbove || !s.c.Kinds[rank(p)].Fallback })...)
		}
		// What is wrong with an example says nothing about the project that it illustrates, nor the reverse.
		if tested && (!ownedAbove || project.IsAside(above)) {
			return
		}
	}
}

// choose reports whether any of projects has a suite.
func (s *selection) choose(projects ...Project) bool {
	s.chosen = append(s.chosen, lists.Filter(projects, func(p Project) bool { return !s.isChosen(p) })...)
	return slices.ContainsFunc(projects, s.hasSuite)
}

func (s *selection) isChosen(p Project) bool {
	return slices.ContainsFunc(s.chosen, func(q Project) bool { return project.Same(p, q) })
}

func (s *selection) chooseAbove(dir string) bool {
	return slices.ContainsFunc(project.Upward(dir), func(above string) bool { return s.choose(s.at(above)...) })
}

func (s *selection) chooseBelow(top string) bool {
	tested := false
	seen := map[string]bool{}
	for _, file := range s.c.Under(top) {
		for _, dir := range project.Upward(path.Dir(file)) {
			if seen[dir] || !project.Within(dir, top) {
				break
			}
			seen[dir] = true
			if !project.IsAside(project.Relative(top, dir)) && s.choose(s.at(dir)...) {
				tested = true
			}
		}
	}
	return tested
}

func (s *selection) sorted() []Project {
	return slices.SortedFunc(slices.Values(s.chosen), func(a, b Project) int {
		return cmp.Or(cmp.Compare(path.Join("/", a.Dir()), path.Join("/", b.Dir())), cmp.Compare(rank(a), rank(b)))
	})
}

// rank is the place of a project's toolchain in the list.
func rank(p Project) int {
	return slices.IndexFunc(toolchains().Kinds, func(k project.Kind) bool { return k.Name == p.Toolchain() })
}

// folderOf accepts an absolute folder or one relative to the root. One outside the checkout is the root.
func folderOf(root, dir string) string {
	if filepath.IsAbs(dir) {
		dir, _ = filepath.Rel(root, dir)
	}
	if name, inside := project.Resolve(".", dir); inside {
		return name
	}
	return "."
}
