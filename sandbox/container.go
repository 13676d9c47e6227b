package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/supervisor"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/treetar"
)

const (
	systemPath       = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	defaultProcesses = 4096
	exitKilled       = 128 + 9
	// grace is how long a container may take over what is not a step: starting, unpacking, being saved.
	grace = 15 * time.Minute
	// overdue is how long after a step's timeout nuhuh stops waiting for the container to enforce it.
	overdue = 20 * time.Second
)

var (
	errDiskFull = errors.New("the engine's disk is full; free some space, for instance with `nuhuh prune`")
	errSilent   = errors.New("the container stopped answering; check the engine and run again")
)

// task is one container's work.
type task struct {
	tree    Tree
	steps   []Step
	more    func(last Result) ([]Step, error)
	env     []string
	network bool

	// hosts maps the names of services to their addresses. started is told of the container once it runs,
	// and further is the time that more may take beyond the last of steps.
	hosts   map[string]string
	started func(name string, lifetime time.Duration)
	further time.Duration

	// layer, if set, is the key under which the container is kept when all its steps succeed.
	layer   string
	keep    []string
	private map[string][]byte
	// keepsTree leaves all of the tree in the layer.
	keepsTree bool
	// loopback is the layer's.
	loopback bool
}

// runningStep gathers what a container sends of one step.
type runningStep struct {
	timeout time.Duration
	started time.Time
	took    time.Duration
	tail    tail
	written reports
}

// execute returns a Result for each step or, for a layer, for each up to the first that fails.
func (e *Engine) execute(parent context.Context, s *stack, t task) ([]Result, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	var run *supervisor.Run
	var steps []*runningStep
	add := func(step Step) supervisor.Step {
		added := &runningStep{timeout: step.timeout(), tail: tail{next: step.Output}, written: reports{patterns: step.Reports}}
		steps = append(steps, added)
		return supervisor.Step{
			Args: step.Args, Dir: step.Dir, Env: containerEnv(s.image.Env, t.env, step), Timeout: added.timeout, Output: &added.tail,
			Files: step.Reports, File: added.written.add,
		}
	}
	result := func(i int) Result {
		r := resultOf(run.Outcomes[i], steps[i].tail.bytes(), t.network)
		r.Duration = steps[i].took
		r.OtherLoopback, r.EngineMemory = t.network && (e.info.Elsewhere || e.info.RemapsUsers), e.memoryAround(s.limits)
		r.Reports, r.ReportsIncomplete = steps[i].written.whole()
		return r
	}

	plan := supervisor.Plan{
		Tree:    treetar.Tree{Root: t.tree.Root, Files: t.tree.Files, Optional: t.tree.Optional, Added: t.tree.Added, Reserved: s.kept},
		Private: t.private, Layer: t.layer != "", Keep: t.keep, KeepsTree: t.keepsTree, Stale: s.stale, MaxFileBytes: maxReportBytes,
	}
	lifetime := 2*grace + t.further
	for _, step := range t.steps {
		lifetime += step.timeout()
		plan.Steps = append(plan.Steps, add(step))
	}
	if t.more != nil {
		lifetime += steps[len(steps)-1].timeout
		plan.More = func() *supervisor.Step {
			next, err := t.more(result(len(steps) - 1))
			if err != nil {
				cancel(err)
			}
			if err != nil || next == nil {
				return nil
			}
			return new(add(next[0]))
		}
	}
	run = supervisor.New(plan)

	watchdog := time.AfterFunc(grace, func() { cancel(errSilent) })
	defer watchdog.Stop()
	run.Advanced = func(next int) {
		if next > 0 && steps[next-1].took == 0 {
			steps[next-1].took = time.Since(steps[next-1].started)
		}
		if next < len(steps) {
			steps[next].started = time.Now()
			watchdog.Reset(steps[next].timeout + overdue)
		} else {
			watchdog.Reset(grace)
		}
	}

	input, feed := io.Pipe()
	fed := make(chan struct{})
	go func() {
		defer close(fed)
		if err := run.WriteInput(feed); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			cancel(fmt.Errorf("copying the project: %w", err))
		}
		feed.Close()
	}()

	var stderr tail
	container := backend.Container{
		Root: backend.LayerName(s.top), Labels: e.labels(lifetime, t.layer, s.top),
		Args: supervisor.Args(), User: e.user, Mounts: s.mounts, Memory: []string{PrivateDir}, Network: t.network, Hosts: t.hosts,
		Stdin: input, Stdout: run, Stderr: &stderr,
	}
	if t.started != nil {
		container.Started = func(name string) { t.started(name, lifetime) }
	}
	// Docker takes a tenth of a second to stop and remove a container. Services would still be joined to it.
	if e.options.SkipWait && e.info.Kind == "docker" && !plan.Layer && t.started == nil {
		container.Stdout = untilFinished{run}
	}
	if plan.Layer {
		container.Keep = func() bool { return run.Finished }
		container.Loopback = t.loopback
	}
	err := e.runContainer(ctx, s.limits, container)
	input.Close()
	run.Close()
	<-fed

	results := make([]Result, len(run.Outcomes))
	for i := range results {
		results[i] = result(i)
	}
	stepFailed := len(results) > 0 && results[len(results)-1].ExitCode != 0
	switch {
	case parent.Err() != nil:
		return nil, parent.Err()
	case !plan.Layer && run.Finished, plan.Layer && stepFailed, err == nil && run.Finished:
		return results, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, cutShort(run.Started, err, stderr.bytes())
}

