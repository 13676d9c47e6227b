//go:build unix

package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// TestMain lets the test binary stand in for a nuhuh process, or for ssh.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("NUHUH_TEST_ROLE") {
	case "victim":
		err = playVictim(os.Args[1], os.Args[2])
	case "host victim":
		_, err = Host().Run(context.Background(), Job{Tree: Tree{Root: os.TempDir()}, Steps: []Step{{Args: []string{"bash", "-c", os.Args[1]}, Output: os.Stdout}}})
	case "builder":
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		err = Build(ctx, os.Stdin, os.Stdout)
		stop()
	case "ssh":
		err = playSSH()
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}

// playVictim prints a line from inside a container and waits there.
func playVictim(kind, where string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	engine, err := Connect(ctx, Options{Engine: kind})
	if err != nil {
		return err
	}
	defer engine.Close()
	step := Step{Args: []string{"sh", "-c", "echo half >" + CacheDir + "/victim; echo running; sleep 600"}, Output: os.Stdout}
	job := Job{Image: hostToolchain(images.HostToolchain{})}
	switch where {
	case "layer":
		job.Layers = []Layer{{Key: "victim", Steps: []Step{step}}}
	case "beside a service":
		job.Services, job.Steps = []Service{sleeper()}, []Step{step}
	case "short step":
		step.Timeout = 3 * time.Second
		fallthrough
	default:
		job.Steps = []Step{step}
	}
	_, err = engine.Run(ctx, job)
	return err
}

// signalVictim starts a process, waits until it is in the middle of its work, and sends it a signal.
func (r rig) signalVictim(t *testing.T, where string, signal syscall.Signal) *os.ProcessState {
	t.Helper()
	victim := exec.CommandContext(t.Context(), os.Args[0], r.engine.options.Engine, where)
	victim.Env = append(os.Environ(), "NUHUH_TEST_ROLE=victim")
	victim.Stderr = t.Output()
	output, err := victim.StdoutPipe()
	must(t, err)
	must(t, victim.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	must(t, victim.Process.Signal(signal))
	_ = victim.Wait()
	return victim.ProcessState
}

// sweepByRunning runs a job as a new process would, and waits for its sweep.
func (r rig) sweepByRunning(t *testing.T) {
	t.Helper()
	next := r.another(t, Options{})
	next.output(t, Job{}, "true")
	next.engine.sweeping.Wait()
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		for _, where := range []string{"step", "layer"} {
			want(t, r.signalVictim(t, where, syscall.SIGINT).ExitCode(), 3)
			want(t, r.usage(t), Usage{})
		}
	})
}

func TestCancellingAtAnyMomentLeavesNoContainer(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		r.prepare(t)
		for delay := time.Millisecond; delay < 300*time.Millisecond; delay *= 2 {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(delay, cancel)
			_, err := r.try(ctx, Job{Steps: []Step{sh("sleep 600")}})
			want(t, err, context.Canceled)
			want(t, r.usage(t).Containers, 0)
		}
	})
}

func TestTheNextRunSweepsWhatAKilledOneLeftAndNoOtherRuns(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		stop := r.startAndWait(t, Job{})
		r.engine.sweeping.Wait()
		r.signalVictim(t, "layer", syscall.SIGKILL)
		want(t, r.usage(t), Usage{Containers: 2})

		t.Run("another cache leaves both alone", func(t *testing.T) {
			t.Setenv("NUHUH_CACHE_DIR", t.TempDir())
			r.sweepByRunning(t)
			want(t, r.usage(t).Containers, 2)
		})
		r.sweepByRunning(t)
		want(t, r.usage(t), Usage{Containers: 1})
		want(t, stop(), context.Canceled)

		// The killed run neither holds the right to build its layer nor left half of it.
		want(t, r.output(t, Job{Layers: []Layer{stamp("victim")}}, "wc -c <"+CacheDir+"/victim"), "37")
	})
}

func TestARunWithNoLeaseIsSweptOnlyAfterItsTime(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		stop := r.startAndWait(t, Job{})
		must(t, os.RemoveAll(string(r.engine.leases)))
		r.sweepByRunning(t)
		want(t, r.usage(t).Containers, 1)
		want(t, stop(), context.Canceled)

		s, err := r.engine.assemble(t.Context(), Job{Image: r.image}, false)
		must(t, err)
		defer s.release()
		running, ended := newSignal(), make(chan error)
		go func() {
			ended <- r.engine.runScript(t.Context(), backend.Container{
				Root: backend.LayerName(s.top), Labels: r.engine.labels(-time.Minute, "", ""), User: r.engine.user, Mounts: s.mounts, Stdout: running,
			}, "echo running; sleep 600")
		}()
		<-running.fired
		r.sweepByRunning(t)
		want(t, <-ended != nil, true)
	})
}

func TestADockerContainerGoesAtItsDeadlineAfterNuhuhIsKilled(t *testing.T) {
	isolate(t)
	r := connect(t, Options{Engine: "docker"})
	r.signalVictim(t, "short step", syscall.SIGKILL)
	eventually(t, "the container is gone", func() bool { return r.usage(t).Containers == 0 })
}

func TestAHostCommandsChildrenEndWhenNuhuhIsKilled(t *testing.T) {
	enginetest.Need(t, "bash")
	// Only Linux can find a group of its own, which job control makes.
	script := "sleep 600 & echo $!; wait"
	if runtime.GOOS == "linux" {
		script = "sleep 600 & first=$!; set -m; sleep 600 & echo $first $!; wait"
	}
	victim := exec.CommandContext(t.Context(), os.Args[0], script)
	victim.Env = append(os.Environ(), "NUHUH_TEST_ROLE=host victim")
	output, err := victim.StdoutPipe()
	must(t, err)
	must(t, victim.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	must(t, victim.Process.Kill())
	_ = victim.Wait()
	for pid := range strings.FieldsSeq(line) {
		awaitDeath(t, pid)
	}
}
