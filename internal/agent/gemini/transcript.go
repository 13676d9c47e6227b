package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// transcripts reads Gemini CLI's tmp/<slug>/chats/session-<time>-<id>.jsonl, which
// is a journal: later records rewrite, patch and drop earlier messages.
type transcripts struct{}

func (transcripts) AgentRole() string { return "gemini" }

// acknowledgement is what the client has the model say to a compaction summary.
const acknowledgement = "Got it. Thanks for the additional context!"

type chatMessage struct {
	ID, Type, Timestamp string
	Content             json.RawMessage
	ToolCalls           []toolCall
}

type toolCall struct {
	Name, Status, Timestamp string
	Args                    struct {
		Command    string
		FilePath   string `json:"file_path"`
		Dir        string `json:"dir_path"`
		Background bool   `json:"is_background"`
	}
	Result []struct {
		FunctionResponse struct{ Response struct{ Output string } }
	}
}

type entry struct {
	chatMessage
	Messages []chatMessage
	RewindTo string                           `json:"$rewindTo"`
	Set      struct{ Messages []chatMessage } `json:"$set"`
	Patch    struct {
		chatMessage
		Updates   []chatMessage
		RemoveIDs []string
	} `json:"$patch"`
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var header struct{ Type, SessionID, ProjectHash, StartTime, Kind string }
	if !agent.Mentions(line, `"projectHash"`, `"startTime"`, `"kind"`) || !agent.Decode(line, &header) || header.Type != "" || header.SessionID == "" {
		return false, false
	}
	s.ID, s.Started, s.Subagent = header.SessionID, agent.TimeOf(header.StartTime), header.Kind == "subagent"
	if above := hostpath.Ancestry(hostpath.Absolute(s.Path)); len(above) > 4 && filepath.Base(above[1]) == "chats" {
		s.Dir = projectOf(above[2], registry(above[4]))
	}
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		for message := range inOrderOfCreation(messages(lines)) {
			// Tools' results come as the user's messages too, with no text.
			if message.Type == "user" && !yield(agent.Event{Prompt: agent.TextOf(message.Content, "") != "", At: agent.TimeOf(message.Timestamp)}) {
				return
			}
			if message.Type != "gemini" {
				continue
			}
			for _, call := range slices.Backward(message.ToolCalls) {
				e := call.event()
				// The user's own change of mode is not recorded, but plan mode has no shell.
				if e.At = agent.TimeOf(call.Timestamp); !yield(e) || e.Ran != nil && !yield(agent.Event{Mode: agent.Working}) {
					return
				}
			}
			if text := agent.TextOf(message.Content, ""); text != acknowledgement && !yield(agent.Event{Said: text}) {
				return
			}
		}
	}
}

// messages plays the journal backward, and yields each message that survives
// it once, as it was last written.
func messages(lines iter.Seq[[]byte]) iter.Seq[chatMessage] {
	return func(yield func(chatMessage) bool) {
		journal := laterEdits{seen: map[string]bool{}, rewinds: map[string]bool{}, contents: map[string]json.RawMessage{}}
		for line := range lines {
			var record entry
			if !agent.Decode(line, &record) {
				continue
			}
			journal.note(&record)
			for _, message := range slices.Backward(slices.Concat(record.Messages, record.Set.Messages, []chatMessage{record.chatMessage})) {
				if journal.keeps(&message) && !yield(message) {
					return
				}
			}
			if record.Set.Messages != nil {
				return
			}
		}
	}
}

// laterEdits is what later records have said about earlier messages.
type laterEdits struct {
	seen map[string]bool
	// rewinds holds messages not met yet, each of which was dropped with all that followed it.
	rewinds  map[string]bool
	contents map[string]json.RawMessage
}

func (j *laterEdits) note(record *entry) {
	if record.RewindTo != "" {
		j.rewinds[record.RewindTo] = true
	}
	// Compaction removes messages too, so only their words go: their commands did run.
	for _, id := range record.Patch.RemoveIDs {
		j.contents[id] = nil
	}
	for _, patch := range append(record.Patch.Updates, record.Patch.chatMessage) {
		if _, patchedLater := j.contents[patch.ID]; !patchedLater && patch.Content != nil {
			j.contents[patch.ID] = patch.Content
		}
	}
}

func (j *laterEdits) keeps(message *chatMessage) bool {
	if message.ID == "" {
		return false
	}
	dropped := j.seen[message.ID] || len(j.rewinds) > 0
	j.seen[message.ID] = true
	delete(j.rewinds, message.ID)
	if content, patched := j.contents[message.ID]; patched {
		message.Content = content
	}
	return !dropped
}

