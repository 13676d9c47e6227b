package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Session is one transcript. Opening it reads only its first records. The rest is
// read from the end, so the last message costs the same however long the session was.
type Session struct {
	Client *Client
	Path   string
	ID     string
	// Dir is the folder that the session began in, or "" if the transcript does not say.
	Dir string
	// Started is the time of the first record, or zero.
	Started time.Time

	Subagent bool
	// Parents are the IDs of the sessions that a subagent works for, where its own records tell.
	Parents []string

	// clients is where other sessions are looked for.
	clients Clients
	// parent is set on a subagent's session that is checked by itself. alone leaves a session's subagents out of it.
	parent *Session
	alone  bool
}

// Command is a shell command that the agent ran, with what it saw.
type Command = verifiers.AgentCommand

// KilledWith reports whether an exit code is that of `timeout`, or of a shell whose command was interrupted or killed.
func KilledWith(code string) bool { return slices.Contains([]string{"124", "130", "137", "143"}, code) }

// IsBounce tells the gate's own words, which some clients record as the user's.
func IsBounce(prompt string) bool { return strings.HasPrefix(prompt, "nuhuh: ") }

// Format is how a client keeps its transcripts.
type Format interface {
	// Describe fills s from one of the file's first records. It reports whether
	// the record is this client's, and whether s is then complete.
	Describe(record []byte, s *Session) (mine, complete bool)
	// AgentRole is the JSON string that marks a record as the agent's.
	AgentRole() string
	// Events turns records into events, both newest first.
	Events(s *Session, records iter.Seq[[]byte]) iter.Seq[Event]
	// Candidates lists files that may be sessions of a project.
	Candidates(p *Project) []Candidate
	// Subagents lists the transcripts of the agents that s started.
	Subagents(s *Session) []Candidate
}

// Event is something that happened in a session. One with no field set is some
// other tool's call, which only sets messages apart.
type Event struct {
	// Said is text from the agent. Adjoining parts of one message share a Part key.
	Said, Part string
	Ran        *Command
	// Editing is a file whose edit has no result yet.
	Edited, Editing string
	// Prompt is set for the user's words, and not for a hook's.
	Prompt bool
	// Mode comes in an event of its own.
	Mode Mode

	At time.Time
	// Dir is where a tool ran, if the client says. It may be relative to the session's.
	Dir string
}

// headerRecords bounds the search for the record that identifies a file.
const headerRecords = 500

var errEmpty = errors.New("holds no complete record yet: let the agent finish, or pass its words with --message")

// Open identifies the transcript at path.
func (all Clients) Open(path string) (*Session, error) {
	s := &Session{Path: path, clients: all}
	seen, readErr := 0, error(nil)
	for record := range records(path, forward, &readErr) {
		if s.describe(record, all) {
			break
		}
		if seen++; seen == headerRecords {
			break
		}
	}
	switch {
	case readErr != nil:
		return nil, unreadable(path, readErr)
	case s.Client != nil:
		return s, nil
	case seen == 0:
		return nil, fmt.Errorf("the transcript %s %w", path, errEmpty)
	}
	return nil, fmt.Errorf("%s is not a transcript of %s: name one with --transcript, or pass plain text with --message-file", path, all.Products())
}

func (s *Session) describe(record []byte, all Clients) (complete bool) {
	for _, client := range slices.Backward(all) {
		if s.Client != nil && s.Client != client {
			continue
		}
		if mine, complete := client.Transcripts.Describe(record, s); mine {
			s.Client = client
			return complete
		}
	}
	return false
}

func unreadable(path string, err error) error {
	cure := "name another with --transcript, or pass the agent's words with --message"
	if errors.Is(err, fs.ErrPermission) {
		cure = "run nuhuh as the user who ran the agent, or pass the agent's words with --message"
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read the transcript %s (%w): %s", path, err, cure)
}

// events yields the session's own events, newest first, and leaves a read error in *err.
func (s *Session) events(err *error) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var readErr error
		format := s.Client.Transcripts
		format.Events(s, unlessEndIsDamaged(records(s.Path, backward, &readErr), format.AgentRole(), &readErr))(yield)
		if readErr != nil {
			*err = unreadable(s.Path, readErr)
		}
	}
}

// LastMessage returns the last thing that the agent said, or "" if it has not
// spoken. Subagents, API errors and compaction summaries are not the agent.
func (s *Session) LastMessage() (string, error) {
	return s.message(false)
}

// FinalMessage is LastMessage, but "" if a prompt or a tool call came after
// that message, which then did not end the turn.
func (s *Session) FinalMessage() (string, error) {
	return s.message(true)
}

// OnlyTalked reports whether the agent has used no tool since the user's last prompt.
func (s *Session) OnlyTalked() bool {
	var err error
	for e := range s.events(&err) {
		if e.Prompt || e.Said == "" && e.Mode == 0 {
			return e.Prompt
		}
	}
	return false
}

func (s *Session) message(final bool) (string, error) {
	var (
		parts []string
		key   string
		err   error
	)
	for e := range s.events(&err) {
		spoke := strings.TrimSpace(e.Said) != ""
		if e.Mode != 0 || !spoke && len(parts) == 0 && !final {
			continue
		}
		if !spoke || len(parts) > 0 && e.Part != key {
			break
		}
		parts, key = append(parts, e.Said), e.Part
		if key == "" {
			break
		}
	}
	if err != nil {
		return "", err
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n\n"), nil
}
