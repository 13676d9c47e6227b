package toolchain

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const nodeName = "node"

func nodeKind() kind {
	return kind{
		name: nodeName,
		owns: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte",
			"package.json", "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "tsconfig.json"},
		programs: []string{"node", "npm", "npx", "pnpm", "yarn", "bun"},
		find:     findNode,
		image:    nodeImage,
		host:     hostNode,
	}
}

type nodeProject struct {
	site
	// root is where dependencies are installed: the workspace's folder, or dir.
	root string
}

// findNode returns a member beside its workspace when the workspace's test script may not reach it.
func findNode(c *checkout, dir string) []project {
	if !c.has(path.Join(dir, "package.json")) && !c.has(path.Join(dir, "pnpm-workspace.yaml")) {
		return nil
	}
	for above := range upward(dir) {
		if above == dir || !matchesGlobs(c.workspaceGlobs(above), relative(above, dir)) {
			continue
		}
		workspace, member := nodeProject{site{c, above}, above}, nodeProject{site{c, dir}, above}
		switch {
		case isAside(relative(above, dir)):
			return []project{member}
		case member.hasSuite() && c.scriptFor(above, Test) != "" && !workspace.scripts(Test).fansOut:
			return []project{workspace, member}
		}
		return []project{workspace}
	}
	return []project{nodeProject{site{c, dir}, dir}}
}

func (nodeProject) Toolchain() string { return nodeName }

func (p nodeProject) hasSuite() bool {
	_, err := p.Command(context.Background(), Test, true)
	return !isNoCommand(err)
}

type parsedPackage struct {
	manifest table
	err      error
}

// packageJSON returns an empty manifest for a folder that has none.
func (c *checkout) packageJSON(dir string) (table, error) {
	if known, ok := c.packages.Load(dir); ok {
		return known.(parsedPackage).manifest, known.(parsedPackage).err
	}
	var parsed parsedPackage
	if name := path.Join(dir, "package.json"); c.has(name) {
		data, err := textfile.Read(c.FS, name)
		if err == nil {
			err = json.Unmarshal(data, &parsed.manifest)
		}
		if err != nil {
			parsed.err = brokenManifest(name, err)
		}
	}
	c.packages.Store(dir, parsed)
	return parsed.manifest, parsed.err
}

// nodePackage is packageJSON for callers that pass over a broken manifest.
func (c *checkout) nodePackage(dir string) table {
	manifest, _ := c.packageJSON(dir)
	return manifest
}

// yamlFile returns nil for a file that is missing or broken; the package manager says which.
func (c *checkout) yamlFile(name string) table {
	var parsed map[string]any
	if !c.has(name) || yaml.Unmarshal([]byte(c.text(name)), &parsed) != nil {
		return nil
	}
	return parsed
}

func (c *checkout) workspaceGlobs(dir string) []string {
	if globs := c.yamlFile(path.Join(dir, "pnpm-workspace.yaml")).texts("packages"); globs != nil {
		return globs
	}
	manifest := c.nodePackage(dir)
	return append(manifest.texts("workspaces"), manifest.texts("workspaces.packages")...)
}

// nodeMembers returns the folders of a workspace's members.
func (c *checkout) nodeMembers(root string) []string {
	globs := c.workspaceGlobs(root)
	if len(globs) == 0 {
		return nil
	}
	var members []string
	for _, file := range c.named(root, "package.json") {
		if dir := path.Dir(file); dir != root && !strings.Contains(file, "node_modules/") && matchesGlobs(globs, relative(root, dir)) {
			members = append(members, dir)
		}
	}
	return members
}

// dependenciesOf maps the names of a package's dependencies to their ranges or sources.
func dependenciesOf(manifest table) map[string]string {
	all := map[string]string{}
	for _, group := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
		for name, source := range manifest.sub(group) {
			all[name], _ = source.(string)
		}
	}
	return all
}

// nodeManager is a package manager as one project uses it.
type nodeManager struct {
	// name is the program: npm, pnpm, yarn or bun.
	name string
	// version is exact, a major version, or empty.
	version version
	// lockfile is a path from the root. Git may ignore the file; with none on disk it is "".
	lockfile string
}

func (m nodeManager) isBerry() bool { return m.name == "yarn" && m.version.atLeast(2) }

// lockfilesOf lists a manager's lockfiles, the one that it writes first.
func lockfilesOf(manager string) []string {
	return map[string][]string{
		"pnpm": {"pnpm-lock.yaml"},
		"yarn": {"yarn.lock"},
		"bun":  {"bun.lock", "bun.lockb"},
		"npm":  {"package-lock.json", "npm-shrinkwrap.json"},
	}[manager]
}

func (p nodeProject) manager() nodeManager {
	names := []string{"pnpm", "yarn", "bun", "npm"}
	manifest := p.c.nodePackage(p.root)
	name, declared, _ := strings.Cut(manifest.text("packageManager"), "@")
	m := nodeManager{name: name, version: parseVersion(declared)}
	if !slices.Contains(names, name) {
		m = nodeManager{name: p.impliedManager(names)}
	}
	for _, lockfile := range lockfilesOf(m.name) {
		if file := path.Join(p.root, lockfile); m.lockfile == "" && p.c.onDisk(file) {
			m.lockfile = file
		}
	}
	if m.version == nil {
		m.version = p.impliedVersion(m)
	}
	return m
}

func (p nodeProject) impliedManager(names []string) string {
	if name := p.c.nodePackage(p.root).text("devEngines.packageManager.name"); slices.Contains(names, name) {
		return name
	}
	for _, present := range []func(string) bool{p.c.has, p.c.onDisk} {
		for _, name := range names {
			if slices.ContainsFunc(lockfilesOf(name), func(lockfile string) bool { return present(path.Join(p.root, lockfile)) }) {
				return name
			}
		}
	}
	switch path.Base(p.c.first(p.root, "pnpm-workspace.yaml", ".yarnrc.yml", "bunfig.toml")) {
	case "pnpm-workspace.yaml":
		return "pnpm"
	case ".yarnrc.yml":
		return "yarn"
	case "bunfig.toml":
		return "bun"
	}
	return "npm"
}

// impliedVersion returns the major version that writes the project's lockfile format.
func (p nodeProject) impliedVersion(m nodeManager) version {
	format := func(key string) version {
		_, after, _ := strings.Cut(p.c.text(m.lockfile), key)
		return parseVersion(after[:min(len(after), 20)]).cut(1)
	}
	switch m.name {
	case "pnpm":
		if format := format("lockfileVersion:"); len(format) > 0 && format[0] < 7 {
			return version{format[0] + 2}
		}
		return version{10}
	case "yarn":
		settings := p.c.yamlFile(path.Join(p.root, ".yarnrc.yml"))
		if release := parseVersion(path.Base(settings.text("yarnPath"))); len(release) == 3 {
			return release
		}
		switch format := format("__metadata:"); {
		case format.atLeast(7), format == nil && settings != nil && m.lockfile == "":
			return version{4}
		case format != nil:
			return version{3}
		}
		return version{1}
	case "bun":
		if pin := parseVersion(p.c.pinned(p.root, []string{".bun-version"}, "bun")); pin != nil {
			return pin
		}
		return version{1}
	}
	return nil
}
