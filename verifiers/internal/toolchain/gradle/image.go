package gradle

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// javaVersions returns the JDK that the build names as its toolchain, and the oldest that could compile it. Either may be 0.
func javaVersions(c *project.Checkout, dir string) (toolchain, least int) {
	pattern := regexp.MustCompile(`(?m)^[^/\n]*?(?:(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*"?(\d+)|(?:sourceCompatibility|options\.release)\b[^\d\n]*(?:1[._])?(\d+))`)
	for _, file := range (gradleProject{c.Site(kindName, dir)}).buildFiles() {
		if strings.Contains(path.Base(file), ".gradle") {
			for _, match := range pattern.FindAllStringSubmatch(c.Text(file), -1) {
				toolchain, least = max(toolchain, project.ParseVersion(match[1]).Major()), max(least, project.ParseVersion(match[2]).Major())
			}
		}
	}
	pin := project.ParseVersion(strings.TrimPrefix(c.Pinned(dir, []string{".java-version"}, "java"), "1."))
	return cmp.Or(toolchain, pin.Major()), least
}

// gradleRunsOn reports whether a Gradle starts on a Java. A build may well compile with one that it does not.
func gradleRunsOn(gradle project.Version, java int) bool {
	switch {
	case gradle == nil:
		return true
	case java < 17:
		return !gradle.AtLeast(9)
	case java < 21:
		return gradle.AtLeast(7, 3)
	case java < 25:
		return gradle.AtLeast(8, 5)
	}
	return gradle.AtLeast(9, 1)
}

func image(c *project.Checkout, dir string) string {
	java, least := javaVersions(c, dir)
	if gradle := gradleVersion(c, dir); java == 0 || !gradleRunsOn(gradle, java) {
		java = max(least, lists.Find([]int{21, 17, 11}, func(release int) bool { return gradleRunsOn(gradle, release) }))
	}
	if slices.Contains([]int{8, 11, 17, 21, 25}, java) {
		return fmt.Sprintf("eclipse-temurin:%d-jdk-noble", java)
	}
	return fmt.Sprintf("eclipse-temurin:%d-jdk", java)
}

func host(_ context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	onPath := project.PrefixOf(cmp.Or(c.Host.Program("javac"), c.Host.Program("java")))
	homes := slices.Concat([]string{os.Getenv("JAVA_HOME"), onPath},
		project.Glob("/usr/lib/jvm", "*"), project.Glob(project.UserPath("SDKMAN_DIR", ".sdkman"), "candidates", "java", "*"))
	homes = lists.Filter(homes, func(home string) bool {
		return filepath.IsAbs(home) && hostpath.Exists(filepath.Join(home, "release")) && !c.Host.Holds(home)
	})
	if len(homes) == 0 {
		return images.HostToolchain{}, fmt.Errorf("no JDK is installed on this machine")
	}
	toolchain, least := javaVersions(c, dir)
	first := func(fits func(java int) bool) string {
		fitting := lists.Find(homes, func(home string) bool { return installedJava(home) != nil && fits(installedJava(home).Major()) })
		return hostpath.Resolved(cmp.Or(fitting, homes[0]))
	}
	gradle := gradleVersion(c, dir)
	compiler := first(func(java int) bool {
		return java >= least && (java == toolchain || toolchain == 0 && gradleRunsOn(gradle, java))
	})
	home := compiler
	if toolchain != 0 && !gradleRunsOn(gradle, toolchain) {
		home = first(func(java int) bool { return gradleRunsOn(gradle, java) })
	}
	found, err := c.Host.Installation(filepath.Join(home, "bin", "java"), home, ".")
	if err != nil {
		return found, err
	}
	found.Env = []string{"JAVA_HOME=" + home}
	if other, err := c.Host.Installation(filepath.Join(compiler, "bin", "java"), compiler, "."); err == nil && compiler != home {
		// Gradle looks for toolchains in /usr/lib/jvm, and where this variable says.
		found.Env = append(found.Env, "SDKMAN_CANDIDATES_DIR="+filepath.Dir(filepath.Dir(compiler)))
		found.Folders, found.Version = lists.AppendNew(found.Folders, other.Folders...), found.Version+" "+other.Version
	}
	if toolchain != 0 {
		found.Mismatch = project.Mismatch("Java", strconv.Itoa(toolchain), installedJava(compiler))
	}
	for _, jdk := range []string{home, compiler} {
		// Distributions move the JDK's settings to /etc, and it does not start without them.
		if security := hostpath.Resolved(filepath.Join(jdk, "conf", "security", "java.security")); strings.HasPrefix(security, "/etc/java") {
			found.Folders = lists.AppendNew(found.Folders, filepath.Join("/etc", strings.Split(security, "/")[2]))
		}
	}
	return found, nil
}

func installedJava(home string) project.Version {
	release := manifest.ReadProperties(project.HostText(home, "release"))["JAVA_VERSION"]
	return project.ParseVersion(strings.TrimPrefix(release, `"1.`))
}
