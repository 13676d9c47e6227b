//go:build unix

package sandbox

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

// describeTree prints each path of the tree with its kind, and a file's mode and content or a link's target.
const describeTree = `find . -mindepth 1 | sort | while read -r name; do
	if [ -L "$name" ]; then echo "$name -> $(readlink "$name")"
	elif [ -d "$name" ]; then echo "$name/"
	else echo "$name $(stat -c %a "$name") $(cat "$name")"; fi
done`

// editedTree is a folder that is edited at random.
type editedTree struct {
	t      *testing.T
	root   string
	random *rand.Rand
}

func (e editedTree) files() (names []string) {
	_ = fs.WalkDir(os.DirFS(e.root), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// free returns a path at which nothing is any more, and whose folders exist.
func (e editedTree) free() string {
	name := e.root
	for depth := min(e.random.IntN(8), 2); ; depth-- {
		name = filepath.Join(name, string(rune('a'+e.random.IntN(4))))
		if info, err := os.Lstat(name); depth > 0 && err == nil && info.IsDir() {
			continue
		}
		if _ = os.RemoveAll(name); depth == 0 {
			return name
		}
		_ = os.Mkdir(name, 0o755)
	}
}

// edit may fail, as when it renames a file that it has just removed. The tree is then as it is.
func (e editedTree) edit(kind int) {
	names, content := append(e.files(), "none"), fmt.Appendf(nil, "%06d", e.random.IntN(1e6))
	name := filepath.Join(e.root, names[e.random.IntN(len(names))])
	info, err := os.Lstat(name)
	isFile := err == nil && info.Mode().IsRegular()
	switch {
	case kind == 0 && isFile: // keeps the size and the date
		_ = os.WriteFile(name, content, 0o644)
		_ = os.Chtimes(name, info.ModTime(), info.ModTime())
	case kind == 1:
		_ = os.Remove(name)
	case kind == 2:
		_ = os.Rename(name, e.free())
	case kind == 3 && isFile:
		_ = os.Chmod(name, info.Mode()^0o111)
	case kind == 4:
		_ = os.Symlink(string(content), e.free())
	case kind == 5 && filepath.Dir(name) != e.root: // a link takes a folder's place, and leads to the same files
		if moved := filepath.Dir(name) + "-moved"; os.Rename(filepath.Dir(name), moved) == nil {
			_ = os.Symlink(filepath.Base(moved), filepath.Dir(name))
		}
	default:
		_ = os.WriteFile(e.free(), content, 0o644)
	}
}

func TestATreeOverItsLayerIsTheTreeSentWhole(t *testing.T) {
	defer func(files int, wait time.Duration) { worthALayer, settling = files, wait }(worthALayer, settling)
	worthALayer, settling = 16, 20*time.Millisecond
	onEachEngine(t, func(t *testing.T, r rig) {
		files := map[string]string{"keep/deep/own": "mine"}
		for i := range 64 {
			files[fmt.Sprintf("%c/%c/%c", 'a'+i/16, 'a'+i/4%4, 'a'+i%4)] = "000000"
		}
		e := editedTree{t, writeTree(t, files).Root, rand.New(rand.NewPCG(1, 2))}
		layers := []Layer{{Purpose: "installing", Key: t.Name(), Keep: []string{"keep/deep"}, Steps: []Step{sh("mkdir -p keep/deep; echo x >keep/deep/installed")}}}
		var known []string
		spared := 0
		for round := range 5 {
			// As git does, it still lists what has gone.
			known = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, e.files()))))
			tree := Tree{Root: e.root, Files: known, Added: map[string][]byte{fmt.Sprint("added/", round): nil}}
			time.Sleep(2 * settling)
			whole := r.run(t, Job{Tree: tree, Layers: layers, Steps: []Step{sh(describeTree)}})
			tree.Lasting = known
			laid := r.run(t, Job{Tree: tree, Layers: layers, Steps: []Step{sh(describeTree), sh("find . -type f ! -newer /sandbox/.sealed ! -path './keep/*'"), sh("rm -r ./*; echo x >litter")}})
			want(t, string(laid[0].Tail), string(whole[0].Tail))
			if round > 0 {
				spared += strings.Count(string(laid[1].Tail), "\n")
			}
			for kind := range 7 {
				e.edit(kind)
			}
		}
		if spared < 2*worthALayer {
			t.Errorf("only %d files came from a layer", spared)
		}
	})
}

func TestATreeLayersRecordKeepsAnyNameAndRefusesOtherData(t *testing.T) {
	layer := treeLayer{Key: "k", Files: []stampedFile{
		{"a.go", filetree.Stamp{Inode: 7, Size: 12, Modified: -1, Mode: 0o755, Regular: true}},
		{"caf\xe9/\n.txt", filetree.Stamp{Changed: 1 << 60}},
	}}
	data, err := layer.encode()
	if got := decodeTreeLayer(data); err != nil || got.Key != layer.Key || !slices.Equal(got.Files, layer.Files) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, other := range [][]byte{nil, []byte("k"), data[:len(data)-1], append(data, 0)} {
		if got := decodeTreeLayer(other); got.Key != "" {
			t.Errorf("%q gave %v", other, got)
		}
	}
}
