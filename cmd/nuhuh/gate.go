package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	_ "github.com/nuhuh-dev/nuhuh/cmd/nuhuh/internal/headstart" // for a stop, starts loading the rules
	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/gate"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/sandbox"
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
			if options, err := own.options(cmd, args, flags); err != nil {
				own.reply(cmd, gate.Unchecked(err))
			} else {
				answer, client := gate.Run(cmd.Context(), cmd.InOrStdin(), options)
				if client != nil {
					own.agent = client.Name
				}
				own.reply(cmd, answer)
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
	cmd.Flags().BoolVar(&own.Audit, "audit", false, "run nothing; compare claims with the output that the agent saw")
	cmd.Flags().BoolVar(&own.implied, "implied", false, `read a bare "Done" as "I broke nothing"`)
	cmd.Flags().StringVar(&own.OnlyIn, "only-in", "", "act only in the project with this `ID`, which init works out")
	cmd.Flags().DurationVar(&own.Within, "answer-within", hooks.AnswerWithin, "give up after this long; the hook's timeout must be 30s longer")
	return cmd
}

const builderCommand = "build-layer"

// newBuilderCommand is what the gate starts to build a layer, so that the build can outlast the stop.
func newBuilderCommand() *cobra.Command {
	return &cobra.Command{
		Use: builderCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sandbox.Build(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func (f gateFlags) reply(cmd *cobra.Command, answer agent.Answer) {
	reply := agent.Reply
	if client, _ := clients.All().Named(f.agent); client != nil {
		reply = client.Stops.Reply
	}
	reply(cmd.OutOrStdout(), answer)
}

// startedFromPath tells a shared hook from a private one, which names its own copy of the binary.
func startedFromPath() bool {
	if os.Args[0] != "nuhuh" {
		return false
	}
	onPath, _ := exec.LookPath("nuhuh")
	self, _ := os.Executable()
	return hostpath.Same(onPath, self)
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
	if options.Check.Implied = f.implied; cmd.Flags().Changed("implied") && !f.implied {
		options.Check.Settings.Gate.Implied = &f.implied
	}
	if self, err := os.Executable(); err == nil {
		options.Check.Builder = []string{self, builderCommand}
	}
	options.Version = version()
	options.Shared = startedFromPath()
	options.Strict = os.Getenv("NUHUH_STRICT") == "1"
	options.AlwaysReceipt = os.Getenv("NUHUH_RECEIPT") == "always"
	return options, nil
}
