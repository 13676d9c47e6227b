package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	Files []stampedFile
}

// Lists of these are sorted by name, so that two are compared in one pass.
type stampedFile struct {
	Name  string
	Stamp filetree.Stamp
}

// encode gives the key and the names, each ended by a zero byte, then another, then the stamps.
// Names need not be text, as JSON would have them, and gob would slow the start of every stop.
func (l treeLayer) encode() ([]byte, error) {
	data := []byte(l.Key + "\x00")
	for _, file := range l.Files {
		data = append(append(data, file.Name...), 0)
	}
	return binary.Append(append(data, 0), binary.LittleEndian, lists.Map(l.Files, func(file stampedFile) filetree.Stamp { return file.Stamp }))
}

// decodeTreeLayer returns the zero layer for data that encode did not write.
func decodeTreeLayer(data []byte) (layer treeLayer) {
	text, data, _ := bytes.Cut(data, []byte{0, 0})
	names := strings.Split(string(text), "\x00")
	stamps := make([]filetree.Stamp, len(names)-1)
	if size, err := binary.Decode(data, binary.LittleEndian, stamps); err != nil || size != len(data) || size == 0 {
		return treeLayer{}
	}
	for i, stamp := range stamps {
		layer.Files = append(layer.Files, stampedFile{names[i+1], stamp})
	}
	layer.Key = names[0]
	return layer
}

// layTree puts the files of a large tree on the stack, and returns the rest of the tree.
// The layer only saves time: where it cannot be had, the whole tree is sent.
func (e *Engine) layTree(ctx context.Context, s *stack, tree Tree) Tree {
	if len(tree.Lasting) < worthALayer {
		return tree
	}
	var now []stampedFile
	var reading sync.WaitGroup
	reading.Go(func() { now = lastingFiles(tree, s.kept) })
	record := filepath.Join(e.treesDir(), hash(s.top, tree.Root))
	layer := e.loadTreeLayer(ctx, s, record)
	reading.Wait()
	laid, outdated := layer.against(now)
	if !serves(now, laid, outdated) {
		// Another run may be building one.
		done, err := e.layers.Build(ctx, filepath.Base(record), nil)
		if err != nil {
			return tree
		}
		layer = e.loadTreeLayer(ctx, s, record)
		if laid, outdated = layer.against(now); !serves(now, laid, outdated) {
			layer = e.buildTreeLayer(ctx, s, tree.Root, now, record)
			laid, outdated = layer.against(now)
		}
		done()
	}
	if layer.Key == "" {
		return tree
	}
	s.top, s.stale = layer.Key, stalePaths(outdated, laid, slices.Sorted(slices.Values(s.kept)))
	tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), func(name string) bool {
		_, isLaid := slices.BinarySearch(laid, name)
		return isLaid
	})
	return tree
}

func (e *Engine) treesDir() string { return filepath.Join(string(e.layers), "trees") }

// lastingFiles returns the files that a layer may hold. Removing one of them must uncover nothing, so none is in a kept path.
func lastingFiles(tree Tree, kept []string) []stampedFile {
	taken := map[string]bool{}
	for _, name := range slices.Concat(kept, slices.Collect(maps.Keys(tree.Added))) {
		taken[name] = true
	}
	settled := time.Now().Add(-settling).UnixNano()
	names := slices.Compact(slices.Sorted(slices.Values(tree.Lasting)))
	files := make([]stampedFile, 0, len(names))
	for i, stamp := range filetree.Stamps(tree.Root, names) {
		name := names[i]
		for name != "" && !taken[name] {
			name = name[:max(0, strings.LastIndexByte(name, '/'))]
		}
		if stamp.Regular && stamp.Changed < settled && name == "" && !taken["."] {
			files = append(files, stampedFile{names[i], stamp})
		}
	}
	return files
}

// against parts the layer's files into those that are as it has them, and the rest.
func (l treeLayer) against(now []stampedFile) (laid, outdated []string) {
	for _, then := range l.Files {
		for len(now) > 0 && now[0].Name < then.Name {
			now = now[1:]
		}
		if len(now) > 0 && now[0] == then {
			laid = append(laid, then.Name)
		} else {
			outdated = append(outdated, then.Name)
		}
	}
	return laid, outdated
}

// serves reports whether a new layer would save too little over the one at hand.
func serves(now []stampedFile, laid, outdated []string) bool {
	return len(now)-len(laid) < worthALayer && len(outdated) < max(worthALayer, len(laid))
}

// loadTreeLayer returns the layer that record describes, or the zero one if the engine lacks it.
func (e *Engine) loadTreeLayer(ctx context.Context, s *stack, record string) treeLayer {
	data, err := os.ReadFile(record)
	layer := decodeTreeLayer(data)
	if err != nil || layer.Key == "" || e.use(ctx, s, layer.Key) != nil {
		return treeLayer{}
	}
	if present, _ := e.backend.HasLayer(ctx, layer.Key); !present {
		return treeLayer{}
	}
	return layer
}

// buildTreeLayer copies the files and runs nothing. One that changes meanwhile never has its stamp again, so no run takes it from here.
func (e *Engine) buildTreeLayer(ctx context.Context, s *stack, root string, files []stampedFile, record string) treeLayer {
	layer := treeLayer{Key: e.key(hash(s.top, e.session, time.Now().UnixNano())), Files: files}
	if len(files) < worthALayer || time.Since(e.layers.LastFailed(filepath.Base(record))).Abs() < optionalRetry || e.use(ctx, s, layer.Key) != nil {
		return treeLayer{}
	}
	e.progress("keeping the project's files for later runs")
	_, err := e.execute(ctx, s, task{tree: Tree{Root: root, Files: lists.Map(files, func(file stampedFile) string { return file.Name })}, layer: layer.Key, keepsTree: true})
	if err != nil {
		if ctx.Err() == nil {
			e.layers.NoteFailure(filepath.Base(record))
		}
		return treeLayer{}
	}
	statefile.Prune(e.treesDir(), math.MaxInt64, keptTrees)
	if data, err := layer.encode(); err == nil {
		_ = statefile.Write(record, data, 0o600) // without it, the next run builds another
	}
	e.trim(ctx)
	return layer
}

// stalePaths returns what to remove so that the outdated files go, with each folder that holds nothing of the sorted lists.
func stalePaths(outdated []string, staying ...[]string) (stale []string) {
	isNeeded := func(folder string) bool {
		return folder == "." || slices.ContainsFunc(staying, func(names []string) bool {
			at, _ := slices.BinarySearch(names, folder+"/")
			return at < len(names) && strings.HasPrefix(names[at], folder+"/")
		})
	}
	for _, name := range outdated {
		for !isNeeded(path.Dir(name)) {
			name = path.Dir(name)
		}
		stale = append(stale, name)
	}
	slices.Sort(stale)
	return slices.Compact(stale)
}
