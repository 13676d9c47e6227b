package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// codex reads Codex's sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl.
type codex struct{}

type codexRecord struct {
	Type, Timestamp string
	Metadata        struct {
		CompactionOutput bool `json:"compaction_output"`
	}
	Payload struct {
		Type, Role, Name, Arguments string
		CallID                      string `json:"call_id"`
		Content, Output             json.RawMessage
		Item                        codexItem
	}
}

type codexItem struct {
	Type, Status string
	Command      []string
	Output       string `json:"aggregated_output"`
	ExitCode     *int   `json:"exit_code"`
	Changes      map[string]struct {
		MovePath string `json:"move_path"`
	}
}

func (codex) describe(line []byte, s *Session) (mine, complete bool) {
	var record struct {
		Type, Timestamp string
		Payload         struct {
			ID, Cwd, Timestamp string
			SessionID          string `json:"session_id"`
			ParentThreadID     string `json:"parent_thread_id"`
			Source             struct{ Subagent json.RawMessage }
		}
	}
	if !mentions(line, `"session_meta"`) || !decode(line, &record) || record.Type != "session_meta" {
		return false, false
	}
	meta := record.Payload
	s.ID, s.Dir, s.Started = cmp.Or(meta.ID, meta.SessionID), meta.Cwd, timeOf(cmp.Or(meta.Timestamp, record.Timestamp))
	if s.subagent = meta.ParentThreadID != "" || meta.Source.Subagent != nil; s.subagent {
		s.parents = []string{meta.ParentThreadID, meta.SessionID}
	}
	return true, true
}

func (codex) events(_ *Session, lines iter.Seq[[]byte]) iter.Seq[event] {
	return func(yield func(event) bool) {
		reader := codexReader{outputs: map[string]string{}}
		for line := range lines {
			var record codexRecord
			if !mentions(line, `"response_item"`, `"CommandExecution"`, `"FileChange"`) || !decode(line, &record) {
				continue
			}
			for _, e := range reader.read(&record) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

type codexReader struct {
	// hasItems is set once a command has been seen as an item. Rollouts without
	// items have only the calls and their outputs, which items would repeat.
	hasItems bool
	outputs  map[string]string
}

func (r *codexReader) read(record *codexRecord) []event {
	payload := &record.Payload
	if record.Type == "event_msg" && payload.Type == "item_completed" {
		return r.item(record)
	}
	if record.Type != "response_item" || record.Metadata.CompactionOutput {
		return nil
	}
	switch payload.Type {
	case "message":
		switch payload.Role {
		case "assistant":
			return []event{{said: textOf(payload.Content, "\n\n")}}
		case "user":
			return []event{{}}
		}
	case "function_call_output":
		if !r.hasItems {
			r.outputs[payload.CallID] = textOf(payload.Output, "\n")
		}
	case "function_call", "custom_tool_call":
		return []event{{ran: r.call(record)}}
	}
	return nil
}

func (r *codexReader) item(record *codexRecord) []event {
	item := &record.Payload.Item
	var events []event
	switch {
	case item.Type == "CommandExecution":
		r.hasItems = true
		if item.Status == "declined" {
			break
		}
		ended := item.ExitCode != nil && *item.ExitCode >= 0 && !killedWith(strconv.Itoa(*item.ExitCode))
		events = append(events, event{ran: &Command{
			Line:       shellLine(item.Command),
			Output:     item.Output,
			Failed:     ended && *item.ExitCode != 0,
			Unfinished: !ended,
			At:         timeOf(record.Timestamp),
		}})
	case item.Type == "FileChange" && item.Status == "completed":
		for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
			events = append(events, event{edited: path}, event{edited: item.Changes[path].MovePath})
		}
	}
	return events
}

func (r *codexReader) call(record *codexRecord) *Command {
	result, answered := r.outputs[record.Payload.CallID]
	delete(r.outputs, record.Payload.CallID)
	var arguments struct{ Cmd, Command string }
	if r.hasItems || !answered || !decode([]byte(record.Payload.Arguments), &arguments) || arguments.Cmd+arguments.Command == "" {
		return nil
	}
	head, output, _ := strings.Cut(result, "\nOutput:\n")
	command := &Command{Line: cmp.Or(arguments.Cmd, arguments.Command), Output: output, Unfinished: true, At: timeOf(record.Timestamp)}
	for line := range strings.SplitSeq(head, "\n") {
		for _, label := range []string{"Process exited with code ", "Exit code: "} {
			if code, found := strings.CutPrefix(line, label); found {
				command.Failed, command.Unfinished = code != "0", killedWith(code)
			}
		}
	}
	return command
}

// shellLine unwraps the script from an argument list such as bash -lc SCRIPT.
func shellLine(argv []string) string {
	if n := len(argv); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command", "/c"}, argv[n-2]) {
		return argv[n-1]
	}
	return strings.Join(argv, " ")
}

func (c codex) candidates(*project) []candidate {
	// A resumed session stays in the folder of its first day, so every day is listed.
	files := filesUnder(filepath.Join(Codex.ConfigDir(), "sessions"))
	for i := range files {
		files[i].peek = c.peekDir
	}
	return files
}

// peekDir finds the project at the start of the first record, ahead of the
// long instructions. All projects share the same folders, so most files end here.
func (codex) peekDir(path string) string {
	source, err := openSource(path)
	if err != nil {
		return ""
	}
	defer source.Close()
	start := make([]byte, 2048)
	n, _ := io.ReadFull(source, start)
	first, _, _ := bytes.Cut(start[:n], []byte("\n"))
	_, value, _ := bytes.Cut(first, []byte(`"cwd":`))
	var dir string
	_ = json.NewDecoder(bytes.NewReader(value)).Decode(&dir) // Open has the last word on the rest.
	return dir
}

func (codex) subagents(s *Session) []candidate {
	folder := filepath.Dir(absolute(s.Path))
	if above := ancestry(folder); len(above) > 3 && filepath.Base(above[3]) == "sessions" {
		return childrenOf(s, filesUnder(above[3]))
	}
	return childrenOf(s, filesIn(folder, ""))
}

func childrenOf(s *Session, files []candidate) []candidate {
	return slices.DeleteFunc(files, func(file candidate) bool {
		if s.ID == "" || file.modified.Before(s.Started) || !strings.HasPrefix(filepath.Base(file.path), "rollout-") {
			return true
		}
		child, err := Open(file.path)
		return err != nil || !slices.Contains(child.parents, s.ID)
	})
}
