// Package transcript finds and reads the session files of coding agents.
package transcript

import "time"

// Client is a coding agent's command-line program.
type Client string

// The clients whose transcripts can be read, named as --agent takes them.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
	Gemini Client = "gemini"
)

// Session is one transcript. Opening it reads only its first records.
type Session struct {
	Client Client
	Path   string
	ID     string
	// Dir is the folder that the session began in, or "" if the transcript does not say.
	Dir string
	// Started is the time of the first record, or zero.
	Started time.Time
}

// Command is a shell command that the agent ran, with what it saw.
type Command struct {
	Line   string
	Output string
	Failed bool
}
