package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// findings is a message's claims and what became of them.
type findings struct {
	reading patterns.Reading
	// claims are the message's own, then those of an earlier message of the turn that this one dropped.
	claims    []patterns.Claim
	verdicts  []verifiers.Verdict
	unchecked []receipt.Statement
	// untold are verdicts that the user has heard before, and warnings those that have no verdict to stand on.
	untold   []verifiers.Verdict
	warnings []verifiers.Warning
	// bare is set for a "Done" that leaves nothing to check.
	bare, strict bool
	// troubles are sentences for the user about what nuhuh could not do.
	troubles []string
}

func claimsOf(reading patterns.Reading, past turn) []patterns.Claim {
	if reading.GivesUp {
		return reading.Claims
	}
	claims := slices.Concat(reading.Claims, dropped(past.Pending, reading))
	for i, claim := range claims {
		if slices.ContainsFunc(past.Pending, func(old storedClaim) bool { return repeats(claim, old.claim()) }) {
			claims[i] = asStated(claim)
		}
		// A client may record the bounce as a prompt, and a reply that only repeats the report would then pass for talk.
		claims[i].Tentative = claim.Tentative && len(past.Pending) == 0
	}
	return claims
}

func saysDone(reading patterns.Reading, past turn) bool {
	return !reading.GivesUp && (past.Implied || reading.SaysDone)
}

// mayAsk reports whether there can be anything to check. For a bare "Done" that depends on the base's [gate].
func (g *gate) mayAsk(reading patterns.Reading, past turn) bool {
	if g.Audit {
		return slices.ContainsFunc(claimsOf(reading, past), audit.Covers)
	}
	return saysDone(reading, past) || len(claimsOf(reading, past)) > 0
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

func (g *gate) examine(ctx context.Context, reading patterns.Reading, past turn) findings {
	found := findings{reading: reading, claims: claimsOf(reading, past), strict: g.Strict}
	session, err := g.stop.Session()
	if err != nil && (g.Audit || !errors.Is(err, fs.ErrNotExist) && (len(found.claims) > 0 || g.Check.Implied)) {
		found.trouble(err)
	}
	if g.Audit {
		if verdict, contradicted := g.audit(ctx, &found); contradicted {
			found.verdicts = append(found.verdicts, verdict)
		}
		return found
	}
	if err := g.verify(ctx, session, past, &found); err != nil {
		found.trouble(unchecked(g.explained(ctx, err)))
	}
	g.fallBack(ctx, &found)
	return found
}

func (g *gate) verify(ctx context.Context, session *agent.Session, past turn, found *findings) error {
	request := g.Check
	request.Session = session
	project, err := check.Open(ctx, request)
	if err != nil {
		return err
	}
	defer project.Close()
	file := noteOf[history](g.stop, "history")
	known := file.read()
	defer func() { _ = file.write(known) }() // At worst, something is said or run once more.

	modes := project.Gate()
	g.checkSetup(modes, session, &known, found)
	implies, isDone := *cmp.Or(modes.Implied, &g.Check.Implied), saysDone(found.reading, past)
	found.strict = g.Strict || *cmp.Or(modes.Strict, new(false))
	found.bare = found.strict && isDone && !implies && len(found.claims) == 0 && !found.reading.AdmitsFailure

	options, code := project.Options(), ""
	// With no transcript of its own, a subagent's changes cannot be told from its parent's.
	if implies && (g.stop.Subagent == "" || session != nil && session.Subagent) {
		if code, err = project.Work.Code(ctx); err != nil {
			return err
		}
	}
	options.Implied, options.SkipSlow = isDone && code != "" && (code != known.Code || past.Implied), true
	options.Reuse = verifiers.Reuse{Session: g.stop.SessionID, OnHost: !request.Sandbox && session != nil && session.OnlyTalked()}
	asked := found.reading
	// In a session a report with no work is at most a doubt, and hints alone are not worth a look at the tree.
	asked.Work = lists.Filter(asked.Work, func(c patterns.Claim) bool { return c.Hinted && len(found.claims) > 0 })
	if asked.Claims = found.claims; len(asked.Claims) == 0 && !options.Implied {
		asked.Unchecked = nil // It never makes the gate speak.
	}
	found.claims = slices.Concat(asked.Claims, asked.Work)
	result, err := project.Verify(ctx, asked, options)
	found.take(result, code, &known)
	return err
}

// checkSetup tells, once a session, of a nuhuh that is too old for the project and of a hook that the work took out.
func (g *gate) checkSetup(modes config.Gate, session *agent.Session, known *history, found *findings) {
	if modes.Outdates(g.Version) && known.isNew("version") {
		found.trouble(fmt.Errorf("this project asks for version %s or later, and this is %s; upgrade nuhuh", modes.MinVersion, g.Version))
	}
	if session != nil && !session.Started.IsZero() && !hooks.HasShared(g.stop.Client, g.Check.Dir) {
		if path := hooks.RemovedSince(g.stop.Client, g.Check.Dir, session.Started); path != "" && known.isNew(check.HookRemoved) {
			found.warnings = []verifiers.Warning{{Code: check.HookRemoved, Text: "the hook was taken out of " + path + " during the work; `nuhuh init` puts it back"}}
		}
	}
}

// take keeps a check's result, and notes whether the whole suite has now run on this code.
func (f *findings) take(result receipt.Receipt, code string, known *history) {
	for _, verdict := range result.Verdicts {
		// A run that was cut off, or found no engine, has not seen this code.
		if verdict.Claim.Type == patterns.TestsPass && verdict.ExitCode != nil && (verdict.Implied || !f.claims[verdict.ClaimIndex].Run.Subset) {
			known.Code = code
		}
		// A suite that is slow or cannot run is no news at every stop.
		if verdict.Implied && verdict.ExitCode == nil && !known.isNew(verdict.Cause) {
			f.untold = append(f.untold, verdict)
		} else {
			f.verdicts = append(f.verdicts, verdict)
		}
	}
	if f.unchecked = result.Unchecked; len(result.OtherWarnings) > 0 && known.isNew(check.HookRemoved) {
		f.warnings = result.OtherWarnings
	}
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
