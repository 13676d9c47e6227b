package copilot

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// transcripts reads session-state/<id>/events.jsonl. Subagents write to the same file, with their agentId.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant.message" }

type entry struct {
	Type, Timestamp, AgentID string
	Data                     struct {
		Content, Summary, Source, AgentMode, NewMode string
		ToolCallID, ToolName                         string
		Arguments                                    json.RawMessage
		Success                                      bool
		Result                                       struct{ Content string }
	}
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var record struct {
		Type, Timestamp string
		Data            struct {
			SessionID string
			Context   struct{ Cwd string }
		}
	}
	if !agent.Mentions(line, `"session.start"`, `"user.message"`, `"assistant.message"`) || !agent.Decode(line, &record) ||
		!words.HasPrefix(record.Type, "session.", "user.", "assistant.") {
		return false, false
	}
	s.ID, s.Dir, s.Started = record.Data.SessionID, record.Data.Context.Cwd, agent.TimeOf(record.Timestamp)
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		results := map[string]*entry{}
		for line := range lines {
			record := new(entry)
			if !agent.Mentions(line, `.message"`, `"tool.execution_`, `"session.task_complete"`, `"session.mode_changed"`) || !agent.Decode(line, record) {
				continue
			}
			for _, e := range record.events(results) {
				if e.At.IsZero() {
					e.At = agent.TimeOf(record.Timestamp)
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

// events keeps a tool's result in results until the older record of its call comes.
func (r *entry) events(results map[string]*entry) []agent.Event {
	switch data := &r.Data; {
	case r.Type == "tool.execution_complete":
		results[data.ToolCallID] = r
	case r.Type == "tool.execution_start" && data.ToolName != "task_complete":
		defer delete(results, data.ToolCallID)
		return r.call(results[data.ToolCallID])
	case r.AgentID != "":
	case r.Type == "assistant.message" && data.Content != "", r.Type == "session.task_complete" && data.Summary != "":
		return []agent.Event{{Said: data.Content + data.Summary}}
	case r.Type == "session.mode_changed":
		return []agent.Event{{Mode: agent.ModeNamed(data.NewMode)}}
	case r.Type == "user.message":
		prompt := agent.Event{Prompt: data.Source != "system" && !agent.IsBounce(data.Content)}
		if mode := agent.ModeNamed(data.AgentMode); mode != 0 {
			return []agent.Event{{Mode: mode}, prompt}
		}
		return []agent.Event{prompt}
	}
	return nil
}

var exitLine = words.Pattern(`\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$`)

func (r *entry) call(result *entry) []agent.Event {
	var arguments struct{ Command, Path string }
	agent.Decode(r.Data.Arguments, &arguments)
	edits := r.Data.ToolName == "create" || r.Data.ToolName == "edit"
	switch {
	case result == nil && edits:
		return []agent.Event{{Editing: arguments.Path}}
	case result == nil || !result.Data.Success:
	case edits:
		return []agent.Event{{Edited: arguments.Path}}
	case r.Data.ToolName == "apply_patch":
		return agent.Patched(strings.ReplaceAll(string(r.Data.Arguments), `\n`, "\n"))
	case r.Data.ToolName == "bash", r.Data.ToolName == "powershell":
		// A command that outlasts its first wait has no exit code yet.
		command := &agent.Command{Line: arguments.Command, Output: result.Data.Result.Content, Unfinished: true, At: agent.TimeOf(result.Timestamp)}
		if end := exitLine().FindStringSubmatch(command.Output); end != nil {
			command.Output, command.Failed, command.Unfinished = strings.TrimSuffix(command.Output, end[0]), end[1] != "0", agent.KilledWith(end[1])
		}
		return []agent.Event{{Ran: command, At: command.At}}
	}
	return []agent.Event{{}}
}

func (transcripts) Candidates(*agent.Project) (files []agent.Candidate) {
	sessions := filepath.Join(configDir(), "session-state")
	folders, _ := os.ReadDir(sessions) // Not there, if Copilot is not used.
	for _, folder := range folders {
		path := filepath.Join(sessions, folder.Name(), "events.jsonl")
		if info, err := os.Stat(path); err == nil {
			files = append(files, agent.Candidate{Path: path, Modified: info.ModTime(), Peek: agent.PeekCwd})
		}
	}
	return files
}

func (transcripts) Subagents(*agent.Session) []agent.Candidate { return nil }
