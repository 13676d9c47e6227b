// Package filetree writes out a project's files, and tells when they change, by their slash-separated paths.
package filetree

import (
	"errors"
	"io"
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

// Copy writes one file inside root, with the folders above it. flag is os.O_TRUNC to replace a file, or os.O_EXCL not to.
func Copy(root *os.Root, name string, flag int, mode fs.FileMode, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Mode makes a file that starts with "#!" executable.
func Mode(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}
