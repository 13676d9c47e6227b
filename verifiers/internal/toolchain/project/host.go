package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Host finds toolchains on this machine. It never takes one from the checkout.
type Host struct{ root string }

// Spec returns the image of the project's toolchain. The host-toolchain image also gets
// those of the other toolchains that the project's scripts run, if it has scripts.
func (s Site) Spec(scripts *Scripts) images.Spec {
	k := s.Kind(s.toolchain)
	return images.Spec{
		Reference: k.Image(s.Checkout, s.dir),
		Host: func(ctx context.Context) (images.HostToolchain, error) {
			found, err := k.Host(ctx, s.Checkout, s.dir)
			if err != nil || scripts == nil {
				return found, err
			}
			for _, other := range lists.Filter(s.Kinds, func(other Kind) bool { return other.Name != k.Name && scripts.Uses(other.Programs) }) {
				// One that is missing shows when the script runs, as a missing tool.
				if more, err := other.Host(ctx, s.Checkout, s.dir); err == nil {
					found.Folders = lists.AppendNew(found.Folders, more.Folders...)
					found.Path = lists.AppendNew(found.Path, more.Path...)
					found.Env = append(found.Env, more.Env...)
					found.Version += " " + more.Version
				}
			}
			return found, nil
		},
	}
}

// Program finds a program on PATH and resolves its symlinks, or returns "".
func (h Host) Program(name string) string { return hostpath.Resolved(h.lookPath(name)) }

// lookPath passes over whatever is in the checkout, such as an activated virtual environment.
func (h Host) lookPath(name string) string {
	for _, dir := range h.path() {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !h.Holds(program) {
			return program
		}
	}
	return ""
}

func (h Host) path() []string {
	return lists.Filter(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return filepath.IsAbs(dir) && !h.Holds(dir) })
}

// Holds reports whether a path of this machine is in the checkout.
func (h Host) Holds(name string) bool {
	return hostpath.Contains(h.root, name) || hostpath.Contains(hostpath.Resolved(h.root), hostpath.Resolved(name))
}

// Ask runs a version manager's shim, to learn what it stands for. It runs
// outside the checkout, so that none of the project's files has a say. env keeps the user's options out too.
func (h Host) Ask(ctx context.Context, env []string, name string, args ...string) (string, error) {
	// The link is not resolved: a shim may tell by its own name what is wanted.
	program := h.lookPath(name)
	if program == "" {
		return "", fmt.Errorf("%s is not installed on this machine", name)
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = string(filepath.Separator)
	cmd.Env = append(slices.Concat(os.Environ(), env), "PATH="+strings.Join(h.path(), string(filepath.ListSeparator)))
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("asking %s where it is installed: %w", program, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Installation describes a toolchain whose main program is program and whose
// files are the named parts of prefix. Naming parts leaves out the settings
// beside them, such as etc/npmrc and pip.conf, which can hold credentials.
func (h Host) Installation(program, prefix string, parts ...string) (images.HostToolchain, error) {
	info, err := os.Stat(program)
	if err != nil {
		return images.HostToolchain{}, err
	}
	found := images.HostToolchain{
		Path:    []string{filepath.Dir(program)},
		Version: fmt.Sprint(program, " ", info.Size(), " ", info.ModTime().Unix()),
	}
	if home, err := os.UserHomeDir(); err == nil && prefix != "/" && hostpath.Contains(hostpath.Resolved(prefix), hostpath.Resolved(home)) {
		return images.HostToolchain{}, fmt.Errorf("%s is installed straight in the home folder, which is never mounted; install it in a folder of its own", program)
	}
	for _, part := range parts {
		folder, err := filepath.EvalSymlinks(filepath.Join(prefix, part))
		if err != nil || IsSystemFolder(folder) {
			continue
		}
		if h.Holds(folder) || hostpath.Contains(folder, hostpath.Resolved(h.root)) {
			return images.HostToolchain{}, fmt.Errorf("%s shares a folder with the project, so it cannot be mounted; install it elsewhere", program)
		}
		found.Folders = lists.AppendNew(found.Folders, folder)
	}
	return found, nil
}

// IsSystemFolder reports whether the host-toolchain image has a path without a mount of its own.
func IsSystemFolder(folder string) bool {
	return slices.ContainsFunc([]string{"/usr", "/bin", "/lib", "/lib64"}, func(system string) bool { return hostpath.Contains(system, folder) })
}

// PrefixOf returns the folder above a program's bin, or "" for no program.
func PrefixOf(program string) string { return hostpath.InFolder(program, "..", "..") }

// HostText returns a file of this machine, or "". Its path is joined as by hostpath.InFolder.
func HostText(first string, rest ...string) string {
	data, _ := os.ReadFile(hostpath.InFolder(first, rest...))
	return string(textfile.Decode(data))
}

// UserPath returns the value of variable, or else a path in the home folder.
func UserPath(variable string, inHome ...string) string {
	return cmp.Or(os.Getenv(variable), hostpath.InHome(inHome...))
}

// Variable returns a setting of the user's that may also be spelt in upper case.
func Variable(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))) }

// Glob returns the paths of this machine that match a pattern below a folder, which may be unknown.
func Glob(folder string, pattern ...string) []string {
	if folder == "" {
		return nil
	}
	found, _ := doublestar.Glob(os.DirFS(folder), path.Join(pattern...))
	return lists.Map(found, func(name string) string { return filepath.Join(folder, name) })
}
