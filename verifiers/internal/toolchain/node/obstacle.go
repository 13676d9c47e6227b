package node

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (p nodeProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	return cmp.Or(
		p.managerTrouble(r),
		p.missingPackage(r),
		r.MissingProgram(p.scripts(project.AllChecks()...)),
		p.oldNode(r),
		r.Explain(`browserType\.launch\w*: Executable doesn't exist|Could not find Chrom(?:e|ium) \(|The Cypress binary is missing|No version of Cypress is installed|Electron failed to install correctly`,
			verdict.MissingTool.Because("the tests need a browser that is not installed; install it, and for the sandbox set sandbox.image in .nuhuh.toml to one that has it")),
		r.Explain(`was compiled against a different Node\.js version`, verdict.MissingDependency.Because("a native dependency was built for another Node.js; reinstall the dependencies")),
		r.MissingTool(),
	)
}

func (p nodeProject) managerTrouble(r project.RedRun) *verdict.Cause {
	m := p.manager()
	install := m.name + " install"
	cause := cmp.Or(
		r.Explain(`can only install packages when your package\.json and package-lock\.json|ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)`+
			`|Your lockfile needs to be updated|The lockfile would have been modified|lockfile had changes, but lockfile is frozen|doesn't seem to be present in your lockfile`,
			project.StaleLockfile(path.Join(p.root, m.lockfiles[0]), "package.json", install)),
		r.Explain(`Couldn't find the node_modules state file|doesn't seem to have been installed - running an install|Required package missing from disk`,
			verdict.MissingDependency.Because("the dependencies are not installed; run `%s`", install)),
		r.Explain(`npx canceled due to missing packages and no YES option: \["([^"]+)"`, verdict.MissingDependency.Because("`${1}` is not installed, and nuhuh does not let npx download it; add it to package.json and run `%s`", install)),
		r.Explain(`Network access disabled by the environment|This project's package\.json defines "packageManager"|ERR_PNPM_BAD_PM_VERSION`,
			verdict.ToolchainVersion.Because("the version of %s that the project names is not installed; run `%s` once", m.name, install)),
		r.Explain(`requires at least Node\.js v([\d.]*\d)`, r.TooOld("Node.js ${1} or later for its "+m.name, "an older one")),
		r.Explain(`ERR_PNPM_UNSUPPORTED_ENGINE|The engine "node" is incompatible|npm (?:error|ERR!) code EBAD(?:DEV)?ENGINES?`,
			r.TooOld("another Node.js", "one that its manifests rule out")),
	)
	if cause == nil && r.Sandboxed && !r.Shows(`^> \S+(?: \S+)?$`) {
		cause = r.Unbuilt(`^(?:npm (?:error|ERR!) path|error) \S*node_modules/((?:@[^/\s]+/)?[^/\s:]+)(?:\n(?:npm (?:error|ERR!) command failed)|: Command failed)` +
			`|node_modules/((?:@[^/\s]+/)?[^/\s]+) (?:pre|post)?install: Failed|YN0009: \W*(@?[^@\s]+)@\S+ couldn't be built`)
	}
	if cause != nil || r.Shows(`ELIFECYCLE|^> \S+(?: \S+)?$`) {
		return cause
	}
	return r.RegistryTrouble(`^npm (?:error|ERR!) code E[A-Z0-9_]{3,}$|^npm (?:error|ERR!) code (?:SELF|UNABLE)_|ERR_PNPM_\w*FETCH|^error .*https?://|YN00(?:01|35|41)|^error: (?:GET |\w+ downloading )`)
}

