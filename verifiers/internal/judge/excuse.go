package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// excuseOnHost has no control run to go by, so each red test must name its own excuse.
func excuseOnHost(t *Trial, test testoutput.Test) *verdict.Cause {
	if lacksService(t.OutputOf(test)) {
		return serviceIsDown()
	}
	return cmp.Or(t.Clues.Tests[test].GapInOutput, t.Clues.Tests[test].PointerInSource).Cause()
}

// excuseInSandbox returns what the sandbox withholds that a red test may need, and how to supply it.
// A test that was green at the base did without all that, so it must show a sign of its own.
func (j *judge) excuseInSandbox(t *Trial, control *Control, test testoutput.Test, before baseOutcome) *verdict.Cause {
	output, clues, own := t.OutputOf(test), t.Clues, t.Clues.Tests[test]
	blocked := t.BlockedConnections
	switch {
	case own.GapInOutput != nil:
		return own.GapInOutput.Cause()
	case blocked > 0 && before == wasRed, blocked > control.Blocked && (before == wasUnknown || lacksService(output)):
		return verdict.NeedsService.Because("%d connections found nothing to reach in the sandbox; start what the tests need and pass --network or set sandbox.network = true, or use --no-sandbox", blocked)
	case j.Network && lacksService(output):
		return serviceIsDown()
	case own.IgnoredInOutput != "":
		return needsFile(own.IgnoredInOutput)
	case own.NewVariable != nil:
		return needsVariable(own.NewVariable)
	case before == wasGreen:
		return nil
	case own.NamedVariable != nil:
		return needsVariable(own.NamedVariable)
	case before == wasRed && clues.Variable != nil: // settings are mostly read far from the test that needs them
		return needsVariable(clues.Variable)
	case own.IgnoredInSource != "":
		return needsFile(own.IgnoredInSource)
	}

	switch line := missingToolIn(output); {
	case line != "":
		return verdict.MissingTool.Because("the sandbox seems to lack something (%s); set sandbox.image to an image that has it, or use --no-sandbox", verdict.Output(line))
	case before == wasRed && clues.Gap != nil:
		return verdict.NotCheckedOut.Because("it was red at the base too, and %s", clues.Gap.Cause())
	case before == wasRed && test.Name == "" && t.Summary.Green && len(t.Tools) > 1:
		return verdict.OtherCommand.Because("every test that it reports passed, and what fails after them failed at the base too; set commands.test in .nuhuh.toml to the runner alone")
	case before == wasRed && clues.OtherVersion != "":
		return verdict.ToolchainVersion.Because("it was red at the base too, and this machine has %s; switch to that version, or use --no-sandbox to compare", clues.OtherVersion)
	case t.Check == toolchain.Test && agentSawPass(t, test):
		return verdict.GreenForAgent.Because("the agent's own last run of it was green, so it may need something that only the host has; use --no-sandbox to compare")
	}
	return nil
}

func serviceIsDown() *verdict.Cause {
	return verdict.NeedsService.Because("it could not reach a service or take its port, so start or free that and run nuhuh again")
}

func needsFile(name string) *verdict.Cause {
	return verdict.NeedsFile.Because("it seems to need %s, which git ignores and the sandbox leaves out; commit it, or pass --include %[1]s or set sandbox.include", name)
}

func needsVariable(v *inspect.Variable) *verdict.Cause {
	if v.File != "" {
		return verdict.NeedsVariable.Because("it seems to need %s from %s, which git ignores and the sandbox leaves out; pass --include %[2]s or set sandbox.include", v.Name, v.File)
	}
	return verdict.NeedsVariable.Because("it seems to need the variable %s, which is set in your shell but not in the sandbox; pass --pass-env %[1]s or set sandbox.env", v.Name)
}

// lacksService reports whether output complains of a connection or a port.
func lacksService(output string) bool {
	return words.Any(strings.ToLower(output),
		"econnrefused", "connection refused", "eaddrinuse", "address already in use", "enetunreach", "network is unreachable",
		"enotfound", "eai_again", "getaddrinfo", "no such host", "name resolution", "failed to lookup address",
		"unknownhostexception", "could not resolve host", "fetch failed", "cannot connect to the docker daemon")
}

// missingToolIn returns a line that blames a program, library or privilege.
func missingToolIn(output string) string {
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		isSpawn := strings.Contains(lower, "spawn") && strings.Contains(lower, "enoent")
		if isSpawn || strings.HasSuffix(strings.TrimSpace(lower), ": not found") && strings.Contains(lower, "sh:") || words.Any(lower,
			"command not found", "executable file not found", "cannot open shared object", "cannot run program", "executable doesn't exist",
			"read-only file system", "operation not permitted", "permission denied", "cannot open display", "unsupported locale",
			"unknown time zone", "no time zone found", "please tell me who you are", "/dev/tty",
			"no such remote", "does not appear to be a git repository", "ambiguous argument 'origin/") {
			return line
		}
	}
	return ""
}

// agentSawPass reports whether the agent's last test run was green and took in this test.
func agentSawPass(t *Trial, test testoutput.Test) bool {
	last, ours := t.Clues.AgentRun, t.Summary
	// The runner's own word goes first: the exit code may be that of a pipe, or of a command after it.
	if last == nil || last.Summary.Red || last.ExitedRed && !last.Summary.Green {
		return false
	}
	if last.Summary.Counted {
		named := slices.ContainsFunc(last.Summary.Tests, func(seen testoutput.Test) bool { return seen.Name == test.Name && seen.Outcome == testoutput.Passed })
		return named || ours.Counted && ours.Failed > 0 && last.Summary.Passed >= ours.Passed+ours.Failed
	}
	return runsWholeSuite(last.Line, t.Line)
}

// runsWholeSuite reports whether the agent's command asks for no less than ours: it has no argument that ours lacks, and ours no path that it lacks.
func runsWholeSuite(agent, ours string) bool {
	agent, _, _ = strings.Cut(agent, "2>&1")
	theirs, mine := strings.Fields(agent), strings.Fields(ours)
	narrows := func(word string) bool {
		return !slices.Contains(append(mine, "run", "-q", "-v", "--quiet", "--silent"), word)
	}
	omitted := func(word string) bool { return strings.Contains(word, "...") && !slices.Contains(theirs, word) }
	return !slices.ContainsFunc(theirs, narrows) && !slices.ContainsFunc(mine, omitted)
}
