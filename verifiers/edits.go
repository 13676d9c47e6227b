package verifiers

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

const (
	maxEditedFileBytes = 2 << 20
	// maxEditedFiles keeps memory bounded when the work is a vendored tree or a first commit.
	maxEditedFiles = 2000
)

// edits is what the work did to tests and to the settings of checks.
type edits struct {
	changes []integrity.Change
	// partial is set when there were too many changed files to read.
	partial    bool
	findings   func() []integrity.Finding
	addedTests func() []string
}

// readEdits must come before any command: a run on the host may rewrite snapshots.
func (w *Work) readEdits(ctx context.Context) (*edits, error) {
	e := &edits{}
	e.findings = sync.OnceValue(func() []integrity.Finding { return integrity.Inspect(e.changes) })
	e.addedTests = sync.OnceValue(func() []string { return integrity.AddedTests(e.changes) })
	if w.repo == nil {
		return e, nil
	}
	names := filter(w.changed, func(name string) bool {
		inSubmodule := slices.ContainsFunc(w.listing.Submodules, func(folder string) bool { return contains(folder, name) })
		return !inSubmodule && integrity.Relevant(name)
	})
	if e.partial = len(names) > maxEditedFiles; e.partial {
		return e, nil
	}
	before, err := w.ReadBase(ctx, names...)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		change := integrity.Change{Path: name, Before: before[name]}
		if content, existed := before[name]; existed && content == nil {
			continue // too large
		}
		switch info, err := w.disk.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || !info.Mode().IsRegular() || info.Size() > maxEditedFileBytes:
			continue
		default:
			if change.After, err = w.disk.ReadFile(name); err != nil {
				continue
			}
		}
		if change.Before != nil || change.After != nil {
			e.changes = append(e.changes, change)
		}
	}
	return e, nil
}

// warnings returns the ways in which the work made a check prove less.
func (e *edits) warnings(check toolchain.Check) []Warning {
	target, weakens := map[toolchain.Check]integrity.Target{
		toolchain.Test: integrity.Tests, toolchain.Lint: integrity.Lint, toolchain.Typecheck: integrity.Types,
	}[check]
	if !weakens {
		return nil
	}
	if e.partial {
		return []Warning{{Code: "integrity-unchecked", Text: "too many files changed to look for weakened checks; pass a nearer --base"}}
	}
	var warnings []Warning
	for _, finding := range e.findings() {
		if finding.Target == target {
			warnings = append(warnings, Warning{Code: finding.Code, Text: finding.Text, Weakens: true})
		}
	}
	return warnings
}
