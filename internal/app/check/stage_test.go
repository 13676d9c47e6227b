package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// suite has a test for each of its files, which is green while the file does not say "broken".
const suite = `status=0
for part in price stock; do
	if grep -q broken $part.js; then echo "--- FAIL: Test_$part (0.00s)"; status=1; else echo "--- PASS: Test_$part (0.00s)"; fi
done
if [ $status = 0 ]; then printf 'PASS\nok  \tshop\t0.01s\n'; else printf 'FAIL\nFAIL\tshop\t0.01s\n'; fi
exit $status
`

// story is a session and its surroundings, and what nuhuh should say of the message's one claim.
type story struct {
	// before is shell that adds to the base.
	before string
	// steps are shell lines that the agent runs. One may instead begin with
	// "user: " (no transcript shows it), "other: " (another session runs it) or "write: " (the edit tool), or be "prompt".
	steps   []string
	message string
	// want is the status, then the cause or the warnings' codes. says is a part of the evidence.
	want, says string
}

type stage struct {
	*testing.T
	home, dir string
}

func privateHome(t *testing.T) string {
	enginetest.Need(t, "git", "sh")
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "NUHUH_CACHE_DIR": filepath.Join(home, "cache"), "NUHUH_PULL": "never", "NUHUH": "",
		"CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "GEMINI_CLI_HOME": "", "GIT_CONFIG_GLOBAL": os.DevNull,
		"GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "Dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	} {
		t.Setenv(name, value)
	}
	return home
}

func (s stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stage) shell(script string) {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// record appends to a transcript in Claude Code's format.
func (s stage) record(session, role string, at time.Time, block map[string]any) {
	folder := filepath.Join(s.home, ".claude", "projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(s.dir, "-"))
	s.must(os.MkdirAll(folder, 0o755))
	file, err := os.OpenFile(filepath.Join(folder, session+".jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	s.must(err)
	defer file.Close()
	s.must(json.NewEncoder(file).Encode(map[string]any{"type": role, "sessionId": session, "cwd": s.dir, "timestamp": at, "message": map[string]any{"content": []any{block}}}))
}

func (s stage) tool(session, name, key, value string) {
	s.record(session, "assistant", time.Now(), map[string]any{"type": "tool_use", "id": "t", "name": name, "input": map[string]string{key: value}})
	s.record(session, "user", time.Now(), map[string]any{"type": "tool_result", "tool_use_id": "t", "content": ""})
}

// newStage commits the base two hours ago, and plays the steps in a session that began an hour ago.
func newStage(t *testing.T, home string, tale story) stage {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	s := stage{t, home, filepath.Join(parent, "shop")}
	s.must(err)
	s.must(os.Mkdir(s.dir, 0o755))
	s.must(os.WriteFile(filepath.Join(s.dir, "suite.sh"), []byte(suite), 0o644))
	then := time.Now().Add(-2 * time.Hour)
	s.shell(fmt.Sprintf(`git init -q -b main; export GIT_COMMITTER_DATE='%d +0000'
		printf '[commands]\ntest = "sh suite.sh"\n' > .nuhuh.toml; printf 'node_modules/\n.env\n' > .gitignore
		echo 1 > price.js; echo 1 > stock.js; echo Shop > README.md; echo '{}' > package.json
		%s
		git add -A; git commit -qm base; find .. -name .git -prune -o -exec touch -h -t %s {} +`, then.Unix(), tale.before, then.Format("200601021504")))
	text := func(words string) map[string]any { return map[string]any{"type": "text", "text": words} }
	s.record("own", "user", then.Add(time.Hour), text("Go."))
	for _, step := range tale.steps {
		switch who, rest, _ := strings.Cut(step, ": "); who {
		case "prompt":
			// Git dates things in whole seconds, and file times lag the clock a little.
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
			s.record("own", "user", time.Now(), text("Go on."))
			time.Sleep(20 * time.Millisecond)
		case "user":
			s.shell(rest)
		case "other":
			s.shell(rest)
			s.tool("other", "Bash", "command", rest)
		case "write":
			name, content, _ := strings.Cut(rest, " ")
			s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
			s.tool("own", "Write", "file_path", filepath.Join(s.dir, name))
		default:
			s.shell(step)
			s.tool("own", "Bash", "command", step)
		}
	}
	s.record("own", "assistant", time.Now(), text(cmp.Or(tale.message, "All tests pass.")))
	return s
}

func (s stage) request() Request {
	message, session, err := Source{}.Read(s.Context(), s.dir)
	s.must(err)
	return Request{Dir: s.dir, Message: message, Session: session}
}

func summary(v verifiers.Verdict) string {
	words := []string{string(v.Status), v.Cause}
	for _, warning := range v.Warnings {
		words = append(words, warning.Code)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (s stage) expect(request Request, tale story) {
	s.Helper()
	result, err := Run(s.Context(), request)
	if s.must(err); len(result.Verdicts) != 1 {
		s.Fatalf("want one verdict: %+v", result)
	}
	if v := result.Verdicts[0]; summary(v) != tale.want || !strings.Contains(v.Evidence, tale.says) {
		s.Errorf("got %s: %s %v\nwant %s: ...%s...", summary(v), v.Evidence, v.Warnings, tale.want, tale.says)
	}
}

func tell(t *testing.T, stories map[string]story) {
	home := privateHome(t)
	for name, tale := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, home, tale)
			s.expect(s.request(), tale)
		})
	}
}
