package check

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

func TestReadRefusesAMessageThatWasNotReadToItsEnd(t *testing.T) {
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	var message strings.Builder
	for i := range patterns.MaxClaims {
		fmt.Fprintf(&message, "- Added `f%d.go`\n", i)
	}
	if reading, err := Read(t.TempDir(), message.String()); err != nil || len(reading.Claims) != patterns.MaxClaims {
		t.Errorf("at the cap: got %d claims and %v", len(reading.Claims), err)
	}
	if _, err := Read(t.TempDir(), message.String()+"- All tests pass\n"); !errors.Is(err, verifiers.ErrTooManyClaims) {
		t.Errorf("past the cap: got %v", err)
	}
}
