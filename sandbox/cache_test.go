//go:build unix

package sandbox

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/supervisor"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/treetar"
)

// heavy is a stamp that weighs a little over a megabyte.
func heavy(name string) Layer {
	layer := stamp(name)
	layer.Steps = append(layer.Steps, sh("head -c 1000000 /dev/urandom >"+CacheDir+"/weight"))
	return layer
}

func (r rig) isCached(t *testing.T, layer Layer) bool {
	t.Helper()
	layer.Steps = []Step{sh("false")}
	_, err := r.engine.Prepare(t.Context(), Job{Image: r.image, Layers: []Layer{layer}})
	return err == nil
}

func (r rig) prepare(t *testing.T, layers ...Layer) {
	t.Helper()
	_, err := r.engine.Prepare(t.Context(), Job{Image: r.image, Layers: layers})
	must(t, err)
}

func TestEightRunsAtOnceBuildALayerOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		var runs sync.WaitGroup
		reports, errs := make([]Report, 8), make([]error, 8)
		for i := range reports {
			other := r.another(t, Options{})
			runs.Go(func() {
				reports[i], errs[i] = other.try(t.Context(), Job{Layers: []Layer{stamp("shared")}, Steps: []Step{sh("cat " + CacheDir + "/shared")}})
			})
		}
		runs.Wait()
		must(t, errors.Join(errs...))
		for _, report := range reports {
			wantEnding(t, report.Results[0], Exited, 0)
			want(t, string(report.Results[0].Tail), string(reports[0].Results[0].Tail))
		}
		want(t, r.usage(t).Layers, 1)
	})
}

func TestTheCapEvictsWhatWasUsedLongestAgoButNothingInUse(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		// Some engines store a layer twice, packed and unpacked.
		r.prepare(t, heavy("running"))
		r = r.another(t, Options{CacheBytes: r.usage(t).Bytes * 7 / 2})
		r.startAndWait(t, Job{Layers: []Layer{heavy("running")}})
		r.prepare(t, heavy("used again"))
		r.prepare(t, heavy("stale"))
		r.prepare(t, heavy("used again"))
		r.prepare(t, heavy("new"))
		want(t, r.usage(t).Layers, 3)
		for name, cached := range map[string]bool{"running": true, "used again": true, "stale": false, "new": true} {
			if r.isCached(t, heavy(name)) != cached {
				t.Errorf("%q cached: %t", name, !cached)
			}
		}
	})
}

func TestPruneFreesAllButWhatIsInUseOrAnotherCachesOwn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		r.prepare(t, heavy("lower"), stamp("upper"))
		stop := r.startAndWait(t, Job{Layers: []Layer{stamp("running")}})
		pruner := r.another(t, Options{})
		t.Setenv("NUHUH_CACHE_DIR", t.TempDir())
		stranger := r.another(t, Options{})
		stranger.prepare(t, stamp("theirs"))

		freed, err := pruner.engine.Prune(t.Context())
		must(t, err)
		if freed.Layers != 2 || freed.Containers != 0 || freed.Bytes < 1_000_000 || freed.Bytes > 3_000_000 {
			t.Errorf("freed %+v", freed)
		}
		want(t, r.usage(t).Containers, 1)
		want(t, stranger.usage(t).Layers, 1)

		_ = stop()
		_, err = pruner.engine.Prune(t.Context())
		must(t, err)
		left, err := r.engine.backend.Layers(t.Context(), r.engine.owner)
		must(t, err)
		want(t, len(left), 0)
		want(t, len(r.engine.layers.Keys()), 0)
	})
}

func TestAnOptionalLayerThatFailsIsSkippedUntilPrepare(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		var progress []string
		r = r.another(t, Options{Progress: func(line string) { progress = append(progress, line) }})
		warm := Layer{Purpose: "warming", Key: "warm", Optional: true, Steps: []Step{sh("touch " + CacheDir + "/half; false")}}
		job := Job{Layers: []Layer{warm, stamp("after")}}
		for range 2 {
			want(t, r.output(t, job, "ls "+CacheDir), "after")
		}
		r.prepare(t, job.Layers...)
		want(t, strings.Join(progress, ", "), "warming, stamping after, warming")
	})
}

func TestOfflineUsesAFetchedLayerButFetchesNone(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		fetch := stamp("packages")
		fetch.Network = true
		offline := r.another(t, Options{Offline: true})
		_, err := offline.try(t.Context(), Job{Layers: []Layer{fetch}})
		wantError(t, err, "stamping packages", "offline", "nuhuh prepare")
		r.prepare(t, fetch)
		offline.output(t, Job{Layers: []Layer{fetch}}, "test -s "+CacheDir+"/packages")
	})
}

