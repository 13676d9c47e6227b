package clients

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func commands(t *testing.T, s *agent.Session) []agent.Command {
	t.Helper()
	var all []agent.Command
	for command, err := range s.Commands() {
		if err != nil {
			t.Fatal(err)
		}
		command.At = time.Time{}
		all = append(all, command)
	}
	return all
}

func TestCommandsComeNewestFirstWithHowTheyEnded(t *testing.T) {
	want := []agent.Command{{Line: "watch", Unfinished: true}, {Line: "make b", Output: "fine"}, {Line: "make a", Output: "broke", Failed: true}}
	shell := func(id, status, line, output string) object {
		return geminiCalls(id, "run_shell_command", status, object{"command": line, "is_background": line == "watch"}, output)
	}
	call := func(id, line, output string) string {
		return jsonl(codexResponse(object{"type": "function_call", "call_id": id, "arguments": `{"cmd":"` + line + `"}`})) + "ITEM" + id +
			jsonl(codexResponse(object{"type": "function_call_output", "call_id": id, "output": output}))
	}
	calls := codexMeta("c", "/x", "") + call("1", "make a", "Process exited with code 1\nOutput:\nbroke") +
		call("2", "make b", "Exit code: 0\nOutput:\nfine") + call("3", "watch", "Process running with session ID 7\nOutput:\n")
	for name, transcript := range map[string]string{
		"claude": jsonl(
			claudeCalls("1", "Bash", object{"command": "make a"}), claudeCalls("2", "Bash", object{"command": "make b"}),
			claudeGets("1", "broke", true), claudeGets("2", []object{{"type": "text", "text": "fine"}}, false),
			claudeCalls("3", "Bash", object{"command": "refused"}), claudeGets("3", "The user doesn't want to proceed with this tool use.", true),
			claudeCalls("4", "Bash", object{"command": "watch", "run_in_background": true}), claudeGets("4", "", false),
			claudeCalls("5", "Bash", object{"command": "unanswered"})),
		"codex with items": strings.NewReplacer("ITEM1", jsonl(codexRan("make a", "broke", 1)), "ITEM2", jsonl(codexRan("make b", "fine", 0)),
			"ITEM3", jsonl(codexRan("watch", "", nil), codexDid(object{"type": "CommandExecution", "status": "declined"}))).Replace(calls),
		"codex without items": strings.NewReplacer("ITEM1", "", "ITEM2", "", "ITEM3", "").Replace(calls),
		"gemini": jsonl(geminiHeader(), shell("1", "scheduled", "make a", ""),
			shell("1", "success", "make a", "<untrusted_context>\nOutput: broke\nExit Code: 2\nProcess Group PGID: 9\n</untrusted_context>"),
			shell("2", "success", "make b", "Output: fine\nProcess Group PGID: 9"), shell("3", "cancelled", "refused", ""), shell("4", "success", "watch", "")),
	} {
		if got := commands(t, session(t, transcript)); !slices.Equal(got, want) {
			t.Errorf("%s: commands = %+v", name, got)
		}
	}
}

func TestASubagentsCommandsAndEditsTakeTheirPlaceInTime(t *testing.T) {
	run := func(line string, second int, sidechain bool) string {
		return jsonl(with(claudeCalls(line, "Bash", object{"command": line}), "isSidechain", sidechain),
			with(with(claudeGets(line, "", false), "timestamp", stamp(second)), "isSidechain", sidechain))
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "s1", "subagents", "agent-a.jsonl"), run("second", 2, true)+
		jsonl(with(claudeCalls("e", "Edit", object{"file_path": "/srv/shop/cart.go"}), "isSidechain", true), with(claudeGets("e", "", false), "isSidechain", true)))
	s := open(t, write(t, filepath.Join(dir, "s1.jsonl"), run("first", 1, false)+run("third", 3, false)))
	if got := commands(t, s); !slices.Equal(got, []agent.Command{{Line: "third"}, {Line: "second"}, {Line: "first"}}) {
		t.Errorf("commands = %+v", got)
	}
	if edited, err := s.Edited("/srv/shop/cart.go"); !edited {
		t.Errorf("the subagent's edit was not found: %v", err)
	}
}

