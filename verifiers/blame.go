package verifiers

import (
	"cmp"
	"context"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// blame decides whose fault a red run is. red are the tests that the claim covers; a
// build has none. With regressionsOnly, only what was green at the base can fail the claim.
func (v *verifier) blame(ctx context.Context, r *run, red []testoutput.Test, e *edits, regressionsOnly bool) Verdict {
	ran := v.narrate(r)
	red = orWholeRun(red)
	if reason := v.unreadableByTool(r, red); reason != "" {
		return unverifiable("%s; %s", ran, reason)
	}
	if v.options.Sandbox == nil && !regressionsOnly {
		return v.blameOnHost(ctx, r, red)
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

// blameOnHost has no control run to weigh, so each red test must name its own excuse.
func (v *verifier) blameOnHost(ctx context.Context, r *run, red []testoutput.Test) Verdict {
	suspects := v.newSuspects(ctx, r, nil)
	var excuse string
	for _, test := range red {
		if lacksService(r.detailOf(test)) {
			excuse = startServiceAdvice
		} else if excuse = cmp.Or(v.work.gapNamedIn(r.detailOf(test)), suspects.pointerReadBy(test)); excuse == "" {
			return failed("%s", v.narrate(r))
		}
	}
	return unverifiable("%s; %s", v.narrate(r), excuse)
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
