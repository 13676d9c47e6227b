package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// anyEngine is the value of a bare --sandbox.
const anyEngine = "auto"

// globalFlags are the flags that every command takes.
type globalFlags struct {
	dir, base                        string
	message, messageFile, transcript string

	sandbox            string
	noSandbox, offline bool
	timeout            time.Duration
	image              string
	include, passEnv   []string
	network            bool

	json, noColor, verbose bool
	steps                  steps
}

func (f *globalFlags) register(root *cobra.Command) {
	set := root.PersistentFlags()
	set.StringVarP(&f.dir, "directory", "C", ".", "take the project from `DIR`")
	set.StringVar(&f.base, "base", "", "the commit `REF` that the work began from (default: HEAD when the session began)")
	set.StringVar(&f.message, "message", "", "check `TEXT` instead of the session's last message")
	set.StringVar(&f.messageFile, "message-file", "", "check the text in `FILE`, or standard input for -")
	set.StringVar(&f.transcript, "transcript", "", "read the session from `FILE`")

	set.StringVar(&f.sandbox, "sandbox", "", "run commands in a throwaway container; `ENGINE` is docker or containerd")
	set.Lookup("sandbox").NoOptDefVal = anyEngine
	set.BoolVar(&f.noSandbox, "no-sandbox", false, "run commands on this machine")
	set.BoolVar(&f.offline, "offline", false, "pull no image and fetch no dependency")
	set.DurationVar(&f.timeout, "timeout", 0, "the limit for each command, such as 90s (default 8m)")
	set.StringVar(&f.image, "image", "", "use the image `NAME` for the sandbox")
	set.StringArrayVar(&f.include, "include", nil, "copy the ignored files that match `GLOB` into the sandbox")
	set.StringArrayVar(&f.passEnv, "pass-env", nil, "pass the variable `NAME` into the sandbox")
	set.BoolVar(&f.network, "network", false, "let commands in the sandbox use the network")

	set.BoolVar(&f.json, "json", false, "print JSON")
	set.BoolVar(&f.noColor, "no-color", false, "print no colours")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "report each step on standard error")
}

// noArgs refuses arguments, but for the engine in "--sandbox docker", which the parser takes for one.
func (f *globalFlags) noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && f.sandbox == anyEngine && (args[0] == "docker" || args[0] == "containerd") {
		f.sandbox, args = args[0], nil
	}
	if len(args) == 0 {
		return nil
	}
	cure := fmt.Sprintf("see `%s --help`", cmd.CommandPath())
	cmd.SuggestionsMinimumDistance = 2
	switch similar := cmd.SuggestionsFor(args[0]); {
	case len(similar) > 0:
		cure = fmt.Sprintf("did you mean `%s %s`?", cmd.CommandPath(), similar[0])
	case cmd.Flags().Lookup(args[0]) != nil:
		cure = "did you mean --" + args[0] + "?"
	case strings.Contains(args[0], " "):
		cure = "to check it as a message, put --message before it"
	case cmd.Flags().Changed("message"):
		cure = "put the whole message in quotes"
	case f.sandbox == anyEngine && args[0] == "podman":
		cure = "for Podman, use --sandbox=docker"
	}
	return fmt.Errorf("%q is no command or flag; %s", args[0], cure)
}

// containerFlag names one of the given flags that only a container heeds, or "".
func containerFlag(cmd *cobra.Command) string {
	return lists.Find([]string{"image", "include", "pass-env", "network"}, cmd.Flags().Changed)
}

// refuseUnmeantHost keeps commands that were meant for a container off this machine.
func (f *globalFlags) refuseUnmeantHost(cmd *cobra.Command) error {
	if name := containerFlag(cmd); name != "" && !cmd.Flags().Changed("sandbox") && !f.noSandbox {
		return fmt.Errorf("--%s applies only in the sandbox; add --sandbox", name)
	}
	return nil
}

// request turns the flags into a request that has no message yet.
func (f *globalFlags) request(cmd *cobra.Command) (check.Request, error) {
	request := check.Request{Dir: f.dir, Base: f.base, Sandbox: f.sandbox != "", Offline: f.offline, SkipWait: true, Progress: f.progress(cmd)}
	switch f.sandbox {
	case "docker", "containerd":
		request.Engine = f.sandbox
	case "", anyEngine:
		if f.sandbox == "" && cmd.Flags().Changed("sandbox") {
			request.Sandbox = true // --sandbox=$UNSET must not end up on the host
		}
	default:
		return request, fmt.Errorf("--sandbox=%s names no engine; use docker or containerd", f.sandbox)
	}
	switch {
	case request.Sandbox && f.noSandbox:
		return request, errors.New("--sandbox and --no-sandbox contradict each other; drop one")
	case f.timeout <= 0 && cmd.Flags().Changed("timeout"):
		return request, errors.New("--timeout must be above zero; give one such as 90s")
	}
	for _, name := range []string{"message-file", "transcript"} {
		// --message-file=$UNSET must not end in "no session" and exit 0.
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return request, fmt.Errorf("--%s is empty; give it a file", name)
		}
	}
	request.Settings = config.Config{
		Timeout: config.Duration{Duration: f.timeout},
		Sandbox: config.Sandbox{Image: f.image, Include: f.include, Env: f.passEnv},
	}
	if cmd.Flags().Changed("network") {
		request.Settings.Sandbox.Network = &f.network
	}
	return request, nil
}

// requestWithMessage adds the message and the session. With no flag for either it
// takes the latest session, and fails with transcript.ErrNoSession if there is none.
func (f *globalFlags) requestWithMessage(cmd *cobra.Command) (check.Request, error) {
	request, err := f.request(cmd)
	if err != nil {
		return request, err
	}
	source := check.Source{File: f.messageFile, Stdin: cmd.InOrStdin(), Transcript: f.transcript}
	if cmd.Flags().Changed("message") {
		if f.messageFile != "" {
			return request, errors.New("--message and --message-file both give the message; drop one")
		}
		source.Text = &f.message
	}
	if source.Text == nil && source.File == "" && source.Transcript == "" && !cmd.Flags().Changed("directory") {
		if tree := check.NewerWorktree(cmd.Context(), f.dir); tree != "" {
			request.Dir = tree
			fmt.Fprintf(cmd.ErrOrStderr(), "nuhuh: the newest session is in the worktree %q; pass -C . for this checkout's\n", tree)
		}
	}
	request.Message, request.Session, err = source.Read(cmd.Context(), request.Dir)
	if err == nil && request.Session != nil && f.verbose {
		request.Progress(fmt.Sprintf("reading the %s session %s", request.Session.Client, request.Session.Path))
	}
	return request, err
}
