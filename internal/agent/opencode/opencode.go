// Package opencode is OpenCode. It runs no commands and keeps its sessions in a database, so nuhuh's plugin calls the gate and writes the transcript.
package opencode

import (
	"cmp"
	_ "embed"
	"os"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

//go:embed plugin.js
var plugin string

// Client describes it.
var Client = &agent.Client{
	Name: "opencode", Title: "OpenCode", Product: "OpenCode",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, TracksTurns: true, Reply: agent.Reply},
	Hook: agent.Hook{
		Event:  event,
		Folder: ".opencode", ReadsRoot: true, ProjectFile: "plugins/nuhuh.local.js", SharedFile: "plugins/nuhuh.js", UserFile: "plugins/nuhuh.js",
		Plugin: plugin, TimeUnit: time.Second, DefaultTimeout: 24 * time.Hour, WindowsPowerShell: true,
		Advice: "OpenCode has no stop hook, so the plugin sends a false claim back as a new prompt.",
	},
}

const event = "session.idle"

func configDir() string {
	return cmp.Or(hostpath.InFolder(os.Getenv("XDG_CONFIG_HOME"), "opencode"), hostpath.InHome(".config", "opencode"))
}

func readStop(s *agent.Stop) bool {
	if s.Event != event {
		return false
	}
	s.Get("prompt_id", &s.PromptID)
	s.Mode = agent.ModeNamed(s.Text("agent"))
	return true
}
