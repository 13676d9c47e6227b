// Package integrity notices work that made a check easier to pass. What it
// finds are warnings: each of these edits also has honest uses.
package integrity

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

// Review is what one reading of the changes shows. Findings are in path order.
type Review struct {
	// Findings are the ways in which the changes weaken a check, and Additions what they add that makes a green result hollow.
	Findings, Additions []Finding
	// AddedTests are named as the source spells them, without their suites. A test that moved or was renamed is not new.
	AddedTests []string
	// Proofs rates each added test that runs by the assertions that can fail it.
	Proofs map[string]int
}

// Inspect reads the changes. Pass every Relevant change at once: that is how a move is told from a deletion.
func Inspect(changes []Change, project Project) Review {
	w := readWork(changes)
	review := Review{Findings: w.weakenings(), Additions: w.inspectAdditions(project), Proofs: map[string]int{}}
	for _, u := range w.added {
		if !u.isTest() || u.placeholder || u.name == "" {
			continue
		}
		if review.AddedTests = append(review.AddedTests, u.name); u.skip != skippedAlways {
			review.Proofs[u.name] += u.proofs(loose) + u.proofs(exact) // An exact one counts twice, so that to loosen it shows.
		}
	}
	return review
}

func (w *work) weakenings() []Finding {
	r := &report{items: map[place][]string{}, tests: map[place][]string{}}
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
