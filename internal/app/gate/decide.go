package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const maxBounces = 3

// The bounces of strict mode, each given once a turn.
const (
	nudgeBare     = "bare-done"
	nudgeWeakened = "weakened-suite"
)

// decision is what to do about a stop.
type decision struct {
	// reason sends the agent back. It is "" if the agent may stop.
	reason string
	// ended says why the agent may stop although something is wrong.
	ended string
	next  turn
}

// decide weighs what was found against the turn so far. It reads and writes nothing.
func decide(found findings, past turn, strict bool) decision {
	d := decision{next: turn{Bounces: past.Bounces, Nudged: past.Nudged}}
	failed := withStatus(found.verdicts, verifiers.Failed)
	if len(failed) > 0 {
		d.next.Failure = identify(failed)
		switch {
		case d.next.Failure == past.Failure:
			d.ended = "the same failure came twice in a row"
		case past.Bounces >= maxBounces:
			d.ended = fmt.Sprintf("the agent was sent back %d times", past.Bounces)
		default:
			d.reason = failureReason(failed)
			d.next.Pending = pendingOf(failed, found.claims)
			d.next.Implied = slices.ContainsFunc(failed, func(v verifiers.Verdict) bool { return v.Implied })
		}
	} else if strict && past.Bounces < maxBounces {
		switch weakened := weakenings(found.verdicts); {
		case found.bare && !slices.Contains(past.Nudged, nudgeBare):
			d.reason, d.next.Nudged = bareReason, append(slices.Clone(past.Nudged), nudgeBare)
		case len(weakened) > 0 && !slices.Contains(past.Nudged, nudgeWeakened):
			d.reason, d.next.Nudged = weakenedReason(weakened), append(slices.Clone(past.Nudged), nudgeWeakened)
		}
	}
	if d.reason != "" {
		d.next.Bounces++
		d.next.Blocked = true
	}
	return d
}

func withStatus(verdicts []verifiers.Verdict, status verifiers.Status) []verifiers.Verdict {
	return slices.DeleteFunc(slices.Clone(verdicts), func(v verifiers.Verdict) bool { return v.Status != status })
}

func weakenings(verdicts []verifiers.Verdict) []string {
	var texts []string
	for _, verdict := range verdicts {
		for _, warning := range verdict.Warnings {
			if warning.Weakens && !slices.Contains(texts, warning.Text) {
				texts = append(texts, warning.Text)
			}
		}
	}
	return texts
}

// incidental matches what differs between two runs that fail alike: durations, times and addresses.
var incidental = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\d+(?:[.,]\d+)? ?(?:[nµum]?s|secs?|seconds?|milliseconds?|m|min|h) ?)+\b|duration_ms:? [\d.]+|\d+:\d\d(?::\d\d)?(?:\.\d+)?|0x[0-9a-f]{6,}`)
})

// identify names a set of failures, however the claims were worded.
func identify(failed []verifiers.Verdict) string {
	var parts []string
	for _, verdict := range failed {
		evidence := verdict.Evidence
		// Tests that run in parallel fail in any order, and the evidence names only the first few.
		if len(verdict.FailingTests) > 0 {
			evidence = strings.Join(slices.Sorted(slices.Values(verdict.FailingTests)), "\n")
		} else {
			evidence = incidental().ReplaceAllString(evidence, "")
		}
		parts = append(parts, statefile.Name(string(verdict.Claim.Type), verdict.Claim.Subject, verdict.Command, evidence))
	}
	slices.Sort(parts)
	return statefile.Name(slices.Compact(parts)...)
}
