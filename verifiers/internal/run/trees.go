package run

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// maxBroughtBytes keeps a compiler's cache from being copied with a package's build.
const maxBroughtBytes = 64 << 20

// trees are the project's working trees and copies, as seen from the one in which a command runs.
// What was installed for one of them leads to that one's code, wherever it is used.
type trees struct {
	*work.Snapshot
	here  string
	roots []string
	// listings are sorted, and together name the project's files.
	listings [][]string
	ignored  map[string][]string
}

// place is a file or folder of the project in one of the trees.
type place struct{ root, name string }

func (p place) in(root string) string { return filepath.Join(root, filepath.FromSlash(p.name)) }

// treesAround takes here for tree itself or a copy made from it, which has files.
func treesAround(tree *work.Snapshot, here string, files []string) trees {
	t := trees{Snapshot: tree, here: here, roots: []string{here}, listings: [][]string{files}, ignored: map[string][]string{}}
	for each := tree; each != nil; each = each.Lender {
		t.roots, t.listings = lists.AppendNew(t.roots, each.Root), append(t.listings, each.Files, each.Changed)
	}
	if tree.Repo != nil {
		for _, other := range tree.Repo.Worktrees() {
			if !other.Gone {
				t.roots = lists.AppendNew(t.roots, other.Root)
			}
		}
	}
	// A worktree may lie inside the checkout.
	slices.SortFunc(t.roots, func(a, b string) int { return len(b) - len(a) })
	return t
}

// isCopy reports whether nuhuh made the tree here, and so may write to it.
func (t trees) isCopy() bool { return t.here != t.Root || t.Lender != nil }

// rootOf returns the tree that holds a path of this machine, or "".
func (t trees) rootOf(target string) string {
	return lists.Find(t.roots, func(root string) bool { return hostpath.Contains(root, target) })
}

// locate reports whether a path of this machine is the project's own code, and where.
func (t trees) locate(target string) (place, bool) {
	target = hostpath.Resolved(target)
	root := t.rootOf(target)
	name, _ := filepath.Rel(root, target)
	p := place{root, filepath.ToSlash(name)}
	return p, root != "" && !toolchain.IsInstalled(p.name) && slices.ContainsFunc(t.listings, func(files []string) bool { return len(work.Under(files, p.name)) > 0 })
}

func (t trees) filesOf(p place) []string {
	files := slices.Concat(lists.Map(t.listings, func(files []string) []string { return work.Under(files, p.name) })...)
	slices.Sort(files)
	return slices.Compact(files)
}

// differs reports whether a place has other code than the same one here.
func (t trees) differs(p place) bool {
	return p.root != t.here && slices.ContainsFunc(t.filesOf(p), func(name string) bool {
		return !toolchain.IsProse(name) && !bytes.Equal(contentOf(p.root, name), contentOf(t.here, name))
	})
}

// contentOf evens out line ends, which git may have changed, and leaves links and pipes unread.
func contentOf(root, name string) []byte {
	if info, err := os.Lstat(filepath.Join(root, name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := textfile.Read(os.DirFS(root), name)
	return content
}

// builtIn returns the ignored files of a place that a check may need.
func (t trees) builtIn(ctx context.Context, p place) []string {
	if _, known := t.ignored[p.root]; !known {
		t.ignored[p.root] = nil
		if repo, err := gitread.Open(ctx, p.root); err == nil {
			listing, _ := repo.List(ctx) // at worst, nothing is known to be built
			t.ignored[p.root] = listing.Ignored
		}
	}
	return lists.Filter(t.ignored[p.root], func(name string) bool { return work.Contains(p.name, name) && isMade(name) })
}

// bring copies what was built in another tree into a copy. Through a link, a build there would overwrite the user's.
func (t trees) bring(root string, built []string) {
	disk, err := os.OpenRoot(t.here)
	if err != nil {
		return
	}
	defer disk.Close()
	from, room := os.DirFS(root), int64(maxBroughtBytes)
	for _, top := range built {
		// What is left out makes the run red at worst, and then nobody is blamed.
		_ = fs.WalkDir(from, path.Clean(top), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			file, err := from.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			if info, err := file.Stat(); err != nil || info.Size() > room {
				return fs.SkipAll
			} else if filetree.Copy(disk, name, os.O_EXCL, info.Mode().Perm(), file) == nil {
				room -= info.Size()
			}
			return nil
		})
	}
}

// isMade leaves out the hook's own settings, which no check needs.
func isMade(ignored string) bool {
	return toolchain.IsMade(path.Clean(ignored)) && !work.IsHookSetup(ignored)
}
