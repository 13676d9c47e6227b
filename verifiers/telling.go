package verifiers

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// tellingLine picks the line of a red run's output that most likely names the cause.
func tellingLine(output []byte) string {
	var last string
	text, gradleReport, _ := strings.Cut(redact.Plain(string(output)), "* What went wrong:\n")
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		lower := strings.ToLower(line)
		isChatter := slices.ContainsFunc([]string{"> ", "$ ", "#", "ok ", "✓", "✔", "at ", "npm error code", "npm error a complete log", "npm error errno", "npm error syscall", "warning", "npm warn"},
			func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
		switch {
		case isChatter || strings.Contains(line, "]: Leaving directory") || !strings.ContainsFunc(line, unicode.IsLetter):
		case strings.Contains(lower, "error:"), strings.Contains(lower, "error["), strings.Contains(lower, "error "), strings.HasPrefix(lower, "fatal"):
			return line
		default:
			last = line
		}
	}
	return cmp.Or(deepestCause(gradleReport), last)
}

// deepestCause reads Gradle's report, which puts each cause under its effect, after "> ".
func deepestCause(report string) string {
	report, _, _ = strings.Cut(report, "\n* ")
	cause, _, _ := strings.Cut(report, "\n")
	depth := -1
	for line := range strings.Lines(report) {
		indent, text, found := strings.Cut(line, "> ")
		if !found || strings.TrimSpace(indent) != "" {
			continue
		}
		if len(indent) <= depth {
			break // the next failure
		}
		cause, depth = text, len(indent)
	}
	return strings.TrimSpace(cause)
}
