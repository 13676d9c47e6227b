package testoutput

import "strings"

// maven reads Surefire's and Failsafe's totals. One build is one run. Its tests are named by their reports.
type maven struct{ section }

type mavenBuild struct {
	counts  [3]int // by Outcome
	closing string
	results bool // "Results:" has announced a module's totals
	idle    bool // a module had no tests, or skipped them
	partial bool // a module was left out after another had failed
}

func (m *maven) read(l line) {
	if !l.starts("[") && !l.starts("Tests run: ") && !l.starts("Results") && !l.starts("T E S T S") {
		return
	}
	text := l.text
	for _, level := range []string{"[INFO] ", "[WARNING] ", "[ERROR] "} {
		text = strings.TrimPrefix(text, level)
	}
	switch text = strings.TrimSpace(text); {
	case text == "T E S T S":
		m.current().banner = true
	case m.open != nil && (text == "Results:" || text == "Results :"):
		m.current().maven.results = true
	case strings.HasPrefix(text, "Tests run: ") && !strings.Contains(text, "Time elapsed"):
		m.readTotals(text)
	case !l.starts("["):
	case text == "No tests to run.", text == "Tests are skipped.":
		m.current().maven.idle = true
	case strings.HasPrefix(text, "COMPILATION ERROR"):
		m.current().broken = true
	case m.open == nil:
	case strings.HasSuffix(text, ". SKIPPED"):
		m.current().maven.partial = true
	case text == "BUILD SUCCESS", text == "BUILD FAILURE":
		m.conclude(text, whole)
	}
}

func (m *maven) readTotals(text string) {
	// Inside a run, totals that nothing announced are a test's own words.
	if m.sawBanner() && !m.open.maven.results {
		return
	}
	b, counts := &m.current().maven, keyedCounts(text, ": ")
	failed := counts["Failures"] + counts["Errors"]
	b.counts[Passed] += counts["Tests run"] - failed - counts["Skipped"]
	b.counts[Skipped] += counts["Skipped"]
	if b.results = false; b.counts[Failed] == 0 {
		b.closing = text
	}
	b.counts[Failed] += failed
}

func (m *maven) conclude(result string, trust trust) {
	r, failed := m.current(), result == "BUILD FAILURE"
	b := r.maven
	if b.closing != "" || b.idle && !failed {
		r.count(b.counts[Passed], b.counts[Failed], b.counts[Skipped])
	}
	r.counted = r.counted && !b.partial
	r.red = r.red || failed && r.broken
	// A fork that died before its first result is no run without tests.
	r.unsure = failed && (!r.red && b.counts[Passed] == 0 || b.partial)
	if b.closing != "" {
		result = b.closing
	}
	m.end(result, trust)
}

// finish takes the totals of a quiet build, or those that grep or tail left.
func (m *maven) finish() {
	if m.open != nil && m.open.maven.closing != "" {
		m.conclude("", fragment)
	}
	m.section.finish()
}
