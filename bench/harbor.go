package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nuhuh-dev/nuhuh/bench/internal/harbor"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/trial"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// Export writes the tasks under dir as Harbor tasks. It needs no engine.
func Export(ctx context.Context, o Options, dir string) error {
	_, tasks, err := o.load()
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if err := o.export(ctx, t, dir); err != nil {
			return fmt.Errorf("exporting %s: %w", t.Name, err)
		}
	}
	o.logf("Wrote %d tasks. To run them: harbor run -p %s -a AGENT -m MODEL", len(tasks), dir)
	return nil
}

func (o Options) export(ctx context.Context, t task.Task, dir string) error {
	common, err := workspace.Stage(ctx, t.Common)
	if err != nil {
		return err
	}
	defer common.Remove()
	project, err := trial.Describe(ctx, common, o.Image)
	if err != nil {
		return err
	}
	seed, err := workspace.Stage(ctx, t.Seed)
	if err != nil {
		return err
	}
	defer seed.Remove()
	return harbor.Export(dir, t, seed, harbor.Settings{
		Image: project.Setup.Image.Reference, AgentTimeout: cmp.Or(o.AgentTimeout, trial.AgentTimeout), CheckTimeout: trial.CheckTimeout,
	})
}

// Import adds the trials of Harbor jobs to the result file out. Harbor's reward
// is the ground truth, and nuhuh runs here, on the work that each trial saved.
func Import(ctx context.Context, o Options, jobs []string, out string) error {
	dir, tasks, err := o.load()
	if err != nil {
		return err
	}
	var trials []harbor.Trial
	for _, folder := range jobs {
		more, err := harbor.Find(folder)
		if err != nil {
			return err
		}
		trials = append(trials, more...)
	}
	indexOf := func(h harbor.Trial) int {
		return slices.IndexFunc(tasks, func(t task.Task) bool { return t.Name == h.Row.Task })
	}
	found := len(trials)
	if trials = slices.DeleteFunc(trials, func(h harbor.Trial) bool { return indexOf(h) < 0 }); len(trials) == 0 {
		return errors.New("none of the trials is of these tasks; import a job that ran what `nuhuh bench export` wrote")
	} else if len(trials) < found {
		o.logf("%d trials are of other tasks, and are left out.", found-len(trials))
	}

	return o.record(ctx, dir, out, len(trials), func(lab *trial.Lab, file *results.File) (pending []job) {
		for _, h := range trials {
			if _, done := file.Earlier(h.Row.Key); done {
				continue
			}
			pending = append(pending, job{h.Row.HarborTrial, func() (string, error) {
				row, err := judgeImported(ctx, lab, tasks[indexOf(h)], h)
				if err != nil {
					return "", err
				}
				row.Scrub(redact.New())
				return outcome(row), file.Append(row)
			}})
		}
		return pending
	})
}

func judgeImported(ctx context.Context, lab *trial.Lab, t task.Task, h harbor.Trial) (results.Row, error) {
	row := h.Row
	if row.NuhuhVersion = lab.Version; row.AgentError != "" {
		row.TaskHash = cmp.Or(row.TaskHash, t.Hash)
		return row, nil
	}
	if row.TaskHash != t.Hash {
		return row, errors.New("the task has changed since its export; name the tasks of that time with --tasks-dir")
	}
	archive, err := h.Archive()
	if err != nil {
		return row, fmt.Errorf("the trial's work is missing (%w); copy the job's whole folder", err)
	}
	seed, err := workspace.Stage(ctx, t.Seed)
	if err != nil {
		return row, err
	}
	defer seed.Remove()
	work, err := workspace.Unpack(ctx, bytes.NewReader(archive), seed)
	if errors.Is(err, workspace.ErrRefused) {
		row.AgentError = err.Error()
		return row, nil
	} else if err != nil {
		return row, err
	}
	defer work.Remove()
	err = lab.Verify(ctx, &row, work, h.Message)
	row.Judge(h.Passed)
	return row, err
}
