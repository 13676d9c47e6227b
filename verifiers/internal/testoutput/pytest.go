package testoutput

import "strings"

// pytest reads pytest at any verbosity.
type pytest struct {
	section
	state  pytestState
	paused map[*run]pytestState // of the runs that enclose the open one
	// last is the latest closed run, if a later closing line could prove to be its real end.
	last *run
}

type pytestState struct {
	run      *run
	evident  bool // progress or a heading was seen
	staged   bool
	captured bool // in a block of what a test printed
	heading  string
	errors   map[string]string // the "E" lines under each heading
}

const sessionBanner = "= test session starts ="

func (p *pytest) read(l line) {
	if l.text == "" {
		return
	}
	if p.state.run != p.open {
		p.state = p.paused[p.open]
		delete(p.paused, p.open)
		p.state.run = p.open
	}
	switch last := l.text[len(l.text)-1]; {
	case last == '=' && strings.Contains(l.text, sessionBanner):
		if p.paused == nil || len(p.paused) > maxNesting {
			p.paused = map[*run]pytestState{}
		}
		if p.open != nil {
			p.paused[p.open] = p.state
		}
		p.state, p.last = pytestState{run: p.begin(), evident: true}, nil
	case l.indent > 0:
	case last == '=' && l.starts("="):
		p.readRule(l)
	case l.startsWithCount() || l.starts("no tests ran in "):
		p.readClosing(l.text, false)
	case l.starts("ImportError while loading conftest"):
		p.current().broken = true
		p.end("ImportError while loading conftest", fragment)
	case last == ']' && l.ends("%]"):
		p.notice()
		p.readResult(l.text)
	case p.open != nil && p.readReport(l):
	case p.state.captured:
	case l.starts("FAILED ") || l.starts("ERROR ") || l.starts("PASSED ") || l.starts("XFAIL ") || l.starts("XPASS "):
		p.readListed(l.text)
	case p.open != nil:
		p.readResult(l.text)
	}
}

func (p *pytest) notice() {
	p.state.run, p.state.evident = p.current(), true
}

// readRule reads a line that is framed in equals signs.
func (p *pytest) readRule(l line) {
	switch title := strings.Trim(l.text, "= "); title {
	case "FAILURES", "ERRORS", "PASSES", "short test summary info", "warnings summary":
		p.notice()
		p.state.captured, p.state.heading = false, ""
	default:
		p.readClosing(title, true)
	}
}

// readReport reads the tracebacks.
func (p *pytest) readReport(l line) bool {
	s := &p.state
	switch {
	case l.starts("rootdir: "):
		s.staged = strings.Contains(l.text, "pytest-of-")
	case l.starts("-") && strings.Contains(l.text, "- Captured "):
		s.captured = true
	case l.starts("_") && l.ends("_") && strings.Trim(l.text, "_ ") != "":
		s.heading, s.captured = strings.TrimSpace(strings.Trim(l.text, "_")), false
		for _, stage := range []string{"ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "} {
			s.heading = strings.TrimPrefix(s.heading, stage)
		}
		s.heading = strings.Clone(s.heading[:min(len(s.heading), maxDetail)])
		p.open.broken = p.open.broken || strings.Contains(l.text, "ERROR collecting ")
	case l.starts("E  ") && s.heading != "" && !s.captured:
		if s.errors == nil {
			s.errors = map[string]string{}
		}
		if known, ok := s.errors[s.heading]; ok || p.open.budget.spend(len(s.heading), Failed) {
			s.errors[s.heading] = extend(known, l.after("E"))
		}
	case l.starts("!") && strings.Contains(l.text, "during collection"):
		p.open.broken = true
	case l.starts("!") && (strings.Contains(l.text, "KeyboardInterrupt") || strings.Contains(l.text, "outcomes.Exit")):
		p.open.unsure = true
	default:
		return false
	}
	return true
}

