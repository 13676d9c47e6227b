package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const reusedRun, freshRun = "`sh suite.sh` on these same files at ", "`sh suite.sh` fresh"

// again is a further turn that ends in the same claim.
func (s *scene) again(want string) {
	s.Helper()
	s.prompt()
	s.options.AlwaysReceipt = true
	s.told(s.say(allPass), "✅", want)
}

func TestAnyChangeToAFileEndsTheReuseOfARun(t *testing.T) {
	s := newScene(t, claude.Client)
	file, link := s.write("data", "one"), filepath.Join(s.dir, "link")
	enginetest.Symlink(t, "data", link)
	s.git("add", ".")
	s.git("commit", "-qm", "Add data")
	s.git("update-index", "--assume-unchanged", "data")
	before, err := os.Stat(file)
	s.ok(err)
	s.again(freshRun)
	for _, change := range []func() error{
		func() error { return os.Chtimes(s.write("data", "two"), before.ModTime(), before.ModTime()) },
		func() error { return os.Chmod(file, 0o755) },
		func() error { s.ok(os.Remove(link)); return os.Symlink("atad", link) },
		func() error { return os.Rename(file, file+"2") },
		func() error { return os.Remove(file + "2") },
	} {
		s.again(reusedRun)
		s.ok(change())
		s.again(freshRun)
	}
}

func TestAHostRunStandsOnlyForATurnOfTalkInItsOwnSession(t *testing.T) {
	s := newScene(t, claude.Client)
	s.again(freshRun)
	s.prompt()
	s.ran("1 passed", false)
	s.told(s.say(allPass), freshRun)
	s.prompt()
	s.told(s.send(s.payload(allPass, object{"session_id": "another"})), freshRun)

	result, err := check.Run(s.Context(), check.Request{Dir: s.dir, Message: allPass})
	if s.ok(err); !strings.Contains(result.Verdicts[0].Evidence, freshRun) {
		t.Errorf("a check by hand gave %q", result.Verdicts[0].Evidence)
	}
}

func TestARedRunIsJudgedAgainAndKeptWithoutItsSecrets(t *testing.T) {
	s := newScene(t, claude.Client)
	s.write(".env", "DB_PASSWORD=swordfish-9431\n")
	s.write("suite.sh", `printf '%s\n' "--- FAIL: TestTotal (0.00s)" "    $(cat .env)" FAIL "FAIL	cart	0.01s"; exit 1`)
	s.blocked(s.say(allPass), freshRun)
	s.prompt()
	s.blocked(s.say(allPass), reusedRun)
	kept, _ := filepath.Glob(filepath.Join(s.home, "cache", "runs", "*"))
	for _, name := range kept {
		if content, _ := os.ReadFile(name); strings.Contains(string(content), "swordfish") {
			t.Errorf("%s has the password", content)
		}
	}
}

func TestAnUnverifiableRunIsMadeAgain(t *testing.T) {
	s := newScene(t, claude.Client)
	s.write("suite.sh", `printf '%s\n' '?   	cart	[no test files]'`)
	for range 2 {
		s.prompt()
		s.told(s.say(allPass), "⚠️", freshRun)
	}
}

func TestASandboxedRunStandsUntilAnIncludedFileChanges(t *testing.T) {
	enginetest.Docker(t)
	s := newScene(t, claude.Client)
	s.write(".gitignore", "local/\n")
	s.write("local/settings", "one")
	s.options.Check.Sandbox, s.options.Check.Engine, s.options.Check.Settings.Sandbox.Include = true, "docker", []string{"local"}
	engine, err := sandbox.Connect(s.Context(), sandbox.Options{Engine: "docker"})
	s.ok(err)
	defer engine.Close()
	defer func() { _, _ = engine.Prune(s.Context()) }()
	s.again(freshRun)
	s.prompt()
	s.ran("1 passed", false)
	s.told(s.say(allPass), reusedRun)
	s.write("local/settings", "two")
	s.again(freshRun)
	s.options.Check.Settings.Sandbox.Network = new(true)
	s.again(freshRun)
	s.again(freshRun)
}
