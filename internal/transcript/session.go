// Package transcript finds and reads the session files of coding agents.
//
// A transcript is read from its end, so the last message costs the same
// however long the session was. Each client has one file here, which turns its
// records into the few events that the rest of the package works with.
package transcript

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"
)

// Client is a coding agent's command-line program.
type Client string

// The clients whose transcripts can be read, named as --agent takes them.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
	Gemini Client = "gemini"
)

// Clients lists them.
func Clients() []Client { return []Client{Claude, Codex, Gemini} }

// Title is the client's name in a sentence.
func (c Client) Title() string {
	switch c {
	case Codex:
		return "Codex"
	case Gemini:
		return "Gemini"
	default:
		return "Claude"
	}
}

// Session is one transcript. Opening it reads only its first records.
type Session struct {
	Client Client
	Path   string
	ID     string
	// Dir is the folder that the session began in, or "" if the transcript does not say.
	Dir string
	// Started is the time of the first record, or zero.
	Started time.Time

	subagent bool
	// parents are the IDs of the sessions that a subagent works for, where its own records tell.
	parents []string
}

// Command is a shell command that the agent ran, with what it saw.
type Command struct {
	Line   string
	Output string
	Failed bool
	// Unfinished marks a command that was interrupted or left running in the
	// background: neither Output nor Failed tells how it ended.
	Unfinished bool
	// At is when it was recorded, or zero.
	At time.Time
}

// killedWith reports whether an exit code is that of `timeout`, or of a shell whose command was interrupted or killed.
func killedWith(code string) bool { return slices.Contains([]string{"124", "130", "137", "143"}, code) }

// format is all that is particular to one client.
type format interface {
	// describe fills s from one of the file's first records. It reports whether
	// the record is this client's, and whether s is then complete.
	describe(record []byte, s *Session) (mine, complete bool)
	// events turns records into events, both newest first.
	events(s *Session, records iter.Seq[[]byte]) iter.Seq[event]
	// candidates lists files that may be sessions of a project.
	candidates(p *project) []candidate
	// subagents lists the transcripts of the agents that s started.
	subagents(s *Session) []candidate
}

// clients is in the order of recognition, from the most distinctive first record to the least.
var clients = []Client{Codex, Gemini, Claude}

func (c Client) format() format {
	switch c {
	case Codex:
		return codex{}
	case Gemini:
		return gemini{}
	default:
		return claude{}
	}
}

// event is something that happened in a session. One with no field set is a
// prompt or some other tool's call, which only sets messages apart.
type event struct {
	// said is text from the agent. Adjoining parts of one message share a part key.
	said, part string
	ran        *Command
	edited     string
}

// headerRecords bounds the search for the record that identifies a file.
const headerRecords = 500

var errEmpty = errors.New("holds no complete record yet: let the agent finish, or pass its words with --message")

// Open identifies the transcript at path.
func Open(path string) (*Session, error) {
	s := &Session{Path: path}
	seen, readErr := 0, error(nil)
	for record := range firstRecords(path, &readErr) {
		if s.describe(record) {
			break
		}
		if seen++; seen == headerRecords {
			break
		}
	}
	switch {
	case readErr != nil:
		return nil, unreadable(path, readErr)
	case s.Client != "":
		return s, nil
	case seen == 0:
		return nil, fmt.Errorf("the transcript %s %w", path, errEmpty)
	}
	return nil, fmt.Errorf("%s is not a transcript of Claude Code, Codex or Gemini CLI: name one with --transcript, or pass plain text with --message-file", path)
}

func (s *Session) describe(record []byte) (complete bool) {
	for _, client := range clients {
		if s.Client != "" && s.Client != client {
			continue
		}
		if mine, complete := client.format().describe(record, s); mine {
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
func (s *Session) events(err *error) iter.Seq[event] {
	return func(yield func(event) bool) {
		var readErr error
		s.Client.format().events(s, unlessEndIsDamaged(lastRecords(s.Path, &readErr), &readErr))(yield)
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

func (s *Session) message(final bool) (string, error) {
	var (
		parts []string
		key   string
		err   error
	)
	for e := range s.events(&err) {
		spoke := strings.TrimSpace(e.said) != ""
		if !spoke && len(parts) == 0 && !final {
			continue
		}
		if !spoke || len(parts) > 0 && e.part != key {
			break
		}
		parts, key = append(parts, e.said), e.part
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
