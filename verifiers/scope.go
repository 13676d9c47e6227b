package verifiers

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// projectsFor returns the projects that a claim names, by folder or by a tool that only one has, and else those
// that the work affects. "The web tests pass" is about all of that project, and stated is changed to say so.
func (p *plan) projectsFor(ctx context.Context, stated *patterns.Run, check toolchain.Check) []toolchain.Project {
	if p.isConfigured(check) {
		return []toolchain.Project{p.configuredProject(p.source)}
	}
	if named := p.named(stated.Scope); len(named) > 0 && !stated.New {
		stated.Subset, stated.Scope = false, nil
		return named
	}
	hasTool := func(project toolchain.Project) bool {
		step, _ := p.step(ctx, project, toolchain.Request{Check: check, Stated: *stated})
		p.cleanUpLater(step)
		return step.Runs(stated.Tool)
	}
	if stated.Tool != "" && len(p.all()) > 1 && !slices.ContainsFunc(p.affected(), hasTool) {
		if having := lists.Filter(p.all(), hasTool); len(having) == 1 {
			return having
		}
	}
	return p.affected()
}

// named returns the projects in the folders that words name, or nil if one of the words names none.
func (p *plan) named(words []string) (projects []toolchain.Project) {
	for _, word := range words {
		wanted := path.Clean(word)
		found := lists.Filter(p.all(), func(project toolchain.Project) bool {
			return project.Dir() != "." && (strings.EqualFold(project.Dir(), wanted) || strings.EqualFold(path.Base(project.Dir()), wanted))
		})
		if len(found) == 0 {
			return nil
		}
		projects = append(projects, found...)
	}
	return projects
}

// noteUncovered tells a case which of its projects no run speaks for.
func (p *plan) noteUncovered(c *judge.Case, check toolchain.Check, projects []toolchain.Project) {
	hasTrial := func(project toolchain.Project) bool {
		return slices.ContainsFunc(c.Trials, func(t *judge.Trial) bool { return t.Dir == project.Dir() })
	}
	if len(projects) < 2 || len(c.Trials) == 0 {
		return
	}
	needed := toolchain.Needed(lists.Filter(projects, hasTrial))
	for _, project := range projects {
		isUsed := slices.ContainsFunc(needed, func(dir string) bool {
			return work.Contains(project.Dir(), dir) && project.Dir() != "." || dir == project.Dir()
		})
		switch {
		case c.Run.Tool != "" && !hasTrial(project): // the claim is about one tool
		case toolchain.IsForeign(project) && project.HasSuite():
			c.Uncovered = append(c.Uncovered, project.Dir()+" ("+project.Toolchain()+")")
		case isUsed && check == toolchain.Test, !toolchain.HasChanges(project, projects, p.tree.OwnChanges()):
			c.Unneeded = append(c.Unneeded, project.Dir())
		case !hasTrial(project) && check != toolchain.Build: // with no such command there is nothing to build
			c.Uncovered = lists.AppendNew(c.Uncovered, project.Dir())
		}
	}
}
