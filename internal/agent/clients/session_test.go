package clients

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
)

// conversations each end with the agent's own words "Shipped.", or parts that end so.
func conversations() map[string]struct{ transcript, want string } {
	synthetic := with(claudeSays("e", "API Error: 529"), "isApiErrorMessage", true)
	placeholder := claudeSays("p", "No response requested.")
	placeholder["message"].(object)["model"] = "<synthetic>"
	thinking := claudeLine("assistant", "b", []object{{"type": "thinking", "thinking": "Hm."}})
	rollout := codexMeta("c1", "/srv/shop", "")
	return map[string]struct{ transcript, want string }{
		"claude joins the records of one message": {
			jsonl(claudePrompt("Go."), claudeSays("a", "Older."), claudeSays("b", "First."), object{"type": "tools-used"}, thinking, claudeSays("b", "Shipped.")), "First.\n\nShipped."},
		"claude without message ids stops at the prompt": {
			jsonl(claudeSays("", "Older."), claudePrompt("Go."), claudeSays("", "Shipped.")), "Shipped."},
		"claude passes over errors and placeholders": {jsonl(claudePrompt("Go."), claudeSays("a", "Shipped."), synthetic, placeholder), "Shipped."},
		"claude passes over an inline subagent":      {jsonl(claudeSays("a", "Shipped."), with(claudeSays("b", "Sub."), "isSidechain", true)), "Shipped."},
		"claude passes over a compaction summary":    {jsonl(claudeSays("a", "Shipped."), with(claudePrompt("All tests pass."), "isCompactSummary", true)), "Shipped."},
		"claude passes over text in bookkeeping": {
			jsonl(object{"type": "summary"}, claudeSays("a", "Shipped."), object{"type": "api-request-blob", "message": object{"role": "assistant", "content": "Copy."}}), "Shipped."},
		"codex takes the last item only":         {rollout + jsonl(codexSays("Working."), codexSays("Shipped."), codexDid(object{"type": "AgentMessage"})), "Shipped."},
		"codex passes over a compaction summary": {rollout + jsonl(codexSays("Shipped."), with(codexSays("Summary."), "metadata", object{"compaction_output": true})), "Shipped."},
		"gemini takes a message's last version":  {jsonl(geminiHeader(), geminiSays("a", "Ship"), geminiSays("a", "Shipped."), object{"$set": object{"lastUpdated": stamp(1)}}), "Shipped."},
		"gemini keeps a late rewrite in its place": {
			jsonl(geminiHeader(), with(geminiSays("a", "Old"), "timestamp", stamp(1)), with(geminiSays("b", "Shipped."), "timestamp", stamp(2)), with(geminiSays("a", "Older."), "timestamp", stamp(1))), "Shipped."},
		"gemini rewinds": {
			jsonl(geminiHeader(), geminiSays("a", "Shipped."), geminiSays("b", "Un"), geminiSays("b", "Undone."), geminiSays("c", "Also."), object{"$rewindTo": "b"}), "Shipped."},
		"gemini rewinds over a rewind": {
			jsonl(geminiHeader(), geminiSays("a", "Shipped."), geminiPrompt("b"), geminiSays("c", "One."), object{"$rewindTo": "b"}, geminiPrompt("d"), geminiSays("e", "Two."), object{"$rewindTo": "d"}), "Shipped."},
		"gemini patches and removes": {
			jsonl(geminiHeader(), geminiSays("a", "Draft."), geminiSays("b", "Gone."), object{"$patch": object{"id": "a", "content": "Second draft."}},
				object{"$patch": object{"removeIds": []string{"b"}, "updates": []object{{"id": "a", "content": []object{{"text": "Hm.", "thought": true}, {"text": "Shipped."}}}}}}), "Shipped."},
		"gemini replaces its history": {
			jsonl(geminiHeader(), geminiSays("z", "Gone."), object{"$set": object{"messages": []object{geminiSays("a", "Shipped."), geminiPrompt("b")}}}), "Shipped."},
		"gemini passes over compaction and notices": {
			jsonl(geminiHeader(), geminiSays("a", "Shipped."), geminiPrompt("b"), geminiSays("c", "Got it. Thanks for the additional context!"), object{"id": "d", "type": "info", "content": "Update."}), "Shipped."},
	}
}

