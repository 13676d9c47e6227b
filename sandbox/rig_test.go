//go:build unix

package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
)

var engineKinds = []string{"docker", "containerd"}

// rig is a runner, with the image that its jobs use.
type rig struct {
	Runner
	// engine is nil for the host.
	engine *Engine
	image  images.Spec
}

func hostToolchain(toolchain images.HostToolchain) images.Spec {
	return images.Spec{Reference: "nuhuh-test/absent:1", Host: func(context.Context) (images.HostToolchain, error) { return toolchain, nil }}
}

// isolate gives a test a home and a cache of its own, and forbids pulls.
func isolate(t testing.TB) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("NUHUH_CACHE_DIR", t.TempDir())
	t.Setenv("NUHUH_PULL", "never")
	for _, name := range []string{"DOCKER_CONFIG", "DOCKER_CONTEXT", "NUHUH_REGISTRY", "NUHUH_CACHE_ARCHIVES"} {
		t.Setenv(name, "")
	}
}

// connect opens the engine that was started for the tests. In the end the test must have left no container.
func connect(t testing.TB, options Options) rig {
	t.Helper()
	if runtime.GOOS != "linux" {
		enginetest.Missing(t, "the container tests borrow this machine's system, which must be Linux")
	}
	if options.Engine == "docker" {
		enginetest.Docker(t)
	} else {
		enginetest.Containerd(t)
	}
	engine, err := Connect(t.Context(), options)
	must(t, err)
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		engine.sweeping.Wait()
		if usage, err := engine.Usage(ctx); err != nil || usage.Containers > 0 {
			t.Errorf("left behind: %+v, %v", usage, err)
		}
		_, err := engine.Prune(ctx)
		must(t, errors.Join(err, engine.Close()))
	})
	return rig{engine, engine, hostToolchain(images.HostToolchain{})}
}

// onEachEngine runs test on each engine with an empty cache and the host-toolchain image.
func onEachEngine(t *testing.T, test func(*testing.T, rig)) {
	for _, kind := range engineKinds {
		t.Run(kind, func(t *testing.T) {
			isolate(t)
			test(t, connect(t, Options{Engine: kind}))
		})
	}
}

// another connects to the same engine and cache, as another process would.
func (r rig) another(t *testing.T, options Options) rig {
	t.Helper()
	options.Engine = r.engine.options.Engine
	return connect(t, options)
}

// withBusybox pulls an image that has Alpine's tools and every trait that could get in the way.
func (r rig) withBusybox(t testing.TB) rig {
	t.Helper()
	reference, _ := registrytest.Start(t).Push(t, "test/busybox:1", registrytest.Image{
		Base: registrytest.Busybox, Entrypoint: []string{"/bin/false"}, User: "0", Volumes: []string{"/data"},
	})
	t.Setenv("NUHUH_PULL", "missing")
	r.image = images.Spec{Reference: reference, Configured: true}
	_, err := r.engine.Prepare(t.Context(), Job{Image: r.image})
	must(t, err)
	t.Setenv("NUHUH_PULL", "never")
	return r
}

func (r rig) try(ctx context.Context, job Job) (Report, error) {
	if job.Image.Reference == "" {
		job.Image = r.image
	}
	return r.Run(ctx, job)
}

func (r rig) run(t testing.TB, job Job) []Result {
	t.Helper()
	if job.Tree.Root == "" {
		job.Tree.Root = t.TempDir()
	}
	report, err := r.try(t.Context(), job)
	if failed, ok := errors.AsType[*SetupError](err); ok {
		t.Fatalf("%v\n%s", err, failed.Tail)
	}
	must(t, err)
	if job.More == nil && len(report.Results) != len(job.Steps) {
		t.Fatalf("%d results for %d steps", len(report.Results), len(job.Steps))
	}
	return report.Results
}

// output runs script as the job's only step. It must succeed.
func (r rig) output(t testing.TB, job Job, script string) string {
	t.Helper()
	job.Steps = []Step{sh(script)}
	result := r.run(t, job)[0]
	wantEnding(t, result, Exited, 0)
	return strings.TrimSpace(string(result.Tail))
}

func (r rig) usage(t testing.TB) Usage {
	t.Helper()
	usage, err := r.engine.Usage(t.Context())
	must(t, err)
	return usage
}

// startAndWait begins a job whose one step prints a line and then waits, and returns once that line has come.
func (r rig) startAndWait(t *testing.T, job Job) (stop func() error) {
	t.Helper()
	running := newSignal()
	job.Steps = []Step{{Args: []string{"sh", "-c", "echo running; sleep 600"}, Output: running}}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := r.try(ctx, job)
		ended <- err
	}()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	select {
	case <-running.fired:
	case err := <-ended:
		t.Fatalf("the job ended early: %v", err)
	}
	t.Cleanup(func() { _ = stop() })
	return stop
}

// firstWrite is a writer that tells when it is first written to.
type firstWrite struct {
	once  sync.Once
	fired chan struct{}
}

func newSignal() *firstWrite { return &firstWrite{fired: make(chan struct{})} }

func (s *firstWrite) Write(p []byte) (int, error) {
	s.once.Do(func() { close(s.fired) })
	return len(p), nil
}

func sh(script string) Step {
	return Step{Args: []string{"sh", "-ec", script}, Timeout: 2 * time.Minute}
}

// stamp is a layer that leaves a random word in CacheDir/name, so that a test can tell one build from another.
func stamp(name string) Layer {
	return Layer{Purpose: "stamping " + name, Key: name, Steps: []Step{sh("cat /proc/sys/kernel/random/uuid >'" + CacheDir + "/" + name + "'")}}
}

func writeTree(t testing.TB, files map[string]string) Tree {
	t.Helper()
	tree := Tree{Root: t.TempDir()}
	// A child that a parallel test forked now would hold a script open for writing, and so keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, content := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(tree.Root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(tree.Root, name), []byte(content), mode))
		tree.Files = append(tree.Files, name)
	}
	return tree
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t testing.TB, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %#v, want %#v", got, wanted)
	}
}

func wantEnding(t testing.TB, result Result, ending Ending, code int) {
	t.Helper()
	if result.Ending != ending || result.ExitCode != code {
		t.Errorf("ending %d with code %d, want %d with %d; output:\n%s", result.Ending, result.ExitCode, ending, code, result.Tail)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
