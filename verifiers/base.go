package verifiers

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// baseCheckout is a temporary copy of the base, made when the first control run needs it.
type baseCheckout struct {
	disk   *os.Root
	source toolchain.Source
	err    error
}

func (b *baseCheckout) remove() {
	if b.disk != nil {
		_ = b.disk.Close()
		_ = os.RemoveAll(b.disk.Name())
	}
}

func (v *verifier) checkOutBase(ctx context.Context) (toolchain.Source, error) {
	if b := &v.base; b.disk == nil && b.err == nil {
		b.err = v.exportBase(ctx)
	}
	return v.base.source, v.base.err
}

func (v *verifier) exportBase(ctx context.Context) error {
	w, b := v.work, &v.base
	folder, err := os.MkdirTemp("", "nuhuh-base-")
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err == nil {
		b.disk, err = os.OpenRoot(folder)
	}
	if err != nil {
		return err
	}
	files, err := w.repo.Export(ctx, w.base, b.disk, ".")
	if err != nil {
		return err
	}
	b.source = toolchain.Source{Root: folder, FS: b.disk.FS(), Files: files, Revision: w.base}
	if v.options.Sandbox == nil {
		v.lendInstalled()
		return nil
	}
	for _, name := range w.included(v.options.Sandbox.Include) {
		if content, err := w.disk.ReadFile(name); err == nil && b.disk.MkdirAll(path.Dir(name), 0o755) == nil && b.disk.WriteFile(name, content, 0o755) == nil {
			b.source.Files = append(b.source.Files, name)
		}
	}
	slices.Sort(b.source.Files)
	b.source.Files = slices.Compact(b.source.Files)
	return nil
}

// lendInstalled links the working tree's dependencies into the copy, since nuhuh installs
// nothing on the host. Where that fails, the base is red and nothing is blamed on the work.
func (v *verifier) lendInstalled() {
	for _, ignored := range v.work.listing.Ignored {
		name := strings.TrimSuffix(ignored, "/")
		if base := path.Base(name); base == "node_modules" || base == ".venv" || base == "venv" {
			_ = v.base.disk.Symlink(v.work.absolute(name), name)
		}
	}
}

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