// missingPackage explains a package that is declared but not installed, or the reverse.
func (p nodeProject) missingPackage(r project.RedRun) *verdict.Cause {
	install := p.manager().name + " install"
	declared, own := project.Table{}, map[string]bool{}
	folders := append(membersOf(p.Checkout, p.root), p.root)
	for _, dir := range folders {
		own[packageJSON(p.Checkout, dir).Text("name")] = true
		maps.Copy(declared, dependenciesOf(packageJSON(p.Checkout, dir)))
	}
	installed := func(name string) bool {
		// Read through the machine's own paths: a linked package may lead out of the checkout.
		return slices.ContainsFunc(append(project.Upward(p.Dir()), folders...), func(dir string) bool {
			return hostpath.Exists(p.Absolute(path.Join(dir, "node_modules", name))) || p.OnDisk(path.Join(dir, ".pnp.cjs")) && declared[name] != nil
		})
	}
	uninstalled := lists.Filter(declared.Keys(), func(name string) bool { return !r.Sandboxed && !installed(name) })
	notInstalled := func(name string) *verdict.Cause {
		return verdict.MissingDependency.Because("`%s` is declared in package.json but not installed; run `%s`", name, install)
	}
	notWhole := func(name string) *verdict.Cause {
		if r.Sandboxed {
			return verdict.MissingDependency.Because("`%s` is missing or incomplete in the sandbox, which does not build dependencies from git; use a published version, or --no-sandbox", name)
		}
		return verdict.MissingDependency.Because("`%s` is missing from node_modules or incomplete; run `%s`", name, install)
	}
	for _, match := range r.Matches(`(?:Cannot find (?:module|package|type definition file for)|Could not resolve|Can't resolve|Failed to resolve import|couldn't find the plugin):? ['"]([^'"\s]+)['"]`) {
		switch name := packageOf(match[1]); {
		case name == "":
		case slices.Contains(uninstalled, name), slices.Contains(uninstalled, "@types/"+name):
			return notInstalled(name)
		case r.Sandboxed && declared[name] != nil && !own[name] && name == match[1] && !r.Shows(`error TS\d`):
			return notWhole(name)
		case r.Sandboxed && declared[name] == nil && !own[name] && installed(name):
			return verdict.MissingDependency.Because("`%s` is installed on this machine but package.json does not declare it, so the sandbox lacks it; add it there", name)
		}
	}
	// A package's main file is missing, or a dependency's own import: neither is a path that the project wrote.
	for _, match := range r.Matches(`Cannot find module '([^']*node_modules[/\\][^']+)'\. Please verify|Cannot find (?:module|package) '([^']+)'(?:\nRequire stack:\n- | imported from ).*node_modules[/\\]`) {
		if name := packageOf(match[1] + match[2]); name != "" && !own[name] && !strings.HasPrefix(name, "@/") {
			return notWhole(name)
		}
	}
	if len(uninstalled) == 0 {
		return nil
	}
	// A package's programs need not have its name.
	scripts := p.scripts(project.AllChecks()...)
	for _, program := range r.NotFound() {
		if name := project.ProgramName(program); slices.Contains(uninstalled, name) {
			return notInstalled(name)
		} else if slices.Contains(scripts.Programs, program) && !hostpath.OnPath(program) {
			return verdict.MissingDependency.Because("`%s` was not found, and not all dependencies are installed; run `%s`", name, install)
		}
	}
	if r.Shows(`^error Command "\S+" not found|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL|error TS(?:2580|2582|2591|7016):`) {
		return notInstalled(uninstalled[0])
	}
	return nil
}

// packageOf returns the package that an import names, or "" for a file of the project's own.
func packageOf(specifier string) string {
	specifier = strings.ReplaceAll(specifier, `\`, "/")
	if i := strings.LastIndex(specifier, "node_modules/"); i >= 0 {
		specifier = specifier[i+len("node_modules/"):]
	}
	parts := strings.Split(specifier, "/")
	switch {
	case parts[0] == "" || strings.ContainsAny(parts[0][:1], ".#~") || strings.Contains(parts[0], ":"):
		return ""
	case parts[0][0] == '@' && len(parts) > 1:
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// oldNode explains the errors that newer code meets on a Node.js older than the project declares.
func (p nodeProject) oldNode(r project.RedRun) *verdict.Cause {
	constraint := nodeConstraint(p.Checkout, p.Dir())
	least := project.ParseVersion(constraint)
	if least == nil || !r.Shows(`bad option|SyntaxError|is not a function|is not defined|is not a constructor|ERR_(?:UNKNOWN_\w+|REQUIRE_ESM)|Could not find '.*\*`) {
		return nil
	}
	running := installedNode(p.Host.Program("node"))
	if printed := r.Matches(`^(?:# )?Node\.js v([\d.]+)$`); len(printed) > 0 {
		running = project.ParseVersion(printed[0][1])
	} else if r.Sandboxed && !r.Shows(`bad option`) {
		return nil
	}
	if running == nil || running.Satisfies(constraint) || running.Compare(least) >= 0 {
		return nil
	}
	return r.TooOld("Node.js "+constraint, running.String())
}
