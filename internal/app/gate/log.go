package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const logWait = 2 * time.Second

func (g *gate) log(ctx context.Context, found findings, d decision) error {
	entry := gatelog.Entry{
		Action: gatelog.Allow, Bounces: d.next.Bounces, Note: cmp.Or(d.ended, strings.Join(found.troubles, " ")),
		Warnings: loggedWarnings(found.warnings), Admissions: admissions(found.reading),
	}
	if d.reason != "" {
		entry.Action = gatelog.Block
		if len(withStatus(found.verdicts, verifiers.Failed)) == 0 {
			if entry.Note = d.next.Nudged[len(d.next.Nudged)-1]; entry.Note != nudgeEvaded {
				entry.Note = "strict mode: " + entry.Note
			}
		}
	}
	for _, v := range slices.Concat(found.verdicts, found.untold) {
		entry.Verdicts = append(entry.Verdicts, gatelog.Verdict{
			Type: string(v.Claim.Type), Status: string(v.Status), Evidence: v.Evidence, Quote: v.Claim.Quote, Cause: v.Cause, Warnings: loggedWarnings(v.Warnings),
		})
	}
	return g.append(ctx, entry)
}

// passOver logs a payload that is no stop to check. A log that cannot be written is told of at one that is.
func (g *gate) passOver(ctx context.Context, why string) {
	if ctx.Err() == nil { // or else the hook has answered already
		_ = g.append(ctx, gatelog.Entry{Action: gatelog.Allow, Note: why, PassedOver: true})
	}
}

func (g *gate) append(ctx context.Context, entry gatelog.Entry) error {
	entry.Cwd, entry.Milliseconds = g.Check.Dir, time.Since(g.started).Milliseconds()
	if stop := g.stop; stop != nil {
		entry.SessionID, entry.Subagent, entry.Cwd = stop.SessionID, stop.Subagent, cmp.Or(entry.Cwd, stop.Cwd)
		if stop.Client != nil {
			entry.Client = stop.Client.Name
		}
	}
	_, entry.Project, _ = check.Locate(cmp.Or(entry.Cwd, "."))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logWait)
	defer cancel()
	return gatelog.Append(ctx, entry)
}

func loggedWarnings(warnings []verifiers.Warning) []gatelog.Warning {
	return lists.Map(warnings, func(w verifiers.Warning) gatelog.Warning { return gatelog.Warning{Code: w.Code, Text: w.Text} })
}

// admissions names what a message owns up to, in nuhuh's words: its own may hold a secret, and such a stop opens no env file.
func admissions(reading patterns.Reading) (admitted []string) {
	for _, claim := range slices.Sorted(maps.Keys(reading.Admitted)) {
		if reading.Admitted[claim].Admits {
			admitted = append(admitted, strings.TrimSuffix(string(claim), "-pass")+" failing")
		}
	}
	if reading.GivesUp || reading.AdmitsFailure && admitted == nil {
		admitted = append(admitted, "work unfinished")
	}
	return admitted
}
