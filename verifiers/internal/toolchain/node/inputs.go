package node

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// nodeInstall is what installing a project's dependencies reads and writes.
type nodeInstall struct {
	*project.Inputs
	manager packageManager
	// packages are the project's own folders, which are linked and never copied.
	packages []string
	// frozen is set when a committed lockfile binds the install.
	frozen bool
	// remote is set when something comes from a registry; needed when there is anything to install or link.
	remote, needed bool
	// buildsSources is set when fetching runs a dependency's own code, as it does to pack one from git.
	buildsSources bool
}

func (p nodeProject) install() (*nodeInstall, error) {
	in := &nodeInstall{Inputs: p.Inputs(), manager: p.manager(), packages: append([]string{p.root}, membersOf(p.Checkout, p.root)...)}
	in.needed = len(in.packages) > 1 || in.manager.isBerry()
	members := map[string]string{}
	for _, dir := range in.packages {
		members[packageJSON(p.Checkout, dir).Text("name")] = dir
	}
	layout := p.layoutNpmrc()
	workspace := p.Settings(p.root, "pnpm-workspace.yaml")
	injects := layout.get("inject-workspace-packages") == "true" || workspace["injectWorkspacePackages"] == true
	var copied []string
	for next := 0; next < len(in.packages); next++ {
		dir := in.packages[next]
		manifest, err := p.Manifest(path.Join(dir, "package.json"))
		if err != nil {
			return nil, err
		}
		dependencies := dependenciesOf(manifest)
		for i, source := range manifest.Texts("overrides.*", "resolutions.*", "pnpm.overrides.*") {
			if strings.ContainsAny(source, ":/") {
				dependencies[fmt.Sprint("override ", i)] = source
			}
		}
		for _, name := range dependencies.Keys() {
			in.needed = true
			source, _ := dependencies[name].(string)
			protocol, reference := localSource(source)
			target, inside := project.Resolve(dir, reference)
			switch member, isMember := members[name]; {
			case isMember && (injects || project.AsTable(manifest.Sub("dependenciesMeta")[name])["injected"] == true):
				copied = lists.AppendNew(copied, member)
			case protocol == "":
				in.remote = in.remote || !isMember || source != "*" && !strings.HasPrefix(source, "workspace:")
				in.buildsSources = in.buildsSources || isBuiltFromSource(source)
			case !inside:
				return nil, project.OutsideError(path.Join(dir, "package.json"), reference)
			case !p.Lists(target) && (protocol != "file" || in.manager.name == "npm" && layout.get("install-links") != "true"):
				in.packages = lists.AppendNew(in.packages, target)
			default:
				copied = lists.AppendNew(copied, target)
				in.remote = in.remote || p.Lists(target) || len(dependenciesOf(packageJSON(p.Checkout, target))) > 0
				in.buildsSources = in.buildsSources || in.manager.name == "npm" && !p.Lists(target)
			}
		}
	}
	for _, dir := range in.packages {
		if !slices.Contains(copied, dir) {
			in.addManifest(dir)
		}
	}
	// A package that is copied into node_modules is keyed on all its files, so that no stale copy is ever run.
	for _, name := range copied {
		in.Include(name)
		in.Include(p.Under(name)...)
	}
	if lockfile := in.manager.lockfile; lockfile != "" {
		in.frozen = in.Lockfile(lockfile)
		in.buildsSources = in.buildsSources ||
			words.Any(p.Text(lockfile), `"resolved": "git`, `resolved "git`, `codeload.github.com`, `type: git`, `#commit=`, `@exec:`, `@github:`, `@git+`)
	}
	in.Include(path.Join(p.root, "pnpm-workspace.yaml"))
	in.Include(lists.Filter(p.Under(p.root), func(file string) bool { return in.manager.name != "npm" && path.Ext(file) == ".patch" })...)
	in.Include(p.Under(path.Join(p.root, ".yarn/cache"))...)
	return in, nil
}

// addManifest adds a package.json without its scripts. They depend on the source, so they run in each job and never in a layer.
func (in *nodeInstall) addManifest(dir string) {
	manifest := maps.Clone(packageJSON(in.Checkout, dir))
	if manifest == nil {
		return
	}
	maps.DeleteFunc(manifest, func(key string, _ any) bool { return key == "scripts" || key == "packageManager" || key == "engines" })
	in.Added[path.Join(dir, "package.json")], _ = json.Marshal(manifest)
	// A program is linked only if its file exists. pnpm also reads its first line.
	for _, program := range manifest.Texts("bin", "bin.*") {
		if name, inside := project.Resolve(dir, program); inside && name != dir {
			line, _, _ := strings.Cut(in.Text(name), "\n")
			if !in.Lists(name) || !strings.HasPrefix(line, "#!") {
				line = "#!/usr/bin/env node"
			}
			in.Added[name] = []byte(line + "\n")
		}
	}
}

// localSource splits a dependency that is a path. For any other, protocol is "".
func localSource(source string) (protocol, reference string) {
	if protocol, reference, _ := strings.Cut(source, ":"); protocol == "file" || protocol == "link" || protocol == "portal" {
		return protocol, reference
	}
	if words.HasPrefix(source, ".", "/", "~/") {
		return "file", source
	}
	return "", ""
}

func isBuiltFromSource(source string) bool {
	protocol, _, hasProtocol := strings.Cut(source, ":")
	if !hasProtocol {
		return strings.Contains(source, "/")
	}
	return strings.HasPrefix(protocol, "git") || slices.Contains([]string{"bitbucket", "gist", "exec", "ssh"}, protocol) ||
		strings.HasPrefix(protocol, "http") && !strings.Contains(source, ".tgz") && !strings.Contains(source, ".tar")
}

// installed returns the paths that an install writes.
func (in *nodeInstall) installed() []string {
	paths := lists.Map(in.packages, func(dir string) string { return path.Join(dir, "node_modules") })
	if in.manager.isBerry() {
		paths = append(paths, project.In(in.packages[0], ".pnp.cjs", ".pnp.js", ".pnp.loader.mjs", ".pnp.data.json", ".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz")...)
	}
	return paths
}

// hasInstallScripts is false only where the lockfile says so.
func (in *nodeInstall) hasInstallScripts() bool {
	locked := in.Text(in.manager.lockfile)
	return in.manager.name != "npm" || !in.frozen || !strings.Contains(locked, `"packages"`) || strings.Contains(locked, `"hasInstallScript"`)
}
