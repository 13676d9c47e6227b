package judge

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// testsAdded fails only if no line that the work wrote could be a test.
func (j *judge) testsAdded(c Case) verdict.Verdict {
	added := lists.Filter(j.Work.Tests, func(test integrity.Test) bool { return test.New })
	edited := lists.Filter(j.Work.Tests, func(test integrity.Test) bool { return test.Edited && !test.New })
	v := verified("the work added %s", listed(added))
	switch {
	case c.NoTrials != nil && c.NoTrials.Code == verdict.UnclearTree:
		return because(c.NoTrials)
	case len(added) > 0:
	case len(edited) > 0:
		v = verified("the work added no test function, but changed the cases of %s", listed(edited))
	case !j.Base.InGit:
		return unverifiable(verdict.NoGit, "nuhuh cannot tell which tests are new: %s", j.Base.WithoutGit("run `git init`"))
	case len(j.Work.Grown) > 0:
		return unverifiable(verdict.UnclearSubject, "nuhuh sees no new test, but the new lines of %s may be some; read them", verdict.Few(j.Work.Grown))
	case !j.Base.Known:
		return unverifiable(verdict.NoBase, "no test is new since HEAD, but a commit may have added it; pass --base")
	default:
		return failed(verdict.NoTestAdded, "no test was added since %s", j.Base.Name())
	}

	for _, name := range c.Tests.Names {
		if !slices.ContainsFunc(slices.Concat(added, edited), func(test integrity.Test) bool {
			return words.Has(test.Suite+" "+test.Name, name) || words.Has(name, test.Name)
		}) {
			return Verdict{Verdict: v}.doubted(verdict.UnclearSubject.Because("nuhuh sees none called %s; check the name", name)).Verdict
		}
	}
	most, isOpen := 0, len(edited) > 0 || !j.Base.Known || slices.ContainsFunc(j.Work.Grown, func(file string) bool {
		_, isSource := j.Work.Source[file]
		return !isSource && !slices.ContainsFunc(added, func(test integrity.Test) bool { return test.Path == file })
	})
	for _, test := range added {
		most, isOpen = most+test.Cases, isOpen || test.Cases == 0
	}
	if !isOpen && c.Tests.Added > most {
		v = v.Warn("fewer-tests-added", "the message says that %d tests were added, but %d were", c.Tests.Added, len(added))
	}
	for _, t := range c.Trials {
		if cause := j.inconclusive(t.Outcome); cause != nil {
			return Verdict{Verdict: v}.doubted(cause).Verdict
		}
	}
	v.Warnings = append(v.Warnings, j.newTestWarnings(c.Trials).Warnings...)
	if len(c.Experiments) > 0 {
		if bite := j.failsWithoutFix(c); bite.Status == verdict.Failed {
			v = v.Warn("tests-miss-the-change", "%s", bite.Evidence)
		}
	}
	return v
}
