package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func newClaimsCommand(flags *globalFlags) *cobra.Command {
	var explain bool
	command := &cobra.Command{
		Use:     "claims",
		Short:   "List the claims in a message without checking them",
		Example: `  nuhuh claims --json --message 'Created src/login.ts. All tests pass.'`,
		Args:    flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := flags.requestWithMessage(cmd)
			if errors.Is(err, agent.ErrNoSession) {
				if !flags.json {
					return flags.print(cmd, receipt.Empty(noSessionNote))
				}
			} else if err != nil {
				return err
			}
			if explain {
				explained, err := check.Explain(cmd.Context(), request.Dir, request.Message)
				if err != nil {
					return err
				}
				return flags.show(cmd.OutOrStdout(), explained, explained.Text())
			}
			claims, err := check.RedactedClaims(cmd.Context(), request.Dir, request.Message)
			if err != nil {
				return err
			}
			return flags.show(cmd.OutOrStdout(), map[string]any{"claims": append([]patterns.Claim{}, claims...)}, receipt.ClaimsText(claims))
		},
	}
	command.Flags().BoolVar(&explain, "explain", false, "name the file and line of each rule that fired")
	return command
}
