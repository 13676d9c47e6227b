package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (p nodeProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	return firstOf(
		func() *verdict.Cause { return p.managerTrouble(r) },
		func() *verdict.Cause { return p.missingPackage(r) },
		func() *verdict.Cause { return r.missingProgram(p.scripts(allChecks()...)) },
		func() *verdict.Cause { return p.oldNode(r) },
		func() *verdict.Cause {
			return r.explain(
				sign{`browserType\.launch\w*: Executable doesn't exist|Could not find Chrom(?:e|ium) \(|The Cypress binary is missing|No version of Cypress is installed|Electron failed to install correctly`,
					verdict.MissingTool.Because("the tests need a browser that is not installed; install it, and for the sandbox set sandbox.image in .nuhuh.toml to one that has it")},
				sign{`was compiled against a different Node\.js version`, verdict.MissingDependency.Because("a native dependency was built for another Node.js; reinstall the dependencies")},
			)
		},
		r.missingPythonTool,
	)
}

func (p nodeProject) managerTrouble(r redRun) *verdict.Cause {
	m := p.manager()
	install := m.name + " install"
	cause := r.explain(
		sign{`can only install packages when your package\.json and package-lock\.json|ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)` +
			`|Your lockfile needs to be updated|The lockfile would have been modified|lockfile had changes, but lockfile is frozen|doesn't seem to be present in your lockfile`,
			outOfStep(path.Join(p.root, lockfilesOf(m.name)[0]), "package.json", install)},
		sign{`Couldn't find the node_modules state file|doesn't seem to have been installed - running an install|Required package missing from disk`,
			verdict.MissingDependency.Because("the dependencies are not installed; run `%s`", install)},
		sign{`npx canceled due to missing packages and no YES option: \["([^"]+)"`, verdict.MissingDependency.Because("`${1}` is not installed, and nuhuh does not let npx download it; add it to package.json and run `%s`", install)},
		sign{`Network access disabled by the environment|This project's package\.json defines "packageManager"|ERR_PNPM_BAD_PM_VERSION`,
			verdict.ToolchainVersion.Because("the version of %s that the project names is not installed; run `%s` once", m.name, install)},
		sign{`requires at least Node\.js v([\d.]*\d)`, r.tooOld("Node.js ${1} or later for its "+m.name, "an older one")},
		sign{`ERR_PNPM_UNSUPPORTED_ENGINE|The engine "node" is incompatible|npm (?:error|ERR!) code EBAD(?:DEV)?ENGINES?`,
			r.tooOld("another Node.js", "one that its manifests rule out")},
	)
	if cause == nil && r.shows(`^npm (?:error|ERR!) code E[A-Z0-9_]{3,}$|^npm (?:error|ERR!) code (?:SELF|UNABLE)_|ERR_PNPM_\w*FETCH|^error .*https?://|YN00(?:01|35|41)|^error: (?:GET |\w+ downloading )`) && !r.shows(`ELIFECYCLE|^> \S+ \S+$`) {
		return r.registryTrouble()
	}
	return cause
}

// missingPackage explains a package that is declared but not installed, or the reverse.
func (p nodeProject) missingPackage(r redRun) *verdict.Cause {
	install := p.manager().name + " install"
	declared, own := map[string]bool{}, map[string]bool{}
	folders := append(p.c.nodeMembers(p.root), p.root)
	for _, dir := range folders {
		own[p.c.nodePackage(dir).text("name")] = true
		for name := range dependenciesOf(p.c.nodePackage(dir)) {
			declared[name] = true
		}
	}
	installed := func(name string) bool {
		// Read through the machine's own paths: a linked package may lead out of the checkout.
		return slices.ContainsFunc(append(slices.Collect(upward(p.dir)), folders...), func(dir string) bool {
			return exists(p.c.absolute(path.Join(dir, "node_modules", name))) || p.c.onDisk(path.Join(dir, ".pnp.cjs")) && declared[name]
		})
	}
	var uninstalled []string
	for name := range declared {
		if !r.sandboxed && !installed(name) {
			uninstalled = append(uninstalled, name)
		}
	}
	slices.Sort(uninstalled)
	notInstalled := func(name string) *verdict.Cause {
		return verdict.MissingDependency.Because("`%s` is declared in package.json but not installed; run `%s`", name, install)
	}
	notWhole := func(name string) *verdict.Cause {
		if r.sandboxed {
			return verdict.MissingDependency.Because("`%s` is missing or incomplete in the sandbox, which does not build dependencies from git; use a published version, or --no-sandbox", name)
		}
		return verdict.MissingDependency.Because("`%s` is missing from node_modules or incomplete; run `%s`", name, install)
	}
	for _, match := range r.matches(`(?:Cannot find (?:module|package|type definition file for)|Could not resolve|Can't resolve|Failed to resolve import|couldn't find the plugin):? ['"]([^'"\s]+)['"]`) {
		switch name := packageOf(match[1]); {
		case name == "":
		case slices.Contains(uninstalled, name), slices.Contains(uninstalled, "@types/"+name):
			return notInstalled(name)
		case r.sandboxed && declared[name] && !own[name] && name == match[1] && !r.shows(`error TS\d`):
			return notWhole(name)
		case r.sandboxed && !declared[name] && !own[name] && installed(name):
			return verdict.MissingDependency.Because("`%s` is installed on this machine but package.json does not declare it, so the sandbox lacks it; add it there", name)
		}
	}
	// A package's main file is missing, or a dependency's own import: neither is a path that the project wrote.
	for _, match := range r.matches(`Cannot find module '([^']*node_modules[/\\][^']+)'\. Please verify|Cannot find (?:module|package) '([^']+)'(?:\nRequire stack:\n- | imported from ).*node_modules[/\\]`) {
		if name := packageOf(match[1] + match[2]); name != "" && !own[name] && !strings.HasPrefix(name, "@/") {
			return notWhole(name)
		}
	}
	if len(uninstalled) == 0 {
		return nil
	}
	// A package's programs need not have its name.
	scripts := p.scripts(allChecks()...)
	for _, program := range r.notFound() {
		if name := programName(program); slices.Contains(uninstalled, name) {
			return notInstalled(name)
		} else if slices.Contains(scripts.programs, program) && !onPath(program) {
			return verdict.MissingDependency.Because("`%s` was not found, and not all dependencies are installed; run `%s`", name, install)
		}
	}
	if r.shows(`^error Command "\S+" not found|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL|error TS(?:2580|2582|2591|7016):`) {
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
func (p nodeProject) oldNode(r redRun) *verdict.Cause {
	constraint := p.c.nodeConstraint(p.dir)
	least := parseVersion(constraint)
	if least == nil || !r.shows(`bad option|SyntaxError|is not a function|is not defined|is not a constructor|ERR_(?:UNKNOWN_\w+|REQUIRE_ESM)|Could not find '.*\*`) {
		return nil
	}
	program, _ := p.c.hostProgram("node")
	running := installedNode(program)
	if printed := r.matches(`^(?:# )?Node\.js v([\d.]+)$`); len(printed) > 0 {
		running = parseVersion(printed[0][1])
	} else if r.sandboxed && !r.shows(`bad option`) {
		return nil
	}
	if running == nil || running.satisfies(constraint) || running.compare(least) >= 0 {
		return nil
	}
	return r.tooOld("Node.js "+constraint, running.String())
}
