package verifiers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// gap is a part of the repository that this checkout never fetched. CI services leave
// out submodules and LFS content by default, and a suite that reads them is red through no fault of the work.
type gap struct {
	kind gapKind
	path string
}

type gapKind int

const (
	absentSubmodule gapKind = iota
	outsideSparse
	lfsPointer
)

func (g gap) advice() string {
	switch g.kind {
	case absentSubmodule:
		return fmt.Sprintf("the submodule %s is not checked out; run `git submodule update --init --recursive`", g.path)
	case outsideSparse:
		return fmt.Sprintf("%s is outside this sparse checkout; add it with `git sparse-checkout add`", g.path)
	}
	return fmt.Sprintf("%s is only a Git LFS pointer; run `git lfs pull`", g.path)
}

// isNamedIn reports whether text spells the gap's path, or enough of its end to mean it.
func (g gap) isNamedIn(text string) bool {
	base := path.Base(g.path)
	if g.kind == outsideSparse {
		// Plenty of files that are here share a name with one that is not.
		return strings.Contains(text, path.Join(path.Base(path.Dir(g.path)), strings.TrimSuffix(base, path.Ext(base)))) && path.Ext(base) != base
	}
	return containsWord(text, base) && (g.kind == lfsPointer || containsAny(text, "/"+base+"/", g.path+"/", `\`+base+`\`))
}

func (w *Work) listGaps() []gap {
	var gaps []gap
	for _, folder := range w.listing.Submodules {
		if len(atOrUnder(w.listing.Files, folder)) == 0 {
			gaps = append(gaps, gap{absentSubmodule, folder})
		}
	}
	for _, name := range w.listing.Unwatched {
		if w.isOutsideSparse(name) {
			gaps = append(gaps, gap{outsideSparse, name})
		}
	}
	if w.usesLFS() {
		for _, name := range w.listing.Files {
			if lfsObject(w.disk, name) != "" {
				gaps = append(gaps, gap{lfsPointer, name})
			}
		}
	}
	return gaps
}

// gapNamedIn returns advice if a red test's output names a gap.
func (w *Work) gapNamedIn(output string) string {
	if i := slices.IndexFunc(w.gaps(), func(g gap) bool { return g.isNamedIn(output) }); i >= 0 {
		return w.gaps()[i].advice()
	}
	return ""
}

// pointerReadBy returns advice if a test's source names an LFS pointer. One opens like any file, so the output seldom does.
func (s *suspects) pointerReadBy(test testoutput.Test) string {
	pointers := filter(s.work.gaps(), func(g gap) bool { return g.kind == lfsPointer })
	if len(pointers) == 0 {
		return ""
	}
	source := s.sourceOf(test)
	if i := slices.IndexFunc(pointers, func(g gap) bool { return g.isNamedIn(source) }); i >= 0 {
		return pointers[i].advice()
	}
	return ""
}

// gapUnder returns advice if the project in dir is not all there.
func (w *Work) gapUnder(dir string) string {
	if i := slices.IndexFunc(w.gaps(), func(g gap) bool { return contains(dir, g.path) }); i >= 0 {
		return w.gaps()[i].advice()
	}
	return ""
}

func (w *Work) isOutsideSparse(name string) bool {
	if _, unwatched := slices.BinarySearch(w.listing.Unwatched, name); !unwatched {
		return false
	}
	_, err := w.disk.Lstat(name)
	return err != nil
}

// notCheckedOut returns advice if the repository may have a path that the disk does not.
func (w *Work) notCheckedOut(claimed claimedPath) string {
	if sparse := claimed.among(w.listing.Unwatched); len(sparse) > 0 {
		return gap{outsideSparse, sparse[0]}.advice()
	}
	for _, folder := range w.listing.Submodules {
		if strings.HasPrefix(claimed.direct[0], folder+"/") && len(atOrUnder(w.listing.Files, folder)) == 0 {
			return gap{absentSubmodule, folder}.advice()
		}
	}
	return ""
}

// sparseWarnings says so when the project in dir had only some of its tests to run.
func (w *Work) sparseWarnings(dir string) []Warning {
	absent := filter(atOrUnder(w.listing.Unwatched, dir), func(name string) bool {
		return containsAny(strings.ToLower(path.Base(name)), "test", "spec") && w.isOutsideSparse(name)
	})
	if len(absent) == 0 {
		return nil
	}
	return []Warning{{Code: "tests-not-checked-out", Text: "this sparse checkout lacks " + few(absent) + ", so no test there ran"}}
}

func (w *Work) usesLFS() bool {
	return slices.ContainsFunc(w.listing.Files, func(name string) bool {
		if path.Base(name) != ".gitattributes" {
			return false
		}
		attributes, _ := w.readText(name, maxEditedFileBytes)
		return strings.Contains(attributes, "filter=lfs")
	})
}

// lfsObject returns the SHA-256 of the content that a pointer stands for, or "" for any other file.
func lfsObject(disk *os.Root, name string) string {
	const maxPointerBytes = 1024 // by the format's specification
	if info, err := disk.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxPointerBytes {
		return ""
	}
	content, _ := disk.ReadFile(name)
	if fields := strings.Fields(string(content)); len(fields) > 3 && fields[0] == "version" && strings.Contains(fields[1], "git-lfs") && fields[2] == "oid" {
		return strings.TrimPrefix(fields[3], "sha256:")
	}
	return ""
}

// levelWithCheckout gives a copy of the base what the checkout has and lacks, so that only the work sets
// them apart: no files from outside a sparse checkout, and the LFS content that was fetched. It returns the files that are left.
func (w *Work) levelWithCheckout(base *os.Root, files []string) []string {
	for _, g := range w.gaps() {
		if g.kind == outsideSparse {
			_ = base.Remove(g.path) // the base may not have it
		}
	}
	files = slices.DeleteFunc(files, w.isOutsideSparse)
	if w.usesLFS() {
		for _, name := range files {
			if object := lfsObject(base, name); object != "" && hashOf(w.disk, name) == object {
				_ = copyBetween(base, w.disk, name) // a test that reads a torn file is red at the base, as with the pointer
			}
		}
	}
	return files
}

func hashOf(disk *os.Root, name string) string {
	if info, err := disk.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := disk.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func copyBetween(to, from *os.Root, name string) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
