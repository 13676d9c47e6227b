package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/upkeep"
)

func newUpkeepCommand(flags *globalFlags, name, short string, do func(context.Context, check.Request) (upkeep.Report, error)) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := flags.request(cmd)
			if err != nil {
				return err
			}
			// What was found before an error is still worth showing.
			report, err := do(cmd.Context(), request)
			report.Items = append([]upkeep.Item{}, report.Items...)
			return cmp.Or(err, flags.show(cmd.OutOrStdout(), report, report.Text()))
		},
	}
}