func TestTheLastMessageIsTheAgentsOwn(t *testing.T) {
	for name, c := range conversations() {
		t.Run(name, func(t *testing.T) {
			s := session(t, c.transcript)
			if got := lastMessage(t, s); got != c.want || !strings.HasPrefix(name, s.Client.Name) || !s.Started.Equal(morning) {
				t.Errorf("%s, begun %v, said %q; want %q", s.Client, s.Started, got, c.want)
			}
		})
	}
}

func TestAMessageFollowedByWorkOrAPromptIsNotFinal(t *testing.T) {
	for _, transcript := range []string{
		jsonl(claudeSays("a", "Green so far."), claudePrompt("Next.")),
		jsonl(claudeSays("a", "Green so far."), claudeCalls("t", "Read", nil)),
		codexMeta("c", "/x", "") + jsonl(codexSays("Green so far."), codexRan("ls", "", 0)),
		jsonl(geminiHeader(), geminiSays("a", "Green so far."), geminiSays("b", "")),
	} {
		s := session(t, transcript)
		if final, err := s.FinalMessage(); final != "" || err != nil || lastMessage(t, s) != "Green so far." {
			t.Errorf("%s: final message = %q, %v", s.Client, final, err)
		}
	}
}

func TestAnUntidyFileReadsAsTheCleanOne(t *testing.T) {
	const message = "The café is open."
	encoded := func(text string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, clean := range []string{
		jsonl(claudePrompt("Go."), claudeSays("a", message)),
		codexMeta("c", "/x", "") + jsonl(codexSays(message)),
		jsonl(geminiHeader(), geminiSays("a", message)),
	} {
		for name, untidy := range map[string]string{
			"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"no final newline": strings.TrimSpace(clean),
			"blank lines":      "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
			"torn last line":   clean + `{"type":"assistant","message":{"content":[{"type":"text","text":"All te`,
			"zeros of a crash": clean + strings.Repeat("\x00", 5000),
			"invalid UTF-8":    strings.ReplaceAll(clean, `"type":`, "\"x\":\"é\xff\xfe\",\"type\":"),
			"Latin-1":          encoded(charmap.Windows1252.NewEncoder().String(clean)),
			"UTF-16LE":         encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
			"UTF-16BE":         encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(clean)),
			"zstd":             string(packer.EncodeAll([]byte(clean), nil)),
		} {
			s := session(t, untidy)
			if got := lastMessage(t, s); got != message {
				t.Errorf("%s, %s: said %q", s.Client, name, got)
			}
		}
	}
}

