package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
	"github.com/nuhuh-dev/nuhuh/internal/app/gatelog"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

func newLogCommand(flags *globalFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "Show the gate's latest decisions"}
	cmd.Flags().IntP("limit", "n", 20, "show the last `N` decisions")
	return listing(cmd, flags, "decisions", "No decisions yet; `nuhuh init` installs the gate.", func(limit int) ([]gatelog.Entry, error) {
		entries, damaged, err := gatelog.Latest(limit)
		if damaged > 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "nuhuh: lines of the log that are no decisions were passed over:", damaged)
		}
		return entries, err
	})
}

func newProofsCommand(flags *globalFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "proofs", Short: "List the latest verdicts that the transcript check saved"}
	cmd.Flags().IntP("limit", "n", 3, "list the last `N` proofs")
	return listing(cmd, flags, "proofs", "No proofs in this project.", func(limit int) ([]audit.Proof, error) {
		auditor, err := audit.New(flags.dir)
		if err != nil {
			return nil, err
		}
		return auditor.Proofs(limit)
	})
}

// listing completes a command that shows up to --limit items: under key in JSON, or else as text, or ifNone.
func listing[Item fmt.Stringer](cmd *cobra.Command, flags *globalFlags, key, ifNone string, latest func(limit int) ([]Item, error)) *cobra.Command {
	cmd.Args = flags.noArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		limit, _ := cmd.Flags().GetInt("limit")
		if limit <= 0 {
			return errors.New("--limit must be above zero; give one such as 20")
		}
		items, err := latest(limit)
		if err != nil {
			return err
		}
		text := strings.Join(lists.Map(items, Item.String), "")
		return flags.show(cmd.OutOrStdout(), map[string]any{key: items}, cmp.Or(text, ifNone+"\n"))
	}
	return cmd
}
