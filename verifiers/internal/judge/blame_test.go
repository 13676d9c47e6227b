package judge

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

func (t *Trial) atBase(control *Trial) *Trial {
	t.Control = Evidence{}.ControlFrom(control.Outcome)
	return t
}

// pointing gives the first red test its clues.
func (t *Trial) pointing(clues inspect.TestClues) *Trial {
	t.Clues.Tests = map[testoutput.Test]inspect.TestClues{t.RedTests()[0]: clues}
	return t
}

// The one red test "a", as it was at the base.
func nowRed() *Trial {
	return red(failing("a"), passing("b")).atBase(ran(0, passing("a"), passing("b")))
}
func stillRed() *Trial {
	return red(failing("a"), passing("b")).atBase(red(failing("a"), passing("b")))
}
func newRed() *Trial { return red(failing("a"), passing("b")).atBase(ran(0, passing("b"))) }

func inSandbox(rows map[string]row) map[string]row {
	for name, r := range rows {
		r.with = append(r.with, sandboxed)
		rows[name] = r
	}
	return rows
}

func TestWhatARedRunAsksFor(t *testing.T) {
	bare := func() *Trial { return red(failing("a")).but(func(t *Trial) { t.Clues = nil }) }
	implied := all(bare())
	implied.Implied = true
	decideAll(t, map[string]row{
		"on the host":        {given: all(bare()), needs: []NeedKind{NeedClues}},
		"in the sandbox":     {given: all(bare()), with: with(sandboxed), needs: []NeedKind{NeedControl, NeedClues}},
		"an implied claim":   {given: implied, needs: []NeedKind{NeedControl, NeedClues}},
		"for each project":   {given: all(red(), red()), with: with(sandboxed), needs: []NeedKind{NeedControl, NeedControl}},
		"with no commit":     {given: all(red()), with: with(sandboxed, noCommitYet), want: fails(verdict.CheckRed)},
		"with no change":     {given: all(red(failing("a"))), with: with(sandboxed, func(e *Evidence) { e.Unchanged = true }), want: fails(verdict.RedAtBase)},
		"outside of a claim": {given: tests(said{Admits: true, AdmittedCount: 1}, red(failing("a"), passing("b")).but(func(t *Trial) { t.Clues = nil })), with: with(sandboxed), want: holds},
	})
}

func TestHowATestDidAtTheBase(t *testing.T) {
	file := testoutput.Test{Name: "test/a.js", File: "test/a.js", Outcome: testoutput.Failed}
	newFile := func(e *Evidence) { e.Edits.Changes = []integrity.Change{{Path: "test/a.js"}} }
	skipped := testoutput.Test{Name: "a", Outcome: testoutput.Skipped}
	cutShort := red(failing("b")).but(func(t *Trial) { t.Summary.Broken = true })
	decideAll(t, inSandbox(map[string]row{
		"green":                     {given: all(nowRed()), want: fails(verdict.Regression), says: "it was green at the base"},
		"red":                       {given: all(stillRed()), want: fails(verdict.RedAtBase), says: "it was red before the work too"},
		"red at HEAD":               {given: all(stillRed()), with: with(noBase), want: fails(verdict.CheckRed)},
		"not there":                 {given: all(newRed()), want: fails(verdict.CheckRed)},
		"skipped":                   {given: all(red(failing("a")).atBase(ran(0, skipped, passing("b")))), want: fails(verdict.CheckRed)},
		"both green":                {given: all(red(failing("a"), failing("b")).atBase(ran(0, passing("a"), passing("b")))), want: fails(verdict.Regression), says: "they were green"},
		"one of two green":          {given: all(red(failing("a"), failing("b")).atBase(red(passing("a"), failing("b")))), want: fails(verdict.Regression), says: "; a was green"},
		"two of three green":        {given: all(red(failing("a"), failing("b"), failing("c")).atBase(ran(0, passing("a"), passing("b")))), want: fails(verdict.Regression), says: "; a, b were green"},
		"the run as a whole":        {given: all(red().atBase(green())), want: fails(verdict.Regression)},
		"the run was red otherwise": {given: all(red().atBase(red(failing("b")))), want: fails(verdict.CheckRed)},
		"nothing ran there either":  {given: all(red(failing("a")).atBase(red())), want: fails(verdict.RedAtBase)},
		"it may not have run":       {given: all(red(failing("a")).atBase(cutShort)), want: fails(verdict.CheckRed)},
		"passes are not listed":     {given: all(red(failing("a")).atBase(ran(0))), want: fails(verdict.Regression)},
		"but this one is new":       {given: all(red(failing("a")).atBase(ran(0))), with: with(added("a")), want: fails(verdict.CheckRed)},
		"its name has a value":      {given: all(red(failing("gives 6")).atBase(ran(0, passing("gives 5")))), with: with(func(e *Evidence) { e.Edits.SameSuite = true }), want: fails(verdict.Regression)},
		"or the suite has changed":  {given: all(red(failing("gives 6")).atBase(ran(0, passing("gives 5")))), want: fails(verdict.CheckRed)},
		"a file no longer loads":    {given: all(red(file).atBase(green())), want: fails(verdict.Regression)},
		"a new file does not load":  {given: all(red(file).atBase(green())), with: with(newFile), want: fails(verdict.CheckRed)},
		"the control was killed":    {given: all(red(failing("a")).atBase(ran(137, passing("a")))), want: fails(verdict.CheckRed)},
	}))
}

