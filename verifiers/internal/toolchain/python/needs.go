package python

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// needs follows pytest's pythonpath, and what pip, uv or Poetry would install from the tree.
func needs(c *project.Checkout) project.Needs {
	return c.NeedsOf(func(dir string) []string {
		p, settings := pythonProject{c.Site(kindName, dir), dir}, pyproject(c, dir)
		references := settings.Texts("tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath")
		for _, file := range []string{"pytest.ini", "tox.ini", "setup.cfg"} {
			sections := manifest.ReadINI(c.Text(p.File(file)))
			references = append(references, strings.Fields(sections["pytest"]["pythonpath"]+" "+sections["tool:pytest"]["pythonpath"])...)
		}
		for _, group := range settings.Tables(append([]string{"tool.uv.sources"}, poetryGroups...)...) {
			references = append(references, group.Texts("*.path")...)
		}
		for _, local := range append(p.requirements().local, workspaceNeeds(c, dir)...) {
			references = append(references, project.From(dir, local))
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
		for _, member := range root.localPackages().local {
			for _, name := range (pythonProject{c.Site(kindName, dir), dir}).declaredNames() {
				if name == canonicalName(declared(c, member, "name")) {
					dirs = append(dirs, member)
				}
			}
		}
	}
	return dirs
}
