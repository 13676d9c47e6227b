package toolchain

import (
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// chooseDependents adds the projects that depend by path on a changed file, also through others.
func (s *selection) chooseDependents(changed []string) {
	for _, k := range s.c.Kinds {
		if k.Needs == nil {
			continue
		}
		needs := k.Needs(s.c)
		var reached []string
		isAffected := func(needed string) bool {
			return slices.Contains(reached, needs.Home(needed)) || slices.ContainsFunc(changed, func(file string) bool {
				return project.Within(file, needed) && needs.Home(path.Dir(file)) == needs.Home(needed) && !project.IsDocument(file)
			})
		}
		for known := -1; known < len(reached); {
			known = len(reached)
			for dir, needed := range needs {
				if !project.IsAside(dir) && !slices.Contains(reached, dir) && slices.ContainsFunc(needed, isAffected) {
					reached = append(reached, dir)
				}
			}
		}
		for _, dir := range reached {
			s.choose(lists.Filter(s.at(dir), func(p Project) bool { return p.Toolchain() == k.Name })...)
		}
	}
}

// Needed returns the folders that projects depend on by path. Their checks run that code too.
func Needed(src Source, projects []Project) (dirs []string) {
	s := newSelection(src)
	s.chosen = projects
	for _, k := range s.c.Kinds {
		if k.Needs == nil {
			continue
		}
		for dir, needed := range k.Needs(s.c) {
			if len(needed) > 0 && slices.ContainsFunc(s.at(dir), s.isChosen) {
				dirs = append(dirs, needed...)
			}
		}
	}
	return dirs
}
