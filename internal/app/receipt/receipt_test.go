package receipt

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

func TestOnlyAFailureSetsTheExitCode(t *testing.T) {
	doubtful := []verifiers.Verdict{{Status: verifiers.Unverifiable}, {Status: verifiers.Verified, Warnings: []verifiers.Warning{{}}}}
	if got := New(doubtful); got.ExitCode != 0 || got.Tally() != "1 of 2 claims verified, 1 unverifiable, 1 warning." {
		t.Errorf("got %d, %q", got.ExitCode, got.Tally())
	}
	if got := New(append(doubtful, verifiers.Verdict{Status: verifiers.Failed})); got.ExitCode != 1 {
		t.Errorf("got %d", got.ExitCode)
	}
}

func TestUntrustedTextStaysText(t *testing.T) {
	text := New([]verifiers.Verdict{{
		Claim: patterns.Claim{Quote: "\x1b[2Jdone\n::error::x ##[group]"}, Status: verifiers.Failed, Evidence: "::stop-commands::x",
	}}).Text(false)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "\x1b") {
			t.Errorf("a runner or terminal would obey %q", line)
		}
	}
}
