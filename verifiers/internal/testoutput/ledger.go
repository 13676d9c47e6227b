package testoutput

import (
	"slices"
	"strings"
)

// maxRuns is how many closed runs can still turn out to be a test's output.
const maxRuns = 512

// ledger holds the closed runs of every stream.
type ledger struct {
	now     int // lines read
	spent   int // bytes that named tests take
	recent  []*run
	settled [whole + 1]total // older runs, by trust
}

func (l *ledger) record(r *run) {
	if len(l.recent) == maxRuns {
		l.settle(maxRuns / 2)
	}
	l.recent = append(l.recent, r)
}

// discard drops the runs that closed inside a run of s: its tests printed them.
// Labelled streams interleave, so they enclose only their own runs.
func (l *ledger) discard(s *stream, from int) {
	first := len(l.recent)
	for first > 0 && l.recent[first-1].end >= from {
		first--
	}
	kept := slices.DeleteFunc(l.recent[first:], func(r *run) bool { return r.stream == s || s.label == "" })
	l.recent = l.recent[:first+len(kept)]
}

func (l *ledger) settle(n int) {
	for _, r := range l.recent[:n] {
		l.settled[r.trust].add(r)
	}
	l.recent = slices.Delete(l.recent, 0, n)
}

// summarise believes the most trusted runs that have a result, and those alone.
func (l *ledger) summarise() Summary {
	l.settle(len(l.recent))
	for _, needsResult := range []bool{true, false} {
		for trust := whole; trust >= staged; trust-- {
			if t := &l.settled[trust]; t.runs > t.empty+t.cut || t.runs > 0 && !needsResult {
				return t.summary(&l.settled[whole])
			}
		}
	}
	return Summary{}
}

// total adds up runs.
type total struct {
	Summary
	runs, empty, cut, unsure, uncounted, fileless int
	lineWeight                                    int
}

func (t *total) add(r *run) {
	t.runs++
	var named [3]int
	for _, test := range r.tests {
		// In a green run a failure passed on retry, was expected, or was only printed.
		if test.Outcome != Failed || r.red || r.cut || r.broken {
			named[test.Outcome]++
			name, id := strings.ReplaceAll(test.Name, inSuite, " > "), testID(r.runner, test.File, test.Name)
			t.Tests = append(t.Tests, Test{Name: valid(name), ID: valid(id), File: valid(test.File), Outcome: test.Outcome, Detail: valid(test.Detail)})
		}
	}
	// With -qq pytest lists its results and prints no closing line, and producers of TAP need print none.
	isCut := r.cut && !r.pytest.listed
	t.Cut, t.Finished = t.Cut || isCut && slices.Contains([]string{"pytest", "cargo", "go", "vitest"}, r.runner), t.Finished || !isCut
	if t.Files = append(t.Files, r.files...); len(r.files) == 0 && !r.empty() {
		t.fileless++
	}
	switch {
	case r.cut:
		t.cut++
	case r.empty():
		t.empty++
	case r.unsure || r.broken:
		t.unsure++
	}
	counts := r.counts
	if !r.counted {
		counts = named
		if !r.broken || len(r.tests) > 0 {
			t.uncounted++
		}
	} else if !r.empty() || t.runs == t.empty {
		t.Counted = true
	}
	t.Passed += counts[Passed]
	t.Failed += counts[Failed]
	t.Skipped += counts[Skipped]
	t.Red = t.Red || r.red && !r.cut
	t.Broken = t.Broken || r.broken
	if weight := lineWeight(r); weight > t.lineWeight {
		t.lineWeight = weight
		t.Line = strings.Join(strings.Fields(valid(r.line)), " ")
	}
}

func valid(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

// lineWeight prefers the first red line, then the line that covers most tests.
func lineWeight(r *run) int {
	switch {
	case r.line == "":
		return 0
	case r.red || r.broken:
		return 1 << 30
	case r.empty():
		return 1
	}
	return 2 + r.counts[Passed]
}

// summary is the result of t. Unfinished runs, which are filed as whole, cast their doubt on it.
func (t *total) summary(surest *total) Summary {
	s := t.Summary
	if t != surest && surest.cut > 0 {
		s.Tests = append(s.Tests, surest.Tests...)
		s.Broken = s.Broken || surest.Broken
	}
	finished := surest.cut == 0
	s.Counted = s.Counted && t.uncounted == 0
	s.ListsFiles = len(s.Files) > 0 && t.fileless == 0
	s.Empty = finished && t.empty == t.runs
	s.Green = finished && !s.Empty && !s.Red && t.unsure == 0
	return s
}
