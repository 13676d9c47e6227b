package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const (
	maxPayload = 64 << 20
	// lateTranscript is how long a client that sends no message is given to write it down.
	lateTranscript = time.Second
	// lateStop is how long a client that writes its transcript in batches is given for the last one.
	lateStop = 5 * time.Second
)

// Stop is the end of an agent's turn, as a hook's payload tells it.
type Stop struct {
	Client *Client
	// Payload is the whole input.
	Payload                           []byte
	Event, SessionID, Transcript, Cwd string
	// Active is set on a stop that follows a bounce.
	Active bool
	// A client tells turns apart by one of these.
	PromptID, TurnID, Prompt string
	// Response is all that the agent has said since the prompt, from a client that sends it.
	Response *string
	// Mode is set by a client whose payload tells it.
	Mode Mode
	// Subagent is the ID of the one that stops, or "" for the main agent.
	Subagent string
	// Said is the final message, from a client that has its own way to send it.
	Said *string
	// Aside, if set, says why the payload is no stop to check.
	Aside string
	// Early is set for a payload that only brings the message, ahead of the stop.
	Early bool

	keys     map[string]json.RawMessage
	mistyped bool
	// Session opens the transcript once: the subagent's, if it has its own. A session that keeps none gives an fs.ErrNotExist.
	Session func() (*Session, error)
}

// messageKey is absent if the client sends no message, and null if the turn ended without words.
const messageKey = "last_assistant_message"

// ReadStop reads a payload of the named client, or with nil of the one whose form it has.
func (all Clients) ReadStop(input io.Reader, named *Client) (*Stop, error) {
	raw, err := io.ReadAll(io.LimitReader(input, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the hook's input (%w); run `nuhuh doctor`", err)
	} else if len(raw) > maxPayload {
		return nil, fmt.Errorf("the hook's input is over the limit of %d MiB; check a shorter message with `nuhuh --message`", maxPayload>>20)
	}
	s := &Stop{Payload: textfile.Decode(raw)}
	_ = json.Unmarshal(s.Payload, &s.keys) // With no keys, it is no client's.
	for key, into := range map[string]any{
		"hook_event_name": &s.Event, "session_id": &s.SessionID, "transcript_path": &s.Transcript, "cwd": &s.Cwd, "stop_hook_active": &s.Active,
	} {
		s.Get(key, into)
	}
	for _, client := range slices.Backward(all) {
		if client.Stops.Read(s) {
			s.Client = client
			break
		}
	}
	switch {
	case s.Client != nil && named != nil && s.Client.Stops.Borrows == named.Name:
		s.Aside = fmt.Sprintf("%s ran the hook that is for %s; `nuhuh init --agent %s` gives it its own", s.Client.Product, named.Product, s.Client.Name)
	case !s.mistyped && s.Event != "" && !slices.ContainsFunc(all, func(c *Client) bool { return slices.Contains(c.Hook.Events(), s.Event) }):
		s.Aside = "the event " + s.Event + " is no stop"
	case s.mistyped, s.Client == nil, s.Aside+s.Transcript == "" && !s.Has(messageKey) && s.Response == nil && s.Said == nil && !s.Client.Stops.SendsEarly:
		return nil, errors.New("the input is not a stop hook's payload; let the client run this command, by way of `nuhuh init`")
	default:
		s.Client = cmp.Or(named, s.Client)
	}
	s.Session = sync.OnceValues(func() (*Session, error) { return s.open(all) })
	return s, nil
}

// ReadSubagent notes who stops, for the clients that name the event and its keys alike.
func (s *Stop) ReadSubagent() {
	if s.Event != "SubagentStop" {
		return
	}
	if s.Subagent = s.Text("agent_id"); s.Subagent == "" || s.Has("agent_type") && s.Text("agent_type") == "" {
		s.Aside = "the client's own helper stopped, such as the one that compacts a session"
	}
}

// SubagentFile is the subagent's own transcript, for the clients whose payload names it.
func (s *Stop) SubagentFile() string { return s.Text("agent_transcript_path") }

func (s *Stop) open(all Clients) (*Session, error) {
	if s.Transcript == "" {
		return nil, fmt.Errorf("the client named no transcript (%w); let it save its sessions", fs.ErrNotExist)
	}
	if isWritten := s.Client.Stops.IsWritten; isWritten != nil {
		for began := time.Now(); !isWritten(s); time.Sleep(10 * time.Millisecond) {
			if time.Since(began) > lateStop {
				return nil, errors.New("the client had not written the turn to its transcript after 5 s; run `nuhuh` to check it")
			}
		}
	}
	main, err := all.Open(s.Transcript)
	if s.Subagent == "" || s.Client.Stops.Subagent == nil {
		return main, err
	}
	own, err := all.Open(s.Client.Stops.Subagent(s))
	if err == nil {
		own.parent = main
	}
	return own, err
}

// Has reports whether the payload has any of the keys.
func (s *Stop) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return s.keys[key] != nil })
}

// Get decodes a key of the payload, if it is there. One of another type spoils the payload.
func (s *Stop) Get(key string, into any) {
	if s.Has(key) && json.Unmarshal(s.keys[key], into) != nil {
		s.mistyped = true
	}
}

// Text returns a key of the payload, or "" if that is no string.
func (s *Stop) Text(key string) (text string) {
	_ = json.Unmarshal(s.keys[key], &text)
	return text
}

// Message returns the words that ended the turn, and never those of an earlier one.
func (s *Stop) Message(ctx context.Context) (string, error) {
	if s.Said != nil {
		return *s.Said, nil
	}
	if s.Has(messageKey) {
		var message string
		if json.Unmarshal(s.keys[messageKey], &message) != nil {
			return "", errors.New("the payload's " + messageKey + " is not text; upgrade nuhuh")
		}
		return message, nil
	}
	session, err := s.Session()
	if err != nil || s.Subagent != "" && !session.Subagent {
		return "", err
	}
	for waited := time.Duration(0); ; waited += lateTranscript / 20 {
		message, err := session.FinalMessage()
		if message != "" || err != nil || !s.Client.Stops.WritesLate {
			return message, err
		}
		if waited >= lateTranscript || ctx.Err() != nil {
			return "", errors.New("the client sent no final message and its transcript has none; upgrade the client")
		}
		time.Sleep(lateTranscript / 20)
	}
}

// Speaker identifies the agent that stops, among all sessions.
func (s *Stop) Speaker() string { return cmp.Or(s.SessionID, s.Transcript) + s.Subagent }

// ProjectDir returns the folder that the agent works on.
func (s *Stop) ProjectDir() string {
	if find := s.Client.Stops.ProjectDir; find != nil {
		return find(s)
	}
	return cmp.Or(s.Cwd, ".")
}

// Answer is what a stop hook says. The zero Answer lets the agent stop in silence.
type Answer struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
}

// Reply writes an answer with its own keys, as one line or nothing. It is also for a client that was not named.
func Reply(w io.Writer, answer Answer) {
	if answer != (Answer{}) {
		_ = json.NewEncoder(w).Encode(answer) // A client that has gone needs no answer.
	}
}
