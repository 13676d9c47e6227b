package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func changedFile(e *Evidence) { e.Root, e.Changed = "/repo", []string{"src/a.rs"} }

func TestAFormatterAccusesOnlyTheWork(t *testing.T) {
	format := func(stated said, output string, base *Control) Case {
		return other(patterns.FormatPass, toolchain.Format, stated, red().printing(output).but(func(t *Trial) { t.Control = base }))
	}
	const own, old = "Diff in /repo/src/a.rs:1:\n", "Diff in /repo/old/src/a.rs:1:\n"
	decideAll(t, map[string]row{
		"a changed file":           {given: format(said{}, old+own, nil), with: with(changedFile), want: fails(verdict.CheckRed), says: "it lists"},
		"a file that it left":      {given: format(said{}, old, &Control{}), with: with(changedFile), want: doubted(verdict.NoRegression), says: "no file that the work changed"},
		"through new settings":     {given: format(said{}, old, &Control{Green: true}), with: with(changedFile), want: fails(verdict.Regression)},
		"the folder that is named": {given: format(said{Subset: true, Scope: []string{"src"}}, own, nil), with: with(changedFile), want: fails(verdict.CheckRed)},
		"another folder":           {given: format(said{Subset: true, Scope: []string{"lib"}}, own, nil), with: with(changedFile), want: doubted(verdict.UnclearScope)},
	})
}

func TestNoWarningsMeansNone(t *testing.T) {
	lint := func(stated said, file string, isUnpinned bool) Case {
		warned := ran(0).printing(" --> " + file + ":1:1\nwarning: `a` (lib) generated 1 warning\n")
		warned.MayBeOtherVersion = isUnpinned
		return other(patterns.LintPass, toolchain.Lint, stated, warned)
	}
	decideAll(t, map[string]row{
		"it only passes":        {given: lint(said{}, "src/a.rs", false), with: with(changedFile), want: holds, says: "with 1 warning"},
		"it is clean":           {given: lint(said{Clean: true}, "src/a.rs", false), with: with(changedFile), want: holds, warns: []string{"lint-warns"}},
		"none":                  {given: lint(said{NoWarnings: true}, "src/b.rs", false), with: with(changedFile), want: fails(verdict.CheckRed)},
		"none, by another tool": {given: lint(said{NoWarnings: true}, "src/b.rs", true), with: with(changedFile), want: doubted(verdict.NoRegression)},
		"none in a part":        {given: lint(said{NoWarnings: true, Subset: true}, "src/a.rs", false), with: with(changedFile), want: doubted(verdict.UnclearScope)},
	})
}

func TestWhatCIAddsAccusesOnlyOfARegression(t *testing.T) {
	redBefore := Evidence{}.ControlFrom(red(failing("db")).Outcome)
	inCI := func(base *Control, plain *Trial) Case {
		t := red(failing("db"))
		if t.FromCI, t.Control = "ci.yml", base; plain != nil {
			t.Plain = &plain.Outcome
		}
		return all(t)
	}
	decideAll(t, map[string]row{
		"green at the base": {given: inCI(Evidence{}.ControlFrom(ran(0, passing("db")).Outcome), nil), want: fails(verdict.Regression)},
		"red at the base":   {given: inCI(redBefore, nil), needs: []NeedKind{NeedPlain}},
		"green without it":  {given: inCI(redBefore, green()), want: doubted(verdict.OtherCommand), says: "ci.yml"},
		"red without it":    {given: inCI(redBefore, red(failing("db"))), want: fails(verdict.RedAtBase)},
		"a check left out":  {given: all(green().but(func(t *Trial) { t.Omit("cypress", "left out e2e") })), want: holds, says: "; left out e2e"},
	})
}

func TestAGreenRunThatReportsAnErrorIsNotClean(t *testing.T) {
	build := func(output string) Case {
		return other(patterns.BuildPass, toolchain.Build, said{}, ran(0).printing(output))
	}
	rows := map[string]row{}
	for _, output := range []string{
		"# fare\n./fare.go:8:1: syntax error: non-declaration statement", "error[E0425]: cannot find value `x`", "src/a.ts(1,7): error TS2322: no",
		"A.java:3: error: ';' expected", "SyntaxError: Unexpected token '}'", "✖ 2 problems (2 errors, 0 warnings)", "Found 3 errors.", "BUILD FAILED in 2s",
	} {
		rows[output] = row{given: build(output + "\n"), want: holds, warns: []string{"errors-ignored"}}
	}
	for _, output := range []string{"a.c:3:1: warning: unused", "Found 0 warnings and 0 errors.", "dist/error.js  1.2 kB", "go: downloading example.com/errors v1.0.0"} {
		rows[output] = row{given: build(output + "\n"), want: holds}
	}
	decideAll(t, rows)
}
