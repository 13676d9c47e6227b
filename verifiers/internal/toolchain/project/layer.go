package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Inputs is the part of the tree that a layer is built from. All of it counts in the layer's key.
type Inputs struct {
	*Checkout
	files []string
	// Added are files that the source does not have in this form.
	Added map[string][]byte
}

// Inputs starts with no files.
func (c *Checkout) Inputs() *Inputs { return &Inputs{Checkout: c, Added: map[string][]byte{}} }

// Include adds those of names that the source has.
func (in *Inputs) Include(names ...string) {
	in.files = append(in.files, lists.Filter(names, in.Has)...)
}

// Lockfile adds the file, even if git ignores it, and reports whether it binds: only a committed one must match its manifest.
func (in *Inputs) Lockfile(name string) (binding bool) {
	if in.Has(name) {
		in.Include(name)
		return true
	}
	if data, err := fs.ReadFile(in.FS, name); err == nil {
		in.Added[name] = data
	}
	return false
}

// Clone lets another layer start from the same files.
func (in *Inputs) Clone() *Inputs {
	return &Inputs{in.Checkout, slices.Clone(in.files), maps.Clone(in.Added)}
}

// Layer completes a layer with the inputs as its tree, and a key made of them and of its steps.
// What is in l.Key already, such as a revision, goes into the new one.
func (in *Inputs) Layer(l sandbox.Layer) sandbox.Layer {
	files := slices.Compact(slices.Sorted(slices.Values(in.files)))
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", l.Purpose, l.Key)
	for _, step := range l.Steps {
		fmt.Fprintf(hash, "%q %q %q %q", step.Args, step.Dir, step.Env, step.Path)
	}
	for _, name := range files {
		data, _ := fs.ReadFile(in.FS, name)
		fmt.Fprintf(hash, "%q %d %s", name, len(data), data)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Added)) {
		fmt.Fprintf(hash, "%q %d %s", name, len(in.Added[name]), in.Added[name])
	}
	l.Key = fmt.Sprintf("%x", hash.Sum(nil))
	l.Tree = sandbox.Tree{Root: in.Root, Files: files, Added: maps.Clone(in.Added)}
	return l
}

// OverWholeTree gives a layer all the source's files without keying it on them.
// That is sound only for a cache that finds its entries by content.
func (c *Checkout) OverWholeTree(l sandbox.Layer) sandbox.Layer {
	l.Tree.Files = c.Files
	return l
}

// Generation changes when the project's own compiled code is due for renewal.
func (c *Checkout) Generation() string { return cmp.Or(c.Revision, c.Root) }

// Step runs a shell script with the environment's variables. It stops at the first command that fails.
func (e Environment) Step(dir, script string, env ...string) sandbox.Step {
	return sandbox.Step{Args: []string{"sh", "-ec", script}, Dir: dir, Env: slices.Concat(e.Env, env), Path: e.Path}
}

// CachePath returns a path in the part of a container that layers keep.
func CachePath(names ...string) string { return path.Join(sandbox.CacheDir, path.Join(names...)) }

// OutsideError is the cause for a dependency whose path leaves the repository.
func OutsideError(manifest, reference string) error {
	return verdict.OutsideRepository.Because("%s depends on %s, which is outside the repository, so the sandbox cannot have it; run without --sandbox", manifest, reference)
}
