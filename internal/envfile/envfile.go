// Package envfile reads dotenv files.
package envfile

import (
	"path"
	"strings"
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
	return base == ".envrc" || base == ".dev.vars" || strings.HasSuffix(base, ".env") ||
		strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-") || strings.HasPrefix(base, ".env_")
}

// IsTemplate reports whether name is an env file meant for copying, whose values are placeholders.
func IsTemplate(name string) bool {
	for _, word := range []string{"example", "sample", "template", ".dist"} {
		if strings.Contains(path.Base(name), word) {
			return true
		}
	}
	return false
}

// Parse returns the assignments in text, whose lines end in LF, and passes over anything else.
func Parse(text string) []Entry {
	var entries []Entry
	unclosed := map[byte]bool{} // remembered, so that a file of open quotes is not searched once a line
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		trimmed := strings.TrimLeft(line, " \t")
		commented := strings.HasPrefix(trimmed, "#")
		key, value, ok := splitAssignment(strings.TrimLeft(trimmed, "# \t"))
		if ok {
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

// splitAssignment returns a value that is a suffix of line.
func splitAssignment(line string) (key, value string, ok bool) {
	if rest, found := strings.CutPrefix(line, "export"); found && strings.TrimLeft(rest, " \t") != rest {
		line = strings.TrimLeft(rest, " \t")
	}
	end := strings.IndexFunc(line, func(c rune) bool {
		return c != '_' && c != '.' && c != '-' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	})
	if end <= 0 {
		return "", "", false
	}
	rest := strings.TrimLeft(line[end:], " \t")
	if !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ": ") {
		return "", "", false
	}
	return line[:end], strings.TrimLeft(rest[1:], " \t"), true
}

func cutQuoted(text string, unclosed map[byte]bool) (value, after string, closed bool) {
	if text == "" || !strings.ContainsAny(text[:1], "\"'`") || unclosed[text[0]] {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && text[0] == '"':
			i++
		case text[i] == text[0]:
			return text[1:i], text[i+1:], true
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
