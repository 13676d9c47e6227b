package toolchain

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const cargoName = "cargo"

func cargoKind() kind {
	return kind{
		name:     cargoName,
		owns:     []string{".rs", "Cargo.toml", "Cargo.lock"},
		programs: []string{"cargo", "rustc", "clippy"},
		find:     findCargo,
		image:    rustImage,
		host:     hostRust,
	}
}

type cargoProject struct{ site }

func findCargo(c *checkout, dir string) []project {
	if !c.has(path.Join(dir, "Cargo.toml")) {
		return nil
	}
	for above := range upward(dir) {
		workspace := cargoProject{site{c, above}}
		manifest, _ := c.cargoManifest(above)
		if manifest["workspace"] == nil {
			continue
		}
		excluded := slices.ContainsFunc(manifest.texts("workspace.exclude"), func(name string) bool { return within(dir, path.Join(above, name)) })
		if above == dir || matchesGlobs(manifest.texts("workspace.members"), relative(above, dir)) {
			if above == dir || !excluded {
				return []project{workspace}
			}
		} else if crates, _ := workspace.crates(); crates[dir] != nil && !excluded {
			return []project{workspace}
		}
		break
	}
	return []project{cargoProject{site{c, dir}}}
}

func (c *checkout) cargoManifest(dir string) (table, error) {
	var manifest table
	name := path.Join(dir, "Cargo.toml")
	if !c.has(name) {
		return nil, nil
	}
	return manifest, c.readTOML(name, &manifest)
}

// crates returns the manifests of the workspace and of all that it reaches by path, by folder.
func (p cargoProject) crates() (map[string]table, error) {
	root, err := p.c.cargoManifest(p.dir)
	if err != nil {
		return nil, err
	}
	queue := []string{p.dir}
	if members := root.texts("workspace.members"); members != nil {
		for _, file := range p.c.named(p.dir, "Cargo.toml") {
			if matchesGlobs(members, relative(p.dir, path.Dir(file))) {
				queue = appendNew(queue, path.Dir(file))
			}
		}
	}
	crates := map[string]table{}
	for next := 0; next < len(queue); next++ {
		dir := queue[next]
		manifest, err := p.c.cargoManifest(dir)
		if err != nil {
			return nil, err
		}
		if manifest == nil {
			continue
		}
		crates[dir] = manifest
		for _, dependency := range cargoDependencies(manifest) {
			if target, inside := resolve(dir, dependency.text("path")); inside {
				queue = appendNew(queue, target)
			}
		}
		// A crate outside this workspace may inherit from another.
		if !within(dir, p.dir) && dir != "." {
			if above := p.c.nearest(path.Dir(dir), "Cargo.toml"); above != "" {
				queue = appendNew(queue, path.Dir(above))
			}
		}
	}
	return crates, nil
}

// cargoDependencies returns every dependency and patch. One given as a bare version is an empty table.
func cargoDependencies(manifest table) []table {
	holders := []table{manifest, manifest.sub("workspace")}
	for _, target := range manifest.sub("target") {
		holders = append(holders, asTable(target))
	}
	var groups []table
	for _, holder := range holders {
		groups = append(groups, holder.sub("dependencies"), holder.sub("dev-dependencies"), holder.sub("build-dependencies"))
	}
	for _, patches := range manifest.sub("patch") {
		groups = append(groups, asTable(patches))
	}
	var dependencies []table
	for _, group := range groups {
		for _, dependency := range group {
			dependencies = append(dependencies, asTable(dependency))
		}
	}
	return dependencies
}

func (cargoProject) Toolchain() string { return cargoName }

// hasSuite cannot tell from file names: Rust's tests are in the source files and their comments.
func (cargoProject) hasSuite() bool { return true }

func cargoVerb(check Check) string {
	return map[Check]string{Test: "test", Build: "build", Lint: "clippy", Typecheck: "check"}[check]
}

func (p cargoProject) Command(_ context.Context, check Check, sandboxed bool) (Command, error) {
	if _, err := p.crates(); err != nil {
		return Command{}, err
	}
	if command, handed := p.handedScript(cargoName, check, sandboxed); handed {
		return command, nil
	}
	args := []string{"cargo", cargoVerb(check), "--workspace"}
	line := strings.Join(args[:2], " ")
	if manifest, _ := p.c.cargoManifest(p.dir); manifest["workspace"] != nil {
		line += " --workspace"
	}
	if check == Test {
		args = append(args, "--no-fail-fast")
	}
	command := p.command(line, args...)
	command.Step.Env = []string{"RUSTUP_AUTO_INSTALL=0"}
	return command, nil
}

func (p cargoProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	if r.shows(`^test result: FAILED`) {
		return r.missingProgram(nil)
	}
	clippy := verdict.MissingTool.Because("clippy is not installed; run `rustup component add clippy`")
	if sandboxed {
		clippy = verdict.MissingTool.Because("clippy is not in the sandbox's image; set sandbox.image in .nuhuh.toml to one that has it")
	}
	cause := r.explain(
		sign{"^error: no such (?:sub)?command: `clippy`|^error: 'cargo-clippy(?:.exe)?' is not installed", clippy},
		sign{`^error: rustc (\S+) is not supported by the following packages?:[\s\S]*?requires rustc (\S+)`, r.tooOld("Rust ${2}", "Rust ${1}")},
		sign{`requires rustc (\S+) or newer, while the currently active rustc version is (\S+)`, r.tooOld("Rust ${1}", "Rust ${2}")},
		sign{"feature `edition\\d+` is required|this version of Cargo is older than the `\\d+` edition|lock file version `?\\d+`? (?:requires|was found)", r.tooOld("a newer Rust", "an older one")},
		sign{`^error: (?:override )?toolchain '(\S+)' is not installed`, verdict.ToolchainVersion.Because("the Rust toolchain ${1} is not installed; run `rustup toolchain install ${1}`")},
		sign{`^error: rustup could not choose a version`, verdict.MissingTool.Because("rustup has no default toolchain; run `rustup default stable`")},
		sign{`lock file .*(?:needs to be updated but|because) --(?:locked|frozen) was passed`, outOfStep(p.file("Cargo.lock"), "Cargo.toml", "cargo update --workspace")},
		sign{"^error: linker `(\\S+)` not found", r.wantOf("${1}")},
		sign{"The system library `(\\S+)` required by crate", r.wantOf("${1}")},
		sign{"^error: failed to run custom build command for `(\\S+ v[^\\s`]+)`", verdict.MissingDependency.Because("the build script of the dependency ${1} failed, most likely for want of a system library or the network; install what its output asks for")},
		sign{`attempting to make an HTTP request, but --offline was specified|you're using offline mode`, verdict.MissingDependency.Because("a crate that Cargo.toml requires is not downloaded; run `cargo fetch`")},
	)
	if strings.Contains(p.c.rustChannel(p.dir), "nightly") && r.shows(`^error\[E0554\]`) {
		cause = r.tooOld("nightly Rust", "a stable one")
	}
	if cause == nil && r.shows("^error: failed to (?:get `|download|fetch|query|load source|update)") {
		cause = r.registryTrouble()
	}
	return firstOf(func() *verdict.Cause { return cause }, func() *verdict.Cause { return r.missingProgram(nil) }, r.missingSystemLibrary)
}
