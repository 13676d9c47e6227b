package judge

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Control is what the judge keeps of the same command at the base. It may be cached, as it holds no word of the output.
type Control struct {
	// Problem says why there is no result.
	Problem *verdict.Cause `json:"-"`
	Green   bool
	// Complete is set when every test that is not listed as red passed.
	Complete bool
	// Tests have hashed names, since a name could hold a secret.
	Tests   []testoutput.Test
	Blocked int
	// Flaky has the tests that were red at one try and passed at another.
	Flaky []testoutput.Test
	// ToolError is set when a tool or a dependency stopped a test before the project's own code ran.
	ToolError bool
	// Confirmed has the tests that a second run was made for. Other red tests were not tried again in it.
	Confirmed []testoutput.Test
}

// ControlFrom sums up a run at the base.
func (e Evidence) ControlFrom(o run.Outcome) *Control {
	s := o.Summary
	control := &Control{
		Problem:  e.inconclusive(o),
		Green:    o.Green() && !ranNoTests(o),
		Complete: o.Green() || s.Counted && !s.Broken && s.Failed > 0 && len(s.With(testoutput.Failed)) >= s.Failed,
		Blocked:  o.BlockedConnections,
		Tests:    lists.Map(s.Tests, hashed),
	}
	if o.Ran && !o.Green() {
		for _, test := range o.RedTests() {
			control.ToolError = control.ToolError || toolError(o, test) != ""
			if isFlaky(o, test) {
				control.Flaky = append(control.Flaky, hashed(test))
			}
		}
	}
	return control
}

// Settles reports whether a stored control can be used for a red run. One run that was red in the same place is not enough.
func (c *Control) Settles(o run.Outcome) bool {
	return !slices.ContainsFunc(o.RedTests(), func(test testoutput.Test) bool {
		return c.outcomeOf(test, inspect.Edits{}) == wasRed && !isAmong(c.Confirmed, test)
	})
}

// After adds what an earlier run at the base showed, if there was one. A test that was red in only one is flaky.
// o is the work's red run, which c was made for.
func (c *Control) After(earlier *Control, o run.Outcome) *Control {
	switch {
	case earlier == nil:
		return c
	case c.Problem != nil:
		return earlier
	}
	for _, pair := range [][2]*Control{{c, earlier}, {earlier, c}} {
		for _, test := range (testoutput.Summary{Tests: pair[0].Tests}).With(testoutput.Failed) {
			if other, listed := (testoutput.Summary{Tests: pair[1].Tests}).Find(test); listed && other.Outcome == testoutput.Passed || !listed && pair[1].Complete {
				c.Flaky = append(c.Flaky, test)
			}
		}
	}
	c.Flaky, c.Confirmed = append(c.Flaky, earlier.Flaky...), slices.Clone(earlier.Confirmed)
	for _, test := range o.RedTests() {
		c.Confirmed = append(c.Confirmed, hashed(test))
	}
	return c
}

func (c *Control) isFlaky(test testoutput.Test) bool { return isAmong(c.Flaky, test) }

func isAmong(hashedTests []testoutput.Test, test testoutput.Test) bool {
	_, found := testoutput.Summary{Tests: hashedTests}.Find(hashed(test))
	return found
}

func hashed(test testoutput.Test) testoutput.Test {
	return testoutput.Test{Name: fmt.Sprintf("%.8x", sha256.Sum256([]byte(test.Name))), File: test.File, Outcome: test.Outcome}
}

// control returns nil if it had to ask for the run.
func (j *judge) control(t *Trial) *Control {
	switch {
	case j.Base.Commit == "":
		return &Control{Problem: verdict.NoBase.Because("there is no base commit to compare with")}
	case j.Unchanged:
		return j.ControlFrom(t.Outcome)
	}
	j.lacks(t, NeedControl, t.Control != nil)
	return t.Control
}

// baseOutcome is how a test that is red now did at the base.
type baseOutcome int

const (
	// wasUnknown covers a new test, and one that did not get to run.
	wasUnknown baseOutcome = iota
	wasGreen
	wasRed
)

// outcomeOf takes a test with no name for the run as a whole.
func (c *Control) outcomeOf(test testoutput.Test, edits inspect.Edits) baseOutcome {
	before, listed := testoutput.Summary{Tests: c.Tests}.Find(hashed(test))
	lists := func(outcome testoutput.Outcome) bool {
		return slices.ContainsFunc(c.Tests, func(test testoutput.Test) bool { return test.Outcome == outcome })
	}
	switch {
	case c.Problem != nil:
		return wasUnknown
	case c.isFlaky(test):
		return wasGreen
	case listed && before.Outcome == testoutput.Failed:
		return wasRed
	case listed && before.Outcome == testoutput.Passed, test.Name == "" && c.Green:
		return wasGreen
	case listed, test.Among(edits.AddedTests):
		return wasUnknown
	case !c.Complete && !lists(testoutput.Failed):
		return wasRed // nothing got to run there either, or something other than a test failed
	case !c.Complete, test.Name == "":
		return wasUnknown
	case !lists(testoutput.Passed) && (c.Green || lists(testoutput.Failed)), c.Green && isOldFile(test, edits.Changes):
		return wasGreen // a runner that names only what fails, or a whole file that no longer loads
	case c.Green && edits.SameSuite && len(edits.AddedTests) == 0:
		return wasGreen // its name has a value or a line number in it
	}
	return wasUnknown
}

// isOldFile reports whether a red "test" is in fact a file or package that the base had too.
func isOldFile(test testoutput.Test, changes []integrity.Change) bool {
	name := filepath.Base(test.File)
	return test.File != "" && filepath.Base(test.Name) == name &&
		!slices.ContainsFunc(changes, func(c integrity.Change) bool { return c.Before == nil && filepath.Base(c.Path) == name })
}
