package node

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

var (
	installedBy = words.Pattern(`packageManager"?: "?pnpm@(\d+)`)
	// Since pnpm 11 a patch is locked as its hash alone, and a lockfile may hold two documents.
	newPnpmLockfile = words.Pattern(`\A---|\npatchedDependencies:\r?\n  \S.*: \w`)
)

// pnpmVersion returns the pnpm for a project with no packageManager, whose lockfile has the format that pnpm 9 to 12 share.
func (p nodeProject) pnpmVersion(m packageManager) project.Version {
	return project.Remember(p.Checkout, "pnpm for "+p.root, func() project.Version { return p.choosePnpm(m) })
}

func (p nodeProject) choosePnpm(m packageManager) project.Version {
	manifest := packageJSON(p.Checkout, p.root)
	named := []string{manifest.Text("volta.pnpm"), p.Pinned(p.root, nil, "pnpm", "npm:pnpm")}
	if manifest.Text("devEngines.packageManager.name") == m.name {
		named = append(named, manifest.Text("devEngines.packageManager.version"))
	}
	record, _ := textfile.Read(p.Installed, path.Join(p.root, "node_modules/.modules.yaml")) // with none, other signs decide
	if match := installedBy().FindSubmatch(record); match != nil {
		named = append(named, string(match[1]))
	}
	for _, job := range p.CI().Jobs {
		for _, step := range job.Steps {
			if step.Uses == "pnpm/action-setup" {
				named = append(named, step.With["version"])
			}
		}
	}
	versions := lists.Map(named, func(text string) project.Version { return project.ParseVersion(text).Cut(1) })
	// 12 comes before 11, which does not start on Node.js 20.
	versions = append(versions, m.version, project.Version{12}, project.Version{11}, project.Version{9})
	least := 9
	if head, _, _ := strings.Cut(p.Text(m.lockfile), "\nimporters:"); newPnpmLockfile().MatchString(head) {
		least = 11
	}
	versions = slices.DeleteFunc(versions, func(v project.Version) bool { return !v.AtLeast(least) })
	if allowed := lists.Find(versions, func(v project.Version) bool { return v.Satisfies(manifest.Text("engines.pnpm")) }); allowed != nil {
		return allowed
	}
	return versions[0]
}

// isolate keeps pnpm from installing into what a copy borrows, which it takes to be out of date there.
func isolate(project.Source, []string) []string {
	return []string{"pnpm_config_verify_deps_before_run=false", "npm_config_verify_deps_before_run=false"}
}
