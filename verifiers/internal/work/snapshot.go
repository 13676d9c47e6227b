package work

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

const (
	// maxLooseFiles stops a run in a home folder by mistake. A repository has no limit.
	maxLooseFiles = 200_000
	// MaxReadFiles bounds how many changed files are read, as the work may be a vendored tree or a first commit.
	MaxReadFiles = 2000
	// maxHashedBytes is the largest uncommitted file with which a tree still gets a hash.
	maxHashedBytes = 16 << 20
)

// Folders knows by its name what a folder holds.
type Folders struct {
	// IsInstalled is for other people's code and tools' caches; IsOutput for what a build writes.
	IsInstalled, IsOutput func(folder string) bool
}

// Snapshot is the tree at one moment, and all in it that differs from the base. Its lists are sorted.
type Snapshot struct {
	*Project
	gitread.Listing
	// Changed may differ from the base: it also has files that were changed and changed back.
	Changed []string
	// Hidden lists the files in ignored folders, and Gaps what the checkout lacks. Few checks ask, so they are lazy.
	Hidden func() []string
	Gaps   func() []Gap

	// uncommitted has the dirty and untracked files as they are on disk.
	uncommitted map[string]gitread.Entry
	// committed has the files that the work's commits changed, as they were at the base.
	committed map[string]gitread.Entry
}

// Take reads the project's state.
func Take(ctx context.Context, project *Project, folders Folders) (*Snapshot, error) {
	s := &Snapshot{Project: project, uncommitted: map[string]gitread.Entry{}, committed: map[string]gitread.Entry{}}
	s.Hidden = sync.OnceValue(func() []string { return s.listHidden(folders) })
	s.Gaps = sync.OnceValue(s.listGaps)
	read := s.list
	if s.Repo == nil {
		read = func(ctx context.Context) error { return s.walk(ctx, folders) }
	}
	if err := read(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) list(ctx context.Context) (err error) {
	var committed []gitread.Entry
	if s.Listing, err = s.Repo.List(ctx); err == nil && s.Base.Head != "" {
		committed, err = s.Repo.Between(ctx, s.Base.Commit, s.Base.Head)
	}
	if s.Lender != nil {
		// A link to a lent folder escapes a pattern that ends in a slash, and the commit may have no pattern at all.
		lent := lists.Filter(s.Untracked, func(name string) bool {
			return slices.ContainsFunc(s.Lender.Ignored, func(ignored string) bool { return Contains(path.Clean(ignored), name) })
		})
		s.Untracked, s.Files, s.Ignored = Without(s.Untracked, lent), Without(s.Files, lent), s.Lender.Ignored
	}
	s.Changed = slices.Concat(s.Dirty, s.Untracked)
	s.hash(s.Changed)
	for _, entry := range committed {
		s.committed[entry.Path], s.Changed = entry, append(s.Changed, entry.Path)
	}
	slices.Sort(s.Changed)
	s.Changed = slices.Compact(s.Changed)
	return err
}

// walk stands in for git: well-known folders count as ignored, and file times tell what changed.
func (s *Snapshot) walk(ctx context.Context, folders Folders) error {
	err := fs.WalkDir(s.Disk.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return nil // an unreadable folder hides only itself
		case entry.IsDir() && (folders.IsInstalled(name) || folders.IsOutput(name)):
			s.Ignored = append(s.Ignored, name+"/")
			return fs.SkipDir
		case len(s.Files) == maxLooseFiles:
			return fmt.Errorf("%s is outside git and has over %d files; run nuhuh in the project's own folder", s.Root, maxLooseFiles)
		case !entry.IsDir():
			s.Files = append(s.Files, name)
			if started := s.Base.Started; !started.IsZero() && s.TouchedSince(name, started) {
				s.Changed = append(s.Changed, name)
			}
		}
		return ctx.Err()
	})
	slices.Sort(s.Files)
	slices.Sort(s.Ignored)
	slices.Sort(s.Changed)
	s.hash(s.Changed)
	return err
}

// hash notes files as git would stage them. Past the limits, size and time stand in for the content.
func (s *Snapshot) hash(names []string) {
	for i, name := range names {
		entry := gitread.Entry{Path: name}
		if info, err := s.Disk.Lstat(name); err == nil {
			entry.Mode, entry.Hash = "100644", fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
			runs := info.Mode()&0o100 != 0
			if s.Repo != nil && s.Repo.IgnoresModes() {
				runs = s.Entry(name).Mode == "100755"
			}
			if runs {
				entry.Mode = "100755"
			}
			if info.Mode()&fs.ModeSymlink != 0 {
				target, _ := s.Disk.Readlink(name)
				entry.Mode, entry.Hash = gitread.LinkMode, gitread.HashBlob([]byte(target), s.Base.Head)
			} else if i < MaxReadFiles {
				if content, err := s.Read(name, MaxFileBytes); err == nil {
					entry.Hash = gitread.HashBlob(content, s.Base.Head)
				}
			}
		}
		s.uncommitted[name] = entry
	}
}

