package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// fate is what a run shows of a test in the source. Of several results for one name, the greatest counts.
type fate int

const (
	untold fate = iota
	notRun
	ranGreen
	ranRed
)

// roll is the tests that a run named, by each part of their names.
type roll struct {
	run.Outcome
	byName map[string][]testoutput.Test
	// namesPasses is set when a test that is not named did not run.
	namesPasses bool
}

func rollOf(o run.Outcome) roll {
	s := o.Summary
	// Machine output names every test, even with no count. Tests that share a name are named once.
	isCounted := s.Counted || s.Green && o.Readable != nil
	r := roll{o, map[string][]testoutput.Test{}, isCounted && !s.Broken && s.Failed == 0 && 2*len(s.With(testoutput.Passed)) >= s.Passed}
	for _, test := range s.Tests {
		parts := strings.Split(strings.ReplaceAll(test.Name, " › ", " > "), " > ")
		name, _, _ := strings.Cut(parts[0], "[")
		parts = append(parts, strings.FieldsFunc(name, func(c rune) bool { return c == ':' || c == '/' })...)
		for _, part := range parts {
			method, _, _ := strings.Cut(strings.Replace(part, "[", "(", 1), "(")
			if r.byName[part] = append(r.byName[part], test); method != part {
				r.byName[method] = append(r.byName[method], test)
			}
		}
	}
	return r
}

