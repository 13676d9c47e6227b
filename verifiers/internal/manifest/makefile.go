package manifest

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Limits that keep a small file from growing into a huge one.
const (
	maxExpansion   = 64 << 10
	maxRuleTargets = 256
)

// Makefile is what can be read of a Makefile without running make. Both sides of a conditional are read.
type Makefile struct {
	// Rules is keyed by target, special ones such as .PHONY included.
	Rules map[string]Rule
	// Assignments are in the file's order, with their values as written.
	Assignments []Assignment

	values map[string]string
}

// Rule is all that a Makefile says of one target.
type Rule struct {
	// Needs has the prerequisites with their variables expanded, and WrittenNeeds without.
	Needs, WrittenNeeds []string
	// Recipe has the lines as written. Makefile.Shell gives what a shell would get.
	Recipe []string
}

// Assignment is a line that sets a variable.
type Assignment struct{ Name, Value string }

var (
	makeReference  = words.Pattern(`\$[({][\w.-]+[)}]`)
	makeExpression = words.Pattern(`\$[({][^)}]*[)}]`)
	makeAssignment = words.Pattern(`^(?:export |override )?\s*([\w.-]+)\s*[:?!+]*=(.*)`)
)

// ReadMakefile reads text, and then the files that it includes. include returns the text of
// the files that a name or glob matches. It is asked once for each, and may be nil.
func ReadMakefile(text string, include func(pattern string) string) Makefile {
	m := Makefile{Rules: map[string]Rule{}, values: map[string]string{"MAKE": "make", "CC": "cc", "CXX": "c++"}}
	asked := map[string]bool{}
	for queue := []string{text}; len(queue) > 0; queue = queue[1:] {
		for _, pattern := range m.read(queue[0]) {
			if include != nil && !asked[pattern] {
				asked[pattern] = true
				queue = append(queue, include(pattern))
			}
		}
	}
	return m
}

// read adds one file's rules and variables, and returns what it includes.
func (m *Makefile) read(text string) (includes []string) {
	var targets []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if recipe, indented := strings.CutPrefix(line, "\t"); indented {
			m.add(targets, "", "", recipe)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		if match := makeAssignment().FindStringSubmatch(line); match != nil {
			name, value := match[1], strings.TrimSpace(match[2])
			m.Assignments, m.values[name] = append(m.Assignments, Assignment{name, value}), m.expand(value)
			continue
		}
		line, recipe, _ := strings.Cut(line, ";")
		_, written, _ := strings.Cut(line, ":")
		// "test: CI = 1" sets a variable for a target, but "test: $(DIRS:%=test-%)" is a rule.
		assigns := strings.Contains(makeExpression().ReplaceAllString(written, ""), "=")
		line = m.expand(line)
		if fields := strings.Fields(line); len(fields) > 1 && strings.TrimLeft(fields[0], "-s") == "include" {
			includes = append(includes, fields[1:]...)
		} else if left, needs, isRule := strings.Cut(line, ":"); isRule && !assigns {
			targets = strings.Fields(left)
			m.add(targets, strings.TrimPrefix(needs, ":"), strings.TrimPrefix(written, ":"), recipe)
		}
	}
	return includes
}

func (m *Makefile) add(targets []string, needs, written, recipe string) {
	for _, target := range targets[:min(len(targets), maxRuleTargets)] {
		rule := m.Rules[target]
		rule.Needs, rule.WrittenNeeds = append(rule.Needs, strings.Fields(needs)...), append(rule.WrittenNeeds, strings.Fields(written)...)
		if strings.TrimSpace(recipe) != "" {
			rule.Recipe = append(rule.Recipe, recipe)
		}
		m.Rules[target] = rule
	}
}

// Shell turns a line of a recipe into shell. A variable has the last value that
// was assigned to it, or none; make's functions stay as they are written.
func (m *Makefile) Shell(line string) string {
	return strings.ReplaceAll(strings.TrimLeft(m.expand(line), "@-+ \t"), "$$", "$")
}

func (m *Makefile) expand(text string) string {
	room := maxExpansion
	return makeReference().ReplaceAllStringFunc(text, func(use string) string {
		value := m.values[use[2:len(use)-1]]
		if room -= len(value); room < 0 {
			return ""
		}
		return value
	})
}
