//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

type settings struct {
	nuhuh, peer string
	rounds      int
}

// bench is one row's surroundings: its own home, cache and temporary folders.
type bench struct {
	settings
	report   *report
	env      []string
	cleanups []func()
}

type failure struct{ error }

func (*bench) Helper() {}

func (*bench) Fatalf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func (b *bench) Cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) TempDir() string {
	dir, err := os.MkdirTemp("", "nuhuh-speed-")
	b.must(err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatalf("%w", err)
	}
}

// do runs a row and then its clean-ups. Fatalf ends the row, as it would a test.
func (b *bench) do(measure func(*bench)) (err error) {
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups) {
			cleanup()
		}
		if recovered := recover(); recovered != nil {
			failed, ok := recovered.(failure)
			if !ok {
				panic(recovered)
			}
			err = failed.error
		}
	}()
	// With NODE_EXTRA_CA_CERTS, node reads a bundle at each start, which would flatter whatever it is compared with.
	b.env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "NODE_EXTRA_CA_CERTS=") })
	b.env = slices.Concat(b.env, projecttest.PrivateHome(b), []string{"NUHUH_CACHE_DIR=" + b.TempDir()})
	if os.Getenv("NUHUH_REGISTRY") == "" && os.Getenv("NUHUH_PULL") == "" {
		b.env = append(b.env, "NUHUH_PULL=never")
	}
	measure(b)
	return nil
}

// subject is a command to time.
type subject struct {
	dir   string
	args  []string
	input string
	// before runs ahead of each run, off the clock.
	before func()
	// accept, if set, checks the output: a run that gave up early would look fast.
	accept func(output string) bool
}

func (b *bench) command(s subject) *exec.Cmd {
	cmd := exec.Command(s.args[0], s.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, b.env, strings.NewReader(s.input)
	return cmd
}

// time returns how long a run took, and the CPU time of the subject and its children.
func (b *bench) time(s subject) (elapsed, cpu time.Duration) {
	if s.before != nil {
		s.before()
	}
	cmd := b.command(s)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	elapsed = time.Since(start)
	if err != nil || s.accept != nil && !s.accept(string(output)) {
		b.Fatalf("%s did not do its job (%v):\n%s", strings.Join(s.args, " "), err, output)
	}
	return elapsed, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// cost is what a subject takes.
type cost struct {
	elapsed, cpu time.Duration
	peak         int64
}

// medians times the subjects in turn, and leaves out the first warmUps rounds. Each round starts one further along.
func (b *bench) medians(warmUps, rounds int, subjects ...subject) (costs []cost) {
	elapsed, cpu := make([][]time.Duration, len(subjects)), make([][]time.Duration, len(subjects))
	for round := range warmUps + rounds {
		for turn := range subjects {
			i := (round + turn) % len(subjects)
			took, used := b.time(subjects[i])
			elapsed[i], cpu[i] = append(elapsed[i], took), append(cpu[i], used)
		}
	}
	for i := range subjects {
		costs = append(costs, cost{elapsed: median(elapsed[i][warmUps:]), cpu: median(cpu[i][warmUps:])})
	}
	return costs
}

// usualWarmUps fill the caches that a user's second run would find full.
const usualWarmUps = 2

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

const peakArgument = "-print-peak"

// peak returns the most memory, in bytes, that the subject or any one of its children held.
// A new process starts with its parent's peak, so a fresh copy of this program is the parent.
func (b *bench) peak(s subject) int64 {
	self, err := os.Executable()
	b.must(err)
	if s.before != nil {
		s.before()
	}
	s.args = append([]string{self, peakArgument}, s.args...)
	output, err := b.command(s).Output()
	b.must(err)
	bytes, err := strconv.ParseInt(string(output), 10, 64)
	b.must(err)
	return bytes
}

func printPeak(args []string) (exitCode int) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	if cmd.Run() != nil {
		return 1
	}
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Print(peak)
	return 0
}
