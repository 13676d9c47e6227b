// Package testoutput reads what test runners print. The exit code stays the
// verdict; the output supplies counts and names, and exposes a code that lies.
//
// Each line goes to one parser for each runner. A parser opens a run at its
// runner's first line and closes it at the closing one. A run that closes
// inside another was printed by a test, and is dropped.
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
	// JavaScript suites come first, as in "totals > many items".
	Name string
	// ID is what the runner takes to select this test, or "" where the output does not tell it.
	// It is as stable as Name, and is plain text: the caller escapes it for a pattern.
	//
	//	pytest, unittest  tests/test_tax.py::TestDB::test_rate[a], tax.Rates.test_rate
	//	Go                the package, a space, the test's path: shop/cart TestTotal/many
	//	cargo, nextest    tests::panics
	//	Gradle            CartTest$Tax.rate, which selects every case of that method
	//	Maven             shop.CartTest$Tax#rate, likewise
	//	JavaScript        the titles joined by spaces, to be used with File where that is known
	//
	// Vitest and Bun print a " > " in a title as they print one between titles, and such an ID selects nothing.
	// Node 20 matches one title at a time, so there the ID of a test in a suite selects nothing either.
	ID string
	// File is the test's file, package or class as the runner prints it, or "".
	File    string
	Outcome Outcome
	// Detail is the start of what a failed test printed.
	Detail string
}

// Summary is what a run reported, added up over every runner and package in it.
type Summary struct {
	// Counted is set when the output gave counts. Go without -v, for one, gives none.
	// Without it, the counts are those of the tests that were named.
	Counted bool
	Passed  int
	Failed  int
	Skipped int
	// Green is set when a runner's own closing line reported success, and none reported failure.
	// It is not set with Empty or Broken, nor when the output ends in the middle of a run.
	Green bool
	// Red is set when a runner's own closing line reported a failure. What a test merely prints does not set it.
	Red bool
	// Empty is set when the runners said that not one test ran: there were none, or all were skipped.
	Empty bool
	// Broken is set when some tests never ran because code did not compile, import or load.
	Broken bool
	// Cut is set when a runner that always closes with a summary began and gave none. Finished is set when some runner got to its end.
	Cut, Finished bool
	// Files are those that Jest or Vitest ran, which name no passed test by default. ListsFiles is set when no other ran.
	Files      []string
	ListsFiles bool
	// Tests holds the tests that were named, up to a cap that failed ones are the last to meet.
	Tests []Test
	// Line is the runner's closing line that best states the result, or "".
	Line string
}

// Find returns this run's result for a test that another run named. Some
// runners print a test's file only when it fails, and some print it in full,
// so files are compared by their last element and only where both are known.
func (s Summary) Find(test Test) (Test, bool) {
	var found Test
	ok := false
	for _, t := range s.Tests {
		switch {
		case t.Name != test.Name:
		case t.File == test.File:
			return t, true
		case t.File == "" || test.File == "" || baseName(t.File) == baseName(test.File):
			if !ok || t.Outcome == Failed {
				found, ok = t, true
			}
		}
	}
	return found, ok
}
