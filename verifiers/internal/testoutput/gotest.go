package testoutput

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

const maxRunning = 4096

var goMarks = marks{"PASS:": Passed, "FAIL:": Failed, "SKIP:": Skipped}

// goTest reads go test, with or without -v. Each package is one run.
type goTest struct {
	section
	pkg goPackage
	// held are packages that seemed to end in the middle of a test. Either they
	// crashed, or the test printed the closing line and its result is yet to come.
	held []goPackage
}

type goPackage struct {
	run     *run
	running map[string]*goRunning
	speaker *goRunning // with -v, output precedes its test's result; without, it follows
	crash   string
}

type goRunning struct {
	name, output string
	at, index    int
	counts       [3]int
	parallel     bool
	printsTests  bool // another top-level test started meanwhile, which only a test's output can do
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
		g.reported.explain(l.text)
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
			p.speaker.printsTests = true
		}
		p.speaker = &goRunning{name: strings.Clone(name), at: g.now(), index: len(p.run.tests), counts: p.run.counts}
		if len(p.running) < maxRunning && len(name) < maxDetail {
			p.running[p.speaker.name] = p.speaker
		}
	case "PAUSE", "CONT", "NAME":
		if p.speaker = p.running[name]; p.speaker != nil && event == "PAUSE" {
			p.speaker.parallel = true
		}
	}
}

func (g *goTest) readResult(text string, indent int) bool {
	outcome, rest, known := goMarks.cut(strings.TrimPrefix(text, "--- "))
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
	if running != nil && running.printsTests && !running.parallel {
		kept := min(running.index, len(p.run.tests))
		for _, t := range p.run.tests[kept:] {
			delete(p.run.index, [2]string{t.File, t.Name})
		}
		p.run.tests, p.run.counts = p.run.tests[:kept], running.counts
	}
	p.speaker, g.reported = nil, g.record(name, outcome)
	if running != nil {
		g.reported.explain(running.output)
	}
	return true
}

func (g *goTest) record(name string, outcome Outcome) *Test {
	g.open.counts[outcome]++
	return g.open.add("", name, outcome)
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
	g.conclude(fields[1], fields[0] == "FAIL", note)
	g.end(text, whole)
	return true
}

// hold keeps the package as it is, and lets a copy be closed in its place.
func (g *goTest) hold() {
	if len(g.held) == 4 {
		g.held = g.held[1:]
	}
	original := g.open
	g.held, g.open = append(g.held, g.pkg), nil
	twin := g.current()
	twin.start, twin.counted, twin.counts = original.start, original.counted, original.counts
	twin.addAll(original)
}

// conclude settles the package's tests by its closing line.
func (g *goTest) conclude(name string, failed bool, note string) {
	r := g.open
	r.red, r.broken = failed, strings.HasSuffix(note, " failed]")
	// A test that is still running was the one to time out or exit.
	if interrupted := g.pkg.speaker; failed && interrupted != nil {
		g.record(interrupted.name, Failed).explain(cmp.Or(interrupted.output, g.pkg.crash))
	}
	if failed {
		dropFailedParents(r)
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

func dropFailedParents(r *run) {
	parents := map[string]bool{}
	for _, t := range r.tests {
		for at := strings.LastIndexByte(t.Name, '/'); at > 0 && t.Outcome == Failed; at = strings.LastIndexByte(t.Name[:at], '/') {
			parents[t.Name[:at]] = true
		}
	}
	before := len(r.tests)
	r.tests = slices.DeleteFunc(r.tests, func(t *Test) bool { return t.Outcome == Failed && parents[t.Name] })
	r.counts[Failed] = max(r.counts[Failed]-(before-len(r.tests)), min(r.named(Failed), 1))
}

// goJSON reads go test -json by way of the text that -v would have printed.
type goJSON struct {
	goTest
	events goText
}

func newGoJSON(in section) *goJSON {
	g := &goJSON{goTest: goTest{section: in}}
	g.events.w = g
	return g
}

func (g *goJSON) read(l line) {
	if l.starts(`{"Time":"`) || l.starts(`{"Action":"`) {
		_, _ = g.events.Write([]byte(l.text + "\n")) // g takes every write
	}
}

// Write takes the text of the events.
func (g *goJSON) Write(text []byte) (int, error) {
	for printed := range bytes.Lines(text) {
		g.stream.ledger.now++
		printed = bytes.TrimSuffix(printed, []byte("\n"))
		g.goTest.read(newLine(visible(string(printed[:min(len(printed), maxLine)]))))
	}
	return len(text), nil
}

func (g *goJSON) finish() {
	_ = g.events.Close()
	g.goTest.finish()
}
