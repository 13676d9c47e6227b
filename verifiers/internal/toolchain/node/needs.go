package node

import (
	"path"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// needs follows dependencies that are paths, and those that name another member of the workspace.
func needs(c *project.Checkout) project.Needs {
	// members maps a member's folder to the folders of its workspace's members, by name.
	members := map[string]map[string]string{}
	for _, file := range c.Named(".", "package.json", "pnpm-workspace.yaml") {
		root, byName := path.Dir(file), map[string]string{}
		for _, dir := range membersOf(c, root) {
			byName[packageJSON(c, dir).Text("name")], members[dir], members[root] = dir, byName, byName
		}
	}
	return c.NeedsOf(func(dir string) (references []string) {
		for name, source := range dependenciesOf(packageJSON(c, dir)) {
			source, _ := source.(string)
			if protocol, reference := localSource(source); protocol != "" {
				references = append(references, reference)
			} else if member, isMember := members[dir][name]; isMember {
				references = append(references, project.Between(dir, member))
			}
		}
		return references
	}, "package.json")
}
