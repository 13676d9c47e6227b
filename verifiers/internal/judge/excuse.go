package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// excuse returns what besides the work explains why this very test is red, or nil. control may be nil on the host.
func (j *judge) excuse(t *Trial, control *Control, test testoutput.Test, before baseOutcome) *verdict.Cause {
	own, tried := t.Clues.Tests[test], recordOf(t.Outcome, test)
	if cause := j.metLimit(t.Outcome, test); cause != nil {
		return cause
	}
	// A new test that meets the same trouble as the base's is no more to blame than they are.
	standsAtBase := control != nil && before != wasGreen && !control.Green
	switch line := toolError(t.Outcome, test); {
	case isFlaky(t.Outcome, test):
		return verdict.Flaky.Because("%s passed when it was tried again, so it is flaky; mend it, or run nuhuh again", cmp.Or(test.Name, "the run"))
	case control != nil && control.isFlaky(test) && tried.aloneRed+tried.wholeRed < maxRetries:
		return verdict.Flaky.Because("%s is flaky at the base, and too slow to try often here; mend it, or run nuhuh again", cmp.Or(test.Name, "the run"))
	case t.FailedSetup != "" && before == wasGreen:
		return j.excuseInSandbox(t, control, test, before)
	// The work may be the first to need what a set-up step makes.
	// A file that is seen to be missing explains more than a service that was done without.
	case t.Unprepared != nil && (t.Unprepared.Code != verdict.ServiceFailed || own.Ungenerated == "" || !standsAtBase) && (before != wasGreen || j.Network || own.Ungenerated != "" || line != ""):
		return t.Unprepared
	case standsAtBase && t.BuiltBy != "" && j.Setup == "":
		return verdict.NeedsSetup.Because("CI runs `%s` before these tests, and the sandbox does not; set commands.setup in .nuhuh.toml to that, or use --no-sandbox", t.BuiltBy)
	case standsAtBase && own.Ungenerated != "":
		return verdict.NeedsSetup.Because("it needs %s, which is not committed and which nothing has generated; run the project's generator, and for the sandbox set commands.setup in .nuhuh.toml", verdict.Output(own.Ungenerated))
	case standsAtBase && line != "" && (control.ToolError || control.Problem != nil):
		return verdict.ToolError.Because("a tool or dependency stopped it before the project's own code ran (%s), and not through this work; check the toolchain's version and the project's set-up steps", verdict.Output(line))
	case j.Sandboxed:
		return j.excuseInSandbox(t, control, test, before)
	case before == wasGreen: // the base ran with all that this machine has and lacks
		return nil
	case own.LacksService:
		return unreachable(t.OutputOf(test))
	}
	return cmp.Or(own.GapInOutput, own.PointerInSource).Cause()
}

// wasCutOff reports whether a connection that the sandbox blocked explains why this very test is red.
func wasCutOff(t *Trial, control *Control, test testoutput.Test, before baseOutcome) bool {
	tried := recordOf(t.Outcome, test)
	switch {
	case t.BlockedConnections == 0:
		return false
	case t.Clues.Tests[test].LacksService:
		return before != wasGreen || t.BlockedConnections > control.Blocked
	case before == wasGreen, tried.aloneOffline > 0:
		return false
	case waited(t.OutputOf(test)):
		return true
	}
	// Code often turns a refused connection into a wrong answer. A test shows that by trying to connect
	// when it runs alone, in a suite that could not do without connections before the work either.
	return (tried.aloneRed > 0 || test.Name == "") && !control.Green && (control.Blocked > 0 || control.Problem != nil)
}

// excuseInSandbox returns what the sandbox withholds that a red test may need, and how to supply it.
// A test that was green at the base did without all that, so it must show a sign of its own.
func (j *judge) excuseInSandbox(t *Trial, control *Control, test testoutput.Test, before baseOutcome) *verdict.Cause {
	clues, own := t.Clues, t.Clues.Tests[test]
	switch byServices := excuseByServices(t, control, test, before); {
	case byServices != nil:
		return byServices
	case own.GapInOutput != nil:
		return own.GapInOutput.Cause()
	case wasCutOff(t, control, test, before):
		if site := testoutput.Site(t.OutputOf(test)); site != "" {
			return verdict.NeedsInternet.Because("it needs the internet (%s), which the sandbox does not have; pass --network or set sandbox.network = true, or use --no-sandbox", verdict.Output(site))
		}
		return noService(t)
	case j.Network && own.LacksService:
		return unreachableWithNetwork(t, test)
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
	case own.MissingTool != "":
		return verdict.MissingTool.Because("the sandbox seems to lack something (%s); set sandbox.image to an image that has it, or use --no-sandbox", verdict.Output(own.MissingTool))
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

func unreachable(output string) *verdict.Cause {
	if site := testoutput.Site(output); site != "" {
		return verdict.NeedsInternet.Because("it could not reach %s; check the network and your proxy settings, and run nuhuh again", verdict.Output(site))
	}
	return verdict.NeedsService.Because("it could not reach a service or take its port; use --sandbox with no --network, which starts the project's own services, or start or free that and run nuhuh again")
}

func needsFile(name string) *verdict.Cause {
	return verdict.NeedsFile.Because("it seems to need %s, which git ignores and the sandbox leaves out; commit it, or pass --include %[1]s or set sandbox.include", name)
}

func needsVariable(v *inspect.Variable) *verdict.Cause {
	if v.IsSecret {
		return verdict.NeedsVariable.Because("it seems to need %s, a secret of the project's CI; set it here and pass --pass-env %[1]s", v.Name)
	}
	if v.File != "" {
		return verdict.NeedsVariable.Because("it seems to need %s from %s, which git ignores and the sandbox leaves out; pass --include %[2]s or set sandbox.include", v.Name, v.File)
	}
	return verdict.NeedsVariable.Because("it seems to need the variable %s, which is set in your shell but not in the sandbox; pass --pass-env %[1]s or set sandbox.env", v.Name)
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
