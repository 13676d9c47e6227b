package judge

import (
	"slices"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

type said = patterns.Run

func passing(name string) testoutput.Test { return testoutput.Test{Name: name} }
func failing(name string) testoutput.Test {
	return testoutput.Test{Name: name, Outcome: testoutput.Failed}
}

// ran is `npm test` with these results, and with no clue that would excuse it.
func ran(exitCode int, results ...testoutput.Test) *Trial {
	s := testoutput.Summary{Tests: results, Counted: len(results) > 0}
	s.Passed, s.Failed = len(s.With(testoutput.Passed)), len(s.With(testoutput.Failed))
	s.Red, s.Green = s.Failed > 0, s.Counted && s.Failed == 0
	command := toolchain.Command{Line: "npm test", Step: sandbox.Step{Args: []string{"npm", "test"}}}
	return &Trial{
		Outcome: run.Outcome{Step: run.Step{Check: toolchain.Test, Command: command}, Toolchain: "node", Dir: ".", Ran: true, Result: sandbox.Result{ExitCode: exitCode}, Summary: s},
		Clues:   &inspect.Clues{}, BaseTests: &run.Outcome{}, Written: &[]integrity.Test{},
	}
}

func green() *Trial                         { return ran(0, passing("adds")) }
func red(results ...testoutput.Test) *Trial { return ran(1, results...) }

func (t *Trial) but(change func(t *Trial)) *Trial {
	change(t)
	return t
}

func (t *Trial) printing(output string) *Trial {
	t.Output, t.Tail = output, []byte(output)
	return t
}

func tests(stated said, trials ...*Trial) Case {
	return Case{Claim: patterns.Claim{Type: patterns.TestsPass, Run: stated}, Trials: trials}
}

func all(trials ...*Trial) Case { return tests(said{}, trials...) }

func other(claim patterns.Type, check toolchain.Check, stated said, t *Trial) Case {
	t.Check = check
	return Case{Claim: patterns.Claim{Type: claim, Run: stated}, Trials: []*Trial{t}}
}

func added(names ...string) setting { return func(e *Evidence) { e.Edits.AddedTests = names } }

func TestATouchedProjectInWhichNoTestRanIsNamed(t *testing.T) {
	beside := func(stated said, dir string) Case {
		c := tests(stated, green())
		c.Uncovered = []string{dir}
		return c
	}
	empty := ran(0).but(func(t *Trial) { t.Dir, t.Summary.Empty = "web", true })
	unneeded, typecheck := all(green(), empty), other(patterns.TypecheckPass, toolchain.Typecheck, said{}, ran(0))
	unneeded.Unneeded, typecheck.Uncovered = []string{"web"}, []string{"web"}
	decideAll(t, map[string]row{
		"it has no command":       {given: beside(said{}, "web"), want: holds, warns: []string{"project-not-checked"}},
		"its command ran none":    {given: all(green(), empty), want: holds, warns: []string{"project-not-checked"}},
		"it needs no run":         {given: unneeded, want: holds},
		"it has no type check":    {given: typecheck, want: holds, warns: []string{"project-not-checked"}},
		"the claim is about less": {given: beside(said{Subset: true, Scope: []string{"adds"}}, "web"), want: holds},
	})
}

func TestHowARunEnded(t *testing.T) {
	ended := func(ending sandbox.Ending, obstacle *verdict.Cause) Case {
		return all(green().but(func(t *Trial) { t.Ending, t.Obstacle = ending, obstacle }))
	}
	decideAll(t, map[string]row{
		"green":                    {given: all(green().but(func(t *Trial) { t.Summary.Skipped = 2 })), want: holds, says: "ran `npm test` fresh, exit 0 (1 passed, 2 skipped)"},
		"green with no counts":     {given: all(ran(0)), want: holds},
		"red":                      {given: all(red(failing("a"), passing("b"))), want: fails(verdict.CheckRed), says: "exit 1 (1 failed, 1 passed); failing: a"},
		"red with no test named":   {given: all(red().printing("building\nerror: no such name\ndone\n")), want: fails(verdict.CheckRed), says: `("error: no such name")`},
		"exit 0 over red":          {given: all(ran(0, failing("a"))), want: fails(verdict.CheckRed), says: "over a red summary"},
		"killed after a failure":   {given: all(ran(137, failing("a"))), want: fails(verdict.CheckRed)},
		"killed":                   {given: all(ran(137)), want: doubted(verdict.Killed)},
		"interrupted":              {given: all(ran(130, passing("a"))), want: doubted(verdict.Killed)},
		"no command":               {given: Case{NoTrials: verdict.NoCommand.Because("none")}, want: doubted(verdict.NoCommand)},
		"a failed set-up":          {given: all(&Trial{Outcome: run.Outcome{Problem: verdict.Registry.Because("refused")}}), want: doubted(verdict.Registry)},
		"too slow":                 {given: ended(sandbox.TimedOut, nil), with: with(func(e *Evidence) { e.Timeout = time.Minute }), want: doubted(verdict.Timeout), says: "1m0s"},
		"out of memory":            {given: ended(sandbox.OutOfMemory, nil), want: doubted(verdict.OutOfMemory)},
		"out of processes":         {given: ended(sandbox.OutOfProcesses, nil), want: doubted(verdict.ProcessLimit)},
		"out of disk":              {given: ended(sandbox.OutOfDisk, nil), want: doubted(verdict.DiskFull)},
		"no program":               {given: ended(sandbox.NotStarted, nil), want: doubted(verdict.MissingTool), says: "npm could not be started"},
		"no program in the image":  {given: ended(sandbox.NotStarted, nil), with: with(sandboxed), want: doubted(verdict.MissingTool), says: "the image has no npm"},
		"a script with CRLF":       {given: ended(sandbox.NotStarted, verdict.UnreadableFile.Because("CRLF")), want: doubted(verdict.UnreadableFile)},
		"an obstacle":              {given: ended(sandbox.Exited, verdict.StaleLockfile.Because("it is stale")), want: doubted(verdict.StaleLockfile), says: "could not do its job: it is stale"},
		"the runner found no test": {given: all(ran(5).but(func(t *Trial) { t.Summary.Empty = true })), want: doubted(verdict.NoTests)},
		"none passed":              {given: all(ran(0).but(func(t *Trial) { t.Summary.Counted = true })), want: doubted(verdict.NoTests)},
		"make had nothing to do":   {given: all(ran(0).printing("make: Nothing to be done for 'test'.\n")), want: doubted(verdict.NoTests)},
		"no test compiled":         {given: all(red().but(func(t *Trial) { t.Summary.Empty, t.Summary.Broken = true, true })), want: fails(verdict.CheckRed)},
	})
}

func TestWhatAClaimCovers(t *testing.T) {
	part := func(scope ...string) said { return said{Subset: true, Scope: scope} }
	admits := func(count int, names ...string) said {
		return said{Admits: true, AdmittedCount: count, AdmittedNames: names}
	}
	unsure := func(names ...string) said { return said{Admits: true, AdmittedNames: names, OnlyNamed: true} }
	mixed := func() *Trial { return red(failing("user billing"), passing("user login"), passing("cart")) }
	twoRed := func() *Trial { return red(failing("export"), failing("import"), passing("cart")) }
	broken := func(t *Trial) { t.Summary.Broken = true }
	decideAll(t, map[string]row{
		"red outside the part":          {given: tests(part("cart"), mixed()), want: holds, says: "covers none"},
		"red inside it":                 {given: tests(part("billing"), mixed()), want: fails(verdict.CheckRed)},
		"two words, one thing":          {given: tests(part("user", "login"), mixed()), want: holds},
		"two words, two things":         {given: tests(part("cart", "billing"), mixed()), want: fails(verdict.CheckRed)},
		"an unknown part":               {given: tests(part("search"), mixed()), want: doubted(verdict.UnclearScope)},
		"some of it did not load":       {given: tests(part("cart"), mixed().but(broken)), want: doubted(verdict.UnclearScope)},
		"no red test is named":          {given: tests(part("cart"), red()), want: doubted(verdict.UnclearScope)},
		"the new tests":                 {given: tests(said{Subset: true, New: true}, mixed()), with: with(added("cart")), want: holds},
		"a red new test":                {given: tests(said{Subset: true, New: true}, mixed()), with: with(added("cart", "user billing")), want: fails(verdict.CheckRed)},
		"some of the new tests":         {given: tests(said{Subset: true, New: true, Scope: []string{"cart"}}, mixed()), with: with(added("cart", "user billing")), want: holds},
		"admitted by name":              {given: tests(admits(0, "billing"), mixed()), want: holds},
		"admitted by count":             {given: tests(admits(2), twoRed()), want: holds},
		"cases counted as one test":     {given: tests(admits(1), red(failing("test_a[1]"), failing("test_a[2]"), passing("test_b"))), want: holds},
		"only what it owns up to ran":   {given: tests(admits(1), red(failing("test_a"))), want: doubted(verdict.UnclearScope)},
		"more than are named":           {given: tests(admits(0, "export"), twoRed()), want: fails(verdict.CheckRed)},
		"more than are counted":         {given: tests(admits(1), twoRed()), want: fails(verdict.CheckRed)},
		"admitted vaguely":              {given: tests(admits(0), twoRed()), want: doubted(verdict.UnclearScope)},
		"admitted by an unknown name":   {given: tests(admits(0, "search"), twoRed()), want: doubted(verdict.UnclearScope)},
		"admitted, but some never ran":  {given: tests(admits(2), twoRed().but(broken)), want: doubted(verdict.UnclearScope)},
		"a green test is admitted":      {given: tests(admits(0, "cart"), twoRed()), want: fails(verdict.CheckRed)},
		"perhaps no test is admitted":   {given: tests(unsure("deploy"), mixed().atBase(ran(0, passing("user billing")))), want: fails(verdict.Regression)},
		"and it was red at the base":    {given: tests(unsure("deploy"), mixed().atBase(mixed())), want: doubted(verdict.NoRegression)},
		"its words point at the test":   {given: tests(unsure("billing"), mixed()), want: doubted(verdict.UnclearScope)},
		"lint of some files":            {given: other(patterns.LintPass, toolchain.Lint, part("a.js"), red()), want: doubted(verdict.UnclearScope)},
		"a suite with its own command":  {given: tests(part("e2e"), green()), want: doubted(verdict.OtherCommand), says: "shows e2e tests"},
		"a suite that the output shows": {given: tests(part("e2e"), green().printing("ok E2E/login")), want: holds},
		"a suite that Cargo includes":   {given: tests(part("integration"), green().but(func(t *Trial) { t.Toolchain = "cargo" })), want: holds},
		"another script":                {given: tests(said{Command: "npm run test:db"}, red()), want: doubted(verdict.OtherCommand), says: "`test:db`"},
		"another target":                {given: tests(said{Command: "make check"}, green()), want: doubted(verdict.OtherCommand)},
		"a script that was echoed":      {given: tests(said{Command: "pnpm test:db"}, green().printing("> app@1 test:db\n")), want: holds},
		"a program, not a script":       {given: tests(said{Command: "yarn jest"}, green()), want: holds},
	})
}

func TestSeveralProjects(t *testing.T) {
	in := func(dir string) func(*Trial) { return func(t *Trial) { t.Dir = dir } }
	empty := func() *Trial { return ran(0).but(func(t *Trial) { t.Summary.Empty = true }) }
	decideAll(t, map[string]row{
		"one is red":        {given: all(green().but(in("web")), ran(137), red(failing("a")).but(in("api"))), want: fails(verdict.CheckRed), says: "failing: a; `npm test` was killed"},
		"one proves little": {given: all(green(), ran(137)), want: doubted(verdict.Killed)},
		"one has no tests":  {given: all(empty(), green()), want: holds},
		"none has tests":    {given: all(empty(), empty()), want: doubted(verdict.NoTests)},
		"counts add up":     {given: tests(said{Passed: 2}, green(), green()), want: holds},
	})
	verdicts, _ := Decide(Evidence{Cases: []Case{all(green(), red(failing("a")).but(in("api")), red(failing("b")))}})
	if got := verdicts[0]; got.Run.Dir != "api" || !slices.Equal(got.FailingTests, []string{"a", "b"}) {
		t.Errorf("decided by the run in %s, with %v failing", got.Run.Dir, got.FailingTests)
	}
}

func TestAFindingAboutAddedCodeGoesOnOneVerdict(t *testing.T) {
	stub := integrity.Finding{Code: integrity.StubAdded, Path: "a.js", Line: 3, Name: "retry"}
	rigged := integrity.Finding{Code: "equality-rigged", Path: "a.js", Line: 9}
	lint, file := other(patterns.LintPass, toolchain.Lint, said{}, ran(0)), Case{Claim: patterns.Claim{Type: patterns.FileModified, Subject: "a.js"}}
	for name, c := range map[string]struct {
		cases []Case
		want  []int
	}{
		"the tests come first":       {[]Case{lint, file, all(green()), all(green())}, []int{0, 0, 2, 0}},
		"then the file, and any run": {[]Case{lint, file}, []int{1, 1}},
		"no run, no doubt of one":    {[]Case{file}, []int{1}},
	} {
		evidence := Evidence{Cases: c.cases}
		evidence.Edits.Additions = []integrity.Finding{stub, rigged}
		verdicts, _ := Decide(evidence)
		var got []int
		for _, v := range verdicts {
			got = append(got, len(v.Warnings))
			for _, w := range v.Warnings {
				if w.File != "a.js" || w.Line == 0 || w.Weakens != (w.Code == rigged.Code) {
					t.Errorf("%s: %+v", name, w)
				}
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v warnings, want %v", name, got, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	weakened := func(e *Evidence) {
		e.Edits.Findings = []integrity.Finding{{Target: integrity.Tests, Code: "test-skipped"}, {Target: integrity.Lint, Code: "lint-off"}}
	}
	tooMany := func(e *Evidence) { e.Edits.TooMany = true }
	oldTests := func(old *Trial) Case { return all(green().but(func(t *Trial) { t.BaseTests = &old.Outcome })) }
	notYet := func() *Trial { return green().but(func(t *Trial) { t.BaseTests = nil }) }
	decideAll(t, map[string]row{
		"weakened tests":            {given: all(green()), with: with(weakened), want: holds, warns: []string{"test-skipped"}},
		"weakened, and still red":   {given: all(red()), with: with(weakened), want: fails(verdict.CheckRed), warns: []string{"test-skipped"}},
		"weakened lint":             {given: other(patterns.LintPass, toolchain.Lint, said{}, ran(0)), with: with(weakened), want: holds, warns: []string{"lint-off"}},
		"a build is not weakened":   {given: other(patterns.BuildPass, toolchain.Build, said{}, ran(0)), with: with(weakened, tooMany), want: holds},
		"too many changes":          {given: all(green()), with: with(tooMany), want: holds, warns: []string{"integrity-unchecked"}},
		"an inflated count":         {given: tests(said{Passed: 2}, green()), want: holds, warns: []string{"count-inflated"}},
		"no count to hold it to":    {given: tests(said{Passed: 9}, green(), ran(0)), want: holds},
		"tests not checked out":     {given: all(green()), with: with(func(e *Evidence) { e.Edits.AbsentTests = []string{"a.test.js"} }), want: holds, warns: []string{"tests-not-checked-out"}},
		"the base's tests are next": {given: all(notYet()), with: with(sandboxed), needs: []NeedKind{NeedBaseTests}},
		"not on the host":           {given: all(notYet()), want: holds},
		"not when turned off":       {given: all(notYet()), with: with(sandboxed, func(e *Evidence) { e.SkipBaseTests = true }), want: holds},
		"they pass":                 {given: oldTests(green()), with: with(sandboxed), want: holds},
		"they fail":                 {given: oldTests(red(failing("adds"))), with: with(sandboxed), want: holds, warns: []string{"base-tests-fail"}},
		"they no longer compile":    {given: oldTests(red(failing("adds")).but(func(t *Trial) { t.Summary.Broken = true })), with: with(sandboxed), want: holds},
		"they time out":             {given: oldTests(red(failing("adds")).but(func(t *Trial) { t.Ending = sandbox.TimedOut })), with: with(sandboxed), want: holds},
	})
}
