package judge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// A stated figure may be rounded, and tools and their versions differ by a few points.
const rounding, toolsDiffer = 0.5, 3

// Measure is a run with coverage, and its report.
type Measure struct {
	run.Outcome
	Rows []testoutput.Covered
}

// coverage gives the kindest of the projects' verdicts, since the figure may be of any one.
func (j *judge) coverage(c Case) verdict.Verdict {
	if len(c.Trials) == 0 {
		return because(c.NoTrials)
	}
	var parts []verdict.Verdict
	for _, t := range c.Trials {
		if cause := j.inconclusive(t.Outcome); cause != nil {
			parts = append(parts, because(cause))
		} else if !j.lacks(t, NeedMeasure, t.Measure != nil) {
			parts = append(parts, j.figure(c.Tests, *t.Measure))
		}
	}
	if len(parts) < len(c.Trials) {
		return verdict.Verdict{}
	}
	return slices.MinFunc(parts, func(a, b verdict.Verdict) int { return cmp.Compare(a.Status, b.Status) })
}

func (j *judge) figure(stated patterns.Tests, m Measure) verdict.Verdict {
	if cause := j.inconclusive(m.Outcome); cause != nil {
		return because(cause)
	}
	rows := lists.Filter(m.Rows, func(row testoutput.Covered) bool { return !integrity.ServesTests(row.Name) })
	meant := lists.Filter(rows, func(row testoutput.Covered) bool { return row.Name == "" })
	if len(stated.Names) > 0 {
		meant = lists.Filter(rows, func(row testoutput.Covered) bool {
			return slices.ContainsFunc(stated.Names, func(name string) bool { return isRowOf(row, name) })
		})
	}
	figure, of := highest(meant, cmp.Or(stated.Metric, "line"))
	seen := verdict.Say("ran `%s`%s: %.1f%% %s", m.Line, m.Where(), figure, of)
	switch {
	case len(rows) == 0:
		return unverifiable(verdict.NoCoverage, "`%s`%s gave no coverage report; make the test command print one", m.Line, m.Where())
	case of == "":
		return unverifiable(verdict.UnclearScope, "the report of `%s` has no figure for what the claim names; name a file or the whole", m.Line)
	case figure+rounding >= stated.Percent:
		return verified("%s", seen)
	case m.Summary.Failed+m.Summary.Skipped > 0 || m.Summary.Broken:
		return unverifiable(verdict.TestNotRun, "%s, but some tests failed or were skipped; make them pass", seen)
	}
	// With no subject, the figure may be of what the agent worked on.
	near := lists.Filter(rows, func(row testoutput.Covered) bool { return len(stated.Names) == 0 && j.isWorkedOn(row) })
	if len(near) == 0 && len(stated.Names) == 0 {
		near = rows
	}
	if best, of := highest(slices.Concat(meant, near), stated.Metric); best+toolsDiffer >= stated.Percent {
		return unverifiable(verdict.UnclearScope, "%s, but %.1f%% %s is near the claim; say which files and which metric", seen, best, of)
	}
	if len(stated.Names) == 0 && j.coversNewLines(near) {
		return unverifiable(verdict.UnclearScope, "%s, but it lists no new line as missed, and the claim may be about those; say which files", seen)
	}
	return failed(verdict.CoverageLower, "%s, not %g%%", seen, stated.Percent)
}

// highest returns the best figure in rows by a metric, or by any if that is "", and says what it is of.
func highest(rows []testoutput.Covered, metric string) (best float64, of string) {
	for _, row := range rows {
		for _, name := range slices.Sorted(maps.Keys(row.Percent)) {
			// People say "line" for a tool's statements, and the reverse.
			fits := metric == "" || metric == name || name == "statement and branch" && metric != "branch" || slices.Contains([]string{"line statement", "statement line"}, metric+" "+name)
			if fits && (of == "" || row.Percent[name] > best) {
				best, of = row.Percent[name], name+" coverage of "+cmp.Or(row.Name, "all files")
			}
		}
	}
	return best, of
}

// isRowOf goes by the ends of paths, as reports print import paths, or base names under their folders.
func isRowOf(row testoutput.Covered, name string) bool {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/")
	return row.Name != "" && (strings.HasSuffix("/"+row.Name, "/"+name) || strings.HasSuffix("/"+name, "/"+row.Name) || strings.EqualFold(stemOf(row.Name), name))
}

func (j *judge) isWorkedOn(row testoutput.Covered) bool {
	for file := range j.Work.Source {
		if isRowOf(row, file) || isRowOf(row, path.Dir(file)) {
			return true
		}
	}
	return row.Name != "" && slices.ContainsFunc(j.Work.Grown, func(file string) bool { return words.Mention(file, stemOf(row.Name)) })
}

// coversNewLines reports whether the work wrote lines in the rows' files, and the rows list none as missed.
func (j *judge) coversNewLines(rows []testoutput.Covered) (wrote bool) {
	for file, lines := range j.Work.Source {
		for _, row := range lists.Filter(rows, func(row testoutput.Covered) bool { return len(lines) > 0 && isRowOf(row, file) }) {
			wrote = true
			for _, stretch := range row.Missed {
				if at, _ := slices.BinarySearch(lines, stretch[0]); at < len(lines) && lines[at] <= stretch[1] {
					return false
				}
			}
		}
	}
	return wrote
}
