// Package claude is Claude Code.
package claude

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Client describes it.
var Client = &agent.Client{
	Name: "claude", Title: "Claude", Product: "Claude Code",
	ConfigDir:   configDir,
	Transcripts: transcripts{},
	Stops:       agent.Protocol{Read: readStop, Subagent: (*agent.Stop).SubagentFile, ProjectDir: projectDir, TracksTurns: true, WritesLate: true, Reply: agent.Reply},
	Hook: agent.Hook{
		Event: "Stop", OtherEvents: []string{"SubagentStop"},
		Folder: ".claude", ReadsRoot: true, ProjectFile: "settings.local.json", SharedFile: "settings.json", UserFile: "settings.json",
		TimeUnit: time.Second, DefaultTimeout: 10 * time.Minute,
		OffSwitch: []string{"disableAllHooks"}, OffValue: "true",
	},
	Unattended: agent.Unattended{
		Args:        func(string) []string { return []string{"--dangerously-skip-permissions", "--print"} },
		Env:         []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
		KeyVariable: "ANTHROPIC_API_KEY", URLVariable: "ANTHROPIC_BASE_URL",
		Sessions: ".claude/projects/*/*.jsonl",
	},
}

func configDir() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), hostpath.InHome(".claude")) }

// readStop asks for no key of its own, as older versions send none.
func readStop(s *agent.Stop) bool {
	s.Get("prompt_id", &s.PromptID)
	s.Mode = agent.ModeNamed(s.Text("permission_mode"))
	s.ReadSubagent()
	return s.Has("last_assistant_message", "transcript_path")
}

// projectDir is where the session began. The payload's cwd follows the agent's cd, which matters only if it led into a worktree.
func projectDir(s *agent.Stop) string {
	began := os.Getenv("CLAUDE_PROJECT_DIR")
	if began == "" {
		if session, err := s.Session(); err == nil && hostpath.IsDir(session.Dir) {
			began = session.Dir
		}
	}
	if top, inGit := gitread.Top(cmp.Or(s.Cwd, ".")); inGit && isLinkedWorktree(top) {
		if own, _ := gitread.Top(cmp.Or(began, top)); !hostpath.Same(own, top) {
			return top
		}
	}
	return cmp.Or(began, s.Cwd, ".")
}

func isLinkedWorktree(top string) bool {
	marker := filepath.Join(top, ".git")
	if info, err := os.Lstat(marker); err != nil || !info.Mode().IsRegular() {
		return false
	}
	link, _ := os.ReadFile(marker)
	return filepath.Base(filepath.Dir(string(bytes.TrimSpace(link)))) == "worktrees"
}
