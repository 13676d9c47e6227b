package testoutput

import (
	"path"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

var (
	// finding matches a line that begins a linter's or formatter's word on a file. pnpm puts the member's folder before it.
	finding = words.Pattern(`^(?:(\S+) [\w:-]+: )??(?:(?:\[warn\]|[Ww]ould reformat:?|Diff in) ((?:[A-Za-z]:)?[^:]+\.\w+)|(?:\[error\] |error: cannot format |diff (?:-u )?\S+ |\s*--> |\s*[,╭][-─]\[)?((?:[A-Za-z]:)?[^\s:+-][^\s:]*\.\w+))` +
		`(?:$|:| format | parse | at line )`)
	// errorLine matches what compilers and linters say of an error, and not of a warning.
	errorLine = words.Pattern(`(?m)^(?:vet: )?\S+\.go:\d+:\d+: .*|^error(?:\[E\d+\]: |: could not compile).*|^.*\berror TS\d+: .*|^\S+:\d+(?::\d+)?: (?:fatal )?error: .*|^SyntaxError: .*` +
		`|\d+ problems? \([1-9]\d* errors?, .*|^Found (?:\d+ warnings? and )?[1-9]\d* errors?\b.*|^(?:\[INFO\] )?BUILD FAIL(?:ED|URE).*`)
	warningTotal = words.Pattern(`\) generated (\d+) warnings?(?: \((\d+) duplicates?\))?|\d+ problems? \(\d+ errors?, (\d+) warnings?\)|Found (\d+) warnings?\b`)
)

// FilesFaulted returns the files that a linter, formatter or compiler finds fault with, with slashes and as it names them.
func FilesFaulted(output string) (files []string) {
	seen := map[string]bool{}
	for line := range strings.Lines(redact.Plain(output)) {
		if m := finding().FindStringSubmatch(strings.TrimRight(line, "\r\n")); m != nil {
			name := strings.TrimPrefix(strings.ReplaceAll(m[2]+m[3], `\`, "/"), "//?/")
			if !path.IsAbs(name) {
				name = path.Join(m[1], name)
			}
			if !seen[name] {
				seen[name], files = true, append(files, name)
			}
		}
	}
	return files
}

// Warnings adds up the totals that Cargo, ESLint, Biome and Oxlint close with.
func Warnings(output string) (total int) {
	for _, m := range warningTotal().FindAllStringSubmatch(redact.Plain(output), -1) {
		n, _ := strconv.Atoi(m[1] + m[3] + m[4])
		repeated, _ := strconv.Atoi(m[2])
		total += n - repeated
	}
	return total
}

// FirstError returns the first line in which a compiler or a linter reports an error, or "".
func FirstError(output string) string {
	return strings.TrimSpace(errorLine().FindString(redact.Plain(output)))
}
