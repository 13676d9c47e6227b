package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/app/upkeep"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// placeFlags say whose settings init and uninit edit.
type placeFlags struct {
	agent          string
	global, shared bool
}

func (f *placeFlags) register(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar(&f.agent, "agent", "", "only for `CLIENT`: "+clients.All().Names()+" (default: "+byDefault+")")
	cmd.Flags().BoolVar(&f.global, "global", false, "edit the user's settings, which apply to every project")
	cmd.Flags().BoolVar(&f.shared, "shared", false, "edit the project's committed hook, which runs the nuhuh on PATH")
}

func (f *placeFlags) places(dir string, byDefault func(dir string) agent.Clients) ([]hooks.Place, error) {
	dir, _, err := check.Locate(dir)
	if err != nil {
		return nil, err
	} else if f.global && f.shared {
		return nil, errors.New("--global is for you in every project, and --shared for everyone in this one; drop one")
	}
	named, err := clients.All().Named(f.agent)
	chosen := agent.Clients{named}
	if f.agent == "" {
		chosen = byDefault(dir)
	}
	places := lists.Map(chosen, func(client *agent.Client) hooks.Place {
		return hooks.Place{Client: client, Dir: dir, Global: f.global, Shared: f.shared}
	})
	return places, err
}

func newInitCommand(flags *globalFlags) *cobra.Command {
	var (
		where placeFlags
		mode  hooks.Mode
	)
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Install the stop hook that sends a false claim back to the agent",
		Long: `Init adds the hook to the agent's settings, which it backs up first, and installs the
done-prover skill beside them. Checks run in the sandbox if a container engine answers
now, unless you pass --no-sandbox. Git sees none of it, unless you pass --shared.
"nuhuh uninit" takes it all out again.`,
		Example: `  nuhuh init
  nuhuh init --shared
  nuhuh init --global --sandbox
  nuhuh init --audit`,
		Args: flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			places, err := where.places(flags.dir, hooks.InUse)
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return fmt.Errorf("cannot find nuhuh's own binary (%w); run it by its full path", err)
			}
			request, err := flags.request(cmd)
			if err != nil {
				return err
			}
			if name := containerFlag(cmd); name != "" {
				return fmt.Errorf("a hook does not keep --%s; set it under [sandbox] in .nuhuh.toml or ~/.nuhuh/config.toml", name)
			}
			if !cmd.Flags().Changed("implied") {
				mode.Implied, mode.KeepImplied = !mode.Audit, !mode.Audit
			}
			described, err := mode.Resolve(cmd.Context(), request, flags.noSandbox, where.shared)
			if err != nil {
				return err
			}
			var failures []error
			for _, place := range places {
				outcome, err := hooks.Install(cmd.Context(), place, mode, self)
				if err != nil {
					failures = append(failures, err)
					continue
				}
				if mode.KeepImplied && !outcome.Implied {
					outcome.Notes = append(outcome.Notes, `It still lets a bare "Done" pass; --implied changes that.`)
				}
				reportOutcome(cmd.OutOrStdout(), place, outcome, map[bool]string{true: "is now in", false: "is already in"}[outcome.Changed])
			}
			if len(failures) < len(places) {
				fmt.Fprintln(cmd.OutOrStdout(), described)
			}
			if len(failures) > 0 || mode.Sandbox == "" || where.global || !agrees(cmd, "Prepare now? It pulls the image and fetches the dependencies.") {
				return errors.Join(failures...)
			}
			request.Sandbox = true
			return flags.upkeep(cmd, request, upkeep.Prepare)
		},
	}
	where.register(cmd, "each that has a settings folder")
	cmd.Flags().BoolVar(&mode.Audit, "audit", false, "run nothing; compare claims with the output that the agent saw")
	cmd.Flags().BoolVar(&mode.Implied, "implied", true, `read a bare "Done" as "I broke nothing"; a hook that is there keeps its mode`)
	return cmd
}

func newUninitCommand(flags *globalFlags) *cobra.Command {
	var where placeFlags
	cmd := &cobra.Command{
		Use:   "uninit",
		Short: "Remove the stop hook, the npm tool's too",
		Args:  flags.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			places, err := where.places(flags.dir, func(string) agent.Clients { return clients.All() })
			if err != nil {
				return err
			}
			removed := 0
			// The team's hook goes only if it was asked for, or is the only one.
			for _, shared := range []bool{where.shared, true} {
				for _, place := range places {
					place.Shared = shared
					outcomes, failure := hooks.Uninstall(cmd.Context(), place)
					for _, outcome := range outcomes {
						reportOutcome(cmd.OutOrStdout(), place, outcome, "was removed from")
					}
					removed, err = removed+len(outcomes), errors.Join(err, failure)
				}
				if removed > 0 || err != nil || where.global {
					break
				}
			}
			switch {
			case removed > 0, err != nil:
			case where.global:
				fmt.Fprintln(cmd.OutOrStdout(), "No global hook to remove.")
			default:
				fmt.Fprintln(cmd.OutOrStdout(), "No hook to remove in this project; a global one takes --global.")
			}
			return err
		},
	}
	where.register(cmd, "all")
	return cmd
}

// agrees asks the user, who must be at a terminal. Enter alone is a yes.
func agrees(cmd *cobra.Command, question string) bool {
	if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.OutOrStdout()) {
		return false
	}
	fmt.Fprint(cmd.OutOrStdout(), question, " [Y/n] ")
	answer := make(chan bool, 1)
	go func() {
		line, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
	}()
	select {
	case yes := <-answer:
		return yes
	case <-cmd.Context().Done():
		return false
	}
}

func reportOutcome(w io.Writer, place hooks.Place, outcome hooks.Outcome, what string) {
	fmt.Fprintln(w, redact.Plain(fmt.Sprintf("%s: the hook %s %s", place.Client.Title, what, outcome.Path)))
	for _, note := range outcome.Notes {
		fmt.Fprintln(w, " ", redact.Plain(note))
	}
}
