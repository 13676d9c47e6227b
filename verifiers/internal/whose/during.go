package whose

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// IsGenerated reports whether installs, builds or test runners write a file.
func IsGenerated(name string) bool {
	return toolchain.IsLockfile(name) || toolchain.IsByproduct(name) || slices.Contains([]string{".snap", ".ambr", ".golden"}, path.Ext(name)) ||
		slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
			return toolchain.IsInstalled(folder) || toolchain.IsOutput(folder) || folder == "__snapshots__"
		})
}

// WrittenSince lists the snapshot's files that have been written since a moment, and its source files that are gone.
// New files are left out, as runs make all kinds, and so are strays.
func WrittenSince(tree *work.Snapshot, moment time.Time) (names []string) {
	for _, name := range work.Without(work.Without(tree.Files, tree.Unwatched), lists.Filter(tree.Untracked, toolchain.IsStray)) {
		info, err := os.Lstat(tree.Absolute(name))
		written := err == nil && !info.ModTime().Before(moment) && !info.ModTime().After(time.Now())
		if (written || err != nil && toolchain.IsSource(name)) && !IsGenerated(name) {
			names = append(names, name)
		}
	}
	return names
}

// AsItWas reports whether a file has the content that the snapshot saw.
func AsItWas(tree *work.Snapshot, name string) bool {
	content, err := tree.Read(name, work.MaxFileBytes)
	return err == nil && gitread.HashBlob(content, tree.Base.Head) == tree.Entry(name).Hash
}
