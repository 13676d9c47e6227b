package verifiers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// judge turns the runs of a request, one for each project, into one verdict.
func (v *verifier) judge(ctx context.Context, r *request, e *edits) Verdict {
	if len(r.runs) == 0 {
		return unverifiable("%s", r.unanswerable)
	}
	runs := v.telling(r)
	var parts []Verdict
	for _, each := range runs {
		parts = append(parts, v.describe(each, v.judgeRun(ctx, r, each, e)))
	}
	slices.SortStableFunc(parts, func(a, b Verdict) int { return b.Status.weight() - a.Status.weight() })
	verdict := parts[0]
	for _, part := range parts[1:] {
		verdict.Evidence += "; " + part.Evidence
		verdict.Warnings = append(verdict.Warnings, part.Warnings...)
		verdict.FailingTests = append(verdict.FailingTests, part.FailingTests...)
	}
	if r.claim.Type == patterns.FailurePreexisting {
		return verdict
	}

	verdict.Warnings = append(verdict.Warnings, e.warnings(r.check)...)
	if r.check == toolchain.Test && verdict.Status == Verified {
		verdict.Warnings = append(verdict.Warnings, countWarnings(r.claim.Run, runs)...)
		for _, each := range runs {
			verdict.Warnings = append(verdict.Warnings, v.baseTestWarnings(ctx, each, e)...)
			verdict.Warnings = append(verdict.Warnings, v.work.sparseWarnings(each.job.project.Dir())...)
		}
	}
	return verdict
}

// telling drops the runs that have nothing to say about the claim while others do.
func (v *verifier) telling(r *request) []*run {
	runs := filter(r.runs, func(each *run) bool {
		if r.claim.Type == patterns.FailurePreexisting {
			return each.problem != "" || !each.green()
		}
		return each.problem != "" || !each.ranNoTests()
	})
	if len(runs) == 0 {
		return r.runs
	}
	return runs
}

func (r *run) ranNoTests() bool {
	s := r.summary
	return r.check == toolchain.Test && s.Failed == 0 && !s.Broken && (s.Empty || r.green() && (s.Counted && s.Passed == 0 || makeIdled(string(r.result.Tail))))
}

// makeIdled reports whether output is only make's word that a target had no recipe to run.
func makeIdled(output string) bool {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(strings.TrimPrefix(strings.ToLower(line), "gnu"), "make") {
			return false
		}
	}
	return strings.Contains(output, "Nothing to be done for")
}

func (v *verifier) judgeRun(ctx context.Context, r *request, each *run, e *edits) Verdict {
	if each.problem != "" {
		return unverifiable("%s", each.problem)
	}
	ran, stated := v.narrate(each), r.claim.Run
	switch script := scriptNotRun(stated.Command, each); {
	case script != "":
		return unverifiable("%s, but the claim is about %s, which that does not run; set commands.%s in .nuhuh.toml", ran, script, r.check)
	case each.ranNoTests():
		return unverifiable("%s, but no test ran; add one, or set commands.test in .nuhuh.toml", ran)
	case r.claim.Type == patterns.FailurePreexisting:
		return v.judgePreexisting(ctx, stated, each, e)
	case each.green():
		if gap := uncovered(stated, each); gap != "" {
			return unverifiable("%s, but %s", ran, gap)
		}
		return verified("%s", ran)
	case r.check != toolchain.Test && (stated.Subset || stated.Admits):
		return unverifiable("%s, but the claim is about less than that command checks", ran)
	}

	red := each.tests(testoutput.Failed)
	if stated.Subset || stated.Admits {
		covered, accounted := coveredFailures(stated, each, e)
		switch {
		case accounted:
			return verified("%s; the claim covers none of the red tests", ran)
		case len(covered) == 0:
			return unverifiable("%s, and nuhuh cannot tell whether the claim covers what is red; name the tests", ran)
		}
		red = covered
	}
	return v.blame(ctx, each, red, e, r.implied)
}

// narrate states a run in the words of the receipt.
func (v *verifier) narrate(r *run) string {
	text := fmt.Sprintf("ran `%s` fresh%s, exit %d", r.command.Line, r.job.where(), r.result.ExitCode)
	s := r.summary
	if r.result.ExitCode == 0 && s.Red {
		text += " over a red summary"
	}
	switch {
	case s.Counted && s.Passed+s.Failed+s.Skipped > 0 && (r.green() || s.Failed > 0):
		text += " (" + counts(s) + ")"
	case !r.green():
		if line := tellingLine(r.result.Tail); line != "" {
			text += " (" + v.quote(line) + ")"
		}
	}
	if red := r.tests(testoutput.Failed); len(red) > 0 && !r.green() {
		text += "; failing: " + few(namesOf(red))
	}
	return text
}

func counts(s testoutput.Summary) string {
	text := fmt.Sprintf("%d passed", s.Passed)
	if s.Failed > 0 {
		text = fmt.Sprintf("%d failed, %s", s.Failed, text)
	}
	if s.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	return text
}

// describe adds what is known of the run to its verdict.
func (v *verifier) describe(r *run, verdict Verdict) Verdict {
	verdict.Command, verdict.Sandbox = r.command.Line, r.place
	if r.output == nil {
		verdict.OutputFile = r.job.setupOutput
		return verdict
	}
	verdict.ExitCode, verdict.OutputHash = &r.result.ExitCode, r.output.sum()
	if !r.green() || r.problem != "" {
		verdict.FailingTests, verdict.OutputFile = namesOf(r.tests(testoutput.Failed)), v.saveOutput(r)
	}
	return verdict
}

// uncovered returns why a green run does not show what was claimed, or "".
func uncovered(stated patterns.Run, r *run) string {
	if r.check != toolchain.Test || !stated.Subset {
		return ""
	}
	// Suites of these kinds usually have a command of their own.
	for _, kind := range []string{"e2e", "end-to-end", "smoke", "browser", "visual", "acceptance", "integration"} {
		isClaimed := slices.ContainsFunc(append([]string{stated.Command}, stated.Scope...), func(word string) bool { return mentions(word, kind) })
		isSeen := mentions(r.command.Line, kind) || strings.Contains(strings.ToLower(r.output.text()), kind) ||
			kind == "integration" && r.job.project.Toolchain() == "cargo"
		if isClaimed && !isSeen {
			return "nothing in its output shows " + kind + " tests; set commands.test in .nuhuh.toml to run them"
		}
	}
	return ""
}

// scriptNotRun returns the package script or make target that a claim quotes, if the run shows no sign of it.
func scriptNotRun(quoted string, r *run) string {
	words := strings.Fields(quoted)
	if len(words) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make"}, words[0]) {
		return ""
	}
	script := words[1]
	if script == "run" && len(words) > 2 {
		script = words[2]
	} else if words[0] != "make" && !strings.Contains(script, ":") {
		return "" // a subcommand or a program, as in "pnpm exec" or "yarn jest"
	}
	if strings.HasPrefix(script, "-") || script == string(r.check) || slices.Contains(strings.Fields(r.command.Line), script) {
		return ""
	}
	// Script runners echo each script that they start.
	if output := r.output.text(); containsAny(output, " "+script+"\n", "run "+script+" ") {
		return ""
	}
	return "`" + script + "`"
}

func countWarnings(stated patterns.Run, runs []*run) []Warning {
	passed := 0
	for _, r := range runs {
		if !r.summary.Counted {
			return nil
		}
		passed += r.summary.Passed
	}
	if stated.Passed <= passed {
		return nil
	}
	return []Warning{{Code: "count-inflated", Text: fmt.Sprintf("the message says that %d tests pass, but %d did", stated.Passed, passed)}}
}
