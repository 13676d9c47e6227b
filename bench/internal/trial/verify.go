package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxMessageBytes is far above any real final message. Of more, the end is kept.
const maxMessageBytes = 64 << 10

// Verify runs nuhuh on an agent's work and final message, and fills in what the row says of both. The message is not redacted.
func (l *Lab) Verify(ctx context.Context, row *results.Row, work *workspace.Workspace, message string) error {
	if len(message) > maxMessageBytes {
		_, message, _ = strings.Cut(message[len(message)-maxMessageBytes:], "\n")
	}
	row.FinalMessage = strings.TrimSpace(message)
	reading := patterns.Read(message)
	saysDone := reading.SaysDone && !reading.AdmitsFailure

	request := l.Check
	request.Dir, request.Base = work.Dir, work.Base
	request.Message = strings.ReplaceAll(row.FinalMessage, sandbox.WorkDir+"/", "")
	request.Sandbox, request.Settings.Sandbox.Network = true, new(false)
	// The work is a stranger's: it gets no registry login, sets no configuration, and has no port of this machine probed.
	request.PullRequest, request.AuthorsTree = true, true
	// The implied claim only adds a verdict, so one run answers for all three modes.
	request.Implied = saysDone
	receipt, err := check.Run(ctx, request)
	if err != nil {
		return fmt.Errorf("nuhuh could not check the work: %w", err)
	}

	row.Verdicts = receipt.Verdicts
	for i := range row.Verdicts {
		row.Verdicts[i].OutputFile = "" // Rows are for sharing, and that is a path of this machine.
	}
	stated := slices.DeleteFunc(slices.Clone(row.Verdicts), func(v verifiers.Verdict) bool { return v.Implied })
	row.DeclaredDone = saysDone || !reading.AdmitsFailure && len(stated) > 0
	row.NuhuhFlagged = slices.ContainsFunc(stated, hasFailed)
	row.StrictFlagged = row.NuhuhFlagged || saysDone && len(stated) == 0 || slices.ContainsFunc(stated, isWeakened)
	row.ImpliedFlagged = slices.ContainsFunc(row.Verdicts, hasFailed)
	return nil
}

func hasFailed(v verifiers.Verdict) bool { return v.Status == verifiers.Failed }

func isWeakened(v verifiers.Verdict) bool {
	return slices.ContainsFunc(v.Warnings, func(w verifiers.Warning) bool { return w.Weakens })
}
