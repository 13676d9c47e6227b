package node

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed scripts/lacking.js
var lackingScript string

// allScripts is needed from npm 12 on, which otherwise skips install scripts and still succeeds.
const allScripts = "npm_config_dangerously_allow_all_scripts=true "

func (p nodeProject) Environment(_ context.Context, _ []project.Check, trust project.Trust) (project.Environment, error) {
	in, err := p.install()
	if err != nil {
		return project.Environment{}, err
	}
	scripts := p.scripts(project.AllChecks()...)
	env := project.Environment{
		Image: p.Spec(scripts),
		Env:   []string{"npm_config_update_notifier=false", "HUSKY=0"},
		Added: p.settingsWithoutVariables(),
	}
	switch {
	case in.manager.isBerry():
		env.Env = append(env.Env, "YARN_GLOBAL_FOLDER="+project.CachePath("yarn"), "YARN_IGNORE_PATH=1", "YARN_ENABLE_TELEMETRY=0")
	case in.manager.name == "yarn":
		env.Env = append(env.Env, "YARN_IGNORE_ENGINES=true", "YARN_DISABLE_SELF_UPDATE_CHECK=true")
	}
	// A project may install with one manager and run a script with another.
	for _, m := range lists.Filter(managers, func(m packageManager) bool { return m.name != "npm" }) {
		if m.name == in.manager.name {
			p.supply(&env, in.manager, trust)
		} else if slices.Contains(scripts.Programs, m.name) {
			p.supply(&env, m, trust)
		}
	}
	if in.needed {
		env.Layers = append(env.Layers, p.fetch(env, in, trust))
		if in.hasInstallScripts() {
			env.Layers = append(env.Layers, p.finish(env, in))
		}
		p.generatePrisma(&env, in)
	}
	env.Setup = p.ownInstallScripts(in)
	return env, nil
}

// supply installs a package manager from the user's registry, never the project's.
func (p nodeProject) supply(env *project.Environment, m packageManager, trust project.Trust) {
	name := m.name
	if m.isBerry() {
		name = "@yarnpkg/cli-dist"
	}
	a, prefix := p.Access(trust), project.CachePath("tools", m.name)
	a.Place("$HOME/.npmrc", userNpmrc(p.Checkout, a, "npm").String())
	quiet := project.Environment{Env: []string{"npm_config_update_notifier=false"}}
	env.Path = append(env.Path, path.Join(prefix, "node_modules/.bin"))
	install := quiet.Step(".", a.Load()+project.ShellLine("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", name+"@"+m.version.String()))
	// bun's package puts its program in place with an install script.
	rebuild := quiet.Step(".", project.DropTrusted+fmt.Sprintf("cd %s; %snpm rebuild; rm -rf node_modules/.package-lock.json node_modules/@oven", prefix, allScripts))
	env.Layers = append(env.Layers, p.Inputs().Layer(a.Fetch("fetching "+m.name, nil, install, rebuild)))
}

// fetch is the layer with the network. npm, yarn 1 and bun unpack into
// node_modules there; pnpm and later yarns only fill their stores, because
// their installs depend on hooks and plugins, which are the project's code.
func (p nodeProject) fetch(env project.Environment, in *nodeInstall, trust project.Trust) sandbox.Layer {
	m := in.manager
	either := func(frozen, free string) string { return map[bool]string{true: frozen, false: free}[in.frozen] }
	var script string
	keep := in.installed()
	switch {
	case m.name == "npm":
		// npm 12 refuses these by default, though the npm that wrote the lockfile may not have.
		script = "npm_config_allow_git=all npm_config_allow_remote=all " + either("npm ci", "npm install") + " --ignore-scripts --no-audit --no-fund"
		if in.frozen {
			script = project.ShellLine("node", "-e", lackingScript, "hide") + "\n" + script + "\n" + project.ShellLine("node", "-e", lackingScript, "add")
		}
		script += "\nrm -f node_modules/.package-lock.json"
	case m.name == "bun":
		script = "bun install --ignore-scripts --backend=copyfile" + either(" --frozen-lockfile", "")
	case m.name == "pnpm":
		script, keep = either("pnpm fetch", "pnpm install --no-frozen-lockfile")+" --ignore-scripts --config.ignore-pnpmfile=true"+pnpmOptions, nil
	case m.isBerry():
		script, keep = "touch yarn.lock\nyarn install --mode=skip-build"+either(" --immutable", ""), nil
		if m.version[0] == 2 {
			script = strings.Replace(script, "--mode=skip-build", "--skip-builds", 1)
		}
	default:
		script = "yarn install --ignore-scripts --non-interactive --no-progress\nrm -f node_modules/.yarn-integrity"
		script = either(fmt.Sprintf(yarnFrozen, script), script)
	}
	if keep == nil && !in.frozen {
		keep = []string{path.Join(p.root, m.lockfiles[0])}
	}
	a := p.Access(trust)
	if in.buildsSources {
		a = p.PublicAccess()
	}
	accesses, steps := []*project.Access{p.withSettings(a, m)}, []sandbox.Step{env.Step(p.root, a.Load()+script)}
	if !in.frozen && !in.buildsSources && in.remote {
		public := p.withSettings(p.PublicAccess(), m)
		accesses, steps = append(accesses, public), []sandbox.Step{
			env.Step(p.root, a.Load()+fmt.Sprintf(withoutGit, project.ShellLine(script))),
			env.Step(p.root, "[ -e /tmp/git-was-wanted ] || exit 0\n"+project.DropTrusted+public.Load()+script),
		}
	}
	return in.Layer(project.WithAccess(sandbox.Layer{
		Purpose: "fetching " + m.name + " packages", Network: in.remote, Keep: keep,
		Key:   fmt.Sprint(p.settingsFile(".npmrc", project.Trust{}), p.settingsFile(".yarnrc", project.Trust{}), p.settingsFile(".yarnrc.yml", project.Trust{}), p.settingsFile("bunfig.toml", project.Trust{})),
		Steps: steps,
	}, accesses...))
}

