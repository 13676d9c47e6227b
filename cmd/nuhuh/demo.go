package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/demo"
)

func newDemoCommand(flags *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   `Verify a staged "Done" with two true and two false claims`,
		Long:    "Demo stages a small project in a temporary folder and checks it for real. As two claims are false, it exits 1.",
		Args:    flags.noArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return flags.refuseUnmeantHost(cmd) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := flags.request(cmd)
			if err != nil {
				return err
			}
			message, result, err := demo.Run(cmd.Context(), request)
			if err != nil {
				return err
			}
			if !flags.json {
				fmt.Fprintf(cmd.OutOrStdout(), "The agent says: %s\n\n", message)
			}
			return flags.print(cmd, result)
		},
	}
}
