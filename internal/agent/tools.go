package agent

import (
	"cmp"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

var _ activity.Session = (*Session)(nil)

// maxActs keeps a look at what a session did from reading a whole huge transcript.
const maxActs = 2000

// Commands yields the shell commands of the agent and its subagents, newest
// first. Commands that were refused, and so never ran, are left out.
func (s *Session) Commands() iter.Seq2[Command, error] {
	return func(yield func(Command, error) bool) {
		var err error
		for e := range s.merged(func(e Event) bool { return e.Ran != nil }, &err) {
			if !yield(*e.Ran, nil) {
				return
			}
		}
		if err != nil {
			yield(Command{}, err)
		}
	}
}

// Acts implements activity.Session.
func (s *Session) Acts() iter.Seq[activity.Act] {
	return func(yield func(activity.Act) bool) {
		var err error
		seen := 0
		for e := range s.merged(func(e Event) bool { return e.Ran != nil || e.Prompt || e.Edited+e.Editing != "" }, &err) {
			act := activity.Act{At: e.At, Prompt: e.Prompt, Dir: e.Dir, Edited: cmp.Or(e.Edited, e.Editing)}
			if e.Ran != nil {
				act.Line = e.Ran.Line
			} else if act.Edited != "" {
				act.Edited = under(e.Dir, act.Edited)
			}
			if seen++; seen > maxActs || !yield(act) {
				return
			}
		}
	}
}

// merged interleaves the wanted events of the agent and its subagents by time, newest first.
func (s *Session) merged(wanted func(Event) bool, err *error) iter.Seq[Event] {
	type stream struct {
		head Event
		next func() (Event, bool)
	}
	return func(yield func(Event) bool) {
		var streams []stream // the newest head first
		advance := func(next func() (Event, bool)) {
			if head, ok := next(); ok {
				streams = append(streams, stream{head, next})
				slices.SortStableFunc(streams, func(a, b stream) int { return b.head.At.Compare(a.head.At) })
			}
		}
		next, stop := iter.Pull(s.eventsFor(s, wanted, err))
		defer stop()
		advance(next)
		for waiting := s.subagents(); *err == nil; {
			// A subagent's file is opened only once it could hold the next event.
			if len(waiting) > 0 && (len(streams) == 0 || !waiting[0].Modified.Before(streams[0].head.At)) {
				if child, openErr := (Clients{s.Client}).Open(waiting[0].Path); openErr == nil {
					next, stop := iter.Pull(child.eventsFor(s, wanted, err))
					defer stop()
					advance(next)
				} else if !errors.Is(openErr, errEmpty) {
					*err = openErr
				}
				waiting = waiting[1:]
				continue
			}
			if len(streams) == 0 || !yield(streams[0].head) {
				return
			}
			next, streams = streams[0].next, streams[1:]
			advance(next)
		}
	}
}

func (s *Session) subagents() []Candidate {
	if s.alone || s.parent != nil {
		return nil
	}
	return newestFirst(s.Client.Transcripts.Subagents(s))
}

// eventsFor yields the wanted events of main itself or of one of its subagents, each with its whole Dir.
func (s *Session) eventsFor(main *Session, wanted func(Event) bool, err *error) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for e := range s.events(err) {
			if e.Prompt = e.Prompt && s == main; !wanted(e) {
				continue
			}
			if e.Dir = under(cmp.Or(s.Dir, main.Dir), e.Dir); !yield(e) {
				return
			}
		}
	}
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Edited reports whether the agent or a subagent changed the file with an edit
// tool, successfully. Changes made through the shell do not show.
func (s *Session) Edited(absolutePath string) (bool, error) {
	found, err := s.findEdit(func(path string) bool { return hostpath.Same(path, absolutePath) })
	return found != "", err
}

// EditedElsewhere returns a file with the slash-separated ending that was edited outside root, or "".
// The folder that the session began in counts as root too: the project may have moved since.
func (s *Session) EditedElsewhere(root, ending string) (string, error) {
	isProject := func(folder string) bool { return hostpath.Same(folder, root) || hostpath.Same(folder, s.Dir) }
	return s.findEdit(func(path string) bool {
		return filepath.IsAbs(path) && strings.HasSuffix(filepath.ToSlash(path), "/"+ending) && !slices.ContainsFunc(hostpath.Ancestry(filepath.Clean(path)), isProject)
	})
}

// findEdit returns a wanted file that the agent or a subagent edited, or "".
func (s *Session) findEdit(wanted func(path string) bool) (_ string, err error) {
	for e := range s.merged(func(e Event) bool { return e.Edited != "" }, &err) {
		if path := under(e.Dir, e.Edited); wanted(path) {
			return path, nil
		}
	}
	return "", err
}

var patchedFile = words.Pattern(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)

// Patched returns the edits in the text of an apply_patch call.
func Patched(patch string) (edits []Event) {
	for _, match := range patchedFile().FindAllStringSubmatch(patch, -1) {
		edits = append(edits, Event{Edited: strings.TrimSpace(match[1])})
	}
	return append(edits, Event{})
}
