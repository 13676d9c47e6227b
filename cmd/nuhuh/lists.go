package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/audit"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

func newProofsCommand(flags *globalFlags) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "proofs", Short: "List the latest verdicts that the transcript check saved", Args: flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit <= 0 {
				return errNoLimit
			}
			auditor, err := audit.New(flags.dir)
			if err != nil {
				return err
			}
			proofs, err := auditor.Proofs(limit)
			if err != nil {
				return err
			}
			return showList(cmd, flags, "proofs", proofs, "No proofs in this project.")
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 3, "list the last `N` proofs")
	return cmd
}

var errNoLimit = errors.New("--limit must be above zero; give one such as 20")

// showList shows items under key in JSON, or else as text, or ifNone.
func showList[Item fmt.Stringer](cmd *cobra.Command, flags *globalFlags, key string, items []Item, ifNone string) error {
	text := strings.Join(lists.Map(items, Item.String), "")
	return flags.show(cmd.OutOrStdout(), map[string]any{key: items}, cmp.Or(text, ifNone+"\n"))
}
