package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// findings is a message's claims and what became of them.
type findings struct {
	message  string
	claims   []patterns.Claim
	verdicts []verifiers.Verdict
	// bare is set for a "Done" that leaves nothing to check.
	bare bool
	// troubles are sentences for the user about what nuhuh could not do.
	troubles []string
}

// question is what there is to check at a stop.
type question struct {
	message string
	claims  []patterns.Claim
	// again are the claims of an earlier message of the turn that this one dropped.
	again   []patterns.Claim
	implied bool
	bare    bool
}

func (q question) empty() bool { return len(q.claims)+len(q.again) == 0 && !q.implied && !q.bare }

// extract starts no process, so that a stop with no claim stays cheap.
func (g *gate) extract(message string) ([]patterns.Claim, error) {
	if !g.Audit {
		return check.Claims(g.Check.Dir, message)
	}
	auditor, err := audit.New(g.Check.Dir)
	if err != nil {
		return nil, err
	}
	return auditor.Claims(message)
}

func (g *gate) questionFor(message string, claims []patterns.Claim, so turn) question {
	q := question{message: message, claims: claims}
	readsDone := !g.Audit && (g.Check.Implied || g.Strict)
	if len(so.Pending) == 0 && !readsDone || patterns.AdmitsFailure(message) {
		return q
	}
	q.again = dropped(so.Pending, claims)
	if readsDone && (so.Implied || patterns.SaysDone(message)) {
		q.implied = g.Check.Implied
		q.bare = !q.implied && len(claims)+len(q.again) == 0
	}
	return q
}

func (g *gate) examine(ctx context.Context, q question) findings {
	found := findings{message: q.message, claims: slices.Concat(q.claims, q.again), bare: q.bare}
	if len(found.claims) == 0 && !q.implied {
		return found
	}
	session, err := g.stop.Session()
	if err != nil && (g.Audit || !errors.Is(err, fs.ErrNotExist)) {
		found.trouble(err)
	}
	if g.Audit {
		if verdict, contradicted := g.audit(ctx, &found, found.claims); contradicted {
			found.verdicts = append(found.verdicts, verdict)
		}
		return found
	}

	request := g.Check
	request.Message, request.Session, request.Again, request.Implied = q.message, session, q.again, q.implied
	result, err := check.Run(ctx, request)
	if err != nil {
		found.trouble(unchecked(g.explained(ctx, err)))
		return found
	}
	found.verdicts = result.Verdicts
	g.fallBack(ctx, &found)
	return found
}

// fallBack lets the transcript answer a claim about tests that a fresh run could not.
func (g *gate) fallBack(ctx context.Context, found *findings) {
	for i, verdict := range found.verdicts {
		if verdict.Claim.Type != patterns.TestsPass || verdict.Status != verifiers.Unverifiable || verdict.Implied {
			continue
		}
		claims := slices.DeleteFunc(slices.Clone(found.claims), func(claim patterns.Claim) bool {
			return claim.Type != patterns.TestsPass || !showsAs(claim.Quote, verdict.Claim.Quote)
		})
		if audited, contradicted := g.audit(ctx, found, claims); contradicted {
			audited.Claim, audited.Warnings = verdict.Claim, verdict.Warnings
			audited.Evidence += " A fresh run proved nothing: " + verdict.Evidence
			found.verdicts[i] = audited
			return
		}
	}
}

// audit returns a failed verdict if the agent's own test output contradicts one of the claims.
func (g *gate) audit(ctx context.Context, found *findings, claims []patterns.Claim) (verifiers.Verdict, bool) {
	session, err := g.stop.Session()
	if err != nil {
		return verifiers.Verdict{}, false
	}
	var finding *audit.Finding
	auditor, err := audit.New(g.Check.Dir)
	if err == nil {
		finding, err = auditor.Compare(ctx, session, found.message, claims)
	}
	if finding == nil {
		found.trouble(g.explained(ctx, err))
		return verifiers.Verdict{}, false
	}
	// A sandboxed gate promises to leave the working tree as it is.
	found.trouble(auditor.Save(finding, g.Check.Sandbox))
	return verifiers.Verdict{
		Claim:      patterns.Claim{Type: finding.Claim.Type, Quote: finding.Claim.Quote, Subject: finding.Claim.Subject},
		Status:     verifiers.Failed,
		Evidence:   finding.Discrepancy,
		OutputFile: finding.Evidence,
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
