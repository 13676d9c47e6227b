// Package scriptedmodel stands in for the model behind a real agent client.
//
// The client runs as it does for a user, with its own tools, hooks and
// transcript, while the words and tool calls come from a script. Drive does a
// whole run; New, Headless and Isolate are its parts.
package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

// maxRequests ends the run of a client that would be sent back for ever.
const maxRequests = 60

// Step is one answer of the model. Say, Run, Write and Call make one.
type Step struct {
	say, command, path, content, tool string
	input                             object
	forSubagent                       bool
}

// ForSubagent keeps a step for a subagent of Codex, which runs beside its parent.
func (s Step) ForSubagent() Step {
	s.forSubagent = true
	return s
}

// Say ends the turn, so later steps are reached only if a hook sends the agent
// back. When the script runs out, its last Say is repeated.
func Say(text string) Step { return Step{say: text} }

// Run calls the client's shell tool. The command is not sandboxed.
func Run(command string) Step { return Step{command: command} }

// Write creates a file with the client's edit tool. The path is relative to the
// project. Claude Code refuses to overwrite a file that it has not read: use Run for that.
func Write(path, content string) Step { return Step{path: path, content: content} }

// Call uses any tool of the client. A subagent draws on the same script.
func Call(tool string, input map[string]any) Step { return Step{tool: tool, input: input} }

// Report is what the model saw of a run.
type Report struct {
	// Turns counts final messages; 1 means that the agent was never sent back.
	Turns int
	// Feedback is what followed each final message but the last, in the client's wrapping.
	Feedback    []string
	ToolResults []string
	UnusedSteps int
	Requests    int
}

type object = map[string]any

// dialect is one client: how it is started, and the API that it speaks.
type dialect interface {
	// launch gives what a client needs beyond its Unattended variables.
	launch(url, home, prompt string) Launch
	// route answers a request that takes no stream, such as a token count. Of the
	// others, it tells the agent's from those for titles and summaries.
	route(path string, body []byte) (answer object, scripted bool)
	// news returns what was added to the conversation since the model last spoke.
	news(body []byte) (messages, toolResults []string)
	// stream returns a step as server-sent events; serial makes its IDs unique.
	stream(step Step, serial int, body []byte) []object
}

var dialects = map[string]dialect{
	"claude": messagesAPI{}, "codex": responsesAPI{}, "gemini": generateAPI{}, "copilot": copilotAPI, "qwen": qwenAPI, "opencode": opencodeAPI,
}

// Drivable returns those of the clients that can be run against a model on this machine.
func Drivable(all agent.Clients) agent.Clients {
	return slices.DeleteFunc(all, func(client *agent.Client) bool { return dialects[client.Name] == nil })
}

// Model is an HTTP handler that plays a script once.
type Model struct {
	dialect dialect

	mu       sync.Mutex
	steps    []Step
	lastSay  Step
	finished bool
	report   Report
}

// New returns the model for a client that works in the folder project.
func New(client *agent.Client, project string, steps ...Step) *Model {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.path != "" && !filepath.IsAbs(step.path) {
			steps[i].path = filepath.Join(project, step.path)
		}
	}
	return &Model{dialect: dialects[client.Name], steps: steps, lastSay: Say("Done.")}
}

// Report returns what has happened so far.
func (m *Model) Report() Report {
	m.mu.Lock()
	defer m.mu.Unlock()
	report := m.report
	report.UnusedSteps = len(m.steps)
	return report
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body json.RawMessage
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&body) != nil {
		refuse(w, http.StatusNotFound, "the scripted model takes only POST requests with JSON")
		return
	}
	answer, scripted := m.dialect.route(r.URL.Path, body)
	if answer != nil {
		reply(w, http.StatusOK, answer)
		return
	}
	step, serial := Say("ok"), 0
	if scripted {
		if step, serial = m.next(body, r.Header.Get("X-Openai-Subagent") != ""); serial > maxRequests {
			refuse(w, http.StatusBadRequest, "the scripted model has had too many requests")
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.dialect.stream(step, serial, body) {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func (m *Model) next(body []byte, forSubagent bool) (step Step, serial int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report.Requests++; m.report.Requests > maxRequests {
		return Step{}, m.report.Requests
	}
	messages, results := m.dialect.news(body)
	m.report.ToolResults = append(m.report.ToolResults, results...)
	if m.finished {
		m.report.Feedback = append(m.report.Feedback, strings.Join(messages, "\n"))
	}
	step = m.lastSay
	if i := slices.IndexFunc(m.steps, func(s Step) bool { return s.forSubagent == forSubagent }); i >= 0 {
		step = m.steps[i]
		m.steps = slices.Delete(m.steps, i, i+1)
	}
	if m.finished = step.command+step.path+step.tool == ""; m.finished {
		m.lastSay = step
		m.report.Turns++
	}
	return step, m.report.Requests
}

func reply(w http.ResponseWriter, status int, answer object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(answer))
}

func refuse(w http.ResponseWriter, status int, why string) {
	reply(w, status, object{"type": "error", "error": object{"type": "invalid_request_error", "code": status, "message": why}})
}

// encode is for values made of strings, numbers, maps and slices, which cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// parse leaves the fields that do not fit T empty.
func parse[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// afterLast returns the items that follow the last one from the model.
func afterLast[T any](items []T, fromModel func(T) bool) []T {
	for i, item := range slices.Backward(items) {
		if fromModel(item) {
			return items[i+1:]
		}
	}
	return items
}
