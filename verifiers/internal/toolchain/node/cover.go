package node

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// coverIn has a script's line print a coverage table, with the runner's own means or the project's c8 or nyc.
// What else the tool writes goes under scratch.
func (p nodeProject) coverIn(line, scratch string, sandboxed bool) (project.Command, bool) {
	dependencies := dependenciesOf(packageJSON(p.Checkout, p.Dir()))
	has := func(name string) bool { _, found := dependencies[name]; return found }
	covered := p.WithArgs(line, func(call project.Call) (first, last []string) {
		switch {
		case call.Tool == "jest":
			last = []string{"--coverage", "--coverageReporters=text", "--coverageDirectory=" + scratch}
		case call.Tool == "vitest" && (has("@vitest/coverage-v8") || has("@vitest/coverage-istanbul")):
			last = []string{"--coverage.enabled", "--coverage.reporter=text", "--coverage.reportsDirectory=" + scratch}
		case call.Tool == "node" && slices.Contains(call.Args, "--test") && !has("c8"):
			first = []string{"--experimental-test-coverage"}
		}
		return first, last
	})
	switch {
	case line == "" || project.OnWindows(sandboxed):
		return project.Command{}, false
	case covered != line:
	case has("c8"):
		covered = project.ShellLine("c8", "--reporter=text", "--temp-directory="+scratch, "--reports-dir="+scratch, "sh", "-c", line)
	case has("nyc"):
		covered = project.ShellLine("nyc", "--reporter=text", "--cache=false", "--temp-dir="+scratch, "--report-dir="+scratch, "sh", "-c", line)
	default:
		return project.Command{}, false
	}
	command := p.withLocalPrograms(project.Test, covered, sandboxed)
	command.Line = line + " # with coverage"
	return command, true
}
