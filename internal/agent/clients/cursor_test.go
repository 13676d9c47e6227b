package clients

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

func TestCursorsSessionsAreFoundInBothLayouts(t *testing.T) {
	const transcript = `{"role":"user","message":{"content":[{"type":"text","text":"<user_query>Go.</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"Looking."},{"type":"tool_use","name":"Shell","input":{"command":"ls"}}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"All tests pass."}]}}
`
	for _, name := range []string{"c.jsonl", "c/c.jsonl"} {
		home, dir := t.TempDir(), t.TempDir()
		for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "QWEN_HOME"} {
			t.Setenv(variable, "")
		}
		t.Setenv("HOME", home)
		folder := filepath.Join(home, ".cursor", "projects", strings.Trim(agent.FolderName(dir), "-"))
		if err := filetree.Write(folder, map[string]string{"agent-transcripts/" + name: transcript}); err != nil {
			t.Fatal(err)
		}
		session, err := All().Latest(t.Context(), dir, dir)
		if err != nil {
			t.Fatal(err)
		}
		if message, err := session.FinalMessage(); session.Client.Name != "cursor" || message != "All tests pass." {
			t.Errorf("%s said %q, %v", session.Client, message, err)
		}
		other := t.TempDir()
		if session, err := All().Latest(t.Context(), other, other); err == nil {
			t.Errorf("another project has %s", session.Path)
		}
	}
}
