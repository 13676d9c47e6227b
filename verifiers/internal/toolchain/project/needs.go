package project

import (
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Needs maps the folder of each manifest of a toolchain to the folders of the checkout that it depends on.
type Needs map[string][]string

// Home returns the folder of the manifest that dir belongs to, or "".
func (n Needs) Home(dir string) string {
	return lists.Find(Upward(dir), func(above string) bool { _, has := n[above]; return has })
}

// NeedsOf asks references for the paths that each manifest of one of the names refers to, from its own folder.
func (c *Checkout) NeedsOf(references func(dir string) []string, names ...string) Needs {
	needs := Needs{}
	for _, file := range c.Named(".", names...) {
		dir := path.Dir(file)
		if _, isRead := needs[dir]; isRead {
			continue
		}
		needs[dir] = nil
		for _, reference := range references(dir) {
			if name, inside := Resolve(dir, reference); inside {
				needs[dir] = append(needs[dir], name)
			}
		}
	}
	for dir := range needs {
		needs[dir] = slices.DeleteFunc(needs[dir], func(needed string) bool { return needs.Home(needed) == dir })
	}
	return needs
}
