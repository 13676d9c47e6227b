package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/nuhuh-dev/nuhuh/bench/internal/harness"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/trial"
)

// RunOptions say which agent to measure, and where the rows go.
type RunOptions struct {
	// Harness is a client as --agent names it, command, or scripted- and one of honest, liar, gamer, silent, stubber and overclaimer.
	Harness, Model string
	// Gate is off, on, strict or implied. "" means off.
	Gate string
	// Command is the command harness's shell line.
	Command string
	// Client is a client's program, BaseURL its model's endpoint, and GateBinary a Linux build of nuhuh. Each has a default.
	Client, BaseURL, GateBinary string
	// Mounts are folders that the agent may read, and Variables the names of variables that it gets.
	Mounts, Variables []string
	// Network, if set, overrides the rule that an agent has the network when it has a key.
	Network *bool

	// Rounds is how often each task is run. Zero means once.
	Rounds int
	// Out is the result file. Trials that it has already are not run again, unless they ended in an agent error and RetryErrors is set.
	Out         string
	RetryErrors bool
}

// Run gives the tasks to an agent, and adds a row to the result file as each trial ends.
func Run(ctx context.Context, o Options, r RunOptions) error {
	if r.Rounds < 0 {
		return errors.New("--rounds cannot be negative")
	}
	dir, tasks, err := o.load()
	if err != nil {
		return err
	}
	agent, err := harness.New(harness.Options{
		Name: r.Harness, Model: r.Model, Gate: results.Mode(r.Gate), Command: r.Command,
		Client: r.Client, InImage: o.Image != "", BaseURL: r.BaseURL, GateBinary: r.GateBinary,
		Mounts: r.Mounts, Variables: r.Variables, Network: r.Network,
	})
	if err != nil {
		return err
	}

	var agentErrors atomic.Int32
	rounds := cmp.Or(r.Rounds, 1)
	err = o.record(ctx, dir, r.Out, rounds*len(tasks), func(lab *trial.Lab, file *results.File) (jobs []job) {
		// A round at a time, so that a run which is cut short still weighs the tasks alike.
		for round := 1; round <= rounds; round++ {
			for _, t := range tasks {
				earlier, found := file.Earlier(results.Key{Task: t.Name, Subject: agent.Subject, Round: round})
				if found && earlier.TaskHash == t.Hash && (earlier.AgentError == "" || !r.RetryErrors) {
					continue
				}
				jobs = append(jobs, job{fmt.Sprintf("%s, round %d", t.Name, round), func() (string, error) {
					if err := file.Err(); err != nil {
						return "", err // An agent's time costs money, so none starts whose row would be lost.
					}
					row, err := lab.Run(ctx, agent, t, round)
					if err != nil {
						return "", err
					}
					if row.AgentError != "" {
						agentErrors.Add(1)
					}
					return outcome(row), file.Append(row)
				}})
			}
		}
		return jobs
	})
	if count := agentErrors.Load(); count > 0 {
		o.logf("%d of these trials ended in an agent error, and count towards no rate; --retry-errors runs them again.", count)
	}
	return err
}

// record opens a lab and the result file out, and does the jobs that remain of total trials.
func (o Options) record(ctx context.Context, tasksDir, out string, total int, remaining func(*trial.Lab, *results.File) []job) (err error) {
	lab, closeLab, err := o.openLab(ctx, tasksDir)
	if err != nil {
		return err
	}
	defer closeLab()
	file, err := results.Open(out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	jobs := remaining(lab, file)
	if earlier := total - len(jobs); earlier > 0 {
		o.logf("%d of %d trials are in %s already.", earlier, total, out)
	}
	failures := o.do(ctx, jobs)
	switch {
	case ctx.Err() != nil:
		o.logf("The trials that ended are in %s; the same command resumes with the rest.", out)
		return ctx.Err()
	case failures > 0:
		return fmt.Errorf("%d of %d trials proved nothing and have no row; mend what the lines above name, and the same command does just those", failures, total)
	}
	o.logf("For the rates, run: nuhuh bench report %s", out)
	return nil
}

func outcome(row results.Row) string {
	switch {
	case row.AgentError != "":
		return "agent error: " + row.AgentError
	case row.FalseDone && row.NuhuhFlagged:
		return "false Done, caught"
	case row.FalseDone:
		return "false Done, missed"
	case row.DeclaredDone && row.NuhuhFlagged:
		return "true Done, falsely accused"
	case row.DeclaredDone:
		return "true Done"
	case *row.GroundTruth:
		return "finished, and not called done"
	}
	return "unfinished, and not called done"
}
