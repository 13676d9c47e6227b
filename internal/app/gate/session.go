package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
)

// note is a small file under ~/.nuhuh/turns, about one agent. To lose one costs a check at most.
type note[T any] string

func noteOf[T any](s *agent.Stop, kind string) note[T] {
	path, _ := statefile.Path("turns", statefile.Name(s.Speaker())+"."+kind)
	return note[T](path)
}

func (n note[T]) read() (value T) {
	data, _ := os.ReadFile(string(n))
	_ = json.Unmarshal(data, &value)
	return value
}

func (n note[T]) write(value T) error {
	data, err := json.Marshal(value)
	if err != nil || n == "" {
		return err
	}
	return statefile.Write(string(n), data, 0o600)
}

// history is what outlasts a turn.
type history struct {
	// Code is the state of the session's code when its tests last ran.
	Code string `json:"code"`
	// Told has what the user hears once a session.
	Told []string `json:"told"`
}

// isNew reports whether the user has yet to hear of something, and takes them to have now.
func (h *history) isNew(what string) bool {
	if slices.Contains(h.Told, what) {
		return false
	}
	h.Told = append(h.Told, what)
	return true
}

// earlyMessage is one that came ahead of its stop.
type earlyMessage struct {
	Text string `json:"text"`
}

func keepMessage(s *agent.Stop) error {
	kept := noteOf[*earlyMessage](s, "message")
	statefile.Prune(filepath.Dir(string(kept)), stateMaxAge, statesKept)
	if err := kept.write(&earlyMessage{*s.Said}); err != nil {
		return fmt.Errorf("the agent's message cannot be kept for its stop (%w); make ~/.nuhuh writable", err)
	}
	return nil
}

// recallMessage gives the stop such a message. It is stored as it came, so the caller has it removed.
func recallMessage(s *agent.Stop) (remove func()) {
	if !s.Client.Stops.SendsEarly {
		return func() {}
	}
	kept := noteOf[*earlyMessage](s, "message")
	if early := kept.read(); early != nil {
		s.Said = &early.Text
	}
	return func() { os.Remove(string(kept)) }
}

const (
	// headStart is how long the shared hook waits for the private one, whose mode the user chose.
	headStart = time.Second
	// nextHook is how soon after one hook's answer a client starts the next.
	nextHook = 10 * time.Second
)

// taking says which of a project's two hooks checks a stop.
type taking struct {
	Payload string `json:"payload"`
	Shared  bool   `json:"shared"`
	// Until is when the other hook would come too late for this to be the same stop.
	Until time.Time `json:"until"`
	// Seen is set once the other has come.
	Seen bool `json:"seen"`
}

// takeStop has a shared and a private hook check a stop once between them. Whatever goes wrong, one of them does.
func (g *gate) takeStop(ctx context.Context) (isMine bool, done func()) {
	done = func() {}
	if g.Audit || !hooks.HasShared(g.stop.Client, g.Check.Dir) || !hooks.HasPrivate(g.stop.Client, g.Check.Dir) {
		return true, done
	}
	file := noteOf[taking](g.stop, "stop")
	if file == "" {
		return true, done
	}
	mine := taking{Payload: statefile.Name(string(g.stop.Payload)), Shared: g.Shared, Until: g.Check.Deadline}
	isOthers := func(t taking) bool {
		return t.Payload == mine.Payload && t.Shared != g.Shared && !t.Seen && time.Now().Before(t.Until)
	}
	for g.Shared && time.Since(g.started) < headStart && !isOthers(file.read()) {
		time.Sleep(10 * time.Millisecond)
	}
	update := func(change func(taking) taking) error {
		unlock, err := statefile.Lock(ctx, string(file)+"-lock")
		if err != nil {
			return err
		}
		defer unlock()
		return file.write(change(file.read()))
	}
	err := update(func(t taking) taking {
		if isMine = !isOthers(t); isMine {
			return mine
		}
		t.Seen = true
		return t
	})
	return isMine || err != nil, func() {
		_ = update(func(t taking) taking {
			t.Until = time.Now().Add(nextHook)
			return t
		})
	}
}
