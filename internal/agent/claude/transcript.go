package claude

import (
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// transcripts reads Claude Code's projects/<folder>/<session>.jsonl.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant" }

const (
	// folderLimit is where a folder's name is cut and given a hash.
	folderLimit = 200
	// savedOutputLimit is how much is read of an output that was saved to a file of its own.
	savedOutputLimit = 1 << 20
)

type entry struct {
	Type, SessionID, Cwd, Timestamp string
	IsSidechain, IsAPIErrorMessage  bool
	IsMeta, IsCompactSummary        bool
	PermissionMode                  string
	Attachment                      struct{ Type string }
	Message                         struct {
		ID, Model string
		Content   json.RawMessage
	}
	ToolUseResult struct {
		PersistedOutputPath, BackgroundTaskID string
		Interrupted                           bool
	}
}

type contentBlock struct {
	Type, Text, ID, Name string
	Input                struct {
		Command      string
		FilePath     string `json:"file_path"`
		NotebookPath string `json:"notebook_path"`
		Background   bool   `json:"run_in_background"`
	}
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   json.RawMessage
}

// toolResult is a tool's result, waiting for the older record of its call.
type toolResult struct {
	contentBlock
	record *entry
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var record entry
	if !agent.Decode(line, &record) {
		return false, false
	}
	spoken := (record.Type == "user" || record.Type == "assistant") && record.Message.Content != nil
	bookkeeping := record.Type != "" && record.SessionID != "" || record.Type == "summary" || record.Type == "file-history-snapshot"
	if !spoken && !bookkeeping {
		return false, false
	}
	s.ID, s.Dir = cmp.Or(s.ID, record.SessionID), cmp.Or(s.Dir, record.Cwd)
	// Bookkeeping can be written ahead of the prompt that it follows.
	if at := agent.TimeOf(record.Timestamp); !at.IsZero() && (s.Started.IsZero() || at.Before(s.Started)) {
		s.Started = at
	}
	s.Subagent = record.IsSidechain
	return true, spoken
}

func (transcripts) Events(s *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		results := map[string]toolResult{}
		for line := range lines {
			record := new(entry)
			if !agent.Mentions(line, `"assistant"`, `"user"`, `"plan_mode`) || !agent.Decode(line, record) || record.IsSidechain != s.Subagent {
				continue
			}
			if mode := record.mode(); mode != 0 && !yield(agent.Event{Mode: mode}) {
				return
			}
			fromAgent := record.Type == "assistant" && !record.IsAPIErrorMessage && record.Message.Model != "<synthetic>"
			if !fromAgent && record.Type != "user" {
				continue
			}
			for _, block := range slices.Backward(record.blocks()) {
				var e agent.Event
				switch {
				case block.Type == "tool_result":
					results[block.ToolUseID] = toolResult{block, record}
				case !fromAgent:
					e.Prompt = !record.IsMeta && !record.IsCompactSummary
				case block.Type == "text" && strings.TrimSpace(block.Text) != "":
					e = agent.Event{Said: block.Text, Part: cmp.Or(record.Message.ID, "unnamed")}
				case block.Type == "tool_use":
					if result, answered := results[block.ID]; answered {
						e = toolEvent(s, block, result)
						delete(results, block.ID)
					} else {
						e.Editing = block.edits()
					}
				default:
					continue
				}
				if e.Dir = record.Cwd; e.At.IsZero() {
					e.At = agent.TimeOf(record.Timestamp)
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

// mode is what a prompt was sent in, or what the client told the model that it had changed to.
func (r *entry) mode() agent.Mode {
	switch r.Attachment.Type {
	case "plan_mode", "plan_mode_reentry":
		return agent.Planning
	case "plan_mode_exit":
		return agent.Working
	}
	return agent.ModeNamed(r.PermissionMode)
}

// edits returns the file that a call changes, or "".
func (b contentBlock) edits() string {
	if slices.Contains([]string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, b.Name) {
		return cmp.Or(b.Input.FilePath, b.Input.NotebookPath)
	}
	return ""
}

func (r *entry) blocks() []contentBlock {
	if content := r.Message.Content; len(content) > 0 && content[0] == '"' {
		return []contentBlock{{Type: "text", Text: agent.TextOf(content, "")}}
	}
	var blocks []contentBlock
	_ = json.Unmarshal(r.Message.Content, &blocks) // Other tools' inputs have other types.
	return blocks
}

func toolEvent(s *agent.Session, call contentBlock, result toolResult) agent.Event {
	at := agent.TimeOf(result.record.Timestamp)
	switch {
	case call.Name == "Bash", call.Name == "PowerShell":
		output, detail := agent.TextOf(result.Content, "\n"), result.record.ToolUseResult
		if result.IsError && refused(output) {
			break
		}
		if saved, ok := savedOutput(s, detail.PersistedOutputPath); ok {
			output = saved
		}
		return agent.Event{At: at, Ran: &agent.Command{
			Line:       call.Input.Command,
			Output:     output,
			Failed:     result.IsError,
			Unfinished: call.Input.Background || detail.BackgroundTaskID != "" || detail.Interrupted || result.IsError && cutShort(output),
			At:         at,
		}}
	case result.IsError:
	case call.Name == "EnterPlanMode":
		return agent.Event{Mode: agent.Planning}
	case call.Name == "ExitPlanMode":
		return agent.Event{Mode: agent.Working}
	default:
		return agent.Event{At: at, Edited: call.edits()}
	}
	return agent.Event{}
}

func refused(output string) bool {
	return words.HasPrefix(output, "<tool_use_error>", "The user doesn't want", "Permission to use", "Permission for this", "This command requires approval", "PreToolUse:")
}

func cutShort(output string) bool {
	first, _, _ := strings.Cut(output, "\n")
	if code, found := strings.CutPrefix(first, "Exit code "); found && agent.KilledWith(code) {
		return true
	}
	return strings.Contains(output, "Command timed out after") || strings.Contains(output, "[Request interrupted by user")
}

// savedOutput reads an output that was too large for the transcript, which
// keeps only its start. The path is trusted only inside the project's sessions.
func savedOutput(s *agent.Session, path string) (string, bool) {
	if path == "" {
		return "", false
	}
	folder := filepath.Dir(hostpath.Absolute(s.Path))
	if s.Subagent {
		folder = filepath.Dir(filepath.Dir(folder))
	}
	name, err := filepath.Rel(hostpath.Resolved(folder), hostpath.Resolved(path))
	if err != nil {
		return "", false
	}
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd) // What cannot seek cannot be read below either.
	end, err := io.ReadAll(io.NewSectionReader(file, max(0, size-savedOutputLimit), savedOutputLimit))
	return strings.ToValidUTF8(string(end), "\ufffd"), err == nil
}

func (transcripts) Candidates(p *agent.Project) (files []agent.Candidate) {
	for folder, dir := range p.FoldersIn(filepath.Join(configDir(), "projects"), folderName) {
		files = append(files, agent.FilesIn(folder, dir)...)
	}
	return files
}

// folderName is how the folder of dir's sessions begins, in lower case.
func folderName(dir string) string {
	name := agent.FolderName(dir)
	return name[:min(len(name), folderLimit)]
}

func (transcripts) Subagents(s *agent.Session) []agent.Candidate {
	files := agent.FilesUnder(filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents"))
	return slices.DeleteFunc(files, func(file agent.Candidate) bool { return !strings.HasPrefix(filepath.Base(file.Path), "agent-") })
}
