package gradle

import (
	"regexp"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// needs follows included builds.
func needs(c *project.Checkout) project.Needs {
	names := []string{"settings.gradle", "settings.gradle.kts"}
	return c.NeedsOf(func(dir string) (references []string) {
		for _, match := range regexp.MustCompile(`(?m)^\s*includeBuild\W*?["']([^"']+)`).FindAllStringSubmatch(c.Text(c.First(dir, names...)), -1) {
			references = append(references, match[1])
		}
		return references
	}, names...)
}
