package run

import (
	"slices"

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
