package cargo

import (
	_ "embed"
	"os"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed components.sh
var componentsScript string

var componentName = words.Pattern(`^[a-z][\w.-]*$`)

// components returns what the toolchain file asks for beyond rustup's minimal profile, which is all that the official images have.
func (p cargoProject) components(settings project.Table) []string {
	file, _ := p.Manifest(p.Nearest(p.Dir(), "rust-toolchain", "rust-toolchain.toml")) // one that holds only a channel names none
	// No check runs an editor's tools or reads the manual.
	wanted := lists.Filter(file.Texts("toolchain.components"), func(name string) bool {
		return !words.HasPrefix(name, "rust-analyzer", "rust-analysis", "rls", "rust-docs", "clippy", "rustfmt")
	})
	for _, target := range file.Texts("toolchain.targets") {
		if slices.Contains(settings.Texts("build.target"), target) {
			wanted = append(wanted, "rust-std-"+target)
		}
	}
	return lists.Filter(wanted, componentName().MatchString)
}

// goesBeyondTests reports whether a check needs more of the toolchain, or of the dependencies, than `cargo test` does.
func (p cargoProject) goesBeyondTests(check project.Check) bool {
	script, _ := p.Delegated(check, true)
	return check != project.Test || slices.Contains(script.Tools, "clippy") || slices.Contains(script.Tools, "cargo fmt")
}

// addComponents has rustup fetch clippy, rustfmt and those wanted, where the image lacks them. The layer is optional, as an image that has them must work offline.
func (p cargoProject) addComponents(env *project.Environment, wanted []string) {
	a, toolchain := p.PublicAccess(), project.CachePath("rust-components")
	a.Export("RUSTUP_DIST_SERVER", a.Address(os.Getenv("RUSTUP_DIST_SERVER")))
	step := project.Environment{}.Step(".", a.Load()+componentsScript, noInstall, "copy="+toolchain)
	step.Args = slices.Concat(step.Args, []string{"sh"}, wanted, []string{"clippy", "rustfmt"})
	layer := a.Fetch("fetching Rust components", nil, step)
	layer.Optional = true
	env.Layers, env.Path = append(env.Layers, p.Inputs().Layer(layer)), slices.Insert(env.Path, 0, path.Join(toolchain, "bin"))
}
