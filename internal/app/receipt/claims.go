package receipt

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

// WriteClaims lists claims that have been redacted but not checked.
func WriteClaims(w io.Writer, claims []patterns.Claim, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(map[string][]patterns.Claim{"claims": append([]patterns.Claim{}, claims...)})
	}
	if len(claims) == 0 {
		_, err := io.WriteString(w, New(nil).Text(false))
		return err
	}
	for _, claim := range claims {
		heading := string(claim.Type)
		if claim.Subject != "" {
			heading += " " + claim.Subject
		}
		if _, err := fmt.Fprintf(w, "%s\n   %s\n", inert(heading), inert(claim.Quote)); err != nil {
			return err
		}
	}
	return nil
}
