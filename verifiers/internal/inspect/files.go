package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// File is what there is to know of a path that was said to be created, changed or gone.
type File struct {
	Lookup
	// Removed is a path of that name that the work deleted.
	Removed string
	// EditedElsewhere is a file of that name that the agent wrote in another repository, a worktree or a scratch folder.
	EditedElsewhere string

	// These are set when nothing matches. Similar is a touched file with nearly that name.
	Similar        string
	WouldBeIgnored bool
	// Foreign is set when the project has not even the path's first folder, and no transcript tells where the agent worked.
	Foreign bool

	// The rest is about Matches[0], if that is Certain. A folder's Size counts its entries.
	Type fs.FileMode
	Size int64
	// Outright is set when the message gave the whole path.
	Outright bool
	// Touched is also set for a change that was undone, and Differs is not.
	Touched, Differs, Untracked bool
	// Unwatched is set where git would not notice a change, though the file is not Ignored.
	Ignored, Unwatched bool
	OlderThanWork      bool
	AgentEdited        bool

	// These may explain an inferred claim, and are gathered only where the disk does not bear it out.
	// NamedIn is a file of code or settings whose changed lines have the name, and DescribedIn has those where only a document does or, for source, a comment.
	NamedIn     string
	DescribedIn []string
	LostLines   bool
	// ReadBy is source that names a file of settings which the message names in passing.
	ReadBy string
	// ChangedEarlier is a commit from just before the work that changed the file.
	ChangedEarlier string
	// WouldBeSource is set for a missing file that would lie among the project's source, and EndsAsSource for any that is named as source is.
	// Neither is set where git would ignore it.
	WouldBeSource, EndsAsSource bool
	// HasPeers is set for a hint at a missing file, if most files of its folder end as it does and no session could have made and removed it.
	HasPeers bool
}

func file(ctx context.Context, tree *work.Snapshot, claim patterns.Claim, edits func() ([]edit, error), earlier func() map[string]string, transcript Transcript, pullRequest bool) (File, error) {
	lookup, claimed := lookUp(tree, claim.Subject)
	f := File{Lookup: lookup}
	if f.Problem != nil {
		return f, nil
	}
	if len(f.Matches) == 0 && claim.Type == patterns.FileModified && len(claimed.among(tree.Changed)) == 0 {
		if longer := claimed.unshortened(tree); len(longer) == 1 {
			f.Matches, f.Certain = longer, true
		}
	}
	f.Removed = lists.Find(claimed.among(tree.Changed), func(name string) bool {
		// A file that the work committed and then deleted is gone, but the tree is none the different for it.
		return !tree.Exists(name) && len(work.Under(tree.Unwatched, name)) == 0 && (claim.Type == patterns.FileGone || tree.Differs(name))
	})
	if f.Certain {
		f.Outright = slices.Contains(claimed.direct, f.Matches[0])
		f.describe(tree, f.Matches[0])
	} else if len(f.Matches) == 0 {
		if f.Similar = claimed.similar(tree); f.Similar == "" && claim.Type == patterns.FileModified && f.Removed == "" {
			f.Similar = claimed.misplaced(tree)
		}
		// Work that came only as commits may have been done in another checkout.
		cameAsCommits := pullRequest || transcript == nil && tree.Base.Head != tree.Base.Commit && len(tree.Dirty)+len(tree.Untracked) == 0
		f.WouldBeIgnored = cameAsCommits && tree.Repo != nil && tree.Repo.Ignores(ctx, f.Path)
		f.Foreign = transcript == nil && claimed.isForeign(tree)
	}

	// A transcript can be huge, so it is read only where the disk does not bear the claim out.
	missing, unchanged := len(f.Matches) == 0 && claim.Type != patterns.FileGone, f.Certain && !f.Differs && (claim.Type == patterns.FileModified || claim.Bare)
	if missing && claim.Hinted {
		// With no peers it cannot fail, so nothing need explain it.
		if f.HasPeers = transcript == nil && tree.Repo != nil && hasPeers(tree, f.Path) && !tree.Repo.Ignores(ctx, f.Path); !f.HasPeers {
			return f, nil
		}
	}
	if transcript != nil && unchanged {
		edited, err := transcript.Edited(tree.Absolute(f.Matches[0]))
		f.AgentEdited = edited || err != nil // a transcript that cannot be read cannot rule the edit out
	}
	if transcript != nil && (missing || unchanged && !f.AgentEdited) && claimed.ending != "" {
		f.EditedElsewhere, _ = transcript.EditedElsewhere(tree.Root, claimed.ending)
	}
	if stays := f.Certain && claim.Type == patterns.FileGone && f.Removed == ""; claim.Inferred && (missing || unchanged || stays) {
		if missing && tree.Repo != nil {
			if among, ends := liesAmongSource(tree, f.Path), isSource(f.Path); (among || ends) && !tree.Repo.Ignores(ctx, f.Path) {
				f.WouldBeSource, f.EndsAsSource = among, ends
			}
		}
		if unchanged {
			f.ChangedEarlier, f.EndsAsSource = earlier()[f.Matches[0]], isSource(f.Matches[0])
		}
		if unchanged && claim.Mentioned && path.Base(claim.Subject) == claim.Subject {
			f.ReadBy = readerOf(ctx, tree, claim.Subject)
		}
		all, err := edits()
		f.explain(tree, all, cmp.Or(claimed.ending, f.Path))
		return f, err
	}
	return f, nil
}

