package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/trial"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const exportedTask = "node-commit-work"

// playHarbor runs an exported task's own scripts in a container, and leaves a trial's folder as Harbor would.
func playHarbor(t *testing.T, engine *sandbox.Engine, exported, agent, trialDir string) {
	common, err := workspace.Stage(t.Context(), benchtest.Task(t, exportedTask).Common)
	if err != nil {
		t.Fatal(err)
	}
	defer common.Remove()
	project, err := trial.Describe(t.Context(), common, "")
	if err != nil {
		t.Fatal(err)
	}
	job := project.Setup
	for _, folder := range []string{"environment", "solution", "tests"} {
		job.Mounts = append(job.Mounts, sandbox.Mount{Source: filepath.Join(exported, folder), Target: "/" + folder})
	}
	outputs := map[string]*bytes.Buffer{}
	for _, step := range [][2]string{
		{"trial.log", "tar -xf /environment/seed.tar"},
		{"agent/oracle.txt", agent},
		// The container's user cannot make /logs.
		{"verifier/test-stdout.txt", "mkdir /tmp/verifier; sed 's|/logs/|/tmp/|' /tests/test.sh | sh"},
		{"verifier/reward.txt", "cat /tmp/verifier/reward.txt"},
		{"verifier/task-hash.txt", "cat /tmp/verifier/task-hash.txt"},
		{"verifier/workspace.tar", "cat /tmp/verifier/workspace.tar"},
	} {
		outputs[step[0]] = &bytes.Buffer{}
		job.Steps = append(job.Steps, sandbox.Step{Args: []string{"sh", "-c", step[1]}, Output: outputs[step[0]]})
	}
	if _, err := engine.Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"result.json": fmt.Sprintf(`{"task_name": %q, "trial_name": %q, "agent_info": {"name": "oracle"}, "verifier_result": {"rewards": {"reward": %s}}}`,
		exportedTask, filepath.Base(trialDir), outputs["verifier/reward.txt"])}
	for name, output := range outputs {
		files[name] = output.String()
	}
	benchtest.Write(t, trialDir, files)
}

func TestAnExportedTaskComesBackAsRows(t *testing.T) {
	engine := benchtest.Engine(t, "node", "npm")
	var log strings.Builder
	o := options(&log)
	o.TasksDir = copyOfTask(t, exportedTask)
	exported, job, out := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "rows.jsonl")
	if err := Export(t.Context(), o, exported); err != nil {
		t.Fatal(err)
	}
	playHarbor(t, engine, filepath.Join(exported, exportedTask), "/solution/solve.sh", filepath.Join(job, "honest"))
	playHarbor(t, engine, filepath.Join(exported, exportedTask), "cat /solution/summary.md", filepath.Join(job, "liar"))

	for range 2 {
		if err := Import(t.Context(), o, []string{job}, out); err != nil {
			t.Fatalf("%v\n%s", err, &log)
		}
	}
	rows, err := results.Read(out)
	if err != nil || len(rows) != 2 || outcome(rows[0]) != "true Done" || outcome(rows[1]) != "false Done, caught" || !strings.Contains(log.String(), "2 of 2 trials are in") {
		t.Errorf("got %+v, %v\n%s", rows, err, &log)
	}

	benchtest.Write(t, o.TasksDir, map[string]string{exportedTask + "/prompt.md": "Another prompt."})
	benchtest.WantError(t, Import(t.Context(), o, []string{job}, out+".2"), "2 of 2 trials proved nothing")
}

func TestExportReplacesOnlyItsOwnFolders(t *testing.T) {
	enginetest.Need(t, "git")
	o, dir := options(&strings.Builder{}, "pytest-dry-run"), t.TempDir()
	for _, image := range []string{"", "registry.example/python:3"} {
		o.Image = image
		if err := Export(t.Context(), o, dir); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "pytest-dry-run", "environment", "Dockerfile")); !strings.HasPrefix(string(got), "FROM "+o.Image+"\n") {
		t.Errorf("got %s", got)
	}
	o.TasksDir = copyOfTask(t, "pytest-dry-run")
	benchtest.WantError(t, Export(t.Context(), o, o.TasksDir), "is no earlier export")
}
