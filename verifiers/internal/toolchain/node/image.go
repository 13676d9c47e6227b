package node

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// nodeConstraint returns the versions of Node.js that the project allows, or "".
func nodeConstraint(c *project.Checkout, dir string) string {
	pin := strings.ToLower(c.Pinned(dir, []string{".nvmrc", ".node-version"}, "nodejs", "node"))
	codenames := map[string]string{"lts/fermium": "14", "lts/gallium": "16", "lts/hydrogen": "18", "lts/iron": "20", "lts/jod": "22", "lts/krypton": "24"}
	if v := project.ParseVersion(cmp.Or(codenames[pin], pin)); v != nil {
		return v.String()
	}
	for _, above := range project.Upward(dir) {
		manifest := packageJSON(c, above)
		if v := project.ParseVersion(manifest.Text("volta.node")); v != nil {
			return v.String()
		}
		if engines := manifest.Text("engines.node"); engines != "" {
			return strings.TrimLeft(engines, "=v")
		}
	}
	return ""
}

// image prefers, of the versions allowed, the one on this machine: it is the one that the work was done with.
func image(c *project.Checkout, dir string) string {
	constraint := nodeConstraint(c, dir)
	// Minor releases of Node.js change behaviour, so a pin is kept whole. Only the plain tag exists for every release.
	if pin := project.ParseVersion(constraint); len(pin) > 1 && pin.String() == constraint {
		return "node:" + constraint
	}
	candidates := []project.Version{installedNode(c.Host.Program("node")).Cut(1), {24}, {22}, {26}, {20}, {18}}
	candidates = lists.Filter(candidates, startsManager(c, dir))
	if named := project.ParseVersion(constraint); named != nil {
		candidates = append(candidates, named.Cut(1))
	}
	return project.FirstSatisfying(constraint, candidates...).Image("node", "20 || 22 || >=24", ">=18")
}

// startsManager returns the test for "does the project's package manager run on this Node.js?".
func startsManager(c *project.Checkout, dir string) func(node project.Version) bool {
	m := nodeProject{c.Site(kindName, dir), dir}.manager()
	return func(node project.Version) bool {
		return m.name != "pnpm" || m.version.Major() != 11 || node.AtLeast(22)
	}
}

// installedNode reads the version from the headers beside program. It is unknown for a shim.
func installedNode(program string) project.Version {
	header := project.HostText(project.PrefixOf(program), "include", "node", "node_version.h")
	var v project.Version
	for _, part := range []string{"MAJOR", "MINOR", "PATCH"} {
		_, after, _ := strings.Cut(header, "#define NODE_"+part+"_VERSION")
		v = append(v, project.ParseVersion(after).Cut(1)...)
	}
	return v
}

func host(ctx context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	program := c.Host.Program("node")
	// A shim switches versions by itself, and is unknown here. Any other is what the work was done with.
	inShell := installedNode(program)
	if inShell == nil && !project.IsSystemFolder(program) {
		var err error
		if program, err = c.Host.Ask(ctx, []string{"NODE_OPTIONS="}, "node", "--print", "process.execPath"); err != nil {
			return images.HostToolchain{}, err
		}
	}
	constraint := nodeConstraint(c, dir)
	if installedNode(program) != nil {
		program = bestNode(c, dir, append([]string{program}, managedNodes()...))
	}
	found, err := c.Host.Installation(program, project.PrefixOf(program), "bin", "lib", "include")
	found.Mismatch = cmp.Or(project.Mismatch("Node.js", constraint, inShell), project.Mismatch("Node.js", constraint, installedNode(program)))
	return found, err
}

// bestNode returns the first of programs that has the declared version, else its major release, else the first.
func bestNode(c *project.Checkout, dir string, programs []string) string {
	constraint, startsManager := nodeConstraint(c, dir), startsManager(c, dir)
	for _, wanted := range []string{constraint, project.ParseVersion(constraint).Cut(1).String()} {
		for _, program := range programs {
			if v := installedNode(program); v.IsKnownToSatisfy(wanted) && startsManager(v) {
				return hostpath.Resolved(program)
			}
		}
	}
	return programs[0]
}

// managedNodes returns what nvm, fnm, Volta, asdf and mise have installed, newest first.
func managedNodes() []string {
	programs := slices.Concat(
		project.Glob(project.UserPath("NVM_DIR", ".nvm"), "versions/node/*/bin/node"),
		project.Glob(project.UserPath("FNM_DIR", ".local/share/fnm"), "node-versions/*/installation/bin/node"),
		project.Glob(project.UserPath("VOLTA_HOME", ".volta"), "tools/image/node/*/bin/node"),
		project.Glob(project.UserPath("ASDF_DATA_DIR", ".asdf"), "installs/nodejs/*/bin/node"),
		project.Glob(project.UserPath("MISE_DATA_DIR", ".local/share/mise"), "installs/node/*/bin/node"),
	)
	slices.SortStableFunc(programs, func(a, b string) int { return slices.Compare(installedNode(b), installedNode(a)) })
	return programs
}
