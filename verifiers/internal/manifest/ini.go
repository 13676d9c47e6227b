package manifest

import "strings"

// INIEntry is one key of an INI file. A value that is continued has a "\n" before each further line.
type INIEntry struct{ Section, Key, Value string }

// INIEntries reads setup.cfg, tox.ini and their like, in the file's order. As in Python, a line that is
// indented deeper than its key continues the value. Go's INI libraries take any indented line to do so.
func INIEntries(text string) []INIEntry {
	var entries []INIEntry
	var value strings.Builder
	section, keyIndent, inValue := "", 0, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch split := strings.IndexAny(trimmed, "=:"); {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case inValue && indent > keyIndent:
			value.WriteString("\n" + trimmed)
			entries[len(entries)-1].Value = value.String()
		case trimmed[0] == '[':
			section, _, _ = strings.Cut(trimmed[1:], "]")
			inValue = false
		case split >= 0:
			value.Reset()
			value.WriteString(strings.TrimSpace(trimmed[split+1:]))
			entries = append(entries, INIEntry{section, strings.TrimSpace(trimmed[:split]), value.String()})
			keyIndent, inValue = indent, true
		}
	}
	return entries
}

// ReadINI returns the values of INIEntries by section and key.
func ReadINI(text string) map[string]map[string]string {
	sections := map[string]map[string]string{}
	for _, entry := range INIEntries(text) {
		if sections[entry.Section] == nil {
			sections[entry.Section] = map[string]string{}
		}
		sections[entry.Section][entry.Key] = entry.Value
	}
	return sections
}

// ReadProperties reads a key and its value from each line, as Java does. Indentation means nothing, and
// a backslash at the end of a line continues it. Other escapes stay as they are.
func ReadProperties(text string) map[string]string {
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
