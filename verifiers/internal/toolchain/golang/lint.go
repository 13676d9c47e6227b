package golang

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const golangci = "golangci-lint"

func golangciConfig(s project.Site) string {
	return s.Nearest(s.Dir(), ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
}

// toolFor names the tool with which the project does check.
func (p goProject) toolFor(check project.Check) string {
	if check == project.Lint && (golangciConfig(p.Site) != "" || len(p.CICalls(golangci)) > 0) {
		return golangci
	}
	return map[project.Check]string{project.Test: "go test", project.Lint: "go vet", project.Format: "gofmt", project.Build: "go build", project.Typecheck: "go build"}[check]
}

// Calling runs tool, or with none the project's own for check.
func (p goProject) Calling(_ context.Context, check project.Check, tool string, sandboxed bool) (project.Command, bool) {
	packages, err := p.packages()
	switch tool = cmp.Or(tool, p.toolFor(check)); {
	case err != nil:
	case check == project.Lint && tool == "go vet":
		return p.call([]string{"go", "vet"}, packages), true
	case check == project.Lint && tool == golangci:
		// Every finding is printed, so that those in the work's own files show.
		command := p.call([]string{golangci, "run"}, packages, "--fix=false", "--timeout=1h", "--allow-parallel-runners", "--max-same-issues=0", "--max-issues-per-linter=0")
		if strings.Contains(p.Text(p.File("go.mod")), "/cmd/"+golangci) { // a tool of the module
			command.Step.Args = append([]string{"go", "tool"}, command.Step.Args...)
		} else if sandboxed {
			// A shell's word for a missing program leads to the cure.
			command.Step.Args = append([]string{"env"}, command.Step.Args...)
			supplyGolangci(p.Site, &command)
		}
		return command, true
	case tool != p.toolFor(check), tool == "":
	case check == project.Format:
		return p.Direct("gofmt -l .", "gofmt", "-l", "."), true
	case check == project.Test:
		return p.suite(packages), p.HasSuite()
	default:
		return p.build(packages, sandboxed), true
	}
	return project.Command{}, false
}

var namedGolangci = words.Pattern(`(?i)golangci[-_]lint(?:@|_?version *[:?]?= *|\s+rev: *|:)["']?v?([12]\.\d+(?:\.\d+)?)`)

// golangciVersion returns the version that the project names, or else the newest that reads its configuration.
func golangciVersion(s project.Site) (version project.Version) {
	named := []string{s.Pinned(s.Dir(), []string{".golangci-lint-version", ".golangci-version"}, golangci)}
	for _, job := range s.CI().Jobs {
		for _, step := range job.Steps {
			if step.Uses == "golangci/golangci-lint-action" {
				named = append(named, step.With["version"])
			} else if found := namedGolangci().FindStringSubmatch(step.Run); found != nil {
				named = append(named, found[1])
			}
		}
	}
	for _, name := range []string{"Makefile", "justfile", "Taskfile.yml", ".pre-commit-config.yaml", ".gitlab-ci.yml"} {
		if found := namedGolangci().FindStringSubmatch(s.Text(s.Nearest(s.Dir(), name))); found != nil {
			named = append(named, found[1])
		}
	}
	for _, text := range named {
		if version = project.ParseVersion(text); version != nil {
			return version
		}
	}
	if config, err := s.Manifest(golangciConfig(s)); err == nil && config != nil && config["version"] == nil {
		return project.Version{1}
	}
	return project.Version{2}
}

// supplyGolangci builds it from its makers' module, unless the image has it. Without it the other checks still run.
func supplyGolangci(s project.Site, command *project.Command) {
	version, bin := golangciVersion(s), project.CachePath("tools", golangci)
	module := "github.com/golangci/golangci-lint"
	if version.AtLeast(2) {
		module += "/v2"
	}
	a := s.Access(project.Trust{})
	exportRegistries(a)
	script := a.Load() + "command -v " + golangci + " || go install " + project.ShellLine(path.Join(module, "cmd", golangci)+"@v"+version.String()) + `
go clean -cache -modcache`
	// It may ask for a newer Go than the project does.
	step := project.Environment{}.Step(".", script, "GOBIN="+bin, "GOPATH="+sandbox.HomeDir+"/go", "GOCACHE="+sandbox.HomeDir+"/build", "GOTOOLCHAIN=auto", "CGO_ENABLED=0")
	layer := a.Fetch("building "+golangci+" "+version.String(), nil, step)
	layer.Optional = true
	command.Supplies, command.Step.Path = append(command.Supplies, s.Inputs().Layer(layer)), append(slices.Clip(command.Step.Path), bin)
	command.MayBeOtherVersion = len(version) < 2
}

// lintTrouble explains a golangci-lint that is not there, or that does not suit the project.
func (p goProject) lintTrouble(r project.RedRun) *verdict.Cause {
	if r.Sandboxed && slices.Contains(r.NotFound(), golangci) {
		return verdict.MissingTool.Because("%s %s could not be built for the sandbox; run `nuhuh prepare` with the network, set sandbox.image to one that has it, or use --no-sandbox", golangci, golangciVersion(p.Site))
	}
	return r.Explain(`(?i)unsupported version of the configuration|configuration file for golangci-lint v2 with|used to build golangci-lint is lower|file requires newer Go version|unknown linters: |unsupported version: \d+`,
		verdict.ToolchainVersion.Because("this %s does not suit the project's configuration or its Go; install the one that the project uses, and for the sandbox name it in .golangci-lint-version", golangci))
}
