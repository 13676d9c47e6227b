package python

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// formatter names the one that the project uses, or "".
func (p pythonProject) formatter() string {
	says := func(file string, texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return mentions(p.Checkout, p.Dir(), file, text) || mentions(p.Checkout, p.root, file, text)
		})
	}
	declared := p.declaredNames()
	switch {
	case says("pyproject.toml", "[tool.ruff.format") || says("ruff.toml", "[format") || says(".pre-commit-config.yaml", "ruff-format") ||
		slices.ContainsFunc(p.CICalls("ruff"), func(call project.Call) bool { return project.JobOf(call) == project.Format }):
		return "ruff"
	case says("pyproject.toml", "[tool.black") || says(".pre-commit-config.yaml", "id: black") || slices.Contains(declared, "black") || len(p.CICalls("black")) > 0:
		return "black"
	case p.toolFor(project.Lint) == "ruff" && !slices.Contains(declared, "yapf") && !slices.Contains(declared, "autopep8"):
		return "ruff"
	}
	return ""
}

// Calling runs tool, or with none the project's own for check.
func (p pythonProject) Calling(ctx context.Context, check project.Check, tool string, sandboxed bool) (project.Command, bool) {
	if check == project.Format {
		tool = cmp.Or(tool, p.formatter())
	} else if tool = cmp.Or(tool, p.toolFor(check)); tool == p.toolFor(check) && tool != "" {
		if command, err := p.Command(ctx, check, sandboxed); err == nil && command.IsDirect {
			return command, true
		}
	}
	arguments := map[string][2][]string{
		"format ruff":  {{"format", "--check", "."}, {"--no-cache"}},
		"format black": {{"--check", "."}},
		"lint ruff":    {{"check", "."}, {"--no-fix", "--no-cache"}},
	}[string(check)+" "+tool]
	if arguments[0] == nil {
		return project.Command{}, false
	}
	command := p.Direct(project.ShellLine(append([]string{tool}, arguments[0]...)...), "python", "-m", tool)
	command.Step.Env = []string{noBytecode}
	switch isDeclared := slices.Contains(p.declaredNames(), tool); {
	case !sandboxed:
		command.Step.Path = p.environmentPath(ctx)
		command.Step.Args = hostPythonTool(command.Step.Path, tool)
	case !isDeclared && tool != p.toolFor(project.Lint):
		home := project.CachePath("tools", tool)
		layer := p.fetchTools("fetching "+tool, project.Trust{}, fmt.Sprintf("new_venv %[1]s\n%[1]s/bin/python -I -m pip install --quiet --disable-pip-version-check --only-binary=:all: %[2]s", home, tool))
		layer.Optional = true
		command.Supplies, command.Step.Args = append(command.Supplies, layer), []string{path.Join(home, "bin", tool)}
	}
	command.Step.Args = slices.Concat(command.Step.Args, arguments[0], arguments[1])
	return command, true
}
