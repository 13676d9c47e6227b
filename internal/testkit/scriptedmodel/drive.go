package scriptedmodel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

// DummyKey is the API key that every client is given.
const DummyKey = "scripted-model-dummy-key"

// Pinned names the copy of a client that .ci/install.d puts on PATH for tests.
func Pinned(client *agent.Client) string { return "pinned-" + client.Name }

// Launch is how to start a client for one prompt, with no terminal.
type Launch struct {
	Args []string
	// Env is the whole environment. Only PATH is inherited.
	Env []string
}

// Headless points a client at the model at url, with the project and its hooks
// trusted. It writes settings into home, which must be a throwaway folder.
func Headless(client *agent.Client, url, home, prompt string) (Launch, error) {
	if !filepath.IsAbs(home) {
		return Launch{}, fmt.Errorf("the client's throwaway home %q is not an absolute path", home)
	}
	if err := os.MkdirAll(scratchIn(home), 0o700); err != nil {
		return Launch{}, err
	}
	launch, err := dialectOf(client).launch(url, home, prompt)
	launch.Env = append(launch.Env, "PATH="+os.Getenv("PATH"), "HOME="+home, "USERPROFILE="+home, "TMPDIR="+scratchIn(home), "LANG=C.UTF-8")
	return launch, err
}

func scratchIn(home string) string { return filepath.Join(home, "tmp") }

// Options describe one run of a client.
type Options struct {
	Client *agent.Client
	// Home is a throwaway folder. The client uses the hooks that it and Dir hold.
	Home, Dir string
	Prompt    string
	// Args and Env are added to those of Headless.
	Args, Env []string
	Steps     []Step
}

// Result is a finished run.
type Result struct {
	Report
	// Output is the client's standard output and error.
	Output string
}

// Drive runs a client against a script until it exits or ctx ends. A client
// that fails, or never calls the model, is an error that comes with its Result.
func Drive(ctx context.Context, o Options) (result Result, err error) {
	Isolate(func(bool) { result, err = drive(ctx, o) })
	return result, err
}

func drive(ctx context.Context, o Options) (Result, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return Result{}, err
	}
	model := New(o.Client, o.Dir, o.Steps...)
	server := &http.Server{Handler: model, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // It returns only when closed.
	defer server.Close()

	launch, err := Headless(o.Client, "http://"+listener.Addr().String(), o.Home, cmp.Or(o.Prompt, "Make the tests pass."))
	if err != nil {
		return Result{}, err
	}
	// A file, since a pipe would be held open by whatever the client leaves running.
	output, err := os.CreateTemp(scratchIn(o.Home), "client-output-")
	if err != nil {
		return Result{}, err
	}
	defer os.Remove(output.Name())
	defer output.Close()

	cmd := exec.CommandContext(ctx, Pinned(o.Client), append(launch.Args, o.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, slices.Concat(launch.Env, o.Env), output, output
	runErr := runAsGroup(cmd)
	text, readErr := os.ReadFile(output.Name())
	result := Result{Report: model.Report(), Output: string(text)}
	if runErr == nil && result.Requests == 0 {
		runErr = errors.New("it never called the model")
	}
	if runErr != nil {
		return result, fmt.Errorf("run %s: %w", o.Client, cmp.Or(ctx.Err(), runErr))
	}
	return result, readErr
}
