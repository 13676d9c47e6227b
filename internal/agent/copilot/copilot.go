// Package copilot is GitHub Copilot CLI.
package copilot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
)

// Client describes it.
var Client = &agent.Client{
	Name: "copilot", Title: "Copilot", Product: "GitHub Copilot CLI",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Borrows: "claude", TracksTurns: true, IsWritten: isWritten, Reply: reply},
	Hook: agent.Hook{
		Event: "agentStop", OtherEvents: []string{"subagentStop"},
		Folder: ".github", ReadsRoot: true, ProjectFile: "hooks/nuhuh.local.json", SharedFile: "hooks/nuhuh.json", UserFile: "hooks/nuhuh.json",
		Shape: settings.PerShell, Blank: "{\n  \"version\": 1\n}\n", Tell: progress,
		TimeUnit: time.Second, DefaultTimeout: 30 * time.Second,
		Advice: "Copilot reads a project's hooks only in a trusted folder. With -p in any other, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true.",
	},
}

// progress is a line for the user. The client shows no systemMessage.
const progress = `{"type":"progress","message":%s}`

func configDir() string { return cmp.Or(os.Getenv("COPILOT_HOME"), hostpath.InHome(".copilot")) }

// readStop takes both spellings: a hook that was registered under Claude Code's name for the event gets its keys too.
func readStop(s *agent.Stop) bool {
	if !s.Has("sessionId") && (!s.Has("stop_reason") || !s.Has("timestamp") && s.Has("last_assistant_message")) &&
		(s.Event != "Stop" || !s.Has("timestamp") || s.Has("last_assistant_message")) {
		return false
	}
	s.Get("sessionId", &s.SessionID)
	s.Get("transcriptPath", &s.Transcript)
	s.Get("response", &s.Said)
	// A subagent's end comes twice, and the client heeds only the answer that has its words.
	if s.Subagent = cmp.Or(s.Text("agentId"), s.Text("agent_id")); s.Subagent != "" && !s.Has("response", "last_assistant_message") {
		s.Aside = "a subagent is checked at subagentStop"
	}
	return true
}

// isWritten looks for a record as new as the payload: the start of this very hook is one.
func isWritten(s *agent.Stop) bool {
	var payload struct{ Timestamp json.RawMessage }
	var newest struct{ Timestamp string }
	agent.Decode(s.Payload, &payload)
	agent.Newest(s.Transcript, &newest)
	stopped, millis := agent.TimeOf(s.Text("timestamp")), int64(0)
	if json.Unmarshal(payload.Timestamp, &millis) == nil {
		stopped = time.UnixMilli(millis)
	}
	// Not every version records its hooks, and a batch is written within a fraction of a second.
	return !agent.TimeOf(newest.Timestamp).Before(stopped) || newest.Timestamp != "" && time.Since(stopped) > time.Second
}

func reply(w io.Writer, answer agent.Answer) {
	if answer.Decision == "" && answer.SystemMessage != "" {
		text, _ := json.Marshal(answer.SystemMessage)
		fmt.Fprintf(w, progress+"\n", text)
		return
	}
	agent.Reply(w, answer)
}
