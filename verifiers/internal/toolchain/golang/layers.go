package golang

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// postdate keeps go from marking each entry of its cache as used, which in a container copies the whole file.
const postdate = "\n" + `touch -t 203701010000 "$HOME/later"; touch -t 203601010000 "$HOME/soon"
find "$GOCACHE" -mindepth 2 ! -newer "$HOME/soon" -exec touch -r "$HOME/later" {} +`

// Environment warms Go's build cache in three layers: the standard library,
// the dependencies and the project. The cache finds entries by content, so a
// stale one is never used, and compiling runs none of the project's code.
func (p goProject) Environment(_ context.Context, _ []project.Check, trust project.Trust) (project.Environment, error) {
	env := project.Environment{
		Image: p.Spec(nil),
		Env:   []string{"GOCACHE=" + sandbox.TimelessDir + "/go-build", "GOPATH=" + project.CachePath("go"), "GOTOOLCHAIN=local", "GOPROXY=off", "GOSUMDB=off"},
	}
	env.Layers = []sandbox.Layer{p.standardLibrary(env)}
	env.Env = append(env.Env, p.workspaceEnv()...)
	packages, err := p.packages()
	if err != nil {
		return project.Environment{}, err
	}
	in, keep, remote, err := p.manifests()
	if err != nil {
		return project.Environment{}, err
	}
	if remote && !p.Has(p.File("vendor/modules.txt")) {
		a := p.Access(trust)
		a.Unset("GOPROXY GOSUMDB")
		exportRegistries(a)
		script := "go mod download"
		if slices.Contains(keep, p.File("go.sum")) {
			script += " all"
		}
		// Clones of repositories remember the address that they came from, login and all.
		script += "\n" + `rm -rf "$GOPATH/pkg/mod/cache/vcs"`
		env.Layers = append(env.Layers, in.Layer(a.Fetch("fetching Go modules", keep, env.Step(p.Dir(), a.Load()+script))))
		for _, name := range keep {
			delete(in.Added, name)
		}
	}
	compile := func(purpose, key, script string) {
		env.Layers = append(env.Layers, p.OverWholeTree(in.Layer(sandbox.Layer{
			Purpose: purpose, Key: key, Optional: true,
			Steps: []sandbox.Step{env.Step(p.Dir(), script+" "+project.ShellLine(packages...)+" || :"+postdate)},
		})))
	}
	compile("compiling the packages that the project imports", "", "go vet")
	// -exec puts `true` in place of each test binary, so the tests are compiled and never started.
	compile("compiling the project's Go packages", p.Generation(), "go test -count=1 -exec=true")
	return env, nil
}

func exportRegistries(a *project.Access) {
	for _, name := range []string{"GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOINSECURE"} {
		a.Export(name, a.Address(goSetting(name)))
	}
}

// standardLibrary compiles the packages that every test needs. It is the same layer for all projects.
func (p goProject) standardLibrary(env project.Environment) sandbox.Layer {
	const source = "package warm\n\nimport \"testing\"\n\nfunc TestNothing(*testing.T) {}\n"
	in := p.Inputs()
	in.Added["go.mod"], in.Added["warm_test.go"] = []byte("module warm\n"), []byte(source)
	return in.Layer(sandbox.Layer{
		Purpose: "compiling Go's standard library", Optional: true,
		Steps: []sandbox.Step{env.Step(".", "go test -count=1 -exec=true ."+postdate)},
	})
}

// manifests returns the files that decide the module graph, the checksum files that git does not track, and whether anything is remote.
func (p goProject) manifests() (in *project.Inputs, keep []string, remote bool, err error) {
	in = p.Inputs()
	modules, err := p.modules()
	local := map[string]bool{}
	var required []*modfile.Require
	follow := func(manifest string, replacements []*modfile.Replace) {
		for _, replacement := range replacements {
			if modfile.IsDirectoryPath(replacement.New.Path) {
				dir, inside := project.Resolve(path.Dir(manifest), replacement.New.Path)
				if local[replacement.Old.Path], modules = true, lists.AppendNew(modules, dir); !inside {
					err = project.OutsideError(manifest, replacement.New.Path)
				}
			}
		}
	}
	include := func(manifest, sums string) {
		in.Include(manifest)
		if !in.Lockfile(sums) {
			keep = append(keep, sums)
		}
	}
	if work, err := modfile.ParseWork(p.workfile, []byte(p.Text(p.workfile)), nil); err == nil && p.workfile != "" {
		include(p.workfile, p.workfile+".sum")
		follow(p.workfile, work.Replace)
	}
	main := slices.Clone(modules)
	for next := 0; next < len(modules) && err == nil; next++ {
		dir := modules[next]
		if !fs.ValidPath(dir) {
			return nil, nil, false, project.OutsideError(p.workfile, dir)
		}
		file, err := goMod(p.Checkout, dir)
		if err != nil {
			return nil, nil, false, err
		}
		include(path.Join(dir, "go.mod"), path.Join(dir, "go.sum"))
		if file.Module != nil {
			local[file.Module.Mod.Path] = true
		}
		required = append(required, file.Require...)
		if slices.Contains(main, dir) {
			follow(path.Join(dir, "go.mod"), file.Replace)
		}
	}
	return in, keep, slices.ContainsFunc(required, func(r *modfile.Require) bool { return !local[r.Mod.Path] }), err
}
