package judge

import (
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

const (
	// A red test is tried again once, and up to maxRetries times while all the retries fit in quickRetries.
	maxRetries   = 4
	quickRetries = 10 * time.Second
	// orderRuns is how many whole runs must be red to show that a test which passes alone depends on order.
	orderRuns = 3
	// maxAlone keeps a command line short. Past it the whole suite runs.
	maxAlone = 50
)

// NextRetry says whether to try a red run again, and which tests to run alone; none means the whole command.
// Only the red tests that matter are considered, and left is the time that remains for retries.
func (e Evidence) NextRetry(o run.Outcome, matters func(testoutput.Test) bool, left time.Duration) (alone []testoutput.Test, again bool) {
	// Code that does not load fails alike each time, and so does what follows a green runner.
	if o.Check != toolchain.Test || o.Green() || o.Summary.Broken || o.Summary.Green || ranNoTests(o) || e.inconclusive(o) != nil {
		return nil, false
	}
	open := lists.Filter(o.RedTests(), func(test testoutput.Test) bool {
		r := recordOf(o, test)
		return matters(test) && e.metLimit(o, test) == nil && (!r.passed() || r.passesOnlyAlone())
	})
	if len(open) == 0 {
		return nil, false
	}
	if len(o.Retries) == 0 {
		// Without the tests that miss a service, the retry also shows whether the others try to reach one.
		if quiet := lists.Filter(open, func(test testoutput.Test) bool { return !mentionsService(o.OutputOf(test)) }); len(quiet) > 0 {
			open = quiet
		}
		if len(open) > maxAlone {
			return nil, true
		}
		return open, true
	}

	last, wholeRuns, spent := o.Retries[len(o.Retries)-1], 0, time.Duration(0)
	for _, retry := range o.Retries {
		if spent += retry.Duration; retry.Alone == nil {
			wholeRuns++
		}
	}
	isQuick := len(o.Retries) < maxRetries && spent+last.Duration <= quickRetries
	selects := slices.ContainsFunc(last.Alone, func(test testoutput.Test) bool { return resultIn(last, o, test) != testoutput.Skipped })
	switch {
	case last.Ending != sandbox.Exited:
		return nil, false
	case selects && isQuick && len(open) <= maxAlone:
		return open, true
	case slices.ContainsFunc(open, func(test testoutput.Test) bool { return recordOf(o, test).passed() }):
		return nil, wholeRuns < orderRuns && left >= time.Duration(orderRuns-wholeRuns)*o.Duration
	}
	// A selection that ran none of its tests was no retry.
	return nil, !selects && (wholeRuns == 0 || isQuick)
}

// record is how a red test did in the retries.
type record struct {
	aloneRed, alonePassed, wholeRed, wholePassed int
	// aloneOffline counts the runs alone in which no connection was blocked.
	aloneOffline int
}

func recordOf(o run.Outcome, test testoutput.Test) (r record) {
	for _, retry := range o.Retries {
		red, passed := &r.wholeRed, &r.wholePassed
		if retry.Alone != nil {
			red, passed = &r.aloneRed, &r.alonePassed
		}
		switch resultIn(retry, o, test) {
		case testoutput.Passed:
			*passed++
		case testoutput.Failed:
			if *red++; retry.Alone != nil && retry.BlockedConnections == 0 {
				r.aloneOffline++
			}
		}
	}
	return r
}

func (r record) passed() bool { return r.alonePassed+r.wholePassed > 0 }

func (r record) passesOnlyAlone() bool {
	return r.alonePassed > 0 && r.aloneRed == 0 && r.wholePassed == 0
}

func (r record) dependsOnOrder() bool { return r.passesOnlyAlone() && r.wholeRed >= orderRuns }

// isFlaky reports whether a red test has passed on the same tree, by chance as far as can be told.
func isFlaky(o run.Outcome, test testoutput.Test) bool {
	r := recordOf(o, test)
	return r.passed() && !r.dependsOnOrder()
}

// resultIn says what a retry showed of a test that was red in the first run. Skipped stands for nothing.
func resultIn(retry run.Retry, first run.Outcome, test testoutput.Test) testoutput.Outcome {
	s := retry.Summary
	red := s.With(testoutput.Failed)
	_, isRed := testoutput.Summary{Tests: red}.Find(test)
	listed, isListed := s.Find(test)
	passesAreListed, passed := len(s.With(testoutput.Passed)) > 0, false
	switch {
	case retry.Ending != sandbox.Exited, ranNoTests(retry.Outcome), retry.Alone != nil && !slices.Contains(retry.Alone, test):
	case isRed, test.Name == "" && !retry.Green():
		return testoutput.Failed
	case isListed:
		return listed.Outcome
	case s.Broken:
	case retry.Alone == nil:
		// A name may hold a time or a random word, so another one in its place is no pass.
		passed = retry.Green() || !passesAreListed && len(red) >= max(1, s.Failed) && len(red) < len(first.RedTests())
	default:
		passed = !passesAreListed && s.Passed > 0 && s.Passed+s.Failed >= len(retry.Alone)
	}
	if passed {
		return testoutput.Passed
	}
	return testoutput.Skipped
}
