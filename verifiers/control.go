package verifiers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// standing is how a test that is red now stood at the base.
type standing int

const (
	// wasUnknown covers a new test, and one that did not get to run.
	wasUnknown standing = iota
	wasGreen
	wasRed
)

// controlRun is the same command at the base, in the same place. Its exported fields are cached.
type controlRun struct {
	Green bool
	// Complete is set when every test that is not listed as red passed.
	Complete bool
	// Tests are all disguised.
	Tests   []testoutput.Test
	Blocked int

	// problem says why there is no result.
	problem string
}

// disguised keeps what identifies a test and no word of its output, which could hold a secret.
func disguised(test testoutput.Test) testoutput.Test {
	return testoutput.Test{Name: fmt.Sprintf("%.8x", sha256.Sum256([]byte(test.Name))), File: test.File, Outcome: test.Outcome}
}

func controlFrom(r *run) *controlRun {
	s := r.summary
	control := &controlRun{
		Green:    r.green() && !r.ranNoTests(),
		Complete: r.green() || s.Counted && !s.Broken && s.Failed > 0 && len(r.tests(testoutput.Failed)) >= s.Failed,
		Blocked:  r.result.BlockedConnections,
		problem:  r.problem,
	}
	for _, test := range s.Tests {
		control.Tests = append(control.Tests, disguised(test))
	}
	return control
}

func (c *controlRun) lists(outcome testoutput.Outcome) bool {
	return slices.ContainsFunc(c.Tests, func(test testoutput.Test) bool { return test.Outcome == outcome })
}

// standingOf takes a test with no name for the run as a whole.
func (c *controlRun) standingOf(test testoutput.Test, e *edits) standing {
	before, listed := testoutput.Summary{Tests: c.Tests}.Find(disguised(test))
	someRed := c.lists(testoutput.Failed)
	switch {
	case c.problem != "":
		return wasUnknown
	case listed && before.Outcome == testoutput.Failed:
		return wasRed
	case listed && before.Outcome == testoutput.Passed, test.Name == "" && c.Green:
		return wasGreen
	case listed, isAmong(test, e.addedTests()):
		return wasUnknown
	case !c.Complete && !someRed:
		return wasRed // nothing got to run there either, or something other than a test failed
	case !c.Complete, test.Name == "":
		return wasUnknown
	case !c.lists(testoutput.Passed) && (c.Green || someRed), c.Green && isFileName(test, e):
		return wasGreen // a runner that names only what fails, or a whole file that no longer loads
	}
	return wasUnknown
}

// isFileName reports whether a red "test" is in fact a file or package that the base had too.
func isFileName(test testoutput.Test, e *edits) bool {
	if test.File == "" || filepath.Base(test.Name) != filepath.Base(test.File) {
		return false
	}
	for _, change := range e.changes {
		if change.Before == nil && filepath.Base(change.Path) == filepath.Base(test.File) {
			return false
		}
	}
	return true
}

// controlFor never fails: without a control run, tests merely have no known past.
func (v *verifier) controlFor(ctx context.Context, r *run) *controlRun {
	if r.control != nil {
		return r.control
	}
	cache := v.controlCache(r)
	switch {
	case v.work.base == "":
		r.control = &controlRun{problem: "there is no base commit to compare with"}
	case len(v.work.changed) == 0:
		r.control = controlFrom(r)
	default:
		if data, err := os.ReadFile(cache); err == nil && json.Unmarshal(data, &r.control) == nil && r.control != nil {
			return r.control
		}
		r.control = v.runControl(ctx, r)
		if data, err := json.Marshal(r.control); err == nil && cache != "" && r.control.problem == "" {
			_ = os.WriteFile(cache, data, 0o600) // a torn file does not parse, and the run is repeated
		}
	}
	return r.control
}

// controlCache returns "" where more than the commit and the image decides the result.
func (v *verifier) controlCache(r *run) string {
	settings := v.options.Sandbox
	if r.place == nil || settings.Network || len(settings.Include)+len(settings.Variables) > 0 {
		return ""
	}
	folder, err := cacheFolder(controlFolder)
	if err != nil {
		return ""
	}
	var lines []string
	for _, sibling := range r.preceding() {
		lines = append(lines, sibling.command.Line)
	}
	key := fmt.Sprintf("1 %s %s %s %q %v %v %v", v.work.base, r.job.project.Dir(), r.job.project.Toolchain(), lines, *r.place, settings.Limits, v.work.gaps())
	return filepath.Join(folder, fmt.Sprintf("%x.json", sha256.Sum256([]byte(key))))
}

// preceding returns r, after the build whose output it may have read.
func (r *run) preceding() []*run {
	return filter(r.job.runs, func(sibling *run) bool { return sibling == r || sibling.check == toolchain.Build })
}

func (v *verifier) runControl(ctx context.Context, r *run) *controlRun {
	source, err := v.checkOutBase(ctx)
	if err != nil {
		return &controlRun{problem: "the base could not be copied: " + err.Error()}
	}
	project, found := toolchain.At(source, r.job.project.Toolchain(), r.job.project.Dir())
	if v.options.Commands[string(r.check)] != "" {
		project, found = v.configuredProject(source), true
	}
	if !found {
		return &controlRun{problem: "the project did not exist at the base"}
	}
	again, err := v.repeat(ctx, r, &job{project: project, tree: sandbox.Tree{Root: source.Root, Files: source.Files}, isBase: true})
	if err != nil {
		return &controlRun{problem: err.Error()}
	}
	return controlFrom(again)
}

// repeat does r's check once more, in another job.
func (v *verifier) repeat(ctx context.Context, r *run, j *job) (*run, error) {
	for _, original := range r.preceding() {
		command, err := v.command(ctx, j.project, original.check)
		if isNoCommand(err) && original != r {
			continue
		} else if err != nil {
			return nil, err
		}
		if command.Cleanup != nil {
			defer command.Cleanup()
		}
		j.runs = append(j.runs, &run{job: j, check: original.check, command: command})
	}
	return j.runs[slices.IndexFunc(j.runs, func(again *run) bool { return again.check == r.check })], v.execute(ctx, j)
}
