package agent

import "path/filepath"

// Mode is whether the agent may change the project. The zero Mode says nothing.
type Mode int

// The modes.
const (
	Working Mode = iota + 1
	Planning
)

// ModeNamed reads a client's name for a mode.
func ModeNamed(name string) Mode {
	switch name {
	case "":
		return 0
	case "plan":
		return Planning
	}
	return Working
}

// Planning reports whether the turn ended in plan mode.
func (s *Stop) Planning() bool {
	if s.Mode != 0 {
		return s.Mode == Planning
	}
	session, err := s.Session()
	return err == nil && session.planning(true)
}

// Planning reports whether the last message was written in plan mode.
func (s *Session) Planning() bool { return s.planning(false) }

// planning goes by the newest sign of the mode, and unless reached is set, only by those before the last message.
func (s *Session) planning(reached bool) bool {
	const maxEvents = 300
	var err error // What cannot be read shows no plan.
	seen := 0
	for e := range s.events(&err) {
		seen++
		switch reached = reached || e.Said != ""; {
		case !reached:
		case e.Mode != 0:
			return e.Mode == Planning
		case seen > maxEvents, e.Edited != "" && filepath.Ext(e.Edited) != ".md": // The plan itself may be a file.
			return false
		}
	}
	return false
}
