package hooks

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/cursor"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func newRepository(t *testing.T) *site {
	enginetest.Need(t, "git")
	s := newSite(t)
	s.git("init", "-q")
	return s
}

func (s *site) git(args ...string) string {
	s.Helper()
	output, err := exec.Command("git", append([]string{"-C", s.project, "-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		s.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func (s *site) commit() {
	s.git("add", "-A")
	s.git("commit", "-qm", "Keep")
}

func (s *site) wantClean() {
	s.Helper()
	if status := s.git("status", "--porcelain"); status != "" {
		s.Errorf("git sees\n%s", status)
	}
}

func TestAPrivateHookIsHiddenFromGitUntilItIsGone(t *testing.T) {
	s := newRepository(t)
	s.write(filepath.Join(s.project, ".git/info/exclude"), "\ufeff*.mine")
	before := s.tree(s.project)
	for _, client := range clients.All() {
		s.install(s.at(client), Mode{})
	}
	s.wantClean()
	for _, client := range clients.All() {
		s.uninstall(s.at(client))
	}
	if after := s.tree(s.project); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, content string) bool { return before[path] == content })
		t.Errorf("left %q", after)
	}
}

func TestAPrivateHookStaysOutOfCommittedSettings(t *testing.T) {
	s, other := newRepository(t), t.TempDir()
	s.write(filepath.Join(s.project, ".gemini/settings.json"), `{"theme": "dark"}`)
	s.commit()
	const mine = "{ \"hooks\": {} } // mine"
	user := s.write(filepath.Join(s.home, ".gemini/settings.json"), mine)
	global := Place{Client: gemini.Client, Dir: other, Global: true}

	if outcome := s.install(s.at(gemini.Client), Mode{}); outcome.Path != user || !strings.Contains(s.hook(user).Command, " --only-in="+Scope(s.project)+" ") {
		t.Errorf("%+v, %+v", outcome, s.hook(user))
	}
	s.wantClean()
	if here, there := Inspect(s.project, s.program), Inspect(other, s.program); len(here) != 1 || here[0].Problems != nil || there != nil {
		t.Errorf("doctor finds %+v here and %+v elsewhere", here, there)
	}
	// Neither that hook nor a global one takes the other along.
	s.install(global, Mode{})
	s.uninstall(global)
	s.hook(user)
	if s.uninstall(s.at(gemini.Client)); s.read(user) != mine {
		t.Errorf("the user's settings are %q", s.read(user))
	}
}

func TestASharedHookNamesNoHomeAndOutlastsAPrivateOne(t *testing.T) {
	s := newRepository(t)
	for _, client := range clients.All() {
		s.install(s.at(client), Mode{})
		path := s.install(Place{Client: client, Dir: s.project, Shared: true}, Mode{}).Path
		if text := s.read(path); strings.Contains(text, ".nuhuh/bin") || !strings.Contains(text, `"nuhuh gate --agent `+client.Name) {
			t.Errorf("%s holds %s", path, text)
		}
		if s.commit(); s.git("ls-files", path) == "" || s.git("ls-files", skillPath(filepath.Join(s.project, client.Hook.Folder))) == "" {
			t.Errorf("git did not take %s and its skill", path)
		}
		s.install(s.at(client), Mode{Sandbox: "auto"})
		s.wantClean()
		if !HasShared(client, s.project) || !HasPrivate(client, s.project) {
			t.Errorf("%s has %+v", client, installedFor(client, s.project))
		}
		s.uninstall(s.at(client))
		s.wantClean()
		if !HasShared(client, s.project) || HasPrivate(client, s.project) {
			t.Errorf("%s is left with %+v", client, installedFor(client, s.project))
		}
	}
}

func TestASharedHookTellsWhoeverLacksNuhuhHowToGetIt(t *testing.T) {
	s := newSite(t)
	hook := exec.Command("/bin/sh", "-c", s.hook(s.install(Place{Client: claude.Client, Dir: s.project, Shared: true}, Mode{}).Path).Command)
	hook.Env = []string{"PATH=" + t.TempDir()}
	var answer map[string]string
	if output, err := hook.Output(); err != nil || json.Unmarshal(output, &answer) != nil || len(answer) != 1 || !strings.Contains(answer["systemMessage"], "go install") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestCursorsHooksHaveItsDocumentedShape(t *testing.T) {
	s := newSite(t)
	var file struct {
		Version int
		Hooks   map[string][]struct {
			Command string
			Timeout int
		}
	}
	s.ok(json.Unmarshal([]byte(s.read(s.install(s.at(cursor.Client), Mode{}).Path)), &file))
	if stop := file.Hooks["stop"]; file.Version != 1 || len(file.Hooks) != 2 || len(file.Hooks["afterAgentResponse"]) != 1 || !isGate(stop[0].Command) || stop[0].Timeout != 600 {
		t.Errorf("%+v", file)
	}
}

func TestAnotherInitKeepsTheModeOfTheHookThatIsThere(t *testing.T) {
	s := newSite(t)
	unsaid := Mode{Implied: true, KeepImplied: true}
	for _, c := range []struct {
		mode Mode
		want bool
	}{{unsaid, true}, {Mode{}, false}, {unsaid, false}, {Mode{Audit: true}, false}, {unsaid, true}, {unsaid, true}} {
		if command := s.hook(s.install(s.at(claude.Client), c.mode).Path).Command; strings.Contains(command, "--implied") != c.want {
			t.Errorf("%+v gave %s", c.mode, command)
		}
	}
}

func TestAnotherPluginOfTheSameNameIsLeftAlone(t *testing.T) {
	s := newSite(t)
	for _, client := range clients.All() {
		if client.Hook.Plugin == "" {
			continue
		}
		path := s.write(s.at(client).inProject()[0].path, "// my own nuhuh plugin")
		_, err := Install(t.Context(), s.at(client), Mode{}, s.program)
		if s.uninstall(s.at(client)); err == nil || s.read(path) != "// my own nuhuh plugin" {
			t.Errorf("%v, and it holds %s", err, s.read(path))
		}
		s.ok(os.Remove(path))
	}
}
