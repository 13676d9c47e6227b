// Package settings edits the hooks in an agent client's settings, which are
// JSON with comments. The clients use the same shape:
//
//	{"hooks": {"<Event>": [{"hooks": [{"type": "command", "command": "...", "timeout": 1}]}]}}
//
// Comments, order, indentation, byte-order mark and line ends survive an edit.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Hook is one command that a client runs on an event.
type Hook struct {
	Event   string
	Command string
	// Timeout is in the client's own unit, or 0 if it is not set.
	Timeout int64
}

// Owns picks out the commands that an edit may replace or remove.
type Owns func(command string) bool

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// placed is a hook and the values around it, outermost first: the file, its
// hooks, the event's groups, the group, the group's handlers, the handler.
type placed struct {
	Hook
	path [6]*hujson.Value
}

func (d *document) hooks(owns Owns) []placed {
	var found []placed
	events := member(&d.root, "hooks")
	for _, event := range items(events) {
		if event.value != member(events, event.name) {
			continue
		}
		for _, group := range items(event.value) {
			handlers := member(group.value, "hooks")
			for _, each := range items(handlers) {
				hook := Hook{event.name, stringOf(member(each.value, "command")), literalOf(member(each.value, "timeout")).Int()}
				if owns(hook.Command) {
					found = append(found, placed{hook, [...]*hujson.Value{&d.root, events, event.value, group.value, handlers, each.value}})
				}
			}
		}
	}
	return found
}

// Find lists the owned hooks.
func Find(text []byte, owns Owns) ([]Hook, error) {
	d, err := parseOrBegin(text)
	if err != nil {
		return nil, err
	}
	return lists.Map(d.hooks(owns), func(each placed) Hook { return each.Hook }), nil
}

// Value returns a number, string or boolean at a path of names, as text, or "".
func Value(text []byte, path ...string) string {
	d, err := parse(text)
	if err != nil {
		return ""
	}
	value := &d.root
	for _, name := range path {
		value = member(value, name)
	}
	return stringOf(value)
}

// Set makes hook the only owned one. It takes the place of an earlier one, or
// else goes last: Codex remembers its approval of each hook by position.
func Set(text []byte, hook Hook, owns Owns) ([]byte, error) {
	d, err := parseOrBegin(text)
	if err != nil {
		return nil, err
	}
	if d, err = d.removeAll(owns, hook.Event); err != nil {
		return nil, err
	}
	entry := handler{"command", hook.Command, hook.Timeout}
	if old := d.hooks(owns); len(old) == 0 {
		text, err = d.add(hook.Event, entry)
	} else if text = d.text; old[0].Hook != hook {
		value, step := old[0].path[5], d.step()
		if !bytes.Contains(text[value.StartOffset:value.EndOffset], []byte("\n")) {
			step = ""
		}
		text = splice(text, value.StartOffset, value.EndOffset, d.render(entry, d.margin(value.StartOffset), step))
	}
	if err != nil {
		return nil, err
	}
	if found, err := Find(text, owns); err != nil || !slices.Equal(found, []Hook{hook}) {
		return nil, errors.New("its hooks are laid out in a way that nuhuh cannot edit")
	}
	return text, nil
}

func (d *document) add(event string, entry handler) ([]byte, error) {
	group := map[string]any{"hooks": []handler{entry}}
	events := member(&d.root, "hooks")
	groups := member(events, event)
	switch {
	case events == nil:
		return d.appended(&d.root, "hooks", map[string]any{event: []any{group}}), nil
	case events.Value.Kind() != '{':
		return nil, errors.New(`its "hooks" is not an object`)
	case groups == nil:
		return d.appended(events, event, []any{group}), nil
	case groups.Value.Kind() != '[':
		return nil, fmt.Errorf(`its "hooks.%s" is not a list`, event)
	}
	return d.appended(groups, "", group), nil
}

// Remove takes out the owned hooks, and the lists and objects that held nothing else.
func Remove(text []byte, owns Owns) ([]byte, error) {
	d, err := parseOrBegin(text)
	if err != nil {
		return nil, err
	}
	if len(d.hooks(owns)) == 0 {
		return text, nil
	}
	if d, err = d.removeAll(owns, ""); err != nil {
		return nil, err
	}
	return d.text, nil
}

// Undo is Remove for a file that was original before Set. If nothing else has
// changed since, it starts from the original, which restores what Remove cannot
// know of: an empty list that was already there, or the lack of any value.
func Undo(text, original []byte, event string, owns Owns) ([]byte, error) {
	removed, err := Remove(text, owns)
	if err != nil {
		return nil, err
	}
	hooks, _ := Find(text, owns)
	if i := slices.IndexFunc(hooks, func(hook Hook) bool { return hook.Event == event }); i >= 0 {
		redone, err := Set(original, hooks[i], owns)
		if err == nil {
			redone, err = Remove(redone, owns)
		}
		if err == nil && bytes.Equal(redone, removed) {
			return Remove(original, owns)
		}
	}
	return removed, nil
}

// removeAll spares the first owned hook of the event spared, if that is not "".
func (d *document) removeAll(owns Owns, spared string) (*document, error) {
	for {
		hooks := d.hooks(owns)
		if i := slices.IndexFunc(hooks, func(each placed) bool { return each.Event == spared }); i >= 0 && spared != "" {
			hooks = slices.Delete(hooks, i, i+1)
		}
		if len(hooks) == 0 {
			return d, nil
		}
		// A group goes with its last handler, whatever its matcher.
		const group = 3
		path, depth := hooks[0].path, len(hooks[0].path)-1
		for depth > 1 && (depth-1 == group || d.holdsOnly(path[depth-1]) && !hidesNamesake(path[depth-2], path[depth-1])) {
			depth--
		}
		var err error
		if d, err = parse(d.without(path[depth-1], path[depth])); err != nil {
			return nil, err
		}
	}
}
