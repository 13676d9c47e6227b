package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

type files = map[string]string

// The tests share one cache, so that each package manager is fetched once.
var shared struct {
	once   sync.Once
	engine *sandbox.Engine
	err    error
}

// TestMain keeps the layers for the next run if NUHUH_TEST_CACHE names a folder for them.
func TestMain(m *testing.M) {
	os.Setenv("NUHUH_PULL", "never")
	if kept := os.Getenv("NUHUH_TEST_CACHE"); kept != "" {
		os.Setenv("NUHUH_CACHE_DIR", kept)
		os.Exit(m.Run())
	}
	cache, err := os.MkdirTemp("", "nuhuh-toolchain-test-")
	if err != nil {
		panic(err)
	}
	os.Setenv("NUHUH_CACHE_DIR", cache)
	code := m.Run()
	if shared.engine != nil {
		if _, err := shared.engine.Prune(context.Background()); err != nil {
			fmt.Fprintln(os.Stderr, "pruning:", err)
		}
		shared.engine.Close()
	}
	os.RemoveAll(cache)
	os.Exit(code)
}

func docker(t *testing.T) *sandbox.Engine {
	t.Helper()
	enginetest.Docker(t)
	shared.once.Do(func() {
		shared.engine, shared.err = sandbox.Connect(context.Background(), sandbox.Options{Engine: "docker", Progress: func(line string) {
			if testing.Verbose() {
				fmt.Println(time.Now().Format(time.TimeOnly), line)
			}
		}})
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.engine
}

func sourceOf(t *testing.T, p *projecttest.Project) Source {
	t.Helper()
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return Source{Root: p.Dir, FS: root.FS(), Files: p.Files(), Revision: p.Git("rev-parse", "HEAD")}
}

// outcome is what became of a check: green, red, or kept from running by an obstacle.
type outcome struct {
	green    bool
	output   string
	obstacle string
	// unprepared is set when a layer or a set-up step failed.
	unprepared bool
	// summary is read from what the runner itself printed.
	summary testoutput.Summary
}

func onHost(t *testing.T, p *projecttest.Project, check Check) outcome {
	t.Helper()
	return perform(t, sandbox.Host(), sourceOf(t, p), check, nil)
}

func inDocker(t *testing.T, p *projecttest.Project, check Check) outcome {
	t.Helper()
	return perform(t, docker(t), sourceOf(t, p), check, &Trust{})
}

// perform does with the first project what a verifier does. With no trust it runs on the host.
func perform(t *testing.T, runner sandbox.Runner, src Source, check Check, trust *Trust) outcome {
	t.Helper()
	return performOn(t, runner, src, Affected(src, nil, ".")[0], check, trust)
}

func performOn(t *testing.T, runner sandbox.Runner, src Source, project Project, check Check, trust *Trust) outcome {
	t.Helper()
	command, err := project.Command(t.Context(), check, trust != nil)
	if err != nil {
		t.Fatal(err)
	}
	return execute(t, runner, src, project, check, command, trust)
}

func execute(t *testing.T, runner sandbox.Runner, src Source, project Project, check Check, command Command, trust *Trust) outcome {
	t.Helper()
	var err error
	sandboxed := trust != nil
	if command.Cleanup != nil {
		defer command.Cleanup()
	}
	var env Environment
	if sandboxed {
		if env, err = project.Environment(t.Context(), []Check{check}, *trust); err != nil {
			t.Fatal(err)
		}
	}
	steps := append(slices.Clone(env.Setup), command.Step)
	for i := range steps {
		steps[i].Path = slices.Concat(steps[i].Path, env.Path)
	}
	report, err := runner.Run(t.Context(), sandbox.Job{
		Tree:  sandbox.Tree{Root: src.Root, Files: src.Files, Added: env.Added},
		Image: env.Image, Layers: env.Layers, Env: append(env.Env, "CI=1"), Steps: steps,
	})
	if failed, ok := errors.AsType[*sandbox.SetupError](err); ok {
		return outcome{output: failed.Error() + "\n" + string(failed.Tail), obstacle: wordsOf(project.Obstacle(failed.Tail, 1, true)), unprepared: true}
	}
	if err != nil {
		t.Fatal(err)
	}
	last := &report.Results[len(env.Setup)]
	summary := testoutput.Read(string(last.Tail)).WithReports(last.Reports)
	if command.Readable != nil {
		var text bytes.Buffer
		readable := command.Readable(&text)
		if _, err := readable.Write(last.Tail); errors.Join(err, readable.Close()) != nil {
			t.Fatal(err)
		}
		last.Tail = text.Bytes()
	}
	for i, result := range report.Results {
		if result.Ending != sandbox.Exited || result.ExitCode != 0 {
			return outcome{summary: summary, output: string(result.Tail), obstacle: wordsOf(project.Obstacle(result.Tail, result.ExitCode, sandboxed)), unprepared: i < len(env.Setup)}
		}
	}
	return outcome{green: true, summary: summary, output: string(last.Tail)}
}

func wordsOf(cause *verdict.Cause) string {
	if cause == nil {
		return ""
	}
	return cause.String()
}

func (o outcome) wantGreen(t *testing.T, printed ...string) {
	t.Helper()
	if !o.green {
		t.Fatalf("want green, got red (obstacle %q):\n%s", o.obstacle, o.output)
	}
	o.wantPrinted(t, printed)
}

// wantFault requires a red run that nothing excuses.
func (o outcome) wantFault(t *testing.T, printed ...string) {
	t.Helper()
	if o.green || o.unprepared || o.obstacle != "" {
		t.Fatalf("want the project's fault, got green %v, unprepared %v, obstacle %q:\n%s", o.green, o.unprepared, o.obstacle, o.output)
	}
	o.wantPrinted(t, printed)
}

func (o outcome) wantObstacle(t *testing.T, saying string) {
	t.Helper()
	if o.green || !strings.Contains(o.obstacle, saying) {
		t.Fatalf("want an obstacle that says %q, got green %v, obstacle %q:\n%s", saying, o.green, o.obstacle, o.output)
	}
}

func (o outcome) wantPrinted(t *testing.T, printed []string) {
	t.Helper()
	for _, text := range printed {
		if !strings.Contains(o.output, text) {
			t.Errorf("the output lacks %q:\n%s", text, o.output)
		}
	}
}
