// Package node is the toolchain of packages and workspaces that npm, pnpm, yarn or bun installs.
package node

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "node"

// Kind describes Node.js.
func Kind() project.Kind {
	return project.Kind{
		Name: kindName, Find: find, Image: image, Host: host, Read: read, Delegate: delegate, Freshen: freshen,
		Programs:    programs(),
		WellKnown:   []string{"node", "npm", "pnpm", "yarn", "bun", "deno"},
		Wrappers:    []string{"npx", "pnpx", "bunx", "cross-env", "nyc", "c8"},
		TestRunners: []string{"jest", "vitest", "mocha", "_mocha", "ava", "tap", "tape", "uvu", "jasmine", "node --test", "tsx --test", "npm t", "bun test", "deno test"},
		TaskRunners: []string{"npm", "pnpm", "yarn", "bun", "turbo", "deno"},
		Owns: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte",
			"package.json", "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "tsconfig.json"},
		TestID:             func(_, name string) string { return strings.ReplaceAll(name, " > ", " ") },
		Sources:            []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".prisma"},
		TestMarks:          []string{".test.", ".spec."},
		Installed:          []string{"node_modules", ".yarn", ".pnpm-store"},
		Outputs:            []string{"dist", ".next", "coverage"},
		Lendable:           []string{"node_modules"},
		Byproducts:         []string{"coverage"},
		VariablePrefixes:   []string{"NPM_", "NODE_EXTRA"},
		AuthorityVariables: []string{"NODE_EXTRA_CA_CERTS"},
		Chatter:            []string{"npm error code", "npm error a complete log", "npm error errno", "npm error syscall", "npm warn"},
		Encodings: []project.Complaints{{
			Files: []string{"package.json"}, UTF16: []string{"JSON"},
			ByteOrderMark: []string{"Unexpected token '\ufeff", "Unexpected token \ufeff", "Unexpected token \"\ufeff"},
		}},
	}
}

func programs() []string { return []string{"node", "npm", "npx", "pnpm", "yarn", "bun"} }

type nodeProject struct {
	project.Site
	// root is where dependencies are installed: the workspace's folder, or dir.
	root string
}

// find returns a member beside its workspace when the workspace's test script may not reach it.
func find(c *project.Checkout, dir string) []project.Project {
	if !c.Has(path.Join(dir, "package.json")) && !c.Has(path.Join(dir, "pnpm-workspace.yaml")) {
		return nil
	}
	for above := range project.Upward(dir) {
		if above == dir || !project.MatchesGlobs(workspaceGlobs(c, above), project.Relative(above, dir)) {
			continue
		}
		workspace, member := nodeProject{c.Site(kindName, above), above}, nodeProject{c.Site(kindName, dir), above}
		switch {
		case project.IsAside(project.Relative(above, dir)):
			return []project.Project{member}
		case member.HasSuite() && scriptFor(c, above, project.Test) != "" && !workspace.scripts(project.Test).FansOut:
			return []project.Project{workspace, member}
		}
		return []project.Project{workspace}
	}
	return []project.Project{nodeProject{c.Site(kindName, dir), dir}}
}

func (p nodeProject) HasSuite() bool {
	_, err := p.Command(context.Background(), project.Test, true)
	cause, _ := errors.AsType[*verdict.Cause](err)
	return cause == nil || cause.Code != verdict.NoCommand
}

func packageJSON(c *project.Checkout, dir string) project.Table {
	return c.Settings(dir, "package.json")
}

func workspaceGlobs(c *project.Checkout, dir string) []string {
	if globs := c.Settings(dir, "pnpm-workspace.yaml").Texts("packages"); globs != nil {
		return globs
	}
	manifest := packageJSON(c, dir)
	return append(manifest.Texts("workspaces"), manifest.Texts("workspaces.packages")...)
}

