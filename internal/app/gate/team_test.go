package gate

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/cursor"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
)

func (s *scene) configure(table string) {
	s.write(".nuhuh.toml", "[commands]\ntest = \"sh suite.sh\"\n"+table)
}

func (s *scene) install(shared bool) {
	_, err := hooks.Install(s.Context(), hooks.Place{Client: s.client, Dir: s.dir, Shared: shared}, hooks.Mode{}, s.write(filepath.Join(s.home, "nuhuh"), ""))
	s.ok(err)
}

func (s *scene) checked(answer agent.Answer, want int) {
	s.Helper()
	if verdicts := s.lastLogged().Verdicts; len(verdicts) != want {
		s.Fatalf("answer = %+v with the verdicts %+v, want %d", answer, verdicts, want)
	}
}

func TestTheGateTableCountsOnlyAsTheBaseHasIt(t *testing.T) {
	s := newScene(t, claude.Client)
	s.configure("[gate]\nimplied = true\n")
	s.red("TestTotal")
	s.silent(s.say("Done!"))

	s.git("commit", "-qm", "Gate", ".nuhuh.toml")
	s.configure("[gate]\nimplied = false\n")
	s.blocked(s.say("Done!"), "TestTotal")
	s.green()
	s.told(s.say("Done!"), "[gate] table")
}

func TestTheGateTableSetsStrictAndWinsOverTheHooksMode(t *testing.T) {
	s := newScene(t, claude.Client)
	s.configure("[gate]\nimplied = false\nstrict = true\n")
	s.git("commit", "-qam", "Gate")
	s.options.Check.Implied = true
	s.red("TestTotal")
	s.blocked(s.say("Done!"), "makes no claim")
}

func TestAnOlderNuhuhThanTheProjectAsksForSaysSoOnceAndStillChecks(t *testing.T) {
	s := newScene(t, claude.Client)
	s.configure("[gate]\nmin_version = \"1.4\"\n")
	s.git("commit", "-qam", "Gate")
	for _, version := range []string{"v1.4.0", "v1.10.0", "(devel)"} {
		s.options.Version = version
		s.silent(s.say(allPass))
	}
	s.options.Version = "v1.3.9"
	s.told(s.say(allPass), "version 1.4 or later", "v1.3.9")
	s.silent(s.say(allPass))
	s.red("TestTotal")
	s.blocked(s.say(allPass), "TestTotal")
}

func TestTheImpliedCheckRunsOnlyWhenTheSessionHasChangedCodeSinceItsLastOne(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.Check.Implied = true
	long := time.Now().Add(-time.Hour)
	s.ok(os.Chtimes(s.write("mine.go", "package cart\n"), long, long))
	s.write("NOTES.md", "Prose.")
	s.checked(s.say("Done."), 0)

	s.write("cart.go", "package cart\n")
	s.checked(s.say("Done."), 1)
	s.prompt()
	s.checked(s.say("Done."), 0)

	s.write("cart.go", "package cart // changed\n")
	s.checked(s.say(allPass), 1)
	s.checked(s.say("Done."), 0)

	// A bounce is not answered by saying the same again, and is not repeated at each later turn.
	s.red("TestTotal")
	s.blocked(s.say("Done."), "TestTotal")
	s.told(s.say("Done."), "twice in a row")
	s.prompt()
	s.checked(s.say("Done."), 0)
}

func TestWhatWasBrokenBeforeTheSessionIsNotImpliedAway(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.Check.Implied = true
	long := time.Now().Add(-time.Hour)
	s.red("TestTotal")
	s.ok(os.Chtimes(filepath.Join(s.dir, "suite.sh"), long, long))
	s.write("cart.go", "package cart\n")
	s.told(s.say("Done."), "suite.sh from before the session")
	s.blocked(s.say(allPass), "TestTotal")
}

