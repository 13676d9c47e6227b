package qwen

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// transcripts reads projects/<folder>/chats/<session>.jsonl.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant" }

type entry struct {
	UUID, Type, SessionID, Cwd, Timestamp, Provenance string
	IsSidechain                                       bool
	Message                                           struct{ Parts []part }
}

type part struct {
	Text         string
	Thought      bool
	FunctionCall *struct {
		ID, Name string
		Args     struct {
			Command, Directory string
			FilePath           string `json:"file_path"`
			Background         bool   `json:"is_background"`
		}
	}
	FunctionResponse *struct {
		ID       string
		Response response
	}
}

type response struct{ Output, Error, at string }

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var record entry
	if !agent.Mentions(line, `"parts"`, `"systemPayload"`) || !agent.Decode(line, &record) || record.SessionID == "" || record.Type == "" ||
		record.Message.Parts == nil && record.Type != "system" {
		return false, false
	}
	s.ID, s.Dir, s.Started, s.Subagent = record.SessionID, record.Cwd, agent.TimeOf(record.Timestamp), record.IsSidechain
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		results := map[string]response{}
		for line := range lines {
			var record entry
			if !agent.Mentions(line, `"parts"`) || !agent.Decode(line, &record) {
				continue
			}
			for _, each := range slices.Backward(record.Message.Parts) {
				e := agent.Event{At: agent.TimeOf(record.Timestamp), Dir: record.Cwd}
				switch {
				case each.FunctionResponse != nil:
					result := each.FunctionResponse.Response
					result.at = record.Timestamp
					results[each.FunctionResponse.ID] = result
				case each.FunctionCall != nil:
					each.describeCall(&e, results)
				case each.Thought || strings.TrimSpace(each.Text) == "":
					continue
				case record.Type == "assistant":
					e.Said, e.Part = each.Text, cmp.Or(record.UUID, record.Timestamp)
				default:
					e.Prompt = record.Type == "user" && cmp.Or(record.Provenance, "real_user") == "real_user"
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

var shellReport = words.Pattern(`(?s)\nOutput: (.*)\nError: .*\nExit Code: (\S+)\nSignal: (\S+)`)

func (p part) describeCall(e *agent.Event, results map[string]response) {
	call := p.FunctionCall
	result, answered := results[call.ID]
	delete(results, call.ID)
	switch edits := call.Name == "write_file" || call.Name == "edit" || call.Name == "replace"; {
	case edits && !answered:
		e.Editing = call.Args.FilePath
	case edits && result.Error == "":
		e.Edited = call.Args.FilePath
	case call.Name == "run_shell_command" && answered:
		command := &agent.Command{Line: call.Args.Command, Output: result.Output, Unfinished: true, At: agent.TimeOf(result.at)}
		if report := shellReport().FindStringSubmatch(result.Output + result.Error); report != nil {
			command.Output, command.Failed = report[1], report[2] != "0"
			command.Unfinished = call.Args.Background || report[2] == "(none)" || report[3] != "(none)" && report[3] != "0" || agent.KilledWith(report[2])
		}
		e.Ran, e.At, e.Dir = command, command.At, cmp.Or(call.Args.Directory, e.Dir)
	}
}

func (transcripts) Candidates(p *agent.Project) (files []agent.Candidate) {
	for folder, dir := range p.FoldersIn(filepath.Join(configDir(), "projects"), agent.FolderName) {
		files = append(files, agent.FilesIn(filepath.Join(folder, "chats"), dir)...)
	}
	return files
}

func (transcripts) Subagents(s *agent.Session) []agent.Candidate {
	if s.Subagent {
		return nil
	}
	return agent.FilesIn(subagentFolder(s.Path, s.ID), "")
}
