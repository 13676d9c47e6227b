// Package integrity notices work that made a check easier to pass. What it
// finds are warnings: each of these edits also has honest uses.
package integrity

import "github.com/nuhuh-dev/nuhuh/internal/lists"

// Change is one file that differs from the base.
type Change struct {
	// Path is slash-separated and relative to the repository.
	Path string
	// Before is nil for a new file and After for a deleted one.
	Before, After []byte
}

// Target is the check that a finding weakens.
type Target int

// The checks that can be weakened.
const (
	Tests Target = iota
	Lint
	Types
)

// Finding is one way in which a check now proves less.
type Finding struct {
	Target Target
	// Code is stable and appears in the JSON receipt, such as "test-skipped".
	Code string
	// Text is one sentence that names the file and, where there is one, the test.
	Text string
	Path string
	// Line is set on a finding about what the work added.
	Line int
	// Name is the function or type that a StubAdded or CodeUnwired finding is about.
	Name string
	// Tests are those that the finding is about, as the source spells them. It has none if it may bear on any test.
	Tests []string
}

// The findings that are about the work itself, and make no check easier to pass.
const (
	StubAdded        = "stub-added"
	CodeUnwired      = "code-unwired"
	ImportUndeclared = "import-undeclared"
)

// Inspect returns the ways in which the changes weaken a check, in path order.
// Pass every Relevant change at once: that is how a move is told from a deletion.
func Inspect(changes []Change) []Finding {
	r, w := &report{items: map[place][]string{}, tests: map[place][]string{}}, readWork(changes)
	w.inspectTests(r)
	w.inspectEntryPoints(r)
	w.inspectSuppressions(r)
	for _, c := range rewrittenSnapshots(w.changes) {
		if c.After == nil {
			r.note(snapshotChanged, c.Path, "been deleted, with the output that it recorded")
		} else {
			r.note(snapshotChanged, c.Path, "its recorded output rewritten")
		}
	}
	w.inspectScripts(r)
	w.inspectSettings(r)
	return r.findings()
}

// AddedTests returns the names of the tests that the changes add, as the source
// spells them and without their suites. A test that moved or was renamed is not new.
func AddedTests(changes []Change) []string {
	tests := lists.Filter(readWork(changes).added, func(u *unit) bool { return u.isTest() && !u.placeholder && u.name != "" })
	return lists.Map(tests, func(u *unit) string { return u.name })
}
