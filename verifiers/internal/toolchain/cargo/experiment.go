package cargo

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// testID takes a test's module from its file's place in the crate.
func testID(file, name string) string {
	module, name := "/"+strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"), strings.ReplaceAll(name, " > ", "::")
	_, inCrate, isSource := strings.Cut(module, "/src/")
	_, inTests, _ := strings.Cut(module, "/tests/")
	switch {
	case inCrate == "lib" || inCrate == "main" || !isSource && inTests != "" && !strings.Contains(inTests, "/"):
		return name
	case !isSource || strings.HasPrefix(inCrate, "bin/"):
		return ""
	}
	return strings.ReplaceAll(inCrate, "/", "::") + "::" + name
}

// isolate keeps the copy's build out of a shared folder, where cargo would take it for the checkout's.
func isolate(copied project.Source, _ []string) []string {
	if os.Getenv("CARGO_TARGET_DIR") == "" {
		return nil
	}
	return []string{"CARGO_TARGET_DIR=" + filepath.Join(copied.Root, "target")}
}
