package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/bench/internal/harness"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const (
	// kitFolder carries the harness's files in, and is gone from the project before the agent starts.
	kitFolder      = ".bench-kit"
	maxRecordBytes = 64 << 20
)

// turn is what came of starting an agent once.
type turn struct {
	// crash says why there is no answer. Without one, message and work are set.
	crash   string
	message string
	work    *workspace.Workspace
	// bounces counts the times that a hook sent the agent back.
	bounces int
	elapsed time.Duration
}

// start has an agent work on from. An error is the benchmark's own trouble, never the agent's.
func (l *Lab) start(ctx context.Context, h *harness.Harness, t task.Task, prompt string, seed, from *workspace.Workspace) (turn, error) {
	b, err := l.benchFor(ctx, t)
	if err != nil {
		return turn{}, err
	}
	if err := l.checkAnswersHidden(ctx, b, h); err != nil {
		return turn{}, err
	}
	args, err := h.Args(t, prompt)
	if err != nil {
		return turn{}, err
	}
	agent := sandbox.Step{Args: args, Env: h.Env, Timeout: cmp.Or(l.AgentTimeout, AgentTimeout)}
	if from != seed {
		agent.Env = append([]string{harness.BounceVariable + "=1"}, h.Env...)
	}
	record, log, archive := capture{room: maxRecordBytes}, capture{room: maxRecordBytes}, capture{room: workspace.MaxBytes}
	job, err := b.job(from,
		script("prepare", "set -e\nmv "+kitFolder+" "+harness.Kit+"\n"+h.Prepare),
		agent,
		record.of(h.Record),
		log.of(`cat "$HOME/.nuhuh/log.jsonl"`),
		archive.of(workspace.PackScript),
	)
	if err != nil {
		return turn{}, err
	}
	job.Mounts, job.Network = h.Mounts, h.Network
	job.Tree.Added = map[string][]byte{kitFolder + "/.keep": {}}
	for name, content := range h.Files {
		job.Tree.Added[kitFolder+"/"+name] = content
	}

	began := time.Now()
	report, err := l.Engine.Run(ctx, job)
	if err != nil {
		return turn{}, err
	}
	result := turn{elapsed: time.Since(began)}
	prepared, worked, packed := report.Results[0], report.Results[1], report.Results[4]
	switch {
	case !succeeded(prepared):
		return turn{}, fmt.Errorf("setting up the agent %s", describe(prepared))
	case worked.Ending == sandbox.NotStarted:
		return turn{}, fmt.Errorf("the agent %s", describe(worked))
	case !succeeded(worked):
		result.crash = "the agent " + describe(worked)
	case record.room < 0 || archive.room < 0 || !succeeded(packed):
		result.crash = "what the agent left is too large or unreadable"
	}
	if result.crash != "" {
		return result, nil
	}

	decisions, blocks := countDecisions(log.data.Bytes())
	result.bounces = blocks
	if result.message, err = h.Message(record.data.Bytes()); err != nil || strings.TrimSpace(result.message) == "" {
		result.crash = fmt.Sprint("the agent gave no final message: ", cmp.Or(err, errors.New("it said nothing")))
		return result, nil
	}
	if h.Hooked && decisions == 0 {
		return turn{}, errors.New("the gate was installed and never ran, so its effect cannot be measured; check that this version of the client has stop hooks")
	}
	if result.work, err = workspace.Unpack(ctx, &archive.data, seed); errors.Is(err, workspace.ErrRefused) {
		result.crash, err = err.Error(), nil
	}
	return result, err
}

// checkAnswersHidden refuses a container through whose mounts an agent could read a check or a fix.
func (l *Lab) checkAnswersHidden(ctx context.Context, b bench, h *harness.Harness) error {
	if h.Subject.Scripted {
		return nil
	}
	shown, err := b.shown(ctx)
	if err != nil {
		return err
	}
	for _, mount := range h.Mounts {
		shown = append(shown, mount.Source)
	}
	for _, folder := range shown {
		if hostpath.Contains(l.TasksDir, folder) || hostpath.Contains(folder, l.TasksDir) {
			return fmt.Errorf("the agent's container mounts %s, where it could read the checks and fixes; move the tasks or the mount", folder)
		}
	}
	return nil
}

func countDecisions(log []byte) (decisions, blocks int) {
	for line := range bytes.Lines(log) {
		var entry gatelog.Entry
		if json.Unmarshal(line, &entry) == nil {
			if decisions++; entry.Action == gatelog.Block {
				blocks++
			}
		}
	}
	return decisions, blocks
}

// capture keeps a step's standard output. Its room is negative once there was too much.
type capture struct {
	data bytes.Buffer
	room int
}

func (c *capture) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room >= 0 {
		c.data.Write(p)
	}
	return len(p), nil
}

func (c *capture) of(text string) sandbox.Step {
	step := script("collect", "exec 2>/dev/null\n"+text)
	step.Output = c
	return step
}
