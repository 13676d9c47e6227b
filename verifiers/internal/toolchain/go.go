package toolchain

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const goName = "go"

func goKind() kind {
	return kind{
		name:     goName,
		owns:     []string{".go", "go.mod", "go.sum", "go.work", "go.work.sum"},
		programs: []string{"go"},
		find:     findGo,
		image:    goImage,
		host:     hostGo,
	}
}

type goProject struct {
	site
	// workfile is the go.work that uses the project, or "".
	workfile string
}

func findGo(c *checkout, dir string) []project {
	if c.first(dir, "go.mod", "go.work") == "" {
		return nil
	}
	workfile := c.nearest(dir, "go.work")
	if workfile == "" {
		return []project{goProject{site: site{c, dir}}}
	}
	workspace := goProject{site{c, path.Dir(workfile)}, workfile}
	modules, err := workspace.modules()
	switch {
	case err == nil && dir != workspace.dir && !slices.Contains(modules, dir):
		return []project{goProject{site: site{c, dir}}}
	case isAside(relative(workspace.dir, dir)):
		return []project{goProject{site{c, dir}, workfile}}
	}
	return []project{workspace}
}

func (goProject) Toolchain() string { return goName }

// modules returns the folders of the main modules. One may be outside the checkout.
func (p goProject) modules() ([]string, error) {
	if p.workfile == "" {
		return []string{p.dir}, nil
	}
	work, err := modfile.ParseWork(p.workfile, []byte(p.c.text(p.workfile)), nil)
	if err != nil {
		return nil, brokenManifest(p.workfile, firstLine(err))
	}
	var modules []string
	for _, use := range work.Use {
		dir, _ := resolve(path.Dir(p.workfile), use.Path)
		modules = append(modules, dir)
	}
	return modules, nil
}

// checked returns the modules whose packages the checks cover.
func (p goProject) checked() ([]string, error) {
	modules, err := p.modules()
	return filter(modules, func(dir string) bool {
		return within(dir, p.dir) && !isAside(relative(p.dir, dir)) && p.c.has(path.Join(dir, "go.mod"))
	}), err
}

func (c *checkout) goMod(dir string) (*modfile.File, error) {
	name := path.Join(dir, "go.mod")
	data := []byte(c.text(name))
	// Only the strict parser keeps replacements, and only the lax one passes over a newer Go's directives.
	file, err := modfile.Parse(name, data, nil)
	if err != nil {
		file, err = modfile.ParseLax(name, data, nil)
	}
	if err != nil {
		return nil, brokenManifest(name, firstLine(err))
	}
	return file, nil
}

func firstLine(err error) error {
	if list, ok := err.(modfile.ErrorList); ok && len(list) > 0 { //nolint:errorlint // modfile returns the list itself.
		return &list[0]
	}
	return err
}

// packages returns the patterns for every package, as the go command takes them.
func (p goProject) packages() ([]string, error) {
	modules, err := p.checked()
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, dir := range modules {
		if _, err := p.c.goMod(dir); err != nil {
			return nil, err
		}
		patterns = append(patterns, "./"+path.Join(relative(p.dir, dir), "..."))
	}
	if len(patterns) == 0 {
		return nil, verdict.NoCommand.Because("%s uses no module of this repository", p.workfile)
	}
	return patterns, nil
}

func (p goProject) hasSuite() bool {
	modules, err := p.checked()
	return err != nil || slices.ContainsFunc(p.c.under(p.dir), func(file string) bool {
		return strings.HasSuffix(file, "_test.go") && !strings.Contains("/"+relative(p.dir, file), "/testdata/") &&
			slices.Contains(modules, path.Dir(p.c.nearest(path.Dir(file), "go.mod")))
	})
}

func (p goProject) Command(_ context.Context, check Check, sandboxed bool) (Command, error) {
	packages, err := p.packages()
	if err != nil {
		return Command{}, err
	}
	if command, handed := p.handedScript(goName, check, sandboxed); handed {
		return command, nil
	}
	var typed, added []string
	switch check {
	case Test:
		if !p.hasSuite() {
			return Command{}, verdict.NoCommand.Because("the Go module in %s has no tests", describeFolder(p.dir))
		}
		typed, added = []string{"go", "test", "-count=1"}, []string{"-v"}
	case Lint:
		typed = []string{"go", "vet"}
	default:
		// Without -o, a lone main package leaves its binary in the tree.
		typed, added = []string{"go", "build"}, []string{"-o", os.DevNull}
		if sandboxed {
			added[1] = "/dev/null"
		}
	}
	command := p.command(shellLine(slices.Concat(typed, packages)...), slices.Concat(typed, added, packages)...)
	command.Step.Env = p.workspaceEnv()
	return command, nil
}

// workspaceEnv frees a module from a go.work above it that does not use it.
func (p goProject) workspaceEnv() []string {
	if p.workfile == "" && p.c.nearest(p.dir, "go.work") != "" {
		return []string{"GOWORK=off"}
	}
	return nil
}

func describeFolder(dir string) string {
	if dir == "." {
		return "the project's root"
	}
	return dir
}

func (p goProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	if r.shows(`^\s*--- FAIL: `) {
		return r.missingProgram(nil)
	}
	cause := r.explain(
		sign{`requires go ?>= ?([\d.a-z]+) \(running go ([\d.a-z]+)`, r.tooOld("Go ${1}", "Go ${2}")},
		sign{`^go: (?:download|cannot find) "?go([\d.a-z]+)|^note: module requires Go ([\d.]+)`, r.tooOld("Go ${1}${2}", "an older one")},
		sign{`missing go\.sum entry|^go: updates to go\.(?:mod|sum) needed`, outOfStep("go.sum", "go.mod and the imports", "go mod tidy")},
		sign{`^go: inconsistent vendoring`, outOfStep("vendor/modules.txt", "go.mod", "go mod vendor")},
		sign{`cgo: C compiler "(\S+)" not found`, r.wantOf("${1}")},
		sign{`^error obtaining VCS status`, verdict.Machine.Because("go could not read the repository's state; set GOFLAGS=-buildvcs=false")},
	)
	return firstOf(func() *verdict.Cause { return cause }, func() *verdict.Cause { return p.missingModule(r) },
		func() *verdict.Cause { return r.missingProgram(nil) }, r.missingSystemLibrary)
}

// missingModule explains a required module that could not be downloaded. An import that nothing requires is the project's fault.
func (p goProject) missingModule(r redRun) *verdict.Cause {
	if !r.shows(`^go: downloading |^go: \S+@v\S+: |\S+@v\S+: (?:Get|reading|verifying)`) || r.shows(`^go: finding module for package`) {
		return nil
	}
	if r.shows(`module lookup disabled by GOPROXY=off`) {
		return verdict.MissingDependency.Because("a module that go.mod requires is not downloaded; run `go mod download`")
	}
	return r.registryTrouble()
}
