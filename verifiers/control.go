package verifiers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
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
	// Complete is set when the tests that are not in Red all passed.
	Complete bool
	// Passed and Red hold testKeys, so no word of the output is stored.
	Passed, Red map[string]bool
	Blocked     int

	// problem says why there is no result.
	problem string
}

func testKey(test testoutput.Test) string {
	// A test that moved to another file is still the same test, so the file is left out.
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(test.Name)))
}

func controlFrom(r *run) *controlRun {
	control := &controlRun{
		Green: r.green() && !r.ranNoTests(), Blocked: r.result.BlockedConnections, problem: r.problem,
		Passed: map[string]bool{}, Red: map[string]bool{},
	}
	for _, test := range r.tests(testoutput.Passed) {
		control.Passed[testKey(test)] = true
	}
	red := r.tests(testoutput.Failed)
	for _, test := range red {
		control.Red[testKey(test)] = true
	}
	control.Complete = r.green() || r.summary.Counted && !r.summary.Broken && r.summary.Failed > 0 && len(red) >= r.summary.Failed
	return control
}

func (c *controlRun) standingOf(test testoutput.Test, e *edits) standing {
	switch key := testKey(test); {
	case c.problem != "":
		return wasUnknown
	case c.Red[key]:
		return wasRed
	case c.Passed[key], test.Name == "" && c.Green:
		return wasGreen
	case isAmong(test, e.addedTests()):
		return wasUnknown
	case !c.Complete, test.Name == "" && len(c.Red) > 0:
		if len(c.Red) == 0 {
			return wasRed // nothing got to run there either
		}
		return wasUnknown
	case len(c.Passed) == 0 && (c.Green || len(c.Red) > 0), c.Green && isFileName(test, e):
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
	key := fmt.Sprintf("1 %s %s %s %q %v %v", v.work.base, r.job.project.Dir(), r.job.project.Toolchain(), lines, *r.place, settings.Limits)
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
		if errors.Is(err, toolchain.ErrNoCommand) && original != r {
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
