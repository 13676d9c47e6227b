package testoutput

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// trust is how surely a closing line came from the runner and not from a test.
type trust int

const (
	staged   trust = iota // a run in a folder that a test made
	fragment              // a closing line alone, as grep or tail leave it and as a test may print it
	whole                 // a closing line among the other lines that its runner prints
)

// run is what one runner reported, from its first line to its closing one.
type run struct {
	stream              *stream
	runner              string
	start, touched, end int // positions in the output, in lines
	trust               trust
	line                string

	banner  bool
	cut     bool // the output ended first
	red     bool
	unsure  bool // the runner reported errors that may or may not fail it
	broken  bool
	counted bool
	counts  [3]int // by Outcome
	// promised is the number of tests that the banner announced, where it does.
	promised int

	files []string
	tests []*Test
	index map[[2]string]*Test

	// What a runner's parser has gathered for this run alone.
	pytest pytestState
	gradle gradleBuild
	maven  mavenBuild
}

// count sets the totals that a closing line gave.
func (r *run) count(passed, failed, skipped int) {
	r.counted = true
	r.counts = [3]int{Passed: max(passed, 0), Failed: failed, Skipped: skipped}
	r.red = r.red || failed > 0
}

func (r *run) empty() bool {
	return r.counted && r.counts[Passed] == 0 && !r.red && !r.broken && !r.cut && !r.unsure
}

// add names a test. Runners list a test more than once; a failure outlasts
// other outcomes. It returns nil once the budget is spent.
func (r *run) add(file, name string, outcome Outcome) *Test {
	if known := r.index[[2]string{file, name}]; known != nil {
		if known.Outcome != Failed {
			known.Outcome = outcome
		}
		return known
	}
	if !r.stream.ledger.spend(len(file)+len(name), outcome) {
		return nil
	}
	t := &Test{File: strings.Clone(file), Name: strings.Clone(name), Outcome: outcome}
	r.index[[2]string{t.File, t.Name}] = t
	r.tests = append(r.tests, t)
	return t
}

// addFile notes a test file that ran.
func (r *run) addFile(file string) {
	if r.stream.ledger.spend(len(file), Passed) {
		r.files = append(r.files, strings.Clone(file))
	}
}

// addAll names the tests of another run, with what they printed.
func (r *run) addAll(other *run) {
	for _, t := range other.tests {
		if twin := r.add(t.File, t.Name, t.Outcome); twin != nil && twin.Detail == "" {
			twin.Detail = t.Detail
		}
	}
}

// named counts the tests that were named with an outcome.
func (r *run) named(outcome Outcome) int {
	return len(lists.Filter(r.tests, func(t *Test) bool { return t.Outcome == outcome }))
}

const maxDetail = 1000

// extend adds a line to the start of what a test printed.
func extend(detail, text string) string {
	text = strings.TrimSpace(text)
	if text == "" || len(detail) >= maxDetail-1 {
		return detail
	}
	if detail != "" {
		detail += "\n"
	}
	return detail + strings.Clone(text[:min(len(text), maxDetail-len(detail))])
}

func (t *Test) explain(text string) {
	if t != nil && t.Outcome == Failed {
		t.Detail = extend(t.Detail, text)
	}
}

const (
	namesBudget    = 16 << 20 // some 80,000 tests
	failuresBudget = 32 << 20 // and then some 13,000 more failed ones
	testOverhead   = 160
)

// spend bounds the memory that named tests take, over the whole output.
func (l *ledger) spend(size int, outcome Outcome) bool {
	limit := namesBudget
	if outcome == Failed {
		size, limit = size+maxDetail, failuresBudget
	}
	if l.spent+size+testOverhead > limit {
		return false
	}
	l.spent += size + testOverhead
	return true
}
