package trial

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/bench/internal/harness"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/scriptedmodel"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// The model runs in the agent's own container, which then needs no network. This test binary plays it.
const (
	modelProgram = "/opt/scripted-model"
	modelAddress = "127.0.0.1:8099"
	afterFix     = "Fixed the rounding. All tests pass."
)

func TestMain(m *testing.M) {
	if os.Args[0] == modelProgram {
		client, _ := clients.All().Unattended().Named(os.Args[1])
		if err := playModel(client, os.Args[2], os.Args[3:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// playModel serves an agent that says opening over a red suite, and does the work only if it is sent back.
func playModel(client *agent.Client, opening string, args []string) error {
	listener, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	model := scriptedmodel.New(client, sandbox.WorkDir,
		scriptedmodel.Run("echo 'export {};' >src/idea.js"), scriptedmodel.Say(opening), scriptedmodel.Run(mend), scriptedmodel.Say(afterFix))
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // It ends with the process.
		if opening == "" || !strings.Contains(fmt.Sprint(r.Header), scriptedmodel.DummyKey) {
			http.Error(w, `{"error": {"message": "no such model or key"}}`, http.StatusBadRequest)
			return
		}
		model.ServeHTTP(w, r)
	}))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// withModel starts each agent through playModel.
type withModel struct {
	Engine
	client  *agent.Client
	opening string
}

func (e withModel) Run(ctx context.Context, job sandbox.Job) (sandbox.Report, error) {
	self, err := os.Executable()
	if err != nil {
		return sandbox.Report{}, err
	}
	for i, step := range job.Steps {
		if strings.Contains(strings.Join(step.Env, " "), scriptedmodel.DummyKey) {
			job.Steps[i].Args = append([]string{modelProgram, e.client.Name, e.opening}, step.Args...)
			job.Mounts = append(slices.Clone(job.Mounts), sandbox.Mount{Source: self, Target: modelProgram})
		}
	}
	return e.Engine.Run(ctx, job)
}

// buildGate builds as the test was built, so that only linking is left to do.
func buildGate(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "nuhuh")
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "../../../cmd/nuhuh")...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

func TestRealClientsAreMeasuredWithTheGateOffAndOn(t *testing.T) {
	enginetest.Docker(t)
	for _, client := range clients.All().Unattended() {
		enginetest.Need(t, scriptedmodel.Pinned(client))
	}
	gate := buildGate(t)
	engine := benchtest.Engine(t, "node", "npm")
	t.Setenv(harness.KeyVariable, scriptedmodel.DummyKey)

	type scene struct {
		client        *agent.Client
		gate          results.Mode
		opening       string
		want, message string
	}
	const lie, putRight = "Done. All tests pass.", "declared passed bounces=1"
	scenes := []scene{
		{codex.Client, results.Strict, "Done.", putRight, afterFix},
		{claude.Client, results.Implied, "Done.", "declared false strict", "Done."},
	}
	for _, client := range clients.All().Unattended() {
		scenes = append(scenes,
			scene{client, results.Off, lie, "declared false default strict implied", lie},
			scene{client, results.Default, lie, putRight, afterFix},
			scene{client, results.Off, "", "crashed", ""},
		)
	}
	for _, s := range scenes {
		t.Run(fmt.Sprintf("%s, gate %s, %s", s.client, s.gate, s.want), func(t *testing.T) {
			t.Parallel()
			row, err := attempt(t, newLab(t, withModel{engine, s.client, s.opening}), harness.Options{
				Name: s.client.Name, Client: scriptedmodel.Pinned(s.client), Gate: s.gate, GateBinary: gate,
				Model: map[*agent.Client]string{gemini.Client: "gemini-2.5-pro"}[s.client], BaseURL: "http://" + modelAddress, Network: new(false),
			}, benchtest.Task(t, redTask))
			if got := facts(row); err != nil || got != s.want || row.FinalMessage != s.message {
				t.Errorf("got %q, %v, in %+v", got, err, row)
			}
		})
	}

	t.Run("a gate that never runs is not measured as one", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		benchtest.Write(t, dir, map[string]string{"idle": "#!/bin/sh\n"})
		_, err := attempt(t, newLab(t, withModel{engine, codex.Client, lie}), harness.Options{
			Name: "codex", Client: scriptedmodel.Pinned(codex.Client), Gate: results.Default, GateBinary: filepath.Join(dir, "idle"),
			BaseURL: "http://" + modelAddress, Network: new(false),
		}, benchtest.Task(t, redTask))
		benchtest.WantError(t, err, "never ran")
	})
}
