package integrity

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// setting is one value in a config file. A list gives one for each element.
type setting struct {
	// section is the keys that enclose this one, joined by dots.
	section, key, value string
}

func joinKeys(section, key string) string {
	joined := strings.Trim(section+"."+key, ".")
	return joined[:min(len(joined), 500)]
}

// readSettings reads a config file in the format that its name gives.
func readSettings(file, text string) []setting {
	switch name := path.Base(file); {
	case name == "conftest.py":
		return readConftest(text)
	case name == ".eslintignore":
		return readIgnoreList(text)
	case words.HasSuffix(name, ".gradle", ".gradle.kts"):
		return readGradle(text)
	case words.HasSuffix(name, ".toml"):
		return readTree(text, toml.Unmarshal)
	case words.HasSuffix(name, ".yml", ".yaml"):
		return readTree(text, yaml.Unmarshal)
	case words.HasSuffix(name, ".ini", ".cfg", ".flake8", ".pylintrc"):
		return readINI(text)
	}
	return readObjects(text)
}

// readTree reads a format that a library parses, such as TOML.
func readTree(text string, unmarshal func([]byte, any) error) []setting {
	var tree map[string]any
	if unmarshal([]byte(text), &tree) != nil {
		return nil
	}
	return flatten(nil, "", "", tree)
}

func flatten(settings []setting, section, key string, value any) []setting {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(v)) {
			settings = flatten(settings, joinKeys(section, key), inner, v[inner])
		}
	case []any:
		for _, element := range v {
			settings = flatten(settings, section, key, element)
		}
	default:
		settings = append(settings, setting{section, key, fmt.Sprint(v)})
	}
	return settings
}

// readINI gives one setting for each line of a value.
func readINI(text string) []setting {
	var settings []setting
	for _, entry := range manifest.INIEntries(text) {
		for line := range strings.SplitSeq(entry.Value, "\n") {
			if value, _, _ := strings.Cut(line, " #"); value != "" {
				settings = append(settings, setting{strings.TrimSpace(entry.Section), entry.Key, strings.TrimSpace(value)})
			}
		}
	}
	return settings
}

// readIgnoreList reads a file of patterns, one a line.
func readIgnoreList(text string) []setting {
	lines := lists.Map(strings.Split(text, "\n"), strings.TrimSpace)
	patterns := lists.Filter(lines, func(line string) bool { return line != "" && !words.HasPrefix(line, "#", "!") })
	return lists.Map(patterns, func(pattern string) setting { return setting{"", "ignores", pattern} })
}

// readObjects reads the literal values of the objects in JavaScript, or in JSON with or without comments.
func readObjects(text string) []setting {
	c := lex(text, javaScript)
	var settings []setting
	var read func(s span, section, key string)
	read = func(s span, section, key string) {
		for i := range c.level(s) {
			switch t := c.tokens[i]; {
			case c.at(i) == "{":
				for _, member := range c.arguments(i) {
					if c.at(member.from+1) == ":" {
						read(span{member.from + 2, max(member.to, member.from+2)}, joinKeys(section, key), c.tokens[member.from].text)
					} else {
						read(member, section, key)
					}
				}
			case c.at(i) == "(" && c.at(i-1) == "globalIgnores":
				read(c.inside(i), section, "ignores")
			case c.at(i) == "[" || c.at(i) == "(":
				read(c.inside(i), section, key)
			case key != "" && (t.kind == quoted || t.kind == number || oneOf(t.text, "true", "false")):
				settings = append(settings, setting{section, key, t.text})
			}
		}
	}
	read(c.all(), "", "")
	return settings
}

// readGradle reads calls and assignments in either DSL. A section holds the words that lead to its block.
func readGradle(text string) []setting {
	c := lex(text, jvm)
	var settings []setting
	var read func(s span, section string)
	read = func(s span, section string) {
		for from := s.from; from < s.to; {
			to := min(c.statementEnd(from), s.to)
			for c.at(to) == "," && to < s.to {
				to = min(c.statementEnd(to), s.to)
			}
			var keys, values []string
			block := -1
			for i := from; i < to && block < 0; i++ {
				switch t := c.tokens[i]; {
				case c.at(i) == "{" && t.partner > i:
					block = i
				case t.kind == quoted || t.kind == number || oneOf(t.text, "true", "false"):
					values = append(values, t.text)
				case t.kind == word && t.text != "set":
					keys = append(keys, t.text)
				}
			}
			if last := len(keys) - 1; last >= 0 {
				inner := joinKeys(section, strings.Join(keys[:last], "."))
				if block >= 0 || len(values) == 0 {
					settings = append(settings, setting{inner, keys[last], "true"})
				}
				for _, value := range values {
					settings = append(settings, setting{inner, keys[last], value})
				}
			}
			if block >= 0 {
				read(c.inside(block), joinKeys(section, strings.Join(append(keys, values...), ".")))
				to = c.next(block)
			}
			from = to
		}
	}
	read(c.all(), "")
	return settings
}

// readConftest reads the variables and hooks with which a conftest.py drops tests or changes results.
func readConftest(text string) []setting {
	f := &sourceFile{code: lex(text, python)}
	var settings []setting
	for i := 0; i < len(f.tokens); i++ {
		switch name := f.at(i); {
		case strings.HasPrefix(name, "collect_ignore"):
			for end := f.statementEnd(i); i+1 < end; i++ {
				if f.is(i+1, quoted) {
					settings = append(settings, setting{"", "collect_ignore", f.tokens[i+1].text})
				}
			}
		case f.at(i-1) == "def" && f.tokens[i].parent < 0:
			body := f.pythonBody(i)
			switch {
			case name == "pytest_ignore_collect",
				name == "pytest_collection_modifyitems" && f.mentions(body, "skip", "xfail", "remove", "pop", "clear", "pytest_deselected"),
				name == "pytest_collection_modifyitems" && f.assigns(body, "items", "[", ":", "]") && f.mentions(body, "if"),
				name == "pytest_runtest_setup" && f.skipIn(body) > runs:
				settings = append(settings, setting{"", "drops", name})
			case f.assigns(body, "exitstatus") && name == "pytest_sessionfinish", f.assigns(body, ".", "outcome"):
				settings = append(settings, setting{"", "overrules", name})
			}
		}
	}
	return settings
}

func (c *code) assigns(s span, target ...string) bool {
	return s.some(func(i int) bool { return c.reads(i, target...) && c.at(i+len(target)) == "=" })
}
