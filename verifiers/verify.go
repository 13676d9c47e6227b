// Package verifiers checks claims against reality.
//
// A Work is read once, before anything runs. Claims about files, git, env keys
// and endpoints are answered from it. Claims about commands are gathered into
// one job for each project, and a red run is weighed against the base before
// the work is blamed for it.
package verifiers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// ErrTooManyClaims refuses a message that makes more than patterns.MaxClaims.
var ErrTooManyClaims = errors.New("the message makes over 5,000 claims; pass only the agent's final message")

// verifier holds what the checks of one message share.
type verifier struct {
	work    *Work
	options Options
	claims  []patterns.Claim

	redactor redact.Redactor
	search   *wordSearch
	connect  func() (Engine, error)
	base     baseCheckout
}

func newVerifier(ctx context.Context, work *Work, claims []patterns.Claim, options Options) *verifier {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	return &verifier{
		work: work, options: options, claims: claims,
		redactor: work.redactor(claims, work.envFiles()),
		search:   newWordSearch(work, claims),
		connect:  sync.OnceValues(func() (Engine, error) { return options.Sandbox.Connect(ctx) }),
	}
}

// Verify returns the verdicts in the order of the claims, with the implied one last. A claim that only repeats another gets none.
// An error means that nuhuh could not do its job, and says nothing about the work.
func Verify(ctx context.Context, work *Work, claims []patterns.Claim, options Options) ([]Verdict, error) {
	if len(claims) > patterns.MaxClaims {
		return nil, ErrTooManyClaims
	}
	if err := work.survey(ctx); err != nil {
		return nil, err
	}
	v := newVerifier(ctx, work, claims, options)
	defer v.base.remove()

	// Commands go last: on the host they may rewrite the files that the other claims are about.
	verdicts := make([]Verdict, len(claims))
	var requests []*request
	for i, claim := range claims {
		if check, runs := checkFor(claim.Type); runs {
			requests = append(requests, &request{claim: claim, check: check, slot: i})
			continue
		}
		verdict, err := v.inspect(ctx, claim)
		if err != nil {
			return nil, err
		}
		verdict.Claim = claim
		verdicts[i] = verdict
	}
	if implied := v.impliedRequest(); implied != nil {
		implied.slot = len(verdicts)
		requests, verdicts = append(requests, implied), append(verdicts, Verdict{})
	}
	if err := v.answer(ctx, requests, verdicts); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	verdicts = slices.DeleteFunc(verdicts, func(verdict Verdict) bool { return verdict.Status == "" })
	for i := range verdicts {
		v.scrub(&verdicts[i])
	}
	return verdicts, nil
}

// inspect answers a claim that needs no command.
func (v *verifier) inspect(ctx context.Context, claim patterns.Claim) (Verdict, error) {
	switch claim.Type {
	case patterns.FileCreated:
		return v.fileCreated(ctx, claim), nil
	case patterns.FileModified:
		return v.fileModified(ctx, claim)
	case patterns.FileGone:
		return v.fileGone(claim), nil
	case patterns.TextAbsent:
		return v.textAbsent(ctx, claim)
	case patterns.EnvSet:
		return v.envSet(ctx, claim), nil
	case patterns.GitCommitted:
		return v.committed(ctx, claim)
	case patterns.GitPushed:
		return v.pushed(ctx, claim)
	case patterns.EndpointWorks:
		if v.options.Foreign {
			return unverifiable("%s is on the author's machine; cover it with a test", claim.Subject), nil
		}
		return probe(ctx, claim, systemDialer()), nil
	}
	return unverifiable("nuhuh has no check for claims of type %q", claim.Type), nil
}
