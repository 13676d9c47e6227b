// Package cargo is the toolchain of Rust crates and workspaces.
package cargo

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "cargo"

// noInstall keeps rustup from downloading a toolchain that is missing.
const noInstall = "RUSTUP_AUTO_INSTALL=0"

// Kind describes Cargo.
func Kind() project.Kind {
	invalid := []string{"valid utf-8", "valid UTF-8"}
	return project.Kind{
		Name: kindName, Find: find, Needs: needs, Image: image, Host: host,
		Programs:    []string{"cargo", "rustc", "clippy"},
		Drivers:     []string{"cargo"},
		Aliases:     [][2]string{{"rustfmt", "cargo fmt"}, {"cargo clippy", "clippy"}, {"cargo nextest", "nextest"}},
		WellKnown:   []string{"cargo", "rustc"},
		TestRunners: []string{"cargo test", "nextest"},
		TaskRunners: []string{"cargo"},
		Includes:    []string{"integration"},
		Narrow:      narrow,
		Owns:        []string{".rs", "Cargo.toml", "Cargo.lock"},
		TestID:      testID, Isolate: isolate,
		Sources:             []string{".rs"},
		InlineTests:         []string{".rs"},
		Outputs:             []string{"target"},
		Byproducts:          []string{"target"},
		VariablePrefixes:    []string{"CARGO_", "RUST"},
		DiagnosticVariables: []string{"RUST_BACKTRACE", "RUST_LIB_BACKTRACE", "RUST_LOG"},
		AuthorityVariables:  []string{"CARGO_HTTP_CAINFO"},
		BadFolders:          []project.BadFolder{{Complaint: "failed to join paths from", Characters: ":", Sentence: "Cargo does not work under a folder with a colon in its name"}},
		Encodings:           []project.Complaints{{Files: []string{"Cargo.toml", "rust-toolchain.toml"}, UTF16: invalid, NotUTF8: invalid}},
	}
}

type cargoProject struct{ project.Site }

func find(c *project.Checkout, dir string) []project.Project {
	if !c.Has(path.Join(dir, "Cargo.toml")) {
		return nil
	}
	for _, above := range project.Upward(dir) {
		workspace := cargoProject{c.Site(kindName, above)}
		manifest := c.Settings(above, "Cargo.toml")
		if manifest["workspace"] == nil {
			continue
		}
		excluded := slices.ContainsFunc(manifest.Texts("workspace.exclude"), func(name string) bool { return project.Within(dir, path.Join(above, name)) })
		if above == dir || !excluded && project.MatchesGlobs(manifest.Texts("workspace.members"), project.Relative(above, dir)) {
			return []project.Project{workspace}
		}
		if crates, _ := workspace.crates(); crates[dir] != nil && !excluded {
			return []project.Project{workspace}
		}
		break
	}
	return []project.Project{cargoProject{c.Site(kindName, dir)}}
}

// crates returns the manifests of the workspace and of all that it reaches by path, by folder.
func (p cargoProject) crates() (map[string]project.Table, error) {
	queue, members := []string{p.Dir()}, p.Settings(p.Dir(), "Cargo.toml").Texts("workspace.members")
	for _, dir := range lists.Map(p.Named(p.Dir(), "Cargo.toml"), path.Dir) {
		if project.MatchesGlobs(members, project.Relative(p.Dir(), dir)) {
			queue = lists.AppendNew(queue, dir)
		}
	}
	crates := map[string]project.Table{}
	for next := 0; next < len(queue); next++ {
		dir := queue[next]
		manifest, err := p.Manifest(path.Join(dir, "Cargo.toml"))
		if err != nil {
			return nil, err
		}
		if manifest == nil {
			continue
		}
		crates[dir] = manifest
		for _, dependency := range cargoDependencies(manifest) {
			if target, inside := project.Resolve(dir, dependency.Text("path")); inside {
				queue = lists.AppendNew(queue, target)
			}
		}
		// A crate outside this workspace may inherit from another.
		if above := p.Nearest(path.Dir(dir), "Cargo.toml"); above != "" && !project.Within(dir, p.Dir()) {
			queue = lists.AppendNew(queue, path.Dir(above))
		}
	}
	return crates, nil
}

// cargoDependencies returns every dependency and patch. One given as a bare version is an empty table.
func cargoDependencies(manifest project.Table) []project.Table {
	dependencies := manifest.Tables("patch.*.*")
	for _, holder := range append(manifest.Tables("workspace", "target.*"), manifest) {
		dependencies = append(dependencies, holder.Tables("dependencies.*", "dev-dependencies.*", "build-dependencies.*")...)
	}
	return dependencies
}

// HasSuite cannot tell from file names: Rust's tests are in the source files and their comments.
func (cargoProject) HasSuite() bool { return true }

