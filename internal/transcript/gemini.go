package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// gemini reads Gemini CLI's tmp/<slug>/chats/session-<time>-<id>.jsonl, which
// is a journal: later records rewrite, patch and drop earlier messages.
type gemini struct{}

// geminiAcknowledgement is what the client has the model say to a compaction summary.
const geminiAcknowledgement = "Got it. Thanks for the additional context!"

type geminiMessage struct {
	ID, Type, Timestamp string
	Content             json.RawMessage
	ToolCalls           []geminiCall
}

type geminiCall struct {
	Name, Status, Timestamp string
	Args                    struct {
		Command    string
		FilePath   string `json:"file_path"`
		Background bool   `json:"is_background"`
	}
	Result []struct {
		FunctionResponse struct{ Response struct{ Output string } }
	}
}

type geminiRecord struct {
	geminiMessage
	Messages []geminiMessage
	RewindTo string                             `json:"$rewindTo"`
	Set      struct{ Messages []geminiMessage } `json:"$set"`
	Patch    struct {
		geminiMessage
		Updates   []geminiMessage
		RemoveIDs []string
	} `json:"$patch"`
}

func (g gemini) describe(line []byte, s *Session) (mine, complete bool) {
	var header struct{ Type, SessionID, ProjectHash, StartTime, Kind string }
	if !mentions(line, `"projectHash"`, `"startTime"`, `"kind"`) || !decode(line, &header) || header.Type != "" || header.SessionID == "" {
		return false, false
	}
	s.ID, s.Started, s.subagent = header.SessionID, timeOf(header.StartTime), header.Kind == "subagent"
	if above := ancestry(absolute(s.Path)); len(above) > 4 && filepath.Base(above[1]) == "chats" {
		s.Dir = g.projectOf(above[2], g.registry(above[4]))
	}
	return true, true
}

func (g gemini) events(_ *Session, lines iter.Seq[[]byte]) iter.Seq[event] {
	return func(yield func(event) bool) {
		for message := range inOrderOfCreation(g.messages(lines)) {
			if message.Type == "user" && !yield(event{}) {
				return
			}
			if message.Type != "gemini" {
				continue
			}
			for _, call := range slices.Backward(message.ToolCalls) {
				if !yield(call.event()) {
					return
				}
			}
			if text := textOf(message.Content, ""); text != geminiAcknowledgement && !yield(event{said: text}) {
				return
			}
		}
	}
}

// messages plays the journal backward, and yields each message that survives
// it once, as it was last written.
func (gemini) messages(lines iter.Seq[[]byte]) iter.Seq[geminiMessage] {
	return func(yield func(geminiMessage) bool) {
		journal := geminiJournal{seen: map[string]bool{}, rewinds: map[string]bool{}, contents: map[string]json.RawMessage{}}
		for line := range lines {
			var record geminiRecord
			if !decode(line, &record) {
				continue
			}
			journal.note(&record)
			for _, message := range slices.Backward(slices.Concat(record.Messages, record.Set.Messages, []geminiMessage{record.geminiMessage})) {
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

// geminiJournal is what later records have said about earlier messages.
type geminiJournal struct {
	seen map[string]bool
	// rewinds holds messages not met yet, each of which was dropped with all that followed it.
	rewinds  map[string]bool
	contents map[string]json.RawMessage
}

func (j *geminiJournal) note(record *geminiRecord) {
	if record.RewindTo != "" {
		j.rewinds[record.RewindTo] = true
	}
	// Compaction removes messages too, so only their words go: their commands did run.
	for _, id := range record.Patch.RemoveIDs {
		j.contents[id] = nil
	}
	for _, patch := range append(record.Patch.Updates, record.Patch.geminiMessage) {
		if _, patchedLater := j.contents[patch.ID]; !patchedLater && patch.Content != nil {
			j.contents[patch.ID] = patch.Content
		}
	}
}

func (j *geminiJournal) keeps(message *geminiMessage) bool {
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
func inOrderOfCreation(messages iter.Seq[geminiMessage]) iter.Seq[geminiMessage] {
	return func(yield func(geminiMessage) bool) {
		var held geminiMessage
		for message := range messages {
			if at := timeOf(held.Timestamp); at.IsZero() || !timeOf(message.Timestamp).After(at) {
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

func (call geminiCall) event() event {
	// "success" says that the tool worked, whatever the command's exit code.
	if call.Status != "success" {
		return event{}
	}
	switch call.Name {
	case "write_file", "replace":
		return event{edited: call.Args.FilePath}
	case "run_shell_command":
		command := &Command{Line: call.Args.Command, Unfinished: call.Args.Background, At: timeOf(call.Timestamp)}
		if len(call.Result) > 0 {
			readGeminiOutput(call.Result[0].FunctionResponse.Response.Output, command)
		}
		return event{ran: command}
	}
	return event{}
}

// readGeminiOutput separates a command's output from the client's labels around it.
func readGeminiOutput(text string, command *Command) {
	if _, inner, wrapped := strings.Cut(text, "<untrusted_context>\n"); wrapped {
		text = strings.TrimSuffix(strings.TrimSpace(inner), "\n</untrusted_context>")
	}
	for _, start := range []string{"Command moved to background", "Command is running in background", "Command was "} {
		command.Unfinished = command.Unfinished || strings.HasPrefix(text, start)
	}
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
			command.Unfinished = command.Unfinished || label == "Signal: " || label == "Exit Code: " && killedWith(value)
		}
	}
	command.Output = strings.TrimPrefix(text, "Output: ")
}

func (g gemini) candidates(p *project) []candidate {
	config := Gemini.ConfigDir()
	projects := g.registry(config)
	for _, dir := range p.lineage {
		// Before the registry, a project's folder was named by this hash.
		hash := sha256.Sum256([]byte(dir))
		projects[hex.EncodeToString(hash[:])] = dir
	}
	folders, _ := os.ReadDir(filepath.Join(config, "tmp")) // Not there, if Gemini CLI is not used.
	var files []candidate
	for _, entry := range folders {
		folder := filepath.Join(config, "tmp", entry.Name())
		if dir := g.projectOf(folder, projects); p.includes(dir) {
			files = append(files, filesIn(filepath.Join(folder, "chats"), dir)...)
		}
	}
	return files
}

// registry maps the names of folders under tmp to their projects.
func (gemini) registry(config string) map[string]string {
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

func (gemini) projectOf(folder string, registry map[string]string) string {
	if dir, listed := registry[filepath.Base(folder)]; listed {
		return dir
	}
	marker, _ := textfile.Read(os.DirFS(folder), ".project_root")
	return filepath.FromSlash(strings.TrimSuffix(string(marker), "\n"))
}

func (gemini) subagents(s *Session) []candidate {
	if s.ID == "." || !filepath.IsLocal(s.ID) {
		return nil
	}
	return filesUnder(filepath.Join(filepath.Dir(s.Path), s.ID))
}
