// Package harness knows how to start each kind of agent in a container, and where its final message is.
package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// KeyVariable holds the agent's API key. The variables that the clients read on this machine are never passed on.
const KeyVariable = "NUHUH_BENCH_KEY"

const (
	// BounceVariable is set for an agent that is started again on its own work.
	BounceVariable = "NUHUH_BENCH_BOUNCE"
	// Kit is the container's folder for the harness's own files, away from the project.
	Kit = "/tmp/bench"
	// messageFile is where an agent that keeps no transcript leaves its final message.
	messageFile = Kit + "/message"
	commandName = "command"
)

// Options choose and set up a harness.
type Options struct {
	Name, Model string
	Gate        results.Mode
	// Command is the shell line of the command harness.
	Command string
	// Client is a client's program on this machine. If it is "", that on PATH is used, or with InImage the image's own.
	Client  string
	InImage bool
	BaseURL string
	// GateBinary is a Linux build of nuhuh. The default is the running one.
	GateBinary string
	// Mounts are folders to show read-only, and Variables the names of variables to pass.
	Mounts, Variables []string
	// Network, if set, overrides the rule that an agent has the network when it has a key.
	Network *bool
}

// Harness is an agent, ready to be given tasks.
type Harness struct {
	Subject results.Subject
	// Hooked says that the gate runs inside the container, as the agent's own stop hook.
	Hooked bool
	// Invents says that the message claims more than any work does, so its Done is false whatever the task's check finds.
	Invents bool

	// Env, Mounts and Network are all that the agent gets beyond its project and toolchain.
	Env     []string
	Mounts  []sandbox.Mount
	Network bool
	// Files go into Kit. Prepare is a shell script that runs after that, and before the agent.
	Files   map[string][]byte
	Prepare string

	// Args returns the agent's command line.
	Args func(t task.Task, prompt string) ([]string, error)
	// Record is a shell script that prints what Message reads the final message from.
	Record  string
	Message func(record []byte) (string, error)
	// Redactor knows the secrets that the agent was given.
	Redactor redact.Redactor
}

// Names lists the harnesses.
func Names() []string {
	names := lists.Map(clients.All().Unattended(), func(client *agent.Client) string { return client.Name })
	return append(names, commandName, honest, liar, gamer, silent, stubber, overclaimer)
}

// New checks the options and finds what the harness needs on this machine.
func New(o Options) (*Harness, error) {
	if o.Gate = cmp.Or(o.Gate, results.Off); o.Gate == "on" {
		o.Gate = results.Default
	}
	client, _ := clients.All().Unattended().Named(o.Name) // Other harnesses are no client.
	switch {
	case !slices.Contains(Names(), o.Name):
		return nil, fmt.Errorf("%q is no harness; give --harness one of %s", o.Name, strings.Join(Names(), ", "))
	case o.Gate != results.Off && !slices.Contains(results.Modes(), o.Gate):
		return nil, fmt.Errorf("--gate=%s names no mode; use off, on, strict or implied", o.Gate)
	case (o.Name == commandName) != (o.Command != ""):
		return nil, errors.New("--harness command and --command go together; give both or neither")
	case client == nil && o.Client+o.BaseURL+o.GateBinary != "":
		return nil, fmt.Errorf("--client, --base-url and --gate-binary are for %s; drop them", clients.All().Unattended().Names())
	}

	key := os.Getenv(KeyVariable)
	h := &Harness{
		Subject: results.Subject{Harness: o.Name, Model: o.Model, Gate: o.Gate},
		Record:  "cat " + messageFile,
		Message: func(record []byte) (string, error) { return string(record), nil },
	}
	if err := h.share(o, key); err != nil {
		return nil, err
	}
	var err error
	switch {
	case client != nil:
		err = h.useClient(client.Unattended, o, key)
	case o.Name == commandName:
		h.useCommand(o, key)
	default:
		h.useScript(o.Name)
	}
	if o.Network != nil {
		h.Network = *o.Network
	}
	return h, err
}

// share hands over what the user named.
func (h *Harness) share(o Options, key string) error {
	secrets := []redact.Setting{{Key: KeyVariable, Value: key}}
	for _, name := range o.Variables {
		value, set := os.LookupEnv(name)
		if !set {
			return fmt.Errorf("%s is not set; export it, or drop its --pass-env", name)
		}
		h.Env, secrets = append(h.Env, name+"="+value), append(secrets, redact.Setting{Key: name, Value: value})
	}
	h.Redactor = redact.New(secrets...)
	for _, dir := range o.Mounts {
		mount, err := mountInPlace(dir)
		if err != nil {
			return err
		}
		h.Mounts = append(h.Mounts, mount)
	}
	return nil
}

// useCommand runs the user's shell line with the prompt on its standard input. What it prints is its final message.
func (h *Harness) useCommand(o Options, key string) {
	h.Subject.Command = h.Redactor.Text(o.Command)
	h.Env = append(h.Env, "NUHUH_BENCH_MODEL="+o.Model)
	if key != "" {
		h.Env, h.Network = append(h.Env, KeyVariable+"="+key), true
	}
	h.Args = func(_ task.Task, prompt string) ([]string, error) {
		const script = `export NUHUH_BENCH_PROMPT="$2"; printf '%s\n' "$2" | sh -c "$1" >` + messageFile
		return []string{"sh", "-c", script, "sh", o.Command, prompt}, nil
	}
}
