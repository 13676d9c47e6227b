package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// findings is a message's claims and what became of them.
type findings struct {
	claims    []patterns.Claim
	verdicts  []verifiers.Verdict
	unchecked []receipt.Statement
	// bare is set for a "Done" that leaves nothing to check.
	bare bool
	// troubles are sentences for the user about what nuhuh could not do.
	troubles []string
}

// question is what there is to check at a stop.
type question struct {
	// Claims are the message's own, then those of an earlier message of the turn that this one dropped.
	patterns.Reading
	implied, bare bool
}

// asks reports whether there is anything to check. The audit checks only claims about tests.
func (g *gate) asks(q question) bool {
	return q.implied || q.bare || slices.ContainsFunc(q.Claims, func(claim patterns.Claim) bool { return !g.Audit || claim.Type == patterns.TestsPass })
}

// read starts no process, so that a stop with no claim stays cheap.
func (g *gate) read(ctx context.Context) (patterns.Reading, error) {
	message, err := g.stop.Message(ctx)
	if err != nil {
		return patterns.Reading{}, err
	} else if !g.Audit {
		return check.Read(g.Check.Dir, message)
	}
	auditor, err := audit.New(g.Check.Dir)
	if err != nil {
		return patterns.Reading{}, err
	}
	return auditor.Read(message)
}

func (g *gate) questionFor(reading patterns.Reading, past turn) question {
	q := question{Reading: reading}
	if reading.GivesUp {
		return q
	}
	q.Claims = slices.Concat(reading.Claims, dropped(past.Pending, reading))
	if !g.Audit && (past.Implied || reading.SaysDone) {
		q.implied = g.Check.Implied
		q.bare = g.Strict && !q.implied && len(q.Claims) == 0 && !reading.AdmitsFailure
	}
	return q
}

func (g *gate) examine(ctx context.Context, q question) findings {
	found := findings{claims: q.Claims, bare: q.bare}
	if len(found.claims) == 0 && !q.implied {
		return found
	}
	session, err := g.stop.Session()
	if err != nil && (g.Audit || !errors.Is(err, fs.ErrNotExist)) {
		found.trouble(err)
	}
	if g.Audit {
		if verdict, contradicted := g.audit(ctx, &found); contradicted {
			found.verdicts = append(found.verdicts, verdict)
		}
		return found
	}

	request := g.Check
	request.Session, request.Implied = session, q.implied
	request.Reuse = verifiers.Reuse{Session: g.stop.SessionID, OnHost: !request.Sandbox && session != nil && session.OnlyTalked()}
	result, err := check.Verify(ctx, request, q.Reading)
	if err != nil {
		found.trouble(unchecked(g.explained(ctx, err)))
		return found
	}
	found.verdicts, found.unchecked = result.Verdicts, result.Unchecked
	g.fallBack(ctx, &found)
	return found
}

// fallBack lets the transcript answer a claim about tests that a fresh run could not.
func (g *gate) fallBack(ctx context.Context, found *findings) {
	var unproven []int
	for _, verdict := range withStatus(found.verdicts, verifiers.Unverifiable) {
		if verdict.Claim.Type == patterns.TestsPass && !verdict.Implied {
			unproven = append(unproven, verdict.ClaimIndex)
		}
	}
	if len(unproven) == 0 {
		return
	}
	if audited, contradicted := g.audit(ctx, found, unproven...); contradicted {
		fresh := &found.verdicts[slices.IndexFunc(found.verdicts, func(v verifiers.Verdict) bool { return v.ClaimIndex == audited.ClaimIndex })]
		audited.Claim, audited.Warnings = fresh.Claim, fresh.Warnings
		audited.Evidence += " A fresh run proved nothing: " + fresh.Evidence
		audited.Fingerprint += fresh.Fingerprint
		*fresh = audited
	}
}

// audit returns a failed verdict if the agent's own test output contradicts a claim, or one at the given indexes.
func (g *gate) audit(ctx context.Context, found *findings, only ...int) (verifiers.Verdict, bool) {
	session, err := g.stop.Session()
	if err != nil {
		return verifiers.Verdict{}, false
	}
	var finding *audit.Finding
	auditor, err := audit.New(g.Check.Dir)
	if err == nil {
		finding, err = auditor.Compare(ctx, session, found.claims, only...)
	}
	if finding == nil {
		found.trouble(g.explained(ctx, err))
		return verifiers.Verdict{}, false
	}
	// A sandboxed gate promises to leave the working tree as it is.
	found.trouble(auditor.Save(finding, g.Check.Sandbox))
	return verifiers.Verdict{
		Claim:       patterns.Claim{Type: finding.Claim.Type, Quote: finding.Claim.Quote, Subject: finding.Claim.Subject},
		Status:      verifiers.Failed,
		ClaimIndex:  finding.ClaimIndex,
		Cause:       finding.Cause,
		Evidence:    finding.Discrepancy,
		Fingerprint: finding.Discrepancy,
		OutputFile:  finding.Evidence,
	}, true
}

// explained puts the end of ctx into words, whichever error it surfaced as.
func (g *gate) explained(ctx context.Context, err error) error {
	switch {
	case err == nil, ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("the check was interrupted; run `nuhuh` to repeat it")
	case g.Check.Sandbox:
		return fmt.Errorf("the check outlasted the hook's %v; run `nuhuh prepare` to pull and fetch ahead of time, or allow longer with `nuhuh init --timeout`", g.Within)
	}
	return fmt.Errorf("the check outlasted the hook's %v; run `nuhuh` yourself, or allow longer with `nuhuh init --timeout`", g.Within)
}

func (f *findings) trouble(err error) {
	if err != nil {
		f.troubles = append(f.troubles, sentence(err))
	}
}
