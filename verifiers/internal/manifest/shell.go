// Package manifest reads the formats in which projects say what to run: shell
// lines, Makefiles, INI and properties files, and the names of packages.
// It executes nothing, opens no file, and expects text with "\n" line ends.
package manifest

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Commands returns the arguments of each command in a shell text, nested ones included, or nil if
// the text does not parse. What only a shell could expand is left out, so an argument may be empty.
func Commands(text string) [][]string {
	file, err := parse(text)
	if err != nil {
		return nil
	}
	return lists.Map(calls(file), func(call *syntax.CallExpr) []string {
		return lists.Map(call.Args, func(word *syntax.Word) string { return literal(word.Parts) })
	})
}

// WithoutArgs returns a shell text as one line, less the unquoted arguments that drop picks.
// A text that does not parse is returned as it is.
func WithoutArgs(text string, drop func(program, arg string) bool) string {
	file, err := parse(text)
	if err != nil {
		return text
	}
	for _, call := range calls(file) {
		program := call.Args[0]
		call.Args = slices.DeleteFunc(call.Args, func(word *syntax.Word) bool { return word != program && drop(program.Lit(), word.Lit()) })
	}
	return printed(file)
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// calls returns the commands under node that start a program, so not a bare assignment.
func calls(node syntax.Node) []*syntax.CallExpr {
	var found []*syntax.CallExpr
	for node := range syntax.Preorder(node) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			found = append(found, call)
		}
	}
	return found
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		}
	}
	return text.String()
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // a Builder takes every write
	return strings.TrimSpace(text.String())
}

// Insert adds shell text to the commands of a shell text, and leaves the rest as it was written. For
// each command's arguments, add returns the text to put after some of them, by their index.
func Insert(text string, add func(args []string) map[int]string) string {
	file, err := parse(text)
	if err != nil {
		return text
	}
	added, commands := map[uint]string{}, Commands(text)
	for i, call := range calls(file) {
		for after, words := range add(commands[i]) {
			added[call.Args[after].End().Offset()] = words
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(added))) {
		text = text[:at] + " " + added[at] + text[at:]
	}
	return text
}
