package pullrequest

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/app/cireport"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// reproduction returns the shell lines that repeat this run at the top of any clone.
func reproduction(options Options, e *event, report *cireport.Report, dir string) string {
	words := []string{"nuhuh", "ci", "--base", report.Base}
	if relative, err := filepath.Rel(report.Root, dir); err == nil && relative != "." {
		words = append(words, "-C", filepath.ToSlash(relative))
	}
	words = append(words, options.Flags...)

	// The description itself is not repeated: only the verifiers know all the secrets that it may hold.
	var pipe string
	switch source := options.Source; {
	case source == nil && e.printDescription != "":
		pipe, words = e.printDescription+" |\n  ", append(words, "--message-file", "-")
	case e.description == "":
		words = append(words, "--message", "")
	case source != nil && filepath.IsLocal(source.File) && source.File != "-":
		words = append(words, "--message-file", filepath.ToSlash(source.File))
	default:
		words = append(words, "--message-file", "description.md")
	}
	for i, word := range words {
		// Quote refuses only a NUL byte, which Plain has removed.
		words[i], _ = syntax.Quote(redact.Plain(word), syntax.LangBash)
	}
	return "git fetch origin " + report.Head + "\ngit checkout --detach " + report.Head + "\n" + pipe + strings.Join(words, " ")
}
