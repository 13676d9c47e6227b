package clients

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

type object = map[string]any

var morning = time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)

func stamp(second int) string {
	return morning.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

func jsonl(records ...object) string {
	var text strings.Builder
	for _, record := range records {
		if err := json.NewEncoder(&text).Encode(record); err != nil {
			panic(err)
		}
	}
	return text.String()
}

func with(record object, key string, value any) object {
	record[key] = value
	return record
}

func claudeLine(role, id string, content any) object {
	return object{"type": role, "sessionId": "s1", "cwd": "/srv/shop", "timestamp": stamp(0), "message": object{"id": id, "role": role, "content": content}}
}

func claudePrompt(text string) object { return claudeLine("user", "", text) }

func claudeSays(id, text string) object {
	return claudeLine("assistant", id, []object{{"type": "text", "text": text}})
}

func claudeCalls(id, tool string, input object) object {
	return claudeLine("assistant", "m-"+id, []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
}

func claudeGets(id string, output any, failed bool) object {
	return claudeLine("user", "", []object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}})
}

// codexMeta is spelled out because the folder comes ahead of the long instructions in real files.
func codexMeta(id, dir, more string) string {
	cwd, _ := json.Marshal(dir)
	return `{"timestamp":"` + stamp(0) + `","type":"session_meta","payload":{"id":"` + id + `","cwd":` + string(cwd) + more +
		`,"base_instructions":{"text":"` + strings.Repeat("Be brief. ", 2000) + `"}}}` + "\n"
}

func codexResponse(payload object) object { return object{"type": "response_item", "payload": payload} }

func codexSays(text string) object {
	return codexResponse(object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}})
}

func codexDid(item object) object {
	return object{"type": "event_msg", "timestamp": stamp(1), "payload": object{"type": "item_completed", "item": item}}
}

func codexRan(line, output string, code any) object {
	return codexDid(object{"type": "CommandExecution", "command": []string{"/bin/bash", "-lc", line}, "aggregated_output": output, "exit_code": code})
}

func geminiHeader() object {
	return object{"sessionId": "g1", "projectHash": "0", "startTime": stamp(0), "kind": "main"}
}

func geminiPrompt(id string) object {
	return object{"id": id, "type": "user", "content": []object{{"text": "Go on."}}}
}

func geminiSays(id, text string) object { return object{"id": id, "type": "gemini", "content": text} }

func geminiCalls(id, tool, status string, args object, output string) object {
	result := []object{{"functionResponse": object{"response": object{"output": output}}}}
	return with(geminiSays(id, ""), "toolCalls", []object{{"name": tool, "status": status, "args": args, "result": result}})
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, path string) *agent.Session {
	t.Helper()
	s, err := All().Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func session(t testing.TB, content string) *agent.Session {
	t.Helper()
	return open(t, write(t, filepath.Join(t.TempDir(), "s1.jsonl"), content))
}

func lastMessage(t testing.TB, s *agent.Session) string {
	t.Helper()
	message, err := s.LastMessage()
	if err != nil {
		t.Fatal(err)
	}
	return message
}
