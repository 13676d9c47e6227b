package toolchain

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
)

func (c *checkout) pinnedGo(dir string) version {
	return parseVersion(c.pinned(dir, []string{".go-version"}, "golang", "go"))
}

// goVersion returns the newest Go that the module, its workspace or a version manager's file names.
func (c *checkout) goVersion(dir string) version {
	newest := c.pinnedGo(dir)
	for _, file := range []string{c.nearest(dir, "go.work"), c.first(dir, "go.mod")} {
		for line := range strings.Lines(c.text(path.Clean(file))) {
			if fields := strings.Fields(line); len(fields) > 1 && (fields[0] == "go" || fields[0] == "toolchain") {
				if v := parseVersion(fields[1]); slices.Compare(v, newest) > 0 {
					newest = v
				}
			}
		}
	}
	return newest
}

func goImage(c *checkout, dir string) string {
	v := c.goVersion(dir)
	// Before 1.21 the go line set the language's version only, not the toolchain's.
	if len(v) < 2 || !v.atLeast(1, 21) {
		v = version{1, 26}
	}
	// The images never switch toolchains, so a copy of "1.26" that was pulled long ago may be too old for 1.26.3.
	if len(v) > 2 && v[2] == 0 {
		v = v.cut(2)
	}
	if v.atLeast(1, 25) {
		return fmt.Sprintf("golang:%s-trixie", v)
	}
	return fmt.Sprintf("golang:%s-bookworm", v)
}

func hostGo(ctx context.Context, c *checkout, dir string) (images.HostToolchain, error) {
	program, err := c.hostProgram("go")
	root := prefixOf(program)
	if err == nil && !exists(filepath.Join(root, "pkg", "tool")) {
		root, err = c.ask(ctx, "go", "env", "GOROOT")
	}
	if err != nil {
		return images.HostToolchain{}, err
	}
	// The go command keeps the newer toolchains that it has switched to among its modules.
	if needed := c.goVersion(dir); slices.Compare(parseVersion(hostText(filepath.Join(root, "VERSION"))), needed) < 0 {
		name := fmt.Sprintf("toolchain@v0.0.1-go%s.linux-%s", append(needed, 0).cut(3), runtime.GOARCH)
		if switched := inFolder(goModuleCache(), "golang.org", name); exists(switched) {
			root = switched
		}
	}
	root = realPath(root)
	found, err := c.installation(filepath.Join(root, "bin", "go"), root, ".")
	// A go line is only a floor, which the go command enforces by itself.
	found.Mismatch = mismatch("Go", c.pinnedGo(dir).cut(2).String(), parseVersion(hostText(filepath.Join(root, "VERSION"))))
	return found, err
}

func goModuleCache() string {
	setting := goSettings()
	if cache := setting("GOMODCACHE"); cache != "" {
		return cache
	}
	if paths := filepath.SplitList(setting("GOPATH")); len(paths) > 0 {
		return inFolder(paths[0], "pkg", "mod")
	}
	return userPath("", "go", "pkg", "mod")
}

// goSettings looks up the user's settings as `go env` does: in the environment, then in the file of `go env -w`.
func goSettings() func(name string) string {
	file := os.Getenv("GOENV")
	if file == "" {
		config, _ := os.UserConfigDir()
		file = inFolder(config, "go", "env")
	}
	written := hostText(file)
	return func(name string) string {
		value := os.Getenv(name)
		for line := range strings.Lines(written) {
			if rest, ok := strings.CutPrefix(line, name+"="); ok && value == "" {
				value = strings.TrimSpace(rest)
			}
		}
		return value
	}
}
