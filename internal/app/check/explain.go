package check

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxExplainedLength keeps a quote to one line.
const maxExplainedLength = 120

// Explain returns the rules that fired on a message, with no secret in what they quote.
func Explain(ctx context.Context, dir, message string) (receipt.Explanation, error) {
	shown := receipt.Explanation{Claims: []receipt.ExplainedClaim{}, Unclaimed: []receipt.Unclaimed{}}
	settings, err := currentSettings(dir)
	if err == nil {
		_, err = read(message, settings.Extras()) // for its limits
	}
	if err != nil {
		return shown, err
	}
	all := patterns.Explain(message, settings.Extras()...)
	claims := make([]patterns.Claim, len(all))
	for i, each := range all {
		claims[i] = each.Claim
	}
	work, err := verifiers.OpenWork(ctx, dir, verifiers.Start{})
	if err != nil {
		return shown, err
	}
	defer work.Close()
	redactor := work.Redactor(ctx, claims)
	for i, claim := range verifiers.Redacted(ctx, work, claims) {
		rules := all[i].Rules
		for j, rule := range rules {
			rules[j].On = redactor.Line(rule.On, maxExplainedLength)
			for _, own := range settings.Patterns {
				if rule.File == "" && own.Match.String() == rule.Rule {
					rules[j].File, rules[j].Line = own.File, own.Line
				}
			}
		}
		if claim.Type == "" {
			shown.Unclaimed = append(shown.Unclaimed, receipt.Unclaimed{Quote: claim.Quote, Rules: rules})
		} else {
			shown.Claims = append(shown.Claims, receipt.ExplainedClaim{Claim: claim, Inferred: all[i].Inferred, Rules: rules})
		}
	}
	return shown, nil
}
