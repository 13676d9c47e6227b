package gate

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const maxPending = 50

// pendingOf returns the claims behind failed verdicts, as they may be stored. A
// verdict's claim is redacted, but has lost the fields that narrow it.
func pendingOf(failed []verifiers.Verdict, claims []patterns.Claim) []storedClaim {
	var pending []storedClaim
	for _, verdict := range failed[:min(len(failed), maxPending)] {
		// A subject that had to be redacted cannot be stored, and so cannot be checked again.
		if verdict.Implied || claims[verdict.ClaimIndex].Subject != verdict.Claim.Subject {
			continue
		}
		claim := claims[verdict.ClaimIndex]
		claim.Quote, claim.Env.Value = verdict.Claim.Quote, ""
		if strings.Contains(claim.Quote, redact.Mark) {
			hidden := func(word string) bool { return !strings.Contains(claim.Quote, word) }
			claim.Run.Scope = slices.DeleteFunc(slices.Clone(claim.Run.Scope), hidden)
			claim.Run.Command = ""
		}
		pending = append(pending, store(claim))
	}
	return pending
}

// asStated keeps what the first check settled. A label fails only on the strength of the
// files and names that are listed with it, and those are not there the next time.
func asStated(claim patterns.Claim) patterns.Claim {
	if claim.Type == patterns.FileCreated || claim.Type == patterns.FileModified || claim.Type == patterns.CodeAdded {
		claim.Inferred, claim.Hinted, claim.List = false, false, 0
	}
	return claim
}

// withoutSecrets looks at what narrows each claim, which may come from another sentence than its redacted quote.
// A claim that cannot be stored with its limits is left out, as without them it would say more than the agent did.
func withoutSecrets(pending []storedClaim, redactor verifiers.Redactor) []storedClaim {
	secret := func(text string) bool { return redactor.Text(text) != text }
	for i := range pending {
		if secret(pending[i].Run.Command) {
			pending[i].Run.Command = ""
		}
	}
	return slices.DeleteFunc(pending, func(c storedClaim) bool {
		return slices.ContainsFunc(slices.Concat(c.Run.Scope, c.Run.AdmittedNames, c.Tests.Names, c.Within, []string{c.Code.Value, c.Env.File, c.Endpoint.Body, c.Git.Branch, c.Git.Remote}), secret)
	})
}

// dropped returns the pending claims that a new message does not make again in full, less what it now admits.
func dropped(pending []storedClaim, reading patterns.Reading) []patterns.Claim {
	var missing []patterns.Claim
	for _, stored := range pending {
		old := stored.claim()
		if admitted := reading.Admitted[old.Type]; admitted.Admits {
			// Only tests can be admitted one by one. An answer to a bounce means the red test, unless it says that all is done.
			coversAll := admitted.AdmittedCount == 0 && admitted.AdmittedNames == nil
			if admitted.OnlyNamed {
				coversAll = !reading.SaysDone
			}
			if old.Type != patterns.TestsPass || coversAll {
				continue
			}
			old.Run.Passed, old.Run.Admits, old.Run.OnlyNamed = 0, true, admitted.OnlyNamed
			old.Run.AdmittedCount, old.Run.AdmittedNames = admitted.AdmittedCount, admitted.AdmittedNames
		}
		isAdmitted := old.Type == patterns.FailurePreexisting && reading.Admitted[patterns.TestsPass].Admits
		if !isAdmitted && !slices.ContainsFunc(reading.Claims, func(claim patterns.Claim) bool { return repeats(claim, old) || takesBack(claim, old) }) {
			missing = append(missing, old)
		}
	}
	return missing
}

func repeats(claim, old patterns.Claim) bool {
	return claim.Type == old.Type && claim.Subject == old.Subject && (old.Run.Subset || !claim.Run.Subset)
}

// takesBack reports whether a claim owns that a file was left alone after all.
func takesBack(claim, old patterns.Claim) bool {
	return claim.Type == patterns.FileUnchanged && old.Type == patterns.FileModified && claim.Subject == old.Subject
}
