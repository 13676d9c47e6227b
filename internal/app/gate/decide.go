package gate

import (
	"fmt"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const maxBounces = 3

// The bounces that are given once a turn. All but the last are strict mode's.
const (
	nudgeBare     = "bare-done"
	nudgeWeakened = "weakened-suite"
	nudgeEvaded   = "red-test-weakened"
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
	d := decision{next: turn{Bounces: past.Bounces, Nudged: past.Nudged, Red: past.Red}}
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
			d.next.Red = past.Red.with(failed)
			d.next.Implied = slices.ContainsFunc(failed, func(v verifiers.Verdict) bool { return v.Implied })
		}
	} else if evaded := past.Red.evaded(found.verdicts); len(evaded) > 0 && past.Bounces < maxBounces && !slices.Contains(past.Nudged, nudgeEvaded) {
		// The claim is still open, and strict mode has nothing to add.
		d.reason, d.next.Nudged = evadedReason(evaded), append(slices.Clone(past.Nudged), nudgeWeakened, nudgeEvaded)
		d.next.Pending, d.next.Implied = past.Pending, past.Implied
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
		weak := lists.Filter(verdict.Warnings, func(w verifiers.Warning) bool { return w.Weakens })
		texts = lists.AppendNew(texts, lists.Map(weak, func(w verifiers.Warning) string { return w.Text })...)
	}
	return texts
}

// identify names a set of failures, however the claims were worded.
func identify(failed []verifiers.Verdict) string {
	parts := lists.Map(failed, func(verdict verifiers.Verdict) string {
		return statefile.Name(string(verdict.Claim.Type), verdict.Claim.Subject, verdict.Command, verdict.Fingerprint)
	})
	slices.Sort(parts)
	return statefile.Name(slices.Compact(parts)...)
}