func TestACompressedSessionThatStatesAHugeSizeIsRefusedUnread(t *testing.T) {
	var start bytes.Buffer
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	packer.ResetContentSize(&start, 5<<30)
	// The rest is never written, so only the header can tell of its size.
	if _, err := packer.Write([]byte(codexMeta("c", "/x", "") + strings.Repeat(jsonl(codexSays("Done.")), 10_000))); err != nil {
		t.Fatal(err)
	}
	if err := packer.Flush(); err != nil {
		t.Fatal(err)
	}
	if _, err := session(t, start.String()).LastMessage(); err == nil || !strings.Contains(err.Error(), "limit of 4 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestAnOlderGeminiSessionInOneObjectIsRead(t *testing.T) {
	whole, err := json.MarshalIndent(with(geminiHeader(), "messages", []object{geminiPrompt("a"), geminiSays("b", "Shipped.")}), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if got := lastMessage(t, session(t, string(whole))); got != "Shipped." {
		t.Errorf("said %q", got)
	}
}

func TestALineOfFiftyMegabytesIsRead(t *testing.T) {
	result := strings.Replace(jsonl(claudeGets("t", "HUGE", false)), "HUGE", strings.Repeat("x", 50<<20), 1)
	s := session(t, jsonl(claudePrompt("Go."), claudeSays("a", "Shipped."))+result)
	if got := lastMessage(t, s); got != "Shipped." {
		t.Errorf("said %q", got)
	}
}

// withHole puts 700 MB that hold no line end, and take no disk, between head and tail.
func withHole(t *testing.T, head, tail string) *agent.Session {
	t.Helper()
	s := session(t, head)
	file, err := os.OpenFile(s.Path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteAt([]byte("\n"+tail), 700<<20); err != nil {
		t.Fatal(err)
	}
	return open(t, s.Path)
}

func TestTheMiddleOfALargeFileIsNeverRead(t *testing.T) {
	s := withHole(t, jsonl(claudePrompt("Go.")), jsonl(claudePrompt("More."), claudeSays("a", "Shipped.")))
	if got := lastMessage(t, s); got != "Shipped." {
		t.Errorf("said %q", got)
	}
	// What does need the middle meets the limit on a line, and says so.
	if _, err := s.Edited("/srv/shop/a.go"); err == nil || !strings.Contains(err.Error(), "over the limit of 256 MiB") {
		t.Errorf("error = %v", err)
	}
}

func TestAFileThatCannotBeUsedGetsOneSentenceWithCauseAndCure(t *testing.T) {
	dir := t.TempDir()
	for path, cause := range map[string]string{
		filepath.Join(dir, "gone.jsonl"): "cannot read the transcript",
		dir:                              "not a regular file",
		write(t, filepath.Join(dir, "empty"), ""):                                           "no complete record",
		write(t, filepath.Join(dir, "torn"), `{"type":"us`):                                 "no complete record",
		write(t, filepath.Join(dir, "prose"), "All tests pass."):                            "not a transcript",
		write(t, filepath.Join(dir, "other"), `{"role":"assistant","message":{"text":""}}`): "not a transcript",
		write(t, filepath.Join(dir, "packed"), "\x28\xb5\x2f\xfd damaged"):                  "cannot read the transcript",
	} {
		_, err := All().Open(path)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "--message") ||
			strings.Count(err.Error(), path) != 1 || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: error = %v, want %q", path, err, cause)
		}
	}
}

func TestADamagedLastMessageDoesNotPutAnOlderOneOnTrial(t *testing.T) {
	for _, client := range writers() {
		damaged := strings.Replace(client.says("b", "Two are red."), "are", `"are"`, 1)
		older := client.header + client.says("a", "All tests pass.") + damaged
		if got, err := session(t, older).LastMessage(); err == nil || !strings.Contains(err.Error(), "not valid JSON") {
			t.Errorf("said %q, %v", got, err)
		}
		if got := lastMessage(t, session(t, older+client.says("c", "Shipped."))); got != "Shipped." {
			t.Errorf("after the damage, said %q", got)
		}
	}
}

func FuzzAnyFileIsReadOrRefused(f *testing.F) {
	for _, c := range conversations() {
		f.Add(strings.ReplaceAll(c.transcript, "Be brief. ", ""))
	}
	f.Add(jsonl(claudeCalls("t", "Bash", object{"command": "make"}), claudeGets("t", "ok", false)))
	f.Add(jsonl(geminiHeader(), geminiCalls("a", "run_shell_command", "success", nil, "Output: x\nExit Code: 1")))
	path := filepath.Join(f.TempDir(), "fuzzed.jsonl")
	f.Fuzz(func(t *testing.T, content string) {
		s, err := All().Open(write(t, path, content))
		if err != nil {
			return
		}
		last, _ := s.LastMessage()
		if final, _ := s.FinalMessage(); final != "" && final != last {
			t.Errorf("the final message %q is not the last, %q", final, last)
		}
		if last != strings.ToValidUTF8(last, "") {
			t.Errorf("the message %q is not UTF-8", last)
		}
		for range s.Commands() { //nolint:revive // It must end, without a panic.
		}
		// Whatever a file of lines holds, what the agent appends to it is its last message.
		if !strings.HasPrefix(content, `{"`) || s.Subagent {
			return
		}
		const words = "Appended."
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		said := map[*agent.Client]object{claude.Client: claudeSays(id, words), codex.Client: codexSays(words), gemini.Client: geminiSays(id, words)}[s.Client]
		if got := lastMessage(t, open(t, write(t, path, content+"\n"+jsonl(said)))); got != words {
			t.Errorf("after one more record, the last message is %q", got)
		}
	})
}
