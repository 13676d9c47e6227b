package toolchain

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// kind is one toolchain.
type kind struct {
	name string
	// owns lists the extensions and the whole names of the files that are this toolchain's business.
	owns []string
	// programs are the commands that only this toolchain provides.
	programs []string
	// find returns the projects that run the code of a manifest in dir. For a
	// workspace's member that is the workspace, whose folder is further up.
	find func(c *checkout, dir string) []project
	// image returns the official image for the version that is declared at or above dir.
	image func(c *checkout, dir string) string
	// host locates the toolchain on this machine.
	host func(ctx context.Context, c *checkout, dir string) (images.HostToolchain, error)
}

// kinds lists the toolchains. Where several share a folder, the earlier wins.
func kinds() []kind {
	return []kind{nodeKind(), goKind(), cargoKind(), pythonKind(), gradleKind(), makeKind()}
}

type project interface {
	Project
	// hasSuite is false for a manifest that is only tooling. A broken one may have a suite.
	hasSuite() bool
}

// ownerOf names the toolchain whose business file is, or "".
func (c *checkout) ownerOf(file string) string {
	for _, k := range c.kinds {
		if slices.Contains(k.owns, path.Ext(file)) || slices.Contains(k.owns, path.Base(file)) {
			return k.name
		}
	}
	return ""
}

// site is what every project has: a folder in a checkout.
type site struct {
	c   *checkout
	dir string
}

func (s site) Dir() string { return s.dir }

// file returns the path, from the root, of a name in the project's folder.
func (s site) file(name string) string { return path.Join(s.dir, name) }

func brokenManifest(name string, err error) error {
	return verdict.BrokenManifest.Because("%s cannot be read (%v); fix it and run again", name, err)
}

func isNoCommand(err error) bool {
	cause, ok := errors.AsType[*verdict.Cause](err)
	return ok && cause.Code == verdict.NoCommand
}
