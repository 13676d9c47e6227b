package work

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// snapshotAfter commits what before makes, runs work, and reads the tree against that commit.
func snapshotAfter(t *testing.T, before, work string) (*Snapshot, func(script string) string) {
	t.Helper()
	enginetest.Need(t, "git", "sh")
	root := t.TempDir()
	shell := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull,
			"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	shell("git init -q; " + before + "; git add -A; git commit -qm base; git tag base; " + work)
	project, err := Open(t.Context(), root, "base", time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = project.Disk.Close() })
	never := func(string) bool { return false }
	snapshot, err := Take(t.Context(), project, Folders{never, never})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot, shell
}

func TestASnapshotHasEachFileAsGitWouldStageIt(t *testing.T) {
	s, shell := snapshotAfter(t, "echo a >kept; echo b >edited; echo c >script; ln -s kept link",
		"echo more >>edited; chmod +x script; ln -sf edited link; echo d >new")
	for line := range strings.Lines(shell("git add -A; git ls-files -s")) {
		fields := strings.Fields(line)
		if got := s.Entry(fields[3]); got.Mode != fields[0] || got.Hash != fields[1] {
			t.Errorf("got %+v, but git stages %s", got, line)
		}
	}
	if want := []string{"edited", "link", "new", "script"}; !slices.Equal(s.Changed, want) {
		t.Errorf("changed: %v, want %v", s.Changed, want)
	}
}

func TestAFileThatWasChangedBackDoesNotDiffer(t *testing.T) {
	s, _ := snapshotAfter(t, "echo a >back; echo b >changed", "echo x >back; echo x >changed; git commit -qam work; echo a >back")
	if !s.Touched("back") || s.Differs("back") || !s.Differs("changed") {
		t.Errorf("back: touched %v, differs %v; changed: differs %v", s.Touched("back"), s.Differs("back"), s.Differs("changed"))
	}
}

func TestIncludedGlobsSpanFoldersAndLetInOnlyIgnoredFiles(t *testing.T) {
	s, _ := snapshotAfter(t, "echo '*.local' >.gitignore; mkdir -p a/b; echo 1 >a/tracked.json", "touch top.local a/b/deep.local")
	if got, want := s.Included([]string{"**/*.local", "a/*.json"}), []string{"a/b/deep.local", "top.local"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHoldersReadOnlyTheProjectsOrdinaryFiles(t *testing.T) {
	enginetest.Need(t, "mkfifo", "iconv")
	outside := t.TempDir()
	s, _ := snapshotAfter(t, "mkdir a b; echo one two >a/both; echo two >a/z; echo one >top; echo one | iconv -t UTF-16 >b/wide",
		"echo one >"+outside+"/file; ln -s "+outside+"/file b/link; ln -s "+outside+" away; mkfifo b/pipe; (echo one; head -c 2100000 /dev/zero) >b/huge")
	got := s.Holders(t.Context(), []string{"a/both", "a/gone", "a/z", "away/file", "b", "b/huge", "b/link", "b/pipe", "b/wide", "top"}, []string{"one", "two", "three"})
	if want := map[string][]string{"one": {"a/both", "b/wide", "top"}, "two": {"a/both", "a/z"}}; !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
