package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const (
	// modules is the one installed folder that reaches the project's code through links.
	modules, manifest = "node_modules", "package.json"
	// staleNote, in a copy's modules, names a build that it took from other code than its own. A copy of the copy inherits it.
	staleNote = ".nuhuh-stale"
)

// lend gives the copy what is installed for the tree, with a workspace's packages leading to the copy's own.
// nuhuh installs nothing on the host. Where a link fails, the base is red and nothing is blamed on the work.
func (b *BaseCopy) lend(ctx context.Context, t trees) {
	for _, folder := range t.installed() {
		packages, stale := t.packages(t.Root, folder), ""
		var moved []place
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			p, isOwn := t.locate(packages[name])
			if !isOwn || strings.HasPrefix(name, ".") {
				continue
			}
			// The copy's own is not built, so one that is the same is used where it lies.
			if built := t.builtIn(ctx, p); len(built) > 0 && !t.differs(p) {
				continue
			} else if len(built) > 0 && t.isUsed(name, p) {
				t.bring(p.root, built)
				stale = built[0]
			}
			packages[name], moved = p.in(t.here), append(moved, p)
		}
		if moved == nil && len(t.searched(t.Root, folder)) == 1 {
			_ = b.disk.Symlink(t.Absolute(folder), folder)
		} else if b.disk.Mkdir(folder, 0o755) == nil {
			if stale != "" {
				_ = b.disk.WriteFile(path.Join(folder, staleNote), []byte(stale), 0o600)
			}
			for name, target := range packages {
				if strings.HasPrefix(name, ".bin/") {
					_ = b.lendProgram(t, target, path.Join(folder, name), moved)
				} else {
					_ = b.link(target, path.Join(folder, name))
				}
			}
		}
	}
}

// lendProgram leads to the copy's own program if its package was moved there. A launcher script is copied, since it finds its package from where it lies.
func (b *BaseCopy) lendProgram(t trees, target, name string, moved []place) error {
	const maxLauncherBytes = 64 << 10
	if info, err := os.Lstat(target); err == nil && info.Mode().IsRegular() && info.Size() < maxLauncherBytes {
		if launcher, err := os.ReadFile(target); err == nil {
			return filetree.Copy(b.disk, name, os.O_EXCL, info.Mode().Perm(), bytes.NewReader(launcher))
		}
	}
	program, _ := t.locate(target)
	if !strings.Contains(program.name, modules) && slices.ContainsFunc(moved, func(p place) bool { return p.root == program.root && work.Contains(p.name, program.name) }) {
		target = program.in(t.here)
	}
	return b.link(target, name)
}

func (b *BaseCopy) link(target, name string) error {
	return errors.Join(b.disk.MkdirAll(path.Dir(name), 0o755), b.disk.Symlink(target, name))
}

// installed lists the folders of dependencies that a run in the tree finds. One that is a link may have escaped .gitignore.
func (t trees) installed() []string {
	folders := lists.Map(lists.Filter(slices.Concat(t.Ignored, t.Untracked), toolchain.IsLendable), path.Clean)
	if len(t.searched(t.Root, modules)) > 1 {
		return lists.AppendNew(folders, modules)
	}
	return folders
}

// searched returns a tree's installed folder, and after it those of the checkout around the tree, where Node looks next.
func (t trees) searched(root, folder string) []string {
	folders := []string{filepath.Join(root, folder)}
	for _, above := range hostpath.Ancestry(root)[1:] {
		if next := filepath.Join(above, folder); folder == modules && t.rootOf(above) != "" && hostpath.IsDir(next) {
			folders = append(folders, next)
		}
	}
	return folders
}

// packages maps each name that a tree's installed folder offers to where it leads. A program's launcher is not followed.
func (t trees) packages(root, folder string) map[string]string {
	found := map[string]string{}
	var add func(dir, prefix string)
	add = func(dir, prefix string) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, target := prefix+entry.Name(), filepath.Join(dir, entry.Name())
			if prefix == "" && (name[0] == '@' || name == ".bin") {
				add(hostpath.Resolved(target), name+"/")
				continue
			}
			// A link may dangle, as when its package is only on another branch.
			if next, err := os.Readlink(target); err == nil && prefix != ".bin/" {
				if target = next; !filepath.IsAbs(next) {
					target = filepath.Join(dir, next)
				}
			}
			found[name] = target
		}
	}
	if path.Base(folder) == modules {
		for _, dir := range slices.Backward(t.searched(root, folder)) {
			add(hostpath.Resolved(dir), "")
		}
	}
	return found
}

// isUsed reports whether a workspace's package may be reached by its name, as an application seldom is.
func (t trees) isUsed(name string, p place) bool {
	own := path.Join(p.name, manifest)
	return strings.Contains(t.Source(own), `"bin"`) || slices.ContainsFunc(t.Files, func(file string) bool {
		return file != own && (toolchain.IsSource(file) || toolchain.Owns("node", file) || path.Ext(file) == ".json") && !toolchain.IsLockfile(file) &&
			words.Any(t.Source(file), `"`+name+`"`, `'`+name+`'`, `"`+name+`/`, `'`+name+`/`)
	})
}

// linkBack returns the package or the build through which a run here gets other code than it has itself, or "".
func (t trees) linkBack() string {
	own, elsewhere := map[string]place{}, map[string]place{}
	for _, folder := range t.installed() {
		if stale, err := os.ReadFile(filepath.Join(t.here, folder, staleNote)); err == nil {
			return "the ignored " + string(stale)
		}
		packages := t.packages(t.here, folder)
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			switch p, isOwn := t.locate(packages[name]); {
			case isOwn && p.root == t.here:
				own[name] = p
			case isOwn && t.differs(p) && t.isUsed(name, p):
				return path.Join(folder, name)
			case p.root != "" && p.root != t.here:
				elsewhere[path.Join(folder, name)] = p
			}
		}
	}
	if len(own) == 0 {
		return ""
	}
	// A package that lies in another tree finds its own dependencies there.
	return lists.Find(slices.Sorted(maps.Keys(elsewhere)), func(link string) bool {
		var needs struct{ Dependencies, PeerDependencies map[string]any }
		there := elsewhere[link]
		_ = json.Unmarshal(contentOf(there.in(there.root), manifest), &needs) // then it declares nothing
		return slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Keys(needs.Dependencies)), maps.Keys(needs.PeerDependencies)), func(name string) bool {
			p, isOwn := own[name]
			return isOwn && t.differs(place{there.root, p.name})
		})
	})
}

// LinkTo returns an installed package that is a link to a folder with one of the tree's files, or "".
// A tool that loads it by name gets the tree's code even in a copy.
func LinkTo(tree *work.Snapshot, files []string) string {
	t := treesAround(tree, tree.Root, nil)
	for _, folder := range t.installed() {
		packages := t.packages(t.here, folder)
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			if p, isOwn := t.locate(packages[name]); isOwn && slices.ContainsFunc(files, func(file string) bool { return work.Contains(p.name, file) }) {
				return path.Join(folder, name)
			}
		}
	}
	return ""
}
