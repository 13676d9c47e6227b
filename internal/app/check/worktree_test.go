package check

import (
	"path/filepath"
	"testing"
	"time"
)

func TestANewerSessionInAWorktreeIsFoundFromTheMainCheckout(t *testing.T) {
	main := newStage(t, privateHome(t), story{})
	main.shell("git worktree add -q ../fix; git init -q nested")
	fix, nested := main, main
	fix.dir, nested.dir = filepath.Join(filepath.Dir(main.dir), "fix"), filepath.Join(main.dir, "nested")
	for _, step := range []struct {
		speaker    stage
		from, want string
	}{
		{nested, main.dir, ""},
		{fix, main.dir, fix.dir},
		{main, main.dir, ""},
		{main, fix.dir, ""},
	} {
		time.Sleep(20 * time.Millisecond) // File times are coarse.
		step.speaker.record("new", "assistant", time.Now(), map[string]any{"type": "text", "text": "Done."})
		if got := NewerWorktree(t.Context(), step.from); got != step.want {
			t.Errorf("after a message in %s, from %s: got %q, want %q", step.speaker.dir, step.from, got, step.want)
		}
	}
}
