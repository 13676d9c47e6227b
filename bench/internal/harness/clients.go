package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
)

func (h *Harness) useClient(c agent.Unattended, o Options, key string) (err error) {
	if key == "" {
		return fmt.Errorf("%s needs an API key; put one that you made for the benchmark, with a spending limit, in %s", o.Name, KeyVariable)
	}
	program := []string{o.Name}
	if o.Client != "" || !o.InImage {
		if program, err = h.mountClient(cmp.Or(o.Client, o.Name)); err != nil {
			return err
		}
	}
	if o.Model != "" {
		program = append(program, "--model", o.Model)
	}
	h.Args = func(_ task.Task, prompt string) ([]string, error) {
		return slices.Concat(program, c.Args(o.BaseURL), []string{prompt}), nil
	}
	h.Env = slices.Concat(h.Env, c.Env, []string{c.KeyVariable + "=" + key})
	if o.BaseURL != "" && c.URLVariable != "" {
		h.Env = append(h.Env, c.URLVariable+"="+o.BaseURL)
	}
	h.Network, h.Prepare = true, c.Prepare
	h.Record, h.Message = `set -- "$HOME"/`+c.Sessions+`; cat "$1"`, finalMessage
	if o.Gate == results.Off {
		return nil
	}
	return h.installGate(o)
}

// installGate has the container run `nuhuh init`, as a user would. The container is the sandbox, so the gate needs none.
func (h *Harness) installGate(o Options) (err error) {
	binary := o.GateBinary
	if binary == "" && runtime.GOOS != "linux" {
		return errors.New("the gate runs in a Linux container; build nuhuh with GOOS=linux CGO_ENABLED=0 and name it with --gate-binary")
	} else if binary == "" {
		if binary, err = os.Executable(); err != nil {
			return err
		}
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("cannot read the gate's binary (%w); give --gate-binary a Linux build of nuhuh", err)
	}
	h.Hooked, h.Files = true, map[string][]byte{"nuhuh": content}
	h.Prepare += fmt.Sprintf("\nchmod +x %[1]s/nuhuh\n%[1]s/nuhuh init --global --no-sandbox --agent %[2]s --implied=%[3]t", Kit, o.Name, o.Gate == results.Implied)
	if o.Gate == results.Strict {
		h.Env = append(h.Env, "NUHUH_STRICT=1")
	}
	return nil
}

// finalMessage reads only the transcript itself. The files that it refers to are the container's, not this machine's.
func finalMessage(record []byte) (string, error) {
	file, err := os.CreateTemp("", "nuhuh-bench-*.jsonl")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(record)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	session, err := clients.All().Open(file.Name())
	if err != nil {
		return "", errors.New("it left no transcript that nuhuh can read")
	}
	return session.FinalMessage()
}
