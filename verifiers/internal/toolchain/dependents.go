package toolchain

import (
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// chooseDependents adds the projects that depend by path on a changed file, also through others.
func (s *selection) chooseDependents(changed []string) {
	if len(changed) == 0 {
		return
	}
	for _, k := range s.c.Kinds {
		needs := s.needs(k)
		var reached []string
		isAffected := func(needed string) bool {
			return slices.Contains(reached, needs.Home(needed)) || slices.ContainsFunc(changed, func(file string) bool {
				return project.Within(file, needed) && needs.Home(path.Dir(file)) == needs.Home(needed) && !project.IsProse(file)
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
func Needed(projects []Project) (dirs []string) {
	if len(projects) == 0 {
		return nil
	}
	s := &selection{c: projects[0].Sources(), chosen: projects}
	for _, k := range s.c.Kinds {
		for dir, needed := range s.needs(k) {
			if len(needed) > 0 && slices.ContainsFunc(s.at(dir), s.isChosen) {
				dirs = append(dirs, needed...)
			}
		}
	}
	return dirs
}

// needs reads a toolchain's manifests once, however many claims ask.
func (s *selection) needs(k project.Kind) project.Needs {
	if k.Needs == nil {
		return nil
	}
	return project.Remember(s.c, "needs "+k.Name, func() project.Needs { return k.Needs(s.c) })
}
