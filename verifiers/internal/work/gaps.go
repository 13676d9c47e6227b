package work

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Gap is a part of the repository that this checkout never fetched. CI services leave out
// submodules and LFS content by default, and a suite that reads them is red through no fault of the work.
type Gap struct {
	Kind GapKind
	Path string
}

// GapKind says how a checkout lacks a path.
type GapKind int

// The kinds of gap.
const (
	AbsentSubmodule GapKind = iota
	OutsideSparse
	LFSPointer
)

// Cause names the gap and how to fill it. It is nil for a nil Gap.
func (g *Gap) Cause() *verdict.Cause {
	switch {
	case g == nil:
		return nil
	case g.Kind == AbsentSubmodule:
		return verdict.NotCheckedOut.Because("the submodule %s is not checked out; run `git submodule update --init --recursive`", g.Path)
	case g.Kind == OutsideSparse:
		return verdict.NotCheckedOut.Because("%s is outside this sparse checkout; add it with `git sparse-checkout add`", g.Path)
	}
	return verdict.NotCheckedOut.Because("%s is only a Git LFS pointer; run `git lfs pull`", g.Path)
}

// NamedIn reports whether text spells the gap's path, or enough of its end to mean it.
func (g Gap) NamedIn(text string) bool {
	base := path.Base(g.Path)
	if g.Kind == OutsideSparse {
		// Plenty of files that are here share a name with one that is not.
		return strings.Contains(text, path.Join(path.Base(path.Dir(g.Path)), strings.TrimSuffix(base, path.Ext(base)))) && path.Ext(base) != base
	}
	return words.Has(text, base) && (g.Kind == LFSPointer || words.Any(text, "/"+base+"/", g.Path+"/", `\`+base+`\`))
}

// FindGap returns the first gap that matches, or nil.
func (s *Snapshot) FindGap(matches func(Gap) bool) *Gap {
	if i := slices.IndexFunc(s.Gaps(), matches); i >= 0 {
		return &s.Gaps()[i]
	}
	return nil
}

func (s *Snapshot) listGaps() []Gap {
	var gaps []Gap
	for _, folder := range s.Submodules {
		if len(Under(s.Files, folder)) == 0 && s.isDeclared(folder) {
			gaps = append(gaps, Gap{AbsentSubmodule, folder})
		}
	}
	for _, name := range s.Unwatched {
		if !s.Exists(name) {
			gaps = append(gaps, Gap{OutsideSparse, name})
		}
	}
	if s.UsesLFS() {
		for _, name := range s.Files {
			if LFSObject(s.Disk, name) != "" {
				gaps = append(gaps, Gap{LFSPointer, name})
			}
		}
	}
	return gaps
}

// isDeclared tells a submodule from a repository that was committed by mistake, which no clone can ever fetch.
func (s *Snapshot) isDeclared(submodule string) bool {
	for dir := submodule; dir != "."; {
		dir = path.Dir(dir)
		name := path.Join(dir, ".gitmodules")
		for line := range strings.Lines(s.Source(name)) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" && path.Join(dir, strings.Trim(value, "\" \t\r\n")) == submodule {
				return true
			}
		}
		if s.IsOutsideSparse(name) {
			return true
		}
	}
	return false
}

// IsOutsideSparse reports whether a tracked file is not on disk because the checkout is sparse.
func (s *Snapshot) IsOutsideSparse(name string) bool {
	_, unwatched := slices.BinarySearch(s.Unwatched, name)
	return unwatched && !s.Exists(name)
}

// UsesLFS reports whether any file is said to be kept in Git LFS.
func (s *Snapshot) UsesLFS() bool {
	return slices.ContainsFunc(s.Files, func(name string) bool {
		return path.Base(name) == ".gitattributes" && strings.Contains(s.Source(name), "filter=lfs")
	})
}

// LFSObject returns the SHA-256 of the content that a pointer stands for, or "" for any other file.
func LFSObject(disk *os.Root, name string) string {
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
