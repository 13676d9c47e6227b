// Package cursor is Cursor, the editor and its CLI. It follows their documented contract, and has not been run against either.
package cursor

import (
	"encoding/json"
	"io"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
)

// Client describes it.
var Client = &agent.Client{
	Name: "cursor", Title: "Cursor", Product: "Cursor",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Borrows: "claude", TracksTurns: true, SendsEarly: true, Reply: reply},
	Hook: agent.Hook{
		Event: "stop", OtherEvents: []string{responseEvent},
		Folder: ".cursor", ReadsRoot: true, ProjectFile: "hooks.json", SharedFile: "hooks.json", UserFile: "hooks.json",
		Shape: settings.Flat, Blank: "{\n  \"version\": 1\n}\n",
		TimeUnit: time.Second, DefaultTimeout: time.Minute, WindowsPowerShell: true,
		Advice: "Cursor runs a project's hooks only in a trusted workspace, and none under -p. It shows no message from a hook; `nuhuh log` has them.",
	},
}

const responseEvent = "afterAgentResponse"

func configDir() string { return hostpath.InHome(".cursor") }

func readStop(s *agent.Stop) bool {
	if !s.Has("conversation_id", "workspace_roots") {
		return false
	}
	var roots []string
	var loops int
	s.Get("conversation_id", &s.SessionID)
	s.Get("workspace_roots", &roots)
	s.Get("loop_count", &loops)
	if s.Active = loops > 0; len(roots) > 0 {
		s.Cwd = roots[0]
	}
	if s.Early = s.Event == responseEvent; s.Early {
		s.Said = new(s.Text("text"))
	} else if status := s.Text("status"); status != "" && status != "completed" {
		s.Aside = "the turn ended as " + status
	}
	return true
}

// reply has no way to reach the user. A follow-up comes to the agent as the user's next message.
func reply(w io.Writer, answer agent.Answer) {
	_ = json.NewEncoder(w).Encode(struct { // A client that has gone needs no answer.
		Followup string `json:"followup_message,omitempty"`
	}{answer.Reason})
}
