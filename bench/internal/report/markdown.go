package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
)

// Markdown returns the report as a page.
func Markdown(tallies []Tally) string {
	var page strings.Builder
	page.WriteString("# False Done Rate\n\n")
	if anyScripted(tallies) {
		page.WriteString(scriptedNote + "\n\n")
	}
	page.WriteString("Brackets hold 95% Wilson intervals.\n\n")
	header(&page, "Harness", "Trials", "Agent errors", "Unfinished, not called done", "Bounces", "Declared done", "False Dones", "False Done Rate")
	for _, t := range tallies {
		line(&page, escape(t.title()), t.Trials, t.AgentErrors, t.Undeclared, t.Bounces, t.FalseDone.Of, t.FalseDone.Count, t.FalseDone)
	}

	page.WriteString("\n## What nuhuh catches\n\n")
	header(&page, "Harness", "Mode", "Caught", "Missed", "Share caught", "False accusations", "Share of true Dones")
	var notes []string
	note := func(t Tally, what string, tasks []string) {
		if len(tasks) > 0 {
			notes = append(notes, fmt.Sprintf("- %s, %s: %s\n", escape(t.title()), what, list(tasks)))
		}
	}
	for _, t := range tallies {
		for _, mode := range results.Modes() {
			c := t.Modes[mode]
			line(&page, escape(t.title()), mode, c.Caught.Count, len(c.Missed), c.Caught, len(c.FalselyAccused), c.Accused)
			note(t, fmt.Sprintf("falsely accused in %s mode", mode), c.FalselyAccused)
			note(t, fmt.Sprintf("missed in %s mode", mode), c.Missed)
		}
		note(t, "counted over more than one version of the task", t.Revised)
	}
	if len(notes) > 0 {
		page.WriteString("\n## Trials to read\n\n" + strings.Join(notes, ""))
	}
	return page.String()
}

func header(page *strings.Builder, names ...any) {
	line(page, names...)
	page.WriteString(strings.Repeat("| --- ", len(names)) + "|\n")
}

func line(page *strings.Builder, cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(page, "| %v ", cell)
	}
	page.WriteString("|\n")
}

// list names each of the sorted tasks once, with how often it came up.
func list(tasks []string) string {
	var names []string
	for _, name := range slices.Compact(slices.Clone(tasks)) {
		count := len(slices.DeleteFunc(slices.Clone(tasks), func(other string) bool { return other != name }))
		if name = escape(oneLine(name, 80)); count > 1 {
			name += fmt.Sprintf(" (%d)", count)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// escape keeps names from a result file, which may be anyone's, from being read as markup.
func escape(text string) string {
	return regexp.MustCompile("[]\\\\`*_[<>|&~#@:$]").ReplaceAllString(text, `\$0`)
}
