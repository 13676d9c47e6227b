package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// spec returns the image of toolchain k. The host-toolchain image also gets
// those of the other toolchains that the project's scripts run, if it has scripts.
func (s site) spec(k kind, scripts *scriptReader) images.Spec {
	return images.Spec{
		Reference: k.image(s.c, s.dir),
		Host: func(ctx context.Context) (images.HostToolchain, error) {
			found, err := k.host(ctx, s.c, s.dir)
			if err != nil || scripts == nil {
				return found, err
			}
			for _, other := range s.c.kinds {
				if other.name == k.name || !scripts.uses(other) {
					continue
				}
				// One that is missing shows when the script runs, as a missing tool.
				if more, err := other.host(ctx, s.c, s.dir); err == nil {
					found.Folders = appendNew(found.Folders, more.Folders...)
					found.Path = appendNew(found.Path, more.Path...)
					found.Env = append(found.Env, more.Env...)
					found.Version += " " + more.Version
				}
			}
			return found, nil
		},
	}
}

// hostProgram finds a program on PATH and resolves its symlinks. It passes over
// whatever is in the checkout, such as an activated virtual environment.
func (c *checkout) hostProgram(names ...string) (string, error) {
	for _, name := range names {
		for _, dir := range c.hostPath() {
			found, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			if found, err = filepath.EvalSymlinks(found); err == nil && !c.holds(found) {
				return found, nil
			}
		}
	}
	return "", fmt.Errorf("%s is not installed on this machine", names[0])
}

func (c *checkout) hostPath() []string {
	return filter(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return filepath.IsAbs(dir) && !c.holds(dir) })
}

// holds reports whether a path of this machine is in the checkout.
func (c *checkout) holds(name string) bool {
	return contains(c.Root, name) || contains(realPath(c.Root), realPath(name))
}

func contains(folder, name string) bool {
	rel, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(rel)
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// ask runs a version manager's shim, to learn what it stands for. It runs
// outside the checkout, so that none of the project's files has a say.
func (c *checkout) ask(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, dir := range c.hostPath() {
		// The link is not resolved: a shim may tell by its own name what is wanted.
		program, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil || c.holds(program) {
			continue
		}
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir = string(filepath.Separator)
		cmd.Env = append(os.Environ(), "PATH="+strings.Join(c.hostPath(), string(filepath.ListSeparator)),
			"NODE_OPTIONS=", "GOTOOLCHAIN=local", "GOFLAGS=", "RUSTUP_AUTO_INSTALL=0", "JAVA_TOOL_OPTIONS=")
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("asking %s where it is installed: %w", program, err)
		}
		return strings.TrimSpace(string(out)), nil
	}
	return "", fmt.Errorf("%s is not installed on this machine", name)
}

// installation describes a toolchain whose main program is program and whose
// files are the named parts of prefix. Naming parts leaves out the settings
// beside them, such as etc/npmrc and pip.conf, which can hold credentials.
func (c *checkout) installation(program, prefix string, parts ...string) (images.HostToolchain, error) {
	info, err := os.Stat(program)
	if err != nil {
		return images.HostToolchain{}, err
	}
	found := images.HostToolchain{
		Path:    []string{filepath.Dir(program)},
		Version: fmt.Sprint(program, " ", info.Size(), " ", info.ModTime().Unix()),
	}
	if home, err := os.UserHomeDir(); err == nil && prefix != "/" && contains(realPath(prefix), realPath(home)) {
		return images.HostToolchain{}, fmt.Errorf("%s is installed straight in the home folder, which is never mounted; install it in a folder of its own", program)
	}
	for _, part := range parts {
		folder, err := filepath.EvalSymlinks(filepath.Join(prefix, part))
		if err != nil || isSystemFolder(folder) {
			continue
		}
		if c.holds(folder) || contains(folder, realPath(c.Root)) {
			return images.HostToolchain{}, fmt.Errorf("%s shares a folder with the project, so it cannot be mounted; install it elsewhere", program)
		}
		found.Folders = appendNew(found.Folders, folder)
	}
	return found, nil
}

func isSystemFolder(folder string) bool {
	return slices.ContainsFunc([]string{"/usr", "/bin", "/lib", "/lib64"}, func(system string) bool { return contains(system, folder) })
}

// prefixOf returns the folder above a program's bin.
func prefixOf(program string) string { return filepath.Dir(filepath.Dir(program)) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// hostText returns a file of this machine, or "".
func hostText(name string) string {
	data, _ := os.ReadFile(name)
	return string(textfile.Decode(data))
}

// userPath returns the value of variable, or else a path in the home folder.
func userPath(variable string, inHome ...string) string {
	if value := os.Getenv(variable); value != "" {
		return value
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(append([]string{home}, inHome...)...)
}

// inFolder joins names to a folder that may be unknown, and never gives a relative path for one.
func inFolder(folder string, names ...string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(append([]string{folder}, names...)...)
}
