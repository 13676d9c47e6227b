package workflow

import (
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// node is YAML with its aliases and merges resolved, its keys in order, and its scalars as they are
// written, so that 3.10 stays 3.10. What is absent is nil, and reads as empty.
type node struct {
	scalar string
	list   []*node
	keys   []string
	fields map[string]*node
	// isReference marks GitLab's !reference, whose list is a path.
	isReference bool
}

// parse takes the last document, since GitLab's first may be a header.
func parse(text string) (root *node, err error) {
	budget := 2_000 + 4*len(text)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		switch next := convert(document.Content[0], &budget); {
		case budget < 0:
			return nil, errors.New("with its aliases it is too large")
		case next != nil && next.fields == nil:
			return nil, errors.New("it is no YAML mapping")
		case next != nil:
			root = next
		}
	}
}

func convert(from *yaml.Node, budget *int) *node {
	if *budget--; *budget < 0 || from.Tag == "!!null" {
		return nil
	}
	switch from.Kind {
	case yaml.AliasNode:
		return convert(from.Alias, budget)
	case yaml.SequenceNode:
		n := &node{list: []*node{}, isReference: from.Tag == "!reference"}
		for _, item := range from.Content {
			n.list = append(n.list, convert(item, budget))
		}
		return n
	case yaml.MappingNode:
		n := &node{fields: map[string]*node{}}
		for pair := range slices.Chunk(from.Content, 2) {
			value := convert(pair[1], budget)
			if pair[0].Tag != "!!merge" {
				n.set(pair[0].Value, value)
				continue
			}
			for _, merged := range value.items() {
				for key, value := range merged.pairs() {
					if !n.has(key) {
						n.set(key, value)
					}
				}
			}
		}
		return n
	}
	return &node{scalar: from.Value}
}

func (n *node) set(key string, value *node) {
	if !n.has(key) {
		n.keys = append(n.keys, key)
	}
	n.fields[key] = value
}

func (n *node) has(key string) (found bool) {
	if n != nil {
		_, found = n.fields[key]
	}
	return found
}

// with returns a copy that has one more key.
func (n *node) with(key string, value *node) *node {
	copied := &node{fields: map[string]*node{}}
	if n != nil {
		copied.keys = slices.Clone(n.keys)
		maps.Copy(copied.fields, n.fields)
	}
	copied.set(key, value)
	return copied
}

func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n != nil {
			n = n.fields[key]
		}
	}
	return n
}

func (n *node) text(keys ...string) string {
	if n = n.get(keys...); n == nil {
		return ""
	}
	return n.scalar
}

// items takes anything but a list for a list of one.
func (n *node) items() []*node {
	if n == nil {
		return nil
	} else if n.list == nil {
		return []*node{n}
	}
	return n.list
}

func (n *node) pairs() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for i := 0; n != nil && i < len(n.keys); i++ {
			if !yield(n.keys[i], n.fields[n.keys[i]]) {
				return
			}
		}
	}
}

// plain returns strings, lists and maps, with each string as expand gives it.
func (n *node) plain(expand func(string) string) any {
	switch {
	case n == nil:
		return nil
	case n.list != nil:
		return lists.Map(n.list, func(item *node) any { return item.plain(expand) })
	case n.fields == nil:
		return expand(n.scalar)
	}
	fields := map[string]any{}
	for key, value := range n.pairs() {
		fields[key] = value.plain(expand)
	}
	return fields
}

// service reads an entry that may be just its image.
func (n *node) service(name, imageKey string, expand func(string) string) Service {
	settings, isMap := n.plain(expand).(map[string]any)
	if !isMap {
		settings = map[string]any{imageKey: expand(n.text())}
	}
	return Service{name, settings}
}
