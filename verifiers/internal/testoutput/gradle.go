package testoutput

import "strings"

// gradle reads Gradle's plain console. One build is one run.
type gradle struct{ section }

type gradleBuild struct {
	logged  [3]int // events, by Outcome
	stated  [3]int // from "N tests completed", which is printed only for a task with failures
	retried bool
	closing string
	tested  bool // a test task had something to do
	idle    bool // a test task had no source
}

func (g *gradle) read(l line) {
	switch {
	case l.indent > 0:
		g.reported.explain(l.text)
	case l.starts("> Task :"):
		g.readTask(l.after("> Task :"))
	case l.ends("ED") && strings.Contains(l.text, " > "):
		g.readEvent(l.text)
	case l.startsWithCount() && strings.Contains(l.text, " completed, "):
		g.readCompleted(l.text)
	case l.starts("BUILD SUCCESSFUL") || l.starts("BUILD FAILED"):
		g.conclude(l.text)
	default:
		g.reported = nil
	}
}

func (g *gradle) readTask(text string) {
	task, status, _ := strings.Cut(text, " ")
	task = task[strings.LastIndexByte(task, ':')+1:]
	switch r := g.current(); {
	case strings.HasPrefix(task, "compile"):
		r.broken = r.broken || status == "FAILED"
	case task != "test" && !strings.HasSuffix(task, "Test"):
	case status == "NO-SOURCE" || status == "SKIPPED":
		r.gradle.idle = true
	default:
		r.gradle.tested = true
	}
}

func (g *gradle) readEvent(text string) {
	word := lastWord(text)
	outcome, known := pytestMarks[word]
	class, name, named := strings.Cut(strings.TrimSuffix(text, " "+word), " > ")
	if !known || !named || strings.HasPrefix(class, "Gradle Test ") {
		return
	}
	b := &g.current().gradle
	b.tested = true
	if earlier := g.open.index[[2]string{class, name}]; earlier != nil && earlier.Outcome == Failed && outcome != Skipped {
		// A retry replaces the attempt before it.
		b.retried = true
		b.logged[Failed]--
		earlier.Outcome, earlier.Detail = outcome, ""
	}
	b.logged[outcome]++
	g.reported = g.open.add(class, name, outcome)
}

func (g *gradle) readCompleted(text string) {
	counts := tally(text, ",")
	if counts["failed"] == 0 {
		return
	}
	b := &g.current().gradle
	b.tested, b.closing = true, text
	b.stated[Passed] += counts["tests completed"] + counts["test completed"] - counts["failed"] - counts["skipped"]
	b.stated[Failed] += counts["failed"]
	b.stated[Skipped] += counts["skipped"]
}

func (g *gradle) conclude(closing string) {
	r, failed := g.current(), strings.HasPrefix(closing, "BUILD FAILED")
	b := &r.gradle
	if !b.tested && !b.idle && !r.broken {
		g.pop()
		return
	}
	switch {
	case b.logged[Passed] > 0 || b.closing == "" && b.logged[Skipped] > 0:
		r.count(b.logged[Passed], b.logged[Failed], b.logged[Skipped])
	case b.closing != "" && (failed || b.stated[Passed] == 0):
		r.count(b.stated[Passed], b.stated[Failed], b.stated[Skipped])
	case b.closing != "":
		// Passes are not logged, so ignoreFailures and a retry that passed look alike.
		r.unsure = true
	case !b.tested && !r.broken:
		r.count(0, 0, 0)
	}
	r.red = r.red || failed && (r.broken || b.logged[Failed] > 0)
	r.unsure = r.unsure || failed
	if r.red && b.closing != "" {
		closing = b.closing
	}
	g.end(closing, whole)
}

func (g *gradle) finish() {
	if g.open != nil && g.open.gradle.closing != "" && !g.open.gradle.retried {
		g.conclude("BUILD FAILED")
	}
	g.section.finish()
}
