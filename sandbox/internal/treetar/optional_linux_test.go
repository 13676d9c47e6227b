package treetar

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// truncating empties a file once its header has been written.
type truncating struct {
	bytes.Buffer
	file string
}

func (w *truncating) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(filepath.Base(w.file))) {
		_ = os.Truncate(w.file, 0)
	}
	return w.Buffer.Write(p)
}

func TestOnlyAnOptionalFileMayShrink(t *testing.T) {
	for _, optional := range [][]string{nil, {"server.out"}} {
		root := stage(t, "head -c 200000 /dev/zero >server.out")
		archive := tar.NewWriter(&truncating{file: root + "/server.out"})
		err := errors.Join(Write(archive, "w", Tree{Root: root, Files: []string{"server.out"}, Optional: optional}), archive.Close())
		if (err == nil) != (optional != nil) {
			t.Errorf("with %v optional: %v", optional, err)
		}
	}
}

func TestOnlyAnOptionalFileMayBeUnreadable(t *testing.T) {
	root := stage(t, "chmod 755 .. ../..; printf a >a; printf b >dump; chmod 0 dump")
	// Root reads everything, so this thread opens files as nobody. For other users the call does nothing.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	user, _ := unix.SetfsuidRetUid(65534)
	defer func() { _ = unix.Setfsuid(user) }()

	tree := Tree{Root: root, Files: []string{"a", "dump"}}
	if err := Write(tar.NewWriter(io.Discard), "w", tree); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
	tree.Optional = []string{"dump"}
	if got := entries(t, tree); !slices.Equal(got, []string{"w/a 644 a"}) {
		t.Errorf("got %q", got)
	}
}
