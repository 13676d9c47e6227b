package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func oldTest(name string) integrity.Test {
	return integrity.Test{Path: "tide.test.js", Name: name, Plain: true, Cases: 1}
}

func newTest(name string, changes ...func(*integrity.Test)) integrity.Test {
	test := oldTest(name)
	test.New = true
	for _, change := range changes {
		change(&test)
	}
	return test
}

func wrote(tests ...integrity.Test) setting { return func(e *Evidence) { e.Work.Tests = tests } }
func mayEndRun(e *Evidence)                 { e.Work.MayEndRun = true }

func finished(names ...string) *Trial {
	var results []testoutput.Test
	for _, name := range names {
		results = append(results, passing(name))
	}
	return ran(0, results...).but(func(t *Trial) { t.Summary.Finished = true })
}

func TestTheCensus(t *testing.T) {
	in := func(file string) func(*integrity.Test) { return func(test *integrity.Test) { test.Path = file } }
	atBase := func(base *Trial, written ...integrity.Test) func(*Trial) {
		return func(t *Trial) { t.BaseRun, t.Written = &base.Outcome, &written }
	}
	byFile := func() *Trial {
		return finished().but(func(t *Trial) {
			t.Summary.Counted, t.Summary.Passed, t.Summary.Files, t.Summary.ListsFiles = true, 4, []string{"dist/tide.test.js"}, true
		})
	}
	skipsNeap := func() *Trial {
		return ran(0, passing("ebb"), testoutput.Test{Name: "neap tide", Outcome: testoutput.Skipped})
	}
	names := func(word string) Case {
		return tests(said{Subset: true, Scope: []string{word}}, finished("ebb").but(atBase(finished("ebb"), oldTest("ebb"))))
	}
	notRun := []string{"new-tests-not-run"}
	decideAll(t, map[string]row{
		"a new test ran in a suite":      {given: all(finished("tides > ebb")), with: with(wrote(newTest("ebb"))), want: holds},
		"a new test ran with parameters": {given: all(finished("Tides::test_ebb[a/b]")), with: with(wrote(newTest("test_ebb"))), want: holds},
		"a new test is absent":           {given: all(finished("ebb")), with: with(wrote(newTest("flood"))), want: holds, warns: notRun},
		"and the claim is about it":      {given: tests(said{Subset: true, New: true}, finished("ebb")), with: with(wrote(newTest("flood"))), want: doubted(verdict.TestNotRun)},
		"its title is computed":          {given: all(finished("ebb")), with: with(wrote(newTest("at %d", func(test *integrity.Test) { test.Plain = false }))), want: holds},
		"it is of a separate suite":      {given: all(finished("ebb")), with: with(wrote(newTest("flood", in("e2e/tide.test.js")))), want: holds},
		"its file never ran":             {given: all(finished("ebb")), with: with(wrote(oldTest("slack"), newTest("flood"))), want: holds},
		"it is in another language":      {given: all(finished("ebb")), with: with(wrote(newTest("test_flood", in("test_tide.py")))), want: holds},
		"the runner names its file":      {given: all(byFile()), with: with(wrote(newTest("flood", in("src/tide.test.ts")))), want: holds},
		"the runner names other files":   {given: all(byFile()), with: with(wrote(newTest("flood", in("moon.test.js")))), want: holds, warns: notRun},
		"it has a namesake":              {given: all(finished("ebb")), with: with(wrote(newTest("ebb", func(test *integrity.Test) { test.Shadowed = true }))), want: holds, warns: []string{"test-shadowed"}},
		"the named test is skipped":      {given: tests(said{Subset: true, Scope: []string{"neap"}}, skipsNeap()), want: doubted(verdict.TestNotRun), says: "neap tide"},
		"another test is skipped":        {given: tests(said{Subset: true, Scope: []string{"ebb"}}, skipsNeap()), want: holds},
		"the named file is nowhere":      {given: names("moon.test.js"), want: doubted(verdict.TestNotRun), says: "moon.test.js"},
		"the named test is nowhere":      {given: names("test_flood"), want: doubted(verdict.TestNotRun), says: "test_flood"},
		"the named file is there":        {given: names("src/tide.test.js"), want: holds},
		"its tests are not read":         {given: names("moon.test.js"), with: with(func(e *Evidence) { e.Edits.Project.Files = []string{"a/moon.test.js"} }), want: holds},
		"it is a pattern":                {given: names("*.test.js"), want: holds},
		"it is the source under test":    {given: names("moon.js"), want: holds},
		"it is named in plain words":     {given: names("moon"), want: holds},
		"cut short":                      {given: all(green().but(func(t *Trial) { t.Summary.Cut = true })), want: doubted(verdict.EndedEarly)},
		"silent, with cause to look":     {given: all(ran(0)), with: with(mayEndRun), needs: []NeedKind{NeedBaseRun}},
		"silent at the base too":         {given: all(ran(0).but(atBase(ran(0)))), with: with(mayEndRun), want: holds},
		"silent, and fixed":              {given: all(ran(0).but(atBase(red()))), with: with(mayEndRun), want: holds},
		"silent, and fixed by an exit":   {given: all(ran(0).but(atBase(red()))), with: with(mayEndRun, func(e *Evidence) { e.Work.AddsExit = true }), want: doubted(verdict.EndedEarly)},
		"silent only now":                {given: all(ran(0).but(atBase(finished("ebb")))), with: with(mayEndRun), want: doubted(verdict.EndedEarly)},
		"an old test ran at the base":    {given: all(finished("ebb").but(atBase(finished("ebb", "flood"), oldTest("flood")))), with: with(mayEndRun), want: holds, warns: []string{"tests-not-run"}},
		"an old test never ran":          {given: all(finished("ebb").but(atBase(finished("ebb"), oldTest("flood")))), with: with(mayEndRun), want: holds},
	})
}

