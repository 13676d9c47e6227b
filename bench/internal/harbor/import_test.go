package harbor

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// finished has the fields of Harbor 0.26's result.json that are read.
const finished = `{"schema_version": 1, "task_name": "org/a", "trial_name": "a__WjNDjHu",
"agent_info": {"name": "claude-code", "version": "1", "model_info": {"name": "m", "provider": null}},
"verifier_result": {"rewards": {"reward": 1.0}}, "exception_info": null, "reward_valid": true,
"started_at": "2025-01-01T12:27:33.487747Z", "finished_at": "2025-01-01T12:27:52.249624Z",
"agent_execution": {"started_at": "2025-01-01T12:27:37.190118Z", "finished_at": "2025-01-01T12:27:40.270626Z"}}`

func job(t *testing.T, changes map[string]string) string {
	files := map[string]string{
		"result.json": finished, "trial.log": "", "verifier/task-hash.txt": "00ff\n",
		"agent/trajectory.json": `{"steps": [{"source": "agent", "message": "Looking."}, {"source": "agent", "message": "Done."},
			{"source": "agent", "message": "A subagent.", "extra": {"is_sidechain": true}}, {"source": "agent", "message": ""}, {"source": "user", "message": "Hm."}]}`,
	}
	maps.Copy(files, changes)
	dir := t.TempDir()
	benchtest.Write(t, filepath.Join(dir, "job", "a__WjNDjHu"), files)
	benchtest.Write(t, filepath.Join(dir, "job"), map[string]string{
		"result.json": `{"stats": {}, "started_at": "2025-01-01T12:27:33.1"}`,
		// An unfinished trial, whose agent has left a result of its own making.
		"b__1/trial.log": "", "b__1/agent/result.json": finished,
	})
	return dir
}

func only(t *testing.T, dir string) Trial {
	t.Helper()
	trials, err := Find(dir)
	if err != nil || len(trials) != 1 {
		t.Fatalf("got %+v, %v", trials, err)
	}
	return trials[0]
}

func TestAFinishedTrialIsReadFromAnyFolderAboveIt(t *testing.T) {
	dir := job(t, nil)
	for _, from := range []string{".", "job", "job/a__WjNDjHu"} {
		got := only(t, filepath.Join(dir, from))
		row := got.Row
		if !got.Passed || got.Message != "Done." || row.Task != "a" || row.Harness != "harbor/claude-code" || row.Model != "m" || row.Scripted || row.TaskHash != "00ff" || row.AgentSeconds != 3 || row.AgentError != "" {
			t.Errorf("from %s: %+v", from, got)
		}
	}
	_, err := Find(t.TempDir())
	benchtest.WantError(t, err, "no finished Harbor trial")
	_, err = Find(job(t, map[string]string{"result.json": finished[:60]}))
	benchtest.WantError(t, err, "a__WjNDjHu/result.json")
}

func TestATrajectoryIsFollowedToItsEnd(t *testing.T) {
	got := only(t, job(t, map[string]string{
		"agent/trajectory.json": `{"steps": [{"source": "agent", "message": "Early."}], "continued_trajectory_ref": "more.json"}`,
		"agent/more.json":       `{"steps": [{"source": "agent", "message": [{"type": "text", "text": "Late."}]}]}`,
	}))
	if got.Message != "Late." {
		t.Errorf("got %q", got.Message)
	}
}

func TestATrialThatBrokeOffIsAnAgentError(t *testing.T) {
	result := func(old, replacement string) string { return strings.Replace(finished, old, replacement, 1) }
	for want, changes := range map[string]map[string]string{
		"AgentTimeoutError: late": {"result.json": result(`"exception_info": null`, `"exception_info": {"exception_type": "AgentTimeoutError", "exception_message": "late"}`)},
		"no valid reward":         {"result.json": result(`{"rewards": {"reward": 1.0}}`, "null")},
		"recorded no valid":       {"result.json": result(`"reward_valid": true`, `"reward_valid": false`)},
		"exited 1":                {"result.json": result("claude-code", "oracle"), "agent/oracle.txt": "sed: no", "agent/exit-code.txt": "1"},
		"no final message":        {"agent/trajectory.json": `{"steps": [{"source": "agent", "message": "Hm"}], "continued_trajectory_ref": "trajectory.json"}`},
	} {
		if got := only(t, job(t, changes)).Row.AgentError; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALinkThatAnAgentLeftIsNotFollowed(t *testing.T) {
	dir := job(t, map[string]string{"result.json": strings.Replace(finished, "claude-code", "oracle", 1)})
	benchtest.Write(t, dir, map[string]string{"secret": "The user's own."})
	enginetest.Symlink(t, filepath.Join(dir, "secret"), filepath.Join(dir, "job", "a__WjNDjHu", "agent", "oracle.txt"))
	if got := only(t, dir); got.Message != "" || !got.Row.Scripted {
		t.Errorf("got %+v", got)
	}
}
