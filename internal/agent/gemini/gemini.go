// Package gemini is Gemini CLI.
package gemini

import (
	"cmp"
	"os"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Client describes it.
var Client = &agent.Client{
	Name: "gemini", Title: "Gemini", Product: "Gemini CLI",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Reply: agent.Reply},
	Hook: agent.Hook{
		Event: event, Folder: ".gemini", ProjectFile: "settings.json", SharedFile: "settings.json", UserFile: "settings.json",
		TimeUnit: time.Millisecond, DefaultTimeout: time.Minute, WindowsPowerShell: true,
		OffSwitch: []string{"hooksConfig", "enabled"}, OffValue: "false",
		Advice: "Gemini CLI reads a project's hooks only in a trusted folder, and only from the folder that it starts in.",
	},
	Unattended: agent.Unattended{
		Args:        func(string) []string { return []string{"--approval-mode", "yolo", "--prompt"} },
		Env:         []string{"GEMINI_CLI_TRUST_WORKSPACE=true"},
		KeyVariable: "GEMINI_API_KEY", URLVariable: "GOOGLE_GEMINI_BASE_URL",
		Prepare:  `mkdir -p "$HOME/.gemini"; echo '` + unattendedSettings + `' >"$HOME/.gemini/settings.json"`,
		Sessions: ".gemini/tmp/*/chats/session-*.jsonl",
	},
}

const event = "AfterAgent"

const unattendedSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

func configDir() string {
	return cmp.Or(hostpath.InFolder(os.Getenv("GEMINI_CLI_HOME"), ".gemini"), hostpath.InHome(".gemini"))
}

func readStop(s *agent.Stop) bool {
	s.Get("prompt", &s.Prompt)
	s.Get("prompt_response", &s.Response)
	return s.Event == event || s.Response != nil
}
