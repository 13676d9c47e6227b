package inspect

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Lookup is what is on disk for a path as a message spells it.
type Lookup struct {
	// Problem says why nuhuh would not or could not look. The rest is then unset.
	Problem *verdict.Cause
	// Path is the place that the message names outright.
	Path string
	// Matches exist, best first: those that the work touched, then those named outright.
	Matches []string
	// Certain is set when Matches[0] is named outright, or the only one, or touched by the work.
	Certain bool
	// Gap is set when nothing matches, but the repository may have a path that the disk does not.
	Gap *work.Gap
}

// IsPattern reports whether the path stands for several: "src/*.ts", "src/{a,b}.ts", "src/.../a.ts".
func (l Lookup) IsPattern() bool {
	return strings.ContainsAny(l.Path, "*?{<…") || strings.Contains(l.Path, ".../")
}

// claimedPath is a path as a message spells it, made relative to the project.
type claimedPath struct {
	// direct are the places that it names outright: under the working folder, then under the root.
	direct []string
	// ending, if set, may also be the end of a longer path.
	ending string
}

// parsePath gives no direct place for a path outside the project.
func parsePath(tree *work.Snapshot, subject string) (claimed claimedPath) {
	name := path.Clean(strings.ReplaceAll(subject, `\`, "/"))
	switch {
	case strings.HasPrefix(name, "~"), strings.HasPrefix(name, "$"):
		return claimed
	case strings.Index(name, ":/") == 1 && !filepath.IsAbs(subject): // on a drive of some Windows machine
		return claimed
	case filepath.IsAbs(subject):
		for _, absolute := range []string{subject, resolveFolders(subject)} {
			if rel, inside := tree.Relative(absolute); inside {
				return claimedPath{direct: []string{rel}}
			}
		}
		// "/src/app.ts" is a common way to write a path from the root.
		return claimedPath{direct: lists.Filter([]string{name[1:]}, tree.Exists)}
	}

	candidates := []string{path.Join(tree.Dir, name), name}
	if rest, ok := strings.CutPrefix(name, filepath.Base(tree.Root)+"/"); ok {
		candidates = append(candidates, rest)
	}
	if claimed.direct = lists.Filter(slices.Compact(candidates), filepath.IsLocal); filepath.IsLocal(name) {
		claimed.ending = name
	}
	return claimed
}

// resolveFolders follows the links in as much of a path's folders as exists.
func resolveFolders(absolute string) string {
	for _, folder := range hostpath.Ancestry(filepath.Dir(absolute)) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			rest, _ := filepath.Rel(folder, absolute) // Both are absolute.
			return filepath.Join(resolved, rest)
		}
	}
	return absolute
}

// among returns the files in names, and the folders of such files, that the path could mean.
func (c claimedPath) among(names []string) []string {
	var found []string
	seen := map[string]bool{}
	spell := spellingFor(c.direct[0] + c.ending)
	last, ending := spell(path.Base(c.direct[0])), "/"+spell(c.ending)
	for _, name := range names {
		if !strings.Contains(spell(name), last) {
			continue
		}
		for name = strings.TrimSuffix(name, "/"); name != "." && !seen[name]; name = path.Dir(name) {
			seen[name] = true
			spelled := spell(name)
			if slices.ContainsFunc(c.direct, func(direct string) bool { return spell(direct) == spelled }) || c.ending != "" && strings.HasSuffix(spelled, ending) {
				found = append(found, name)
			}
		}
	}
	return found
}

// spellingFor returns how to spell what is compared with text. Outside ASCII one
// name has several spellings: macOS stores "é" and "한" in parts, and an agent writes them whole.
func spellingFor(text string) func(string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII }) {
		return func(same string) string { return same }
	}
	return textfile.Canonical
}

func lookUp(tree *work.Snapshot, subject string) (Lookup, claimedPath) {
	claimed := parsePath(tree, subject)
	if len(claimed.direct) == 0 {
		return Lookup{Problem: verdict.OutsideProject.Because("%s is outside the project, where nuhuh does not read", subject)}, claimed
	}
	var direct []string
	for _, name := range claimed.direct {
		switch _, err := tree.Disk.Lstat(name); {
		case err == nil:
			direct = append(direct, name)
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && len(direct) == 0:
			return Lookup{Problem: verdict.UnreadableFile.Because("%s cannot be looked at from inside the project (%v); check it yourself", name, errors.Unwrap(err))}, claimed
		}
	}
	found := Lookup{Path: claimed.direct[0], Matches: direct, Certain: true}
	if len(direct) > 0 && (tree.Touched(direct[0]) || tree.IsIgnored(direct[0])) {
		return found, claimed
	}

	isAnother := func(name string) bool { return tree.Exists(name) && !slices.Contains(direct, name) }
	paths := slices.Concat(direct, lists.Filter(claimed.among(tree.Files), isAnother), lists.Filter(claimed.among(tree.Ignored), isAnother))
	if len(paths) == 0 {
		paths, found.Gap = claimed.among(tree.Hidden()), claimed.gap(tree)
	}
	touched := lists.Filter(paths, tree.Touched)
	found.Matches = slices.Concat(touched, slices.DeleteFunc(paths, tree.Touched))
	found.Certain = len(direct) > 0 || len(found.Matches) == 1 || len(touched) > 0
	return found, claimed
}

func (c claimedPath) gap(tree *work.Snapshot) *work.Gap {
	if sparse := c.among(tree.Unwatched); len(sparse) > 0 {
		return &work.Gap{Kind: work.OutsideSparse, Path: sparse[0]}
	}
	if folder := tree.SubmoduleOf(path.Dir(c.direct[0])); folder != "" && len(work.Under(tree.Files, folder)) == 0 {
		return &work.Gap{Kind: work.AbsentSubmodule, Path: folder}
	}
	return nil
}

// isForeign reports whether the path starts at a folder that the project neither has nor had, at any depth.
func (c claimedPath) isForeign(tree *work.Snapshot) bool {
	first, _, isNested := strings.Cut(c.ending, "/")
	isInIt := func(name string) bool { return strings.Contains("/"+name, "/"+first+"/") }
	return isNested && first != filepath.Base(tree.Root) && !slices.ContainsFunc(slices.Concat(tree.Files, tree.Changed, tree.Ignored), isInIt)
}

// similar returns a touched file that the path may mean: messages shorten paths, drop endings and slip in case.
func (c claimedPath) similar(tree *work.Snapshot) string {
	wanted := path.Base(c.direct[0])
	return lists.Find(tree.Changed, func(name string) bool {
		base := path.Base(name)
		isAlike := strings.EqualFold(base, wanted) || strings.TrimSuffix(base, path.Ext(base)) == wanted
		// A module may have become a folder.
		isPart := path.Dir(name)+path.Ext(name) == c.direct[0]
		return (isPart || isAlike && inOrder(path.Dir(c.ending), path.Dir(name))) && tree.Exists(name)
	})
}

// unshortened returns the files whose paths give this one when some folders are left out.
func (c claimedPath) unshortened(tree *work.Snapshot) []string {
	return lists.Filter(tree.Files, func(name string) bool {
		return strings.HasSuffix(name, "/"+path.Base(c.ending)) && inOrder(path.Dir(c.ending), path.Dir(name))
	})
}

// misplaced returns a touched file that the path names under a wrong folder: the only one of that name,
// one whose path it ends in, or one whose first folder it cuts short.
func (c claimedPath) misplaced(tree *work.Snapshot) string {
	isNamesake := func(name string) bool { return path.Base(name) == path.Base(c.direct[0]) }
	namesakes := lists.Filter(tree.Files, isNamesake)
	return lists.Find(namesakes, func(name string) bool {
		return tree.Touched(name) && (len(namesakes) == 1 || strings.HasSuffix(c.direct[0], "/"+name) || strings.Contains(c.ending, "/") && strings.HasSuffix(name, c.ending))
	})
}

// inOrder reports whether all the folders of one path turn up, in order, in a longer one.
func inOrder(folders, longer string) bool {
	if folders == "." {
		return true
	}
	wanted := strings.Split(folders, "/")
	for folder := range strings.SplitSeq(longer, "/") {
		if len(wanted) > 0 && strings.EqualFold(folder, wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
