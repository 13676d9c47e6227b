//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// BenchmarkWarmJob measures all that a warm job costs, from Connect to Close, around a step that does nothing.
func BenchmarkWarmJob(b *testing.B) {
	modules := Layer{Key: "modules", Keep: []string{"node_modules"}, Steps: []Step{sh(
		`mkdir node_modules; cd node_modules; for p in $(seq 400); do mkdir $p; for f in $(seq 50); do echo $f >$p/$f.js; done; done`)}}
	for _, kind := range engineKinds {
		for _, c := range []struct {
			name   string
			files  int
			layers []Layer
		}{
			{"10 files", 10, nil},
			{"10 files over a layer of 20000", 10, []Layer{modules}},
			{"5000 files", 5000, nil},
			{"50000 files", 50000, nil},
		} {
			b.Run(kind+"/"+c.name, func(b *testing.B) {
				isolate(b)
				r := connect(b, Options{Engine: kind})
				files := map[string]string{}
				for i := range c.files {
					files[fmt.Sprintf("src/%d/%d.go", i/50, i)] = strings.Repeat("package x\n", 200)
				}
				job := Job{Image: r.image, Tree: writeTree(b, files), Layers: c.layers, Steps: []Step{{Args: []string{"true"}}}}
				r.run(b, job)
				for b.Loop() {
					engine, err := Connect(b.Context(), Options{Engine: kind})
					must(b, err)
					_, err = engine.Run(b.Context(), job)
					must(b, errors.Join(err, engine.Close()))
				}
			})
		}
	}
}

// BenchmarkEmptyDockerRun is the yardstick for BenchmarkWarmJob.
func BenchmarkEmptyDockerRun(b *testing.B) {
	enginetest.Need(b, "docker")
	isolate(b)
	image := connect(b, Options{Engine: "docker"}).withBusybox(b).image.Reference
	for b.Loop() {
		must(b, exec.Command("docker", "run", "--rm", "--network=none", "--entrypoint=true", image).Run())
	}
}
