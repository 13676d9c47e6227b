package inspect

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// maxRelatedBytes is far above a file that someone wrote.
const maxRelatedBytes = 1 << 20

// Edits is what the work did to tests, to the code that they test and to the settings of checks.
type Edits struct {
	Changes []integrity.Change
	// TooMany is set when there were too many changed files to read.
	TooMany bool
	// SameSuite is set when no file of tests, of their data or of a check's settings changed.
	SameSuite bool
	Project   integrity.Project
	integrity.Review
	// AbsentTests are test files outside a sparse checkout.
	AbsentTests []string
}

// ReadEdits must come before any command: a run on the host may rewrite snapshots. It leaves the parsing to Parse.
func ReadEdits(ctx context.Context, tree *work.Snapshot) (edits Edits, err error) {
	if tree.Repo == nil {
		return edits, nil
	}
	edits.AbsentTests = lists.Filter(tree.Unwatched, func(name string) bool {
		return words.Any(strings.ToLower(path.Base(name)), "test", "spec") && tree.IsOutsideSparse(name)
	})
	names := lists.Filter(tree.Changed, func(name string) bool { return tree.SubmoduleOf(name) == "" && integrity.Relevant(name) })
	if edits.TooMany = len(names) > work.MaxReadFiles; edits.TooMany {
		return edits, nil
	}
	edits.SameSuite = !slices.ContainsFunc(tree.Changed, func(name string) bool {
		return integrity.ServesTests(name) || integrity.Relevant(name) && !isSource(name)
	})
	before, err := tree.ReadBase(ctx, names...)
	for _, name := range names {
		content, existed := before[name]
		if tooLarge := existed && content == nil; tooLarge || tree.Entry(name).Mode == gitread.LinkMode {
			continue
		}
		if after, err := tree.Read(name, work.MaxFileBytes); err == nil || existed && errors.Is(err, fs.ErrNotExist) {
			edits.Changes = append(edits.Changes, integrity.Change{Path: name, Before: content, After: after})
		}
	}
	edits.Project = integrity.Project{Files: tree.Files, Read: func(name string) []byte {
		content, _ := tree.Read(name, maxRelatedBytes) // What cannot be read gives no warning.
		return content
	}}
	edits.Project.Holders = func(files, texts []string) map[string][]string { return tree.Holders(ctx, files, texts) }
	return edits, err
}

// Parse fills in the Review. It can go on beside the runs, as it reads only sources and manifests, which no check rewrites.
func (e *Edits) Parse() { e.Review = integrity.Inspect(e.Changes, e.Project) }

// LeaveOut drops the changes that other sessions made. It asks for them only if a change could earn a warning.
func (e *Edits) LeaveOut(theirs func() []string) {
	if len(e.Findings)+len(e.Additions) == 0 && len(integrity.BaseTests(e.Changes)) == 0 {
		return
	}
	if names := theirs(); len(names) > 0 {
		e.Changes = lists.Filter(e.Changes, func(c integrity.Change) bool { return !slices.Contains(names, c.Path) })
		e.Parse()
	}
}
