package gradle

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

var javaSetting = words.Pattern(`(?m)^[^/\n]*?(?:(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*"?(\d+)|(?:sourceCompatibility|options\.release)\b[^\d\n]*(?:1[._])?(\d+))`)

// javas are the JDKs that a build needs. Gradle runs on one, and may compile and test with others.
type javas struct {
	gradle project.Version
	// toolchains are those that the build names, in rising order, and least is the oldest that could compile it without them.
	toolchains []int
	least      int
	// pinned is the one that the project wants Gradle itself to run on, or 0.
	pinned int
}

func javasOf(c *project.Checkout, dir string) javas {
	daemon := manifest.ReadProperties(c.Text(path.Join(dir, "gradle/gradle-daemon-jvm.properties")))["toolchainVersion"]
	j := javas{gradle: gradleVersion(c, dir), pinned: cmp.Or(project.ParseVersion(daemon).Major(), jvm.Pinned(c, dir))}
	for _, file := range (gradleProject{c.Site(kindName, dir)}).buildFiles() {
		if strings.Contains(path.Base(file), ".gradle") {
			for _, match := range javaSetting().FindAllStringSubmatch(c.Text(file), -1) {
				if named := project.ParseVersion(match[1]).Major(); named > 0 {
					j.toolchains = lists.AppendNew(j.toolchains, named)
				}
				j.least = max(j.least, project.ParseVersion(match[2]).Major())
			}
		}
	}
	slices.Sort(j.toolchains)
	return j
}

// runsGradle goes by Gradle's compatibility table.
func (j javas) runsGradle(java int) bool {
	since, known := map[int]project.Version{
		11: {5}, 12: {5, 4}, 13: {6}, 14: {6, 3}, 15: {6, 7}, 16: {7}, 17: {7, 3}, 18: {7, 5}, 19: {7, 6}, 20: {8, 3},
		21: {8, 5}, 22: {8, 8}, 23: {8, 10}, 24: {8, 14}, 25: {9, 1}, 26: {9, 4},
	}[java]
	switch {
	case java == 0 || java < 17 && j.gradle.AtLeast(9):
		return false
	case j.gradle == nil || java < 11:
		return true
	case !known:
		return j.gradle.AtLeast(9, 5)
	}
	return j.gradle.AtLeast(since...)
}

// runner returns the Java that Gradle runs on. Many plugins need 17, whatever the toolchain.
func (j javas) runner() int {
	candidates := []int{j.pinned}
	for _, java := range slices.Backward(j.toolchains) {
		candidates = append(candidates, max(java, 17))
	}
	if java := lists.Find(candidates, j.runsGradle); java != 0 {
		return java
	}
	usual := cmp.Or(lists.Find([]int{21, 17, 11}, j.runsGradle), 8)
	if len(j.toolchains) > 0 {
		return usual
	}
	return max(usual, j.least)
}

// others returns the toolchains that the runner is not.
func (j javas) others() []int {
	runner := j.runner()
	return lists.Filter(j.toolchains, func(java int) bool { return java != runner })
}

func temurin(java int) string {
	if slices.Contains([]int{8, 11, 17, 21, 25}, java) {
		return fmt.Sprintf("eclipse-temurin:%d-jdk-noble", java)
	}
	return fmt.Sprintf("eclipse-temurin:%d-jdk", java)
}
