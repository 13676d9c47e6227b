// Package hostpath resolves and compares the paths of this machine.
package hostpath

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Exists follows a link.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir follows a link.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// OnPath reports whether this machine has a program.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Same sees through symlinks and, where the file system does, letter case.
func Same(a, b string) bool {
	if filepath.Clean(a) == filepath.Clean(b) {
		return true
	}
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Contains reports whether path is folder or lies in it, going by their spelling alone.
func Contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Ancestry returns path and every folder above it, nearest first.
func Ancestry(path string) []string {
	folders := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		folders = append(folders, parent)
	}
	return folders
}

// Absolute is filepath.Abs, or path if that fails.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// Resolved is filepath.EvalSymlinks, or path if that is "" or cannot be resolved.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

// Real is absolute and free of links. It fails for a path that does not exist.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// InFolder joins names to a folder that may be unknown, and never gives a relative path for one.
func InFolder(folder string, names ...string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(append([]string{folder}, names...)...)
}

// InHome returns a place in the user's home, or "" if there is no home.
func InHome(names ...string) string {
	home, _ := os.UserHomeDir()
	return InFolder(home, names...)
}
