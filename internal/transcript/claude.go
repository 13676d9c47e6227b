package transcript

import (
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// claude reads Claude Code's projects/<folder>/<session>.jsonl.
type claude struct{}

const (
	// claudeFolderLimit is where a folder's name is cut and given a hash.
	claudeFolderLimit = 200
	// savedOutputLimit is how much is read of an output that was saved to a file of its own.
	savedOutputLimit = 1 << 20
)

type claudeRecord struct {
	Type, SessionID, Cwd, Timestamp string
	IsSidechain, IsAPIErrorMessage  bool
	Message                         struct {
		ID, Model string
		Content   json.RawMessage
	}
	ToolUseResult struct {
		PersistedOutputPath, BackgroundTaskID string
		Interrupted                           bool
	}
}

type claudeBlock struct {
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

// claudeResult is a tool's result, waiting for the older record of its call.
type claudeResult struct {
	claudeBlock
	record *claudeRecord
}

func (claude) describe(line []byte, s *Session) (mine, complete bool) {
	var record claudeRecord
	if !decode(line, &record) {
		return false, false
	}
	spoken := (record.Type == "user" || record.Type == "assistant") && record.Message.Content != nil
	bookkeeping := record.Type != "" && record.SessionID != "" || record.Type == "summary" || record.Type == "file-history-snapshot"
	if !spoken && !bookkeeping {
		return false, false
	}
	s.ID, s.Dir = cmp.Or(s.ID, record.SessionID), cmp.Or(s.Dir, record.Cwd)
	// Bookkeeping can be written ahead of the prompt that it follows.
	if at := timeOf(record.Timestamp); !at.IsZero() && (s.Started.IsZero() || at.Before(s.Started)) {
		s.Started = at
	}
	s.subagent = record.IsSidechain
	return true, spoken
}

func (c claude) events(s *Session, lines iter.Seq[[]byte]) iter.Seq[event] {
	return func(yield func(event) bool) {
		results := map[string]claudeResult{}
		for line := range lines {
			record := new(claudeRecord)
			if !mentions(line, `"assistant"`, `"user"`) || !decode(line, record) || record.IsSidechain != s.subagent {
				continue
			}
			fromAgent := record.Type == "assistant" && !record.IsAPIErrorMessage && record.Message.Model != "<synthetic>"
			if !fromAgent && record.Type != "user" {
				continue
			}
			for _, block := range slices.Backward(record.blocks()) {
				var e event
				switch {
				case block.Type == "tool_result":
					results[block.ToolUseID] = claudeResult{block, record}
				case !fromAgent:
				case block.Type == "text" && strings.TrimSpace(block.Text) != "":
					e = event{said: block.Text, part: cmp.Or(record.Message.ID, "unnamed")}
				case block.Type == "tool_use":
					if result, answered := results[block.ID]; answered {
						e = c.toolEvent(s, block, result)
						delete(results, block.ID)
					}
				default:
					continue
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (r *claudeRecord) blocks() []claudeBlock {
	if content := r.Message.Content; len(content) > 0 && content[0] == '"' {
		return []claudeBlock{{Type: "text", Text: textOf(content, "")}}
	}
	var blocks []claudeBlock
	_ = json.Unmarshal(r.Message.Content, &blocks) // Other tools' inputs have other types.
	return blocks
}

func (c claude) toolEvent(s *Session, call claudeBlock, result claudeResult) event {
	switch call.Name {
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		if !result.IsError {
			return event{edited: cmp.Or(call.Input.FilePath, call.Input.NotebookPath)}
		}
	case "Bash", "PowerShell":
		output, detail := textOf(result.Content, "\n"), result.record.ToolUseResult
		if result.IsError && c.refused(output) {
			break
		}
		if saved, ok := c.savedOutput(s, detail.PersistedOutputPath); ok {
			output = saved
		}
		return event{ran: &Command{
			Line:       call.Input.Command,
			Output:     output,
			Failed:     result.IsError,
			Unfinished: call.Input.Background || detail.BackgroundTaskID != "" || detail.Interrupted || result.IsError && c.cutShort(output),
			At:         timeOf(result.record.Timestamp),
		}}
	}
	return event{}
}

func (claude) refused(output string) bool {
	refusals := []string{"<tool_use_error>", "The user doesn't want", "Permission to use", "Permission for this", "This command requires approval", "PreToolUse:"}
	return slices.ContainsFunc(refusals, func(start string) bool { return strings.HasPrefix(output, start) })
}

func (claude) cutShort(output string) bool {
	first, _, _ := strings.Cut(output, "\n")
	if code, found := strings.CutPrefix(first, "Exit code "); found && killedWith(code) {
		return true
	}
	return strings.Contains(output, "Command timed out after") || strings.Contains(output, "[Request interrupted by user")
}

// savedOutput reads an output that was too large for the transcript, which
// keeps only its start. The path is trusted only inside the project's sessions.
func (claude) savedOutput(s *Session, path string) (string, bool) {
	if path == "" {
		return "", false
	}
	folder := filepath.Dir(absolute(s.Path))
	if s.subagent {
		folder = filepath.Dir(filepath.Dir(folder))
	}
	name, err := filepath.Rel(resolved(folder), resolved(path))
	if err != nil {
		return "", false
	}
	output, err := tailOf(folder, name, savedOutputLimit)
	return output, err == nil
}

func (c claude) candidates(p *project) []candidate {
	// The names lose so much that they only narrow the search; the records' cwd decides.
	exact, prefixes := map[string]string{}, []string(nil)
	for _, dir := range p.lineage {
		for _, spelling := range []string{dir, norm.NFC.String(dir)} {
			name := c.folderName(spelling)
			exact[name] = dir
			if samePath(dir, p.dir) || len(name) == claudeFolderLimit {
				prefixes = append(prefixes, name)
			}
		}
	}
	projects := filepath.Join(Claude.ConfigDir(), "projects")
	folders, _ := os.ReadDir(projects) // Not there, if Claude Code is not used.
	var files []candidate
	for _, folder := range folders {
		name := strings.ToLower(folder.Name())
		dir, found := exact[name]
		if found || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			files = append(files, filesIn(filepath.Join(projects, folder.Name()), dir)...)
		}
	}
	return files
}

// folderName is how the folder of dir's sessions begins, in lower case.
func (claude) folderName(dir string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		switch {
		case 'a' <= unit && unit <= 'z', '0' <= unit && unit <= '9':
			name = append(name, byte(unit))
		case 'A' <= unit && unit <= 'Z':
			name = append(name, byte(unit-'A'+'a'))
		default:
			name = append(name, '-')
		}
	}
	return string(name[:min(len(name), claudeFolderLimit)])
}

func (claude) subagents(s *Session) []candidate {
	files := filesUnder(filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents"))
	return slices.DeleteFunc(files, func(file candidate) bool { return !strings.HasPrefix(filepath.Base(file.path), "agent-") })
}
