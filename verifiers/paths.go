package verifiers

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// claimedPath is a path as a message spells it, made relative to the project.
type claimedPath struct {
	// direct are the places that it names outright: under the working folder, then under the root.
	direct []string
	// ending, if set, may also be the end of a longer path.
	ending string
}

// parsePath fails, with a sentence for the receipt, on a path that nuhuh will not look at.
func (w *Work) parsePath(subject string) (claimedPath, error) {
	outside := fmt.Errorf("%s is outside the project, where nuhuh does not read", subject)
	name := path.Clean(strings.ReplaceAll(subject, `\`, "/"))
	switch {
	case strings.HasPrefix(name, "~"), strings.HasPrefix(name, "$"):
		return claimedPath{}, outside
	case strings.Index(name, ":/") == 1 && !filepath.IsAbs(subject): // on a drive of some Windows machine
		return claimedPath{}, outside
	case filepath.IsAbs(subject):
		for _, absolute := range []string{subject, resolveFolders(subject)} {
			if rel, inside := w.relative(absolute); inside {
				return claimedPath{direct: []string{rel}}, nil
			}
		}
		// "/src/app.ts" is a common way to write a path from the root.
		if _, err := w.disk.Lstat(name[1:]); err != nil {
			return claimedPath{}, outside
		}
		return claimedPath{direct: []string{name[1:]}}, nil
	}

	var claimed claimedPath
	candidates := []string{path.Join(w.dir, name), name}
	if rest, ok := strings.CutPrefix(name, filepath.Base(w.root)+"/"); ok {
		candidates = append(candidates, rest)
	}
	for _, candidate := range slices.Compact(candidates) {
		if filepath.IsLocal(candidate) {
			claimed.direct = append(claimed.direct, candidate)
		}
	}
	if len(claimed.direct) == 0 {
		return claimedPath{}, outside
	}
	if filepath.IsLocal(name) {
		claimed.ending = name
	}
	return claimed, nil
}

// resolveFolders follows the links in as much of a path's folders as exists.
func resolveFolders(absolute string) string {
	folder, rest := filepath.Dir(absolute), filepath.Base(absolute)
	for {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			return filepath.Join(resolved, rest)
		}
		if folder == filepath.Dir(folder) {
			return absolute
		}
		folder, rest = filepath.Dir(folder), filepath.Join(filepath.Base(folder), rest)
	}
}

// isPattern reports whether the path stands for several: "src/*.ts", "src/{a,b}.ts", "src/.../a.ts".
func (c claimedPath) isPattern() bool {
	return strings.ContainsAny(c.direct[0], "*?{<…") || strings.Contains(c.direct[0], ".../")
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

// location is what is on disk for a claimedPath.
type location struct {
	// paths exist, best first: those that the work touched, then those named outright.
	paths []string
	// certain is set when paths[0] is named outright, or the only one, or touched by the work.
	certain bool
}

// locate fails, with a sentence for the receipt, when the disk will not say whether the path is there.
func (w *Work) locate(claimed claimedPath) (location, error) {
	var direct []string
	for _, name := range claimed.direct {
		_, err := w.disk.Lstat(name)
		switch {
		case err == nil:
			direct = append(direct, name)
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && len(direct) == 0:
			return location{}, fmt.Errorf("%s cannot be looked at from inside the project (%w); check it yourself", name, errors.Unwrap(err))
		}
	}
	if len(direct) > 0 && (w.hasChangeAt(direct[0]) || w.isIgnored(direct[0])) {
		return location{paths: direct, certain: true}, nil
	}

	exists := func(name string) bool {
		_, err := w.disk.Lstat(name)
		return err == nil && !slices.Contains(direct, name)
	}
	paths := slices.Concat(direct, filter(claimed.among(w.listing.Files), exists), filter(claimed.among(w.listing.Ignored), exists))
	if len(paths) == 0 {
		paths = claimed.among(w.hidden())
	}
	touched := filter(paths, w.hasChangeAt)
	return location{
		paths:   slices.Concat(touched, filter(paths, func(name string) bool { return !w.hasChangeAt(name) })),
		certain: len(direct) > 0 || len(paths) == 1 || len(touched) > 0,
	}, nil
}

// nearMiss returns a sentence if a path that is not there may be so for an innocent reason.
func (w *Work) nearMiss(claimed claimedPath) string {
	if claimed.isPattern() {
		return fmt.Sprintf("%s is a pattern, not a path; name the files", claimed.direct[0])
	}
	if reason := w.notCheckedOut(claimed); reason != "" {
		return reason
	}
	// Messages shorten paths, drop endings and slip in case. A touched file of that name is what they meant.
	wanted := path.Base(claimed.direct[0])
	for _, name := range w.changed {
		base := path.Base(name)
		similar := strings.EqualFold(base, wanted) || strings.TrimSuffix(base, path.Ext(base)) == wanted
		if _, err := w.disk.Lstat(name); similar && err == nil && inOrder(path.Dir(claimed.ending), path.Dir(name)) {
			return fmt.Sprintf("nothing is at %s, but the work has %s; name it in full", claimed.direct[0], name)
		}
	}
	return ""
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
