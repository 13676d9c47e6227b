package opencode

import (
	"iter"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// transcripts reads what plugin.js saves: ~/.nuhuh/opencode/<session>.jsonl, and <session>/<subagent>.jsonl.
type transcripts struct{}

func (transcripts) AgentRole() string { return "assistant" }

// entry is the header, or a part of a message. At is in milliseconds.
type entry struct {
	OpenCode          int
	ID, ParentID, Cwd string
	At                int64

	Role, Message, Agent, Text                                  string
	Tool, Status, Command, Workdir, FilePath, PatchText, Output string
	Exit                                                        *int
}

func (transcripts) Describe(line []byte, s *agent.Session) (mine, complete bool) {
	var header entry
	if !agent.Mentions(line, `"opencode"`) || !agent.Decode(line, &header) || header.OpenCode != 1 {
		return false, false
	}
	s.ID, s.Dir, s.Started, s.Subagent = header.ID, header.Cwd, time.UnixMilli(header.At), header.ParentID != ""
	return true, true
}

func (transcripts) Events(_ *agent.Session, lines iter.Seq[[]byte]) iter.Seq[agent.Event] {
	return func(yield func(agent.Event) bool) {
		for line := range lines {
			var record entry
			if !agent.Decode(line, &record) || record.Role == "" {
				continue
			}
			for _, e := range record.events() {
				if e.At = time.UnixMilli(record.At); !yield(e) {
					return
				}
			}
		}
	}
}

func (r entry) events() []agent.Event {
	switch {
	case r.Role == "user":
		return []agent.Event{{Prompt: !agent.IsBounce(r.Text)}, {Mode: agent.ModeNamed(r.Agent)}}
	case r.Tool == "":
		return []agent.Event{{Said: r.Text, Part: r.Message}}
	case r.Status != "completed":
		return []agent.Event{{}}
	case r.Tool == "bash":
		ended := r.Exit != nil && !agent.KilledWith(strconv.Itoa(*r.Exit))
		command := &agent.Command{Line: r.Command, Output: r.Output, Failed: ended && *r.Exit != 0, Unfinished: !ended, At: time.UnixMilli(r.At)}
		return []agent.Event{{Ran: command, Dir: r.Workdir}}
	case r.Tool == "write", strings.HasSuffix(r.Tool, "edit"):
		return []agent.Event{{Edited: r.FilePath}}
	}
	return agent.Patched(r.PatchText)
}

func (transcripts) Candidates(*agent.Project) []agent.Candidate {
	files := agent.FilesIn(hostpath.InHome(".nuhuh", "opencode"), "")
	for i := range files {
		files[i].Peek = agent.PeekCwd
	}
	return files
}

func (transcripts) Subagents(s *agent.Session) []agent.Candidate {
	return agent.FilesIn(strings.TrimSuffix(s.Path, filepath.Ext(s.Path)), "")
}
