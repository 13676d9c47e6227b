package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const (
	stateVersion = 1
	stateMaxAge  = 24 * time.Hour
	statesKept   = 500
)

// turn is what the gate remembers between the stops of one turn.
type turn struct {
	Bounces int `json:"bounces"`
	// Failure identifies the failure at the last stop, if there was one.
	Failure string `json:"failure,omitempty"`
	// Pending are the claims that the agent was last sent back for.
	Pending []storedClaim `json:"pending,omitempty"`
	// Nudged lists the bounces that come once a turn and are spent.
	Nudged []string `json:"nudged,omitempty"`
	// Implied is set while the agent is sent back for a claim that it did not spell out.
	Implied bool `json:"implied,omitempty"`
	Blocked bool `json:"blocked"`
	// Red is set once the agent has been sent back for red tests.
	Red *redTests `json:"red,omitempty"`
}

// state is a file under ~/.nuhuh/turns: a session's last stop, and its turn before and after.
type state struct {
	Version  int       `json:"version"`
	Answered time.Time `json:"answered"`
	// TurnID, Payload and Response are hashes.
	TurnID         string `json:"turnId"`
	Payload        string `json:"payload"`
	Response       string `json:"response,omitempty"`
	ResponseLength int    `json:"responseLength,omitempty"`
	Before         turn   `json:"before"`
	After          turn   `json:"after"`
}

// memory is the place of one session's state. The session's ID is only ever hashed.
type memory struct {
	stop       *agent.Stop
	file, lock string
	err        error
}

// memoryOf keeps a count for each mode, since a global and a project hook may differ.
func memoryOf(s *agent.Stop, mode string) memory {
	session := s.Speaker()
	folder, err := statefile.Path("turns")
	return memory{s, filepath.Join(folder, statefile.Name(session, mode)+".json"), filepath.Join(folder, statefile.Name(session)+".lock"), err}
}

// recall returns the turn so far, for a gate that started at the given time.
func (m memory) recall(started time.Time) turn {
	if m.err != nil {
		return turn{}
	}
	var last state
	data, err := os.ReadFile(m.file)
	switch {
	case err != nil, json.Unmarshal(textfile.Decode(data), &last) != nil, last.Version != stateVersion, time.Since(last.Answered) > stateMaxAge:
		return turn{}
	case last.Payload == statefile.Name(string(m.stop.Payload)) && started.Before(last.Answered) && time.Now().After(last.Answered):
		// A second hook has answered this very stop, which must not count twice.
		return last.Before
	case continues(m.stop, last):
		return last.After
	}
	return turn{}
}

func turnID(s *agent.Stop) string { return statefile.Name(s.PromptID, s.TurnID, s.Prompt) }

// continues reports whether the stop belongs to the same turn as the last one.
func continues(s *agent.Stop, last state) bool {
	switch {
	case s.Active:
		return true
	case s.Client.Stops.TracksTurns:
		return s.PromptID+s.TurnID != "" && turnID(s) == last.TurnID
	case turnID(s) != last.TurnID:
		return false
	}
	// The prompt stands in for the turn's ID, and a user may well type the same prompt twice.
	grown := s.Response != nil && last.ResponseLength > 0 && len(*s.Response) > last.ResponseLength &&
		statefile.Name((*s.Response)[:last.ResponseLength]) == last.Response
	return last.After.Blocked || grown
}

func (m memory) keep(before, after turn) error {
	current := state{
		Version: stateVersion, Answered: time.Now(), TurnID: turnID(m.stop), Payload: statefile.Name(string(m.stop.Payload)),
		Before: before, After: after,
	}
	if response := m.stop.Response; response != nil {
		current.Response, current.ResponseLength = statefile.Name(*response), len(*response)
	}
	data, err := json.Marshal(current)
	if m.err != nil {
		err = m.err
	}
	if err == nil {
		err = statefile.Write(m.file, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("the count of bounces cannot be stored (%w); make ~/.nuhuh writable", err)
	}
	return nil
}

func (m memory) prune() {
	if m.err == nil {
		statefile.Prune(filepath.Dir(m.file), stateMaxAge, statesKept)
	}
}

func (m memory) exists() bool {
	return m.err == nil && hostpath.Exists(m.file)
}