func (p cargoProject) Command(ctx context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if _, err := p.crates(); err != nil {
		return project.Command{}, err
	}
	if command, delegated := p.Delegated(check, sandboxed); delegated {
		return command, nil
	}
	command, ok := p.Calling(ctx, check, "", sandboxed)
	if !ok {
		return project.Command{}, verdict.NoCommand.Because("Cargo has no %s command", check)
	}
	return command, nil
}

// Calling runs Cargo's own command for check, unless tool is another.
func (p cargoProject) Calling(_ context.Context, check project.Check, tool string, sandboxed bool) (project.Command, bool) {
	verb := map[project.Check]string{project.Test: "test", project.Build: "build", project.Lint: "clippy", project.Typecheck: "check", project.Format: "fmt"}[check]
	args := []string{"cargo", verb, "--workspace"}
	line := strings.Join(args[:2], " ")
	if check == project.Format {
		args = []string{"cargo", "fmt", "--all", "--check"}
		line = strings.Join(args, " ")
	} else if p.Settings(p.Dir(), "Cargo.toml")["workspace"] != nil {
		line += " --workspace"
	}
	command := p.Direct(line, args...)
	command.Step.Env = []string{noInstall}
	command.MayBeOtherVersion = sandboxed && check == project.Lint && len(project.ParseVersion(rustChannel(p.Checkout, p.Dir()))) < 2
	if check == project.Test {
		command.Step.Args = append(command.Step.Args, "--no-fail-fast")
		command = command.SelectingBy(func(ids []string) []string { return append([]string{"--", "--exact"}, ids...) })
	}
	return command, verb != "" && (tool == "" || slices.Contains(command.Tools, tool))
}

func (p cargoProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	if r.Shows(`^test result: FAILED`) {
		return r.MissingProgram(nil)
	}
	if strings.Contains(rustChannel(p.Checkout, p.Dir()), "nightly") && r.Shows(`^error\[E0554\]`) {
		return r.TooOld("nightly Rust", "a stable one")
	}
	missing := func(verb, component string) *verdict.Cause {
		cause := verdict.MissingTool.Because("%s is not installed; run `rustup component add %[1]s`", component)
		if sandboxed {
			cause = verdict.MissingTool.Because("%s is not in the sandbox's image and could not be added; run `nuhuh prepare` with a network or a mirror in RUSTUP_DIST_SERVER, "+
				"or `rustup component add %[1]s` if the image is this machine's", component)
		}
		return r.Explain("^error: no such (?:sub)?command: `"+verb+"`|^error: 'cargo-"+verb+"(?:.exe)?' is not installed", cause)
	}
	return cmp.Or(
		missing("clippy", "clippy"), missing("fmt", "rustfmt"),
		r.Explain("^error: (?:none of the selected packages contains? these features|the package '\\S+' does not contain (?:this|these) features?)", verdict.WrongCommand.Because("the workspace lacks a feature that the command asks for")),
		r.Explain(`^error: rustc (\S+) is not supported by the following packages?:[\s\S]*?requires rustc (\S+)`, r.TooOld("Rust ${2}", "Rust ${1}")),
		r.Explain(`requires rustc (\S+) or newer, while the currently active rustc version is (\S+)`, r.TooOld("Rust ${1}", "Rust ${2}")),
		r.Explain("feature `edition\\d+` is required|this version of Cargo is older than the `\\d+` edition|lock file version `?\\d+`? (?:requires|was found)", r.TooOld("a newer Rust", "an older one")),
		r.Explain(`^error: (?:override )?toolchain '(\S+)' is not installed`, verdict.ToolchainVersion.Because("the Rust toolchain ${1} is not installed; run `rustup toolchain install ${1}`")),
		r.Explain(`^error: rustup could not choose a version`, verdict.MissingTool.Because("rustup has no default toolchain; run `rustup default stable`")),
		r.Explain(`lock file .*(?:needs to be updated but|because) --(?:locked|frozen) was passed`, project.StaleLockfile(p.File("Cargo.lock"), "Cargo.toml", "cargo update --workspace")),
		r.Explain("^error: linker `(\\S+)` not found", r.Missing("${1}")),
		r.Explain("The system library `(\\S+)` required by crate", r.Missing("${1}")),
		r.Explain("^error: failed to run custom build command for `(\\S+ v[^\\s`]+)`", verdict.MissingDependency.Because("the build script of the dependency ${1} failed, most likely for want of a system library or the network; install what its output asks for")),
		r.Explain(`attempting to make an HTTP request, but --offline was specified|you're using offline mode`, verdict.MissingDependency.Because("a crate that Cargo.toml requires is not downloaded; run `cargo fetch`")),
		r.RegistryTrouble("^error: failed to (?:get `|download|fetch|query|load source|update)"),
		r.MissingProgram(nil), r.MissingSystemLibrary(),
	)
}
