package cireport

import (
	"os"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// excerpt returns about limit bytes of a run's saved output, which is lost with the runner, or "" if there is none.
// That is the end, unless the first failing test is last named before it.
func excerpt(verdict verifiers.Verdict, limit int) string {
	data, _ := os.ReadFile(verdict.OutputFile)
	output := strings.Trim(string(data), "\n")
	start := max(0, len(output)-limit)
	if len(verdict.FailingTests) > 0 {
		if at := lastMention(output, verdict.FailingTests[0]); at >= 0 && at < start {
			start = max(0, at-limit/4)
		}
	}
	end := min(len(output), start+limit)

	text := output[start:end]
	if start > 0 {
		text = "…\n" + text[strings.IndexByte(text, '\n')+1:]
	}
	if end < len(output) {
		if cut := strings.LastIndexByte(text, '\n'); cut > limit/2 {
			text = text[:cut]
		}
		text += "\n…"
	}
	return redact.Plain(text)
}

// lastMention falls back on the name's last part, as runners print the suites around a test on lines of their own.
func lastMention(output, name string) int {
	if at := strings.LastIndex(output, name); at >= 0 {
		return at
	}
	return strings.LastIndex(output, strings.TrimSpace(name[strings.LastIndexByte(name, '>')+1:]))
}