// untilFinished ends a container's output with its plan.
type untilFinished struct{ *supervisor.Run }

var errFinished = errors.New("the container has done its work")

func (u untilFinished) Write(p []byte) (int, error) {
	n, err := u.Run.Write(p)
	if err == nil && u.Finished {
		err = errFinished
	}
	return n, err
}

// cutShort explains a container that did not get to the end of its plan.
func cutShort(started bool, err error, stderr []byte) error {
	switch {
	case mentionsFullDisk(fmt.Append(stderr, err)):
		return errDiskFull
	case !started && len(stderr) > 0:
		return fmt.Errorf("the project could not be copied into the container: %s", firstLine(stderr))
	case !started && err != nil:
		return err
	case err != nil:
		return fmt.Errorf("the container's run broke off (%w); check the engine and run again", err)
	}
	return fmt.Errorf("the container stopped before its work was done (%s); check the engine and run again", lastLine(stderr))
}

// runScript runs a shell script of nuhuh's own. The container is kept only if every command in it succeeds.
func (e *Engine) runScript(ctx context.Context, container backend.Container, script string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	const success = "nuhuh: done"
	script = "set -e; umask 022; PATH=" + systemPath + ":$PATH\n" + script + "\necho " + success + " >&2"
	var stderr tail
	container.Args = append([]string{"/bin/sh", "-c", script, "nuhuh"}, args...)
	container.Stdin = cmp.Or(container.Stdin, io.Reader(strings.NewReader("")))
	container.Stdout, container.Stderr = cmp.Or(container.Stdout, io.Discard), &stderr
	succeeded := func() bool { return lastLine(stderr.bytes()) == success }
	if keep := container.Keep; keep != nil {
		container.Keep = func() bool { return succeeded() && keep() }
	}
	if err := e.runContainer(ctx, Limits{}, container); err != nil || succeeded() {
		return err
	}
	return errors.New(lastLine(stderr.bytes()))
}

func (e *Engine) runContainer(ctx context.Context, limits Limits, container backend.Container) error {
	container.Name = "nuhuh-" + strings.ToLower(rand.Text()[:16])
	container.MemoryBytes = cmp.Or(limits.MemoryBytes, e.info.MemoryBytes/4*3)
	container.Processes = cmp.Or(limits.Processes, defaultProcesses)
	err := e.backend.Run(ctx, container)
	if errors.Is(err, errFinished) {
		e.untidy.Store(true) // The next run looks whether it went.
		return nil
	}
	cleanup, cancel := backend.Cleanup(ctx)
	defer cancel()
	if err = cmp.Or(err, e.backend.RemoveContainer(cleanup, container.Name)); err != nil {
		e.untidy.Store(true)
	}
	return err
}

// memoryAround returns Result.EngineMemory. A virtual machine has a small share of this one's, so there the default limit counts too.
func (e *Engine) memoryAround(limits Limits) int64 {
	all := e.info.MemoryBytes
	if limits.MemoryBytes >= all || e.info.Elsewhere && (limits.MemoryBytes == 0 || limits.MemoryBytes >= all/4*3) {
		return all
	}
	return 0
}

// labels sets every label, because a container would inherit a missing one from its layer.
func (e *Engine) labels(lifetime time.Duration, layer, parent string) map[string]string {
	return map[string]string{
		backend.OwnerLabel:   e.owner,
		backend.SessionLabel: e.session,
		backend.ExpiresLabel: strconv.FormatInt(time.Now().Add(lifetime).Unix(), 10),
		backend.LayerLabel:   layer,
		backend.ParentLabel:  parent,
	}
}

// containerEnv is a step's whole environment. Of two values for a name, the later counts.
func containerEnv(image, job []string, step Step) []string {
	env := slices.Concat(
		[]string{"PATH=" + systemPath}, image,
		[]string{"HOME=" + HomeDir, "USER=nuhuh", "LOGNAME=nuhuh", "PWD=" + path.Join(WorkDir, step.Dir)},
		job, step.Env,
	)
	var folders string
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			folders = value
		}
	}
	return append(env, "PATH="+strings.Join(append(slices.Clone(step.Path), folders), ":"))
}

func resultOf(outcome supervisor.Outcome, output []byte, network bool) Result {
	result := Result{ExitCode: outcome.ExitCode, Tail: output}
	if !network {
		result.BlockedConnections = outcome.BlockedConnections
	}
	// The supervisor starts each step through env, whose complaint is then all the output there is.
	envFailed := bytes.HasPrefix(output, []byte("env: ")) && bytes.Count(output, []byte("\n")) <= 2
	switch {
	case outcome.ExitCode == 0:
	case outcome.MemoryKills > 0:
		result.Ending = OutOfMemory
	case outcome.RefusedForks > 0:
		result.Ending = OutOfProcesses
	case outcome.TimedOut:
		result.Ending = TimedOut
	case envFailed && (outcome.ExitCode == 126 || outcome.ExitCode == 127):
		result.Ending = NotStarted
	case diskWasFull(outcome.FreeBytes, output):
		result.Ending = OutOfDisk
	}
	return result
}

func firstLine(output []byte) string {
	line, _, _ := bytes.Cut(bytes.TrimSpace(output), []byte("\n"))
	return string(line)
}

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	return cmp.Or(string(output[bytes.LastIndexByte(output, '\n')+1:]), "it gave no reason")
}
