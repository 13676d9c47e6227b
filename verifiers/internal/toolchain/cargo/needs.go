package cargo

import (
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func needs(c *project.Checkout) project.Needs {
	return c.NeedsOf(func(dir string) []string {
		return lists.Map(cargoDependencies(c.Settings(dir, "Cargo.toml")), func(dependency project.Table) string { return dependency.Text("path") })
	}, "Cargo.toml")
}
