package agent

import (
	"cmp"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Commands yields the shell commands of the agent and its subagents, newest
// first. Commands that were refused, and so never ran, are left out.
func (s *Session) Commands() iter.Seq2[Command, error] {
	return func(yield func(Command, error) bool) {
		var merge commandMerge
		defer merge.stop()
		merge.add(s)
		waiting := newestFirst(s.Client.Transcripts.Subagents(s))
		for merge.err == nil {
			newest := merge.newest()
			// A subagent's file is opened only once it could hold the next command.
			if len(waiting) > 0 && (newest == nil || !waiting[0].Modified.Before(newest.head.At)) {
				if child, err := (Clients{s.Client}).Open(waiting[0].Path); err == nil {
					merge.add(child)
				} else if !errors.Is(err, errEmpty) {
					merge.err = err
				}
				waiting = waiting[1:]
				continue
			}
			if newest == nil || !yield(newest.head, nil) {
				return
			}
			newest.advance()
		}
		yield(Command{}, merge.err)
	}
}

// commandMerge interleaves the commands of several transcripts by time.
type commandMerge struct {
	streams []*commandStream
	err     error
}

type commandStream struct {
	head  Command
	ended bool
	next  func() (Event, bool)
	stop  func()
}

func (m *commandMerge) add(s *Session) {
	stream := &commandStream{}
	stream.next, stream.stop = iter.Pull(s.events(&m.err))
	m.streams = append(m.streams, stream)
	stream.advance()
}

func (m *commandMerge) newest() *commandStream {
	m.streams = slices.DeleteFunc(m.streams, func(s *commandStream) bool { return s.ended })
	if len(m.streams) == 0 {
		return nil
	}
	return slices.MaxFunc(m.streams, func(a, b *commandStream) int { return a.head.At.Compare(b.head.At) })
}

func (m *commandMerge) stop() {
	for _, stream := range m.streams {
		stream.stop()
	}
}

func (s *commandStream) advance() {
	for e, ok := s.next(); ok; e, ok = s.next() {
		if e.Ran != nil {
			s.head = *e.Ran
			return
		}
	}
	s.ended = true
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
func (s *Session) findEdit(wanted func(path string) bool) (string, error) {
	if found, err := s.findOwnEdit(wanted); found != "" || err != nil {
		return found, err
	}
	for _, file := range s.Client.Transcripts.Subagents(s) {
		child, err := Clients{s.Client}.Open(file.Path)
		if errors.Is(err, errEmpty) {
			continue
		} else if err != nil {
			return "", err
		}
		child.Dir = cmp.Or(child.Dir, s.Dir)
		if found, err := child.findOwnEdit(wanted); found != "" || err != nil {
			return found, err
		}
	}
	return "", nil
}

func (s *Session) findOwnEdit(wanted func(path string) bool) (found string, err error) {
	for e := range s.events(&err) {
		if e.Edited == "" {
			continue
		}
		if !filepath.IsAbs(e.Edited) {
			e.Edited = filepath.Join(s.Dir, e.Edited)
		}
		if wanted(e.Edited) {
			return e.Edited, nil
		}
	}
	return "", err
}
