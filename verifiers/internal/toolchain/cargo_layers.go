package toolchain

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// forgetOwnCrates removes all that was built from the tree, so that nothing stale can
// be run. rustc's incremental cache stays: rustc checks it against the source itself.
const forgetOwnCrates = `
own=$(cargo tree --workspace --all-features --edges normal,build,dev --prefix none | awk '/ \(\/sandbox\/work/ { print "--package=" $1 }' | sort -u)
[ -n "$own" ]
if [ -d target/debug/incremental ]; then mv target/debug/incremental "$HOME"; fi
cargo clean --quiet $own
if [ "$1" = keep-incremental ] && [ -d "$HOME/incremental" ]; then mv "$HOME/incremental" target/debug; fi`

func (p cargoProject) Environment(_ context.Context, checks []Check, trust Trust) (Environment, error) {
	crates, err := p.crates()
	if err != nil {
		return Environment{}, err
	}
	env := Environment{
		Image: p.spec(cargoKind(), nil),
		Env:   []string{"CARGO_HOME=" + cachePath("cargo"), "CARGO_TARGET_DIR=" + p.c.located(p.file("target"), true), "CARGO_NET_OFFLINE=true", "CARGO_INCREMENTAL=1"},
	}
	if p.c.nearest(p.dir, "rust-toolchain", "rust-toolchain.toml") != "" {
		// rustup would try to download what the file names, even where that is the image's toolchain by another name.
		env.Layers = append(env.Layers, p.c.inputs().layer(sandbox.Layer{
			Purpose: "selecting the Rust toolchain",
			Steps:   []sandbox.Step{Environment{}.step(".", `ln -s "$(rustc --print sysroot)" `+cachePath("rust"))},
		}))
		env.Path = []string{cachePath("rust", "bin")}
	}
	in, remote, runsOwnCode := p.c.inputs(), false, false
	for dir, manifest := range crates {
		in.include(path.Join(dir, "Cargo.toml"))
		maps.Copy(in.added, p.emptyTargets(dir, manifest))
		runsOwnCode = runsOwnCode || p.c.has(path.Join(dir, "build.rs")) || manifest.text("package.build") != "" || manifest.get("lib.proc-macro") == true
		for _, dependency := range cargoDependencies(manifest) {
			if _, inside := resolve(dir, dependency.text("path")); !inside {
				return Environment{}, outsideError(path.Join(dir, "Cargo.toml"), dependency.text("path"))
			}
			remote = remote || dependency["path"] == nil && dependency["workspace"] == nil
		}
	}
	configs, settings := p.configs()
	if remote && !isVendored(settings) {
		env.Layers = append(env.Layers, p.fetch(env, in.clone(), settings, trust))
	}
	in.include(append(configs, p.file("Cargo.lock"))...)
	var builds []string
	for _, check := range filter(allChecks(), func(check Check) bool { return slices.Contains(checks, check) }) {
		// cargo clippy and cargo check share what they compile of the dependencies.
		builds = appendNew(builds, "cargo "+map[Check]string{Test: "test --no-run", Build: "build", Lint: "check", Typecheck: "check"}[check]+" --workspace || :")
	}
	compile := func(in *inputs, purpose, key, mode string) sandbox.Layer {
		step := env.step(p.dir, strings.Join(builds, "\n")+forgetOwnCrates)
		step.Args = append(step.Args, "sh", mode)
		return in.layer(sandbox.Layer{Purpose: purpose, Key: key, Optional: true, Keep: []string{p.file("target")}, Steps: []sandbox.Step{step}})
	}
	if remote {
		layer := compile(in, "compiling the crates' dependencies", "", "clean")
		if isVendored(settings) {
			layer = p.c.overWholeTree(layer)
		}
		env.Layers = append(env.Layers, layer)
	}
	// A build script or a macro of the project's could write anything into what later runs read.
	if !runsOwnCode && settings.sub("build").only("rustc", "rustc-wrapper", "rustc-workspace-wrapper").keys() == nil {
		clear(in.added)
		env.Layers = append(env.Layers, p.c.overWholeTree(compile(in, "compiling the crates", p.c.generation(), "keep-incremental")))
	}
	return env, nil
}

