package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
)

// nodeConstraint returns the versions of Node.js that the project allows, or "".
func (c *checkout) nodeConstraint(dir string) string {
	pin := strings.ToLower(c.pinned(dir, []string{".nvmrc", ".node-version"}, "nodejs", "node"))
	codenames := map[string]string{"lts/fermium": "14", "lts/gallium": "16", "lts/hydrogen": "18", "lts/iron": "20", "lts/jod": "22", "lts/krypton": "24"}
	if major, ok := codenames[pin]; ok {
		return major
	}
	if v := parseVersion(pin); v != nil {
		return v.String()
	}
	for above := range upward(dir) {
		manifest := c.nodePackage(above)
		if v := parseVersion(manifest.text("volta.node")); v != nil {
			return v.String()
		}
		if engines := manifest.text("engines.node"); engines != "" {
			return strings.TrimLeft(engines, "=v")
		}
	}
	return ""
}

// nodeImage prefers, of the versions allowed, the one on this machine: it is the one that the work was done with.
func nodeImage(c *checkout, dir string) string {
	constraint := c.nodeConstraint(dir)
	// Minor releases of Node.js change behaviour, so a pin is kept whole. Only the plain tag exists for every release.
	if pin := parseVersion(constraint); len(pin) > 1 && pin.String() == constraint {
		return "node:" + constraint
	}
	program, _ := c.hostProgram("node")
	candidates := []version{installedNode(program).cut(1), {24}, {22}, {26}, {20}, {18}}
	candidates = filter(candidates, c.startsManager(dir))
	if named := parseVersion(constraint); named != nil {
		candidates = append(candidates, named.cut(1))
	}
	switch major := firstSatisfying(constraint, candidates...)[0]; {
	case major >= 24, major == 22, major == 20:
		return fmt.Sprintf("node:%d-trixie", major)
	case major >= 18:
		return fmt.Sprintf("node:%d-bookworm", major)
	default:
		return fmt.Sprintf("node:%d", major)
	}
}

// startsManager returns the test for "does the project's package manager run on this Node.js?".
func (c *checkout) startsManager(dir string) func(node version) bool {
	manager, release, _ := strings.Cut(c.nodePackage(dir).text("packageManager"), "@")
	isRecentPnpm := manager == "pnpm" && parseVersion(release).atLeast(11)
	return func(node version) bool { return !isRecentPnpm || node.atLeast(22) }
}

// installedNode reads the version from the headers beside program. It is unknown for a shim.
func installedNode(program string) version {
	if program == "" {
		return nil
	}
	header := hostText(filepath.Join(prefixOf(program), "include", "node", "node_version.h"))
	var v version
	for _, part := range []string{"MAJOR", "MINOR", "PATCH"} {
		_, after, _ := strings.Cut(header, "#define NODE_"+part+"_VERSION")
		v = append(v, parseVersion(after).cut(1)...)
	}
	return v
}

func hostNode(ctx context.Context, c *checkout, dir string) (images.HostToolchain, error) {
	program, err := c.hostProgram("node")
	// A shim switches versions by itself, and is unknown here. Any other is what the work was done with.
	inShell := installedNode(program)
	if err == nil && installedNode(program) == nil && !isSystemFolder(program) {
		program, err = c.ask(ctx, "node", "--print", "process.execPath")
	}
	if err != nil {
		return images.HostToolchain{}, err
	}
	constraint := c.nodeConstraint(dir)
	if installedNode(program) != nil {
		program = c.bestNode(dir, append([]string{program}, managedNodes()...))
	}
	found, err := c.installation(program, prefixOf(program), "bin", "lib", "include")
	found.Mismatch = cmp.Or(mismatch("Node.js", constraint, inShell), mismatch("Node.js", constraint, installedNode(program)))
	return found, err
}

// bestNode returns the first of programs that has the declared version, else its major release, else the first.
func (c *checkout) bestNode(dir string, programs []string) string {
	constraint, startsManager := c.nodeConstraint(dir), c.startsManager(dir)
	for _, wanted := range []string{constraint, parseVersion(constraint).cut(1).String()} {
		for _, program := range programs {
			if v := installedNode(program); v.isKnownToSatisfy(wanted) && startsManager(v) {
				return realPath(program)
			}
		}
	}
	return programs[0]
}

// managedNodes returns what nvm, fnm, Volta, asdf and mise have installed, newest first.
func managedNodes() []string {
	var programs []string
	for _, prefixes := range []string{
		inFolder(userPath("NVM_DIR", ".nvm"), "versions", "node", "*"),
		inFolder(userPath("FNM_DIR", ".local", "share", "fnm"), "node-versions", "*", "installation"),
		inFolder(userPath("VOLTA_HOME", ".volta"), "tools", "image", "node", "*"),
		inFolder(userPath("ASDF_DATA_DIR", ".asdf"), "installs", "nodejs", "*"),
		inFolder(userPath("MISE_DATA_DIR", ".local", "share", "mise"), "installs", "node", "*"),
	} {
		found, _ := filepath.Glob(inFolder(prefixes, "bin", "node"))
		programs = append(programs, found...)
	}
	slices.SortStableFunc(programs, func(a, b string) int { return slices.Compare(installedNode(b), installedNode(a)) })
	return programs
}
