package testoutput

import "strings"

// parser reads one runner's format. Each parser sees every line, so it must turn most away cheaply.
type parser interface {
	read(l line)
	// abandon forgets runs that began at or after a position: they were another runner's output.
	abandon(from int)
	// finish reports what is still open when the output ends.
	finish()
}

// stream is the output of one package in a workspace, or all that has no label.
type stream struct {
	ledger  *ledger
	label   string
	parsers []parser
	// script is the runner that the script echoed at scriptAt starts, or "".
	script   string
	scriptAt int
	// announced is where npm last printed "> name@version script".
	announced int
	lastEnd   int
}

func newStream(ledger *ledger, label string) *stream {
	s := &stream{ledger: ledger, label: label, announced: -1}
	in := func(runner string) section { return section{stream: s, runner: runner} }
	s.parsers = []parser{
		&goTest{section: in("go")},
		newGoJSON(in("go")),
		&cargoTest{section: in("cargo")},
		&nextest{section: in("nextest")},
		&pytest{section: in("pytest")},
		&unittest{section: in("unittest")},
		&nodeTAP{nodeTotals: nodeTotals{section: in("node")}},
		&nodeSpec{nodeTotals: nodeTotals{section: in("node")}},
		&jest{section: in("jest")},
		&vitest{section: in("vitest")},
		&mocha{section: in("mocha")},
		&ava{section: in("ava")},
		&jasmine{section: in("jasmine")},
		&bunTest{section: in("bun")},
		&gradle{section: in("gradle")},
		&maven{section: in("maven")},
	}
	return s
}

func (s *stream) read(l line) {
	if l.indent == 0 && (l.starts("> ") || l.starts("$ ")) {
		s.readEcho(l)
	}
	for _, p := range s.parsers {
		p.read(l)
	}
}

// readEcho notes where a script begins. Most JavaScript runners print no
// banner, so nothing else shows that their first test's output is inside a run.
func (s *stream) readEcho(l line) {
	now := s.ledger.now
	if l.starts("> ") && s.announced != now-1 {
		if words := strings.Fields(l.text); len(words) <= 4 && !l.starts("> Task") {
			s.announced = now
		}
		return
	}
	s.script, s.scriptAt = soleRunner(l.text[2:]), now
}

// section is the part of a parser that knows which of its runs are open.
type section struct {
	stream *stream
	runner string
	open   *run
	outer  []*run // runs that were open when another banner came
	closed *run   // the latest, until the next banner
	// reported is the test that the lines being read explain, or nil.
	reported *Test
}

func (s *section) now() int { return s.stream.ledger.now }

// begin opens a run at its runner's banner.
func (s *section) begin() *run {
	if s.open != nil && len(s.outer) < maxNesting {
		s.outer = append(s.outer, s.open)
	}
	s.open, s.closed, s.reported = nil, nil, nil
	s.current().banner = true
	return s.open
}

// current returns the open run, and opens one where the banner was cut off or is never printed.
func (s *section) current() *run {
	if s.open == nil {
		s.open = &run{stream: s.stream, runner: s.runner, start: s.now(), index: map[[2]string]*Test{}}
	}
	s.open.touched = s.now()
	return s.open
}

func (s *section) sawBanner() bool { return s.open != nil && s.open.banner }

// end closes the current run at the given line. The caller may go on filling the run in.
func (s *section) end(closing string, trust trust) *run {
	r, outer := s.current(), s.outer
	r.line, r.trust, r.end, s.stream.lastEnd = closing, trust, s.now(), s.now()
	if trust == whole {
		if s.stream.script == s.runner {
			r.start = min(r.start, s.stream.scriptAt)
		}
		for _, p := range s.stream.parsers {
			p.abandon(r.start)
		}
		s.stream.ledger.discard(s.stream, r.start)
	}
	s.stream.ledger.record(r)
	s.outer, s.closed = outer, r // runs of the same runner that enclose this one stay open
	s.pop()
	return r
}

func (s *section) pop() {
	s.open, s.reported = nil, nil
	if last := len(s.outer) - 1; last >= 0 {
		s.open, s.outer = s.outer[last], s.outer[:last]
	}
}

func (s *section) abandon(from int) {
	for s.open != nil && s.open.start >= from {
		s.pop()
	}
}

func (s *section) finish() {
	for ; s.open != nil; s.pop() {
		r := s.open
		if r.banner || len(r.tests) > 0 && r.touched > s.stream.lastEnd {
			r.end, r.trust, r.cut = s.now(), whole, true
			s.stream.ledger.record(r)
		}
	}
}
