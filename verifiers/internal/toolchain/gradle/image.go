package gradle

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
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
	return cmp.Or(toolchain, jvm.Pinned(c, dir)), least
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
	toolchain, least := javaVersions(c, dir)
	gradle := gradleVersion(c, dir)
	compiler, err := jvm.Home(c, func(java int) bool {
		return java >= least && (java == toolchain || toolchain == 0 && gradleRunsOn(gradle, java))
	})
	home := compiler
	if toolchain != 0 && !gradleRunsOn(gradle, toolchain) {
		home, err = jvm.Home(c, func(java int) bool { return gradleRunsOn(gradle, java) })
	}
	if err != nil {
		return images.HostToolchain{}, err
	}
	found, err := jvm.Installation(c, home)
	if other, err := jvm.Installation(c, compiler); err == nil && compiler != home {
		// Gradle looks for toolchains in /usr/lib/jvm, and where this variable says.
		found.Env = append(found.Env, "SDKMAN_CANDIDATES_DIR="+filepath.Dir(filepath.Dir(compiler)))
		found.Folders, found.Version = lists.AppendNew(found.Folders, other.Folders...), found.Version+" "+other.Version
	}
	if toolchain != 0 {
		found.Mismatch = project.Mismatch("Java", strconv.Itoa(toolchain), jvm.Release(compiler))
	}
	return found, err
}
