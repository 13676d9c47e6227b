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
	"sync/atomic"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
)

// cleanUp is how long a check that ran out of time gets to remove its processes and containers.
const cleanUp = 20 * time.Second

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
	// Shared is set when the project's committed hook is calling, and OnlyIn is the one project in which this hook acts.
	Shared bool
	OnlyIn string
	// Version is nuhuh's own.
	Version string
	// Within is the time for the whole check. The client must allow a little longer.
	Within time.Duration
}

// Unchecked is the answer when nuhuh could not do its job.
func Unchecked(err error) agent.Answer {
	return agent.Answer{SystemMessage: inert(sentence(unchecked(err)))}
}

func unchecked(err error) error { return fmt.Errorf("nothing was checked: %w", err) }

func sentence(err error) string { return "nuhuh: " + redact.New().Line(err.Error(), 1000) }

// Run answers the payload in input. It also returns the client that sent it, or nil.
func Run(ctx context.Context, input io.Reader, options Options) (agent.Answer, *agent.Client) {
	g := &gate{Options: options, started: time.Now()}
	// Runs end first, so that what they showed can still be judged and saved.
	grace := min(cleanUp, 4*options.Within) / 2
	g.Check.Deadline = g.started.Add(options.Within)
	ctx, cancel := context.WithTimeout(ctx, options.Within+grace)
	defer cancel()

	var sender atomic.Pointer[agent.Client]
	answered := make(chan agent.Answer, 1)
	go func(g gate) {
		defer func() {
			if cause := recover(); cause != nil {
				answered <- Unchecked(fmt.Errorf("internal error (%v); please report it", cause))
			}
		}()
		var err error
		if g.stop, err = clients.All().ReadStop(input, g.Client); err != nil {
			g.passOver(ctx, sentence(unchecked(err)))
			answered <- Unchecked(err)
			return
		}
		sender.Store(g.stop.Client)
		answered <- g.answer(ctx)
	}(*g)
	select {
	case answer := <-answered:
		return answer, sender.Load()
	case <-ctx.Done():
	}
	select {
	case answer := <-answered:
		return answer, sender.Load()
	case <-time.After(grace):
		return Unchecked(g.explained(ctx, ctx.Err())), sender.Load()
	}
}

type gate struct {
	Options
	started time.Time
	stop    *agent.Stop
}

func (g *gate) answer(ctx context.Context) agent.Answer {
	if g.Check.Dir == "" && g.stop.Client != nil {
		g.Check.Dir = g.stop.ProjectDir()
	}
	switch {
	case g.OnlyIn != "" && g.OnlyIn != hooks.Scope(cmp.Or(g.Check.Dir, ".")):
		return agent.Answer{}
	case g.stop.Aside != "":
		g.passOver(ctx, g.stop.Aside)
		return agent.Answer{}
	case g.stop.Early:
		if err := keepMessage(g.stop); err != nil {
			g.passOver(ctx, sentence(err))
		}
		return agent.Answer{}
	}
	isMine, done := g.takeStop(ctx)
	if !isMine {
		return agent.Answer{}
	}
	defer done()
	defer recallMessage(g.stop)()

	found, d := g.judge(ctx)
	// With nothing checked, a log that cannot be written is not worth a message on every stop.
	if err := g.log(ctx, found, d); err != nil && len(found.verdicts) > 0 && len(found.troubles) == 0 {
		found.trouble(fmt.Errorf("the decision was not logged (%w); make ~/.nuhuh writable", err))
	}

	told := found.troubles
	for _, warning := range found.warnings {
		told = append(told, "nuhuh: warning: "+redact.Plain(warning.Text))
	}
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
	if found.reading = reading; err != nil || !g.mayAsk(reading, past) || g.stop.Planning() {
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
	found = g.examine(ctx, reading, past)
	if d = decide(found, past, found.strict); len(d.next.Pending) > 0 {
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
