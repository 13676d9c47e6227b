package cursor

import (
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

// transcripts reads projects/<folder>/agent-transcripts/<id>.jsonl or <id>/<id>.jsonl. They have no times and no tool's result.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant" }

type entry struct {
	Type, Role string
	Message    struct{ Content json.RawMessage }
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var record entry
	if !agent.Decode(line, &record) || record.Type != "" || record.Role != "user" && record.Role != "assistant" || record.Message.Content == nil {
		return false, false
	}
	s.ID = strings.TrimSuffix(filepath.Base(s.Path), ".jsonl")
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		for line := range lines {
			var record entry
			if !agent.Decode(line, &record) {
				continue
			}
			for _, e := range slices.Backward(record.events()) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (r entry) events() []agent.Event {
	text := agent.TextOf(r.Message.Content, "\n\n")
	if r.Role == "user" {
		return []agent.Event{{Prompt: text != "" && !agent.IsBounce(strings.TrimSpace(strings.TrimPrefix(text, "<user_query>")))}}
	} else if r.Role != "assistant" {
		return nil
	}
	var blocks []struct {
		Type, Name string
		Input      struct {
			Path, Command string
			FilePath      string `json:"file_path"`
		}
	}
	_ = json.Unmarshal(r.Message.Content, &blocks) // Other tools' inputs have other types.
	events := []agent.Event{{Said: text}}
	for _, block := range blocks {
		switch {
		case block.Type != "tool_use":
		case block.Name == "Shell":
			events = append(events, agent.Event{Ran: &agent.Command{Line: block.Input.Command, Unfinished: true}})
		case slices.Contains([]string{"Write", "Edit", "StrReplace", "Delete"}, block.Name):
			events = append(events, agent.Event{Editing: cmp.Or(block.Input.Path, block.Input.FilePath)})
		default:
			events = append(events, agent.Event{})
		}
	}
	return events
}

// Candidates takes only folders with the project's very name, since no record says where a session began.
func (transcripts) Candidates(p *agent.Project) (files []agent.Candidate) {
	folderName := func(dir string) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(agent.FolderName(dir), "-", " ")), "-")
	}
	for folder, dir := range p.FoldersIn(filepath.Join(configDir(), "projects"), folderName) {
		if folder = filepath.Join(folder, "agent-transcripts"); dir == "" {
			continue
		}
		files = append(files, agent.FilesIn(folder, dir)...)
		sessions, _ := os.ReadDir(folder)
		for _, session := range sessions {
			files = append(files, agent.FilesIn(filepath.Join(folder, session.Name()), dir)...)
		}
	}
	return files
}

func (transcripts) Subagents(*agent.Session) []agent.Candidate { return nil }
