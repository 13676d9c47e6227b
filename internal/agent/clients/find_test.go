package clients

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/copilot"
	"github.com/nuhuh-dev/nuhuh/internal/agent/cursor"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/agent/opencode"
	"github.com/nuhuh-dev/nuhuh/internal/agent/qwen"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// machine is a throwaway home, where each session written is newer than the last.
type machine struct {
	testing.TB
	home, work string
	written    int
}

func newMachine(t testing.TB) *machine {
	m := &machine{TB: t, home: t.TempDir(), work: hostpath.Resolved(t.TempDir())}
	for name, value := range map[string]string{"HOME": m.home, "USERPROFILE": m.home, "CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "GEMINI_CLI_HOME": "", "COPILOT_HOME": "", "QWEN_HOME": ""} {
		t.Setenv(name, value)
	}
	return m
}

func (m *machine) folder(name string) string {
	return filepath.Dir(write(m, filepath.Join(m.work, name, "README"), ""))
}

func (m *machine) put(path, content string) {
	m.written++
	at := morning.Add(time.Duration(m.written) * time.Minute)
	if err := os.Chtimes(write(m, path, content), at, at); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) claudePath(dir string) string {
	name := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-")
	if len(name) >= 200 {
		name = name[:200] + "-1x2y3z"
	}
	return filepath.Join(claude.Client.ConfigDir(), "projects", name, fmt.Sprint(m.written, ".jsonl"))
}

func (m *machine) say(client *agent.Client, dir, message string) {
	switch client {
	case claude.Client:
		m.put(m.claudePath(dir), jsonl(with(claudePrompt("Go."), "cwd", dir), with(claudeSays("a", message), "cwd", "/after/a/cd")))
	case codex.Client:
		m.put(filepath.Join(codex.Client.ConfigDir(), "sessions/2026/03/04", fmt.Sprint("rollout-", m.written, ".jsonl")), codexMeta("c", dir, "")+jsonl(codexSays(message)))
	case gemini.Client:
		slug := filepath.Join(gemini.Client.ConfigDir(), "tmp", fmt.Sprint("slug-", m.written))
		write(m, filepath.Join(slug, ".project_root"), dir)
		m.put(filepath.Join(slug, "chats/session-a.jsonl"), jsonl(geminiHeader(), geminiSays("a", message)))
	case copilot.Client:
		m.put(filepath.Join(client.ConfigDir(), "session-state", fmt.Sprint(m.written), "events.jsonl"), jsonl(
			object{"type": "session.start", "data": object{"context": object{"cwd": dir}}}, object{"type": "assistant.message", "data": object{"content": message}},
			object{"type": "assistant.message", "agentId": "a", "data": object{"content": "A subagent's words."}}))
	case qwen.Client:
		m.put(filepath.Join(client.ConfigDir(), "projects", agent.FolderName(dir), "chats", fmt.Sprint(m.written, ".jsonl")), jsonl(object{
			"type": "assistant", "sessionId": "q", "cwd": dir, "message": object{"parts": []object{{"text": "Thinking.", "thought": true}, {"text": message}}},
		}))
	case opencode.Client:
		m.put(filepath.Join(m.home, ".nuhuh", "opencode", fmt.Sprint(m.written, ".jsonl")), jsonl(object{"opencode": 1, "cwd": dir}, object{"role": "assistant", "text": message}))
	}
}

func (m *machine) expect(dir, root, want string) {
	m.Helper()
	s, err := All().Latest(m.Context(), dir, root)
	if want == "" && errors.Is(err, agent.ErrNoSession) {
		return
	} else if err != nil {
		m.Fatalf("in %s: %v, want %q", dir, err, want)
	}
	if got := lastMessage(m, s); got != want {
		m.Errorf("in %s: found %q, want %q", dir, got, want)
	}
}

// eachClient leaves out Cursor, whose records do not say where a session began.
func eachClient(t *testing.T, test func(m *machine, client *agent.Client)) {
	for _, client := range All() {
		if client != cursor.Client {
			t.Run(client.Name, func(t *testing.T) { test(newMachine(t), client) })
		}
	}
}

func TestTheNewestSessionOfAnyClientWins(t *testing.T) {
	m := newMachine(t)
	dir := m.folder("shop")
	m.expect(dir, dir, "")
	for i, client := range []*agent.Client{claude.Client, gemini.Client, codex.Client, claude.Client} {
		m.say(client, dir, fmt.Sprint("message ", i))
		m.expect(dir, dir, fmt.Sprint("message ", i))
	}
}

