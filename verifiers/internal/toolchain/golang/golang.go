// Package golang is the toolchain of Go modules and workspaces.
package golang

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "go"

// Kind describes Go.
func Kind() project.Kind {
	unexpected := []string{"unexpected input character"}
	return project.Kind{
		Name: kindName, Find: find, Needs: needs, Image: image, Host: host, Report: report, Freshen: freshen,
		Programs:            []string{"go", "gofmt", golangci},
		Drivers:             []string{"go"},
		WellKnown:           []string{"go", "gofmt", "gofumpt", "goimports", "staticcheck", golangci},
		TestRunners:         []string{"go test", "gotestsum"},
		Narrow:              narrow,
		Owns:                []string{".go", "go.mod", "go.sum", "go.work", "go.work.sum"},
		TestID:              testID,
		Sources:             []string{".go"},
		TestMarks:           []string{"_test."},
		Lockfiles:           []string{"go.sum"},
		DiagnosticVariables: []string{"GOTRACEBACK"},
		BadFolders:          []project.BadFolder{{Complaint: "invalid package directory", Characters: "\r\n", Sentence: "Go does not work under a folder with a line break in its name"}},
		Encodings:           []project.Complaints{{Files: []string{"go.mod", "go.work"}, UTF16: unexpected, ByteOrderMark: unexpected}},
	}
}

type goProject struct {
	project.Site
	// workfile is the go.work that uses the project, or "".
	workfile string
}

func find(c *project.Checkout, dir string) []project.Project {
	if c.First(dir, "go.mod", "go.work") == "" {
		return nil
	}
	workfile := c.Nearest(dir, "go.work")
	workspace := goProject{c.Site(kindName, path.Dir(workfile)), workfile}
	switch modules, err := workspace.modules(); {
	case workfile == "", err == nil && dir != workspace.Dir() && !slices.Contains(modules, dir):
		return []project.Project{goProject{Site: c.Site(kindName, dir)}}
	case project.IsAside(project.Relative(workspace.Dir(), dir)):
		return []project.Project{goProject{c.Site(kindName, dir), workfile}}
	}
	return []project.Project{workspace}
}

// modules returns the folders of the main modules. One may be outside the checkout.
func (p goProject) modules() ([]string, error) {
	if p.workfile == "" {
		return []string{p.Dir()}, nil
	}
	work, err := modfile.ParseWork(p.workfile, []byte(p.Text(p.workfile)), nil)
	if err != nil {
		return nil, broken(p.workfile, err)
	}
	return lists.Map(work.Use, func(use *modfile.Use) string {
		dir, _ := project.Resolve(path.Dir(p.workfile), use.Path)
		return dir
	}), nil
}

// checked returns the modules whose packages the checks cover.
func (p goProject) checked() ([]string, error) {
	modules, err := p.modules()
	return lists.Filter(modules, func(dir string) bool {
		return project.Within(dir, p.Dir()) && !project.IsAside(project.Relative(p.Dir(), dir)) && p.Has(path.Join(dir, "go.mod"))
	}), err
}

func goMod(c *project.Checkout, dir string) (*modfile.File, error) {
	name := path.Join(dir, "go.mod")
	data := []byte(c.Text(name))
	// Only the strict parser keeps replacements, and only the lax one passes over a newer Go's directives.
	file, err := modfile.Parse(name, data, nil)
	if err != nil {
		file, err = modfile.ParseLax(name, data, nil)
	}
	if err != nil {
		return nil, broken(name, err)
	}
	return file, nil
}

// broken keeps the first of a file's errors.
func broken(name string, err error) error {
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
		err = &list[0]
	}
	return project.BrokenManifest(name, err)
}

// packages returns the patterns for every package, as the go command takes them.
func (p goProject) packages() ([]string, error) {
	modules, err := p.checked()
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, dir := range modules {
		if _, err := goMod(p.Checkout, dir); err != nil {
			return nil, err
		}
		patterns = append(patterns, "./"+path.Join(project.Relative(p.Dir(), dir), "..."))
	}
	if len(patterns) == 0 {
		return nil, verdict.NoCommand.Because("%s uses no module of this repository", p.workfile)
	}
	return patterns, nil
}

func (p goProject) HasSuite() bool {
	modules, err := p.checked()
	return err != nil || slices.ContainsFunc(p.Under(p.Dir()), func(file string) bool {
		return strings.HasSuffix(file, "_test.go") && !strings.Contains("/"+project.Relative(p.Dir(), file), "/testdata/") &&
			slices.Contains(modules, path.Dir(p.Nearest(path.Dir(file), "go.mod")))
	})
}

func (p goProject) Command(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if _, err := p.packages(); err != nil {
		return project.Command{}, err
	}
	if command, delegated := p.Delegated(check, sandboxed); delegated {
		return command, nil
	}
	command, ok := p.Calling(ctx, check, "", sandboxed)
	if !ok {
		return project.Command{}, verdict.NoCommand.Because("the Go module in %s has no %ss", p.Where(), check)
	}
	return command, nil
}

func (p goProject) suite(packages []string) project.Command {
	command := p.test(packages)
	command.Cover = func(report string) (project.Command, bool) {
		covered := p.test(slices.Concat([]string{"-coverprofile=" + report, "-coverpkg=" + strings.Join(packages, ",")}, packages))
		covered.Line = command.Line + " -cover"
		return covered, true
	}
	return command
}

