package clients

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestAPayloadIsToldByItsFormAndNoClientTakesTheRest(t *testing.T) {
	const passedOver, refused = "passed over", "refused"
	for payload, want := range map[string]string{
		`{"last_assistant_message":"x"}`:                                                             "claude",
		`{"hook_event_name":"Stop","transcript_path":"t","prompt_id":"1"}`:                           "claude",
		`{"hook_event_name":"Stop","last_assistant_message":"x","timestamp":"1"}`:                    "claude",
		`{"hook_event_name":"Stop","last_assistant_message":null,"turn_id":"1"}`:                     "codex",
		`{"hook_event_name":"AfterAgent","transcript_path":"t","timestamp":"1"}`:                     "gemini",
		`{"prompt_response":"x"}`:                                                                    "gemini",
		`{"hook_event_name":"stop","conversation_id":"c"}`:                                           "cursor",
		`{"sessionId":"c","transcriptPath":"t"}`:                                                     "copilot",
		`{"hook_event_name":"Stop","stop_reason":"end_turn","transcript_path":"t"}`:                  "copilot",
		`{"sessionId":"c","transcriptPath":"t","agentId":"a"}`:                                       passedOver,
		`{"hook_event_name":"Stop","last_assistant_message":"x","timestamp":"2026-01-01T00:00:00Z"}`: "qwen",
		`{"hook_event_name":"session.idle","last_assistant_message":"x"}`:                            "opencode",
		`{"hook_event_name":"UserPromptSubmit","turn_id":"1","prompt":"Carry on"}`:                   passedOver,
		`{"hook_event_name":"Stop","session_id":"s"}`:                                                refused,
		`{"hook_event_name":"Stop","turn_id":"1","transcript_path":null}`:                            refused,
	} {
		got := passedOver
		if stop, err := All().ReadStop(strings.NewReader(payload), nil); err != nil {
			got = refused
		} else if stop.Aside == "" {
			got = stop.Client.Name
		}
		if got != want {
			t.Errorf("%s: %s, want %s", payload, got, want)
		}
	}
}

func TestTheNamedClientWinsOverThePayloadsForm(t *testing.T) {
	for _, client := range All() {
		if stop, err := All().ReadStop(strings.NewReader(`{"last_assistant_message":"x","turn_id":"1"}`), client); err != nil || stop.Client != client {
			t.Errorf("%s: %+v, %v", client, stop, err)
		}
	}
}

func TestTheCommandsNameNoClient(t *testing.T) {
	var names []string
	for _, client := range All() {
		names = append(names, client.Name)
	}
	named, source := regexp.MustCompile("(?i)"+strings.Join(names, "|")), os.DirFS("../../..")
	for _, pattern := range []string{"cmd/*/*.go", "internal/app/*/*.go", "internal/agent/*.go", "bench/*.go", "bench/internal/harness/*.go"} {
		files, _ := fs.Glob(source, pattern)
		if len(files) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, file := range files {
			if text, err := fs.ReadFile(source, file); err != nil || !strings.HasSuffix(file, "_test.go") && named.Match(text) {
				t.Errorf("%s names %s, which is for that client's package (%v)", file, named.Find(text), err)
			}
		}
	}
}
