package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

type logFlags struct {
	*globalFlags
	limit          int
	since, project string
	summary        bool
}

func newLogCommand(global *globalFlags) *cobra.Command {
	flags := &logFlags{globalFlags: global}
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show the gate's decisions, or a summary of them",
		Example: `  nuhuh log
  nuhuh log --summary --since 7d
  nuhuh log --project . --since 2026-01-31`,
		Args: global.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	set := cmd.Flags()
	set.IntVarP(&flags.limit, "limit", "n", 20, "show the last `N` decisions; with --since or --summary, all of them by default")
	set.StringVar(&flags.since, "since", "", "only from `WHEN` on: 7d, 12h or a date")
	set.StringVar(&flags.project, "project", "", "only in the project at `DIR`, or with that folder name")
	set.BoolVar(&flags.summary, "summary", false, "count by day and project, and show what was caught and what could not be checked")
	return cmd
}

func (f *logFlags) run(cmd *cobra.Command) (err error) {
	filter, none := gatelog.Filter{Project: f.project}, "No decisions yet; `nuhuh init` installs the gate."
	if f.limit <= 0 {
		return errNoLimit
	}
	if cmd.Flags().Changed("since") {
		if filter.Since, err = gatelog.ParseSince(f.since, time.Now()); err != nil {
			return err
		}
	}
	if hostpath.IsDir(f.project) {
		filter.Project = hostpath.Resolved(hostpath.Absolute(f.project))
	}
	if filter != (gatelog.Filter{}) {
		none = "No decisions match; widen --since or --project."
	}
	if (f.summary || f.since != "") && !cmd.Flags().Changed("limit") {
		f.limit = math.MaxInt
	}
	entries, damaged, err := gatelog.Latest(f.limit, filter)
	if damaged > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "nuhuh: lines of the log that are no decisions were passed over:", damaged)
	}
	switch {
	case err != nil:
		return err
	case !f.summary:
		return showList(cmd, f.globalFlags, "decisions", entries, none)
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width < 40 {
		width = 100
	}
	summary := gatelog.Summarize(entries)
	return f.show(cmd.OutOrStdout(), map[string]any{"summary": summary}, cmp.Or(summary.Text(width), none+"\n"))
}
