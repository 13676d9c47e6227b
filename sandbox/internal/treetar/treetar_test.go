//go:build unix

package treetar

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// stage runs a script in a new folder, beside a file called secret, and returns the folder.
func stage(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	command := exec.Command("sh", "-ec", "umask 022; echo secret >secret; mkdir root; cd root; "+script)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir + "/root"
}

func entries(t *testing.T, tree Tree) []string {
	t.Helper()
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	if err := errors.Join(Write(archive, "w", tree), archive.Close()); err != nil {
		t.Fatal(err)
	}
	var found []string
	for reader := tar.NewReader(&buffer); ; {
		header, err := reader.Next()
		if err != nil {
			return found
		}
		content, _ := io.ReadAll(reader)
		found = append(found, fmt.Sprintf("%s %o %s%s", header.Name, header.Mode, header.Linkname, content))
	}
}

func TestWhatGoesIntoTheArchive(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		tree   Tree
		want   []string
	}{
		"a folder replaced by a link out of the root is not read through": {
			"ln -s .. docs", Tree{Files: []string{"docs", "docs/secret", "docs/root/docs"}}, []string{"w/docs 777 .."},
		},
		"nor is one replaced by a link within it": {
			"mkdir real; printf a >real/a; ln -s real old", Tree{Files: []string{"old/a", "real/a"}}, []string{"w/real 755 ", "w/real/a 644 a"},
		},
		"a link to a file outside stays a link": {
			"ln -s ../secret key", Tree{Files: []string{"key"}}, []string{"w/key 777 ../secret"},
		},
		"what has vanished or is a pipe is passed over": {
			"mkfifo pipe; printf f >file", Tree{Files: []string{"gone", "gone/deep/file", "file/below", "pipe"}}, nil,
		},
		"a listed folder is made but not filled": {
			"mkdir module; touch module/file", Tree{Files: []string{"module/"}}, []string{"w/module 755 "},
		},
		"files come once each, in any order, with their modes": {
			"mkdir -p a/b a.c; printf 1 >a/b/x; printf 2 >a/z; printf 3 >a.c/y; chmod 4750 a/z",
			Tree{Files: []string{"a/z", "a/b/x", "a.c/y", "a/z"}},
			[]string{"w/a.c 755 ", "w/a.c/y 644 3", "w/a 755 ", "w/a/b 755 ", "w/a/b/x 644 1", "w/a/z 750 2"},
		},
		"an added file wins, and keeps the mode of the one it replaces": {
			"printf old >run; chmod 755 run; mkdir d; touch d/x; ln -s .. link",
			Tree{Files: []string{"run", "d/x", "link"}, Added: map[string][]byte{"run": []byte("new"), "d": nil, "link/in": nil}},
			[]string{"w/d 644 ", "w/link 755 ", "w/link/in 644 ", "w/run 755 new"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.tree.Root = stage(t, c.script)
			if got := entries(t, c.tree); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAPathThatLeavesTheTreeIsRefused(t *testing.T) {
	root := stage(t, "mkdir a")
	for _, name := range []string{"../secret", "a/../../secret", os.DevNull} {
		for _, tree := range []Tree{{Root: root, Files: []string{name}}, {Added: map[string][]byte{name: nil}}} {
			if err := Write(tar.NewWriter(io.Discard), "w", tree); !errors.Is(err, errOutside) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}