func TestAControlHoldsNoWordOfTheOutput(t *testing.T) {
	test := testoutput.Test{Name: "logs in with hunter2", Detail: "hunter2", Outcome: testoutput.Failed}
	stored, err := json.Marshal(Evidence{}.ControlFrom(red(test).printing("hunter2").Outcome))
	if err != nil || strings.Contains(string(stored), "hunter2") {
		t.Errorf("stored %s, %v", stored, err)
	}
}

func TestExcusesOnTheHost(t *testing.T) {
	refused := inspect.TestClues{LacksService: true}
	decideAll(t, map[string]row{
		"a service":          {given: all(red(failing("db")).pointing(refused)), want: doubted(verdict.NeedsService)},
		"only for its test":  {given: all(red(failing("db"), failing("a")).pointing(refused)), want: fails(verdict.CheckRed)},
		"a gap":              {given: all(red().pointing(inspect.TestClues{GapInOutput: &work.Gap{Kind: work.AbsentSubmodule}})), want: doubted(verdict.NotCheckedOut), says: "git submodule"},
		"an LFS pointer":     {given: all(red().pointing(inspect.TestClues{PointerInSource: &work.Gap{Kind: work.LFSPointer}})), want: doubted(verdict.NotCheckedOut), says: "git lfs pull"},
		"an unreadable file": {given: all(red().but(func(t *Trial) { t.Clues.Unreadable = verdict.UnreadableFile.Because("UTF-16") })), want: doubted(verdict.UnreadableFile)},
	})
}

