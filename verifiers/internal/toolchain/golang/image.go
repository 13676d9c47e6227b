package golang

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
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func pinnedGo(c *project.Checkout, dir string) project.Version {
	return project.ParseVersion(c.Pinned(dir, []string{".go-version"}, "golang", "go"))
}

// goVersion returns the newest Go that the module, its workspace or a version manager's file names.
func goVersion(c *project.Checkout, dir string) project.Version {
	newest := pinnedGo(c, dir)
	for _, file := range []string{c.Nearest(dir, "go.work"), c.First(dir, "go.mod")} {
		for line := range strings.Lines(c.Text(path.Clean(file))) {
			if fields := strings.Fields(line); len(fields) > 1 && (fields[0] == "go" || fields[0] == "toolchain") {
				if v := project.ParseVersion(fields[1]); slices.Compare(v, newest) > 0 {
					newest = v
				}
			}
		}
	}
	return newest
}

func image(c *project.Checkout, dir string) string {
	v := goVersion(c, dir)
	// Before 1.21 the go line set the language's version only, not the toolchain's.
	if len(v) < 2 || !v.AtLeast(1, 21) {
		v = project.Version{1, 26}
	}
	// The images never switch toolchains, so a copy of "1.26" that was pulled long ago may be too old for 1.26.3.
	if len(v) > 2 && v[2] == 0 {
		v = v.Cut(2)
	}
	if v.AtLeast(1, 25) {
		return fmt.Sprintf("golang:%s-trixie", v)
	}
	return fmt.Sprintf("golang:%s-bookworm", v)
}

func host(ctx context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	program, err := c.Host.Program("go")
	root := project.PrefixOf(program)
	if err == nil && !project.Exists(filepath.Join(root, "pkg", "tool")) {
		root, err = c.Host.Ask(ctx, []string{"GOTOOLCHAIN=local", "GOFLAGS="}, "go", "env", "GOROOT")
	}
	if err != nil {
		return images.HostToolchain{}, err
	}
	// The go command keeps the newer toolchains that it has switched to among its modules.
	if needed := goVersion(c, dir); slices.Compare(project.ParseVersion(project.HostText(filepath.Join(root, "VERSION"))), needed) < 0 {
		name := fmt.Sprintf("toolchain@v0.0.1-go%s.linux-%s", append(needed, 0).Cut(3), runtime.GOARCH)
		if switched := project.InFolder(goModuleCache(), "golang.org", name); project.Exists(switched) {
			root = switched
		}
	}
	root = project.RealPath(root)
	found, err := c.Host.Installation(filepath.Join(root, "bin", "go"), root, ".")
	// A go line is only a floor, which the go command enforces by itself.
	found.Mismatch = project.Mismatch("Go", pinnedGo(c, dir).Cut(2).String(), project.ParseVersion(project.HostText(filepath.Join(root, "VERSION"))))
	return found, err
}

func goModuleCache() string {
	setting := goSettings()
	if cache := setting("GOMODCACHE"); cache != "" {
		return cache
	}
	if paths := filepath.SplitList(setting("GOPATH")); len(paths) > 0 {
		return project.InFolder(paths[0], "pkg", "mod")
	}
	return project.UserPath("", "go", "pkg", "mod")
}

// goSettings looks up the user's settings as `go env` does: in the environment, then in the file of `go env -w`.
func goSettings() func(name string) string {
	file := os.Getenv("GOENV")
	if file == "" {
		config, _ := os.UserConfigDir()
		file = project.InFolder(config, "go", "env")
	}
	written := project.HostText(file)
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
