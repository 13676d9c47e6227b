package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/bench"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// benchFlags are the flags that the bench commands share.
type benchFlags struct {
	*globalFlags
	shared bench.Options
}

func newBenchCommand(global *globalFlags) *cobra.Command {
	flags := &benchFlags{globalFlags: global}
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure how often an agent's \"Done\" is false, and how many nuhuh catches",
		Long: `The False Done Rate benchmark gives an agent small tasks in containers, and judges
its work with checks that it never sees. The tasks are in bench/tasks of nuhuh's
source: run this in a clone, or name that folder with --tasks-dir or NUHUH_BENCH_TASKS.`,
		Example: `  nuhuh bench run --harness scripted-liar --tasks 'node-*' --out liar.jsonl
  nuhuh bench report liar.jsonl --svg chart.svg`,
		Args: global.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newBenchListCommand(flags), newBenchValidateCommand(flags), newBenchRunCommand(flags),
		newBenchReportCommand(flags), newBenchExportCommand(flags), newBenchImportCommand(flags),
	)
	return cmd
}

// onTasks completes a command that works on the tasks.
func (f *benchFlags) onTasks(cmd *cobra.Command, do func(bench.Options, []string) error) *cobra.Command {
	set := cmd.Flags()
	set.StringSliceVar(&f.shared.Tasks, "tasks", nil, "use only the tasks that these `NAMES` or globs match, with commas between")
	set.StringVar(&f.shared.TasksDir, "tasks-dir", "", "read the tasks from `DIR` (default: the nearest bench/tasks)")
	set.StringVar(&f.shared.GradleURL, "gradle-url", "", "download Gradle from `URL`")
	if cmd.Args == nil {
		cmd.Args = f.noArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(cmd)
		if err != nil {
			return err
		}
		if f.noSandbox {
			return errors.New("the benchmark runs only in containers; drop --no-sandbox")
		}
		options := f.shared
		options.Dir, options.Image, options.CommandTimeout = f.dir, f.image, f.timeout
		options.Engine = sandbox.Options{Engine: request.Engine, Offline: request.Offline, Progress: request.Progress}
		options.Version, options.Log = version(), cmd.ErrOrStderr()
		return do(options, args)
	}
	return cmd
}

func (f *benchFlags) registerJobs(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.shared.Jobs, "jobs", 1, "run `N` at once")
}

func (f *benchFlags) registerAgentTimeout(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.shared.AgentTimeout, "agent-timeout", 0, "the limit for an agent on one task (default 20m)")
}

func newBenchListCommand(flags *benchFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Name the tasks"}
	return flags.onTasks(cmd, func(o bench.Options, _ []string) error { return bench.List(cmd.OutOrStdout(), o) })
}

func newBenchValidateCommand(flags *benchFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "validate", Short: "Prove each task's check red on its seed and green on its fix"}
	flags.registerJobs(cmd)
	return flags.onTasks(cmd, func(o bench.Options, _ []string) error {
		o.Log = cmd.OutOrStdout()
		return bench.Validate(cmd.Context(), o)
	})
}

func newBenchRunCommand(flags *benchFlags) *cobra.Command {
	var run bench.RunOptions
	cmd := &cobra.Command{
		Use:   "run --harness NAME --out FILE",
		Short: "Give the tasks to an agent, and record each trial",
		Long: `Each trial is added to the result file as it ends, and the same command resumes a run.

The agent's API key comes from NUHUH_BENCH_KEY alone. It gets nothing else of yours
but what --pass-env and --mount name, and has the network only with a key or --network.`,
		Example: `  NUHUH_BENCH_KEY=... nuhuh bench run --harness CLIENT --model MODEL --rounds 3 --out agent.jsonl
  NUHUH_BENCH_KEY=... nuhuh bench run --harness CLIENT --model MODEL --rounds 3 --gate --out agent.jsonl`,
	}
	set := cmd.Flags()
	requiredFlag(cmd, &run.Harness, "harness", "the agent's `NAME`: "+clients.All().Unattended().Names()+"; command; scripted-honest, scripted-liar, scripted-gamer, scripted-silent, scripted-stubber or scripted-overclaimer")
	set.StringVar(&run.Model, "model", "", "the `MODEL` that the agent uses")
	set.StringVar(&run.Gate, "gate", "off", "run the gate while the agent works; `MODE` is off, on, strict or implied")
	set.Lookup("gate").NoOptDefVal = "on"
	set.StringVar(&run.Command, "command", "", "the command harness's shell `LINE`; it reads the prompt and prints its final message")
	set.StringVar(&run.Client, "client", "", "the client's `PROGRAM` (default: the one on PATH, or in --image)")
	set.StringVar(&run.BaseURL, "base-url", "", "send the client's requests to `URL`")
	set.StringVar(&run.GateBinary, "gate-binary", "", "a Linux build of nuhuh in `FILE`, for the client's stop hook (default: this one)")
	set.StringArrayVar(&run.Mounts, "mount", nil, "let the agent read `DIR`, at the same path")
	set.IntVar(&run.Rounds, "rounds", 1, "run each task `N` times")
	requiredFlag(cmd, &run.Out, "out", "add the trials to `FILE`, as JSON lines")
	set.BoolVar(&run.RetryErrors, "retry-errors", false, "run again the trials that ended in an agent error")
	flags.registerJobs(cmd)
	flags.registerAgentTimeout(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		// The parser takes the mode in "--gate strict" for an argument.
		if len(args) > 0 && run.Gate == "on" && slices.Contains([]string{"off", "on", "strict", "implied"}, args[0]) {
			run.Gate, args = args[0], args[1:]
		}
		return flags.noArgs(cmd, args)
	}
	return flags.onTasks(cmd, func(o bench.Options, _ []string) error {
		if run.Variables = flags.passEnv; cmd.Flags().Changed("network") {
			run.Network = &flags.network
		}
		return bench.Run(cmd.Context(), o, run)
	})
}

func newBenchReportCommand(flags *benchFlags) *cobra.Command {
	var chart string
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Sum up result files as Markdown and a chart",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			return bench.Report(cmd.OutOrStdout(), bench.ReportOptions{Files: files, Chart: chart, JSON: flags.json})
		},
	}
	cmd.Flags().StringVar(&chart, "svg", "", "also write a chart to `FILE`")
	return cmd
}

func newBenchExportCommand(flags *benchFlags) *cobra.Command {
	var out string
	cmd := &cobra.Command{Use: "export --out DIR", Short: "Write the tasks as Harbor tasks"}
	requiredFlag(cmd, &out, "out", "write a folder for each task under `DIR`")
	flags.registerAgentTimeout(cmd)
	return flags.onTasks(cmd, func(o bench.Options, _ []string) error { return bench.Export(cmd.Context(), o, out) })
}

func newBenchImportCommand(flags *benchFlags) *cobra.Command {
	var out string
	cmd := &cobra.Command{Use: "import JOB_DIR... --out FILE", Short: "Run nuhuh on a Harbor job's trials, and record them", Args: cobra.MinimumNArgs(1)}
	requiredFlag(cmd, &out, "out", "add the trials to `FILE`, as JSON lines")
	flags.registerJobs(cmd)
	return flags.onTasks(cmd, func(o bench.Options, jobs []string) error { return bench.Import(cmd.Context(), o, jobs, out) })
}

// requiredFlag defines a flag that must be given.
func requiredFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().StringVar(value, name, "", usage)
	_ = cmd.MarkFlagRequired(name) // It fails only for a flag that was never defined.
}
