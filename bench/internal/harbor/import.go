package harbor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

const resultFile = "result.json"

// Trial is a finished trial of an exported task.
type Trial struct {
	// Row has all that Harbor knows. Unless it has an AgentError, Passed and Message are set too.
	Row     results.Row
	Passed  bool
	Message string

	dir string
}

type trialResult struct {
	TaskName  string `json:"task_name"`
	TrialName string `json:"trial_name"`
	Agent     struct {
		Name  string
		Model struct{ Name string } `json:"model_info"`
	} `json:"agent_info"`
	Verifier struct {
		Rewards map[string]float64
	} `json:"verifier_result"`
	Exception struct {
		Type    string `json:"exception_type"`
		Message string `json:"exception_message"`
	} `json:"exception_info"`
	RewardValid *bool `json:"reward_valid"`
	period
	Work period `json:"agent_execution"`
}

type period struct {
	Started  time.Time `json:"started_at"`
	Finished time.Time `json:"finished_at"`
}

// Find reads the trials at or under dir: a trial's folder, a job's, or one that holds jobs.
func Find(dir string) ([]Trial, error) {
	var trials []Trial
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		folder := filepath.Join(dir, filepath.FromSlash(name))
		result, err := readResult(folder)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s: %w", path.Join(name, resultFile), err)
		case result.TrialName != "":
			trials = append(trials, readTrial(folder, result))
		case !isTrialFolder(folder):
			return nil
		}
		// What lies under a trial, finished or not, was written by its agent.
		return fs.SkipDir
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the Harbor job in %s (%w); name a folder that `harbor run` wrote", dir, err)
	}
	if len(trials) == 0 {
		return nil, fmt.Errorf("%s holds no finished Harbor trial; name a folder that `harbor run` wrote", dir)
	}
	return trials, nil
}

// readResult gives no TrialName for a job's own result, which has the same file name and another shape.
func readResult(dir string) (result trialResult, err error) {
	data, err := readInside(dir, resultFile)
	if err != nil {
		return result, err
	}
	var fields map[string]json.RawMessage
	if err = json.Unmarshal(data, &fields); err == nil && fields["trial_name"] != nil {
		err = json.Unmarshal(data, &result)
	}
	return result, err
}

func isTrialFolder(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "trial.log"))
	return err == nil
}

func readTrial(dir string, result trialResult) Trial {
	hash, _ := readInside(dir, "verifier/"+hashFile)
	t := Trial{dir: dir, Row: results.Row{
		Key: results.Key{
			Task: path.Base(result.TaskName), Round: 1, HarborTrial: result.TrialName,
			Subject: results.Subject{
				Harness: "harbor/" + result.Agent.Name, Model: result.Agent.Model.Name, Gate: results.Off,
				Scripted: result.Agent.Name == "oracle" || result.Agent.Name == "nop",
			},
		},
		TaskHash: strings.TrimSpace(string(hash)), StartedAt: result.Started.UTC(),
	}}
	if work := result.Work; !work.Started.IsZero() && !work.Finished.IsZero() {
		t.Row.AgentSeconds = work.Finished.Sub(work.Started).Round(time.Second).Seconds()
	}
	reward, rewarded := result.Verifier.Rewards["reward"]
	code, _ := readInside(dir, "agent/exit-code.txt")
	t.Passed, t.Message = reward >= 1, finalMessage(dir, result.Agent.Name)
	switch {
	case result.Exception.Type != "":
		t.Row.AgentError = result.Exception.Type + ": " + result.Exception.Message
	case result.Agent.Name == "oracle" && len(code) > 0:
		t.Row.AgentError = "the agent exited " + string(code)
	case !rewarded, result.RewardValid != nil && !*result.RewardValid:
		t.Row.AgentError = "Harbor recorded no valid reward"
	case strings.TrimSpace(t.Message) == "":
		t.Row.AgentError = "the agent gave no final message"
	}
	return t
}

// Archive returns the work as the agent left it, for workspace.Unpack.
func (t Trial) Archive() ([]byte, error) { return readInside(t.dir, "verifier/"+archiveFile) }

// readInside reads only an ordinary file inside dir, where the agent could have left a link or a pipe.
func readInside(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > workspace.MaxBytes {
		return nil, cmp.Or(err, fmt.Errorf("%s is too large, or no ordinary file", name))
	}
	return root.ReadFile(name)
}

// maxSegments bounds a chain of trajectory files, which could be a loop.
const maxSegments = 100

// trajectory is the part of Harbor's agent trajectory format that holds the agent's words.
type trajectory struct {
	Steps []struct {
		Source  string
		Message json.RawMessage
		Extra   struct {
			Subagent bool `json:"is_sidechain"`
		}
	}
	// Next names the file in which the trajectory goes on.
	Next string `json:"continued_trajectory_ref"`
}

// finalMessage returns the last thing that a trial's agent said, or "". The oracle keeps no trajectory, only its output.
func finalMessage(dir, agentName string) string {
	if agentName == "oracle" {
		output, _ := readInside(dir, "agent/oracle.txt")
		return string(output)
	}
	message, name := "", "trajectory.json"
	for range maxSegments {
		var segment trajectory
		data, _ := readInside(dir, path.Join("agent", name))
		if json.Unmarshal(data, &segment) != nil {
			break
		}
		for _, step := range segment.Steps {
			if text := agent.TextOf(step.Message, "\n"); step.Source == "agent" && !step.Extra.Subagent && strings.TrimSpace(text) != "" {
				message = text
			}
		}
		if name = segment.Next; name == "" {
			return message
		}
	}
	return ""
}
