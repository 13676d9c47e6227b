package toolchain

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// inputs is the part of the tree that a layer is built from. All of it counts in the layer's key.
type inputs struct {
	c     *checkout
	files []string
	added map[string][]byte
}

func (c *checkout) inputs() *inputs { return &inputs{c: c, added: map[string][]byte{}} }

// include adds those of names that the source has.
func (in *inputs) include(names ...string) {
	for _, name := range names {
		if in.c.has(name) {
			in.files = append(in.files, name)
		}
	}
}

// lockfile adds the file, even if git ignores it, and reports whether it binds: only a committed one must match its manifest.
func (in *inputs) lockfile(name string) (binding bool) {
	if in.c.has(name) {
		in.include(name)
		return true
	}
	if data, err := fs.ReadFile(in.c.FS, name); err == nil {
		in.added[name] = data
	}
	return false
}

func (in *inputs) clone() *inputs {
	return &inputs{in.c, slices.Clone(in.files), maps.Clone(in.added)}
}

// layer completes a layer with the inputs as its tree, and a key made of them and of its steps.
// What is in l.Key already, such as a revision, goes into the new one.
func (in *inputs) layer(l sandbox.Layer) sandbox.Layer {
	files := slices.Compact(slices.Sorted(slices.Values(in.files)))
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", l.Purpose, l.Key)
	for _, step := range l.Steps {
		fmt.Fprintf(hash, "%q %q %q %q", step.Args, step.Dir, step.Env, step.Path)
	}
	for _, name := range files {
		data, _ := fs.ReadFile(in.c.FS, name)
		fmt.Fprintf(hash, "%q %d %s", name, len(data), data)
	}
	for _, name := range slices.Sorted(maps.Keys(in.added)) {
		fmt.Fprintf(hash, "%q %d %s", name, len(in.added[name]), in.added[name])
	}
	l.Key = fmt.Sprintf("%x", hash.Sum(nil))
	l.Tree = sandbox.Tree{Root: in.c.Root, Files: files, Added: maps.Clone(in.added)}
	return l
}

// overWholeTree gives a layer all the source's files without keying it on them.
// That is sound only for a cache that finds its entries by content.
func (c *checkout) overWholeTree(l sandbox.Layer) sandbox.Layer {
	l.Tree.Files = c.Files
	return l
}

// generation changes when the project's own compiled code is due for renewal.
func (c *checkout) generation() string {
	if c.Revision != "" {
		return c.Revision
	}
	return c.Root
}

// step runs a shell script with the environment's variables. It stops at the first command that fails.
func (e Environment) step(dir, script string, env ...string) sandbox.Step {
	return sandbox.Step{Args: []string{"sh", "-ec", script}, Dir: dir, Env: slices.Concat(e.Env, env), Path: e.Path}
}

func cachePath(names ...string) string { return path.Join(sandbox.CacheDir, path.Join(names...)) }

func outsideError(manifest, reference string) error {
	return verdict.OutsideRepository.Because("%s depends on %s, which is outside the repository, so the sandbox cannot have it; run without --sandbox", manifest, reference)
}