func TestSubagentsOfCodexAndGeminiAreFoundAndOtherSessionsAreNot(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "sessions/2026/03/05/rollout-b.jsonl"), codexMeta("b", "/x", `,"parent_thread_id":"a"`)+jsonl(codexRan("mine", "", 0)))
	write(t, filepath.Join(dir, "sessions/2026/03/04/rollout-c.jsonl"), codexMeta("c", "/x", `,"parent_thread_id":"z"`)+jsonl(codexRan("other", "", 0)))
	for id, line := range map[string]string{"g1": "mine", "g2": "other"} {
		write(t, filepath.Join(dir, "chats", id, "sub.jsonl"), jsonl(with(geminiHeader(), "kind", "subagent"), geminiCalls("a", "run_shell_command", "success", object{"command": line}, "")))
	}
	for _, path := range []string{
		write(t, filepath.Join(dir, "sessions/2026/03/04/rollout-a.jsonl"), codexMeta("a", "/x", "")),
		write(t, filepath.Join(dir, "chats/session-a.jsonl"), jsonl(geminiHeader())),
	} {
		if got := commands(t, open(t, path)); !slices.Equal(got, []agent.Command{{Line: "mine"}}) {
			t.Errorf("%s: commands = %+v", path, got)
		}
	}
}

func TestASavedOutputIsReadOnlyFromTheSessionsOwnFolder(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		write(t, filepath.Join(dir, "project/s1/tool-results/a.txt"), "the whole output"): "the whole output",
		write(t, filepath.Join(dir, "private.txt"), "private"):                            "preview",
	} {
		transcript := jsonl(claudeCalls("t", "Bash", nil), with(claudeGets("t", "preview", false), "toolUseResult", object{"persistedOutputPath": path}))
		if got := commands(t, open(t, write(t, filepath.Join(dir, "project/s1.jsonl"), transcript))); got[0].Output != want {
			t.Errorf("output = %q, want %q", got[0].Output, want)
		}
	}
}

func TestOnlyASuccessfulEditCountsUnderAnySpellingOfItsPath(t *testing.T) {
	dir := t.TempDir()
	good, bad := write(t, filepath.Join(dir, "real/good.go"), ""), write(t, filepath.Join(dir, "real/bad.go"), "")
	enginetest.Symlink(t, "real", filepath.Join(dir, "link"))
	change := func(path, status string) object {
		return codexDid(object{"type": "FileChange", "status": status, "changes": object{path: object{}}})
	}
	for _, transcript := range []string{
		jsonl(claudeCalls("1", "Edit", object{"file_path": good}), claudeGets("1", "", false), claudeCalls("2", "Write", object{"file_path": bad}), claudeGets("2", "", true),
			claudeCalls("3", "Read", object{"file_path": bad}), claudeGets("3", "", false)),
		codexMeta("c", dir, "") + jsonl(change("real/good.go", "completed"), change(bad, "failed")),
		jsonl(geminiHeader(), geminiCalls("1", "replace", "success", object{"file_path": good}, ""), geminiCalls("2", "write_file", "error", object{"file_path": bad}, "")),
	} {
		s := session(t, transcript)
		for path, want := range map[string]bool{good: true, filepath.Join(dir, "link/good.go"): true, bad: false} {
			if got, err := s.Edited(path); got != want || err != nil {
				t.Errorf("%s: Edited(%s) = %v, %v", s.Client, path, got, err)
			}
		}
	}
}

func TestAnEditElsewhereIsOutsideTheRootAndTheSessionsFolder(t *testing.T) {
	dir := t.TempDir()
	root, began, sibling := filepath.Join(dir, "root"), filepath.Join(dir, "began"), filepath.Join(dir, "root-2", "src", "c.go")
	changes := object{filepath.Join(root, "a.go"): object{}, "b.go": object{}, sibling: object{}}
	s := session(t, codexMeta("c", began, "")+jsonl(codexDid(object{"type": "FileChange", "status": "completed", "changes": changes})))
	for ending, want := range map[string]string{"a.go": "", "b.go": "", "c.go": sibling, "src/c.go": sibling, "rc/c.go": ""} {
		if got, err := s.EditedElsewhere(root, ending); got != want || err != nil {
			t.Errorf("%s: got %q, %v", ending, got, err)
		}
	}
}

func TestAKilledCommandIsUnfinished(t *testing.T) {
	for _, transcript := range []string{
		jsonl(claudeCalls("1", "Bash", object{"command": "pytest"}), claudeGets("1", "Exit code 137\nKilled", true)),
		codexMeta("c", "/x", "") + jsonl(codexRan("pytest", "Killed", 137)),
		jsonl(geminiHeader(), geminiCalls("1", "run_shell_command", "success", object{"command": "pytest"}, "Output: Killed\nExit Code: 137")),
	} {
		s := session(t, transcript)
		if got := commands(t, s); len(got) != 1 || !got[0].Unfinished {
			t.Errorf("%s: commands = %+v", s.Client, got)
		}
	}
}