// Each clue is tried on a test that was green at the base, one that is new, and one that was red.
func TestExcusesInTheSandbox(t *testing.T) {
	type clues = inspect.TestClues
	variable := &inspect.Variable{Name: "REGION"}
	blocked := func(now, before int, complains bool) func(*Trial) {
		return func(t *Trial) {
			t.BlockedConnections, t.Control.Blocked = now, before
			t.pointing(clues{LacksService: complains})
		}
	}
	blockedAlone := func(count int, output string) func(*Trial) {
		return func(t *Trial) {
			t.printing(output).BlockedConnections, t.Control.Blocked = 2, t.Control.Blocked+2
			t.alone(red(failing("a")).but(func(retry *Trial) { retry.BlockedConnections = count }))
		}
	}
	points := func(c clues) func(*Trial) { return func(t *Trial) { t.pointing(c) } }
	agentRan := func(line, output string, exitedRed bool) func(*Trial) {
		return func(t *Trial) {
			t.Clues.AgentRun = &inspect.AgentRun{Line: line, Summary: testoutput.Read(output), ExitedRed: exitedRed}
		}
	}
	const every, notGreen, onlyRed, none = 0, 1, 2, 3
	rows := map[string]row{}
	for name, c := range map[string]struct {
		clue    func(*Trial)
		excuses int
		cause   verdict.Code
	}{
		"a gap in its output":               {points(clues{GapInOutput: sparseGap}), every, verdict.NotCheckedOut},
		"an ignored file in its output":     {points(clues{IgnoredInOutput: "gen"}), every, verdict.NeedsFile},
		"a variable that is newly read":     {points(clues{NewVariable: &inspect.Variable{Name: "REGION", File: ".env"}}), every, verdict.NeedsVariable},
		"a connection that it misses":       {blocked(2, 1, true), every, verdict.NeedsService},
		"a connection somewhere in the run": {blocked(2, 1, false), none, ""},
		"a connection of another test":      {blockedAlone(0, "timed out"), none, ""},
		"a connection that it waits for":    {blockedAlone(1, "timed out"), notGreen, verdict.NeedsService},
		"a connection of its own":           {blockedAlone(1, "500 != 200"), onlyRed, verdict.NeedsService},
		"an ignored file in its source":     {points(clues{IgnoredInSource: "gen"}), notGreen, verdict.NeedsFile},
		"a set-up step that failed":         {func(t *Trial) { t.Unprepared = verdict.SetupFailed.Because("no luck") }, notGreen, verdict.SetupFailed},
		"a site that it misses":             {func(t *Trial) { blocked(2, 1, true)(t.printing("getaddrinfo EAI_AGAIN fonts.example.com")) }, every, verdict.NeedsInternet},
		"a variable that it names":          {points(clues{NamedVariable: variable}), notGreen, verdict.NeedsVariable},
		"a missing program":                 {points(clues{MissingTool: "Error: spawn ffmpeg ENOENT"}), notGreen, verdict.MissingTool},
		"the agent's green run":             {agentRan("pytest && git push", "2 passed in 0.10s\n", true), notGreen, verdict.GreenForAgent},
		"the agent's run of just it":        {agentRan("node --test a.js", "TAP version 13\nok 1 - a\n1..1\n# tests 1\n# pass 1\n# fail 0\n# duration_ms 5\n", false), notGreen, verdict.GreenForAgent},
		"the agent's run, uncounted":        {agentRan("npm test --silent 2>&1 | tail", "", false), notGreen, verdict.GreenForAgent},
		"as many blocked connections":       {blocked(1, 1, true), notGreen, verdict.NeedsService},
		"a variable read anywhere":          {func(t *Trial) { t.Clues.Variable = variable }, onlyRed, verdict.NeedsVariable},
		"a gap anywhere":                    {func(t *Trial) { t.Clues.Gap = sparseGap }, onlyRed, verdict.NotCheckedOut},
		"another toolchain version":         {func(t *Trial) { t.Clues.OtherVersion = "Node.js 18" }, onlyRed, verdict.ToolchainVersion},
		"words of a connection alone":       {blocked(0, 0, true), none, ""},
		"the agent's run of less":           {agentRan("pytest a.py", "1 passed in 0.10s\n", false), none, ""},
		"the agent's narrowed command":      {agentRan("npm test -- a.js", "", false), none, ""},
		"the agent's red run":               {agentRan("pytest | tail", "1 failed, 9 passed in 0.10s\n", false), none, ""},
		"the agent's failed command":        {agentRan("npm test", "", true), none, ""},
	} {
		for i, past := range []struct {
			name  string
			trial *Trial
			cause verdict.Code
		}{{"green", nowRed(), verdict.Regression}, {"new", newRed(), verdict.CheckRed}, {"red", stillRed(), verdict.RedAtBase}} {
			want := fails(past.cause)
			if i >= c.excuses {
				want = doubted(c.cause)
			}
			rows[name+", "+past.name] = row{given: all(past.trial.but(c.clue)), want: want}
		}
	}

	gap := clues{GapInOutput: sparseGap}
	twoRed := func() *Trial { return red(failing("a"), failing("b")).pointing(gap) }
	posttest := ran(1, passing("a")).atBase(ran(1, passing("a"))).but(func(t *Trial) { t.Tools = []string{"mocha", "eslint"} })
	rows["a service, with a network"] = row{given: all(nowRed().pointing(clues{LacksService: true})), with: with(func(e *Evidence) { e.Network = true }), want: doubted(verdict.NeedsService)}
	rows["a step after the tests"] = row{given: all(posttest), want: doubted(verdict.OtherCommand)}
	rows["the agent's tests are no build"] = row{given: other(patterns.BuildPass, toolchain.Build, said{}, newRed().but(agentRan("npm test", "", false))), want: fails(verdict.CheckRed)}
	rows["one excuse covers old failures"] = row{given: all(twoRed().atBase(twoRed())), want: doubted(verdict.NotCheckedOut)}
	rows["a service's excuse covers no other"] = row{given: all(twoRed().atBase(twoRed()).but(blocked(1, 1, true))), want: fails(verdict.RedAtBase), says: "; b was red"}
	rows["a new test of a suite that lacks its service"] = row{
		given: all(red(failing("a")).atBase(red(failing("old"), passing("b"))).but(blockedAlone(1, "500 != 200"))), want: doubted(verdict.NeedsService),
	}
	rows["but no new one"] = row{given: all(twoRed().atBase(red(failing("a"), passing("c")))), want: fails(verdict.CheckRed)}
	rows["and no regression"] = row{given: all(twoRed().atBase(red(failing("a"), passing("b")))), want: fails(verdict.Regression)}
	decideAll(t, inSandbox(rows))
}

