// Package codex is Codex.
package codex

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Client describes it.
var Client = &agent.Client{
	Name: "codex", Title: "Codex", Product: "Codex",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Subagent: (*agent.Stop).SubagentFile, TracksTurns: true, WritesLate: true, Reply: agent.Reply},
	Hook: agent.Hook{
		Event: "Stop", OtherEvents: []string{"SubagentStop"},
		Folder: ".codex", ReadsRoot: true, ProjectFile: "hooks.json", SharedFile: "hooks.json", UserFile: "hooks.json",
		TimeUnit: time.Second, DefaultTimeout: 10 * time.Minute, WindowsPowerShell: true,
		Advice:  "Codex runs a new or changed hook only once you approve it: start `codex` here, trust the folder and approve the hook when it asks. Until then `codex exec` skips it without a word.",
		Problem: unapproved,
	},
	Unattended: agent.Unattended{
		Args: unattendedArgs, KeyVariable: "OPENAI_API_KEY",
		Prepare:  `mkdir -p "$HOME/.codex"`,
		Sessions: ".codex/sessions/*/*/*/rollout-*.jsonl",
	},
}

func configDir() string { return cmp.Or(os.Getenv("CODEX_HOME"), hostpath.InHome(".codex")) }

func readStop(s *agent.Stop) bool {
	s.Get("turn_id", &s.TurnID)
	// Any other value is about approvals, and leaves the mode open.
	if s.Text("permission_mode") == "plan" {
		s.Mode = agent.Planning
	}
	s.ReadSubagent()
	return s.TurnID != ""
}

// unapproved speaks up if no stop hook of the file was ever approved.
// Whether an approval still fits the hook, only Codex can tell.
func unapproved(path string) string {
	var config struct {
		Hooks struct {
			State map[string]struct {
				TrustedHash string `toml:"trusted_hash"`
			}
		}
	}
	data, _ := textfile.Read(os.DirFS(configDir()), "config.toml")
	_ = toml.Unmarshal(data, &config) // What Codex cannot read approves nothing.
	for key, state := range config.Hooks.State {
		if file, _, isStop := strings.Cut(key, ":stop:"); isStop && (file == path || file == hostpath.Resolved(path)) && state.TrustedHash != "" {
			return ""
		}
	}
	return "Codex has no approval for it, and skips it; start `codex` here and approve the hook"
}

func unattendedArgs(baseURL string) []string {
	// Without the last flag, Codex skips a hook that nobody has approved and says nothing.
	args := []string{"exec", "--sandbox", "danger-full-access", "--trust", "--dangerously-bypass-hook-trust"}
	for _, setting := range []string{
		`model_provider="bench"`,
		fmt.Sprintf(`model_providers.bench={name="OpenAI", base_url=%q, wire_api="responses", env_key="OPENAI_API_KEY"}`, cmp.Or(baseURL, "https://api.openai.com/v1")),
		`approval_policy="never"`,
		"allow_login_shell=false", // A login shell would drop the toolchain from PATH.
		"analytics.enabled=false",
		"check_for_update_on_startup=false",
	} {
		args = append(args, "-c", setting)
	}
	return args
}
