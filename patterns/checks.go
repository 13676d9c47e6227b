package patterns

import (
	"cmp"
	"slices"
	"strings"
)

type checkType struct {
	kind class
	Type
}

var checkTypes = [...]checkType{{cTests, TestsPass}, {cBuild, BuildPass}, {cLint, LintPass}, {cTypecheck, TypecheckPass}, {cScript, CommandPass}}

// kindOf returns the class of the check that a claim is about, or cStart.
func kindOf(t Type) class {
	switch t {
	case FailurePreexisting:
		return cTests
	case FormatPass:
		return cLint
	}
	for _, entry := range checkTypes {
		if entry.Type == t {
			return entry.kind
		}
	}
	return cStart
}

// A mention is a check as one token names it, whatever is said of it.
type mention struct {
	Claim
	at int
	// whole is set by words such as "the full suite".
	whole bool
	// age counts the sentences since.
	age int
}

func (r *report) readChecks(s *sentence) {
	earlier := r.noteMentions(s)
	r.noteNewTests(s)
	var claimed []mention
	var matches []match
	s.read(checkSection, func(at int, reading reading) {
		if at < s.own && !s.answersLead(reading.predicate) {
			return
		}
		mentions := r.mentionsAt(s, at)
		if reading.outcome != passes {
			mentions = r.antecedents(s, at, earlier)
		}
		if len(mentions) == 0 && reading.outcome == allPass {
			mentions = []mention{{Claim: Claim{Type: TestsPass}, at: at}}
			s.narrow(&mentions[0])
		}
		for _, m := range mentions {
			switch {
			case reading.mood == denied, reading.mood == asserted && s.tokens[s.own].is(cCrossed):
				r.admit(kindOf(m.Type), 0, m.Run.Scope).lasting = true
			case reading.mood == asserted:
				m.at = at
				if s.tokens[reading.predicate].is(cPass) && reading.predicate > at {
					s.narrowAfter(&m, reading.predicate)
				}
				s.noteStrictness(&m, reading.predicate)
				if m.Type == TestsPass {
					m.Run.Passed = r.passedCount(s, at, reading.match)
					if m.Run.Passed > 0 && m.Run.Passed == r.newTests && !m.whole {
						m.Run.Subset, m.Run.New = true, true
					}
				}
				if !absorb(claimed, m) {
					claimed, matches = append(claimed, m), append(matches, reading.match)
				}
			}
		}
	})
	for i, m := range claimed {
		r.narrowToCommand(&m)
		if a := r.admissions[kindOf(m.Type)]; a != nil && !a.lasting && !m.Run.Subset && m.Type != FormatPass {
			delete(r.admissions, kindOf(m.Type))
		}
		result := &s.tokens[matches[i].predicate]
		r.add(s, m.at, matches[i], m.Claim).tenseless = result.is(cPass) && result.is(cUnsure)
	}
}

// answersLead reports whether an item is only a result, as "all 12 passing" is under the heading "Tests".
func (s *sentence) answersLead(predicate int) bool {
	for at := s.own + 1; at < len(s.tokens); at++ {
		if t := &s.tokens[at]; t.classes.meets(checkClasses()) || at < predicate && t.classes.meets(setOf(cWord, cName)) {
			return false
		}
	}
	return predicate > s.own
}

// noteMentions remembers the checks that the sentence names in earnest, beside those
// of the sentence or the list before it. It returns how many of them are from before.
func (r *report) noteMentions(s *sentence) int {
	inList := s.tokens[s.own].is(cItem) && r.inList
	r.inList = s.tokens[s.own].is(cItem)
	r.mentioned = slices.DeleteFunc(r.mentioned, func(m mention) bool { return m.age > 0 && !inList || len(r.mentioned) > maxNames/2 })
	for i := range r.mentioned {
		r.mentioned[i].age = 1
		if inList {
			r.mentioned[i].age = 0
		}
	}
	earlier := len(r.mentioned)
	if s.tokens[s.own].is(cCrossed) {
		return earlier
	}
	for at := s.own; at < len(s.tokens) && len(r.mentioned) < maxNames; at++ {
		t := &s.tokens[at]
		named := t.classes.meets(setOf(cCommand, cTool, cTests, cTestFile)) || t.classes.meets(checkClasses()) && s.holds.has(cRan)
		if !named {
			continue
		}
		if mood := s.moodOf(match{predicate: at}, false); mood == asserted || mood == denied && !s.holds.has(cRan) {
			r.mentioned = append(r.mentioned, r.mentionsAt(s, at)...)
		}
	}
	return earlier
}

