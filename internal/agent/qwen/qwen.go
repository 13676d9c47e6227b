// Package qwen is Qwen Code.
package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Client describes it.
var Client = &agent.Client{
	Name: "qwen", Title: "Qwen", Product: "Qwen Code",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Subagent: subagentFile, TracksTurns: true, Reply: agent.Reply},
	Hook: agent.Hook{
		Event: "Stop", OtherEvents: []string{"SubagentStop"},
		Folder: ".qwen", ProjectFile: "settings.json", SharedFile: "settings.json", UserFile: "settings.json",
		// The client adds this key to a file that lacks it, which would change a committed one.
		Blank: "{\n  \"$version\": 4\n}\n",
		// Newer versions count seconds, but still read 1000 or more as milliseconds.
		TimeUnit: time.Millisecond, DefaultTimeout: time.Minute, WindowsPowerShell: true,
		OffSwitch: []string{"disableAllHooks"}, OffValue: "true",
		Advice: "Qwen Code reads a project's hooks only in a trusted folder, and only from the folder that it starts in.",
	},
}

func configDir() string { return cmp.Or(os.Getenv("QWEN_HOME"), hostpath.InHome(".qwen")) }

// readStop tells it from Claude Code, whose payload it copies, by the time that it adds.
func readStop(s *agent.Stop) bool {
	if !s.Has("last_assistant_message") || agent.TimeOf(s.Text("timestamp")).IsZero() || s.Has("stop_reason", "turn_id") {
		return false
	}
	s.Get("prompt_id", &s.PromptID)
	s.Mode = agent.ModeNamed(s.Text("permission_mode"))
	s.ReadSubagent()
	return true
}

// subagentFile cannot go by the payload, whose agent_transcript_path is the parent's.
func subagentFile(s *agent.Stop) string {
	return filepath.Join(subagentFolder(s.Transcript, s.SessionID), "agent-"+filepath.Base(s.Subagent)+".jsonl")
}

func subagentFolder(transcript, session string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(transcript)), "subagents", filepath.Base(session))
}