// emptyTargets stands in for a crate's source, so that its dependencies can be fetched and compiled without it.
func (p cargoProject) emptyTargets(dir string, manifest table) map[string][]byte {
	if manifest["package"] == nil {
		return nil
	}
	roots := filter([]string{"src/lib.rs", "src/main.rs", "build.rs"}, func(name string) bool { return p.c.has(path.Join(dir, name)) })
	roots = append(roots, manifest.text("lib.path"), manifest.text("package.build"))
	for kind, folder := range map[string]string{"bin": "src/bin", "test": "tests", "bench": "benches", "example": "examples"} {
		for _, target := range manifest.list(kind) {
			if name := asTable(target).text("path"); name != "" {
				roots = append(roots, name)
			} else if asTable(target).text("name") != manifest.text("package.name") || !slices.Contains(roots, "src/main.rs") || kind != "bin" {
				roots = append(roots, path.Join(folder, asTable(target).text("name")+".rs"))
			}
		}
	}
	if !slices.ContainsFunc(roots, func(name string) bool { return name != "" && name != "build.rs" }) {
		roots = append(roots, "src/main.rs")
	}
	targets := map[string][]byte{}
	for _, root := range roots {
		if name, inside := resolve(dir, root); inside && root != "" {
			targets[name] = []byte("#![allow(warnings)]\nfn main() {}\n")
		}
	}
	return targets
}

// configs returns the project's configuration files and their settings, the nearest winning.
func (p cargoProject) configs() (files []string, settings table) {
	settings = table{}
	for _, dir := range slices.Backward(slices.Collect(upward(p.dir))) {
		var parsed table
		if file := p.c.first(dir, ".cargo/config", ".cargo/config.toml"); file != "" && p.c.readTOML(file, &parsed) == nil {
			files = append(files, file)
			maps.Copy(settings, parsed)
		}
	}
	return files, settings
}

func isVendored(settings table) bool {
	return slices.ContainsFunc(settings.sub("source").keys(), func(name string) bool { return asTable(settings.sub("source")[name])["directory"] != nil })
}

// fetch leaves the project's configuration out but for its registries: the rest can name programs for cargo to run.
func (p cargoProject) fetch(env Environment, in *inputs, settings table, trust Trust) sandbox.Layer {
	a := trust.access()
	user := userCargoSettings(a)
	in.added[p.file(".cargo/config.toml")], _ = toml.Marshal(cargoRegistries(settings))
	script, keep := "cargo fetch", []string{p.file("Cargo.lock")}
	if in.lockfile(keep[0]) {
		script, keep = "cargo fetch --locked", nil
	}
	// Later steps must name the same registries to find what was fetched, so the user's are kept.
	in.added[p.file(".cargo/user.toml")], _ = toml.Marshal(user)
	script = `mkdir -p "$CARGO_HOME"; mv .cargo/user.toml "$CARGO_HOME/config.toml"` + "\n" + script
	return in.layer(sandbox.Layer{
		Purpose: "fetching crates", Network: true, Private: private(a), Keep: keep,
		Steps: []sandbox.Step{env.step(p.dir, a.load()+script, "CARGO_NET_OFFLINE=false", "CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS=cargo:token")},
	})
}

// cargoRegistries returns the addresses in settings, with no token, login or credential provider.
func cargoRegistries(settings table) table {
	kept := table{}
	for group, keys := range map[string][]string{"registries": {"index", "protocol"}, "source": {"registry", "replace-with", "git", "branch", "tag", "rev"}} {
		entries := table{}
		for name, entry := range settings.sub(group) {
			entry := asTable(entry).only(keys...)
			for key := range entry {
				entry[key] = withoutLogins(entry.text(key))
			}
			entries[name] = entry
		}
		kept[group] = entries
	}
	return kept
}

// userCargoSettings returns the user's registries, and gives their tokens, proxy and certificates to a.
func userCargoSettings(a *access) table {
	home := userPath("CARGO_HOME", ".cargo")
	read := func(name string) table {
		parsed := table{}
		_ = toml.Unmarshal([]byte(hostText(inFolder(home, name+".toml"))+hostText(inFolder(home, name))), &parsed) // cargo refuses a broken file on the host too.
		return parsed
	}
	settings := read("config")
	a.trustFile(settings.text("http.cainfo"))
	a.export("CARGO_HTTP_PROXY", a.proxy(settings.text("http.proxy")))
	a.export("CARGO_HTTP_PROXY", a.proxy(os.Getenv("CARGO_HTTP_PROXY")))
	if settings.get("net.git-fetch-with-cli") == true {
		a.export("CARGO_NET_GIT_FETCH_WITH_CLI", "true")
	}
	if a.Credentials {
		for _, file := range []table{settings, read("credentials")} {
			for name, registry := range file.sub("registries") {
				a.export("CARGO_REGISTRIES_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_TOKEN", asTable(registry).text("token"))
			}
		}
	}
	a.exportSecrets("CARGO_REGISTRIES_*_TOKEN")
	registries := cargoRegistries(settings)
	for _, pair := range os.Environ() {
		if variable, index, _ := strings.Cut(pair, "="); matchesGlobs([]string{"CARGO_REGISTRIES_*_INDEX"}, variable) {
			// The variable's name does not say whether the registry's has hyphens or underscores.
			name := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(variable, "CARGO_REGISTRIES_"), "_INDEX"))
			for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-")} {
				registries.sub("registries")[spelling] = table{"index": withoutLogins(index)}
			}
		}
	}
	return registries
}
