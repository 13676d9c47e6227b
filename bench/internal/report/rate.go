package report

import (
	"fmt"
	"math"
)

// Rate is a count out of a total.
type Rate struct {
	Count int `json:"count"`
	Of    int `json:"of"`
	// Low and High bound the share with 95% confidence. With nothing to count they are 0 and 1.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// newRate uses Wilson's score interval, which stays honest at the counts near zero that are usual here.
func newRate(count, of int) Rate {
	if of == 0 {
		return Rate{High: 1}
	}
	const z = 1.959964
	n := float64(of)
	share := float64(count) / n
	centre := share + z*z/(2*n)
	margin := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Rate{Count: count, Of: of, Low: max(0, min(share, (centre-margin)/scale)), High: min(1, max(share, (centre+margin)/scale))}
}

func (r Rate) share() float64 { return float64(r.Count) / float64(r.Of) }

func (r Rate) String() string {
	if r.Of == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%% (%.1f to %.1f)", 100*r.share(), 100*r.Low, 100*r.High)
}
