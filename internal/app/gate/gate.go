// Package gate is the stop hook: it answers a client's "may the agent stop?".
//
// The payload gives the message (package agent), and the turn so far adds the claims
// that it dropped (turn.go). Those are checked (examine.go), the result is
// weighed (decide.go), and the answer is worded (words.go) and logged.
//
// Nothing here fails. What goes wrong lets the agent stop, and tells the user.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const (
	// cleanUp is how long a check that ran out of time gets to remove its processes and containers.
	cleanUp = 20 * time.Second
	logWait = 2 * time.Second
)

// Options say how a stop is judged.
type Options struct {
	// Client is told from the payload if it is nil.
	Client *agent.Client
	// Check is how claims are verified. The payload supplies the message and session, and Dir if that is "".
	Check check.Request
	// Audit uses the transcript check alone.
	Audit bool
	// Strict also bounces a bare "Done" and a weakened suite.
	Strict bool
	// AlwaysReceipt shows the user a green receipt too.
	AlwaysReceipt bool
	// Within is the time for the whole check. The client must allow a little longer.
	Within time.Duration
}

// Unchecked is the answer when nuhuh could not do its job.
func Unchecked(err error) agent.Answer {
	return agent.Answer{SystemMessage: inert(sentence(unchecked(err)))}
}

func unchecked(err error) error { return fmt.Errorf("nothing was checked: %w", err) }

func sentence(err error) string { return "nuhuh: " + redact.New().Line(err.Error(), 1000) }

// Run answers the payload in input.
func Run(ctx context.Context, input io.Reader, options Options) agent.Answer {
	g := &gate{Options: options, started: time.Now()}
	// Runs end first, so that what they showed can still be judged and saved.
	grace := min(cleanUp, 4*options.Within) / 2
	g.Check.Deadline = g.started.Add(options.Within)
	ctx, cancel := context.WithTimeout(ctx, options.Within+grace)
	defer cancel()

	answered := make(chan agent.Answer, 1)
	go func(g gate) {
		defer func() {
			if cause := recover(); cause != nil {
				answered <- Unchecked(fmt.Errorf("internal error (%v); please report it", cause))
			}
		}()
		answered <- g.answer(ctx, input)
	}(*g)
	select {
	case answer := <-answered:
		return answer
	case <-ctx.Done():
	}
	select {
	case answer := <-answered:
		return answer
	case <-time.After(grace):
		return Unchecked(g.explained(ctx, ctx.Err()))
	}
}

type gate struct {
	Options
	started time.Time
	stop    *agent.Stop
}

func (g *gate) answer(ctx context.Context, input io.Reader) agent.Answer {
	go patterns.Read("Done.") // compiles the rules while the payload and the settings are read
	var err error
	if g.stop, err = clients.All().ReadStop(input, g.Client); err != nil {
		return Unchecked(err)
	} else if g.stop == nil {
		return agent.Answer{}
	}
	if g.Check.Dir == "" {
		g.Check.Dir = g.stop.ProjectDir()
	}
	found, d := g.judge(ctx)
	// With nothing checked, a log that cannot be written is not worth a message on every stop.
	if err := g.log(ctx, found, d); err != nil && len(found.verdicts) > 0 && len(found.troubles) == 0 {
		found.trouble(fmt.Errorf("the decision was not logged (%w); make ~/.nuhuh writable", err))
	}

	told := found.troubles
	switch {
	case d.reason != "":
		return agent.Answer{Decision: "block", Reason: d.reason, SystemMessage: inert(strings.Join(told, "\n"))}
	case d.ended != "":
		told = append(told, "nuhuh: "+d.ended+", so the agent may stop; the work is not as it says.", receiptText(found))
	case slices.ContainsFunc(found.verdicts, worthTelling), g.AlwaysReceipt && len(found.verdicts) > 0:
		told = append(told, receiptText(found))
	case len(told) == 0:
		return agent.Answer{}
	}
	return agent.Answer{SystemMessage: inert(strings.Join(told, "\n"))}
}

func (g *gate) judge(ctx context.Context) (found findings, d decision) {
	reading, err := g.read(ctx)
	if err != nil {
		found.trouble(unchecked(err))
	}
	memory := memoryOf(g.stop, fmt.Sprint(g.Audit, g.Check.Sandbox, g.Check.Implied))
	past := memory.recall(g.started)
	if err != nil || !g.asks(g.questionFor(reading, past)) || g.stop.Planning() {
		if d = decide(findings{}, past, false); memory.exists() {
			_ = memory.keep(past, d.next) // At worst, a settled claim is checked once more.
		}
		return found, d
	}

	// Two hooks on one stop take turns: their test runs could spoil each other.
	if memory.err == nil {
		if unlock, err := statefile.Lock(ctx, memory.lock); err == nil {
			defer unlock()
			past = memory.recall(g.started)
		}
	}
	defer memory.prune()
	found = g.examine(ctx, g.questionFor(reading, past))
	if d = decide(found, past, g.Strict); len(d.next.Pending) > 0 {
		if redactor, err := check.Redactor(ctx, g.Check.Dir, found.claims); err == nil {
			d.next.Pending = withoutSecrets(d.next.Pending, redactor)
		} else {
			d.next.Pending = nil
		}
	}
	if err := memory.keep(past, d.next); err != nil && d.reason != "" {
		found.trouble(err)
		// Without a count, only the client's word that this is the turn's first stop bounds the loop.
		if g.stop.Active || !g.stop.Client.Stops.TracksTurns {
			d.reason, d.ended, d.next = "", "a bounce could not be counted", past
		}
	}
	return found, d
}

func (g *gate) log(ctx context.Context, found findings, d decision) error {
	entry := gatelog.Entry{
		SessionID: g.stop.SessionID, Cwd: g.Check.Dir, Action: gatelog.Allow, Bounces: d.next.Bounces,
		Note: cmp.Or(d.ended, strings.Join(found.troubles, " ")),
	}
	if d.reason != "" {
		entry.Action = gatelog.Block
		if len(withStatus(found.verdicts, verifiers.Failed)) == 0 {
			if entry.Note = d.next.Nudged[len(d.next.Nudged)-1]; entry.Note != nudgeEvaded {
				entry.Note = "strict mode: " + entry.Note
			}
		}
	}
	for _, verdict := range found.verdicts {
		entry.Verdicts = append(entry.Verdicts, gatelog.Verdict{Type: string(verdict.Claim.Type), Status: string(verdict.Status), Evidence: verdict.Evidence})
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logWait)
	defer cancel()
	return gatelog.Append(ctx, entry)
}