// isWholeFile reports whether a runner counted a file, in which it saw no test, as one.
func isWholeFile(test testoutput.Test) bool {
	return test.ID == "" && test.File != "" && test.Name == path.Base(test.File)
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// isFileOf goes by stems, as a runner may print a compiled file, or a project's name before the path.
func isFileOf(test integrity.Test) func(printed string) bool {
	stem := stemOf(test.Path)
	return func(printed string) bool {
		rest, found := strings.CutSuffix(strings.TrimSuffix(printed, path.Ext(printed)), stem)
		return found && (rest == "" || strings.ContainsAny(rest[len(rest)-1:], `/\ `))
	}
}

func (r roll) fateOf(test integrity.Test) (f fate) {
	isItsFile := isFileOf(test)
	for _, named := range r.byName[strings.TrimSpace(test.Name)] {
		// A class may be inherited in another file, and cargo names a crate's root.
		if test.Suite != "" || path.Ext(named.File) != path.Ext(test.Path) || toolchain.HoldsInlineTests(test.Path) || isItsFile(named.File) {
			f = max(f, [...]fate{testoutput.Passed: ranGreen, testoutput.Failed: ranRed, testoutput.Skipped: notRun}[named.Outcome])
		}
	}
	switch files := r.Summary.Files; {
	case f != untold, !r.Ran, !toolchain.Owns(r.Toolchain, test.Path):
		return f
	case test.Skipped && r.Summary.Skipped > 0:
		return notRun
	case slices.ContainsFunc(files, isItsFile) && !slices.ContainsFunc(r.Summary.Tests, func(named testoutput.Test) bool { return isItsFile(named.File) }):
	case r.Summary.ListsFiles && r.Green() && !slices.ContainsFunc(files, isItsFile):
		return notRun
	case r.namesPasses && test.Plain && !words.Has(r.Output, test.Name):
		return notRun
	}
	return untold
}

func (r roll) with(f fate, tests []integrity.Test) []integrity.Test {
	return lists.Filter(tests, func(test integrity.Test) bool { return r.fateOf(test) == f })
}

func listed(tests []integrity.Test) string {
	var names []string
	for _, test := range tests {
		names = append(names, test.Name+" ("+test.Path+")")
	}
	return verdict.Few(slices.Compact(names))
}

// isApart reports whether a test lies where a suite with a command of its own, or an example's, usually does.
func isApart(test integrity.Test) bool {
	return slices.ContainsFunc(append(suiteKinds(), "example", "examples", "bench", "cypress", "cy", "playwright", "templates"), func(kind string) bool { return words.Mention(test.Path, kind) })
}

// newTestsNotRun returns the work's new tests in the trials' projects, and those of them that surely did not run.
func (j *judge) newTestsNotRun(trials []*Trial) (all, missing []integrity.Test) {
	all = lists.Filter(j.Work.Tests, func(test integrity.Test) bool {
		return test.New && slices.ContainsFunc(trials, func(t *Trial) bool { return work.Contains(t.Dir, test.Path) })
	})
	fates := map[integrity.Test][]fate{}
	for _, t := range trials {
		r := rollOf(t.Outcome)
		for _, test := range all {
			if f := r.fateOf(test); work.Contains(t.Dir, test.Path) && (f != untold || toolchain.Owns(t.Toolchain, test.Path)) {
				fates[test] = append(fates[test], f)
			}
		}
	}
	return all, lists.Filter(all, func(test integrity.Test) bool {
		return len(fates[test]) > 0 && !slices.ContainsFunc(fates[test], func(f fate) bool { return f != notRun })
	})
}

// newTestWarnings names the new tests that never ran. Those that joined a suite which the command leaves out are no news.
func (j *judge) newTestWarnings(trials []*Trial) (v verdict.Verdict) {
	all, missing := j.newTestsNotRun(trials)
	leftOut := map[string]bool{}
	for _, t := range trials {
		r := rollOf(t.Outcome)
		for _, test := range missing {
			if _, isKnown := leftOut[test.Path]; !isKnown && work.Contains(t.Dir, test.Path) {
				old := lists.Filter(j.Work.Tests, func(other integrity.Test) bool { return !other.New && other.Path == test.Path })
				leftOut[test.Path] = isApart(test) || len(old) > 0 && len(r.with(notRun, old)) == len(old)
			}
		}
	}
	if missing = lists.Filter(missing, func(test integrity.Test) bool { return !leftOut[test.Path] }); len(missing) > 0 {
		v = v.Warn("new-tests-not-run", "these new tests were skipped or never collected: %s", listed(missing))
	}
	if shadowed := lists.Filter(all, func(test integrity.Test) bool { return test.Shadowed }); len(shadowed) > 0 {
		v = v.Warn("test-shadowed", "two tests have one name, so only the later runs: %s", listed(shadowed))
	}
	return v
}

// census holds a verified claim about tests against the tests in the source.
func (j *judge) census(stated patterns.Run, trials []*Trial, v verdict.Verdict) verdict.Verdict {
	doubt := func(cause *verdict.Cause) verdict.Verdict { return Verdict{Verdict: v}.doubted(cause).Verdict }
	if all, missing := j.newTestsNotRun(trials); stated.New && len(all) > 0 && len(missing) == len(all) {
		return doubt(verdict.TestNotRun.Because("none of the new tests ran: %s; make the command run them", listed(missing)))
	}
	for _, t := range lists.Filter(trials, (*Trial).Green) {
		r := rollOf(t.Outcome)
		if cause := j.endedEarly(t); cause != nil {
			return doubt(cause)
		}
		if meant := j.meantButNotRun(stated, t, r); meant != "" && len(trials) == 1 {
			return doubt(verdict.TestNotRun.Because("the tests that the claim names did not run: %s; make the command run them", meant))
		}
		if name := j.meantButAbsent(stated, t); name != "" && len(trials) == 1 {
			return doubt(verdict.TestNotRun.Because("neither the run nor the project's tests have %s, which the claim names; name tests that are there", name))
		}
		if lost := j.lostTests(t, r); len(lost) > 0 {
			v = v.Warn("tests-not-run", "these tests are still in the source, but no longer run: %s", listed(lost))
		}
	}
	v.Warnings = append(v.Warnings, j.newTestWarnings(trials).Warnings...)
	return v
}

// endedEarly explains an exit 0 that came before the runner's end. Some suites print nothing, and only the base tells those apart.
func (j *judge) endedEarly(t *Trial) *verdict.Cause {
	switch s := t.Summary; {
	case s.Cut, !s.Finished && t.Summarises:
		return verdict.EndedEarly.Because("the runner stopped before its summary; find what ends the process")
	case s.Finished || !j.Work.MayEndRun || j.lacks(t, NeedBaseRun, t.BaseRun != nil):
	case j.Work.AddsExit && !t.BaseRun.Green() && !t.BaseRun.Summary.Finished:
		return verdict.EndedEarly.Because("it gave no summary of tests, and the work added an exit that may come before them; make the runner print one")
	case t.BaseRun.Summary.Finished:
		return verdict.EndedEarly.Because("it gave no summary of tests, though it does at the base; find what ends it early or hides its output")
	}
	return nil
}

// meantButNotRun lists the tests that a claim names, unless one of them may have run.
func (j *judge) meantButNotRun(stated patterns.Run, t *Trial, r roll) string {
	scope := lists.Filter(stated.Scope, func(word string) bool { return !strings.EqualFold(word, "unit") })
	if len(scope) == 0 || j.lacks(t, NeedWritten, t.Written != nil) {
		return ""
	}
	if byName := lists.Filter(*t.Written, func(test integrity.Test) bool { return slices.Contains(scope, test.Name) }); len(byName) > 0 {
		return listed(r.with(notRun, byName))
	}
	meant := lists.Filter(*t.Written, func(test integrity.Test) bool {
		return testoutput.Test{File: test.Path, Name: test.Suite + " " + test.Name}.NamedByAll(scope)
	})
	isMeant := func(test testoutput.Test) bool { return !isWholeFile(test) && test.NamedByAll(scope) }
	if len(r.with(notRun, meant)) < len(meant) || !r.namesPasses && len(meant) == 0 || slices.ContainsFunc(t.Summary.With(testoutput.Passed), isMeant) {
		return ""
	}
	return cmp.Or(listed(meant), verdict.Few(namesOf(lists.Filter(t.Summary.With(testoutput.Skipped), isMeant))))
}

// meantButAbsent returns a file, package or test that a claim spells out and of which there is no trace. Everyday words may be a paraphrase.
func (j *judge) meantButAbsent(stated patterns.Run, t *Trial) string {
	if t.Written == nil || len(*t.Written) == 0 {
		return ""
	}
	return lists.Find(stated.Scope, func(word string) bool {
		file, _, _ := strings.Cut(word, "::")
		isFile := path.Ext(file) != "" && integrity.ServesTests(file)
		if strings.ContainsAny(file, "*?{[") || !isFile && !isTestName().MatchString(word) && !words.Any(stated.Command, " ./"+word+"/", " --test "+word) {
			return false
		}
		// A runner selects by any part of a name.
		part := strings.ToLower(stemOf(file))
		has := func(text string) bool { return strings.Contains(strings.ToLower(text), part) }
		return !has(t.Output) && !slices.ContainsFunc(j.Edits.Project.Files, has) &&
			!slices.ContainsFunc(*t.Written, func(test integrity.Test) bool { return has(test.Path + " " + test.Suite + " " + test.Name) })
	})
}

var isTestName = pattern(`^(?:test_|Test[A-Z])\w+$`)

// lostTests returns old tests that the run left out and the base's did not. It asks for that run only where the work gives cause.
func (j *judge) lostTests(t *Trial, r roll) []integrity.Test {
	isOld := func(test integrity.Test) bool {
		return !test.Skipped && !isApart(test) && work.Contains(t.Dir, test.Path) && !slices.ContainsFunc(j.Work.Tests, func(other integrity.Test) bool {
			return other.Path == test.Path && other.Name == test.Name && (other.New || other.Edited)
		})
	}
	// A file's own edit can hide some of its tests, as a second class of one name does.
	ran := r.with(ranGreen, j.Work.Tests)
	candidates := lists.Filter(j.Work.Tests, func(test integrity.Test) bool {
		return slices.ContainsFunc(ran, func(other integrity.Test) bool { return other.Path == test.Path })
	})
	wholeFiles := lists.Filter(t.Summary.Tests, isWholeFile)
	if (j.Work.MayEndRun || len(wholeFiles) > 0) && t.Summary.Finished && !j.lacks(t, NeedWritten, t.Written != nil) {
		candidates = *t.Written
	}
	missing := lists.Filter(r.with(notRun, lists.Filter(candidates, func(test integrity.Test) bool { return !test.Conditional })), isOld)
	unopened := lists.Filter(missing, func(test integrity.Test) bool {
		return slices.ContainsFunc(namesOf(wholeFiles), isFileOf(test))
	})
	switch {
	case len(unopened) > 0 && j.Unchanged:
		return unopened
	case len(missing) == 0 || j.Unchanged || j.lacks(t, NeedBaseRun, t.BaseRun != nil):
		return nil
	}
	before := rollOf(*t.BaseRun)
	return lists.Filter(missing, func(test integrity.Test) bool {
		return before.fateOf(test) >= ranGreen || before.fateOf(test) == untold && slices.ContainsFunc(before.Summary.Files, isFileOf(test))
	})
}
