package testoutput

import (
	"slices"
	"strings"
)

const maxRunning = 4096

// goTest reads go test, with or without -v. Each package is one run.
type goTest struct {
	section
	pkg goPackage
	// held are packages that seemed to end in the middle of a test. Either they
	// crashed, or the test printed the closing line and its result is yet to come.
	held []goPackage
}

type goPackage struct {
	run      *run
	running  map[string]*goRunning
	speaker  *goRunning // with -v, output precedes its test's result
	reported *Test      // without, it follows
	failures map[string]*Test
	crash    string
}

type goRunning struct {
	at, index int
	counts    [3]int
	parallel  bool
	foreign   bool // another top-level test started meanwhile, which only a test's output can do
	output    string
}

func (g *goTest) read(l line) {
	if g.pkg.run != g.open {
		g.pkg = goPackage{run: g.open}
	}
	switch {
	case l.indent == 0 && l.starts("=== "):
		g.readEvent(l.after("=== "))
	case l.starts("--- ") && g.readResult(l.text, l.indent):
	case l.indent == 0 && (l.starts("ok ") || l.starts("FAIL") || l.starts("? ")) && g.readPackage(l.text):
	case g.open == nil:
	case l.indent == 0 && l.ends("s)") && strings.Contains(l.text, "--- "):
		// The test's output had no final newline.
		g.readResult(l.text[strings.LastIndex(l.text, "--- "):], 0)
	case l.text == "FAIL" || l.text == "PASS":
	case g.pkg.speaker != nil:
		g.pkg.speaker.output = extend(g.pkg.speaker.output, l.text)
	default:
		g.pkg.reported.explain(l.text)
	}
	if l.indent == 0 && g.open != nil && (l.starts("panic: ") || l.starts("fatal error: ")) {
		g.pkg.crash = l.text
	}
}

func (g *goTest) readEvent(text string) {
	event, name, _ := strings.Cut(text, " ")
	name = strings.TrimSpace(name)
	p := &g.pkg
	switch event {
	case "RUN":
		p.run = g.current()
		p.run.counted = true
		if p.running == nil {
			p.running = map[string]*goRunning{}
		}
		if p.speaker != nil && !p.speaker.parallel && !strings.Contains(name, "/") {
			p.speaker.foreign = true
		}
		p.speaker = &goRunning{at: g.now(), index: len(p.run.tests), counts: p.run.counts}
		if len(p.running) < maxRunning && len(name) < maxDetail {
			p.running[strings.Clone(name)] = p.speaker
		}
	case "PAUSE", "CONT", "NAME":
		if p.speaker = p.running[name]; p.speaker != nil && event == "PAUSE" {
			p.speaker.parallel = true
		}
	}
}

func (g *goTest) readResult(text string, indent int) bool {
	word, rest, _ := strings.Cut(strings.TrimPrefix(text, "--- "), ": ")
	outcome, known := goOutcome(word)
	name, _ := cutTiming(rest, "(", ")")
	if !known || name == "" || strings.Contains(name, " ") || indent > 0 && !strings.Contains(name, "/") {
		return false
	}
	g.resume(name)
	p := &g.pkg
	p.run = g.current()
	running := p.running[name]
	if indent > 0 && running == nil && p.speaker != nil {
		return false // logged by the test that is running
	}
	delete(p.running, name)
	if running != nil && running.foreign && !running.parallel {
		p.run.truncate(running.index, func(*Test) bool { return false })
		p.run.counts = running.counts
	}
	p.speaker, p.reported = nil, p.record(name, outcome)
	if running != nil {
		p.reported.explain(running.output)
	}
	return true
}

func goOutcome(word string) (Outcome, bool) {
	switch word {
	case "PASS", "pass":
		return Passed, true
	case "FAIL", "fail":
		return Failed, true
	case "SKIP", "skip":
		return Skipped, true
	}
	return 0, false
}

func (p *goPackage) record(name string, outcome Outcome) *Test {
	p.run.counts[outcome]++
	t := p.run.add("", name, outcome)
	if t != nil && outcome == Failed {
		if p.failures == nil {
			p.failures = map[string]*Test{}
		}
		p.failures[t.Name] = t
	}
	return t
}

// resume takes up a held package again when one of its tests reports after all.
func (g *goTest) resume(name string) {
	if g.pkg.running[name] != nil {
		return
	}
	for i, held := range slices.Backward(g.held) { // an older one may have a test of the same name
		if running := held.running[name]; running != nil {
			g.stream.ledger.discard(g.stream, running.at)
			g.pkg, g.open, g.held = held, held.run, g.held[:i]
			return
		}
	}
}

func (g *goTest) readPackage(text string) bool {
	fields := strings.Fields(text)
	if len(fields) < 3 || fields[0] != "ok" && fields[0] != "FAIL" && fields[0] != "?" {
		return false
	}
	note := strings.Join(fields[2:], " ")
	_, timed := cutTiming(" "+fields[2], "", "")
	if !timed && note != "[no test files]" && note != "[build failed]" && note != "[setup failed]" && fields[2] != "(cached)" {
		return false
	}
	g.pkg.run = g.current()
	if len(g.pkg.running) > 0 {
		g.hold()
	}
	g.pkg.conclude(fields[1], fields[0] == "FAIL", note)
	g.end(text, whole)
	return true
}

// hold keeps the package as it is, and lets a copy be closed in its place.
func (g *goTest) hold() {
	if len(g.held) == 4 {
		g.held = g.held[1:]
	}
	g.held = append(g.held, g.pkg)
	original, duplicate := g.open, g.newRun()
	duplicate.start, duplicate.counted, duplicate.counts = original.start, original.counted, original.counts
	g.pkg.run, g.pkg.failures, g.open = duplicate, map[string]*Test{}, duplicate
	for _, t := range original.tests {
		if twin := duplicate.add("", t.Name, t.Outcome); twin == nil {
			break
		} else if t.Outcome == Failed {
			twin.Detail, g.pkg.failures[twin.Name] = t.Detail, twin
		}
	}
}

// conclude settles the package's tests by its closing line.
func (p *goPackage) conclude(name string, failed bool, note string) {
	r := p.run
	r.red, r.broken = failed, strings.HasSuffix(note, " failed]")
	if failed {
		p.failInterrupted()
		p.dropFailedParents()
	} else {
		r.counts[Failed] = 0
	}
	if strings.Contains(note, "[no test") {
		r.count(0, 0, 0)
	}
	name = strings.Clone(name)
	for _, t := range r.tests {
		t.File = name
	}
}

// failInterrupted blames the test that was running when the package timed out or exited.
func (p *goPackage) failInterrupted() {
	for name, running := range p.running {
		if running == p.speaker {
			t := p.record(name, Failed)
			t.explain(running.output)
			if t != nil && t.Detail == "" {
				t.explain(p.crash)
			}
		}
	}
}

func (p *goPackage) dropFailedParents() {
	parents := map[*Test]bool{}
	for name := range p.failures {
		for at := strings.LastIndexByte(name, '/'); at > 0; at = strings.LastIndexByte(name[:at], '/') {
			if parent := p.failures[name[:at]]; parent != nil {
				parents[parent] = true
			}
		}
	}
	p.run.truncate(0, func(t *Test) bool { return !parents[t] })
	p.run.counts[Failed] = max(p.run.counts[Failed]-len(parents), min(len(p.failures), 1))
}
