package project

import (
	"cmp"
	"embed"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Checkout answers questions about a Source's files without walking the disk.
type Checkout struct {
	Source
	*Toolchains
	Host Host
	memo sync.Map
}

// NewCheckout reads nothing yet.
func NewCheckout(src Source, toolchains *Toolchains) *Checkout {
	if src.Installed == nil {
		src.Installed = src.FS
	}
	return &Checkout{Source: src, Toolchains: toolchains, Host: Host{src.Root}}
}

// Empty returns a checkout with no files, in which a shell line stands for itself.
func Empty(toolchains *Toolchains) *Checkout { return NewCheckout(Source{FS: embed.FS{}}, toolchains) }

// Remember computes the answer for key once in a checkout.
func Remember[T any](c *Checkout, key string, compute func() T) T {
	known, ok := c.memo.Load(key)
	if !ok {
		known, _ = c.memo.LoadOrStore(key, compute())
	}
	return known.(T)
}

// Owner names the toolchain whose business file is, or "". Of several that share a language, it is the one with the nearest project.
func (c *Checkout) Owner(file string) string {
	var owners []*Kind
	for i := range c.Kinds {
		if owns := c.Kinds[i].Owns; slices.Contains(owns, path.Ext(file)) || slices.Contains(owns, path.Base(file)) {
			owners = append(owners, &c.Kinds[i])
		}
	}
	if len(owners) == 0 {
		return ""
	} else if len(owners) > 1 {
		for _, dir := range Upward(path.Dir(file)) {
			if near := lists.Find(owners, func(k *Kind) bool { return k.Find(c, dir) != nil }); near != nil {
				return near.Name
			}
		}
	}
	return owners[0].Name
}

// Lists reports whether name is one of the source's files, and so enters a container.
func (c *Checkout) Lists(name string) bool {
	_, found := slices.BinarySearch(c.Files, name)
	return found
}

// Has also requires that the work did not delete the file.
func (c *Checkout) Has(name string) bool { return c.Lists(name) && c.OnDisk(name) }

// OnDisk sees ignored files too.
func (c *Checkout) OnDisk(name string) bool {
	_, err := fs.Stat(c.FS, name)
	return err == nil
}

// First returns the path of the first of names that dir has, or "".
func (c *Checkout) First(dir string, names ...string) string {
	return lists.Find(In(dir, names...), c.Has)
}

// Nearest is First for dir and then each folder above it.
func (c *Checkout) Nearest(dir string, names ...string) string {
	return cmp.Or(lists.Map(Upward(dir), func(above string) string { return c.First(above, names...) })...)
}

// Under returns the files below dir. The caller must not change them.
func (c *Checkout) Under(dir string) []string {
	if dir == "." {
		return c.Files
	}
	start, end := sort.SearchStrings(c.Files, dir+"/"), sort.SearchStrings(c.Files, dir+string('/'+1))
	return c.Files[start:end:end]
}

// Named returns the files below dir that have one of names.
func (c *Checkout) Named(dir string, names ...string) []string {
	return lists.Filter(c.Under(dir), func(file string) bool { return slices.Contains(names, path.Base(file)) && c.OnDisk(file) })
}

// Text returns "" for a file that cannot be read.
func (c *Checkout) Text(name string) string {
	data, _ := textfile.Read(c.FS, name)
	return string(data)
}

// Absolute returns name's path on this machine.
func (c *Checkout) Absolute(name string) string {
	return filepath.Join(c.Root, filepath.FromSlash(name))
}

// Located returns the path at which a step finds a file of the tree.
func (c *Checkout) Located(name string, sandboxed bool) string {
	if sandboxed {
		return path.Join(sandbox.WorkDir, name)
	}
	return c.Absolute(name)
}