// Entry returns the mode and hash of a file. Outside git, only the changed files have them.
func (s *Snapshot) Entry(name string) gitread.Entry {
	if entry, found := s.uncommitted[name]; found {
		return entry
	}
	if i, found := slices.BinarySearchFunc(s.Index, name, func(entry gitread.Entry, name string) int { return strings.Compare(entry.Path, name) }); found {
		return s.Index[i]
	}
	return gitread.Entry{Path: name}
}

// TreeHash returns the tree that `git add -A` would stage, filters aside, or "" outside git. A submodule counts as the index has it.
func (s *Snapshot) TreeHash() string {
	if s.Repo == nil {
		return ""
	}
	names := append(lists.Map(s.Index, func(entry gitread.Entry) string { return entry.Path }), s.Untracked...)
	slices.Sort(names)
	var entries []gitread.Entry
	for _, name := range slices.Compact(names) {
		entry, submodule := s.Entry(name), s.SubmoduleOf(name)
		switch {
		case submodule == name:
			entry = lists.Find(s.Index, func(entry gitread.Entry) bool { return entry.Path == name })
		case submodule != "":
			continue
		case strings.Contains(entry.Hash, " "): // It was past the limits when the snapshot was taken.
			content, err := s.Read(name, maxHashedBytes)
			if err != nil {
				return ""
			}
			entry.Hash = gitread.HashBlob(content, s.Base.Head)
		}
		if entry.Hash != "" {
			entries = append(entries, entry)
		}
	}
	return gitread.HashTree(entries, s.Base.Head)
}

// Touched reports whether the work changed name or, if it is a folder, anything in it.
func (s *Snapshot) Touched(name string) bool { return len(Under(s.Changed, name)) > 0 }

// Differs is Touched, but for a file that one of the work's commits changed and that was then changed back.
func (s *Snapshot) Differs(name string) bool {
	return s.Touched(name) && s.committed[name] != s.Entry(name)
}

// IsAsBase reports whether no file differs from the base.
func (s *Snapshot) IsAsBase() bool { return !slices.ContainsFunc(s.Changed, s.Differs) }

// IsIgnored reports whether name, which exists, is out of git's sight.
func (s *Snapshot) IsIgnored(name string) bool { return len(Under(s.Files, name)) == 0 }

// SubmoduleOf returns the submodule that name is or lies in, or "".
func (s *Snapshot) SubmoduleOf(name string) string {
	return lists.Find(s.Submodules, func(folder string) bool { return Contains(folder, name) })
}

// OwnChanges leaves out what `nuhuh init` wrote, which touches no project.
func (s *Snapshot) OwnChanges() []string {
	return slices.DeleteFunc(slices.Clone(s.Changed), IsHookSetup)
}

// IsHookSetup reports whether `nuhuh init` writes the file, which is then no part of the work.
func IsHookSetup(name string) bool {
	return words.HasSuffix("/"+name, "/.claude/settings.local.json", "/.claude/settings.json", "/.codex/hooks.json", "/.gemini/settings.json", "/.qwen/settings.json",
		"/.cursor/hooks.json", "/skills/done-prover/SKILL.md") || words.Any("/"+name, "/.github/hooks/nuhuh.", "/.opencode/plugins/nuhuh.")
}

// Contains reports whether name is folder or lies in it.
func Contains(folder, name string) bool {
	return folder == "." || folder == name || strings.HasPrefix(name, folder+"/")
}

// Under returns the paths in a sorted list that are name or lie in it.
func Under(sorted []string, name string) []string {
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

// maxHiddenFiles bounds the search of ignored folders for a file named by its end.
const maxHiddenFiles = 50_000

func (s *Snapshot) listHidden(folders Folders) []string {
	var files []string
	for _, ignored := range s.Ignored {
		folder, isFolder := strings.CutSuffix(ignored, "/")
		if !isFolder {
			continue
		}
		_ = fs.WalkDir(s.Disk.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case len(files) >= maxHiddenFiles:
				return fs.SkipAll
			case err != nil:
			case !entry.IsDir():
				files = append(files, name)
			case folders.IsInstalled(name):
				return fs.SkipDir
			}
			return nil
		})
	}
	return files
}

// Included lists the ignored files that the user's globs let in.
func (s *Snapshot) Included(globs []string) []string {
	var files []string
	for _, glob := range globs {
		matches, _ := doublestar.Glob(s.Disk.FS(), path.Clean(glob))
		for _, match := range matches {
			_ = fs.WalkDir(s.Disk.FS(), match, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
				case strings.EqualFold(entry.Name(), ".git") && entry.IsDir(): // it holds remotes and their credentials
					return fs.SkipDir
				case !entry.IsDir() && s.IsIgnored(name) && name != ".git" && !strings.Contains(strings.ToLower("/"+name), "/.git/"):
					files = append(files, name)
				}
				return nil
			})
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
