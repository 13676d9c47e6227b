package patterns

import (
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// noteStrictness reads what a claim asks beyond a green run: no warnings, or an option.
func (s *sentence) noteStrictness(m *mention, predicate int) {
	m.Run.Clean = m.Type == LintPass && s.tokens[predicate].is(cClean)
	for at := s.own + 1; at < len(s.tokens)-1; at++ {
		switch option := s.optionAt(at); {
		case m.Type != TestsPass && m.Type != FormatPass && s.tokens[at].is(cWarning) && s.speaksOf(at, m.at):
			m.Run.NoWarnings = m.Run.NoWarnings || s.deniesWarnings(at)
		case option != "" && s.speaksOf(at, m.at) && len(m.Run.Options) < maxNames && !s.isLeftOff(at, predicate):
			m.Run.Options = strings.TrimSpace(m.Run.Options + " " + option)
		}
	}
}

// optionAt returns the option that a token names, if it is one that makes a check stricter.
func (s *sentence) optionAt(at int) string {
	switch text := s.tokens[at].text; {
	case text == "race" && s.tokens[at+1].text == "detector":
		return "-race"
	case text == "-race", text == "--all-features", text == "-D warnings", words.HasPrefix(text, "-tags ", "-tags="):
		return text
	}
	return ""
}

// speaksOf reports whether a token is near a check, with no other between them or right before it.
func (s *sentence) speaksOf(at, check int) bool {
	const reach = 10
	if max(at-check, check-at) > reach {
		return false
	}
	for i := min(at, check) + 1; i < max(at, check); i++ {
		if t := &s.tokens[i]; t.classes.meets(checkClasses()) || t.is(cFirm) || at < check && t.is(cBreak) {
			return false
		}
	}
	return true
}

// isLeftOff takes "without -race" and "but -race was not run".
func (s *sentence) isLeftOff(at, predicate int) bool {
	for i := max(s.own, min(at-3, predicate)); i < len(s.tokens) && i <= at+5; i++ {
		if s.tokens[i].classes.meets(setOf(cDenies, cDeniesBack, cDoubts, cSuspends, cFail)) || i >= at-3 && i <= at+1 && s.tokens[i].is(cZero) {
			return true
		}
	}
	return false
}

// deniesWarnings tells "no errors or warnings" from "no errors, 3 warnings" and "no deprecation warnings".
func (s *sentence) deniesWarnings(at int) bool {
	if s.tokens[at].is(cClean) {
		return true
	}
	for i := at - 1; i > s.own && i >= at-5; i-- {
		t := &s.tokens[i]
		if t.is(cZero) {
			return !t.is(cPart)
		}
		if t.classes.meets(setOf(cNumber, cNew, cPart)) {
			return false
		}
		if !t.classes.meets(checkClasses()) && !t.is(cProblem) && t.text != "or" && t.text != "和" && t.text != "或" {
			break
		}
	}
	// Only a number or a language that puts its negation last says it afterwards.
	for i := at + 1; i < len(s.tokens) && i <= at+2 && !s.tokens[i].is(cProblem) && (!s.tokens[i].is(cBreak) || s.tokens[i].is(cColon)); i++ {
		if t := &s.tokens[i]; t.is(cZero) && (t.is(cNumber) || s.tokens[at].text[0] >= utf8.RuneSelf) {
			return !s.tokens[min(i+1, len(s.tokens)-1)].is(cProblem)
		}
	}
	return false
}

// flags tells two runs of one tool apart by their options.
func (r Run) flags() (flags string) {
	for word := range strings.FieldsSeq(r.Command) {
		if words.HasPrefix(word, "-race", "-tags", "--all-features", "--features", "--no-default-features", "-D") {
			flags += word
		}
	}
	return flags
}
