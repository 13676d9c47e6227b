package testoutput

import "strings"

var jestMarks = marks{"✓": Passed, "√": Passed, "✕": Failed, "×": Failed, "○": Skipped, "✎": Skipped}

// jest reads Jest's default and verbose reporters.
type jest struct {
	section
	file    string
	listing bool // in the tree of titles under a file
	suites  outline
	files   map[string]int // the counts of "Test Suites:"
	filesAt int
}

func (j *jest) read(l line) {
	switch {
	case l.indent <= 1 && (l.starts("PASS ") || l.starts("FAIL ")):
		file, _, _ := strings.Cut(strings.TrimSpace(l.text[len("PASS "):]), " (")
		if isScript(file) && !strings.Contains(file, " > ") {
			j.current().addFile(file)
			j.file, j.listing, j.suites, j.reported = strings.TrimPrefix(file, "./"), true, nil, nil
		}
	case l.indent == 0 && l.starts("Test Suites:"):
		j.files, j.filesAt, j.reported = tally(l.after("Test Suites:"), ","), j.now(), nil
	case l.indent == 0 && l.starts("Tests:"):
		j.readClosing(l)
	case l.indent == 0 && l.starts("No tests found, exiting"):
		j.end(l.text, whole).count(0, 0, 0)
	case l.indent == 2 && l.starts("● "):
		j.readFailure(l.after("● "))
	case j.open == nil:
	case l.text == "":
		j.listing = false
	case j.listing && l.indent >= 2:
		j.readListed(l)
	case l.indent >= 4:
		j.reported.explain(l.text)
	}
}

func (j *jest) readFailure(title string) {
	j.listing, j.reported = false, nil
	switch {
	case title == "Console" || strings.HasPrefix(title, "Cannot log after") || strings.HasPrefix(title, " "):
		return
	case title == "Test suite failed to run":
		j.current().broken = true
		title = baseName(j.file)
	case j.open == nil && !strings.Contains(title, " › "):
		return
	}
	if t := j.current().add(j.file, strings.ReplaceAll(title, " › ", inSuite), Failed); t != nil && t.Detail == "" {
		j.reported = t
	}
}

func (j *jest) readListed(l line) {
	outcome, title, known := jestMarks.cut(l.text)
	if !known {
		j.suites.enter(l)
		return
	}
	if outcome == Skipped { // the word "skipped" or "todo" comes first
		_, title, _ = strings.Cut(title, " ")
	}
	title, _ = cutTiming(title, "(", ")")
	j.current().add(j.file, j.suites.name(l.indent, title), outcome)
}

func (j *jest) readClosing(l line) {
	counts := tally(l.after("Tests:"), ",")
	_, totalled := counts["total"]
	if counts["passed"]+counts["failed"] == 0 && !totalled {
		return
	}
	r, trust := j.current(), fragment
	r.count(counts["passed"], counts["failed"], counts["skipped"]+counts["todo"])
	if j.files != nil && j.filesAt > j.stream.lastEnd {
		trust = whole
		if j.files["failed"] > 0 && !r.red {
			r.red, r.broken = true, true
		}
	}
	j.file, j.files = "", nil
	j.end(l.text, trust)
}
