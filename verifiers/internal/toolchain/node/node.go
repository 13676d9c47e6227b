// Package node is the toolchain of packages and workspaces that npm, pnpm, yarn or bun installs.
package node

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "node"

// Kind describes Node.js.
func Kind() project.Kind {
	return project.Kind{
		Name: kindName, Find: find, Needs: needs, Image: image, Host: host, Read: read, Delegate: delegate, Freshen: freshen, Isolate: isolate,
		Runners:     []*project.Runner{runner()},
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
		Offline:            []string{"npm_config_fetch_retries=0", "pnpm_config_fetch_retries=0", "YARN_HTTP_RETRY=0"},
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
	for _, above := range project.Upward(dir)[1:] {
		if !project.MatchesGlobs(workspaceGlobs(c, above), project.Relative(above, dir)) {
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
	return packageJSON(c, dir).Texts("workspaces", "workspaces.packages")
}

// membersOf returns the folders of a workspace's members.
func membersOf(c *project.Checkout, root string) []string {
	globs := workspaceGlobs(c, root)
	if len(globs) == 0 {
		return nil
	}
	return lists.Filter(lists.Map(c.Named(root, "package.json"), path.Dir), func(dir string) bool {
		return dir != root && !strings.Contains(dir+"/", "node_modules/") && project.MatchesGlobs(globs, project.Relative(root, dir))
	})
}

// dependenciesOf maps the names of a package's dependencies to their ranges or sources.
func dependenciesOf(manifest project.Table) project.Table {
	return manifest.Merged("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
}

// packageManager is a package manager, and how one project uses it.
type packageManager struct {
	// name is the program, and settings the file that only it reads.
	name, settings string
	// lockfiles starts with the one that it writes.
	lockfiles []string
	// version is exact, a major version, or empty.
	version project.Version
	// lockfile is a path from the root. Git may ignore the file; with none on disk it is "".
	lockfile string
}

// managers has the versions for a project that gives no sign of another. npm comes with Node.js.
var managers = []packageManager{
	{name: "pnpm", settings: "pnpm-workspace.yaml", lockfiles: []string{"pnpm-lock.yaml"}, version: project.Version{10}},
	{name: "yarn", settings: ".yarnrc.yml", lockfiles: []string{"yarn.lock"}, version: project.Version{1}},
	{name: "bun", settings: "bunfig.toml", lockfiles: []string{"bun.lock", "bun.lockb"}, version: project.Version{1}},
	{name: "npm", lockfiles: []string{"package-lock.json", "npm-shrinkwrap.json"}},
}

func (m packageManager) isBerry() bool { return m.name == "yarn" && m.version.AtLeast(2) }

// manager goes by the strongest sign that the project gives.
func (p nodeProject) manager() (m packageManager) {
	manifest := packageJSON(p.Checkout, p.root)
	declared, release, _ := strings.Cut(manifest.Text("packageManager"), "@")
	// A second lockfile is usually left over from a trial, and out of date.
	isLocked := func(m packageManager) bool { return p.First(p.root, m.lockfiles...) != "" }
	locked := lists.Filter(managers, isLocked)
	for _, sign := range []func(packageManager) bool{
		func(m packageManager) bool { return m.name == declared },
		func(m packageManager) bool { return m.name == manifest.Text("devEngines.packageManager.name") },
		func(m packageManager) bool { return len(locked) > 1 && isLocked(m) && p.installsInCI(m) },
		isLocked,
		func(m packageManager) bool { return slices.ContainsFunc(project.In(p.root, m.lockfiles...), p.OnDisk) },
		func(m packageManager) bool { return m.name == "npm" || p.First(p.root, m.settings) != "" },
	} {
		if m = lists.Find(managers, sign); m.name != "" {
			break
		}
	}
	m.lockfile = lists.Find(project.In(p.root, m.lockfiles...), p.OnDisk)
	if m.version = p.impliedVersion(m); m.name == declared && project.ParseVersion(release) != nil {
		m.version = project.ParseVersion(release)
	}
	return m
}

func (p nodeProject) installsInCI(m packageManager) bool {
	for _, job := range p.CI().Jobs {
		for _, step := range job.Steps {
			for _, command := range step.Commands() {
				if args := append(slices.Clip(command.Args), "install"); command.Dir == p.root && args[0] == m.name && slices.Contains([]string{"ci", "install", "i", "--frozen-lockfile"}, args[1]) {
					return true
				}
			}
		}
	}
	return false
}

// impliedVersion returns the version for a project that declares none, which must read its lockfile's format.
func (p nodeProject) impliedVersion(m packageManager) project.Version {
	format := func(key string) int {
		_, after, _ := strings.Cut(p.Text(m.lockfile), key)
		return project.ParseVersion(after[:min(len(after), 20)]).Major()
	}
	switch m.name {
	case "pnpm":
		if format := format("lockfileVersion:"); format > 0 && format < 7 {
			return project.Version{format + 2}
		}
		return p.pnpmVersion(m)
	case "yarn":
		settings := p.Settings(p.root, ".yarnrc.yml")
		switch release, format := project.ParseVersion(path.Base(settings.Text("yarnPath"))), format("__metadata:"); {
		case len(release) == 3:
			return release
		case format >= 7, settings != nil && m.lockfile == "":
			return project.Version{4}
		case format > 0:
			return project.Version{3}
		}
	case "bun":
		if pin := project.ParseVersion(p.Pinned(p.root, []string{".bun-version"}, "bun")); pin != nil {
			return pin
		}
	}
	return m.version
}
