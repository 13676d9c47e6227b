// Package filetree writes out a project that is given as a map of slash-separated paths to content.
package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write creates or replaces the files under dir. The paths are trusted.
func Write[Content string | []byte](dir string, files map[string]Content) error {
	for name, content := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), Mode(string(content))); err != nil {
			return err
		}
	}
	return nil
}

// Mode makes a file that starts with "#!" executable.
func Mode(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}
