package verifiers

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// baseTestWarnings runs the tests as the base had them against the new code. That
// exposes expected values that were rewritten to match a bug.
func (v *verifier) baseTestWarnings(ctx context.Context, r *run, e *edits) []Warning {
	if v.options.Sandbox == nil || v.options.Sandbox.SkipBaseTests || !r.green() {
		return nil
	}
	if r.baseTests != nil {
		return *r.baseTests
	}
	r.baseTests = new([]Warning)
	restored := integrity.BaseTests(filter(e.changes, func(change integrity.Change) bool { return contains(r.job.project.Dir(), change.Path) }))
	if len(restored) == 0 {
		return nil
	}
	tree := sandbox.Tree{Root: r.job.tree.Root, Files: r.job.tree.Files, Added: restored}
	again, err := v.repeat(ctx, r, &job{project: r.job.project, tree: tree})
	if err != nil || again.problem != "" {
		return nil
	}
	// Old tests that no longer compile follow from any changed signature, and show no bug.
	if red := again.tests(testoutput.Failed); len(red) > 0 && !again.green() && (!again.summary.Broken || again.summary.Passed > 0) {
		*r.baseTests = []Warning{{Code: "base-tests-fail", Weakens: true, Text: "as the base had them, these tests fail against the new code: " + few(namesOf(red))}}
	}
	return *r.baseTests
}