// membersOf returns the folders of a workspace's members.
func membersOf(c *project.Checkout, root string) []string {
	globs := workspaceGlobs(c, root)
	if len(globs) == 0 {
		return nil
	}
	var members []string
	for _, file := range c.Named(root, "package.json") {
		if dir := path.Dir(file); dir != root && !strings.Contains(file, "node_modules/") && project.MatchesGlobs(globs, project.Relative(root, dir)) {
			members = append(members, dir)
		}
	}
	return members
}

// dependenciesOf maps the names of a package's dependencies to their ranges or sources.
func dependenciesOf(manifest project.Table) map[string]string {
	all := map[string]string{}
	for _, group := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
		for name, source := range manifest.Sub(group) {
			all[name], _ = source.(string)
		}
	}
	return all
}

// packageManager is a package manager as one project uses it.
type packageManager struct {
	// name is the program: npm, pnpm, yarn or bun.
	name string
	// version is exact, a major version, or empty.
	version project.Version
	// lockfile is a path from the root. Git may ignore the file; with none on disk it is "".
	lockfile string
}

func (m packageManager) isBerry() bool { return m.name == "yarn" && m.version.AtLeast(2) }

// lockfilesOf lists a manager's lockfiles, the one that it writes first.
func lockfilesOf(manager string) []string {
	return map[string][]string{
		"pnpm": {"pnpm-lock.yaml"},
		"yarn": {"yarn.lock"},
		"bun":  {"bun.lock", "bun.lockb"},
		"npm":  {"package-lock.json", "npm-shrinkwrap.json"},
	}[manager]
}

func (p nodeProject) manager() packageManager {
	names := []string{"pnpm", "yarn", "bun", "npm"}
	manifest := packageJSON(p.Checkout, p.root)
	name, declared, _ := strings.Cut(manifest.Text("packageManager"), "@")
	m := packageManager{name: name, version: project.ParseVersion(declared)}
	if !slices.Contains(names, name) {
		m = packageManager{name: p.impliedManager(names)}
	}
	for _, lockfile := range lockfilesOf(m.name) {
		if file := path.Join(p.root, lockfile); m.lockfile == "" && p.OnDisk(file) {
			m.lockfile = file
		}
	}
	if m.version == nil {
		m.version = p.impliedVersion(m)
	}
	return m
}

func (p nodeProject) impliedManager(names []string) string {
	if name := packageJSON(p.Checkout, p.root).Text("devEngines.packageManager.name"); slices.Contains(names, name) {
		return name
	}
	for _, present := range []func(string) bool{p.Has, p.OnDisk} {
		for _, name := range names {
			if slices.ContainsFunc(lockfilesOf(name), func(lockfile string) bool { return present(path.Join(p.root, lockfile)) }) {
				return name
			}
		}
	}
	switch path.Base(p.First(p.root, "pnpm-workspace.yaml", ".yarnrc.yml", "bunfig.toml")) {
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
func (p nodeProject) impliedVersion(m packageManager) project.Version {
	format := func(key string) project.Version {
		_, after, _ := strings.Cut(p.Text(m.lockfile), key)
		return project.ParseVersion(after[:min(len(after), 20)]).Cut(1)
	}
	switch m.name {
	case "pnpm":
		if format := format("lockfileVersion:"); len(format) > 0 && format[0] < 7 {
			return project.Version{format[0] + 2}
		}
		return project.Version{10}
	case "yarn":
		settings := p.Settings(p.root, ".yarnrc.yml")
		if release := project.ParseVersion(path.Base(settings.Text("yarnPath"))); len(release) == 3 {
			return release
		}
		switch format := format("__metadata:"); {
		case format.AtLeast(7), format == nil && settings != nil && m.lockfile == "":
			return project.Version{4}
		case format != nil:
			return project.Version{3}
		}
		return project.Version{1}
	case "bun":
		if pin := project.ParseVersion(p.Pinned(p.root, []string{".bun-version"}, "bun")); pin != nil {
			return pin
		}
		return project.Version{1}
	}
	return nil
}
