package golang

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func pinnedGo(c *project.Checkout, dir string) project.Version {
	return project.ParseVersion(c.Pinned(dir, []string{".go-version"}, "golang", "go"))
}

// goVersion returns the newest Go that the module, its workspace or a version manager's file names.
func goVersion(c *project.Checkout, dir string) project.Version {
	named := []project.Version{pinnedGo(c, dir)}
	for _, file := range []string{c.Nearest(dir, "go.work"), c.First(dir, "go.mod")} {
		directives := manifest.ReadProperties(c.Text(file))
		named = append(named, project.ParseVersion(directives["go"]), project.ParseVersion(directives["toolchain"]))
	}
	return slices.MaxFunc(named, slices.Compare)
}

// image takes a go line for the floor that it is. Code that is newer than the line builds
// with this machine's Go, with which the work was done, so that one is preferred.
func image(c *project.Checkout, dir string) string {
	v := goVersion(c, dir)
	if pin := pinnedGo(c, dir); len(pin) < 2 || !v.AtLeast(1, 21) {
		if usual := usualGo(c); slices.Compare(usual, v.Cut(2)) > 0 {
			v = usual
		}
	}
	// The images never switch toolchains, so a copy of "1.26" that was pulled long ago may be too old for 1.26.3.
	if len(v) > 2 && v[2] == 0 {
		v = v.Cut(2)
	}
	return v.Image("golang", ">=1.25", "*")
}

// usualGo returns this machine's release if it has an image, and otherwise a current one.
func usualGo(c *project.Checkout) project.Version {
	release, _, _ := strings.Cut(project.HostText(project.PrefixOf(c.Host.Program("go")), "VERSION"), "\n")
	// A release candidate has two parts.
	if v := project.ParseVersion(release); len(v) == 3 && v.AtLeast(1, 21) {
		return v.Cut(2)
	}
	return project.Version{1, 26}
}

func host(ctx context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	root := project.PrefixOf(c.Host.Program("go"))
	if !hostpath.Exists(hostpath.InFolder(root, "pkg", "tool")) {
		var err error
		if root, err = c.Host.Ask(ctx, []string{"GOTOOLCHAIN=local", "GOFLAGS="}, "go", "env", "GOROOT"); err != nil {
			return images.HostToolchain{}, err
		}
	}
	// The go command keeps the newer toolchains that it has switched to among its modules.
	if needed := goVersion(c, dir); slices.Compare(project.ParseVersion(project.HostText(root, "VERSION")), needed) < 0 {
		name := fmt.Sprintf("toolchain@v0.0.1-go%s.linux-%s", append(needed, 0).Cut(3), runtime.GOARCH)
		if switched := hostpath.InFolder(goModuleCache(), "golang.org", name); hostpath.Exists(switched) {
			root = switched
		}
	}
	root = hostpath.Resolved(root)
	found, err := c.Host.Installation(filepath.Join(root, "bin", "go"), root, ".")
	// A go line is only a floor, which the go command enforces by itself.
	found.Mismatch = project.Mismatch("Go", pinnedGo(c, dir).Cut(2).String(), project.ParseVersion(project.HostText(root, "VERSION")))
	return found, err
}

func goModuleCache() string {
	first, _, _ := strings.Cut(goSetting("GOPATH"), string(filepath.ListSeparator))
	return cmp.Or(goSetting("GOMODCACHE"), hostpath.InFolder(first, "pkg", "mod"), project.UserPath("", "go", "pkg", "mod"))
}

// goSetting looks up a setting of the user's as `go env` does: in the environment, then in the file of `go env -w`.
func goSetting(name string) string {
	config, _ := os.UserConfigDir()
	written := project.HostText(cmp.Or(os.Getenv("GOENV"), hostpath.InFolder(config, "go", "env")))
	return cmp.Or(os.Getenv(name), manifest.ReadINI(written)[""][name])
}
