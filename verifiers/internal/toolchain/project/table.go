package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Table is a parsed TOML, YAML or JSON object. Manifests allow several shapes
// for most keys, so a value of another shape than the one asked for reads as absent.
type Table map[string]any

// Manifest parses a JSON or YAML file, going by its extension, and any other as TOML. A file that
// the source lacks gives nil. The caller must not change the table.
func (c *Checkout) Manifest(name string) (Table, error) {
	type parsed struct {
		table map[string]any
		err   error
	}
	found := Remember(c, "manifest "+name, func() (p parsed) {
		if !c.Has(name) {
			return p
		}
		data, err := textfile.Read(c.FS, name)
		if err == nil {
			err = unmarshal(name, data, &p.table)
		}
		if err != nil {
			p.err = BrokenManifest(name, err)
		}
		return p
	})
	return found.table, found.err
}

// Settings is Manifest for callers that leave a broken file to its tool.
func (c *Checkout) Settings(dir, name string) Table {
	settings, _ := c.Manifest(path.Join(dir, name))
	return settings
}

func unmarshal(name string, data []byte, into any) error {
	switch path.Ext(name) {
	case ".json":
		return json.Unmarshal(data, into)
	case ".yaml", ".yml":
		return yaml.Unmarshal(data, into)
	}
	err := toml.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// BrokenManifest is the cause for a file that does not parse.
func BrokenManifest(name string, err error) error {
	return verdict.BrokenManifest.Because("%s cannot be read (%v); fix it and run again", name, err)
}

// Parse reads text as Manifest reads a file of that name. It returns nil for a broken text, which is its tool's to report.
func Parse(name, text string) Table {
	var parsed map[string]any
	if unmarshal(name, []byte(text), &parsed) != nil {
		return nil
	}
	return parsed
}

// AsTable returns nil for a value that is no object.
func AsTable(value any) Table {
	switch value := value.(type) {
	case map[string]any:
		return value
	case Table:
		return value
	}
	return nil
}

// Get follows a dotted path.
func (t Table) Get(dotted string) any {
	key, rest, deeper := strings.Cut(dotted, ".")
	if deeper {
		return AsTable(t[key]).Get(rest)
	}
	return t[key]
}

// Sub is Get for an object.
func (t Table) Sub(dotted string) Table { return AsTable(t.Get(dotted)) }

// Text is Get for a string.
func (t Table) Text(dotted string) string {
	text, _ := t.Get(dotted).(string)
	return text
}

// Values returns what is at dotted paths, with a list's items in its place. A "*" stands for each key.
func (t Table) Values(paths ...string) (found []any) {
	for _, dotted := range paths {
		first, rest, deeper := strings.Cut(dotted, ".")
		for _, key := range lists.Filter(t.Keys(), func(key string) bool { return first == key || first == "*" }) {
			switch list, isList := t[key].([]any); {
			case deeper:
				found = append(found, AsTable(t[key]).Values(rest)...)
			case isList:
				found = append(found, list...)
			default:
				found = append(found, t[key])
			}
		}
	}
	return found
}

// Tables is Values for objects. Any other value gives an empty one.
func (t Table) Tables(paths ...string) []Table { return lists.Map(t.Values(paths...), AsTable) }

// Texts is Values for strings.
func (t Table) Texts(paths ...string) (texts []string) {
	for _, value := range t.Values(paths...) {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Keys returns the keys, sorted.
func (t Table) Keys() []string { return slices.Sorted(maps.Keys(t)) }

// Merged lays the objects at dotted paths over each other, in a new one.
func (t Table) Merged(paths ...string) Table {
	merged := Table{}
	for _, table := range t.Tables(paths...) {
		maps.Copy(merged, table)
	}
	return merged
}

// Only returns a copy with nothing but keys.
func (t Table) Only(keys ...string) Table {
	kept := Table{}
	maps.Copy(kept, t)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return kept
}
