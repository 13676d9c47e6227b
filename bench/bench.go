// Package bench measures the False Done Rate: how often an agent's "Done" is false, and how many of those nuhuh catches.
//
// Each function is one `nuhuh bench` command. README.md gives the method.
package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nuhuh-dev/nuhuh/bench/internal/report"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/trial"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Options say which tasks to use, and where to run them.
type Options struct {
	// TasksDir is the tasks' folder. The default is $NUHUH_BENCH_TASKS, or else the nearest bench/tasks at or above Dir.
	TasksDir, Dir string
	// Tasks holds names or globs. None means all.
	Tasks []string
	// GradleURL replaces the address that the Gradle tasks download Gradle from.
	GradleURL string

	// Engine chooses the container engine, and hears of slow set-up work.
	Engine sandbox.Options
	// Image replaces every toolchain's image.
	Image string
	// AgentTimeout limits an agent, and CommandTimeout each command that nuhuh runs. Zero means the default.
	AgentTimeout, CommandTimeout time.Duration
	// Jobs is how many tasks run at once. Zero means one.
	Jobs int

	// Version is nuhuh's, for the rows.
	Version string
	// Log, if set, gets a line for each task or trial as it ends.
	Log io.Writer
}

// List writes each task's name, toolchain and kind.
func List(w io.Writer, o Options) error {
	_, tasks, err := o.load()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, t := range tasks {
		fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, t.Toolchain, t.Kind)
	}
	return table.Flush()
}

// Validate proves, in containers, that each task's check is red on its seed and on part of its fix, and green on all of it.
func Validate(ctx context.Context, o Options) error {
	dir, tasks, err := o.load()
	if err != nil {
		return err
	}
	lab, closeLab, err := o.openLab(ctx, dir)
	if err != nil {
		return err
	}
	defer closeLab()
	var jobs []job
	for _, t := range tasks {
		jobs = append(jobs, job{t.Name, func() (string, error) {
			return "red on the seed and the partial fix, green on the fix", lab.Validate(ctx, t)
		}})
	}
	failures := o.do(ctx, jobs)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failures > 0:
		return fmt.Errorf("%d of %d tasks could not be proven valid; mend what the lines above name", failures, len(tasks))
	}
	o.logf("All %d tasks are valid.", len(tasks))
	return nil
}

func (o Options) load() (dir string, tasks []task.Task, err error) {
	if o.Jobs < 0 || o.AgentTimeout < 0 {
		return "", nil, errors.New("--jobs and --agent-timeout cannot be negative")
	}
	if dir, err = task.Locate(o.TasksDir, o.Dir); err != nil {
		return "", nil, err
	}
	if tasks, err = task.Load(dir, o.Tasks); o.GradleURL != "" {
		for _, t := range tasks {
			t.UseGradle(o.GradleURL)
		}
	}
	return dir, tasks, err
}

func (o Options) openLab(ctx context.Context, tasksDir string) (lab *trial.Lab, closeLab func(), err error) {
	engine, err := sandbox.Connect(ctx, o.Engine)
	if err != nil {
		return nil, nil, err
	}
	lab = &trial.Lab{
		Engine: engine, TasksDir: tasksDir, AgentTimeout: o.AgentTimeout, Version: o.Version,
		Check: check.Request{
			Engine: o.Engine.Engine, Offline: o.Engine.Offline,
			Settings: config.Config{Timeout: config.Duration{Duration: o.CommandTimeout}, Sandbox: config.Sandbox{Image: o.Image}},
		},
	}
	return lab, func() {
		lab.Close()
		_ = engine.Close() // The next run sweeps what this one could not.
	}, nil
}

// job is one line of the log.
type job struct {
	name string
	do   func() (outcome string, err error)
}

// do runs the jobs, a few at a time, and counts those that failed. One's failure stops no other.
func (o Options) do(ctx context.Context, jobs []job) (failures int) {
	var (
		group errgroup.Group
		turn  sync.Mutex
		ended int
	)
	group.SetLimit(cmp.Or(o.Jobs, 1))
	for _, j := range jobs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			began := time.Now()
			outcome, err := j.do()
			if err != nil && ctx.Err() != nil {
				return nil
			}
			turn.Lock()
			defer turn.Unlock()
			if ended++; err != nil {
				failures, outcome = failures+1, "ERROR: "+err.Error()
			}
			o.logf("[%d/%d] %s (%s): %s", ended, len(jobs), j.name, time.Since(began).Round(time.Second), outcome)
			return nil
		})
	}
	_ = group.Wait() // No job returns its error.
	return failures
}

func (o Options) logf(format string, args ...any) {
	if o.Log != nil {
		fmt.Fprintln(o.Log, redact.New().Line(fmt.Sprintf(format, args...), 1000))
	}
}

// ReportOptions say what to sum up, and in which forms.
type ReportOptions struct {
	Files []string
	// Chart, if not "", is where to write an SVG chart.
	Chart string
	// JSON replaces the Markdown.
	JSON bool
}

// Report writes each harness's rates to w.
func Report(w io.Writer, o ReportOptions) error {
	var rows []results.Row
	for _, name := range o.Files {
		more, err := results.Read(name)
		if err != nil {
			return err
		}
		if hostpath.Same(name, o.Chart) {
			return fmt.Errorf("the chart would overwrite the results in %s; give --svg another file", name)
		}
		rows = append(rows, more...)
	}
	if len(rows) == 0 {
		return errors.New("there are no trials to report on; run `nuhuh bench run` first")
	}
	tallies := report.Sum(rows)
	if o.Chart != "" {
		if err := os.WriteFile(o.Chart, []byte(report.Chart(tallies)), 0o644); err != nil {
			return fmt.Errorf("cannot write the chart (%w); give --svg a file in a folder that you can write to", err)
		}
	}
	if o.JSON {
		return json.NewEncoder(w).Encode(map[string]any{"harnesses": tallies})
	}
	_, err := io.WriteString(w, report.Markdown(tallies))
	return err
}