// mentionsAt returns the checks that one token names.
func (r *report) mentionsAt(s *sentence, at int) []mention {
	t := &s.tokens[at]
	if t.is(cTestFile) && !t.classes.meets(checkClasses()) {
		return []mention{{Claim: Claim{Type: TestsPass, Run: Run{Subset: true, Scope: []string{t.text}}}, at: at}}
	}
	if !t.classes.meets(checkClasses()) {
		return nil
	}
	commands := []command{}
	if t.is(cCommand) {
		commands = r.names.commands(t.text)
	}
	var mentions []mention
	for _, entry := range append(checkTypes[:], checkType{cFormat, FormatPass}) {
		// To the rules a formatter is a linter. Only a command line can be both.
		if !t.is(entry.kind) || entry.kind == cLint && t.is(cFormat) && !slices.ContainsFunc(commands, func(c command) bool { return c.kind == cLint }) {
			continue
		}
		m := mention{Claim: Claim{Type: entry.Type}, at: at}
		if i := slices.IndexFunc(commands, func(c command) bool { return c.kind == entry.kind }); i >= 0 {
			c := commands[i]
			m.Subject = c.script
			m.Run = Run{Tool: c.tool, Command: t.text, Subset: c.part, Scope: c.scope}
		} else if t.is(cTool) {
			m.Run.Tool = t.text
		}
		m.Run.Tool = toolName(m.Run.Tool)
		s.narrow(&m)
		mentions = append(mentions, m)
	}
	return mentions
}

// toolName gives one name to a tool that is called in several ways.
func toolName(spelled string) string {
	usual := map[string]string{"cargo clippy": "clippy", "py.test": "pytest", "vet": "go vet", "golangci lint": "golangci-lint",
		"rustfmt": "cargo fmt", "go fmt": "gofmt", "ruff format": "ruff", "biome format": "biome"}
	return cmp.Or(usual[spelled], spelled)
}

// antecedents resolves "they all pass" to the checks named earlier in the sentence, or else in the one before.
func (r *report) antecedents(s *sentence, at, earlier int) []mention {
	before := slices.DeleteFunc(slices.Clone(r.mentioned[earlier:]), func(m mention) bool { return m.at >= at })
	for i := range s.own {
		if len(before) == 0 {
			before = r.mentionsAt(s, i)
		}
	}
	if len(before) == 0 {
		before = slices.Clone(r.mentioned[:earlier])
	}
	if n, _, ok := numberIn(s.tokens[at].text); ok && n > len(before) {
		// A count that is not of the checks themselves is one of tests.
		before = slices.DeleteFunc(before, func(m mention) bool { return m.Type != TestsPass })
	}
	for i := range before {
		if before[i].Type == TestsPass {
			before[i].at = at
			s.narrow(&before[i])
		}
	}
	return before
}

// absorb folds m into an earlier mention of the same run, as in "Targeted tests pass: `pytest tests/auth` (22 passed)".
func absorb(claimed []mention, m mention) bool {
	for i := range claimed {
		c := &claimed[i]
		if c.Type != m.Type || c.Subject != m.Subject || c.Run.Tool != "" && m.Run.Tool != "" && c.Run.Tool != m.Run.Tool ||
			c.Run.Command != "" && m.Run.Command != "" && c.Run.flags() != m.Run.flags() || c.whole && m.Run.Subset || m.whole && c.Run.Subset {
			continue
		}
		fill(&c.Run.Tool, m.Run.Tool)
		fill(&c.Run.Command, m.Run.Command)
		fill(&c.Run.Passed, m.Run.Passed)
		fill(&c.Run.Options, m.Run.Options)
		fill(&c.Run.NoWarnings, m.Run.NoWarnings)
		c.Run.Subset, c.Run.New = c.Run.Subset || m.Run.Subset, c.Run.New || m.Run.New
		c.Run.Scope = addNames(c.Run.Scope, m.Run.Scope...)
		return true
	}
	return false
}

// narrowToCommand reads "I ran `pytest tests/auth`. All tests pass." as a claim about that run.
func (r *report) narrowToCommand(m *mention) {
	if m.whole || m.Run.Command != "" {
		return
	}
	for _, ran := range slices.Backward(r.mentioned) {
		if ran.Type == m.Type && ran.Run.Command != "" {
			m.Run.Command, m.Run.Subset = ran.Run.Command, m.Run.Subset || ran.Run.Subset
			m.Run.Scope = addNames(m.Run.Scope, ran.Run.Scope...)
			fill(&m.Run.Tool, ran.Run.Tool)
			return
		}
	}
}

// maxNames bounds each list of names in a claim.
const maxNames = 64

func addNames(names []string, more ...string) []string {
	names = slices.Clip(names)
	for _, name := range more {
		if name = strings.TrimSpace(name); name != "" && len(names) < maxNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
