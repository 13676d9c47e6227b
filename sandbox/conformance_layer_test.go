//go:build unix

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var everyLayer = suite{
	"a layer is built once and a step cannot poison it": func(t *testing.T, r rig) {
		job := Job{Layers: []Layer{stamp("once")}}
		first := r.output(t, job, "cd "+CacheDir+"; cat once; echo poison >once; touch extra")
		want(t, r.output(t, job, "cd "+CacheDir+"; cat once; test ! -e extra"), first)
	},

	"a layer is rebuilt when one below it changes": func(t *testing.T, r rig) {
		read := "cat " + CacheDir + "/upper"
		first := r.output(t, Job{Layers: []Layer{stamp("lower-1"), stamp("upper")}}, read)
		if second := r.output(t, Job{Layers: []Layer{stamp("lower-2"), stamp("upper")}}, read); second == first {
			t.Error("the upper layer was reused")
		}
	},

	"a layer keeps only what it names and nothing private": func(t *testing.T, r rig) {
		layers := []Layer{{
			Key: "keeper", Keep: []string{"web/node_modules", "never/made"},
			Tree:    writeTree(t, map[string]string{"web/package.json": "{}", "web/node_modules/tracked": "since deleted", ".hidden": ""}),
			Private: map[string][]byte{"npm/rc": []byte("token")},
			Steps: []Step{sh(`mkdir -p web/node_modules/dep locked/in; wc -c <` + PrivateDir + `/npm/rc >web/node_modules/dep/size
				chmod 500 locked; cp ` + PrivateDir + `/npm/rc "$HOME/.npmrc"; cp ` + PrivateDir + `/npm/rc /tmp/copy`)},
		}, {
			Key: "above", Keep: []string{"out"}, Private: map[string][]byte{"key": nil}, Steps: []Step{sh("touch out stray")},
		}}
		// A worktree's node_modules is often a link to another's.
		tree := writeTree(t, map[string]string{"web/index.js": ""})
		must(t, os.Symlink("/elsewhere", filepath.Join(tree.Root, "web/node_modules")))
		tree.Files = append(tree.Files, "web/node_modules")
		got := r.output(t, Job{Tree: tree, Layers: layers}, "find . /tmp ! -type d | sort; ls; cat web/node_modules/dep/size")
		want(t, got, "./out\n./web/index.js\n./web/node_modules/dep/size\nout\nweb\n5")
	},

	"the tree looks newer than anything in a layer": func(t *testing.T, r rig) {
		tree := writeTree(t, map[string]string{"source": ""})
		compiled := Layer{Key: "compiled", Keep: []string{"output", "future"}, Steps: []Step{sh("touch output; touch -t 203701010000 future")}}
		var seconds []int
		for field := range strings.FieldsSeq(r.output(t, Job{Tree: tree, Layers: []Layer{compiled}}, "stat -c %Y source output future")) {
			second, _ := strconv.Atoi(field)
			seconds = append(seconds, second)
		}
		if len(seconds) != 3 || seconds[0] <= max(seconds[1], seconds[2]) {
			t.Errorf("source, output and future were written at %v", seconds)
		}
	},

	"dates in the timeless folder are left as they are": func(t *testing.T, r rig) {
		dated := Layer{Key: "dated", Steps: []Step{sh("mkdir " + TimelessDir + "; touch -t 203706010000 " + TimelessDir + "/entry")}}
		want(t, r.output(t, Job{Layers: []Layer{dated}}, "date -r "+TimelessDir+"/entry +%Y"), "2037")
	},

	"a half-finished layer is thrown away": func(t *testing.T, r rig) {
		broken := Layer{Purpose: "fetching", Key: "half", Steps: []Step{sh("touch " + CacheDir + "/half; echo no such package; exit 4"), sh("echo went on")}}
		_, err := r.try(t.Context(), Job{Layers: []Layer{broken}})
		failed, ok := errors.AsType[*SetupError](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		want(t, failed.Error(), "fetching: sh exited with 4")
		want(t, string(failed.Tail), "no such package\n")
		want(t, r.output(t, Job{Layers: []Layer{stamp("half")}}, "wc -c <"+CacheDir+"/half"), "37")
	},
}
