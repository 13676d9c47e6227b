// Package envfile reads dotenv files.
package envfile

import (
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Entry is one assignment.
type Entry struct {
	Key   string
	Value string
	// Commented is set for an assignment behind a "#".
	Commented bool
}

// IsEnvFile reports whether name is that of an env file: .env, api/.env.staging, prod.env, .envrc.
func IsEnvFile(name string) bool {
	base := path.Base(name)
	switch path.Ext(base) {
	case ".js", ".cjs", ".mjs", ".ts", ".py", ".go", ".rs", ".json", ".md":
		return false
	}
	return base == ".envrc" || base == ".flaskenv" || base == ".dev.vars" || strings.HasSuffix(base, ".env") || words.HasPrefix(base, ".env.", ".env-", ".env_")
}

// IsTemplate reports whether name is an env file meant for copying, whose values are placeholders.
func IsTemplate(name string) bool {
	return words.Any(path.Base(name), "example", "sample", "template", ".dist")
}

// Parse returns the assignments in text, whose lines end in LF, and passes over anything else.
func Parse(text string) []Entry {
	var entries []Entry
	unclosed := map[byte]bool{} // remembered, so that a file of open quotes is not searched once a line
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if start := assignment().FindStringSubmatch(line); start != nil {
			commented, key, value := strings.Contains(start[1], "#"), start[2], line[len(start[0]):]
			source := value
			if !commented {
				source = text[len(line)-len(value):] // a quoted value may run over lines
			}
			if quoted, after, closed := cutQuoted(source, unclosed); closed {
				value = quoted
				if !commented {
					_, rest, _ = strings.Cut(after, "\n")
				}
			} else {
				value = withoutComment(value)
			}
			entries = append(entries, Entry{Key: key, Value: value, Commented: commented})
		}
		text = rest
	}
	return entries
}

// blanks has the spaces that come with pasted text, and the mark that joining two files leaves at a line's start.
const blanks = " \t\u00a0\u3000\ufeff"

const blank = "[" + blanks + "]"

// assignment matches a line up to its value. The groups are what leads the line, and the key.
var assignment = words.Pattern(`^([#` + blanks + `]*)(?:export` + blank + `+)?([\w.-]+)` + blank + `*(?:=|: )` + blank + `*`)

func cutQuoted(text string, unclosed map[byte]bool) (value, after string, closed bool) {
	if text == "" || !strings.ContainsAny(text[:1], "\"'`") || unclosed[text[0]] {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && text[0] == '"':
			i++
		case text[i] == text[0]:
			value, after = text[1:i], text[i+1:]
			// On a later line, a quote with words after it opens another key's value.
			next := strings.TrimLeft(after, blanks)
			return value, after, !strings.Contains(value, "\n") || next == "" || strings.ContainsAny(next[:1], "\n#;")
		}
	}
	unclosed[text[0]] = strings.Contains(text, "\n")
	return "", "", false
}

func withoutComment(value string) string {
	if strings.HasPrefix(value, "# ") {
		return ""
	}
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value)
}
