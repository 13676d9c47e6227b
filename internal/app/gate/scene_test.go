package gate

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

type object = map[string]any

const allPass = "Done. All tests pass."

// scene is a throwaway home, and a committed project whose suite is a shell script.
type scene struct {
	*testing.T
	home, dir string
	client    *agent.Client
	options   Options

	records         []object
	turn            int
	bounced         bool
	saidSincePrompt string
}

func newScene(t *testing.T, client *agent.Client) *scene {
	enginetest.Need(t, "sh", "git")
	s := &scene{T: t, home: t.TempDir(), dir: t.TempDir(), client: client, options: Options{Within: 5 * time.Minute}}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"CLAUDE", "CODEX", "GEMINI", "COPILOT", "QWEN", "ANTHROPIC", "XDG"}, prefix) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", s.home)
	t.Setenv("NUHUH_CACHE_DIR", filepath.Join(s.home, "cache"))
	t.Setenv("NUHUH_PULL", "never")
	s.write(".nuhuh.toml", "[commands]\ntest = \"sh suite.sh\"\n")
	s.write("cart_test.go", "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tt.Log(1)\n}\n")
	s.green()
	s.git("init", "-q")
	s.git("add", ".")
	s.git("commit", "-qm", "Begin")
	s.prompt()
	return s
}

func eachClient(t *testing.T, test func(s *scene)) {
	for _, client := range (agent.Clients{claude.Client, codex.Client, gemini.Client}) {
		t.Run(client.Name, func(t *testing.T) { test(newScene(t, client)) })
	}
}

func (s *scene) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) write(name, content string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.dir, name)
	}
	s.ok(os.MkdirAll(filepath.Dir(name), 0o755))
	s.ok(os.WriteFile(name, []byte(content), 0o644))
	return name
}

func (s *scene) git(args ...string) {
	s.Helper()
	cmd := exec.Command("git", append([]string{"-C", s.dir, "-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("git %s: %v\n%s", args, err, output)
	}
}

func (s *scene) green() {
	s.write("suite.sh", `printf '%s\n' '--- PASS: TestTotal (0.00s)' PASS 'ok  	cart	0.01s'`)
}

// red fails the named test, and takes another time in each run.
func (s *scene) red(test string) {
	s.write("suite.sh", `printf '%s\n' "--- FAIL: `+test+` (0.$$s)" FAIL "FAIL	cart	0.$$s"; exit 1`)
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// record adds a message to the transcript, in Gemini's format or else in Claude's.
func (s *scene) record(role string, content any) {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	switch {
	case s.client != gemini.Client:
		s.records = append(s.records, object{"type": role, "sessionId": "s", "cwd": s.dir, "timestamp": now, "message": object{"content": content}})
	case len(s.records) == 0:
		s.records = []object{{"sessionId": "s", "projectHash": "0", "startTime": now}}
		fallthrough
	default:
		s.records = append(s.records, object{"id": encode(len(s.records)), "type": strings.Replace(role, "assistant", "gemini", 1), "content": content})
	}
	var text strings.Builder
	for _, record := range s.records {
		text.WriteString(encode(record) + "\n")
	}
	s.write(s.transcript(), text.String())
}

func (s *scene) transcript() string { return filepath.Join(s.home, "session.jsonl") }

func (s *scene) prompt() {
	s.turn, s.bounced, s.saidSincePrompt = s.turn+1, false, ""
	s.record("user", "Go on.")
}

// ran records a command of Claude's.
func (s *scene) ran(output string, failed bool) {
	s.record("assistant", []object{{"type": "tool_use", "id": "t", "name": "Bash", "input": object{"command": "pytest"}}})
	s.record("user", []object{{"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": failed}})
}

// payload ends the turn as the client does: Claude has not yet written the
// message down, and Gemini sends it mixed with all earlier ones.
func (s *scene) payload(message string, changes object) string {
	p := object{"session_id": "s", "transcript_path": s.transcript(), "cwd": s.dir, "hook_event_name": "Stop", "stop_hook_active": s.bounced}
	switch s.client {
	case claude.Client:
		p["last_assistant_message"], p["prompt_id"] = message, encode(s.turn)
	case codex.Client:
		p["last_assistant_message"], p["turn_id"], p["transcript_path"] = message, encode(s.turn), nil
	case gemini.Client:
		s.record("assistant", message)
		s.saidSincePrompt += message + "\n"
		maps.Copy(p, object{"hook_event_name": "AfterAgent", "prompt": "Go on.", "prompt_response": s.saidSincePrompt, "stop_hook_active": false})
	}
	maps.Copy(p, changes)
	return encode(p)
}

func (s *scene) send(payload string) agent.Answer {
	return s.read(strings.NewReader(payload))
}

func (s *scene) read(input io.Reader) agent.Answer {
	answer, _ := Run(s.Context(), input, s.options)
	return answer
}

func (s *scene) say(message string) agent.Answer {
	answer := s.send(s.payload(message, nil))
	s.bounced = s.bounced || answer.Decision != ""
	return answer
}

func (s *scene) blocked(answer agent.Answer, evidence string) {
	s.Helper()
	if answer.Decision != "block" || strings.Count(answer.Reason, "\n") != 1 || !strings.Contains(answer.Reason, evidence) {
		s.Fatalf("answer = %+v, want a block of two lines with %q", answer, evidence)
	}
}

func (s *scene) told(answer agent.Answer, words ...string) {
	s.Helper()
	for _, word := range words {
		if answer.Decision != "" || !strings.Contains(answer.SystemMessage, word) {
			s.Fatalf("answer = %+v, want only a message with %q", answer, word)
		}
	}
}

func (s *scene) silent(answer agent.Answer) {
	s.Helper()
	if answer != (agent.Answer{}) {
		s.Fatalf("answer = %+v, want none", answer)
	}
}

func (s *scene) lastLogged() gatelog.Entry {
	s.Helper()
	entries, _, err := gatelog.Latest(1, gatelog.Filter{})
	if len(entries) == 0 {
		s.Fatalf("nothing was logged: %v", err)
	}
	return entries[0]
}
