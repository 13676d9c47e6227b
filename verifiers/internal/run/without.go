package run

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Lay gives a filled copy some files as the work has them, and others with the given content.
func (b *BaseCopy) Lay(tree *work.Snapshot, source *toolchain.Source, names []string, contents map[string][]byte) error {
	for _, name := range names {
		if !tree.Exists(name) {
			_ = b.disk.Remove(name) // the base need not have it either
			source.Files = work.Without(source.Files, []string{name})
		} else if err := b.take(tree.Disk, name); err != nil {
			return err
		} else {
			source.Files = append(source.Files, name)
		}
	}
	for name, content := range contents {
		if err := b.disk.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	slices.Sort(source.Files)
	source.Files = slices.Compact(source.Files)
	return nil
}

// LinkBack returns a link among the dependencies that a copy borrows which leads to one of the checkout's files, or "".
func LinkBack(tree *work.Snapshot, files []string) string {
	for _, ignored := range tree.Ignored {
		if !toolchain.IsLendable(ignored) {
			continue
		}
		packages, _ := fs.Glob(tree.Installed(), path.Join(ignored, "*"))
		scoped, _ := fs.Glob(tree.Installed(), path.Join(ignored, "@*/*"))
		for _, name := range slices.Concat(packages, scoped) {
			target, err := filepath.EvalSymlinks(tree.Absolute(name))
			folder, inside := tree.Relative(target)
			if err == nil && inside && !strings.HasPrefix(folder, ignored) && slices.ContainsFunc(files, func(file string) bool { return work.Contains(folder, file) }) {
				return name
			}
		}
	}
	return ""
}
