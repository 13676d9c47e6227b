package gitread

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const gitlinkMode = "160000"

// Listing is the state of a working tree, submodules included. Paths are slash-separated and sorted.
type Listing struct {
	// Files are on disk and either tracked or not ignored.
	Files []string
	// Dirty are tracked paths that differ from HEAD, staged or not, deleted ones too.
	Dirty []string
	// Untracked are new files that are not ignored.
	Untracked []string
	// Ignored are ignored files, and ignored folders and nested checkouts with a final slash.
	Ignored []string
	// Unwatched are tracked paths that git does not compare: outside a sparse checkout, or assumed unchanged.
	Unwatched []string
	// Submodules are the folders of submodules.
	Submodules []string
}

// List reads the index and the status.
func (r *Repo) List(ctx context.Context) (Listing, error) {
	var index, status string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		index, err = r.git(groupCtx, "ls-files", "-z", "--stage", "-v")
		return err
	})
	group.Go(func() (err error) {
		// Git would look inside a submodule under that submodule's own config.
		status, err = r.git(groupCtx, "status", "--porcelain", "-z", "--no-renames",
			"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
		return err
	})
	if err := group.Wait(); err != nil {
		return Listing{}, err
	}

	var listing Listing
	listing.addIndex(index, listing.addStatus(status))
	for _, folder := range slices.Clone(listing.Submodules) {
		if sub := r.submodule(ctx, folder); sub != nil {
			inner, err := sub.List(ctx)
			if err != nil {
				return Listing{}, err
			}
			listing.addSubmodule(folder, inner)
		}
	}
	for _, paths := range listing.lists() {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	return listing, nil
}

func (l *Listing) lists() []*[]string {
	return []*[]string{&l.Files, &l.Dirty, &l.Untracked, &l.Ignored, &l.Unwatched, &l.Submodules}
}

// addStatus returns the paths that are in the index but gone from the disk.
func (l *Listing) addStatus(status string) (deleted map[string]bool) {
	deleted = map[string]bool{}
	for _, record := range records(status) {
		if len(record) < 4 {
			continue
		}
		switch code, name := record[:2], record[3:]; {
		case code == "!!", strings.HasSuffix(name, "/"):
			l.Ignored = append(l.Ignored, name)
		case code == "??":
			l.Untracked = append(l.Untracked, name)
			l.Files = append(l.Files, name)
		default:
			l.Dirty = append(l.Dirty, name)
			deleted[name] = code[1] == 'D' && code[0] != 'U'
		}
	}
	return deleted
}

// addIndex reads records of the form "H 100644 <object> 0\t<path>".
func (l *Listing) addIndex(index string, deleted map[string]bool) {
	for _, record := range records(index) {
		meta, name, _ := strings.Cut(record, "\t")
		if tag := meta[0]; tag == 'S' || tag >= 'a' {
			l.Unwatched = append(l.Unwatched, name)
		}
		switch {
		case strings.HasPrefix(meta[2:], gitlinkMode):
			l.Submodules = append(l.Submodules, name)
		case !deleted[name]:
			l.Files = append(l.Files, name)
		}
	}
}

func (l *Listing) addSubmodule(folder string, inner Listing) {
	outer := l.lists()
	for i, paths := range inner.lists() {
		for _, name := range *paths {
			*outer[i] = append(*outer[i], folder+"/"+name)
		}
	}
}

// submodule returns nil for one that is not checked out.
func (r *Repo) submodule(ctx context.Context, folder string) *Repo {
	dir := filepath.Join(r.Root, filepath.FromSlash(folder))
	if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir {
		return nil
	}
	if top, _ := Top(dir); top != dir {
		return nil
	}
	sub, err := Open(ctx, dir)
	if err != nil {
		return nil
	}
	return sub
}

// Between lists the paths that differ between two commits. An empty from stands for no commit at all.
func (r *Repo) Between(ctx context.Context, from, to string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to}
	switch from {
	case to:
		return nil, nil
	case "":
		args = []string{"ls-tree", "-r", "-z", "--name-only", to}
	}
	out, err := r.git(ctx, args...)
	return records(out), err
}

// Ignores reports whether an ignore rule covers name, which need not exist.
func (r *Repo) Ignores(ctx context.Context, name string) bool {
	cmd := r.command(ctx, "check-ignore", "-z", "--no-index", "--stdin")
	cmd.Stdin = strings.NewReader("./" + name + "\x00./" + name + "/\x00")
	_, err := r.output(cmd)
	return err == nil
}

// Filtered returns those of names that pass through a filter such as LFS.
// Filters are never run here, so these can look changed when they are not.
func (r *Repo) Filtered(ctx context.Context, names []string) (map[string]bool, error) {
	filtered := map[string]bool{}
	if len(names) == 0 {
		return filtered, nil
	}
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "filter")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\x00") + "\x00")
	out, err := r.output(cmd)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 && r.setting("filter."+fields[2]+".clean")+r.setting("filter."+fields[2]+".process") != "" {
			filtered[fields[0]] = true
		}
	}
	return filtered, err
}