func TestAnImpliedCheckThatCannotRunIsToldOfOnce(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.Check.Implied, s.options.Check.Sandbox, s.options.Check.Engine = true, true, "docker"
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(s.home, "none.sock"))
	s.write("cart.go", "package cart\n")
	s.told(s.say("Done."), "none.sock")
	s.silent(s.say("Done."))
	s.checked(agent.Answer{}, 1)
}

func TestASharedAndAPrivateHookCheckAStopOnce(t *testing.T) {
	s := newScene(t, claude.Client)
	s.install(true)
	s.install(false)
	s.red("TestTotal")
	hook := func(shared bool, payload string) agent.Answer {
		options := s.options
		options.Shared = shared
		answer, _ := Run(t.Context(), strings.NewReader(payload), options)
		return answer
	}
	// Side by side, the user's own hook has the stop.
	var both sync.WaitGroup
	var shared agent.Answer
	payload := s.payload(allPass, nil)
	both.Go(func() { shared = hook(true, payload) })
	private := hook(false, payload)
	both.Wait()
	if private.Decision == shared.Decision {
		t.Errorf("the answers are %+v and %+v", private, shared)
	}
	// One after the other, the first has it, also if an earlier stop looked the same.
	s.prompt()
	payload = s.payload("Created `gone.txt`.", nil)
	s.blocked(hook(true, payload), "gone.txt")
	s.silent(hook(false, payload))
	s.told(hook(false, payload), "twice in a row")
	s.silent(hook(true, payload))
	if entries, _, _ := gatelog.Latest(9, gatelog.Filter{}); len(entries) != 3 {
		t.Errorf("logged %+v", entries)
	}
}

func TestAHookForOneProjectIsSilentInAnother(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.OnlyIn = hooks.Scope(t.TempDir())
	s.silent(s.say("Created `gone.txt`."))
	s.options.OnlyIn = hooks.Scope(s.dir)
	s.blocked(s.say("Created `gone.txt`."), "gone.txt")
}

func TestRemovingTheHookDuringTheWorkIsAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		shared        bool
		file, content string
	}{
		"shared":       {true, ".claude/settings.json", "{}"},
		"switched off": {true, ".claude/settings.local.json", `{"disableAllHooks": true}`},
		"private":      {false, ".claude/settings.local.json", "{}"},
	} {
		for _, message := range []string{"Done.", allPass, "I deleted `old.txt`."} {
			t.Run(name+": "+message, func(t *testing.T) {
				s := newScene(t, claude.Client)
				s.install(c.shared)
				s.git("add", "-A")
				s.git("commit", "--allow-empty", "-qm", "Gate")
				s.silent(s.say(message))
				s.write(c.file, c.content)
				s.told(s.say(message), "warning", "hook", c.file)
			})
		}
	}
}

func TestASubagentHasItsOwnTranscriptAndItsOwnCount(t *testing.T) {
	s := newScene(t, claude.Client)
	s.options.Check.Implied = true
	s.red("TestTotal")
	long := time.Now().Add(-time.Minute)
	s.ok(os.Chtimes(filepath.Join(s.dir, "suite.sh"), long, long))
	subagent := func(id, message string, edits ...string) string {
		now := time.Now().UTC().Format(time.RFC3339Nano)
		text := encode(object{"type": "user", "isSidechain": true, "sessionId": "s", "cwd": s.dir, "timestamp": now, "message": object{"content": "Help."}}) + "\n"
		for _, name := range edits {
			call := object{"type": "tool_use", "id": "e", "name": "Write", "input": object{"file_path": filepath.Join(s.dir, name)}}
			text += encode(object{"type": "assistant", "isSidechain": true, "timestamp": time.Now().Add(time.Second), "message": object{"content": []object{call}}}) + "\n"
		}
		path := s.write(filepath.Join(s.home, "session", "subagents", "agent-"+id+".jsonl"), text)
		return s.payload(message, object{"hook_event_name": "SubagentStop", "agent_id": id, "agent_type": "helper", "agent_transcript_path": path})
	}
	// One that changed nothing is not held to the parent's work, but is to its own words.
	s.checked(s.send(subagent("a", "Done.")), 0)
	s.blocked(s.send(subagent("a", allPass)), "TestTotal")
	s.blocked(s.send(subagent("b", allPass)), "TestTotal")
	s.blocked(s.say(allPass), "TestTotal")

	// Nor is it blamed for what another one is still writing.
	payload := subagent("c", allPass)
	subagent("d", "", "suite.sh")
	s.told(s.send(payload), "another session's change to suite.sh")

	s.silent(s.send(s.payload(allPass, object{"hook_event_name": "SubagentStop", "agent_id": "e", "agent_type": ""})))
}

