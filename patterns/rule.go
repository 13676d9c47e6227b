package patterns

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A section is a list of rules that answer one question about a token. The first rule that matches gives the answer.
type section int

const (
	retagSection section = iota
	fileSection
	hintSection
	checkSection
	failureSection
	earlierSection
	testedSection
	figureSection
	builtSection
	codeSection
	urlSection
	keySection
	textSection
	gitSection
	doneSection
	statementSection
	sections
)

// An outcome is a rule's answer.
type outcome string

const (
	// Every section but retag takes these two.
	nothing outcome = "none"
	same    outcome = "same"

	created   outcome = "created"
	modified  outcome = "modified"
	gone      outcome = "gone"
	restored  outcome = "restored"
	wasRun    outcome = "ran"
	passes    outcome = "pass"
	theyPass  outcome = "they-pass"
	allPass   outcome = "all-pass"
	admitted  outcome = "admitted"
	mended    outcome = "mended"
	undone    outcome = "unfinished"
	earlier   outcome = "preexisting"
	added     outcome = "added"
	listed    outcome = "listed"
	removed   outcome = "removed"
	depends   outcome = "depends"
	unchanged outcome = "unchanged"
	works     outcome = "works"
	set       outcome = "set"
	absent    outcome = "absent"
	committed outcome = "committed"
	pushed    outcome = "pushed"
	done      outcome = "done"
	states    outcome = "states"

	implemented outcome = "implemented"
	wired       outcome = "wired"
	stubbed     outcome = "stubbed"

	// labels is what becomes of any answer about a file with no verb, if the rule is of another language than the passage.
	labels outcome = "label"

	// guess follows the outcome of a rule whose file is named in passing: "modified?".
	guess outcome = "?"
)

type sectionEntry struct {
	name     string
	outcomes []outcome
}

var sectionTable = [sections]sectionEntry{
	retagSection:     {"retag", nil},
	fileSection:      {"file", []outcome{created, modified, gone, restored, created + guess, modified + guess, gone + guess}},
	hintSection:      {"hint", []outcome{wasRun}},
	checkSection:     {"check", []outcome{passes, theyPass, allPass}},
	failureSection:   {"failure", []outcome{admitted, mended, undone}},
	earlierSection:   {"earlier", []outcome{earlier}},
	testedSection:    {"tested", []outcome{testsAdded, testsCover, bites, fixes, keepsBehaviour, byChance}},
	figureSection:    {"figure", []outcome{anyMetric, "statement", "line", "branch"}},
	builtSection:     {"built", []outcome{implemented, wired, stubbed}},
	codeSection:      {"code", []outcome{added, listed, removed, set, depends, depends + guess, unchanged, added + guess, removed + guess, set + guess}},
	urlSection:       {"url", []outcome{works}},
	keySection:       {"key", []outcome{set}},
	textSection:      {"text", []outcome{absent}},
	gitSection:       {"git", []outcome{committed, pushed}},
	doneSection:      {"done", []outcome{done}},
	statementSection: {"statement", []outcome{states}},
}

// How many tokens a repeated step may take. These bounds are what keeps matching linear.
const (
	clauseReach   = 14
	sentenceReach = 40
)

// A rule is a pattern around one token, its anchor.
type rule struct {
	outcome    outcome
	add, strip classSet // what a retag rule does
	anchor     *step

	// Most rules are about what a message does not have, and every stop waits for them to load.
	// So the rest of the pattern is compiled when a sentence first has all that it needs. Until then, missing is what the last one lacked.
	compiler *ruleCompiler
	compiled atomic.Pointer[pattern]
	missing  atomic.Pointer[step]

	text   string  // as the data file has it
	tracer *tracer // set only by Explain
}

// A pattern is what a rule asks for around its anchor.
type pattern struct {
	// left and right both run outwards from the anchor.
	left, right []*step
	// needs and shuns are what the sentence must and must not hold somewhere.
	// Every step that cannot be left out is among the needs.
	needs, shuns []*step
}

