package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/transcript"
)

const (
	maxPayload = 64 << 20
	// lateTranscript is how long a client that sends no message is given to write it down.
	lateTranscript = time.Second
)

// payload is what the clients send, taken together.
type payload struct {
	Event      string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	// Active is set on a stop that follows a bounce, but not reliably by Gemini.
	Active bool `json:"stop_hook_active"`

	// Message is nil if the key is absent, and null if the turn ended without words.
	Message  json.RawMessage `json:"last_assistant_message"`
	PromptID string          `json:"prompt_id"` // Claude
	TurnID   string          `json:"turn_id"`   // Codex
	Prompt   string          `json:"prompt"`    // Gemini
	// Response is Gemini's, and holds all that the agent has said since the prompt.
	Response *string `json:"prompt_response"`

	// These tell Cursor and Copilot CLI, which load Claude Code's hooks.
	ConversationID json.RawMessage `json:"conversation_id"`
	WorkspaceRoots json.RawMessage `json:"workspace_roots"`
	CamelSessionID json.RawMessage `json:"sessionId"`
	Timestamp      json.RawMessage `json:"timestamp"`
	StopReason     json.RawMessage `json:"stop_reason"`
}

// stop is the end of an agent's turn.
type stop struct {
	payload
	client transcript.Client
	raw    []byte

	session    *transcript.Session
	sessionErr error
}

// readStop returns nil for a payload that is not the gate's business.
func readStop(input io.Reader, named transcript.Client) (*stop, error) {
	raw, err := io.ReadAll(io.LimitReader(input, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the hook's input (%w); run `nuhuh doctor`", err)
	} else if len(raw) > maxPayload {
		return nil, fmt.Errorf("the hook's input is over the limit of %d MiB; check a shorter message with `nuhuh --message`", maxPayload>>20)
	}
	s := &stop{raw: textfile.Decode(raw)}
	err = json.Unmarshal(s.raw, &s.payload)
	switch {
	case s.foreign(), err == nil && s.Event != "" && s.Event != "Stop" && s.Event != "AfterAgent":
		return nil, nil
	case err != nil, s.Message == nil && s.Transcript == "" && s.Response == nil:
		return nil, errors.New("the input is not a stop hook's payload; let the client run this command, by way of `nuhuh init`")
	case s.Event == "AfterAgent", s.Response != nil:
		s.client = cmp.Or(named, transcript.Gemini)
	case s.TurnID != "":
		s.client = cmp.Or(named, transcript.Codex)
	default:
		s.client = cmp.Or(named, transcript.Claude)
	}
	return s, nil
}

func (p *payload) foreign() bool {
	cursor := p.ConversationID != nil || p.WorkspaceRoots != nil
	copilot := p.CamelSessionID != nil || p.Event == "Stop" && p.Message == nil && (p.Timestamp != nil || p.StopReason != nil)
	return cursor || copilot
}

// openSession opens the transcript once. A session that keeps none gives an fs.ErrNotExist.
func (s *stop) openSession() (*transcript.Session, error) {
	if s.Transcript == "" {
		return nil, fmt.Errorf("the client named no transcript (%w); let it save its sessions", fs.ErrNotExist)
	}
	if s.session == nil && s.sessionErr == nil {
		s.session, s.sessionErr = transcript.Open(s.Transcript)
	}
	return s.session, s.sessionErr
}

// message returns the words that ended the turn, and never those of an earlier one.
func (s *stop) message(ctx context.Context) (string, error) {
	// Interactive Claude Code starts the hook before it writes the message to the transcript.
	if s.Message != nil {
		var message string
		if json.Unmarshal(s.Message, &message) != nil {
			return "", errors.New("the payload's last_assistant_message is not text; upgrade nuhuh")
		}
		return message, nil
	}
	session, err := s.openSession()
	if err != nil {
		return "", err
	}
	for waited := time.Duration(0); ; waited += lateTranscript / 20 {
		message, err := session.FinalMessage()
		if message != "" || err != nil || s.client == transcript.Gemini {
			return message, err
		}
		if waited >= lateTranscript || ctx.Err() != nil {
			return "", errors.New("the client sent no final message and its transcript has none; upgrade the client")
		}
		time.Sleep(lateTranscript / 20)
	}
}

// projectDir returns the folder that the agent works on.
func (s *stop) projectDir() string {
	if s.client != transcript.Claude {
		return cmp.Or(s.Cwd, ".")
	}
	// Claude Code's cwd follows the agent's cd, which matters only if it led into a worktree.
	began := os.Getenv("CLAUDE_PROJECT_DIR")
	if began == "" {
		if session, err := s.openSession(); err == nil && isFolder(session.Dir) {
			began = session.Dir
		}
	}
	if top, inGit := gitread.Top(cmp.Or(s.Cwd, ".")); inGit && isLinkedWorktree(top) {
		if own, _ := gitread.Top(cmp.Or(began, top)); !sameFolder(own, top) {
			return top
		}
	}
	return cmp.Or(began, s.Cwd, ".")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func isLinkedWorktree(top string) bool {
	marker := filepath.Join(top, ".git")
	if info, err := os.Lstat(marker); err != nil || !info.Mode().IsRegular() {
		return false
	}
	link, _ := os.ReadFile(marker)
	return filepath.Base(filepath.Dir(string(bytes.TrimSpace(link)))) == "worktrees"
}