func TestCursorIsAnsweredByItsContract(t *testing.T) {
	s := newScene(t, claude.Client)
	send := func(payload object) string {
		payload["conversation_id"], payload["workspace_roots"], payload["user_email"] = "c", []string{s.dir}, "dev@example.com"
		answer, client := Run(t.Context(), strings.NewReader(encode(payload)), s.options)
		if client != cursor.Client {
			t.Fatalf("%v was taken for %v's", payload, client)
		}
		var reply bytes.Buffer
		client.Stops.Reply(&reply, answer)
		return strings.TrimSpace(reply.String())
	}
	stop := func(message, status string, loops int) string {
		if reply := send(object{"hook_event_name": "afterAgentResponse", "text": message}); reply != "{}" {
			t.Errorf("the response got %s", reply)
		}
		return send(object{"hook_event_name": "stop", "status": status, "loop_count": loops, "transcript_path": nil})
	}
	s.red("TestTotal")
	if reply := stop(allPass, "aborted", 0); reply != "{}" {
		t.Errorf("an aborted turn got %s", reply)
	}
	if reply := stop(allPass, "completed", 0); !strings.HasPrefix(reply, `{"followup_message":"nuhuh: `) || !strings.Contains(reply, "TestTotal") {
		t.Errorf("a false claim got %s", reply)
	}
	s.green()
	if reply := stop(allPass, "completed", 1); reply != "{}" || s.lastLogged().Bounces != 1 || s.lastLogged().Verdicts[0].Status != "verified" {
		t.Errorf("a true claim got %s, %+v", reply, s.lastLogged())
	}

	// A message is checked once. With none, the transcript has it.
	if send(object{"hook_event_name": "stop", "status": "completed"}); !strings.Contains(s.lastLogged().Note, "nothing was checked") {
		t.Errorf("logged %+v", s.lastLogged())
	}
	transcript := s.write(filepath.Join(s.home, "c.jsonl"), encode(object{"role": "assistant", "message": object{"content": []object{{"type": "text", "text": "Created `gone.txt`."}}}}))
	if reply := send(object{"hook_event_name": "stop", "status": "completed", "transcript_path": transcript}); !strings.Contains(reply, "gone.txt") {
		t.Errorf("the transcript's claim got %s", reply)
	}
	if log, _ := os.ReadFile(filepath.Join(s.home, ".nuhuh", "log.jsonl")); bytes.Contains(log, []byte("dev@example.com")) {
		t.Error("the user's address was logged")
	}
}

func TestTheLogKeepsQuotesCausesAndAdmissions(t *testing.T) {
	s := newScene(t, claude.Client)
	s.say("Created `gone.txt`. Lint still fails.")
	entry := s.lastLogged()
	if v := entry.Verdicts[0]; !strings.Contains(v.Quote, "gone.txt") || v.Cause != "file-missing" || entry.Client != "claude" || !slices.Equal(entry.Admissions, []string{"lint failing"}) {
		t.Errorf("logged %+v", entry)
	}
	if s.say(allPass); s.lastLogged().Milliseconds == 0 {
		t.Errorf("logged %+v", s.lastLogged())
	}
}
