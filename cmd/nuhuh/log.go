package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
)

var errLimit = errors.New("--limit must be above zero; give one such as 20")

func newLogCommand(flags *globalFlags) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show the gate's latest decisions",
		Args:  flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit <= 0 {
				return errLimit
			}
			entries, damaged, err := gatelog.Latest(limit)
			if err != nil {
				return err
			}
			if damaged > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "nuhuh: lines of the log that are no decisions were passed over:", damaged)
			}
			if flags.json {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"decisions": entries})
			}
			if len(entries) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No decisions yet; `nuhuh init` installs the gate.")
			}
			for _, entry := range entries {
				fmt.Fprint(cmd.OutOrStdout(), entry)
			}
			return nil
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "show the last `N` decisions")
	return cmd
}
