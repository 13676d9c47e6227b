package patterns

import (
	"slices"
	"strings"
)

// maxCues is far above what one report says of its code.
const maxCues = 200

// cues are what a message says of its code as a whole. They are no claims, but say which warnings apply.
type cues struct {
	implemented, wired []string
	// stubbed is set when the message owns up to a stub.
	stubbed bool
}

func (c *cues) read(s *sentence) {
	note := func(sentences *[]string) {
		text := s.passage[s.tokens[s.own].start:s.tokens[len(s.tokens)-1].end]
		if len(*sentences) < maxCues && !slices.Contains(*sentences, text) {
			*sentences = append(*sentences, strings.Clone(text))
		}
	}
	s.read(builtSection, func(_ int, said reading) {
		switch {
		case said.asserts(implemented):
			note(&c.implemented)
		case said.asserts(wired):
			note(&c.wired)
		case said.outcome == stubbed, said.outcome == implemented && said.mood == denied:
			c.stubbed = true
		}
	})
}

// addTo takes code that is said to be added as said to be implemented.
func (c *cues) addTo(r Reading) Reading {
	if r.Wired = c.wired; c.stubbed {
		return r
	}
	r.Implemented = c.implemented
	for _, claim := range r.Claims {
		if claim.Type == CodeAdded && !claim.Mentioned && !claim.Bare && len(r.Implemented) < maxCues && !slices.Contains(r.Implemented, claim.Quote) {
			r.Implemented = append(r.Implemented, claim.Quote)
		}
	}
	return r
}
