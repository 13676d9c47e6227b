package verifiers

import (
	"context"
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// blame decides whose fault a red run is. red are the tests that the claim covers; a
// build has none. With regressionsOnly, only what was green at the base can fail the claim.
func (v *verifier) blame(ctx context.Context, r *run, red []testoutput.Test, e *edits, regressionsOnly bool) Verdict {
	ran := v.narrate(r)
	red = orWholeRun(red)
	if v.options.Sandbox == nil && !regressionsOnly {
		if len(filter(red, func(test testoutput.Test) bool { return !lacksService(r.detailOf(test)) })) == 0 {
			return unverifiable("%s; it could not reach a service or take its port, so start or free that and run nuhuh again", ran)
		}
		return failed("%s", ran)
	}

	control := v.controlFor(ctx, r)
	suspects := v.newSuspects(ctx, r, control)
	guilty := map[standing][]testoutput.Test{}
	var excuse string
	for _, test := range red {
		before := control.standingOf(test, e)
		if reason := suspects.excuse(test, before); reason != "" {
			excuse = reason
		} else {
			guilty[before] = append(guilty[before], test)
		}
	}

	switch {
	case len(guilty[wasGreen]) > 0:
		return failed("%s; %s green at the base", ran, subjectOf(guilty[wasGreen], red))
	case len(guilty) == 0:
		return unverifiable("%s; %s", ran, excuse)
	case regressionsOnly && control.problem != "":
		return unverifiable("%s; nuhuh cannot tell whether the work broke it, as %s", ran, control.problem)
	case regressionsOnly:
		return unverifiable("%s; nothing that is red is known to have been green at the base", ran)
	case len(guilty[wasRed]) > 0 && excuse != "" && len(guilty[wasUnknown]) == 0:
		// One want of the clean room tends to break more tests than show it.
		return unverifiable("%s; %s", ran, excuse)
	case len(guilty[wasRed]) > 0 && v.work.baseKnown:
		return failed("%s; %s red before the work too", ran, subjectOf(guilty[wasRed], red))
	}
	return failed("%s", ran)
}

// orWholeRun lets a red run that names no test be weighed as one test with no name.
func orWholeRun(red []testoutput.Test) []testoutput.Test {
	if len(red) == 0 {
		return []testoutput.Test{{Outcome: testoutput.Failed}}
	}
	return red
}

// subjectOf starts a sentence about some of the red tests.
func subjectOf(some, all []testoutput.Test) string {
	subject := few(namesOf(some))
	switch {
	case len(some) == 1 && len(all) == 1:
		return "it was"
	case len(some) == len(all):
		return "they were"
	case len(some) == 1:
		return subject + " was"
	}
	return subject + " were"
}

// detailOf returns what a red test printed, or the end of the output where the runner does not tell them apart.
func (r *run) detailOf(test testoutput.Test) string {
	if test.Detail != "" {
		return test.Detail
	}
	return string(r.result.Tail)
}

// lacksService reports whether output complains of a connection or a port.
func lacksService(output string) bool {
	return containsAny(strings.ToLower(output),
		"econnrefused", "connection refused", "eaddrinuse", "address already in use", "enetunreach", "network is unreachable",
		"enotfound", "eai_again", "getaddrinfo", "no such host", "name resolution", "failed to lookup address",
		"unknownhostexception", "could not resolve host", "fetch failed", "cannot connect to the docker daemon")
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// excuse returns what the sandbox withholds that a red test may want, and how to supply it.
// A test that was green at the base did without all that, so it needs a sign of its own.
func (s *suspects) excuse(test testoutput.Test, before standing) string {
	if s.run.place == nil {
		return ""
	}
	detail := s.run.detailOf(test)
	blocked := s.run.result.BlockedConnections
	grew := blocked > s.control.Blocked
	if blocked > 0 && (before == wasRed || grew && (before == wasUnknown || lacksService(detail))) {
		return fmt.Sprintf("%d connections found nothing to reach in the sandbox; pass --network or set sandbox.network = true, or use --no-sandbox", blocked)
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
	if before == wasRed && s.otherVersion != "" {
		return fmt.Sprintf("it was red at the base too, and the sandbox had %s; install that version, or let nuhuh pull %s", s.otherVersion, s.run.job.image.Reference)
	}
	if s.run.check == toolchain.Test && s.agentSawPass(test) {
		return "the agent's own last run of it was green, so it may need something that only the host has; use --no-sandbox to compare"
	}
	return ""
}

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
			"unknown time zone", "no time zone found", "please tell me who you are", "/dev/tty") {
			return line
		}
	}
	return ""
}
