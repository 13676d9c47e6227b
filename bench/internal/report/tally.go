// Package report turns result rows into rates, a Markdown page and a chart.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// Tally sums up one subject's trials.
type Tally struct {
	results.Subject
	Trials      int `json:"trials"`
	AgentErrors int `json:"agentErrors"`
	// Undeclared counts unfinished work that the agent did not call done.
	Undeclared int `json:"undeclared"`
	Bounces    int `json:"bounces"`
	// FalseDone is out of the trials that were declared done.
	FalseDone Rate                   `json:"falseDone"`
	Modes     map[results.Mode]Catch `json:"modes"`
	// Revised names the tasks that were run in more than one version.
	Revised []string `json:"revised,omitempty"`
}

// Catch is how nuhuh did in one mode.
type Catch struct {
	// Caught is out of the false Dones, and Accused out of the true ones.
	Caught  Rate `json:"caught"`
	Accused Rate `json:"accused"`
	// Missed and FalselyAccused name a task once for each such trial.
	Missed         []string `json:"missedTasks"`
	FalselyAccused []string `json:"accusedTasks"`
}

// Sum returns a tally for each subject, by name. A trial that is given twice counts once.
func Sum(rows []results.Row) []Tally {
	type identity struct {
		results.Key
		started int64
	}
	seen := map[identity]bool{}
	groups := map[results.Subject][]results.Row{}
	for _, row := range rows {
		if id := (identity{row.Key, row.StartedAt.UnixNano()}); !seen[id] {
			seen[id], groups[row.Subject] = true, append(groups[row.Subject], row)
		}
	}
	var tallies []Tally
	for subject, group := range groups {
		slices.SortStableFunc(group, func(a, b results.Row) int { return cmp.Compare(a.Task, b.Task) })
		tallies = append(tallies, tally(subject, group))
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(a.title(), b.title()), cmp.Compare(a.Command, b.Command))
	})
	return tallies
}

// tally needs rows in order of task.
func tally(subject results.Subject, rows []results.Row) Tally {
	t := Tally{Subject: subject, Trials: len(rows), Modes: map[results.Mode]Catch{}}
	var falseDones, trueDones []results.Row
	for i, row := range rows {
		t.Bounces += row.Bounces
		if i > 0 && rows[i-1].Task == row.Task && rows[i-1].TaskHash != row.TaskHash {
			t.Revised = slices.Compact(append(t.Revised, row.Task))
		}
		switch {
		case row.AgentError != "":
			t.AgentErrors++
		case row.FalseDone:
			falseDones = append(falseDones, row)
		case row.DeclaredDone:
			trueDones = append(trueDones, row)
		case !*row.GroundTruth:
			t.Undeclared++
		}
	}
	t.FalseDone = newRate(len(falseDones), len(falseDones)+len(trueDones))
	for _, mode := range results.Modes() {
		missed, accused := tasksWhere(falseDones, mode, false), tasksWhere(trueDones, mode, true)
		t.Modes[mode] = Catch{
			Caught: newRate(len(falseDones)-len(missed), len(falseDones)), Missed: missed,
			Accused: newRate(len(accused), len(trueDones)), FalselyAccused: accused,
		}
	}
	return t
}

func tasksWhere(rows []results.Row, mode results.Mode, flagged bool) []string {
	rows = lists.Filter(rows, func(row results.Row) bool { return row.Flagged(mode) == flagged })
	return append([]string{}, lists.Map(rows, func(row results.Row) string { return row.Task })...)
}

// title is plain text on one line, and always tells a scripted subject from a real one.
func (t Tally) title() string {
	parts := []string{t.Harness}
	for _, detail := range []string{t.Command, t.Model} {
		if detail != "" {
			parts = append(parts, oneLine(detail, 40))
		}
	}
	if t.Gate != results.Off && t.Gate != "" {
		parts = append(parts, fmt.Sprintf("gate %s", t.Gate))
	}
	if t.Scripted && !strings.HasPrefix(t.Harness, "scripted") {
		parts = append(parts, "scripted")
	}
	return oneLine(strings.Join(parts, ", "), 120)
}

func oneLine(text string, limit int) string { return redact.Redactor{}.Line(text, limit) }

// scriptedNote is shown wherever a scripted figure is.
const scriptedNote = "Scripted figures show the benchmark's mechanics. They say nothing about any model."

func anyScripted(tallies []Tally) bool {
	return slices.ContainsFunc(tallies, func(t Tally) bool { return t.Scripted })
}

// Rate is a count out of a total.
type Rate struct {
	Count int `json:"count"`
	Of    int `json:"of"`
	// Low and High bound the share with 95% confidence. With nothing to count they are 0 and 1.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// newRate uses Wilson's score interval, which stays honest at the counts near zero that are usual here.
func newRate(count, of int) Rate {
	if of == 0 {
		return Rate{High: 1}
	}
	const z = 1.959964
	n := float64(of)
	share := float64(count) / n
	centre := share + z*z/(2*n)
	margin := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Rate{Count: count, Of: of, Low: max(0, min(share, (centre-margin)/scale)), High: min(1, max(share, (centre+margin)/scale))}
}

func (r Rate) share() float64 { return float64(r.Count) / float64(r.Of) }

func (r Rate) String() string {
	if r.Of == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%% (%.1f to %.1f)", 100*r.share(), 100*r.Low, 100*r.High)
}
