package manifest

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Rewrite returns a shell text as one line, with the arguments of each command as edit gives them. One that stays
// keeps its quotes and expansions; a new one is not quoted. A text that does not parse is returned as it is.
func Rewrite(text string, edit func(args []string) []string) string {
	file, err := parse(text)
	if err != nil {
		return text
	}
	for _, call := range calls(file) {
		left := slices.Clone(call.Args)
		args := lists.Map(left, func(word *syntax.Word) string { return literal(word.Parts) })
		call.Args = lists.Map(edit(args), func(arg string) *syntax.Word {
			at := slices.IndexFunc(left, func(word *syntax.Word) bool { return literal(word.Parts) == arg })
			if at < 0 {
				return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: arg}}}
			}
			word := left[at]
			left = slices.Delete(left, at, at+1)
			return word
		})
	}
	return printed(file)
}
