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

	keys     map[string]json.RawMessage
	mistyped bool
	// Session opens the transcript once. A session that keeps none gives an fs.ErrNotExist.
	Session func() (*Session, error)
}

// messageKey is absent if the client sends no message, and null if the turn ended without words.
const messageKey = "last_assistant_message"

// ReadStop reads a payload of the named client, or with nil of the one whose form it has.
// It returns nil for another event, and for another program's payload.
func (all Clients) ReadStop(input io.Reader, named *Client) (*Stop, error) {
	raw, err := io.ReadAll(io.LimitReader(input, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the hook's input (%w); run `nuhuh doctor`", err)
	} else if len(raw) > maxPayload {
		return nil, fmt.Errorf("the hook's input is over the limit of %d MiB; check a shorter message with `nuhuh --message`", maxPayload>>20)
	}
	s := &Stop{Payload: textfile.Decode(raw)}
	_ = json.Unmarshal(s.Payload, &s.keys) // With no keys, it is no client's.
	for key, into := range map[string]any{"hook_event_name": &s.Event, "session_id": &s.SessionID, "transcript_path": &s.Transcript, "cwd": &s.Cwd, "stop_hook_active": &s.Active} {
		s.Get(key, into)
	}
	for _, client := range slices.Backward(all) {
		if client.Stops.Read(s) {
			s.Client = client
			break
		}
	}
	switch {
	case s.Client != nil && s.Client.Stops.Borrowed != nil && s.Client.Stops.Borrowed(s):
		return nil, nil
	case !s.mistyped && s.Event != "" && !slices.ContainsFunc(all, func(c *Client) bool { return c.Hook.Event == s.Event }):
		return nil, nil
	case s.mistyped, s.Client == nil, !s.Has(messageKey) && s.Transcript == "" && s.Response == nil:
		return nil, errors.New("the input is not a stop hook's payload; let the client run this command, by way of `nuhuh init`")
	}
	s.Client = cmp.Or(named, s.Client)
	s.Session = sync.OnceValues(func() (*Session, error) {
		if s.Transcript == "" {
			return nil, fmt.Errorf("the client named no transcript (%w); let it save its sessions", fs.ErrNotExist)
		}
		return all.Open(s.Transcript)
	})
	return s, nil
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
	if s.Has(messageKey) {
		var message string
		if json.Unmarshal(s.keys[messageKey], &message) != nil {
			return "", errors.New("the payload's " + messageKey + " is not text; upgrade nuhuh")
		}
		return message, nil
	}
	session, err := s.Session()
	if err != nil {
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
