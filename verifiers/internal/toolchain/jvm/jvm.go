// Package jvm is what the toolchains that run on Java share: finding a JDK, and letting it reach a registry.
package jvm

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// ShortLived spares a JVM the optimising compiler. In a container each starts cold, and is gone before that pays off.
const ShortLived = "-XX:TieredStopAtLevel=1"

// Pinned returns the Java that a version manager's file at or above dir names, or 0.
func Pinned(c *project.Checkout, dir string) int {
	return project.ParseVersion(strings.TrimPrefix(c.Pinned(dir, []string{".java-version"}, "java"), "1.")).Major()
}

// Home returns the first JDK of this machine whose release fits, or else the one in use.
func Home(c *project.Checkout, fits func(java int) bool) (string, error) {
	onPath := project.PrefixOf(cmp.Or(c.Host.Program("javac"), c.Host.Program("java")))
	homes := slices.Concat([]string{os.Getenv("JAVA_HOME"), onPath},
		project.Glob("/usr/lib/jvm", "*"), project.Glob(project.UserPath("SDKMAN_DIR", ".sdkman"), "candidates", "java", "*"))
	homes = lists.Filter(homes, func(home string) bool {
		return filepath.IsAbs(home) && hostpath.Exists(filepath.Join(home, "release")) && !c.Host.Holds(home)
	})
	if len(homes) == 0 {
		return "", errors.New("no JDK is installed on this machine")
	}
	fitting := lists.Find(homes, func(home string) bool { return Release(home) != nil && fits(Release(home).Major()) })
	return hostpath.Resolved(cmp.Or(fitting, homes[0])), nil
}

// Release returns the version of the JDK in home.
func Release(home string) project.Version {
	release := manifest.ReadProperties(project.HostText(home, "release"))["JAVA_VERSION"]
	return project.ParseVersion(strings.TrimPrefix(release, `"1.`))
}

// Installation describes the JDK in home for the host-toolchain image.
func Installation(c *project.Checkout, home string) (images.HostToolchain, error) {
	found, err := c.Host.Installation(filepath.Join(home, "bin", "java"), home, ".")
	found.Env = []string{"JAVA_HOME=" + home}
	// Distributions move the JDK's settings to /etc, and it does not start without them.
	if security := hostpath.Resolved(filepath.Join(home, "conf", "security", "java.security")); strings.HasPrefix(security, "/etc/java") {
		found.Folders = lists.AppendNew(found.Folders, filepath.Join("/etc", strings.Split(security, "/")[2]))
	}
	return found, err
}