func TestMovedConfigFoldersAreFollowed(t *testing.T) {
	eachClient(t, func(m *machine, client *agent.Client) {
		if client == opencode.Client {
			return // Its sessions are among nuhuh's own files.
		}
		dir, moved := m.folder("shop"), m.TempDir()
		m.say(client, dir, "at home")
		m.Setenv(map[*agent.Client]string{claude.Client: "CLAUDE_CONFIG_DIR", codex.Client: "CODEX_HOME", gemini.Client: "GEMINI_CLI_HOME", copilot.Client: "COPILOT_HOME", qwen.Client: "QWEN_HOME"}[client], moved)
		if want := filepath.Join(moved, map[*agent.Client]string{gemini.Client: ".gemini"}[client]); client.ConfigDir() != want {
			m.Fatalf("the config folder is %s, want %s", client.ConfigDir(), want)
		}
		m.expect(dir, dir, "")
		m.say(client, dir, "moved")
		m.expect(dir, dir, "moved")
	})
}

func TestProjectsWithLookalikeNamesAreToldApart(t *testing.T) {
	long := strings.Repeat("long", 55)
	names := []string{"my_app", "my-app", "my-app-2", "other/my_app", "日本", "中国", long + "a", long + "b"}
	eachClient(t, func(m *machine, client *agent.Client) {
		names := names
		if client == qwen.Client {
			names = names[:len(names)-2] // It does not shorten the name of a folder.
		}
		for _, name := range names {
			m.say(client, m.folder(name), name)
		}
		for _, name := range names {
			m.expect(m.folder(name), m.folder(name), name)
		}
	})
}

func TestASessionCountsFromTheRootDownToBelowWhereNuhuhRuns(t *testing.T) {
	eachClient(t, func(m *machine, client *agent.Client) {
		root, api := m.folder("shop"), m.folder("shop/api")
		m.say(client, root, "at the root")
		m.expect(api, root, "at the root")
		m.say(client, m.folder("shop/api/v2"), "below")
		m.say(client, m.work, "above the repository")
		write(m, filepath.Join(api, "worktree/.git"), "gitdir: elsewhere")
		m.say(client, m.folder("shop/api/worktree"), "in a nested repository")
		m.say(client, filepath.Join(api, "removed"), "in a folder that is gone")
		m.say(client, m.folder("shop/web"), "beside")
		m.expect(api, root, "below")
		m.expect(root, root, "beside")
	})
}

func TestASymlinkedProjectIsFoundByEitherName(t *testing.T) {
	eachClient(t, func(m *machine, client *agent.Client) {
		dir, link := m.folder("shop"), filepath.Join(m.work, "link")
		enginetest.Symlink(m, dir, link)
		for _, began := range []string{dir, link} {
			m.say(client, began, began)
			m.expect(link, dir, began)
		}
	})
}

func TestGeminisRegistryNamesTheProject(t *testing.T) {
	m := newMachine(t)
	dir := m.folder("shop")
	write(t, filepath.Join(m.home, ".gemini/projects.json"), "\ufeff"+jsonl(object{"projects": object{dir: "shop-1"}}))
	path := filepath.Join(m.home, ".gemini/tmp/shop-1/chats/session-a.jsonl")
	m.put(path, jsonl(geminiHeader(), geminiSays("a", "listed")))
	m.expect(dir, dir, "listed")
	if got := open(t, path).Dir; got != dir {
		t.Errorf("the session began in %q", got)
	}
}

func TestSubagentsAndSessionsWithNoWordsArePassedOver(t *testing.T) {
	m := newMachine(t)
	dir := m.folder("shop")
	m.say(codex.Client, dir, "main")
	m.put(filepath.Join(m.home, ".codex/sessions/2026/03/04/rollout-sub.jsonl"), codexMeta("d", dir, `,"source":{"subagent":"review"}`)+jsonl(codexSays("sub")))
	m.put(m.claudePath(dir), jsonl(with(with(claudeSays("a", "sub"), "cwd", dir), "isSidechain", true)))
	m.put(m.claudePath(dir), jsonl(with(claudePrompt("/clear"), "cwd", dir)))
	m.put(m.claudePath(dir), jsonl(object{"type": "summary"}))
	m.put(m.claudePath(dir), "")
	m.expect(dir, dir, "main")
}

func TestADamagedLatestSessionIsAnErrorOnlyForItsOwnProject(t *testing.T) {
	m := newMachine(t)
	dir, other := m.folder("shop"), m.folder("shop-2")
	m.say(claude.Client, dir, "older")
	m.put(m.claudePath(other), "rubbish\n")
	m.expect(dir, dir, "older")
	m.put(m.claudePath(dir), "rubbish\n")
	if _, err := All().Latest(t.Context(), dir, dir); err == nil || !strings.Contains(err.Error(), "is not a transcript") {
		t.Errorf("error = %v", err)
	}
}

// BenchmarkLatest finds a project's session behind 3,000 newer ones of other projects.
func BenchmarkLatest(b *testing.B) {
	for _, client := range All() {
		b.Run(client.Name, func(b *testing.B) {
			m := newMachine(b)
			dir := m.folder("shop")
			m.say(client, dir, "mine")
			for i := range 3000 {
				m.say(client, m.folder(fmt.Sprint("other", i%100)), "theirs")
			}
			for b.Loop() {
				m.expect(dir, dir, "mine")
			}
		})
	}
}
