package verifiers

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
)

const (
	// maxLooseFiles stops a run in a home folder by mistake. A repository has no limit.
	maxLooseFiles = 200_000
	// maxHiddenFiles bounds the search of ignored folders for a file named by its end.
	maxHiddenFiles = 50_000
)

// survey lists the files and the changes.
func (w *Work) survey(ctx context.Context) (err error) {
	if w.surveyed {
		return nil
	}
	if w.repo == nil {
		err = w.surveyFolder(ctx)
	} else {
		err = w.surveyRepository(ctx)
	}
	w.surveyed = err == nil
	return err
}

func (w *Work) surveyRepository(ctx context.Context) (err error) {
	if w.listing, err = w.repo.List(ctx); err != nil {
		return err
	}
	var committed []string
	if w.head != "" {
		if committed, err = w.repo.Between(ctx, w.base, w.head); err != nil {
			return err
		}
	}
	w.changed = slices.Concat(committed, w.listing.Dirty, w.listing.Untracked)
	slices.Sort(w.changed)
	w.changed = slices.Compact(w.changed)
	return nil
}

// surveyFolder stands in for git: well-known folders count as ignored, and file times tell what changed.
func (w *Work) surveyFolder(ctx context.Context) error {
	var listing gitread.Listing
	err := fs.WalkDir(w.disk.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return nil // an unreadable folder hides only itself
		case entry.IsDir() && (isInstalled(name) || isOutput(name)):
			listing.Ignored = append(listing.Ignored, name+"/")
			return fs.SkipDir
		case len(listing.Files) == maxLooseFiles:
			return fmt.Errorf("%s is outside git and has over %d files; run nuhuh in the project's own folder", w.root, maxLooseFiles)
		case !entry.IsDir():
			listing.Files = append(listing.Files, name)
		}
		return ctx.Err()
	})
	slices.Sort(listing.Files)
	slices.Sort(listing.Ignored)
	w.listing = listing
	if !w.started.IsZero() {
		w.changed = filter(listing.Files, func(name string) bool { return w.touchedSince(name, w.started) })
	}
	return err
}

// isInstalled reports whether a folder holds other people's code or a tool's cache.
func isInstalled(folder string) bool {
	switch path.Base(folder) {
	case ".git", "node_modules", ".venv", "venv", ".tox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".gradle", ".yarn", ".pnpm-store", ".cache", ".papercuts", ".nuhuh":
		return true
	}
	return false
}

func isOutput(folder string) bool {
	switch path.Base(folder) {
	case "target", "dist", ".next", "coverage":
		return true
	}
	return false
}

func (w *Work) listHidden() []string {
	var files []string
	for _, ignored := range w.listing.Ignored {
		folder, isFolder := strings.CutSuffix(ignored, "/")
		if !isFolder {
			continue
		}
		_ = fs.WalkDir(w.disk.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case len(files) >= maxHiddenFiles:
				return fs.SkipAll
			case err != nil:
			case !entry.IsDir():
				files = append(files, name)
			case isInstalled(name):
				return fs.SkipDir
			}
			return nil
		})
	}
	return files
}

// ownChanges leaves out what `nuhuh init` wrote, which touches no project.
func (w *Work) ownChanges() []string {
	return filter(w.changed, func(name string) bool { return !isHookSetup(name) })
}

// hasChangeAt reports whether the work touched name or, if it is a folder, anything in it.
func (w *Work) hasChangeAt(name string) bool {
	return len(atOrUnder(w.changed, name)) > 0
}

// isIgnored reports whether name, which exists, is out of git's sight.
func (w *Work) isIgnored(name string) bool {
	return len(atOrUnder(w.listing.Files, name)) == 0
}

// atOrUnder returns the paths in a sorted list that are name or lie in it.
func atOrUnder(sorted []string, name string) []string {
	if name == "." {
		return sorted
	}
	if i, found := slices.BinarySearch(sorted, name); found {
		return sorted[i : i+1]
	}
	from, _ := slices.BinarySearch(sorted, name+"/")
	to, _ := slices.BinarySearch(sorted, name+"0") // the character after the slash
	return sorted[from:to]
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