// readerOf returns source that names a file of settings. A tool's own repository often has one, as each of its users does.
func readerOf(ctx context.Context, tree *work.Snapshot, name string) string {
	if isManifest(name) || !words.HasSuffix(name, ".toml", ".yml", ".yaml", ".json", ".jsonc", ".ini", ".cfg", ".conf", ".properties") {
		return ""
	}
	source := lists.Filter(tree.Files, func(file string) bool { return isSource(file) && !isTest(file) })
	return lists.Find(tree.Holders(ctx, source, []string{name})[name], func(file string) bool { return words.Has(tree.Source(file), name) })
}

// liesAmongSource reports whether a folder on the path, below the working one, holds source or documents with the same ending.
func liesAmongSource(tree *work.Snapshot, name string) bool {
	isAlike := func(other string) bool {
		return path.Ext(other) == path.Ext(name) && (isSource(name) || path.Ext(name) == ".md")
	}
	for folder := path.Dir(name); folder != tree.Dir && folder != "."; folder = path.Dir(folder) {
		if slices.ContainsFunc(work.Under(tree.Files, folder), isAlike) {
			return true
		}
	}
	return false
}

// filesIn returns a folder's own files, and none of the folders below.
func filesIn(tree *work.Snapshot, folder string) []string {
	return lists.Filter(work.Under(tree.Files, folder), func(name string) bool { return path.Dir(name) == folder })
}

func hasPeers(tree *work.Snapshot, name string) bool {
	neighbours := filesIn(tree, path.Dir(name))
	peers := lists.Filter(neighbours, func(other string) bool { return path.Ext(other) == path.Ext(name) })
	return 2*len(peers) > len(neighbours)
}

func (f *File) explain(tree *work.Snapshot, edits []edit, name string) {
	isCode := func(line string) bool { return !isCommentLine(line) }
	for _, e := range edits {
		if f.Certain && work.Contains(f.Matches[0], e.path) {
			// Outside git there is no earlier text, so any change may have been a loss.
			_, lost := e.lines()
			f.LostLines = f.LostLines || lost != nil || tree.Repo == nil
			continue
		}
		switch lines := e.naming(name); {
		case len(lines) == 0:
		case isMarkup(e.path), isSource(name) && !slices.ContainsFunc(lines, isCode):
			f.DescribedIn = append(f.DescribedIn, e.path)
		default:
			f.NamedIn = cmp.Or(f.NamedIn, e.path)
		}
	}
}

func (f *File) describe(tree *work.Snapshot, name string) {
	info, err := tree.Disk.Lstat(name)
	if err != nil {
		f.Problem = verdict.UnreadableFile.Because("%s cannot be read (%s); check it yourself", name, err)
		return
	}
	f.Type, f.Size = info.Mode().Type(), info.Size()
	if info.IsDir() {
		if entries, err := fs.ReadDir(tree.Disk.FS(), name); err == nil {
			f.Size = int64(len(entries))
		}
	}
	f.Touched, f.Differs, f.Ignored = tree.Touched(name), tree.Differs(name), tree.IsIgnored(name)
	f.Untracked = len(work.Under(tree.Untracked, name)) > 0
	submodule := tree.SubmoduleOf(name)
	f.Unwatched = len(work.Under(tree.Unwatched, name)) > 0 || submodule != "" && tree.Touched(submodule) || f.Type == fs.ModeSymlink
	if base := tree.Base; base.InGit && !f.Ignored {
		f.OlderThanWork = base.Known && !f.Differs
	} else {
		f.OlderThanWork = !base.Started.IsZero() && !tree.TouchedSince(name, base.Started)
	}
}
