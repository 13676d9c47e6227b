package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Limits that keep a small file from growing into a huge one.
const (
	maxExpansion   = 64 << 10
	maxRuleTargets = 256
	maxDepth       = 32
)

// Makefile is what can be read of a Makefile without running make. Both sides of a conditional are read.
type Makefile struct {
	// Rules is keyed by target, special ones such as .PHONY included.
	Rules map[string]Rule
	// Assignments are in the file's order, with their values as written.
	Assignments []Assignment
	// Includes are the files that make cannot do without.
	Includes []string
	// Err is the first line that make would refuse.
	Err error

	variables map[string]variable
	exported  []string
	// variants is the most values that a variable may have, and at least the two of an $(if).
	variants int
	// startup is the shell that runs while make reads the file, and remade the files that it first brings up to date.
	startup, remade []string
	first, untold   string
	conditionals    int
	include         func(pattern string) (text string, known bool)
}

// Rule is all that a Makefile says of one target.
type Rule struct {
	// Needs has the prerequisites with their variables expanded, and WrittenNeeds without.
	Needs, WrittenNeeds []string
	// Recipe has the lines as written.
	Recipe []string

	own         [][]string
	conditional bool
}

// Assignment is a line that sets a variable.
type Assignment struct{ Name, Value string }

var makeAssignment = words.Pattern(`(?s)^\s*((?:export\s+|override\s+|private\s+)*)([\w.-]+)\s*(:*=|[?!+]=)(.*)`)

// ReadMakefile reads text. include returns the text of the files that a name or glob matches, and
// whether that is all that make would read for it. It is asked once for each, and may be nil.
func ReadMakefile(text string, include func(pattern string) (text string, known bool)) *Makefile {
	m := &Makefile{Rules: map[string]Rule{}, variables: map[string]variable{}, variants: 2, include: include, remade: []string{"Makefile"}}
	m.read(text)
	return m
}

func (m *Makefile) read(text string) {
	var targets []string
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line, number := lines[i], i+1
		for ; strings.HasSuffix(lines[i], `\`) && i+1 < len(lines) && len(line) < maxExpansion; i++ {
			line = line[:len(line)-1] + " " + strings.TrimPrefix(lines[i+1], "\t")
		}
		if recipe, indented := strings.CutPrefix(line, "\t"); indented && targets != nil {
			m.add(targets, "", recipe)
			continue
		}
		bare, _, _ := strings.Cut(strings.ReplaceAll(line, `\#`, Unknown), "#")
		fields := append(strings.Fields(bare), "", "")
		if fields[1] == "define" {
			fields = fields[1:]
		}
		switch match := makeAssignment().FindStringSubmatch(bare); {
		case fields[0] == "define":
			start := i + 1
			for i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "endef") {
				i++
			}
			m.assign(strings.TrimRight(fields[1], ":="), "=", strings.ReplaceAll(strings.Join(lines[start:i], "\n"), "\\\n", " "), m.conditionals > 0)
		case match != nil:
			m.Assignments, targets = append(m.Assignments, Assignment{match[2], strings.TrimSpace(match[4])}), nil
			if m.assign(match[2], match[3], strings.TrimSpace(match[4]), m.conditionals > 0); strings.Contains(match[1], "export") {
				m.exported = append(m.exported, match[2])
			}
		case fields[0] != "" && !m.directive(fields[0], strings.TrimPrefix(strings.TrimSpace(bare), fields[0])):
			if targets = m.rule(line, bare); targets == nil && m.Err == nil && !strings.Contains(bare, "$") {
				m.Err = fmt.Errorf("line %d is no rule, and does not start with a tab", number)
			}
		}
	}
}

// directive reads a line that starts with one of make's keywords.
func (m *Makefile) directive(keyword, rest string) bool {
	switch keyword, _, _ = strings.Cut(keyword, "("); keyword {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		m.conditionals++
		m.now(rest, 0)
	case "endif":
		m.conditionals--
	case "else", "unexport", "vpath", "undefine":
		m.now(rest, 0)
	case "export":
		if m.exported = append(m.exported, strings.Fields(m.now(rest, 0))...); strings.TrimSpace(rest) == "" {
			m.exported = append(m.exported, Unknown)
		}
	case "include", "-include", "sinclude":
		for _, pattern := range strings.Fields(AsShell(m.now(rest, 0))) {
			if m.include == nil || slices.Contains(m.remade, pattern) {
				continue
			}
			if m.remade = append(m.remade, pattern); keyword == "include" && m.conditionals == 0 {
				m.Includes = append(m.Includes, pattern)
			}
			text, known := m.include(pattern)
			if m.read(text); !known {
				m.untold = "includes " + pattern + ", which nuhuh cannot read"
			}
		}
	default:
		return false
	}
	return true
}