func (r *rule) pattern() *pattern {
	p := r.compiled.Load()
	if p == nil {
		p = must(r.compiler.pattern(r.text))
		r.compiled.Store(p)
	}
	return p
}

// A step matches from min to max tokens.
type step struct {
	classes   classSet
	words     []string
	wordBits  uint64
	negated   bool
	predicate bool
	min, max  int
}

type ruleCompiler struct {
	macros []map[string]string
	// guard is for steps, which are kept by spelling, as most recur.
	guard sync.Mutex
	steps map[string][]*step
}

// start reads the outcome and the anchor of a line such as "created: >create det* [file]".
func (c *ruleCompiler) start(r *rule, s section, line string) error {
	head, fields, _ := strings.Cut(line, ":")
	r.outcome, r.text, r.compiler = outcome(head), line, c
	if s == retagSection {
		if first, rest, _ := strings.Cut(head, " "); c.macro(first) != "" {
			head = c.macro(first) + " " + rest
		}
		if err := r.parseRetag(head); err != nil {
			return err
		}
	} else if r.outcome != nothing && r.outcome != same && !slices.Contains(sectionTable[s].outcomes, r.outcome) {
		return fmt.Errorf("%q is no outcome of this section", head)
	}
	if strings.Count(fields, " [") != 1 {
		return errors.New("needs exactly one [anchor]")
	}
	_, anchor, _ := strings.Cut(fields, " [")
	anchor, _, _ = strings.Cut(anchor, " ")
	steps, err := c.sequence(strings.TrimSuffix(anchor, "]"))
	if err != nil {
		return err
	}
	r.anchor = steps[0]
	// The predicate is what most sentences lack, and there is time for it while the words load.
	if at := strings.Index(fields, " >"); at >= 0 {
		predicate, _, _ := strings.Cut(fields[at+1:], " ")
		r.missing.Store(c.firstNeed(predicate, func(*step) bool { return true }))
	}
	return nil
}

// firstNeed returns the first step of a pattern that is lacking, and compiles none after it. It leaves faults for pattern to report.
func (c *ruleCompiler) firstNeed(fields string, isLacking func(*step) bool) *step {
	c.guard.Lock()
	defer c.guard.Unlock()
	for field := range strings.SplitSeq(fields, " ") {
		if field == "" || strings.ContainsAny(field, "!?*") {
			continue
		}
		if kind, spelling := fieldKind(field); kind != "without" {
			steps, _ := c.sequence(spelling)
			if at := slices.IndexFunc(steps, isLacking); at >= 0 {
				return steps[at]
			}
		}
	}
	return nil
}

func (c *ruleCompiler) pattern(line string) (*pattern, error) {
	c.guard.Lock()
	defer c.guard.Unlock()
	_, fields, _ := strings.Cut(line, ":")
	var shuns []*step
	around, needs, anchor := make([]*step, 0, 32), make([]*step, 0, 32), 0
	for field := range strings.FieldsSeq(fields) {
		kind, spelling := fieldKind(field)
		steps, err := c.sequence(spelling)
		if err != nil {
			return nil, fmt.Errorf("rule %q: %w", line, err)
		}
		switch kind {
		case "[]":
			anchor = len(around)
		case "with":
			needs = append(needs, steps[0])
		case "without":
			shuns = append(shuns, steps[0])
		default:
			around = append(around, steps...)
		}
	}
	slices.Reverse(around[:anchor])
	for _, st := range around {
		if st.min > 0 && !st.negated {
			needs = append(needs, st)
		}
	}
	all := slices.Concat(around, needs) // one allocation, as a stop compiles hundreds
	return &pattern{left: all[:anchor], right: all[anchor:len(around)], needs: all[len(around):], shuns: shuns}, nil
}

