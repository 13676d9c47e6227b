package toolchain

import (
	"maps"
	"slices"
	"strings"
)

// table is a parsed TOML, YAML or JSON object. Manifests allow several shapes
// for most keys, so a value of another shape than the one asked for reads as absent.
type table map[string]any

func asTable(value any) table {
	switch value := value.(type) {
	case map[string]any:
		return value
	case table:
		return value
	}
	return nil
}

// get follows a dotted path.
func (t table) get(dotted string) any {
	key, rest, deeper := strings.Cut(dotted, ".")
	if deeper {
		return asTable(t[key]).get(rest)
	}
	return t[key]
}

func (t table) sub(dotted string) table { return asTable(t.get(dotted)) }

func (t table) text(dotted string) string {
	text, _ := t.get(dotted).(string)
	return text
}

func (t table) list(dotted string) []any {
	list, _ := t.get(dotted).([]any)
	return list
}

func (t table) texts(dotted string) []string { return asTexts(t.get(dotted)) }

// asTexts returns a list's strings, or a lone string as a list.
func asTexts(value any) []string {
	if text, ok := value.(string); ok {
		return []string{text}
	}
	items, _ := value.([]any)
	var texts []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (t table) keys() []string { return slices.Sorted(maps.Keys(t)) }

// only returns a copy with nothing but keys.
func (t table) only(keys ...string) table {
	kept := table{}
	for _, key := range keys {
		if value, ok := t[key]; ok {
			kept[key] = value
		}
	}
	return kept
}
