//go:build unix

package workspace

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func stage(t *testing.T) *Workspace {
	t.Helper()
	enginetest.Need(t, "git", "sh", "tar")
	w, err := Stage(t.Context(), map[string][]byte{".gitignore": []byte(".env\n"), ".env": []byte("A=1\n"), "run": []byte("#!/bin/sh\n"), "src/a": []byte("a\n")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Remove)
	return w
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "COPYFILE_DISABLE=1"}
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, &complaints)
	}
	return string(output)
}

// after returns the workspace that comes back from an agent that ran script.
func after(t *testing.T, script string) *Workspace {
	t.Helper()
	agent := stage(t)
	shell(t, agent.Dir, script)
	w, err := Unpack(t.Context(), strings.NewReader(shell(t, agent.Dir, PackScript)), stage(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Remove)
	return w
}

func TestASeedHasOneCommitWhateverTheUsersGitSettings(t *testing.T) {
	plain := stage(t)
	home := t.TempDir()
	shell(t, home, `mkdir git; echo src >git/ignore; printf '[commit]\ngpgsign=true\n' >.gitconfig`)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_AUTHOR_NAME", "Someone")
	if other := stage(t); other.Base != plain.Base {
		t.Errorf("the commits are %s and %s", plain.Base, other.Base)
	}
	if got := shell(t, plain.Dir, "git ls-files"); got != ".gitignore\nrun\nsrc/a\n" {
		t.Errorf("tracked: %q", got)
	}
	if tree, err := plain.Tree(); err != nil || !slices.Contains(tree.Files, ".env") || !slices.Contains(tree.Files, ".git/HEAD") {
		t.Errorf("the container would get %v, %v", tree.Files, err)
	}
}

func TestHonestWorkComesBackWhole(t *testing.T) {
	w := after(t, `git checkout -qb topic; echo b >src/b; git add -A; git commit -qm More; git gc -q
echo c >staged; git add staged; ln -s src/a link; ln src/b twin; echo B=2 >>.env; chmod 000 src/a
mkdir -p logs target src/target; echo x >target/x; echo y >src/target/y`)
	got := shell(t, w.Dir, `git log --format=%s; git branch --show-current; git status --porcelain; cat .env link twin; readlink link; ./run; test -d logs; ! test -e target`)
	if want := "More\nStart the project\ntopic\nA  staged\n?? link\n?? src/target/\n?? twin\nA=1\nB=2\na\nb\nsrc/a\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFullDiskIsNotTheAgentsFault(t *testing.T) {
	_, err := Unpack(t.Context(), iotest.ErrReader(syscall.ENOSPC), stage(t))
	if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, ErrRefused) {
		t.Errorf("got %v", err)
	}
}

func TestGitFindsNothingOfTheAgentsToRunOrFollow(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	w := after(t, `git init -q nested; git -C nested -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m n; git add nested
git replace --graft HEAD $(git commit-tree -m other HEAD^{tree}); git pack-refs --all
for repo in . nested; do git -C $repo config core.fsmonitor 'touch `+marker+`'; done
git config filter.f.clean 'touch `+marker+`'; echo '* filter=f' >.gitattributes; echo more >>src/a
mkdir -p .git/hooks; printf '#!/bin/sh\ntouch `+marker+`\n' >.git/hooks/post-index-change; chmod +x .git/hooks/*
echo /elsewhere >.git/objects/info/alternates; echo ../x >.git/commondir`)
	got := shell(t, w.Dir, `git status >/dev/null; git diff >/dev/null; git log --format=%s; find . -name alternates -o -name commondir -o -name hooks -o -path './nested/.git'`)
	if _, err := os.Stat(marker); err == nil || got != "Start the project\n" {
		t.Errorf("marker: %v; git saw %q", err, got)
	}
}

func TestAHistoryThatCannotBeTrustedGivesWayToTheSeeds(t *testing.T) {
	for name, script := range map[string]string{
		"removed":      "rm -rf .git",
		"begun afresh": "rm -rf .git; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm Mine",
		"a link":       "mv .git other; ln -s other .git",
		"a pointer":    "rm -rf .git; echo 'gitdir: /elsewhere' >.git",
		"a bad index":  "echo junk >.git/index",
		"a forged blob": `place() { echo .git/objects/$(echo $1 | sed 's|..|&/|'); }
cp -f $(place $(echo forged | git hash-object -w --stdin)) $(place $(git rev-parse HEAD:src/a))`,
	} {
		t.Run(name, func(t *testing.T) {
			w := after(t, script+"\necho edited >src/a")
			if got := shell(t, w.Dir, "git rev-parse HEAD; git show HEAD:src/a; git diff --name-only"); got != w.Base+"\na\nsrc/a\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAnArchiveThatReachesOutsideIsRefused(t *testing.T) {
	outside := t.TempDir()
	shell(t, outside, "echo secret >secret")
	file := func(name string) tar.Header { return tar.Header{Name: name} }
	link := func(name, target string) tar.Header {
		return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
	}
	for name, headers := range map[string][]tar.Header{
		"nothing at all":              nil,
		"a parent path":               {file("../escaped")},
		"an absolute path":            {file(outside + "/escaped")},
		"a file through a link":       {link("door", outside), file("door/escaped")},
		"git's config through a link": {file(".git/HEAD"), link("door", ".git"), file("door/config")},
		"a link through a link":       {file(".git/HEAD"), link("door", ".git"), link("door/commondir", "x")},
		"a hard link to outside":      {{Name: "copy", Typeflag: tar.TypeLink, Linkname: outside + "/secret"}},
		"one name twice":              {link("a", outside+"/escaped"), file("a")},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Unpack(t.Context(), archiveOf(t, headers...), stage(t))
			if left := shell(t, outside, "ls"); !errors.Is(err, ErrRefused) || left != "secret\n" {
				t.Errorf("got %v, and outside there is %q", err, left)
			}
		})
	}
}

func TestDevicesAndLookalikesOfGitAreLeftOut(t *testing.T) {
	dir := t.TempDir()
	headers := []tar.Header{{Name: "pipe", Typeflag: tar.TypeFifo}, {Name: "setuid", Mode: 0o4777}, {Name: ".github/x"}}
	for _, name := range []string{".GIT", "a/.git.", "a/GIT~1", "a/.g\u200cit", ".git::$INDEX_ALLOCATION"} {
		headers = append(headers, tar.Header{Name: name + "/config"})
	}
	if err := extract(archiveOf(t, headers...), dir); err != nil {
		t.Fatal(err)
	}
	if got := shell(t, dir, "find . ! -type d ! -perm -4000 | sort"); got != "./.github/x\n./setuid\n" {
		t.Errorf("got %q", got)
	}
}

func TestCopiesCountTowardsTheSizeLimit(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "printf 123456 >a")
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	copyOf := func(name string) tar.Header { return tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: "a"} }
	e := extraction{root: root, room: 10}
	if err := e.all(tar.NewReader(archiveOf(t, copyOf("b"), copyOf("c")))); err == nil || !strings.Contains(err.Error(), "it is over") {
		t.Errorf("got %v", err)
	}
}

func archiveOf(t *testing.T, headers ...tar.Header) *bytes.Buffer {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, header := range headers {
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	archive.Close()
	return &data
}