// eachQuoted visits the 'words' of a rule or a macro.
func eachQuoted(text string, visit func(string)) {
	for {
		_, rest, found := strings.Cut(text, "'")
		if !found {
			return
		}
		// A word may hold an apostrophe, but no space or bar.
		end := strings.IndexAny(rest, " |\n")
		if end < 0 {
			end = len(rest)
		}
		if closing := strings.LastIndexByte(rest[:end], '\''); closing > 0 {
			visit(strings.ReplaceAll(rest[:closing], "+", " "))
		}
		text = rest[end:]
	}
}

func fieldKind(field string) (kind, spelling string) {
	if field[0] == '[' {
		return "[]", strings.TrimSuffix(field[1:], "]")
	}
	if kind, spelling, ok := strings.Cut(field, "="); ok && (kind == "with" || kind == "without") {
		return kind, spelling
	}
	return "", field
}

func (r *rule) parseRetag(head string) error {
	for change := range strings.FieldsSeq(head) {
		c, err := classNamed(change[1:])
		switch {
		case err != nil:
			return err
		case change[0] == '+':
			r.add = r.add.with(setOf(c))
		case change[0] == '-':
			r.strip = r.strip.with(setOf(c))
		default:
			return fmt.Errorf("%q is neither +class nor -class", change)
		}
	}
	return nil
}

// sequence compiles one field of a pattern: a step, or a macro that stands for steps.
func (c *ruleCompiler) sequence(field string) ([]*step, error) {
	if steps, ok := c.steps[field]; ok {
		return steps, nil
	}
	var steps []*step
	if body := c.macro(field); body != "" {
		for part := range strings.FieldsSeq(body) {
			more, err := c.sequence(part)
			if err != nil {
				return nil, err
			}
			steps = append(steps, more...)
		}
	} else {
		st, err := c.step(field)
		if err != nil {
			return nil, err
		}
		steps = []*step{&st}
	}
	c.steps[field] = steps
	return steps, nil
}

func (c *ruleCompiler) macro(field string) string {
	if name, ok := strings.CutPrefix(field, "$"); ok {
		for _, macros := range c.macros {
			if body, ok := macros[name]; ok {
				return body
			}
		}
	}
	return ""
}

func (c *ruleCompiler) step(field string) (step, error) {
	if field == "..." {
		return step{classes: setOf(cStart, cEnd), negated: true, max: sentenceReach}, nil
	}
	st := step{min: 1, max: 1}
	field, st.predicate = strings.CutPrefix(field, ">")
	field, st.negated = strings.CutPrefix(field, "!")
	if rest, ok := strings.CutSuffix(field, "?"); ok {
		field, st.min = rest, 0
	} else if rest, ok := strings.CutSuffix(field, "*"); ok {
		field, st.min, st.max = rest, 0, clauseReach
	} else if n := len(field) - 2; n > 0 && field[n] == '*' && asciiDigit(field[n+1]) {
		field, st.min, st.max = field[:n], 0, int(field[n+1]-'0')
	}
	err := c.addChoices(&st, field)
	for _, word := range st.words {
		st.wordBits |= wordBit(word)
	}
	return st, err
}

func (c *ruleCompiler) addChoices(st *step, choices string) error {
	for choice := range strings.SplitSeq(choices, "|") {
		switch {
		case len(choice) > 2 && choice[0] == '\'' && choice[len(choice)-1] == '\'':
			spelling := strings.ReplaceAll(choice[1:len(choice)-1], "+", " ")
			st.words = append(st.words, strings.Trim(spelling, "_"))
		case c.macro(choice) != "":
			steps, err := c.sequence(choice)
			if err != nil {
				return err
			}
			st.classes, st.words = st.classes.with(steps[0].classes), append(st.words, steps[0].words...)
		case choice == "" || strings.ContainsFunc(choice, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') }):
			return fmt.Errorf("%q is no class, 'word' or $macro", choice)
		default:
			named, err := classNamed(choice)
			if err != nil {
				return err
			}
			st.classes = st.classes.with(setOf(named))
		}
	}
	return nil
}