func TestJobsRunWhenTheCacheFolderCannotBeWritten(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_CACHE_DIR", filepath.Join(os.DevNull, "cache"))
		t.Setenv("NUHUH_CACHE_ARCHIVES", "1")
		r = r.another(t, Options{})
		job, read := Job{Layers: []Layer{stamp("kept")}}, "grep -q localhost /etc/hosts; cat "+CacheDir+"/kept"
		want(t, r.output(t, job, read), r.output(t, job, read))
	})
}

func TestTheTreeLooksNewerThanALayerFromAClockThatRanAhead(t *testing.T) {
	isolate(t)
	t.Setenv("NUHUH_CACHE_ARCHIVES", "1")
	r := connect(t, Options{Engine: "docker"})
	job := Job{Image: r.image, Tree: writeTree(t, map[string]string{"source": ""}), Layers: []Layer{stamp("output")}}
	s, err := r.engine.assemble(t.Context(), job, false)
	must(t, err)
	s.release()
	must(t, r.engine.backend.RemoveLayer(t.Context(), s.top))

	tomorrow := time.Now().Add(24 * time.Hour)
	var archive bytes.Buffer
	packer, err := zstd.NewWriter(&archive)
	must(t, err)
	files := tar.NewWriter(packer)
	must(t, files.AddFS(fstest.MapFS{
		".sealed": {Data: fmt.Appendln(nil, tomorrow.Unix()), Mode: 0o644},
		"output":  {ModTime: tomorrow, Mode: 0o644},
	}))
	must(t, errors.Join(files.Close(), packer.Close(), os.WriteFile(r.engine.archivePath(s.content), archive.Bytes(), 0o600)))
	r.output(t, job, `test "$(stat -c %Y source)" -gt "$(stat -c %Y ../output)"`)
}

func TestTheTreeLooksNewerThanALayerWhileTheFilesClockLags(t *testing.T) {
	isolate(t)
	r := connect(t, Options{Engine: "docker"})
	s, err := r.engine.assemble(t.Context(), Job{Image: r.image}, false)
	must(t, err)
	defer s.release()

	var input bytes.Buffer
	files := tar.NewWriter(&input)
	must(t, treetar.Write(files, WorkDir[1:], treetar.Tree{Added: map[string][]byte{"source": nil}}))
	must(t, treetar.Write(files, "tmp", treetar.Tree{Added: map[string][]byte{
		".nuhuh-plan": []byte(`[ "$(stat -c %Y ` + WorkDir + `/source)" -gt "$(cat /sandbox/.sealed)" ] || { echo 'the tree is no newer' >&2; exit 1; }`),
	}}))
	must(t, files.Close())
	framed := fmt.Sprintf("0\n%d\n%s0\n", input.Len(), &input)
	// The layer was sealed just now, and date is already in the next second, as it is for a moment in each.
	const justSealed = `date +%s >/sandbox/.sealed
		date() { if [ "$*" = +%s ]; then echo $(($(cat /sandbox/.sealed) + 1)); else command date "$@"; fi; }
	`
	must(t, r.engine.runScript(t.Context(), backend.Container{
		Root: backend.LayerName(s.top), Labels: r.engine.labels(time.Minute, "", ""), User: r.engine.user, Mounts: s.mounts, Stdin: strings.NewReader(framed),
	}, justSealed+supervisor.Args()[2]))
}

func TestArchivesCarryLayersToAnotherCache(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		t.Setenv("NUHUH_CACHE_ARCHIVES", "1")
		tools := Layer{Key: "tools", Keep: []string{"bin"}, Steps: []Step{sh("mkdir bin; echo 'echo tool' >bin/real; chmod 755 bin/real; ln -s real bin/tool")}}
		job, read := Job{Layers: []Layer{heavy("lower"), tools}}, "bin/tool; cat "+CacheDir+"/lower"
		built := r.output(t, job, read)

		moveCache := func(damage func([]byte) []byte) rig {
			dir := filepath.Join(t.TempDir(), "archives")
			must(t, os.CopyFS(dir, os.DirFS(r.engine.archivesDir())))
			files, _ := filepath.Glob(dir + "/*")
			want(t, len(files), 2)
			for _, file := range files {
				content, err := os.ReadFile(file)
				must(t, errors.Join(err, os.WriteFile(file, damage(content), 0o600)))
			}
			t.Setenv("NUHUH_CACHE_DIR", filepath.Dir(dir))
			return r.another(t, Options{})
		}
		restored := moveCache(func(content []byte) []byte { return content })
		want(t, restored.output(t, job, read), built)
		want(t, restored.usage(t).Layers, 1)

		// The random bytes are stored as they are, so only the checksum can tell.
		damaged := moveCache(func(content []byte) []byte {
			content[len(content)/2]++
			return content
		})
		if damaged.output(t, job, read) == built {
			t.Error("a damaged archive was used")
		}

		_, err := r.engine.Prune(t.Context())
		must(t, err)
		want(t, r.usage(t), Usage{})
	})
}
