package testoutput

import "strings"

// cutWorkspacePrefix removes the label that a workspace runner puts before
// each line of a package's output. The label is "" where there is none.
//
//	packages/cart test: text   pnpm -r, bun --filter
//	cart:test: text            turbo
//	[cart]: text               yarn workspaces foreach
//	cart: text                 lerna
func cutWorkspacePrefix(text string, lerna bool) (label, rest string) {
	if strings.HasPrefix(text, "[") {
		name := text[1 : 1+packageNameLength(text[1:])]
		if rest, ok := cutLabelEnd(text[1+len(name):], "]:"); ok && name != "" {
			return name, rest
		}
		return "", text
	}
	name := text[:packageNameLength(text)]
	rest = text[len(name):]
	if name == "" || rest == "" {
		return "", text
	}
	if (rest[0] == ' ' || rest[0] == ':') && strings.HasPrefix(rest[1:], "test") && name != "test" {
		script, _, _ := strings.Cut(rest[1:], " ")
		if strings.HasSuffix(script, ":") {
			end := len(name) + len(script)
			return text[:end], strings.TrimPrefix(text[end+1:], " ")
		}
	}
	if lerna || name[0] == '@' {
		if rest, ok := cutLabelEnd(rest, ":"); ok {
			return name, rest
		}
	}
	return "", text
}

func cutLabelEnd(text, mark string) (string, bool) {
	if text == mark {
		return "", true
	}
	return strings.CutPrefix(text, mark+" ")
}

// packageNameLength measures the package name or folder that text starts with.
func packageNameLength(text string) int {
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', c == '@', c == '.':
		case i > 0 && ('0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || c == '/' || c == '-' || c == '_'):
		default:
			return i
		}
	}
	return len(text)
}

// soleRunner reads the command that a package manager echoes before a script.
// It returns the runner if the script starts exactly one, once.
func soleRunner(command string) string {
	if strings.Contains(command, ";") || strings.Contains(command, "&&") {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		switch word {
		case "jest", "vitest", "mocha", "ava":
			return word
		case "--test":
			return "node"
		case "concurrently", "xargs", "lerna", "nx", "turbo", "pnpm", "npm", "yarn":
			return ""
		}
	}
	return ""
}
