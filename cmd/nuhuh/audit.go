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
		Short: "Compare a claim about tests with the output that the agent saw",
		Long: `Audit runs nothing. It is silent unless the last message claims a test result
that the session's own test output contradicts. Then it prints a verdict, saves
it as a proof and exits 1.`,
		Args: flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var finding *audit.Finding
			request, err := flags.requestWithMessage(cmd)
			if err == nil {
				finding, err = audit.Run(cmd.Context(), request)
			}
			switch {
			case finding != nil && err != nil:
				complain(err)
			case err != nil && !errors.Is(err, agent.ErrNoSession):
				return err
			}
			if finding == nil {
				return flags.show(cmd.OutOrStdout(), map[string]any{"finding": nil}, "")
			}
			return cmp.Or(flags.show(cmd.OutOrStdout(), map[string]any{"finding": finding}, finding.String()), errFailed)
		},
	}
}
