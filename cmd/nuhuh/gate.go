package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/gate"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
)

type gateFlags struct {
	gate.Options
	agent   string
	implied bool
}

// newGateCommand never returns an error: every client takes exit code 2 for a block.
func newGateCommand(flags *globalFlags) *cobra.Command {
	var own gateFlags
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Answer an agent's stop hook (the client runs this)",
		Long: `Gate reads a stop hook's payload on standard input and checks the agent's final
message. It always exits 0, and prints nothing or one JSON object. Install it with
"nuhuh init".`,
		Args: cobra.ArbitraryArgs,
		Run: func(cmd *cobra.Command, args []string) {
			if gateIsOff() {
				return
			}
			// A stop with no claim then ends before the first collection, which would be a tenth of its time.
			debug.SetGCPercent(200)
			if options, err := own.options(cmd, args, flags); err != nil {
				own.reply(cmd, gate.Unchecked(err))
			} else {
				own.reply(cmd, gate.Run(cmd.Context(), cmd.InOrStdin(), options))
			}
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if !gateIsOff() {
			own.reply(cmd, gate.Unchecked(fmt.Errorf("%w; run `nuhuh init` to repair the hook", err)))
		}
		return nil
	})
	cmd.Flags().StringVar(&own.agent, "agent", "", "the `CLIENT` that calls: "+clients.All().Names()+" (default: told from the payload)")
	cmd.Flags().BoolVar(&own.Audit, "audit", false, "run nothing; compare test claims with the output that the agent saw")
	cmd.Flags().BoolVar(&own.implied, "implied", false, `read a bare "Done" as "I broke nothing"`)
	cmd.Flags().DurationVar(&own.Within, "answer-within", hooks.AnswerWithin, "give up after this long; the hook's timeout must be 30s longer")
	return cmd
}

func (f gateFlags) reply(cmd *cobra.Command, answer agent.Answer) {
	reply := agent.Reply
	if client, _ := clients.All().Named(f.agent); client != nil {
		reply = client.Stops.Reply
	}
	reply(cmd.OutOrStdout(), answer)
}

// gateIsOff is also true inside a check, whose tests may well run an agent.
func gateIsOff() bool { return os.Getenv("NUHUH_OFF") == "1" || os.Getenv("NUHUH") == "1" }

func (f gateFlags) options(cmd *cobra.Command, args []string, flags *globalFlags) (options gate.Options, err error) {
	options = f.Options
	if err := flags.noArgs(cmd, args); err != nil {
		return options, err
	}
	if err := flags.refuseUnmeantHost(cmd); err != nil {
		return options, err
	}
	if options.Client, err = clients.All().Named(f.agent); err != nil {
		return options, err
	}
	if options.Check, err = flags.request(cmd); err != nil {
		return options, err
	}
	if isTerminal(cmd.InOrStdin()) {
		return options, errors.New("the gate takes a hook's payload on standard input; run `nuhuh` to check a session by hand")
	}
	if options.Within <= 0 {
		return options, errors.New("--answer-within must be above zero; give one such as 50s")
	}
	if !cmd.Flags().Changed("directory") {
		options.Check.Dir = ""
	}
	options.Check.Implied = f.implied
	options.Strict = os.Getenv("NUHUH_STRICT") == "1"
	options.AlwaysReceipt = os.Getenv("NUHUH_RECEIPT") == "always"
	return options, nil
}
