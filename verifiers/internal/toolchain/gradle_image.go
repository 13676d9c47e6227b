package toolchain

import (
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
)

// javaVersions returns the JDK that the build names as its toolchain, and the oldest that could compile it. Either may be 0.
func (c *checkout) javaVersions(dir string) (toolchain, least int) {
	pattern := regexp.MustCompile(`(?m)^[^/\n]*?(?:(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*"?(\d+)|(?:sourceCompatibility|options\.release)\b[^\d\n]*(?:1[._])?(\d+))`)
	for _, file := range (gradleProject{site{c, dir}}).buildFiles() {
		if strings.Contains(path.Base(file), ".gradle") {
			for _, match := range pattern.FindAllStringSubmatch(c.text(file), -1) {
				if n := parseVersion(match[1] + match[2])[0]; match[1] != "" {
					toolchain = max(toolchain, n)
				} else {
					least = max(least, n)
				}
			}
		}
	}
	if pin := parseVersion(strings.TrimPrefix(c.pinned(dir, []string{".java-version"}, "java"), "1.")); toolchain == 0 && pin != nil {
		toolchain = pin[0]
	}
	return toolchain, least
}

// gradleRunsOn reports whether a Gradle starts on a Java. A build may well compile with one that it does not.
func gradleRunsOn(gradle version, java int) bool {
	switch {
	case gradle == nil:
		return true
	case java < 17:
		return !gradle.atLeast(9)
	case java < 21:
		return gradle.atLeast(7, 3)
	case java < 25:
		return gradle.atLeast(8, 5)
	}
	return gradle.atLeast(9, 1)
}

func javaImage(c *checkout, dir string) string {
	java, least := c.javaVersions(dir)
	if gradle := c.gradleVersion(dir); java == 0 || !gradleRunsOn(gradle, java) {
		longTerm := filter([]int{21, 17, 11}, func(release int) bool { return gradleRunsOn(gradle, release) })
		java = max(least, longTerm[0])
	}
	if slices.Contains([]int{8, 11, 17, 21, 25}, java) {
		return fmt.Sprintf("eclipse-temurin:%d-jdk-noble", java)
	}
	return fmt.Sprintf("eclipse-temurin:%d-jdk", java)
}

func hostJava(_ context.Context, c *checkout, dir string) (images.HostToolchain, error) {
	program, err := c.hostProgram("javac", "java")
	homes := []string{os.Getenv("JAVA_HOME")}
	if err == nil {
		homes = append(homes, prefixOf(program))
	}
	for _, folder := range []string{"/usr/lib/jvm", inFolder(userPath("SDKMAN_DIR", ".sdkman"), "candidates", "java")} {
		others, _ := filepath.Glob(inFolder(folder, "*"))
		homes = append(homes, others...)
	}
	homes = filter(homes, func(home string) bool {
		return filepath.IsAbs(home) && exists(filepath.Join(home, "release")) && !c.holds(home)
	})
	if len(homes) == 0 {
		return images.HostToolchain{}, fmt.Errorf("no JDK is installed on this machine")
	}
	toolchain, least := c.javaVersions(dir)
	first := func(fits func(java int) bool) string {
		return realPath(homes[max(0, slices.IndexFunc(homes, func(home string) bool {
			v := installedJava(home)
			return len(v) > 0 && fits(v[0])
		}))])
	}
	gradle := c.gradleVersion(dir)
	compiler := first(func(java int) bool {
		return java >= least && (java == toolchain || toolchain == 0 && gradleRunsOn(gradle, java))
	})
	home := compiler
	if toolchain != 0 && !gradleRunsOn(gradle, toolchain) {
		home = first(func(java int) bool { return gradleRunsOn(gradle, java) })
	}
	found, err := c.installation(filepath.Join(home, "bin", "java"), home, ".")
	if err != nil {
		return found, err
	}
	found.Env = []string{"JAVA_HOME=" + home}
	if other, err := c.installation(filepath.Join(compiler, "bin", "java"), compiler, "."); err == nil && compiler != home {
		// Gradle looks for toolchains in /usr/lib/jvm, and where this variable says.
		found.Env = append(found.Env, "SDKMAN_CANDIDATES_DIR="+filepath.Dir(filepath.Dir(compiler)))
		found.Folders, found.Version = appendNew(found.Folders, other.Folders...), found.Version+" "+other.Version
	}
	if toolchain != 0 {
		found.Mismatch = mismatch("Java", strconv.Itoa(toolchain), installedJava(compiler))
	}
	for _, jdk := range []string{home, compiler} {
		// Distributions move the JDK's settings to /etc, and it does not start without them.
		if security := realPath(filepath.Join(jdk, "conf", "security", "java.security")); strings.HasPrefix(security, "/etc/java") {
			found.Folders = appendNew(found.Folders, filepath.Join("/etc", strings.Split(security, "/")[2]))
		}
	}
	return found, nil
}

func installedJava(home string) version {
	release := parseProperties(hostText(filepath.Join(home, "release")))["JAVA_VERSION"]
	return parseVersion(strings.TrimPrefix(release, `"1.`))
}
