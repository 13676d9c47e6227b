package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
)

// keptTrees is how many lists of a layer's files stay on disk.
const keptTrees = 30

// Tests lower these.
var (
	// worthALayer is how many files a run must be spared. Fewer are copied in a fraction of a second.
	worthALayer = 1000
	// settling is how long a file must have been left alone. Where the disk's clock is coarse, a second edit could else get the same stamp.
	settling = 2 * time.Second
)

// treeLayer is a layer that holds a tree's files as they once were, so that a run sends only those that differ.
type treeLayer struct {
	Key   string
	Files map[string]filetree.Stamp
}

// layTree puts the files of a large tree on the stack, and returns the rest of the tree.
// The layer only saves time: where it cannot be had, the whole tree is sent.
func (e *Engine) layTree(ctx context.Context, s *stack, tree Tree) Tree {
	if len(tree.Lasting) < worthALayer {
		return tree
	}
	now := lastingFiles(tree, s.kept)
	record := filepath.Join(e.treesDir(), hash(s.top, tree.Root))
	layer := e.loadTreeLayer(ctx, s, record)
	if !layer.serves(now) {
		// Another run may be building one.
		done, err := e.layers.Build(ctx, filepath.Base(record), nil)
		if err != nil {
			return tree
		}
		if layer = e.loadTreeLayer(ctx, s, record); !layer.serves(now) {
			layer = e.buildTreeLayer(ctx, s, tree.Root, now, record)
		}
		done()
	}
	if layer.Key == "" {
		return tree
	}
	isLaid := func(name string) bool {
		then, has := layer.Files[name]
		return has && then == now[name]
	}
	s.top, s.stale = layer.Key, stalePaths(slices.Collect(maps.Keys(layer.Files)), isLaid, s.kept)
	tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), isLaid)
	return tree
}

func (e *Engine) treesDir() string { return filepath.Join(string(e.layers), "trees") }

// lastingFiles returns the files that a layer may hold. Removing one of them must uncover nothing, so none is in a kept path.
func lastingFiles(tree Tree, kept []string) map[string]filetree.Stamp {
	taken := map[string]bool{}
	for _, name := range slices.Concat(kept, slices.Collect(maps.Keys(tree.Added))) {
		taken[name] = true
	}
	settled := time.Now().Add(-settling).UnixNano()
	files := make(map[string]filetree.Stamp, len(tree.Lasting))
	for i, stamp := range filetree.Stamps(tree.Root, tree.Lasting) {
		name := tree.Lasting[i]
		for name != "." && !taken[name] {
			name = path.Dir(name)
		}
		if stamp.Regular && stamp.Changed < settled && !taken[name] {
			files[tree.Lasting[i]] = stamp
		}
	}
	return files
}

// serves reports whether a new layer would save too little over this one.
func (l treeLayer) serves(now map[string]filetree.Stamp) bool {
	same := 0
	for name, stamp := range l.Files {
		if now[name] == stamp {
			same++
		}
	}
	return len(now)-same < worthALayer && len(l.Files)-same < max(worthALayer, same)
}

// loadTreeLayer returns the layer that record describes, or the zero one if the engine lacks it.
func (e *Engine) loadTreeLayer(ctx context.Context, s *stack, record string) (layer treeLayer) {
	data, err := os.ReadFile(record)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&layer) != nil || e.use(ctx, s, layer.Key) != nil {
		return treeLayer{}
	}
	if present, _ := e.backend.HasLayer(ctx, layer.Key); !present {
		return treeLayer{}
	}
	return layer
}

// buildTreeLayer copies the files and runs nothing. One that changes meanwhile never has its stamp again, so no run takes it from here.
func (e *Engine) buildTreeLayer(ctx context.Context, s *stack, root string, files map[string]filetree.Stamp, record string) treeLayer {
	layer := treeLayer{Key: e.key(hash(s.top, e.session, time.Now().UnixNano())), Files: files}
	if len(files) < worthALayer || time.Since(e.layers.LastFailed(filepath.Base(record))).Abs() < optionalRetry || e.use(ctx, s, layer.Key) != nil {
		return treeLayer{}
	}
	e.progress("keeping the project's files for later runs")
	_, err := e.execute(ctx, s, task{tree: Tree{Root: root, Files: slices.Collect(maps.Keys(files))}, layer: layer.Key, keepsTree: true})
	if err != nil {
		if ctx.Err() == nil {
			e.layers.NoteFailure(filepath.Base(record))
		}
		return treeLayer{}
	}
	var data bytes.Buffer
	if statefile.Prune(e.treesDir(), math.MaxInt64, keptTrees); gob.NewEncoder(&data).Encode(layer) == nil {
		_ = statefile.Write(record, data.Bytes(), 0o600) // without it, the next run builds another
	}
	e.trim(ctx)
	return layer
}

// stalePaths returns what to remove from a layer of files so that only the laid ones and the kept paths are left, with no empty folder.
func stalePaths(files []string, isLaid func(string) bool, kept []string) []string {
	needed := map[string]bool{".": true}
	for _, name := range slices.Concat(lists.Filter(files, isLaid), kept) {
		for name = path.Dir(name); !needed[name]; name = path.Dir(name) {
			needed[name] = true
		}
	}
	var stale []string
	for _, name := range files {
		if !isLaid(name) {
			for !needed[path.Dir(name)] {
				name = path.Dir(name)
			}
			stale = append(stale, name)
		}
	}
	slices.Sort(stale)
	return slices.Compact(stale)
}
