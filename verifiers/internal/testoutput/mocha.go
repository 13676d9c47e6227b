package testoutput

import "strings"

// mocha reads Mocha's spec reporter, and the totals of its others.
// A run stays in closed only while its totals or its list of failures are being read.
type mocha struct {
	section
	suites   outline
	listing  bool
	unlisted int    // failures still to come in the list
	title    string // of the failure being read, which takes one line for each suite
}

func (m *mocha) read(l line) {
	if l.text == "" || l.startsWithCount() && m.readNumbered(l) {
		return
	}
	// A failure's message may have lines at any indent, so only the last one's end is the list's.
	if !m.listing || l.indent < 4 && m.unlisted == 0 {
		m.closed, m.listing, m.title, m.reported = nil, false, "", nil
	}
	switch {
	case l.indent < 2:
	case m.title != "":
		m.readTitle(l.text)
	case m.listing:
		if !l.starts("at ") {
			m.reported.explain(l.text)
		}
	case l.starts("✔ ") || l.starts("✓ "):
		title, _ := cutTiming(l.text[len("✔ "):], "(", ")")
		m.current().add("", m.suites.name(l.indent, title), Passed)
	case l.starts("- ") && m.open != nil:
		m.open.add("", m.suites.name(l.indent, l.after("- ")), Skipped)
	case l.indent%2 == 0:
		m.suites.enter(l)
	}
}

func (m *mocha) readNumbered(l line) bool {
	n, rest, ok := cutCount(l.text)
	word, timed := cutTiming(rest, "(", ")")
	switch {
	case !ok:
		return false
	case word == "passing":
		trust := fragment
		if timed && l.indent == 2 {
			trust = whole
		}
		m.end(l.text, trust).count(n, 0, 0)
		m.listing, m.suites = false, nil
	case m.closed == nil:
		return strings.HasPrefix(rest, ") ") // named in full after the totals
	case word == "pending" && !m.listing:
		m.closed.counts[Skipped] = n
	case word == "failing" && !m.listing && n > 0:
		m.closed.counts[Failed], m.closed.red, m.closed.line, m.listing = n, true, l.text, true
		m.unlisted = n
	case m.listing && l.indent == 2 && strings.HasPrefix(rest, ") "):
		m.title, m.unlisted = "", max(0, m.unlisted-1)
		m.readTitle(rest[len(") "):])
	default:
		return false
	}
	return true
}

func (m *mocha) readTitle(part string) {
	if m.title != "" {
		part = m.title + inSuite + part
	}
	m.title = part
	if name, complete := strings.CutSuffix(part, ":"); complete || len(part) > maxDetail {
		m.title, m.reported = "", m.closed.add("", name, Failed)
	}
}

// finish reports nothing: ticks alone do not show that Mocha printed them.
func (m *mocha) finish() {}
