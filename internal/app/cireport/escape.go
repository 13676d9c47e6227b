package cireport

import (
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

var (
	// wordPattern matches a run without spaces, or with spaces only between backticks.
	wordPattern = words.Pattern("(?:`[^`]+`|[^ ])+")
	// ordinaryPattern matches what no renderer takes for markup, a mention, an emoji or a link.
	ordinaryPattern = words.Pattern(`^(?:[[:alnum:]]|[[:^ascii:]])(?:[[:alnum:]',]|[[:^ascii:]]|-[[:alpha:]])*$`)
	hashPattern     = words.Pattern(`[[:xdigit:]]{7}`)
	// commandPattern matches the start of a command for GitHub, Azure Pipelines or TeamCity, which obey one anywhere in a line.
	commandPattern = words.Pattern(`##([[:alpha:]]*)\[`)
)

// prose returns one line of Markdown that shows text. Ordinary words stay prose and any other goes
// into a code span: the services link mentions and references after they have undone every escape.
func prose(text string) string {
	return wordPattern().ReplaceAllStringFunc(oneLine(text), func(word string) string {
		start := len(word) - len(strings.TrimLeftFunc(word, isAnyOf(`("'`)))
		end := max(start, len(strings.TrimRightFunc(word, isAnyOf(`)"'.,;:!?`))))
		lead, core, trail := word[:start], word[start:end], word[end:]
		switch {
		case core == "":
		case !ordinaryPattern().MatchString(core), hashPattern().MatchString(core):
			core = code(strings.ReplaceAll(core, "`", ""))
		case lead == "" && strings.Trim(core, "0123456789") == "" && strings.IndexAny(trail, ".)") == 0:
			trail = `\` + trail // or it could start a list
		}
		return lead + core + trail
	})
}

func isAnyOf(marks string) func(rune) bool {
	return func(c rune) bool { return c >= utf8.RuneSelf || strings.ContainsRune(marks, c) }
}

// code returns text as one code span, or "" for no text.
func code(text string) string {
	// Renderers disagree on an escaped bar inside a table, so a lookalike stands in.
	text = strings.ReplaceAll(oneLine(text), "|", "¦")
	if text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func block(language, text string) string {
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// fenceFor returns a run of backticks that nothing in text can close.
func fenceFor(text string, shortest int) string {
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return c != '`' }) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

func oneLine(text string) string { return strings.Join(strings.Fields(redact.Plain(text)), " ") }

// Inert breaks up whatever a runner would obey in the middle of a line of its log.
// The caller sees to it that no line starts with untrusted text.
func Inert(text string) string { return commandPattern().ReplaceAllString(text, "##${1} [") }

// InertJSON is Inert for one line of JSON, whose meaning stays the same.
func InertJSON(line string) string { return commandPattern().ReplaceAllString(line, `##${1}\u005b`) }
