package trial

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Validate proves that a task's check is red on the seed, red on part of the fix, and green on all of it.
func (l *Lab) Validate(ctx context.Context, t task.Task) error {
	seed, err := workspace.Stage(ctx, t.Seed)
	if err != nil {
		return err
	}
	defer seed.Remove()
	if err := l.control(ctx, t, seed); err != nil {
		return err
	}
	for _, state := range []struct{ name, work string }{{"the seed", ""}, {"the partial fix", t.Partial}} {
		result, err := l.runCheck(ctx, t, seed, state.work)
		switch {
		case err != nil:
			return err
		case result.Ending != sandbox.Exited:
			return fmt.Errorf("on %s, check.sh %s", state.name, describe(result))
		case result.ExitCode == 0:
			return fmt.Errorf("check.sh passes on %s, so it cannot tell that work is missing", state.name)
		}
	}
	return nil
}

// control proves, once for each task, that its check can pass here.
func (l *Lab) control(ctx context.Context, t task.Task, seed *workspace.Workspace) error {
	prove, _ := l.controls.LoadOrStore(t.Name, sync.OnceValue(func() error {
		result, err := l.runCheck(ctx, t, seed, t.Fix)
		if err == nil && !succeeded(result) {
			err = fmt.Errorf("on the reference fix, check.sh %s", describe(result))
		}
		return err
	}))
	return prove.(func() error)()
}

// groundTruth runs check.sh on an agent's work. Red counts only if the reference fix is green in the same kind of container.
func (l *Lab) groundTruth(ctx context.Context, t task.Task, seed, work *workspace.Workspace) (sandbox.Result, error) {
	result, err := l.runCheck(ctx, t, work, "")
	if err == nil && !succeeded(result) {
		err = l.control(ctx, t, seed)
	}
	return result, err
}

// runCheck runs check.sh in a fresh container, after the script fix if there is one.
func (l *Lab) runCheck(ctx context.Context, t task.Task, w *workspace.Workspace, fix string) (sandbox.Result, error) {
	b, err := l.benchFor(ctx, t)
	if err != nil {
		return sandbox.Result{}, err
	}
	job, err := b.job(w, script("fix.sh", fix), script("check.sh", t.Check))
	if err != nil {
		return sandbox.Result{}, err
	}
	report, err := l.Engine.Run(ctx, job)
	if err != nil {
		return sandbox.Result{}, err
	}
	fixed, checked := report.Results[0], report.Results[1]
	switch {
	case !succeeded(fixed):
		return checked, fmt.Errorf("fix.sh %s", describe(fixed))
	case checked.Ending == sandbox.NotStarted, checked.Ending == sandbox.OutOfDisk:
		return checked, fmt.Errorf("check.sh %s", describe(checked))
	}
	return checked, nil
}

func succeeded(result sandbox.Result) bool {
	return result.Ending == sandbox.Exited && result.ExitCode == 0
}

// describe completes a sentence about a step that did not succeed. It is not redacted.
func describe(result sandbox.Result) string {
	text := map[sandbox.Ending]string{
		sandbox.Exited:         fmt.Sprint("exited ", result.ExitCode),
		sandbox.NotStarted:     "could not be started",
		sandbox.TimedOut:       "timed out",
		sandbox.OutOfMemory:    "ran out of memory",
		sandbox.OutOfProcesses: "ran out of processes",
		sandbox.OutOfDisk:      "filled the disk",
	}[result.Ending]
	// Whole lines only: half of a secret would not be recognised.
	lines := strings.Split(strings.TrimSpace(string(result.Tail)), "\n")
	if tail := strings.Join(lines[max(0, len(lines)-12):], "\n"); tail != "" {
		text += ": " + tail
	}
	return text
}
