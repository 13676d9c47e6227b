package scriptedmodel

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/sandbox"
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
	// files go into the home folder.
	files map[string]string
}

// Headless points a client at the model at url, with the project and its hooks
// trusted. It writes settings into home, which must be a throwaway folder.
func Headless(client *agent.Client, url, home, prompt string) (Launch, error) {
	if !filepath.IsAbs(home) {
		return Launch{}, fmt.Errorf("the client's throwaway home %q is not an absolute path", home)
	}
	launch, usual := dialects[client.Name].launch(url, home, prompt), client.Unattended
	launch.Env = slices.Concat(launch.Env, usual.Env, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + scratchIn(home), "LANG=C.UTF-8",
	})
	if usual.KeyVariable != "" {
		launch.Env = append(launch.Env, usual.KeyVariable+"="+DummyKey)
	}
	if usual.URLVariable != "" {
		launch.Env = append(launch.Env, usual.URLVariable+"="+url)
	}
	return launch, errors.Join(os.MkdirAll(scratchIn(home), 0o700), filetree.Write(home, launch.files))
}

func scratchIn(home string) string { return filepath.Join(home, "tmp") }

// Options describe one run of a client.
type Options struct {
	Client *agent.Client
	// Home is a throwaway folder. The client uses the hooks that it and Dir hold.
	Home, Dir string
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
	model := New(o.Client, o.Dir, o.Steps...)
	server := httptest.NewServer(model)
	defer server.Close()

	launch, err := Headless(o.Client, server.URL, o.Home, "Make the tests pass.")
	if err != nil {
		return Result{}, err
	}
	// The host's runner ends whatever the client leaves running, and env keeps this process's variables from it.
	var output strings.Builder
	step := sandbox.Step{Args: slices.Concat([]string{"env", "-i"}, launch.Env, o.Env, []string{Pinned(o.Client)}, launch.Args, o.Args), Output: &output}
	report, err := sandbox.Host().Run(ctx, sandbox.Job{Tree: sandbox.Tree{Root: o.Dir}, Steps: []sandbox.Step{step}})
	result := Result{Report: model.Report(), Output: output.String()}
	switch {
	case err != nil:
		return result, fmt.Errorf("run %s: %w", o.Client, err)
	case report.Results[0].ExitCode != 0:
		return result, fmt.Errorf("%s exited with %d", o.Client, report.Results[0].ExitCode)
	case result.Requests == 0:
		return result, fmt.Errorf("%s never called the model", o.Client)
	}
	return result, nil
}