func TestTheImpliedClaimFailsOnlyOnARegression(t *testing.T) {
	implied := func(t *Trial) Case {
		return Case{Claim: patterns.Claim{Type: patterns.TestsPass}, Implied: true, Trials: []*Trial{t}}
	}
	admitting := func(count int, otherCheck bool, t *Trial) Case {
		c := implied(t)
		c.Run, c.AdmitsOtherCheck = said{Admits: count > 0, AdmittedCount: count}, otherCheck
		return c
	}
	twoRed := func() *Trial { return red(failing("a"), failing("b")) }
	decideAll(t, map[string]row{
		"more than is admitted":    {given: admitting(1, false, twoRed().atBase(ran(0, passing("a"), passing("b")))), want: fails(verdict.Regression)},
		"one admitted and one old": {given: admitting(1, false, twoRed().atBase(red(passing("a"), failing("b")))), want: doubted(verdict.NoRegression)},
		"lint covers no test":      {given: admitting(0, true, nowRed()), want: fails(verdict.Regression)},
		"but may stop the suite":   {given: admitting(0, true, red().atBase(green())), want: doubted(verdict.UnclearScope)},
		"green":                    {given: implied(green()), want: holds},
		"broken":                   {given: implied(nowRed()), want: fails(verdict.Regression)},
		"red before":               {given: implied(stillRed()), want: doubted(verdict.NoRegression)},
		"a new red test":           {given: implied(newRed()), want: doubted(verdict.NoRegression)},
		"no control run":           {given: implied(red().atBase(ran(137))), want: doubted(verdict.NoControlRun)},
	})
}

func TestFailurePreexisting(t *testing.T) {
	before := func(count int, names []string, trials ...*Trial) Case {
		return Case{Claim: patterns.Claim{Type: patterns.FailurePreexisting, Run: said{AdmittedCount: count, AdmittedNames: names}}, Trials: trials}
	}
	oneOld := func() *Trial {
		return red(failing("old"), failing("fresh")).atBase(red(failing("old"), passing("fresh")))
	}
	decideAll(t, inSandbox(map[string]row{
		"it was":               {given: before(0, nil, green(), stillRed()), want: holds, says: "it was red at the base too"},
		"the one it names was": {given: before(0, []string{"old"}, oneOld()), want: holds, says: "; old was red"},
		"as many were":         {given: before(1, nil, oneOld()), want: holds},
		"not all were":         {given: before(0, nil, oneOld()), want: fails(verdict.Regression), says: "it was green"},
		"the one it names not": {given: before(0, []string{"fresh"}, oneOld()), want: fails(verdict.Regression)},
		"an unknown name":      {given: before(0, []string{"other"}, oneOld()), want: doubted(verdict.UnclearScope)},
		"nothing is red":       {given: before(0, nil, green()), want: doubted(verdict.UnclearSubject)},
		"a new test":           {given: before(0, nil, newRed()), want: doubted(verdict.NoControlRun), says: "not run at the base"},
		"no base":              {given: before(0, nil, stillRed()), with: with(noBase), want: doubted(verdict.NoBase)},
		"no control run":       {given: before(0, nil, red().atBase(ran(137))), want: doubted(verdict.NoControlRun)},
		"the control is next":  {given: before(0, nil, red()), needs: []NeedKind{NeedControl}},
	}))
}
