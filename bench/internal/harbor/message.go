package harbor

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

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