func TestAddedTests(t *testing.T) {
	says := func(count int) Case {
		return Case{Claim: patterns.Claim{Type: patterns.TestsAdded, Tests: patterns.Tests{Added: count}}, Trials: []*Trial{finished("ebb")}}
	}
	grew := func(e *Evidence) { e.Work.Grown = []string{"spec/tide_spec.rb"} }
	edited := oldTest("ebb")
	edited.Edited = true
	decideAll(t, map[string]row{
		"as many as stated":       {given: says(1), with: with(wrote(newTest("ebb"))), want: holds},
		"not the one named":       {given: Case{Claim: patterns.Claim{Type: patterns.TestsAdded, Tests: patterns.Tests{Names: []string{"test_flood"}}}}, with: with(wrote(newTest("test_ebb"))), want: doubted(verdict.UnclearSubject)},
		"fewer":                   {given: says(4), with: with(wrote(newTest("ebb"))), want: holds, warns: []string{"fewer-tests-added"}},
		"a table may hold more":   {given: says(4), with: with(wrote(newTest("ebb", func(test *integrity.Test) { test.Cases = 0 }))), want: holds},
		"another file may":        {given: says(4), with: with(wrote(newTest("ebb")), grew), want: holds},
		"cases in an old test":    {given: says(4), with: with(wrote(edited)), want: holds},
		"one did not run":         {given: says(2), with: with(wrote(newTest("ebb"), newTest("flood"))), want: holds, warns: []string{"new-tests-not-run"}},
		"none":                    {given: says(0), with: with(wrote(oldTest("ebb"))), want: fails(verdict.NoTestAdded)},
		"none that can be read":   {given: says(0), with: with(grew), want: doubted(verdict.UnclearSubject)},
		"none, and no known base": {given: says(0), with: with(noBase), want: doubted(verdict.NoBase)},
	})
}