// inOrderOfCreation moves a message that was rewritten late back behind newer ones.
func inOrderOfCreation(written iter.Seq[chatMessage]) iter.Seq[chatMessage] {
	return func(yield func(chatMessage) bool) {
		var held chatMessage
		for message := range written {
			if at := agent.TimeOf(held.Timestamp); at.IsZero() || !agent.TimeOf(message.Timestamp).After(at) {
				held, message = message, held
			}
			if message.ID != "" && !yield(message) {
				return
			}
		}
		if held.ID != "" {
			yield(held)
		}
	}
}

func (call toolCall) event() agent.Event {
	// "success" says that the tool worked, whatever the command's exit code.
	if call.Status != "success" {
		return agent.Event{}
	}
	switch call.Name {
	case "write_file", "replace":
		return agent.Event{Edited: call.Args.FilePath}
	case "enter_plan_mode":
		return agent.Event{Mode: agent.Planning}
	case "exit_plan_mode":
		if len(call.Result) > 0 && strings.HasPrefix(call.Result[0].FunctionResponse.Response.Output, "Plan approved") {
			return agent.Event{Mode: agent.Working}
		}
	case "run_shell_command":
		command := &agent.Command{Line: call.Args.Command, Unfinished: call.Args.Background, At: agent.TimeOf(call.Timestamp)}
		if len(call.Result) > 0 {
			readOutput(call.Result[0].FunctionResponse.Response.Output, command)
		}
		return agent.Event{Ran: command, Dir: call.Args.Dir}
	}
	return agent.Event{}
}

// readOutput separates a command's output from the client's labels around it.
func readOutput(text string, command *agent.Command) {
	if _, inner, wrapped := strings.Cut(text, "<untrusted_context>\n"); wrapped {
		text = strings.TrimSuffix(strings.TrimSpace(inner), "\n</untrusted_context>")
	}
	command.Unfinished = command.Unfinished || words.HasPrefix(text, "Command moved to background", "Command is running in background", "Command was ")
	// The labels come in a fixed order, each at most once.
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "} {
		cut := strings.LastIndexByte(text, '\n')
		value, found := strings.CutPrefix(text[cut+1:], label)
		if cut < 0 || !found {
			continue
		}
		text = text[:cut]
		if value != "0" && value != "(none)" {
			command.Failed = command.Failed || label == "Exit Code: "
			command.Unfinished = command.Unfinished || label == "Signal: " || label == "Exit Code: " && agent.KilledWith(value)
		}
	}
	command.Output = strings.TrimPrefix(text, "Output: ")
}

func (transcripts) Candidates(p *agent.Project) []agent.Candidate {
	config := configDir()
	projects := registry(config)
	for _, dir := range p.Lineage {
		// Before the registry, a project's folder was named by this hash.
		hash := sha256.Sum256([]byte(dir))
		projects[hex.EncodeToString(hash[:])] = dir
	}
	folders, _ := os.ReadDir(filepath.Join(config, "tmp")) // Not there, if Gemini CLI is not used.
	var files []agent.Candidate
	for _, entry := range folders {
		folder := filepath.Join(config, "tmp", entry.Name())
		if dir := projectOf(folder, projects); p.Includes(dir) {
			files = append(files, agent.FilesIn(filepath.Join(folder, "chats"), dir)...)
		}
	}
	return files
}

// registry maps the names of folders under tmp to their projects.
func registry(config string) map[string]string {
	var file struct{ Projects map[string]string }
	if data, err := textfile.Read(os.DirFS(config), "projects.json"); err == nil {
		_ = json.Unmarshal(data, &file) // Each folder also names its own project.
	}
	projects := map[string]string{}
	for dir, slug := range file.Projects {
		projects[slug] = filepath.FromSlash(dir)
	}
	return projects
}

func projectOf(folder string, projects map[string]string) string {
	if dir, listed := projects[filepath.Base(folder)]; listed {
		return dir
	}
	marker, _ := textfile.Read(os.DirFS(folder), ".project_root")
	return filepath.FromSlash(strings.TrimSuffix(string(marker), "\n"))
}

func (transcripts) Subagents(s *agent.Session) []agent.Candidate {
	if s.ID == "." || !filepath.IsLocal(s.ID) {
		return nil
	}
	return agent.FilesUnder(filepath.Join(filepath.Dir(s.Path), s.ID))
}
