package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
)

func newAuditCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "audit",
		Short: "Compare claims about checks with the output that the agent saw",
		Long: `Audit runs nothing. If the last message says that tests, lint, types or the build pass
and the session's own output contradicts it, audit prints a verdict, saves it as a
proof and exits 1. A green test run that was partial or out of date gets a note.`,
		Args: flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var report audit.Report
			request, err := flags.requestWithMessage(cmd)
			if err == nil {
				report, err = audit.Run(cmd.Context(), request)
			}
			switch {
			case report.Finding != nil && err != nil:
				complain(err)
			case err != nil && !errors.Is(err, agent.ErrNoSession):
				return err
			}
			if err = flags.show(cmd.OutOrStdout(), report, report.String()); report.Finding != nil {
				return cmp.Or(err, errFailed)
			}
			return err
		},
	}
}