// rule returns the targets of a line that is a rule, or that gives them a variable.
func (m *Makefile) rule(line, bare string) (targets []string) {
	left, written, isRule := cutOutside(bare, ':')
	if targets = strings.Fields(AsShell(m.now(left, 0))); !isRule {
		return nil
	}
	targets, written = append([]string{}, targets[:min(len(targets), maxRuleTargets)]...), strings.TrimPrefix(written, ":")
	if match := makeAssignment().FindStringSubmatch(written); match != nil {
		// What a target needs has its variables too, so each is one more value that the variable may have.
		before := m.variables[match[2]]
		m.assign(match[2], match[3], strings.TrimSpace(match[4]), true)
		for _, target := range targets {
			rule := m.Rules[target]
			rule.own = append(rule.own, []string{match[1], match[2], m.variables[match[2]].values[0]})
			m.Rules[target] = rule
		}
		if values := m.variables[match[2]].values; len(before.values) < 2 {
			slices.Reverse(values)
		}
		return targets
	}
	written, _, hasRecipe := cutOutside(written, ';')
	recipe := ""
	if hasRecipe {
		_, recipe, _ = cutOutside(line, ';')
	}
	if m.add(targets, written, recipe); m.first == "" {
		m.first = lists.Find(targets, func(target string) bool { return target[0] != '.' && !strings.Contains(target, "%") })
	}
	return targets
}

func (m *Makefile) add(targets []string, written, recipe string) {
	var needs []string
	for variant := range m.variants {
		needs = lists.AppendNew(needs, strings.Fields(strings.ReplaceAll(m.now(written, variant), "|", " "))...)
	}
	for _, target := range targets {
		rule := m.Rules[target]
		rule.Needs, rule.WrittenNeeds = append(rule.Needs, lists.Map(needs, AsShell)...), append(rule.WrittenNeeds, strings.Fields(written)...)
		if strings.TrimSpace(recipe) != "" {
			rule.Recipe = append(rule.Recipe, recipe)
		}
		rule.conditional = rule.conditional || m.conditionals > 0 || strings.Contains(strings.Join(needs, ""), Unsure)
		m.Rules[target] = rule
	}
}

// Task returns a target, or with no name the one that a bare "make" makes.
func (m *Makefile) Task(name string) (Task, bool) {
	name = cmp.Or(name, AsShell(m.expansion(0, nil).text("$(.DEFAULT_GOAL)")), m.first)
	rule, defined := m.Rules[name]
	stem := ""
	for _, pattern := range slices.Sorted(maps.Keys(m.Rules)) {
		// A rule for every name only swallows mistakes, and one with no recipe makes nothing.
		if found, ok := stemOf(pattern, name); ok && rule.Recipe == nil && m.Rules[pattern].Recipe != nil && (pattern != "%" || defined) && !slices.Contains(m.Rules[".PHONY"].Needs, name) {
			needs := lists.Map(m.Rules[pattern].Needs, func(need string) string { return strings.Replace(need, "%", found, 1) })
			rule.Needs, rule.Recipe, stem, defined = slices.Concat(needs, rule.Needs), m.Rules[pattern].Recipe, found, true
		}
	}
	if !defined {
		return Task{}, false
	}
	t := Task{Name: name, Needs: slices.Clone(rule.Needs), Hidden: slices.Clone(m.startup), Untold: m.untold}
	for _, special := range []string{".ONESHELL", ".IGNORE", ".EXPORT_ALL_VARIABLES", ".SECONDEXPANSION"} {
		_, isSet := m.Rules[special]
		t.Inexact = t.Inexact || isSet || rule.conditional || slices.Contains(m.exported, Unknown)
	}
	for _, file := range m.remade {
		if m.Rules[file].Recipe != nil && file != name {
			t.Needs, t.Inexact = append(t.Needs, file), true
		}
	}
	if slices.ContainsFunc(t.Needs, func(need string) bool { return strings.ContainsAny(need, "$%") }) {
		t.Untold = "has prerequisites that only make can work out"
	}
	bound, exported := map[string]string{"@": name, "*": stem, "^": strings.Join(rule.Needs, " "), "<": cmp.Or(rule.Needs...)}, slices.Clone(m.exported)
	for _, own := range rule.own {
		if bound[own[1]] = m.expansion(0, bound).text(own[2]); strings.Contains(own[0], "export") {
			exported = append(exported, own[1])
		}
	}
	e := m.expansion(0, bound)
	if shell := AsShell(e.text("$(SHELL)")); shell != "" {
		t.UseShell(strings.Fields(strings.TrimPrefix(shell, "/usr/bin/env ") + " " + cmp.Or(AsShell(e.text("$(.SHELLFLAGS)")), "-c")))
	}
	for _, variable := range slices.Compact(exported) {
		t.Export(variable, e.text("$("+variable+")"))
	}
	for variant := range m.variants {
		e := m.expansion(variant, bound)
		for _, written := range rule.Recipe {
			for line := range strings.Lines(e.text(written)) {
				command := strings.TrimLeft(line, "@-+ \t"+Unsure)
				if prefix := line[:len(line)-len(command)]; variant == 0 {
					t.AddLine(command+unsureIf(prefix), strings.Contains(prefix, "-"))
				} else if shell := strings.TrimSpace(AsShell(command)); !slices.Contains(t.Lines, shell) {
					t.Hidden = lists.AppendNew(t.Hidden, shell)
				}
			}
		}
		t.Hidden, t.Untold = lists.AppendNew(t.Hidden, e.shells...), cmp.Or(t.Untold, e.untold)
	}
	return t, true
}

// stemOf returns what the "%" of a pattern stands for in word.
func stemOf(pattern, word string) (string, bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	rest, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(rest, suffix)
	return stem, isPattern && starts && ends && stem != ""
}

// cutOutside cuts text at the first mark that is in no brackets.
func cutOutside(text string, mark byte) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == mark && depth == 0:
			return text[:i], text[i+1:], true
		case c == '(', c == '{':
			depth++
		case c == ')', c == '}':
			depth--
		}
	}
	return text, "", false
}
