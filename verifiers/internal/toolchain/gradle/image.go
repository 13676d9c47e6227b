package gradle

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func image(c *project.Checkout, dir string) string { return temurin(javasOf(c, dir).runner()) }

func host(_ context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	j := javasOf(c, dir)
	installed := func(java int) string {
		home, _ := jvm.Home(c, func(release int) bool { return release == java }) // the search below reports that there is none
		return home
	}
	home, err := jvm.Home(c, func(java int) bool { return j.runsGradle(java) && (java >= j.least || len(j.toolchains) > 0) })
	if err != nil {
		return images.HostToolchain{}, err
	}
	declared := j.toolchains
	if j.runsGradle(j.pinned) {
		declared = append(slices.Clip(declared), j.pinned)
	}
	if runner := j.runner(); slices.Contains(declared, runner) && jvm.Release(installed(runner)).Major() == runner {
		home = installed(runner)
	}
	found, err := jvm.Installation(c, home)
	for _, java := range declared {
		compiler := installed(java)
		if mismatch := project.Mismatch("Java", strconv.Itoa(java), jvm.Release(compiler)); mismatch != "" {
			found.Mismatch = mismatch
		} else if other, err := jvm.Installation(c, compiler); err == nil && compiler != home {
			// Gradle looks for toolchains in /usr/lib/jvm, and where this variable says.
			if !project.IsSystemFolder(compiler) {
				found.Env = lists.AppendNew(found.Env, "SDKMAN_CANDIDATES_DIR="+filepath.Dir(filepath.Dir(compiler)))
			}
			found.Folders, found.Version = lists.AppendNew(found.Folders, other.Folders...), found.Version+" "+other.Version
		}
	}
	return found, err
}
