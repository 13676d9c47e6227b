package codex

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// transcripts reads Codex's sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant" }

type entry struct {
	Type, Timestamp string
	Metadata        struct {
		CompactionOutput bool `json:"compaction_output"`
	}
	Payload struct {
		Type, Role, Name, Arguments string
		CallID                      string `json:"call_id"`
		Content, Output             json.RawMessage
		Item                        completedItem
		Collaboration               struct{ Mode string } `json:"collaboration_mode"`
	}
}

type completedItem struct {
	Type, Status, Cwd string
	Command           []string
	Output            string `json:"aggregated_output"`
	ExitCode          *int   `json:"exit_code"`
	Changes           map[string]struct {
		MovePath string `json:"move_path"`
	}
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var record struct {
		Type, Timestamp string
		Payload         struct {
			ID, Cwd, Timestamp string
			SessionID          string `json:"session_id"`
			ParentThreadID     string `json:"parent_thread_id"`
			Source             struct{ Subagent json.RawMessage }
		}
	}
	if !agent.Mentions(line, `"session_meta"`) || !agent.Decode(line, &record) || record.Type != "session_meta" {
		return false, false
	}
	meta := record.Payload
	s.ID, s.Dir, s.Started = cmp.Or(meta.ID, meta.SessionID), meta.Cwd, agent.TimeOf(cmp.Or(meta.Timestamp, record.Timestamp))
	if s.Subagent = meta.ParentThreadID != "" || meta.Source.Subagent != nil; s.Subagent {
		s.Parents = []string{meta.ParentThreadID, meta.SessionID}
	}
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		reader := eventReader{outputs: map[string]string{}}
		for line := range lines {
			var record entry
			if !agent.Mentions(line, `"response_item"`, `"CommandExecution"`, `"FileChange"`, `"turn_context"`) || !agent.Decode(line, &record) {
				continue
			}
			for _, e := range reader.read(&record) {
				if e.At = agent.TimeOf(record.Timestamp); !yield(e) {
					return
				}
			}
		}
	}
}

type eventReader struct {
	// hasItems is set once a command has been seen as an item. Rollouts without
	// items have only the calls and their outputs, which items would repeat.
	hasItems bool
	outputs  map[string]string
}

func (r *eventReader) read(record *entry) []agent.Event {
	payload := &record.Payload
	if record.Type == "event_msg" && payload.Type == "item_completed" {
		return r.item(record)
	}
	if mode := agent.ModeNamed(payload.Collaboration.Mode); record.Type == "turn_context" && mode != 0 {
		return []agent.Event{{Mode: mode}}
	}
	if record.Type != "response_item" || record.Metadata.CompactionOutput {
		return nil
	}
	switch payload.Type {
	case "message":
		switch payload.Role {
		case "assistant":
			return []agent.Event{{Said: agent.TextOf(payload.Content, "\n\n")}}
		case "user":
			// What the client itself adds, a hook's answer too, comes in tags.
			return []agent.Event{{Prompt: !strings.HasPrefix(agent.TextOf(payload.Content, ""), "<")}}
		}
	case "function_call_output":
		if !r.hasItems {
			r.outputs[payload.CallID] = agent.TextOf(payload.Output, "\n")
		}
	case "function_call", "custom_tool_call":
		return []agent.Event{r.call(record)}
	}
	return nil
}

func (r *eventReader) item(record *entry) []agent.Event {
	item := &record.Payload.Item
	var events []agent.Event
	switch {
	case item.Type == "CommandExecution":
		r.hasItems = true
		if item.Status == "declined" {
			break
		}
		ended := item.ExitCode != nil && *item.ExitCode >= 0 && !agent.KilledWith(strconv.Itoa(*item.ExitCode))
		events = append(events, agent.Event{Dir: pathOf(item.Cwd), Ran: &agent.Command{
			Line:       shellLine(item.Command),
			Output:     item.Output,
			Failed:     ended && *item.ExitCode != 0,
			Unfinished: !ended,
			At:         agent.TimeOf(record.Timestamp),
		}})
	case item.Type == "FileChange" && item.Status == "completed":
		for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
			events = append(events, agent.Event{Edited: path}, agent.Event{Edited: item.Changes[path].MovePath})
		}
	}
	return events
}

func (r *eventReader) call(record *entry) agent.Event {
	result, answered := r.outputs[record.Payload.CallID]
	delete(r.outputs, record.Payload.CallID)
	var arguments struct{ Cmd, Command, Workdir string }
	if r.hasItems || !answered || !agent.Decode([]byte(record.Payload.Arguments), &arguments) || arguments.Cmd+arguments.Command == "" {
		return agent.Event{}
	}
	head, output, _ := strings.Cut(result, "\nOutput:\n")
	command := &agent.Command{Line: cmp.Or(arguments.Cmd, arguments.Command), Output: output, Unfinished: true, At: agent.TimeOf(record.Timestamp)}
	for line := range strings.SplitSeq(head, "\n") {
		for _, label := range []string{"Process exited with code ", "Exit code: "} {
			if code, found := strings.CutPrefix(line, label); found {
				command.Failed, command.Unfinished = code != "0", agent.KilledWith(code)
			}
		}
	}
	return agent.Event{Ran: command, Dir: arguments.Workdir}
}

// pathOf reads a folder that may be given as a file URL.
func pathOf(folder string) string {
	address, err := url.Parse(folder)
	if err != nil || address.Scheme != "file" {
		return folder
	}
	if path := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(path) != "" {
		return filepath.FromSlash(path)
	}
	return address.Path
}

// shellLine unwraps the script from an argument list such as bash -lc SCRIPT.
func shellLine(argv []string) string {
	if n := len(argv); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command", "/c"}, argv[n-2]) {
		return argv[n-1]
	}
	return strings.Join(argv, " ")
}

func (transcripts) Candidates(*agent.Project) []agent.Candidate {
	// A resumed session stays in the folder of its first day, so every day is listed.
	files := agent.FilesUnder(filepath.Join(configDir(), "sessions"))
	for i := range files {
		files[i].Peek = agent.PeekCwd
	}
	return files
}

func (transcripts) Subagents(s *agent.Session) []agent.Candidate {
	folder := filepath.Dir(hostpath.Absolute(s.Path))
	if above := hostpath.Ancestry(folder); len(above) > 3 && filepath.Base(above[3]) == "sessions" {
		return childrenOf(s, agent.FilesUnder(above[3]))
	}
	return childrenOf(s, agent.FilesIn(folder, ""))
}

func childrenOf(s *agent.Session, files []agent.Candidate) []agent.Candidate {
	return slices.DeleteFunc(files, func(file agent.Candidate) bool {
		if s.ID == "" || file.Modified.Before(s.Started) || !strings.HasPrefix(filepath.Base(file.Path), "rollout-") {
			return true
		}
		child, err := agent.Clients{s.Client}.Open(file.Path)
		return err != nil || !slices.Contains(child.Parents, s.ID)
	})
}
