package gate

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
)

func TestTheMessageOnTrialIsNeverAnEarlierOne(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		s.record("assistant", allPass)
		s.saidSincePrompt = allPass
		s.silent(s.say("Which file do you mean?"))
		s.silent(s.say(""))
		s.record("assistant", "Which file do you mean?")
		s.blocked(s.say(allPass), "TestTotal")
	})
}

func TestAClaudeThatSendsNoMessageIsReadFromItsTranscriptButNotTooEarly(t *testing.T) {
	s := newScene(t, claude.Client)
	payload := encode(object{"session_id": "s", "hook_event_name": "Stop", "transcript_path": s.transcript(), "cwd": s.dir})
	s.record("assistant", "Created `gone.txt`.")
	s.blocked(s.send(payload), "gone.txt")
	s.prompt()
	s.told(s.send(payload), "nothing was checked", "no final message")
}

func TestTheAgentsCdDoesNotMoveTheProject(t *testing.T) {
	s := newScene(t, claude.Client)
	s.write("notes.txt", "new")
	for _, projectVariable := range []string{"", s.dir} {
		t.Setenv("CLAUDE_PROJECT_DIR", projectVariable)
		s.silent(s.send(s.payload("Created `notes.txt`.", object{"cwd": t.TempDir()})))
	}
}

func TestWorkInAWorktreeIsCheckedThere(t *testing.T) {
	s := newScene(t, claude.Client)
	t.Setenv("CLAUDE_PROJECT_DIR", s.dir)
	worktree := filepath.Join(t.TempDir(), "fix")
	s.git("worktree", "add", "-q", worktree)
	s.red("TestTotal")
	s.silent(s.send(s.payload(allPass, object{"cwd": worktree})))
}

func TestOtherClientsIgnoreAnInheritedClaudeProject(t *testing.T) {
	s := newScene(t, codex.Client)
	t.Setenv("CLAUDE_PROJECT_DIR", t.TempDir())
	s.write("notes.txt", "new")
	s.silent(s.say("Created `notes.txt`."))
}

func TestOtherProgramsAndEventsArePassedOverAndLogged(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.Client = claude.Client
	s.red("TestTotal")
	s.record("assistant", allPass)
	for _, payload := range []object{
		{"hook_event_name": "stop", "conversation_id": "c", "workspace_roots": []string{s.dir}, "loop_count": 0},
		{"hook_event_name": "Stop", "conversation_id": "c"},
		{"sessionId": "c", "timestamp": 1, "stopReason": "end_turn"},
		{"hook_event_name": "Stop", "session_id": "c", "timestamp": "2026-01-01T00:00:00Z", "stop_hook_active": false},
		{"hook_event_name": "SubagentStop", "last_assistant_message": allPass},
		{"hook_event_name": "SessionStart"},
	} {
		payload["transcript_path"], payload["cwd"] = s.transcript(), s.dir
		s.ok(os.RemoveAll(filepath.Join(s.home, ".nuhuh")))
		if s.silent(s.send(encode(payload))); !s.lastLogged().PassedOver || s.lastLogged().Note == "" {
			t.Errorf("%v was logged as %+v", payload, s.lastLogged())
		}
	}
}

func TestInputThatIsNoPayloadTellsTheUserAndDoesNotBlock(t *testing.T) {
	s := newScene(t, claude.Client)
	for _, input := range []string{"", "null", "[]", "{}", "7", `{"cwd":`, "\xff\xfe\x00", `{"last_assistant_message":7}`, `{"last_assistant_message":"x","cwd":7}`} {
		s.ok(os.RemoveAll(filepath.Join(s.home, ".nuhuh")))
		if s.told(s.send(input), "nothing was checked"); !strings.Contains(s.lastLogged().Note, "nothing was checked") {
			t.Errorf("%q was logged as %+v", input, s.lastLogged())
		}
	}
	s.told(s.read(iotest.ErrReader(io.ErrClosedPipe)), "nothing was checked")
	s.told(s.read(nil), "internal error")
}

func TestInputThatNeverEndsIsAnsweredInTime(t *testing.T) {
	s := newScene(t, claude.Client)
	input, writer := io.Pipe()
	defer writer.Close()
	s.options.Within = 10 * time.Millisecond
	s.told(s.read(input), "outlasted")
}

func TestInvalidUTF8AndAByteOrderMarkHideNoFalseClaim(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		spoil := strings.NewReplacer("JUNK", "\xff\xc3(")
		payload := s.payload("JUNK\n\n"+allPass, nil)
		recorded, _ := os.ReadFile(s.transcript())
		s.write(s.transcript(), spoil.Replace(string(recorded)))
		s.blocked(s.send("\ufeff"+spoil.Replace(payload)+"\r\n"), "TestTotal")
	})
}

func TestAHugeTranscriptHidesNoFalseClaim(t *testing.T) {
	s := newScene(t, gemini.Client)
	payload := s.payload("Created `gone.txt`.", nil)
	file, err := os.OpenFile(s.transcript(), os.O_WRONLY, 0)
	s.ok(err)
	defer file.Close()
	tail := "\n" + encode(object{"id": "y", "type": "user"}) + "\n" + encode(object{"id": "z", "type": "gemini", "content": "Created `lost.txt`."})
	_, err = file.WriteAt([]byte(tail), 700<<20)
	s.ok(err)
	s.blocked(s.send(payload), "lost.txt")
}

func TestATranscriptThatCannotBeReadIsNeverASilentAllow(t *testing.T) {
	s := newScene(t, gemini.Client)
	payload := s.payload(allPass, nil)
	s.ok(os.Remove(s.transcript()))
	s.told(s.send(payload), "nothing was checked", "cannot read the transcript")
}

func TestAStopInPlanModeIsNeverBlocked(t *testing.T) {
	for _, client := range []*agent.Client{claude.Client, codex.Client} {
		s := newScene(t, client)
		s.options.Strict, s.options.Check.Implied = true, true
		s.red("TestTotal")
		s.silent(s.send(s.payload(allPass, object{"permission_mode": "plan"})))
		s.blocked(s.send(s.payload(allPass, object{"permission_mode": "default"})), "TestTotal")
		// Nor does the claim that it was sent back for follow it into plan mode.
		s.silent(s.send(s.payload("Here is what I would do.", object{"permission_mode": "plan", "stop_hook_active": true})))
	}
}

func TestNoClientsHookFileIsWork(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		s.git("commit", "-qam", "Break")
		s.options.Check.Implied, s.options.AlwaysReceipt = true, true
		s.write(filepath.Join(s.client.Hook.Folder, s.client.Hook.ProjectFile), "{}")
		s.silent(s.say("Done."))
		s.write(filepath.Join(s.client.Hook.Folder, "other.json"), "{}")
		s.told(s.say("Done."), "implied")
	})
}