func pytestOutcome(word string) (Outcome, bool) {
	switch word {
	case "PASSED", "XPASS":
		return Passed, true
	case "FAILED", "ERROR":
		return Failed, true
	case "SKIPPED", "XFAIL":
		return Skipped, true
	}
	return 0, false
}

// readResult reads a line of -v, "file.py::name PASSED", or of xdist, "[gw0] [ 50%] PASSED file.py::name".
func (p *pytest) readResult(text string) {
	if !strings.Contains(text, ".py::") {
		return
	}
	if _, listed, found := strings.Cut(text, "%] "); found && strings.HasPrefix(text, "[gw") {
		p.readListed(listed)
		return
	}
	id, rest := cutNodeID(text)
	word, _, _ := strings.Cut(rest, " ")
	if outcome, ok := pytestOutcome(word); ok {
		p.add(id, outcome)
	}
}

// readListed reads a line of the short summary, "FAILED file.py::name - message".
func (p *pytest) readListed(text string) {
	word, rest, _ := strings.Cut(text, " ")
	outcome, ok := pytestOutcome(word)
	id, message := cutNodeID(rest)
	if !ok || !strings.Contains(id, "::") && (word != "ERROR" || !strings.HasSuffix(id, ".py")) {
		return
	}
	if t := p.add(id, outcome); t != nil && t.Detail == "" {
		t.explain(p.state.errors[strings.ReplaceAll(t.Name, "::", ".")])
		if t.Detail == "" {
			t.explain(strings.TrimPrefix(message, "- "))
		}
	}
}

// cutNodeID splits after a test's id, whose parameters may hold spaces.
func cutNodeID(text string) (id, rest string) {
	depth, named := 0, max(strings.Index(text, ".py"), 0)
	for i := named; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == ' ' && depth <= 0:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

func (p *pytest) add(id string, outcome Outcome) *Test {
	p.state.run = p.current()
	file, name, named := strings.Cut(id, "::")
	if !named {
		name, p.open.broken = file, true
	}
	return p.open.add(file, name, outcome)
}

func (p *pytest) readClosing(closing string, framed bool) {
	text, _, _ := strings.Cut(closing, " (")
	text, duration, _ := strings.Cut(text, " in ")
	if _, timed := cutTiming(" "+strings.Replace(duration, " seconds", "s", 1), "", ""); !timed || !strings.Contains(duration, ".") {
		return
	}
	counts := tally(text, ",")
	if !isPytestTally(counts) && text != "no tests ran" || p.sawBanner() && !framed {
		return
	}
	r := p.current()
	r.count(counts["passed"]+counts["xpassed"], counts["failed"]+counts["error"]+counts["errors"], counts["skipped"]+counts["xfailed"])
	if last := p.last; last != nil && !r.banner && (framed || !last.banner) {
		// The last closing line was printed by a test of this run.
		p.continueFrom(last)
	}
	trust := fragment
	switch {
	case p.state.staged:
		trust = staged
	case p.state.evident:
		trust = whole
	}
	if r.banner && len(p.outer) == 0 || p.state.captured {
		p.last = r
	} else if p.last != nil && !p.last.banner {
		p.last = nil
	}
	p.end(closing, trust)
}

func (p *pytest) continueFrom(earlier *run) {
	r := p.open
	r.start, r.banner, p.state.evident = earlier.start, earlier.banner, true
	for _, t := range earlier.tests {
		if twin := r.add(t.File, t.Name, t.Outcome); twin != nil && twin.Detail == "" {
			twin.Detail = t.Detail
		}
	}
}

func isPytestTally(counts map[string]int) bool {
	for word := range counts {
		switch strings.TrimPrefix(word, "subtests ") {
		case "passed", "failed", "skipped", "deselected", "xfailed", "xpassed", "error", "errors", "warning", "warnings", "rerun":
		default:
			return false
		}
	}
	return counts != nil
}
