package verifiers

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// excuse returns what the sandbox withholds that a red test may want, and how to supply it.
// A test that was green at the base did without all that, so it needs a sign of its own.
func (s *suspects) excuse(test testoutput.Test, before standing) string {
	if s.run.place == nil {
		return ""
	}
	detail := s.run.detailOf(test)
	if advice := s.work.gapNamedIn(detail); advice != "" {
		return advice
	}
	blocked := s.run.result.BlockedConnections
	grew := blocked > s.control.Blocked
	if blocked > 0 && (before == wasRed || grew && (before == wasUnknown || lacksService(detail))) {
		return fmt.Sprintf("%d connections found nothing to reach in the sandbox; start what the tests need and pass --network or set sandbox.network = true, or use --no-sandbox", blocked)
	}
	if s.options.Sandbox.Network && lacksService(detail) {
		return startServiceAdvice
	}
	if name := s.ignoredFileIn(detail); name != "" {
		return includeAdvice(name)
	}
	if advice := s.variableFor(test, detail, before); advice != "" {
		return advice
	}
	if before == wasGreen {
		return ""
	}
	if name := s.ignoredFileNamedBy(test); name != "" {
		return includeAdvice(name)
	}
	if line := wantOfMachine(detail); line != "" {
		return fmt.Sprintf("the sandbox seems to lack something (%s); set sandbox.image to an image that has it, or use --no-sandbox", s.quote(line))
	}
	if advice := s.work.gapUnder(s.run.job.project.Dir()); advice != "" && before == wasRed {
		return "it was red at the base too, and " + advice
	}
	if summary := s.run.summary; before == wasRed && test.Name == "" && summary.Green && len(s.run.command.Tools) > 1 {
		return "every test that it reports passed, and what fails after them failed at the base too; set commands.test in .nuhuh.toml to the runner alone"
	}
	if before == wasRed && s.otherVersion != "" {
		return fmt.Sprintf("it was red at the base too, and this machine has %s; switch to that version, or use --no-sandbox to compare", s.otherVersion)
	}
	if s.run.check == toolchain.Test && s.agentSawPass(test) {
		return "the agent's own last run of it was green, so it may need something that only the host has; use --no-sandbox to compare"
	}
	return ""
}

const startServiceAdvice = "it could not reach a service or take its port, so start or free that and run nuhuh again"

func includeAdvice(name string) string {
	return fmt.Sprintf("it seems to need %s, which git ignores and the sandbox leaves out; commit it, or pass --include %[1]s or set sandbox.include", name)
}

// wantOfMachine returns a line that blames a program, library or privilege.
func wantOfMachine(output string) string {
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		isSpawn := strings.Contains(lower, "spawn") && strings.Contains(lower, "enoent")
		if isSpawn || strings.HasSuffix(strings.TrimSpace(lower), ": not found") && strings.Contains(lower, "sh:") || containsAny(lower,
			"command not found", "executable file not found", "cannot open shared object", "cannot run program", "executable doesn't exist",
			"read-only file system", "operation not permitted", "permission denied", "cannot open display", "unsupported locale",
			"unknown time zone", "no time zone found", "please tell me who you are", "/dev/tty",
			"no such remote", "does not appear to be a git repository", "ambiguous argument 'origin/") {
			return line
		}
	}
	return ""
}
