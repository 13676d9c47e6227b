// Package testoutput reads what test runners print. The exit code stays the
// verdict; the output supplies counts and names, and exposes a code that lies.
package testoutput

// Outcome is what became of one test.
type Outcome int

// The outcomes of a test.
const (
	Passed Outcome = iota
	Failed
	Skipped
)

// Test is one test that the output names.
type Test struct {
	// Name is the same from one run to the next: it holds no timing and no absolute path.
	Name string
	// File is the test's file, package or class as the runner prints it, or "".
	File    string
	Outcome Outcome
	// Detail is the start of what a failed test printed.
	Detail string
}

// Summary is what a run reported, added up over every runner and package in it.
type Summary struct {
	// Counted is set when the output gave counts. Go without -v, for one, gives none.
	Counted bool
	Passed  int
	Failed  int
	Skipped int
	// Green is set when a runner's own closing line reported success, and none reported failure.
	Green bool
	// Red is set when a runner's own closing line reported a failure. What a test merely prints does not set it.
	Red bool
	// Empty is set when the runners said that not one test ran.
	Empty bool
	// Broken is set when some tests never ran because code did not compile, import or load.
	Broken bool
	// Tests holds the tests that were named, up to a cap that failed ones are the last to meet.
	Tests []Test
	// Line is the runner's closing line that best states the result, or "".
	Line string
}