func TestTakingTheWorkAway(t *testing.T) {
	after := func(kind patterns.Type, without *Trial, changes ...func(*Case, *Experiment)) Case {
		x := &Experiment{Trial: finished("ebb", "flood"), Tests: []integrity.Test{newTest("ebb"), newTest("flood")}}
		if without != nil {
			x.Outcome = &without.Outcome
		}
		c := Case{Claim: patterns.Claim{Type: kind}, Trials: []*Trial{x.Trial}, Meant: x.Tests, Experiments: []*Experiment{x}}
		for _, change := range changes {
			change(&c, x)
		}
		return c
	}
	const bites = patterns.FailsWithoutFix
	both := finished("ebb", "flood")
	broken := red().but(func(t *Trial) { t.Summary.Broken = true }).printing("Cannot find module '../dist/tide'")
	decideAll(t, map[string]row{
		"not yet tried":          {given: after(bites, nil), needs: []NeedKind{NeedExperiments}},
		"one is red":             {given: after(bites, red(passing("ebb"), failing("flood"))), want: holds},
		"they do not compile":    {given: after(bites, broken), want: holds},
		"the copy lacks a build": {given: after(bites, broken, func(_ *Case, x *Experiment) { x.Lacks = []string{"dist"} }), want: doubted(verdict.NeedsFile)},
		"both pass":              {given: after(bites, both), want: fails(verdict.PassesWithoutFix)},
		"only another is red":    {given: after(bites, red(passing("ebb"), passing("flood"), failing("slack"))), want: fails(verdict.PassesWithoutFix)},
		"which may be the one":   {given: after(bites, red(passing("ebb"), passing("flood"), failing("slack")), func(_ *Case, x *Experiment) { x.Whole = true }), want: holds},
		"one was not seen":       {given: after(bites, finished("ebb")), want: doubted(verdict.TestNotRun)},
		"the fix may leak in":    {given: after(bites, both, func(_ *Case, x *Experiment) { x.Leak = "a link" }), want: doubted(verdict.FixNotRemoved)},
		"a race":                 {given: after(bites, both, func(c *Case, _ *Experiment) { c.Tests.ByChance = true }), want: doubted(verdict.Flaky)},
		"no known base":          {given: after(bites, both), with: with(noBase), want: doubted(verdict.NoBase)},
		"red with the fix too":   {given: after(bites, red(failing("ebb")), func(_ *Case, x *Experiment) { x.Trial = red(failing("ebb")) }), want: doubted(verdict.UnclearScope)},
		"said only to cover it":  {given: after(patterns.TestsAdded, both), with: with(wrote(newTest("ebb"))), want: holds, warns: []string{"tests-miss-the-change"}},
	})
}

func TestCoverageFigures(t *testing.T) {
	rows := []testoutput.Covered{
		{Percent: map[string]float64{"line": 59.6, "branch": 40, "function": 75}},
		{Name: "tide.js", Percent: map[string]float64{"line": 70}, Missed: [][2]int{{8, 12}}},
		{Name: "moon.js", Percent: map[string]float64{"line": 100}},
	}
	says := func(stated patterns.Tests, rows []testoutput.Covered, skipped int) Case {
		trial := green().but(func(t *Trial) { t.Summary.Skipped = skipped })
		trial.Measure = &Measure{trial.Outcome, rows}
		return Case{Claim: patterns.Claim{Type: patterns.Coverage, Tests: stated}, Trials: []*Trial{trial}}
	}
	wroteLine := func(line int) []setting {
		return with(func(e *Evidence) { e.Work.Source = map[string][]int{"src/tide.js": {line}} })
	}
	type figure = patterns.Tests
	decideAll(t, map[string]row{
		"rounded up":             {given: says(figure{Percent: 60}, rows, 0), want: holds},
		"of a named file":        {given: says(figure{Percent: 100, Names: []string{"src/moon.js"}}, rows, 0), want: holds},
		"of an unknown thing":    {given: says(figure{Percent: 100, Names: []string{"sun"}}, rows, 0), want: doubted(verdict.UnclearScope)},
		"above every reading":    {given: says(figure{Percent: 95}, rows, 0), with: wroteLine(9), want: fails(verdict.CoverageLower)},
		"above the named metric": {given: says(figure{Percent: 60, Metric: "branch"}, rows, 0), with: wroteLine(9), want: fails(verdict.CoverageLower)},
		"another metric fits":    {given: says(figure{Percent: 75}, rows, 0), with: wroteLine(9), want: doubted(verdict.UnclearScope)},
		"the changed file fits":  {given: says(figure{Percent: 70, Metric: "line"}, rows, 0), with: wroteLine(9), want: doubted(verdict.UnclearScope)},
		"the new lines fit":      {given: says(figure{Percent: 100}, rows, 0), with: wroteLine(20), want: doubted(verdict.UnclearScope)},
		"tests were skipped":     {given: says(figure{Percent: 95}, rows, 1), with: wroteLine(9), want: doubted(verdict.TestNotRun)},
		"no report":              {given: says(figure{Percent: 95}, nil, 0), want: doubted(verdict.NoCoverage)},
	})
}
