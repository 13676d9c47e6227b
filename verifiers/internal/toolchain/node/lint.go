package node

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// checker is a tool that does a check with no script. With configs, one of them has to be there unless the claim names it.
type checker struct {
	check           project.Check
	tool, pkg, line string
	configs         string
}

func checkers() []checker {
	return []checker{
		{check: project.Lint, tool: "biome", pkg: "@biomejs/biome", line: "biome lint .", configs: "biome.json"},
		{check: project.Lint, tool: "eslint", pkg: "eslint", line: "eslint .", configs: "eslint.config. .eslintrc"},
		{check: project.Lint, tool: "oxlint", pkg: "oxlint", line: "oxlint"},
		{check: project.Format, tool: "prettier", pkg: "prettier", line: "prettier --check .", configs: ".prettier prettier.config."},
		{check: project.Format, tool: "biome", pkg: "@biomejs/biome", line: "biome format ."},
		{check: project.Format, tool: "prettier", pkg: "prettier", line: "prettier --check ."},
		{check: project.Lint, tool: "biome", pkg: "@biomejs/biome", line: "biome lint ."},
		{check: project.Typecheck, tool: "tsc", pkg: "typescript"},
	}
}

// Calling runs a tool that the package depends on: the one that is named, or else the first for check.
func (p nodeProject) Calling(_ context.Context, check project.Check, tool string, sandboxed bool) (project.Command, bool) {
	for _, c := range checkers() {
		isDeclared := func(dir string) bool { return dependenciesOf(packageJSON(p.Checkout, dir))[c.pkg] != nil }
		isConfig := func(file string) bool {
			return (path.Dir(file) == p.Dir() || path.Dir(file) == p.root) && words.HasPrefix(path.Base(file), strings.Fields(c.configs)...)
		}
		if c.check != check || tool != "" && tool != c.tool || !isDeclared(p.Dir()) && !isDeclared(p.root) || tool == "" && c.configs != "" && !slices.ContainsFunc(p.Under(p.root), isConfig) {
			continue
		}
		line := p.ownCall(c)
		if c.tool == "tsc" && (line == "" || p.checksNothing(p.Read(p.Dir(), line))) {
			line = p.tscLine(sandboxed)
		}
		if line != "" {
			return p.withLocalPrograms(check, line, sandboxed), true
		}
	}
	return project.Command{}, false
}

// ownCall returns the tool's line as the check's script, CI or another script has it, since that says which files count.
func (p nodeProject) ownCall(c checker) string {
	calls := p.scripts(c.check).Calls
	if c.tool != "tsc" { // its other calls build
		all := p.Read(p.Dir())
		addScripts(all, p.Dir(), "**")
		calls = slices.Concat(calls, p.CICalls(c.tool), all.Calls)
	}
	calls = lists.Filter(calls, func(call project.Call) bool { return call.Tool == c.tool && project.JobOf(call) == c.check })
	for _, call := range calls {
		line, ok := p.WithoutRepairs(c.check, p.Dir(), project.ShellLine(append([]string{c.tool}, call.Args[1:]...)...))
		if ok && call.Dir == p.Dir() && !slices.Contains(call.Args, "") && !words.Any(line, workflow.Unknown, "--staged", "--changed") && !watches(p.Read(p.Dir(), line)) &&
			(c.tool != "prettier" || len(project.Operands(call.Args)) > 1) {
			return line
		}
	}
	if len(calls) > 0 && calls[0].Dir != p.Dir() {
		return "" // each member has its own
	}
	return c.line
}

var (
	references = words.Pattern(`"(?:path|extends)"\s*:\s*"(\.[^"]*|[\w-]+(?:/[^"]*)?)"`)
	noFiles    = words.Pattern(`"(?:files|include)"\s*:\s*\[\s*\]`)
	keepsApart = words.Pattern(`(?m)^[^/\n]*"(?:noEmit"\s*:\s*true|outDir"|outFile")`)
)

// isSolution reports whether tsconfig.json only lists other projects.
func (p nodeProject) isSolution() bool {
	config := p.Text(p.File("tsconfig.json"))
	return strings.Contains(config, `"references"`) && noFiles().MatchString(config)
}

// checksNothing reports whether all that is run is a tsc that would pass without reading a file.
func (p nodeProject) checksNothing(r *project.Scripts) bool {
	return p.isSolution() && slices.Equal(r.Tools, []string{"tsc"}) && !slices.ContainsFunc(r.Calls, func(call project.Call) bool {
		return call.Tool != "" && (call.Dir != p.Dir() || slices.ContainsFunc(call.Args, func(arg string) bool {
			return words.HasPrefix(arg, "-b", "--build", "-p", "--project") && arg != "--pretty"
		}))
	})
}

// tscLine returns "" where there is nothing to check, or where building the references would write beside the user's sources.
func (p nodeProject) tscLine(sandboxed bool) string {
	switch config := p.File("tsconfig.json"); {
	case !p.Has(config):
		return ""
	case !strings.Contains(p.Text(config), `"references"`):
		return "tsc --noEmit"
	case sandboxed || !p.writesBesideSources(config, map[string]bool{}):
		return "tsc -b --force"
	}
	return ""
}

func (p nodeProject) writesBesideSources(config string, seen map[string]bool) bool {
	if seen[config] {
		return false
	}
	seen[config] = true
	return !noFiles().MatchString(p.Text(config)) && !p.keepsOutputApart(config, 0) ||
		slices.ContainsFunc(p.linked(config, `"path"`), func(other string) bool { return p.writesBesideSources(other, seen) })
}

func (p nodeProject) keepsOutputApart(config string, depth int) bool {
	return keepsApart().MatchString(p.Text(config)) ||
		depth < 8 && slices.ContainsFunc(p.linked(config, `"extends"`), func(base string) bool { return p.keepsOutputApart(base, depth+1) })
}

// linked returns the configurations that one names under key.
func (p nodeProject) linked(config, key string) (configs []string) {
	for _, match := range references().FindAllStringSubmatch(p.Text(config), -1) {
		name := path.Join(path.Dir(config), match[1])
		if found := lists.Find([]string{name, name + ".json", path.Join(name, "tsconfig.json")}, p.Has); found != "" && strings.HasPrefix(match[0], key) {
			configs = append(configs, found)
		}
	}
	return configs
}
