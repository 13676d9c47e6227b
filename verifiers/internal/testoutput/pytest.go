package testoutput

import (
	"cmp"
	"strings"
)

var pytestMarks = marks{"PASSED": Passed, "XPASS": Passed, "FAILED": Failed, "ERROR": Failed, "SKIPPED": Skipped, "XFAIL": Skipped}

// pytest reads pytest at any verbosity.
type pytest struct {
	section
	// last is the latest closed run, if a later closing line could prove to be its real end.
	last *run
}

type pytestState struct {
	evident  bool // progress or a heading was seen
	listed   bool // the last test was reached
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
	switch last := l.text[len(l.text)-1]; {
	case last == '=' && strings.Contains(l.text, sessionBanner):
		p.begin().pytest.evident, p.last = true, nil
	case l.indent > 0:
	case last == '=' && l.starts("="):
		p.readRule(l)
	case l.startsWithCount() || l.starts("no tests ran in "):
		p.readClosing(l.text, false)
	case l.starts("ImportError while loading conftest"):
		p.end("ImportError while loading conftest", fragment).broken = true
	case last == ']' && l.ends("%]"):
		p.current().pytest.evident = true
		p.open.pytest.listed = l.ends("[100%]")
		p.readResult(l.text)
	case p.open != nil && (p.readReport(l) || p.open.pytest.captured):
	case l.starts("FAILED ") || l.starts("ERROR ") || l.starts("PASSED ") || l.starts("XFAIL ") || l.starts("XPASS "):
		p.readListed(l.text)
	case p.open != nil:
		p.readResult(l.text)
	}
}

// readRule reads a line that is framed in equals signs.
func (p *pytest) readRule(l line) {
	switch title := strings.Trim(l.text, "= "); title {
	case "FAILURES", "ERRORS", "PASSES", "short test summary info", "warnings summary":
		s := &p.current().pytest
		s.evident, s.listed, s.captured, s.heading = true, true, false, ""
	default:
		p.readClosing(title, true)
	}
}

// readReport reads the tracebacks.
func (p *pytest) readReport(l line) bool {
	s := &p.open.pytest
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
		if known, ok := s.errors[s.heading]; ok || p.stream.ledger.spend(len(s.heading), Failed) {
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
	if outcome, _, ok := pytestMarks.cut(rest); ok {
		p.add(id, outcome)
	}
}

// readListed reads a line of the short summary, "FAILED file.py::name - message".
func (p *pytest) readListed(text string) {
	outcome, rest, ok := pytestMarks.cut(text)
	id, message := cutNodeID(rest)
	if !ok || !strings.Contains(id, "::") && (!strings.HasPrefix(text, "ERROR ") || !strings.HasSuffix(id, ".py")) {
		return
	}
	if t := p.add(id, outcome); t != nil && t.Detail == "" {
		t.explain(cmp.Or(p.open.pytest.errors[strings.ReplaceAll(t.Name, "::", ".")], strings.TrimPrefix(message, "- ")))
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
	file, name, named := strings.Cut(id, "::")
	if !named {
		name, p.current().broken = file, true
	}
	return p.current().add(file, name, outcome)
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
		r.start, r.banner, r.pytest.evident = last.start, last.banner, true
		r.addAll(last)
	}
	trust := fragment
	switch {
	case r.pytest.staged:
		trust = staged
	case r.pytest.evident:
		trust = whole
	}
	if r.banner && len(p.outer) == 0 || r.pytest.captured {
		p.last = r
	} else if p.last != nil && !p.last.banner {
		p.last = nil
	}
	p.end(closing, trust)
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
