// Package foreign recognises the projects of toolchains that nuhuh cannot run, so that no other suite vouches for them.
package foreign

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// A toolchain's lists are separated by spaces. A manifest that starts with a dot is an extension.
type toolchain struct {
	name, manifests, sources, programs string
	// nests is set where a manifest below another is a part of it.
	nests bool
}

var toolchains = []toolchain{
	{".NET", ".sln .slnx .csproj .fsproj .vbproj", ".cs .fs .vb .razor .cshtml", "dotnet msbuild", true},
	{"Ruby", "Gemfile .gemspec", ".rb .rake .erb", "bundle rake rspec rails ruby", false},
	{"PHP", "composer.json", ".php", "composer php phpunit pest", false},
	{"Swift", "Package.swift project.pbxproj", ".swift", "swift xcodebuild", false},
	{"Elixir", "mix.exs", ".ex .exs .heex", "mix", true},
	{"CMake", "CMakeLists.txt", ".c .cc .cpp .cxx .h .hpp", "cmake ctest", true},
	{"Dart", "pubspec.yaml", ".dart", "dart flutter", false},
}

// Kinds describes each of the toolchains.
func Kinds() []project.Kind {
	return lists.Map(toolchains, func(t toolchain) project.Kind {
		return project.Kind{Name: t.name, Find: t.find, Foreign: true, Owns: strings.Fields(t.manifests + " " + t.sources)}
	})
}

func (t toolchain) find(c *project.Checkout, dir string) []project.Project {
	roots := project.Remember(c, "roots "+t.name, func() []string { return t.roots(c) })
	if !slices.Contains(roots, dir) {
		return nil
	}
	return []project.Project{foreignProject{c.Site(t.name, dir), t}}
}

// roots returns the folders of the projects. A manifest with no code of its language is tooling, as a Gemfile for a site is.
func (t toolchain) roots(c *project.Checkout) (roots []string) {
	manifests := project.Remember(c, "foreign manifests", func() []string {
		all := strings.Fields(strings.Join(lists.Map(toolchains, func(t toolchain) string { return t.manifests }), " "))
		return lists.Filter(c.Files, func(file string) bool { return words.HasSuffix(file, all...) })
	})
	var dirs []string
	names := strings.Fields(t.manifests)
	for _, file := range manifests {
		if (slices.Contains(names, path.Base(file)) || slices.Contains(names, path.Ext(file))) && c.OnDisk(file) {
			dir := path.Dir(file)
			if path.Ext(dir) == ".xcodeproj" {
				dir = path.Dir(dir)
			}
			dirs = lists.AppendNew(dirs, dir)
		}
	}
	return lists.Filter(dirs, func(dir string) bool {
		isPart := t.nests && slices.ContainsFunc(project.Upward(dir)[1:], func(above string) bool { return slices.Contains(dirs, above) })
		return !isPart && slices.ContainsFunc(c.Under(dir), t.isSource) && !t.isRunByAnother(c, dir)
	})
}

func (t toolchain) isSource(file string) bool {
	return slices.Contains(strings.Fields(t.sources), path.Ext(file)) && project.OutsideFixtures(path.Dir(file)) == path.Dir(file)
}

// isRunByAnother reports whether a script or a target that nuhuh does run is the project's own way to test.
func (t toolchain) isRunByAnother(c *project.Checkout, dir string) bool {
	for _, above := range project.Upward(dir) {
		for _, runner := range c.All.Runners {
			task, _ := c.Task(runner, above, string(project.Test))
			if task.File == "" {
				continue
			}
			calls := c.Read(task.Home)
			calls.AddTask(task, nil)
			if calls.Uses(strings.Fields(t.programs)) || !runner.OfPackage && task.Home == dir && !calls.Uses(c.All.Programs) {
				return true
			}
		}
	}
	return false
}

type foreignProject struct {
	project.Site
	toolchain
}

func (p foreignProject) HasSuite() bool {
	return slices.ContainsFunc(p.Under(p.Dir()), func(file string) bool {
		name := project.Relative(p.Dir(), file)
		return p.isSource(file) && (words.Mention(name, "test") || words.Mention(name, "spec"))
	})
}

func (p foreignProject) Command(_ context.Context, check project.Check, _ bool) (project.Command, error) {
	return project.Command{}, p.cannotRun(check)
}

func (p foreignProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	return project.Environment{}, p.cannotRun(project.Test)
}

func (foreignProject) Obstacle([]byte, int, bool) *verdict.Cause { return nil }

func (p foreignProject) cannotRun(check project.Check) error {
	return verdict.NoCommand.Because("nuhuh does not know how to run the %s project in %s; set commands.%s in .nuhuh.toml, and for the sandbox also sandbox.image", p.name, p.Where(), check)
}
