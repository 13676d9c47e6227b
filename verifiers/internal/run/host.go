package run

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// keepToOwnCode returns a recipe's steps so that on the host they load the code of their own tree and not another's.
// Where only a copy can do that, it fills standIn and moves tree there. What it cannot mend is in each step's Borrowed.
func (r Runner) keepToOwnCode(ctx context.Context, recipe Recipe, tree *sandbox.Tree, standIn *BaseCopy) []Step {
	t, steps := treesAround(r.Tree, tree.Root, tree.Files), slices.Clone(recipe.Steps)
	if len(t.roots) == 1 {
		return steps
	}
	loadsCode := func(step Step) bool { return step.Check != toolchain.Lint && step.Check != toolchain.Format }
	followsLinks := func(step Step) bool { return loadsCode(step) && toolchain.MayUse(recipe.Project, step.Command, "node") }
	var link string
	if slices.ContainsFunc(steps, followsLinks) {
		link = t.linkBack()
	}
	moves := link != "" && !t.isCopy() && r.fillStandIn(ctx, standIn)
	move := func(text string) string { return text }
	if moves {
		tree.Root = standIn.disk.Name()
		t = treesAround(r.Tree, tree.Root, tree.Files)
		root := regexp.MustCompile(regexp.QuoteMeta(r.Tree.Root) + `([/\\"']|$)`)
		move = func(text string) string {
			return root.ReplaceAllString(text, strings.ReplaceAll(t.here, "$", "$$")+"$1")
		}
	}
	for i := range steps {
		step := &steps[i]
		if moves && loadsCode(*step) {
			step.Caveat = cmp.Or(step.Caveat, verdict.Borrowed.Because("it ran in a copy, as %s leads to another tree's code", link))
		} else if followsLinks(*step) {
			step.Borrowed = link
		}
		var variables []string
		if t.isCopy() {
			variables = toolchain.Isolate(toolchain.Source{Root: t.here}, nil)
		}
		if loadsCode(*step) {
			variables = append(variables, t.redirectImports(ctx, recipe.Project, step)...)
		}
		step.keep = func(s sandbox.Step) sandbox.Step {
			s.Args, s.Path, s.Env = lists.Map(s.Args, move), lists.Map(s.Path, move), append(lists.Map(s.Env, move), variables...)
			return s
		}
	}
	return steps
}

// fillStandIn copies the work, and reports whether that copy runs its own code and lacks nothing for it.
func (r Runner) fillStandIn(ctx context.Context, standIn *BaseCopy) bool {
	tree := r.Tree
	if slices.ContainsFunc(tree.Ignored, isMade) || len(tree.Submodules) > 0 {
		return false
	}
	root, err := standIn.CheckOut(ctx, tree, r.Settings, tree.Base.Head, "", slices.Concat(tree.Dirty, tree.Untracked))
	return err == nil && treesAround(tree, root, tree.Files).linkBack() == ""
}
