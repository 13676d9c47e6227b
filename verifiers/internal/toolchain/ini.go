package toolchain

import "strings"

// parseINI returns the values by section and key. As in Python, a line that is indented deeper than its key continues the value.
func parseINI(text string) map[string]map[string]string {
	sections := map[string]map[string]string{"": {}}
	section, key, keyIndent := "", "", 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch split := strings.IndexAny(trimmed, "=:"); {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case key != "" && indent > keyIndent:
			sections[section][key] += "\n" + trimmed
		case trimmed[0] == '[':
			section, _, _ = strings.Cut(trimmed[1:], "]")
			if key = ""; sections[section] == nil {
				sections[section] = map[string]string{}
			}
		case split >= 0:
			key, keyIndent = strings.TrimSpace(trimmed[:split]), indent
			sections[section][key] = strings.TrimSpace(trimmed[split+1:])
		}
	}
	return sections
}

// parseProperties reads a key and its value from each line, as Java does. Indentation means nothing, and
// a backslash at the end of a line continues it. Other escapes stay as they are.
func parseProperties(text string) map[string]string {
	values := map[string]string{}
	entry := ""
	for line := range strings.SplitSeq(text+"\n", "\n") {
		line = strings.TrimSpace(line)
		if entry == "" && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		entry += line
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			entry = entry[:len(entry)-1]
			continue
		}
		if split := strings.IndexAny(entry, "=: \t"); split >= 0 {
			value := strings.TrimSpace(entry[split:])
			if strings.IndexAny(value, "=:") == 0 {
				value = value[1:]
			}
			values[entry[:split]] = strings.TrimSpace(value)
		}
		entry = ""
	}
	return values
}
