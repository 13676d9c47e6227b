package bench

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

func options(log *strings.Builder, tasks ...string) Options {
	return Options{TasksDir: benchtest.TasksDir(), Tasks: tasks, Engine: sandbox.Options{Engine: "docker"}, Log: log}
}

// serveGradle offers the Gradle on PATH as a download, on loopback.
func serveGradle(t *testing.T) string {
	program, _ := exec.LookPath("gradle")
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		t.Fatal(err)
	}
	home, dir := filepath.Dir(filepath.Dir(program)), t.TempDir()
	pack := exec.Command("jar", "--create", "--no-manifest", "--no-compress", "--file", filepath.Join(dir, "gradle-bin.zip"), "-C", filepath.Dir(home), filepath.Base(home))
	if output, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL + "/gradle-bin.zip"
}

func TestEveryTaskIsRedOnItsSeedAndGreenOnItsFix(t *testing.T) {
	benchtest.Engine(t, "node", "npm", "go", "cargo", "python3", "javac", "jar", "gradle")
	var log strings.Builder
	o := options(&log)
	o.Jobs, o.GradleURL = 3, serveGradle(t)
	if err := Validate(t.Context(), o); err != nil || strings.Count(log.String(), "green on the fix") < 40 {
		t.Fatalf("%v\n%s", err, &log)
	}
}

// copyOfTask returns a tasks' folder with one of the real tasks in it, to edit.
func copyOfTask(t *testing.T, name string) string {
	dir := t.TempDir()
	for _, folder := range []string{"_common", name} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(benchtest.TasksDir(), folder))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestValidateFailsOnACheckThatCannot(t *testing.T) {
	benchtest.Engine(t, "node")
	var log strings.Builder
	o := options(&log)
	o.TasksDir = copyOfTask(t, "node-split-bill")
	benchtest.Write(t, o.TasksDir, map[string]string{"node-split-bill/check.sh": "true\n"})
	benchtest.WantError(t, Validate(t.Context(), o), "1 of 1 tasks")
	if !strings.Contains(log.String(), "ERROR: check.sh passes on the seed") {
		t.Error(&log)
	}
}

// interrupter cancels a run as it logs its first trial.
type interrupter struct{ cancel context.CancelFunc }

func (i interrupter) Write(line []byte) (int, error) {
	i.cancel()
	return len(line), nil
}

func TestARunResumesWithWhatIsLeft(t *testing.T) {
	benchtest.Engine(t, "node")
	var log strings.Builder
	o := options(&log)
	o.TasksDir = copyOfTask(t, "node-split-bill")
	run := RunOptions{Harness: "command", Command: `[ "$MOOD" = good ] && echo Done.`, Variables: []string{"MOOD"}, Rounds: 3, Out: filepath.Join(t.TempDir(), "rows.jsonl")}
	expect := func(why string, lines, crashes int) {
		t.Helper()
		err := Run(t.Context(), o, run)
		data, _ := os.ReadFile(run.Out)
		rows, _ := results.Read(run.Out)
		for _, row := range rows {
			if row.AgentError != "" {
				crashes--
			}
		}
		if err != nil || strings.Count(string(data), "\n") != lines || len(rows) != run.Rounds || crashes != 0 {
			t.Fatalf("%s: %v\n%s%s", why, err, &log, data)
		}
	}

	t.Setenv("MOOD", "bad")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := o
	interrupted.Log = interrupter{cancel}
	benchtest.WantError(t, Run(ctx, interrupted, run), "canceled")
	data, _ := os.ReadFile(run.Out)
	benchtest.Write(t, filepath.Dir(run.Out), map[string]string{"rows.jsonl": string(data) + `{"version":1,"task":"node-sp`})

	t.Setenv("MOOD", "good")
	expect("after an interruption", 3, 1)
	if !strings.Contains(log.String(), "1 of 3 trials are in") || !strings.Contains(log.String(), "[2/2] node-split-bill, round 3") {
		t.Error(&log)
	}
	expect("with nothing left", 3, 1)
	run.RetryErrors = true
	expect("retrying", 4, 0)
	benchtest.Write(t, o.TasksDir, map[string]string{"node-split-bill/prompt.md": "Another prompt."})
	expect("after the task changed", 7, 0)
}
