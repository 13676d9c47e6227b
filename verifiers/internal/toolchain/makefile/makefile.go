// Package makefile is the toolchain of projects that only a Makefile knows how to check.
package makefile

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "make"

// Kind describes make.
func Kind() project.Kind {
	return project.Kind{
		Name: kindName, Find: find, Read: read, Freshen: freshen, Idled: idled, Fallback: true,
		Image: func(*project.Checkout, string) string { return "buildpack-deps:trixie" },
		Host: func(context.Context, *project.Checkout, string) (images.HostToolchain, error) {
			return images.HostToolchain{Version: "system"}, nil
		},
		WellKnown:   []string{"make"},
		TaskRunners: []string{"make", "just"},
		Encodings:   []project.Complaints{{Files: names(), UTF16: []string{"missing separator", "NUL character seen", "No rule to make target"}}},
	}
}

func names() []string { return []string{"GNUmakefile", "makefile", "Makefile"} }

type makeProject struct{ project.Site }

// At returns dir as a project, whether it has a Makefile or not.
func At(c *project.Checkout, dir string) project.Project { return makeProject{c.Site(kindName, dir)} }

func find(c *project.Checkout, dir string) []project.Project {
	p := makeProject{c.Site(kindName, dir)}
	if c.First(dir, names()...) != "" && slices.ContainsFunc(project.AllChecks(), p.defines) {
		return []project.Project{p}
	}
	return nil
}

func (p makeProject) HasSuite() bool { return p.defines(project.Test) }

func (p makeProject) defines(check project.Check) bool {
	_, defined := makefileIn(p.Checkout, p.Dir()).Rules[string(check)]
	return defined
}

func (p makeProject) scripts(checks ...project.Check) *project.Scripts {
	r := p.Read(p.Dir())
	for _, check := range checks {
		addTarget(r, p.Dir(), string(check))
	}
	return r
}

func (p makeProject) Command(_ context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if !p.defines(check) {
		return project.Command{}, verdict.NoCommand.Because("%s has no %s target", p.File("Makefile"), check)
	}
	args := []string{"make", string(check)}
	if isShadowed(p.Checkout, p.Dir(), string(check)) {
		args = slices.Insert(args, 1, "--always-make")
	}
	return p.Scripted(check, sandboxed, p.scripts(check), strings.Join(args, " "), args...), nil
}

// isShadowed reports whether a file or folder of a target's name makes it "up to date", so that nothing runs.
func isShadowed(c *project.Checkout, dir, target string) bool {
	return !slices.Contains(makefileIn(c, dir).Rules[".PHONY"].Needs, target) && c.OnDisk(path.Join(dir, target))
}

// freshen leaves alone the targets that are files by right, such as a binary.
func freshen(d *project.Draft) {
	for _, call := range d.Scripts.Calls {
		dir, targets, _ := targetsOf(call)
		if d.ByUser && slices.ContainsFunc(targets, func(target string) bool {
			return (target == string(d.Check) || len(d.Under(path.Join(dir, target))) > 0) && isShadowed(d.Checkout, dir, target)
		}) {
			d.Extend("MAKEFLAGS", os.Getenv("MAKEFLAGS"), "--always-make")
		}
	}
}

// Environment uses the image of a toolchain that the recipes run, if they run one.
func (p makeProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	scripts := p.scripts(project.AllChecks()...)
	spec := p.Spec(scripts)
	if i := slices.IndexFunc(p.Kinds, func(k project.Kind) bool { return !k.SlimImage && scripts.Uses(k.Programs) }); i >= 0 {
		spec.Reference = p.Kinds[i].Image(p.Checkout, p.Dir())
	}
	return project.Environment{Image: spec}, nil
}

func (p makeProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	return cmp.Or(r.MissingProgram(p.scripts(project.AllChecks()...)), r.MissingSystemLibrary(), r.MissingTool())
}

func idled(output string) bool {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(strings.TrimPrefix(strings.ToLower(line), "gnu"), "make") {
			return false
		}
	}
	return strings.Contains(output, "Nothing to be done for")
}

func makefileIn(c *project.Checkout, dir string) manifest.Makefile {
	return project.Remember(c, "makefile "+dir, func() manifest.Makefile {
		return manifest.ReadMakefile(c.Text(c.First(dir, names()...)), func(pattern string) string {
			included := lists.Filter(c.Files, func(file string) bool { return project.MatchesGlobs(project.In(dir, pattern), file) })
			return strings.Join(lists.Map(included, c.Text), "\n")
		})
	})
}

func read(r *project.Scripts, dir, program string, args []string) bool {
	dir, targets, isMake := targetsOf(project.Call{Dir: dir, Program: program, Args: args})
	for _, target := range targets {
		addTarget(r, dir, target)
	}
	return isMake
}

// targetsOf returns the folder in which a call of make works, and what it is asked for.
func targetsOf(call project.Call) (dir string, targets []string, isMake bool) {
	if call.Program != "make" && call.Program != "gmake" {
		return "", nil, false
	}
	dir, args := call.Dir, call.Args[1:]
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		dir, args = path.Join(dir, args[i+1]), slices.Concat(args[:i], args[i+2:])
	}
	return dir, project.Operands(args), true
}

func addTarget(r *project.Scripts, dir, target string) {
	if !r.Once("make " + dir + " " + target) {
		return
	}
	makefile := makefileIn(r.Checkout, dir)
	for _, need := range makefile.Rules[target].Needs {
		addTarget(r, dir, need)
	}
	for _, line := range makefile.Rules[target].Recipe {
		r.AddLine(dir, makefile.Shell(line))
	}
}
