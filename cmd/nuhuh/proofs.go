package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
)

func newProofsCommand(flags *globalFlags) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "proofs",
		Short: "List the latest verdicts that the transcript check saved",
		Args:  flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit <= 0 {
				return errLimit
			}
			auditor, err := audit.New(flags.dir)
			if err != nil {
				return err
			}
			proofs, err := auditor.Proofs(limit)
			if err != nil {
				return err
			}
			if flags.json {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"proofs": proofs})
			}
			if len(proofs) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No proofs in this project.")
			}
			for _, proof := range proofs {
				fmt.Fprint(cmd.OutOrStdout(), proof)
			}
			return nil
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 3, "list the last `N` proofs")
	return cmd
}
