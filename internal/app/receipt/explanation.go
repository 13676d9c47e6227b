package receipt

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

// Explanation is the answer of `claims --explain`. All in it has been redacted.
type Explanation struct {
	Claims    []ExplainedClaim `json:"claims"`
	Unclaimed []Unclaimed      `json:"unclaimed"`
}

// ExplainedClaim is a claim with the rules that made it.
type ExplainedClaim struct {
	patterns.Claim
	Inferred bool              `json:"inferred"`
	Rules    []patterns.Firing `json:"rules"`
}

// Unclaimed is a passage that rules matched without making a claim.
type Unclaimed struct {
	Quote string            `json:"quote"`
	Rules []patterns.Firing `json:"rules"`
}

// Text gives each rule a line that starts with its place, as editors read it.
func (e Explanation) Text() string {
	var text strings.Builder
	entry := func(title, quote string, rules []patterns.Firing) {
		fmt.Fprintf(&text, "%s\n   %s\n", inert(title), inert(quote))
		for _, rule := range rules {
			line := fmt.Sprintf("%s:%d: %s   (on %q, %s", rule.File, rule.Line, rule.Rule, rule.On, rule.Silenced)
			fmt.Fprintf(&text, "   %s)\n", inert(strings.TrimSuffix(line, ", ")))
		}
	}
	for _, claim := range e.Claims {
		how := " (stated)"
		if claim.Inferred {
			how = " (inferred)"
		}
		entry(strings.TrimSuffix(string(claim.Type)+" "+claim.Subject, " ")+how, claim.Quote, claim.Rules)
	}
	for _, other := range e.Unclaimed {
		entry("no claim", other.Quote, other.Rules)
	}
	return cmp.Or(text.String(), "No rule fired.\n")
}
