package run

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// redirectImports returns the variable that puts this tree's folders ahead of another's on Python's path, and notes in step what that does not mend.
func (t trees) redirectImports(ctx context.Context, project toolchain.Project, step *Step) []string {
	var ahead []string
	for _, found := range toolchain.Imports(ctx, project, step.Command) {
		code, isOwn := t.locate(found.Code)
		if !isOwn || !t.differs(code) {
			continue
		}
		start, canMove := t.locate(found.Start)
		if !canMove || slices.ContainsFunc(t.filesOf(code), func(file string) bool { return t.showsThrough(start, file) }) {
			step.Borrowed = cmp.Or(step.Borrowed, "Python's import from "+found.Code)
		}
		if !canMove {
			continue
		}
		ahead = lists.AppendNew(ahead, start.in(t.here))
		built := lists.Filter(t.builtIn(ctx, code), func(name string) bool {
			return words.HasSuffix(name, ".py", ".so", ".pyd") || hostpath.Exists(filepath.Join(code.root, path.Dir(path.Clean(name)), "__init__.py"))
		})
		// A copy gets them from there, and a worktree has to do without.
		if t.isCopy() {
			t.bring(code.root, built)
		} else {
			built = slices.DeleteFunc(built, t.has)
		}
		if len(built) > 0 {
			step.Borrowed = cmp.Or(step.Borrowed, "the ignored "+built[0])
		}
	}
	if len(ahead) == 0 {
		return nil
	}
	const variable = "PYTHONPATH="
	for _, pair := range slices.Backward(slices.Concat(os.Environ(), step.Step.Env)) {
		if rest, isSet := strings.CutPrefix(pair, variable); isSet {
			ahead = append(ahead, filepath.SplitList(rest)...)
			break
		}
	}
	return []string{variable + strings.Join(ahead, string(filepath.ListSeparator))}
}

func (t trees) has(name string) bool { return hostpath.Exists(filepath.Join(t.here, name)) }

// showsThrough reports whether a module that is not here would still be found under another tree's start. A package here hides all of its namesake.
func (t trees) showsThrough(start place, file string) bool {
	if path.Ext(file) != ".py" || integrity.ServesTests(file) || t.has(file) || !hostpath.Exists(filepath.Join(start.root, file)) {
		return false
	}
	for dir := path.Dir(file); dir != start.name && dir != "."; dir = path.Dir(dir) {
		if t.has(path.Join(dir, "__init__.py")) {
			return false
		}
	}
	return true
}
