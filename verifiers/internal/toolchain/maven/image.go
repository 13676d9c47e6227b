package maven

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// image prefers this machine's Java, with which the work was done, if it can compile the project.
func image(c *project.Checkout, dir string) string {
	least := mavenProject{c.Site(kindName, dir)}.leastJava()
	home, _ := jvm.Home(c, func(int) bool { return true }) // with none here, the project decides
	wanted := cmp.Or(jvm.Pinned(c, dir), max(least, jvm.Release(home).Major()), 21)
	// Only the long-term releases keep their images.
	java := lists.Find([]int{8, 11, 17, 21, 25}, func(release int) bool { return release >= wanted })
	return fmt.Sprintf("maven:3-eclipse-temurin-%d", cmp.Or(java, wanted))
}

func host(_ context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	p, pin := mavenProject{c.Site(kindName, dir)}, jvm.Pinned(c, dir)
	least := p.leastJava()
	home, err := jvm.Home(c, func(java int) bool { return java == pin || pin == 0 && java >= least })
	if err != nil {
		return images.HostToolchain{}, err
	}
	found, err := jvm.Installation(c, home)
	if pin != 0 {
		found.Mismatch = project.Mismatch("Java", strconv.Itoa(pin), jvm.Release(home))
	}
	if err != nil || p.wrapper(true) != "" {
		return found, err
	}
	program := c.Host.Program("mvn")
	if program == "" {
		return found, errors.New("mvn is not installed on this machine, and the project has no wrapper")
	}
	// The rest of conf is left out: settings.xml may hold passwords.
	maven, err := c.Host.Installation(program, project.PrefixOf(program), "bin", "boot", "lib", "conf/logging")
	found.Folders, found.Path = lists.AppendNew(found.Folders, maven.Folders...), lists.AppendNew(found.Path, maven.Path...)
	found.Version += " " + maven.Version
	return found, err
}
