package cargo

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// forgetOwnCrates removes all that was built from the tree, so that nothing stale can
// be run. rustc's incremental cache stays: rustc checks it against the source itself.
const forgetOwnCrates = `
own=$(cargo tree --workspace --all-features --edges normal,build,dev --prefix none | awk '/ \(\/sandbox\/work/ { print "--package=" $1 }' | sort -u)
[ -n "$own" ]
if [ -d target/debug/incremental ]; then mv target/debug/incremental "$HOME"; fi
cargo clean --quiet $own
if [ "$1" = keep-incremental ] && [ -d "$HOME/incremental" ]; then mv "$HOME/incremental" target/debug; fi`

func (p cargoProject) Environment(_ context.Context, checks []project.Check, trust project.Trust) (project.Environment, error) {
	crates, err := p.crates()
	if err != nil {
		return project.Environment{}, err
	}
	env := project.Environment{
		Image: p.Spec(nil),
		Env:   []string{"CARGO_HOME=" + project.CachePath("cargo"), "CARGO_TARGET_DIR=" + p.Located(p.File("target"), true), "CARGO_NET_OFFLINE=true", "CARGO_INCREMENTAL=1"},
	}
	if p.Nearest(p.Dir(), "rust-toolchain", "rust-toolchain.toml") != "" {
		// rustup would try to download what the file names, even where that is the image's toolchain by another name.
		env.Layers = append(env.Layers, p.Inputs().Layer(sandbox.Layer{
			Purpose: "selecting the Rust toolchain",
			Steps:   []sandbox.Step{project.Environment{}.Step(".", `ln -s "$(rustc --print sysroot)" `+project.CachePath("rust"))},
		}))
		env.Path = []string{project.CachePath("rust", "bin")}
	}
	in, remote, runsOwnCode := p.Inputs(), false, false
	for dir, manifest := range crates {
		in.Include(path.Join(dir, "Cargo.toml"))
		maps.Copy(in.Added, p.emptyTargets(dir, manifest))
		runsOwnCode = runsOwnCode || p.Has(path.Join(dir, "build.rs")) || manifest.Text("package.build") != "" || manifest.Get("lib.proc-macro") == true
		for _, dependency := range cargoDependencies(manifest) {
			if _, inside := project.Resolve(dir, dependency.Text("path")); !inside {
				return project.Environment{}, project.OutsideError(path.Join(dir, "Cargo.toml"), dependency.Text("path"))
			}
			remote = remote || dependency["path"] == nil && dependency["workspace"] == nil
		}
	}
	configs, settings := p.configs()
	vendored := settings.Values("source.*.directory") != nil
	if remote && !vendored {
		env.Layers = append(env.Layers, p.fetch(env, in.Clone(), settings, trust))
	}
	in.Include(append(configs, p.File("Cargo.lock"))...)
	// The tests' dependencies come first, whatever is claimed, so that no other claim has them compiled again.
	builds, declared := []string{"test --no-run"}, p.components(settings)
	compile := func(in *project.Inputs, purpose, key, mode string) sandbox.Layer {
		step := env.Step(p.Dir(), strings.Join(lists.Map(builds, func(build string) string { return "cargo " + build + " --workspace || :" }), "\n")+forgetOwnCrates)
		step.Args = append(step.Args, "sh", mode)
		return in.Layer(sandbox.Layer{Purpose: purpose, Key: key, Optional: true, Keep: []string{p.File("target")}, Steps: []sandbox.Step{step}})
	}
	compileDependencies := func(purpose string) {
		if layer := compile(in, purpose, "", "clean"); vendored && remote {
			env.Layers = append(env.Layers, p.OverWholeTree(layer))
		} else if remote {
			env.Layers = append(env.Layers, layer)
		}
	}
	if onlyFormats := slices.Equal(checks, []project.Check{project.Format}); declared != nil || onlyFormats {
		if p.addComponents(&env, declared); onlyFormats {
			return env, nil
		}
	}
	compileDependencies("compiling the crates' dependencies")
	if slices.ContainsFunc(checks, p.goesBeyondTests) {
		if declared == nil {
			p.addComponents(&env, nil)
		}
		// cargo clippy and cargo check share what they compile of the dependencies.
		builds = append(builds, "build", "check")
		compileDependencies("checking the crates' dependencies")
	}
	// A build script or a macro of the project's could write anything into what later runs read.
	if !runsOwnCode && settings.Values("build.rustc", "build.rustc-wrapper", "build.rustc-workspace-wrapper") == nil {
		clear(in.Added)
		env.Layers = append(env.Layers, p.OverWholeTree(compile(in, "compiling the crates", p.Generation(), "keep-incremental")))
	}
	return env, nil
}

