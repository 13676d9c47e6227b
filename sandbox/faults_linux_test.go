package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// smallDisk mounts a file system that is easy to fill.
func smallDisk(t *testing.T, size string) string {
	t.Helper()
	if os.Getuid() != 0 {
		enginetest.Missing(t, "mounting a disk and starting an engine need root")
	}
	// Not t.TempDir, whose long name leaves no room for a socket's.
	dir, err := os.MkdirTemp("", "disk")
	must(t, err)
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size="+size))
	t.Cleanup(func() { must(t, errors.Join(syscall.Unmount(dir, syscall.MNT_DETACH), os.Remove(dir))) })
	return dir
}

// privateEngines are a Docker engine and a containerd that a test may harm.
type privateEngines string

func startPrivateEngines(t *testing.T) privateEngines {
	t.Helper()
	enginetest.Docker(t)
	enginetest.Need(t, "dockerd", "docker", "containerd", "ctr")
	engines := privateEngines(smallDisk(t, "64m"))
	t.Cleanup(func() { engines.control(t, "stop") })
	engines.control(t, "start")
	t.Setenv("DOCKER_HOST", "unix://"+string(engines)+"/docker.sock")
	t.Setenv("CONTAINERD_ADDRESS", string(engines)+"/containerd.sock")
	return engines
}

func (p privateEngines) control(t *testing.T, action string) {
	t.Helper()
	if output, err := exec.Command("../.ci/engines", action, string(p), "local").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func (p privateEngines) kill(t *testing.T) {
	t.Helper()
	for _, name := range []string{"docker.pid", "containerd.pid"} {
		file := filepath.Join(string(p), name)
		content, err := os.ReadFile(file)
		must(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
		must(t, err)
		must(t, errors.Join(syscall.Kill(pid, syscall.SIGKILL), os.Remove(file)))
	}
}

func TestAnEngineThatDiesGivesAnErrorAndIsSweptAfterItsRestart(t *testing.T) {
	engines := startPrivateEngines(t)
	isolate(t)
	ended := make(chan error)
	for _, kind := range engineKinds {
		engine, err := Connect(t.Context(), Options{Engine: kind})
		must(t, err)
		running := newSignal()
		go func() {
			defer func() { _, _ = running.Write(nil) }()
			// A layer's container, which the engine would not remove by itself.
			step := Step{Args: []string{"sh", "-c", "echo running; sleep 600"}, Output: running}
			_, err := engine.Run(t.Context(), Job{Image: hostToolchain(images.HostToolchain{}), Layers: []Layer{{Steps: []Step{step}}}})
			_ = engine.Close()
			ended <- err
		}()
		<-running.fired
	}
	engines.kill(t)
	for range engineKinds {
		wantError(t, <-ended, "check the engine")
	}

	engines.control(t, "start")
	for _, kind := range engineKinds {
		r := connect(t, Options{Engine: kind})
		want(t, r.usage(t), Usage{Containers: 1})
		r.sweepByRunning(t)
		want(t, r.usage(t), Usage{})
	}
}

func TestAFullEngineDiskIsNotTheProjectsFault(t *testing.T) {
	startPrivateEngines(t)
	onEachEngine(t, func(t *testing.T, r rig) {
		roomAgain := func() {
			// containerd frees a container's files a moment after its removal.
			eventually(t, "the disk has room", func() bool {
				_, err := r.try(t.Context(), Job{})
				return err == nil && r.usage(t) == Usage{}
			})
		}
		fill := sh("cat /dev/zero >big")
		wantEnding(t, r.run(t, Job{Steps: []Step{fill}})[0], OutOfDisk, 1)
		roomAgain()

		_, err := r.try(t.Context(), Job{Layers: []Layer{{Purpose: "fetching", Steps: []Step{fill}}}})
		wantError(t, err, "fetching", "disk is full", "nuhuh prune")
		roomAgain()

		tree := writeTree(t, map[string]string{"huge": ""})
		must(t, os.Truncate(filepath.Join(tree.Root, "huge"), 100<<20))
		_, err = r.try(t.Context(), Job{Tree: tree, Steps: []Step{sh("true")}})
		wantError(t, err, "disk is full")
		roomAgain()
	})
}

func TestAFullCacheDiskChangesNoResult(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		dir := smallDisk(t, "4k")
		must(t, os.WriteFile(filepath.Join(dir, "filler"), make([]byte, 4096), 0o600))
		t.Setenv("NUHUH_CACHE_DIR", dir)
		t.Setenv("NUHUH_CACHE_ARCHIVES", "1")
		r = r.another(t, Options{})
		job, read := Job{Layers: []Layer{stamp("kept")}}, "grep -q localhost /etc/hosts; cat "+CacheDir+"/kept"
		want(t, r.output(t, job, read), r.output(t, job, read))
		archives, _ := os.ReadDir(r.engine.archivesDir())
		want(t, len(archives), 0)
	})
}

func TestAFullDiskOnTheHostIsToldApart(t *testing.T) {
	results := rig{Runner: Host()}.run(t, Job{Tree: Tree{Root: smallDisk(t, "64k")}, Steps: []Step{sh("cat /dev/zero >big"), sh("false")}})
	wantEnding(t, results[0], OutOfDisk, 1)
	wantEnding(t, results[1], Exited, 1)
}
