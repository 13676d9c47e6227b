package python

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// needs follows pytest's pythonpath, and what pip, uv or Poetry would install from the tree.
func needs(c *project.Checkout) project.Needs {
	return c.NeedsOf(func(dir string) []string {
		p := pythonProject{c.Site(kindName, dir), dir}
		references := append(p.pytestSetting("pythonpath"), pathSources(c, dir)...)
		for _, local := range append(p.requirements().local, workspaceNeeds(c, dir)...) {
			references = append(references, project.Between(dir, local))
		}
		return references
	}, "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
}

// workspaceNeeds returns the members of dir's uv workspace that it names as dependencies.
func workspaceNeeds(c *project.Checkout, dir string) (dirs []string) {
	for _, above := range project.Upward(dir) {
		root := pythonProject{c.Site(kindName, above), above}
		if pyproject(c, above).Get("tool.uv.workspace") == nil || above != dir && !root.isMember(dir) {
			continue
		}
		names := pythonProject{c.Site(kindName, dir), dir}.declaredNames()
		for _, member := range root.localPackages().local {
			if slices.Contains(names, canonicalName(declared(c, member, "name"))) {
				dirs = append(dirs, member)
			}
		}
	}
	return dirs
}
