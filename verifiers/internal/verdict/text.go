package verdict

import (
	"fmt"
	"slices"
	"strings"
)

// Text is a sentence with its facts kept apart from its words, until it is shown.
type Text struct {
	format string
	args   []any
}

// Say makes a Text. An argument may itself be a Text, a *Cause or an Output.
func Say(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // has go vet check the callers' formats
	}
	return Text{format, args}
}

// Output is a line that some program printed. It may be long, hold a secret, and differ from run to run.
type Output string

// Word gives the sentence, with each Output as quote puts it.
func (t Text) Word(quote func(line string) string) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Output:
			args[i] = quote(string(arg))
		case interface {
			Word(func(string) string) string
		}:
			args[i] = arg.Word(quote)
		}
	}
	return fmt.Sprintf(t.format, args...)
}

// String gives the sentence with nothing redacted.
func (t Text) String() string {
	return t.Word(func(line string) string { return `"` + line + `"` })
}

// Few lists the first names and counts the rest.
func Few(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