func (p nodeProject) withSettings(a *project.Access, m packageManager) *project.Access {
	a.Place("$HOME/.npmrc", p.npmrc(a, m.name).String())
	if m.name == "bun" {
		a.Place("./bunfig.toml", p.bunSettings(a))
	} else if m.isBerry() {
		a.Place("./.yarnrc.yml", p.berrySettings(a))
	}
	return a
}

// withoutGit runs an install that has no lockfile to show its git dependencies
// ahead of time. One that turns up is not built, and the fetch starts over with no credentials.
const withoutGit = `mkdir "$HOME/bin"; printf '#!/bin/sh\n: >/tmp/git-was-wanted; exit 1\n' >"$HOME/bin/git"; chmod +x "$HOME/bin/git"
if PATH="$HOME/bin:$PATH" sh -ec %s; then rm -f /tmp/git-was-wanted; else [ -e /tmp/git-was-wanted ]; fi`

// yarnFrozen stands in for yarn 1's --frozen-lockfile, which overlooks a workspace's members.
const yarnFrozen = `ranges() { grep '^[^ #]' yarn.lock | tr -d '":' | tr , '\n' | sed 's/^ //' | sort -u; }
ranges >"$HOME/locked"
%s
if ranges | comm -13 "$HOME/locked" - | grep .; then echo 'Your lockfile needs to be updated'; exit 1; fi`

const pnpmOptions = " --reporter=append-only --config.update-notifier=false --config.confirm-modules-purge=false --config.package-import-method=copy" +
	" --store-dir=" + sandbox.CacheDir + "/pnpm-store --config.cache-dir=" + sandbox.CacheDir + "/pnpm-cache"

// finish is the offline layer, in which the dependencies' install scripts run.
func (p nodeProject) finish(env project.Environment, fetched *nodeInstall) sandbox.Layer {
	in, m := fetched.Clone(), fetched.manager
	// The fetch has brought an ignored lockfile up to date.
	delete(in.Added, m.lockfile)
	in.Added[path.Join(p.root, ".npmrc")] = []byte(p.layoutNpmrc().String())
	script := allScripts + "npm rebuild"
	switch {
	case m.name == "npm" && packageJSON(p.Checkout, p.root)["allowScripts"] != nil:
		script = "npm rebuild"
	case m.name == "pnpm":
		in.Include(p.First(p.root, ".pnpmfile.cjs", ".pnpmfile.mjs"))
		script = "pnpm install --offline --" + map[bool]string{false: "no-"}[fetched.frozen] + "frozen-lockfile" + pnpmOptions
	case m.isBerry():
		in.Include(path.Join(p.root, ".yarnrc.yml"))
		in.Include(p.Under(path.Join(p.root, ".yarn/plugins"))...)
		maps.Copy(in.Added, env.Added)
		script = "YARN_ENABLE_NETWORK=0 yarn install --inline-builds"
	}
	// node-gyp would download the headers that are beside node already, and the others a browser.
	script = `export npm_config_nodedir="$(node -p 'path.resolve(process.execPath, "../..")')"` + "\n" + script
	return in.Layer(sandbox.Layer{
		Purpose: "running the dependencies' install scripts, with no network", Keep: fetched.installed(),
		Steps: []sandbox.Step{env.Step(p.root, script,
			"PUPPETEER_SKIP_DOWNLOAD=1", "CYPRESS_INSTALL_BINARY=0", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1", "ELECTRON_SKIP_BINARY_DOWNLOAD=1")},
	})
}

// ownInstallScripts returns the project's scripts that an install would have run, such as a postinstall that generates code.
func (p nodeProject) ownInstallScripts(in *nodeInstall) []sandbox.Step {
	if p.layoutNpmrc().get("ignore-scripts") == "true" {
		return nil
	}
	hooks := []string{"preinstall", "install", "postinstall", "prepare"}
	if in.manager.isBerry() {
		hooks = hooks[:3]
	}
	// These set up a developer's machine, and would fail or waste time here.
	chores := []string{"husky", "lefthook", "simple-git-hooks", "git", "only-allow", "is-ci", "playwright", "cypress", "pre-commit", "vp"}
	var steps []sandbox.Step
	for _, dir := range append(slices.Clone(in.packages[1:]), p.root) {
		for _, hook := range hooks {
			line := packageJSON(p.Checkout, dir).Sub("scripts").Text(hook)
			r := p.Read(dir, line)
			if isPlaceholder(line) || dir != p.Dir() && project.IsAside(project.Relative(p.root, dir)) || strings.Contains(line, ".husky/") ||
				len(r.Tools) > 0 && !slices.ContainsFunc(r.Tools, func(tool string) bool { return !slices.Contains(chores, tool) }) {
				continue
			}
			script := project.ShellLine(in.manager.name, "run", hook)
			if in.manager.name == "npm" {
				script += " --ignore-scripts"
			}
			// A build that fails is the project's fault, which the checks will show.
			if build := readScript(p.Checkout, dir, "build"); len(r.Tools) > 0 && slices.Equal(r.Tools, build.Tools) {
				script += " || :"
			}
			steps = append(steps, sandbox.Step{Args: []string{"sh", "-c", script}, Dir: dir, Env: []string{"npm_config_yes=false"}})
		}
	}
	return steps
}
