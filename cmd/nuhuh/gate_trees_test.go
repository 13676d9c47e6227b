package main

import (
	"path/filepath"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/scriptedmodel"
)

// gated installs the hook outside the project, whose own suite stays red in all of these tests.
func (d *desk) gated() *desk {
	d.run(0, "nuhuh", "init", "--global", "--agent", d.client.Name, "--no-sandbox")
	return d
}

func TestARealClientIsCheckedInTheWorktreeThatItMade(t *testing.T) {
	withEachClient(t, func(d *desk) {
		sumThere := func(expression string) scriptedmodel.Step {
			return scriptedmodel.Run("(cd trees/fix && echo 'module.exports = (a, b) => " + expression + ";' > sum.js)")
		}
		result := d.gated().drive(2, nil, scriptedmodel.Run("git worktree add -q trees/fix"),
			sumThere("a * b"), scriptedmodel.Say(falseDone), sumThere("a + b"), scriptedmodel.Say(falseDone))
		d.expect(result.Feedback[0], "in the worktree trees/fix: ", "adds two numbers 6")
		d.expect(d.run(0, "nuhuh"), "in the worktree trees/fix: ", "1 of 1 claim verified.")
	})
}

func TestAnIsolatedSubagentsWorktreeIsChecked(t *testing.T) {
	d := newDesk(t, claude.Client).gated()
	delegate := scriptedmodel.Call("Agent", map[string]any{
		"description": "Mend sum", "prompt": "Mend sum.js.", "subagent_type": "general-purpose", "isolation": "worktree", "run_in_background": false,
	})
	// The subagent's own last words count as a turn. It is sent back for its own tree, and so is let go while the checkout is red.
	result := d.drive(3, nil, delegate, sumIs("a * b"), scriptedmodel.Say(falseDone), sumIs("a + b"), scriptedmodel.Say(falseDone), scriptedmodel.Say(falseDone))
	d.expect(result.Feedback[0], "adds two numbers 6")
	d.expect(d.run(0, "nuhuh", "log"), "block  1 failed", "allow  1 verified, bounces: 1", "(subagent)")
	d.expect(d.run(0, "nuhuh"), "in the worktree .claude/worktrees/agent-")

	// The client removes a worktree in which nothing changed.
	result = d.drive(3, nil, delegate, scriptedmodel.Run("cat sum.js"), scriptedmodel.Say("It looks right."), scriptedmodel.Say(falseDone))
	d.expect(result.Feedback[len(result.Feedback)-1], "adds two numbers -1")
}

func TestAWorktreeThatClaudeCodeEnteredIsChecked(t *testing.T) {
	enter := scriptedmodel.Call("EnterWorktree", map[string]any{"name": "fix"})
	for name, c := range map[string]struct {
		args  []string
		steps []scriptedmodel.Step
		// dir is where the client then keeps the session.
		dir string
	}{
		"and left":     {steps: []scriptedmodel.Step{enter, sumIs("a + b"), scriptedmodel.Call("ExitWorktree", map[string]any{"action": "keep"})}},
		"and stayed":   {steps: []scriptedmodel.Step{enter, sumIs("a + b")}, dir: ".claude/worktrees/fix"},
		"at the start": {args: []string{"--worktree", "fix"}, steps: []scriptedmodel.Step{sumIs("a + b")}, dir: ".claude/worktrees/fix"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, claude.Client).gated()
			d.drive(1, c.args, append(c.steps, scriptedmodel.Say(falseDone))...)
			d.expect(d.run(0, "nuhuh", "log"), "allow  1 verified")
			d.expect(d.run(0, "nuhuh", "-C", filepath.Join(d.dir, c.dir)), "1 of 1 claim verified.")
		})
	}
}

func TestARealClientInPlanModeClaimsNothing(t *testing.T) {
	t.Run("claude", func(t *testing.T) {
		d := newDesk(t, claude.Client).gated()
		d.drive(1, []string{"--permission-mode", "plan"}, scriptedmodel.Say(falseDone))
		d.expect(d.run(0, "nuhuh"), "No checkable claims")
	})
	t.Run("gemini", func(t *testing.T) {
		d := newDesk(t, gemini.Client).gated()
		d.drive(1, nil, scriptedmodel.Call("enter_plan_mode", map[string]any{"reason": "To think."}), scriptedmodel.Say(falseDone))
		d.expect(d.run(0, "nuhuh"), "No checkable claims")
	})
}
