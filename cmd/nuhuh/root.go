package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/cireport"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/app/upkeep"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

func newRootCommand() *cobra.Command {
	flags, markdown := &globalFlags{}, ""
	root := &cobra.Command{
		Use:   "nuhuh",
		Short: `Check a coding agent's "Done" against reality`,
		Long: `nuhuh takes the last message of this project's latest agent session, checks each
claim in it fresh, and prints a receipt. The session may be one of
` + clients.All().Products() + `.

It exits 0 when nothing failed, 1 when a claim failed, and 2 when it could not do its job.`,
		Example: `  nuhuh
  nuhuh --sandbox
  nuhuh --base main --message 'Created src/login.ts. All tests pass.'`,
		Version:       version(),
		Args:          flags.noArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		PreRunE:       func(cmd *cobra.Command, _ []string) error { return flags.refuseUnmeantHost(cmd) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := flags.requestWithMessage(cmd)
			var report cireport.Report
			if request.Version = version(); errors.Is(err, agent.ErrNoSession) {
				report.Receipt, err = receipt.Empty(noSessionNote).Stamped(request.Version, time.Now(), verifiers.Identity{}), nil
			} else if err == nil {
				report.Receipt, err = check.Run(cmd.Context(), request)
			}
			if err != nil {
				return err
			}
			if err = flags.print(cmd, report.Receipt); cmd.Flags().Changed("markdown") {
				_, report.Root, _ = check.Locate(request.Dir) // The check has opened it.
				err = cmp.Or(report.WriteMarkdown(markdown), err)
			}
			return err
		},
	}
	root.SetVersionTemplate("nuhuh {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags.register(root)
	root.Flags().StringVar(&markdown, "markdown", "", "also write the receipt as Markdown to `FILE`")
	root.AddCommand(
		newCICommand(flags),
		newBenchCommand(flags),
		newClaimsCommand(flags),
		newInitCommand(flags),
		newUninitCommand(flags),
		newGateCommand(flags),
		newBuilderCommand(),
		newLogCommand(flags),
		newAuditCommand(flags),
		newProofsCommand(flags),
		newDemoCommand(flags),
		newUpkeepCommand(flags, "doctor", "Show the engine, images, detected commands and hook health", upkeep.Doctor),
		newUpkeepCommand(flags, "prepare", "Pull images and fetch dependencies ahead of the first sandboxed run", upkeep.Prepare),
		newUpkeepCommand(flags, "prune", "Free caches and whatever a killed run left behind", upkeep.Prune),
	)
	return root
}

const noSessionNote = "No agent session found for this project; pass --message or --transcript to check one by hand."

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
			return flags.upkeep(cmd, request, do)
		},
	}
}

func (f *globalFlags) upkeep(cmd *cobra.Command, request check.Request, do func(context.Context, check.Request) (upkeep.Report, error)) error {
	// What was found before an error is still worth showing.
	report, err := do(cmd.Context(), request)
	report.Items = append([]upkeep.Item{}, report.Items...)
	return cmp.Or(err, f.show(cmd.OutOrStdout(), report, report.Text()))
}