// build has -o, since a lone main package would leave its binary in the tree.
func (p goProject) build(packages []string, sandboxed bool) project.Command {
	if project.OnWindows(sandboxed) {
		return p.call([]string{"go", "build"}, packages, "-o", os.DevNull)
	}
	return p.call([]string{"go", "build"}, packages, "-o", "/dev/null")
}

// call adds options that the receipt does not show.
func (p goProject) call(typed, rest []string, added ...string) project.Command {
	command := p.Direct(project.ShellLine(slices.Concat(typed, rest)...), slices.Concat(typed, added, rest)...)
	command.Step.Env = p.workspaceEnv()
	return command
}

func (p goProject) test(args []string) project.Command {
	command := p.call([]string{"go", "test", "-count=1"}, args, "-json")
	command.Readable = testoutput.GoText
	command.Select = func(tests []testoutput.Test) (project.Command, bool) {
		ids, ok := project.IDs(tests)
		var packages, patterns []string
		for _, id := range ids {
			name, test, _ := strings.Cut(id, " ")
			ok = ok && test != "" && (strings.HasPrefix(name, "./") || module.CheckImportPath(name) == nil)
			packages, patterns = lists.AppendNew(packages, name), append(patterns, runPattern(id))
		}
		return p.test(append([]string{"-run=" + strings.Join(patterns, "|")}, packages...)), ok
	}
	return command
}

// testID has none for a suite's method, which a function of any name may run.
func testID(file, name string) string {
	if strings.Contains(name+file, " ") {
		return ""
	}
	return "./" + path.Dir(file) + " " + name
}

// workspaceEnv frees a module from a go.work above it that does not use it.
func (p goProject) workspaceEnv() []string {
	if p.workfile == "" && p.Nearest(p.Dir(), "go.work") != "" {
		return []string{"GOWORK=off"}
	}
	return nil
}

func (p goProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	if r.Shows(`^\s*--- FAIL: `) {
		return r.MissingProgram(nil)
	}
	return cmp.Or(
		r.Explain(`requires go ?>= ?([\d.a-z]+) \(running go ([\d.a-z]+)`, r.TooOld("Go ${1}", "Go ${2}")),
		r.Explain(`^go: (?:download|cannot find) "?go([\d.a-z]+)|^note: module requires Go ([\d.]+)`, r.TooOld("Go ${1}${2}", "an older one")),
		r.Explain(`missing go\.sum entry|^go: updates to go\.(?:mod|sum) needed`, project.StaleLockfile("go.sum", "go.mod and the imports", "go mod tidy")),
		r.Explain(`^go: inconsistent vendoring`, project.StaleLockfile("vendor/modules.txt", "go.mod", "go mod vendor")),
		r.Explain(`cgo: C compiler "(\S+)" not found`, r.Missing("${1}")),
		r.Explain(`-race (?:requires cgo|is not supported)|FATAL: ThreadSanitizer|ThreadSanitizer: unsupported VMA`,
			verdict.MissingTool.Because("the race detector does not work here (${0}); it needs a C compiler, CGO_ENABLED=1 and a platform that it supports")),
		p.lintTrouble(r),
		r.Explain(`^error obtaining VCS status`, verdict.Machine.Because("go could not read the repository's state; set GOFLAGS=-buildvcs=false")),
		p.missingModule(r), r.MissingProgram(nil), r.MissingSystemLibrary(),
	)
}

// missingModule explains a required module that could not be downloaded. An import that nothing requires is the project's fault.
func (p goProject) missingModule(r project.RedRun) *verdict.Cause {
	const downloading = `^go: downloading |^go: \S+@v\S+: |\S+@v\S+: (?:Get|reading|verifying)`
	if !r.Shows(downloading) || r.Shows(`^go: finding module for package`) {
		return nil
	}
	if r.Shows(`module lookup disabled by GOPROXY=off`) {
		return verdict.MissingDependency.Because("a module that go.mod requires is not downloaded; run `go mod download`")
	}
	return r.RegistryTrouble(downloading)
}

// freshen also serves a script that cannot be followed to its end, since that may still reach go test.
func freshen(d *project.Draft) {
	if d.Sandboxed && slices.Contains(d.Tools, golangci) {
		supplyGolangci(d.Site, &d.Command)
	}
	if (d.ByUser || slices.Contains(d.Tools, "go test") || d.Nearest(d.Dir(), "go.mod", "go.work") != "") && !freshenTasks(d) {
		d.Extend("GOFLAGS", goSetting("GOFLAGS"), freshFlags(d))
	}
	if strings.Contains(d.Line, "GOFLAGS=") {
		d.AddArgs(func(call project.Call) (first, last []string) {
			if call.Tool == "go test" && !words.Any(strings.Join(call.Args, " "), "-count", " -args") {
				last = []string{"-count=1"}
			}
			return nil, last
		})
	}
}

var compilerLine = words.Pattern(`(?m)^(?:vet: )?\S+\.go:\d+:\d+: .*`)

// report finds the compiler's first complaint, which has no word such as "error" and is followed by "FAIL".
func report(output string) (before, cause string) { return output, compilerLine().FindString(output) }
