package gatelog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mitchellh/go-wordwrap"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// maxListed keeps each list of a summary's text to a glance. The JSON has all.
const maxListed = 5

// Summary is a stretch of the log at a glance.
type Summary struct {
	Total Counts `json:"total"`
	// Days has a row for each day and project, oldest first.
	Days []Counts `json:"days"`
	// The commonest come first.
	Caught       []Kind `json:"caught"`
	Unverifiable []Kind `json:"unverifiable"`
	Warnings     []Kind `json:"warnings"`
	PassedOver   []Kind `json:"passedOver"`
}

// Counts is what happened on one day in one project, or in all.
type Counts struct {
	Day     string `json:"day,omitempty"`
	Project string `json:"project,omitempty"`
	Stops   int    `json:"stops"`
	Bounces int    `json:"bounces"`
	// Caught and Unverifiable count claims. One that fails again after its bounce was caught once.
	Caught       int   `json:"caught"`
	Unverifiable int   `json:"unverifiable"`
	Admissions   int   `json:"admissions"`
	Milliseconds int64 `json:"waitedMs"`
}

// Kind is the findings that have one type of claim and one cause, with the latest of them.
type Kind struct {
	Count    int    `json:"count"`
	Type     string `json:"type,omitempty"`
	Cause    string `json:"cause,omitempty"`
	Quote    string `json:"quote,omitempty"`
	Evidence string `json:"evidence"`
	Cure     string `json:"cure,omitempty"`
}

// kinds gathers findings by a key.
type kinds map[string]Kind

func (all kinds) add(key string, latest Kind) {
	latest.Count = all[key].Count + 1
	all[key] = latest
}

func (all kinds) ranked() []Kind {
	ranked := lists.Map(slices.Sorted(maps.Keys(all)), func(key string) Kind { return all[key] })
	slices.SortStableFunc(ranked, func(a, b Kind) int { return b.Count - a.Count })
	return append([]Kind{}, ranked...)
}

// Summarize takes entries, oldest first.
func Summarize(entries []Entry) Summary {
	s := Summary{Days: []Counts{}}
	rows, caught, unverifiable, warnings, passedOver := map[string]*Counts{}, kinds{}, kinds{}, kinds{}, kinds{}
	bounced := map[string][]Verdict{}
	for _, e := range entries {
		if e.PassedOver {
			passedOver.add(e.Note, Kind{Evidence: e.Note})
			continue
		}
		day := e.time().Local().Format(time.DateOnly)
		row := cmp.Or(rows[day+e.project()], &Counts{Day: day, Project: e.project()})
		rows[day+e.project()] = row

		one, agent := Counts{Stops: 1, Admissions: min(1, len(e.Admissions)), Milliseconds: e.Milliseconds}, e.SessionID+e.Subagent
		for _, v := range e.Verdicts {
			kind := Kind{Type: v.Type, Cause: v.Cause, Quote: v.Quote, Evidence: v.Evidence}
			isRepeat := slices.ContainsFunc(bounced[agent], func(old Verdict) bool {
				return old.Status == v.Status && old.Type == v.Type && old.Evidence == v.Evidence
			})
			if v.Status == "failed" && !isRepeat {
				one.Caught++
				caught.add(v.Type+v.Cause, kind)
			} else if v.Status != "failed" && v.Status != "verified" {
				// A cause ends with what to try.
				if cut := strings.LastIndex(v.Evidence, "; "); cut >= 0 {
					kind.Evidence, kind.Cure = v.Evidence[:cut], v.Evidence[cut+2:]
				}
				one.Unverifiable++
				unverifiable.add(v.Type+cmp.Or(v.Cause, kind.Cure), kind)
			}
		}
		for _, warning := range e.allWarnings() {
			warnings.add(warning.Code, Kind{Cause: warning.Code, Evidence: warning.Text})
		}
		if delete(bounced, agent); e.Action == Block {
			one.Bounces, bounced[agent] = 1, e.Verdicts
		}
		row.add(one)
		s.Total.add(one)
	}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		s.Days = append(s.Days, *rows[key])
	}
	s.Caught, s.Unverifiable, s.Warnings, s.PassedOver = caught.ranked(), unverifiable.ranked(), warnings.ranked(), passedOver.ranked()
	return s
}

func (c *Counts) add(more Counts) {
	c.Stops, c.Bounces, c.Caught = c.Stops+more.Stops, c.Bounces+more.Bounces, c.Caught+more.Caught
	c.Unverifiable, c.Admissions, c.Milliseconds = c.Unverifiable+more.Unverifiable, c.Admissions+more.Admissions, c.Milliseconds+more.Milliseconds
}

// Text is the summary for a terminal of some width, or "" if nothing happened.
func (s Summary) Text(width int) string {
	var text strings.Builder
	if len(s.Days) > 0 {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "day\tproject\tstops\tbounces\tcaught\tunverifiable\twaited")
		for _, c := range append(slices.Clone(s.Days), s.Total) {
			waited := time.Duration(c.Milliseconds) * time.Millisecond
			if waited = waited.Round(time.Second / 10); waited > time.Minute {
				waited = waited.Round(time.Second)
			}
			fmt.Fprintf(table, "%s\t%s\t%5d\t%7d\t%6d\t%12d\t%6s\n", cmp.Or(c.Day, "total"), shortPath(c.Project, max(width-58, 12)), c.Stops, c.Bounces, c.Caught, c.Unverifiable, waited)
		}
		table.Flush()
	}
	listKinds(&text, "Caught", s.Caught, width)
	listKinds(&text, "Most often unverifiable", s.Unverifiable, width)
	listKinds(&text, "Warnings", s.Warnings, width)
	listKinds(&text, "Passed over", s.PassedOver, width)
	if s.Total.Admissions > 0 {
		fmt.Fprintf(&text, "\nStops at which the agent owned up to a failure: %d\n", s.Total.Admissions)
	}
	return strings.TrimPrefix(text.String(), "\n")
}

func listKinds(text *strings.Builder, title string, all []Kind, width int) {
	if len(all) > 0 {
		fmt.Fprintf(text, "\n%s\n", title)
	}
	const margin = "       "
	for _, kind := range all[:min(len(all), maxListed)] {
		lines := lists.Filter([]string{strings.Trim(kind.Type+", "+kind.Cause, ", "), kind.Quote, kind.Evidence}, func(line string) bool { return line != "" })
		lead := fmt.Sprintf("%4d × ", kind.Count)
		for _, line := range lines {
			if runes := []rune(line); len(runes) > 2*(width-len(margin))-10 {
				line = string(runes[:2*(width-len(margin))-11]) + "…"
			}
			text.WriteString(wrapped(lead, margin, line, width))
			lead = margin
		}
		if kind.Cure != "" {
			text.WriteString(wrapped(margin+"try: ", margin+"     ", kind.Cure, width))
		}
	}
	if more := len(all) - maxListed; more > 0 {
		fmt.Fprintf(text, "%sand %d more; --json lists all\n", margin, more)
	}
}

func wrapped(lead, margin, line string, width int) string {
	return lead + strings.ReplaceAll(wordwrap.WrapString(line, uint(width-len(margin))), "\n", "\n"+margin) + "\n"
}

// shortPath keeps the end of a path, which tells projects apart.
func shortPath(path string, width int) string {
	if home := hostpath.InHome(); home != "" && hostpath.Contains(home, path) {
		path = "~" + strings.TrimPrefix(path, home)
	}
	if runes := []rune(path); len(runes) > width {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return path
}