// emptyTargets stands in for a crate's source, so that its dependencies can be fetched and compiled without it.
func (p cargoProject) emptyTargets(dir string, manifest project.Table) map[string][]byte {
	if manifest["package"] == nil {
		return nil
	}
	roots := lists.Filter([]string{"src/lib.rs", "src/main.rs", "build.rs"}, func(name string) bool { return p.Has(path.Join(dir, name)) })
	roots = append(roots, manifest.Text("lib.path"), manifest.Text("package.build"))
	for kind, folder := range map[string]string{"bin": "src/bin", "test": "tests", "bench": "benches", "example": "examples"} {
		for _, target := range manifest.Tables(kind) {
			if name := target.Text("path"); name != "" {
				roots = append(roots, name)
			} else if target.Text("name") != manifest.Text("package.name") || !slices.Contains(roots, "src/main.rs") || kind != "bin" {
				roots = append(roots, path.Join(folder, target.Text("name")+".rs"))
			}
		}
	}
	if !slices.ContainsFunc(roots, func(name string) bool { return name != "" && name != "build.rs" }) {
		roots = append(roots, "src/main.rs")
	}
	targets := map[string][]byte{}
	for _, root := range roots {
		if name, inside := project.Resolve(dir, root); inside && root != "" {
			targets[name] = []byte("#![allow(warnings)]\nfn main() {}\n")
		}
	}
	return targets
}

// configs returns the project's configuration files and their settings, the nearest winning.
func (p cargoProject) configs() (files []string, settings project.Table) {
	settings = project.Table{}
	for _, dir := range slices.Backward(project.Upward(p.Dir())) {
		file := p.First(dir, ".cargo/config", ".cargo/config.toml")
		if parsed, err := p.Manifest(file); file != "" && err == nil {
			files = append(files, file)
			maps.Copy(settings, parsed)
		}
	}
	return files, settings
}

// fetch leaves the project's configuration out but for its registries: the rest can name programs for cargo to run.
func (p cargoProject) fetch(env project.Environment, in *project.Inputs, settings project.Table, trust project.Trust) sandbox.Layer {
	a := p.Access(trust)
	user := userCargoSettings(a)
	in.Added[p.File(".cargo/config.toml")], _ = toml.Marshal(cargoRegistries(settings))
	script, keep := "cargo fetch", []string{p.File("Cargo.lock")}
	if in.Lockfile(keep[0]) {
		script, keep = "cargo fetch --locked", nil
	}
	// Later steps must name the same registries to find what was fetched, so the user's are kept.
	in.Added[p.File(".cargo/user.toml")], _ = toml.Marshal(user)
	script = `mkdir -p "$CARGO_HOME"; mv .cargo/user.toml "$CARGO_HOME/config.toml"` + "\n" + script
	step := env.Step(p.Dir(), a.Load()+script, "CARGO_NET_OFFLINE=false", "CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS=cargo:token")
	return in.Layer(a.Fetch("fetching crates", keep, step))
}

// cargoRegistries returns the addresses in settings, with no token, login or credential provider.
func cargoRegistries(settings project.Table) project.Table {
	kept := project.Table{}
	for group, keys := range map[string][]string{"registries": {"index", "protocol"}, "source": {"registry", "replace-with", "git", "branch", "tag", "rev"}} {
		entries := project.Table{}
		for name, entry := range settings.Sub(group) {
			entry := project.AsTable(entry).Only(keys...)
			for key := range entry {
				entry[key] = project.WithoutLogins(entry.Text(key))
			}
			entries[name] = entry
		}
		kept[group] = entries
	}
	return kept
}

// userCargoSettings returns the user's registries, and gives their tokens, proxy and certificates to a.
func userCargoSettings(a *project.Access) project.Table {
	home := project.UserPath("CARGO_HOME", ".cargo")
	read := func(name string) project.Table {
		return project.Parse(name, project.HostText(home, name+".toml")+project.HostText(home, name))
	}
	settings := read("config")
	a.TrustFile(settings.Text("http.cainfo"))
	a.Export("CARGO_HTTP_PROXY", a.Proxy(settings.Text("http.proxy")))
	a.Export("CARGO_HTTP_PROXY", a.Proxy(os.Getenv("CARGO_HTTP_PROXY")))
	if settings.Get("net.git-fetch-with-cli") == true {
		a.Export("CARGO_NET_GIT_FETCH_WITH_CLI", "true")
	}
	if a.Credentials {
		for _, file := range []project.Table{settings, read("credentials")} {
			for name, registry := range file.Sub("registries") {
				a.Export("CARGO_REGISTRIES_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_TOKEN", project.AsTable(registry).Text("token"))
			}
		}
	}
	a.ExportSecrets("CARGO_REGISTRIES_*_TOKEN")
	registries := cargoRegistries(settings)
	for _, pair := range os.Environ() {
		if variable, index, _ := strings.Cut(pair, "="); project.MatchesGlobs([]string{"CARGO_REGISTRIES_*_INDEX"}, variable) {
			// The variable's name does not say whether the registry's has hyphens or underscores.
			name := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(variable, "CARGO_REGISTRIES_"), "_INDEX"))
			for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-")} {
				registries.Sub("registries")[spelling] = project.Table{"index": project.WithoutLogins(index)}
			}
		}
	}
	return registries
}
