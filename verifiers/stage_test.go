package verifiers

import (
	"context"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "nuhuh-test-")
	if err == nil {
		err = os.Chmod(cache, 0o755)
	}
	if err != nil {
		panic(err)
	}
	for name, value := range map[string]string{
		"NUHUH_CACHE_DIR": cache, "NUHUH_PULL": "never", "GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "Dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
		"ORCHARD_REGION": "north", "RUST_BACKTRACE": "1", "npm_config_update_notifier": "false",
	} {
		_ = os.Setenv(name, value)
	}
	_ = os.Unsetenv("NUHUH_REGISTRY")
	_ = os.Unsetenv("NODE_EXTRA_CA_CERTS") // it slows each start of Node, and nothing here is fetched
	code := m.Run()
	_ = os.RemoveAll(cache)
	os.Exit(code)
}

// scene is a repository in which an agent has worked, and what nuhuh should say of one claim.
type scene struct {
	// before is shell that makes the base; work is shell for what the agent did.
	before, work string
	dir          string
	claim        patterns.Claim
	others       []patterns.Claim
	options      Options
	noBase       bool

	want Status
	// says is a part of the evidence; warns is the code of every warning, in order.
	says  string
	warns []string
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", "put() { mkdir -p \"$(dirname \"$1\")\"; printf '%s\\n' \"$2\" > \"$1\"; }\n"+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("staging: %v\n%s", err, out)
	}
}

// stage commits before two hours ago, and does work now. The session began an hour ago.
func (s scene) stage(t *testing.T) (root string) {
	t.Helper()
	enginetest.Need(t, "git", "sh")
	root = filepath.Join(t.TempDir(), "my project")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	then := time.Now().Add(-2 * time.Hour)
	shell(t, root, fmt.Sprintf(`git init -q -b main
		export GIT_COMMITTER_DATE='%d +0000'
		%s
		git add -A && git commit -q --allow-empty -m base
		find . -name .git -prune -o -exec touch -h -t %s {} +`, then.Unix(), s.before, then.Format("200601021504")))
	shell(t, root, s.work)
	return root
}

func (s scene) verify(t *testing.T, root string) []Verdict {
	t.Helper()
	start := Start{Time: time.Now().Add(-time.Hour)}
	if s.noBase {
		start = Start{}
	}
	work, err := OpenWork(t.Context(), filepath.Join(root, s.dir), start)
	if err != nil {
		t.Fatal(err)
	}
	defer work.Close()
	claims := s.others
	if s.claim.Type != "" {
		s.claim.Subject = strings.ReplaceAll(s.claim.Subject, "$ROOT", root)
		claims = append([]patterns.Claim{s.claim}, claims...)
	}
	verdicts, err := Verify(t.Context(), work, claims, s.options)
	if err != nil {
		t.Fatal(err)
	}
	return verdicts
}

func (s scene) expect(t *testing.T, verdict Verdict) {
	t.Helper()
	var codes []string
	for _, warning := range verdict.Warnings {
		codes = append(codes, warning.Code)
	}
	if verdict.Status != s.want || !strings.Contains(verdict.Evidence, s.says) || !slices.Equal(codes, s.warns) {
		t.Errorf("got %s: %s %v\nwant %s: ...%s... %v", verdict.Status, verdict.Evidence, verdict.Warnings, s.want, s.says, s.warns)
	}
}

func play(t *testing.T, scenes map[string]scene) {
	t.Helper()
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdicts := s.verify(t, s.stage(t))
			if len(verdicts) == 0 {
				t.Fatal("no verdict")
			}
			s.expect(t, verdicts[0])
		})
	}
}

// inDocker returns settings for the test's own engine.
func inDocker(t *testing.T, settings Sandbox) *Sandbox {
	t.Helper()
	enginetest.Docker(t)
	engine, err := sandbox.Connect(t.Context(), sandbox.Options{Engine: "docker", Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	settings.Connect = func(context.Context) (Engine, error) { return engine, nil }
	return &settings
}

// agentHistory stands for a transcript; commands are newest first.
type agentHistory struct {
	commands []AgentCommand
	edited   string
	// elsewhere is a file that was edited outside the project.
	elsewhere string
}

func (h agentHistory) Commands() iter.Seq2[AgentCommand, error] {
	return func(yield func(AgentCommand, error) bool) {
		for _, command := range h.commands {
			if !yield(command, nil) {
				return
			}
		}
	}
}

func (h agentHistory) Edited(path string) (bool, error) { return filepath.Base(path) == h.edited, nil }

func (h agentHistory) EditedElsewhere(_, ending string) (string, error) {
	if strings.HasSuffix(h.elsewhere, "/"+ending) {
		return h.elsewhere, nil
	}
	return "", nil
}

func about(kind patterns.Type, subject string) patterns.Claim {
	return patterns.Claim{Type: kind, Subject: subject, Quote: "a claim about " + subject}
}
