// Package settings edits the hooks in an agent client's settings, which are
// JSON with comments.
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

// Shape is how a client lists the commands of an event, under {"hooks": {"<Event>": [...]}}.
type Shape int

// The shapes.
const (
	// Grouped is {"hooks": [{"type": "command", "command": "...", "timeout": 1}]}.
	Grouped Shape = iota
	// Flat is {"command": "...", "timeout": 1}.
	Flat
	// PerShell is {"type": "command", "bash": "...", "powershell": "...", "timeoutSec": 1}.
	PerShell
)

// Hook is one command that a client runs on an event.
type Hook struct {
	Event   string
	Command string
	// Timeout is in the client's own unit, or 0 if it is not set.
	Timeout int64
	Shape   Shape
	// PowerShell is the command's other spelling, in the shape PerShell.
	PowerShell string
}

// Owns picks out the commands that an edit may replace or remove.
type Owns func(command string) bool

type handler struct {
	Type       string `json:"type,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Timeout    int64  `json:"timeout,omitempty"`
	TimeoutSec int64  `json:"timeoutSec,omitempty"`
}

func (h Hook) handler() handler {
	switch h.Shape {
	case Flat:
		return handler{Command: h.Command, Timeout: h.Timeout}
	case PerShell:
		return handler{Type: "command", Bash: h.Command, PowerShell: h.PowerShell, TimeoutSec: h.Timeout}
	}
	return handler{Type: "command", Command: h.Command, Timeout: h.Timeout}
}

func hookIn(event string, shape Shape, v *hujson.Value) Hook {
	if member(v, "bash") != nil && shape != Grouped {
		return Hook{event, stringOf(member(v, "bash")), literalOf(member(v, "timeoutSec")).Int(), PerShell, stringOf(member(v, "powershell"))}
	}
	return Hook{Event: event, Command: stringOf(member(v, "command")), Timeout: literalOf(member(v, "timeout")).Int(), Shape: shape}
}

// placed is a hook and the values around it, outermost first: the file, its hooks,
// the event's list, in the shape Grouped the group and its handlers, and the handler.
type placed struct {
	Hook
	path []*hujson.Value
}

func (d *document) hooks(owns Owns) (found []placed) {
	events := member(&d.root, "hooks")
	for _, event := range items(events) {
		if event.value != member(events, event.name) {
			continue
		}
		for _, group := range items(event.value) {
			path, handlers := []*hujson.Value{&d.root, events, event.value, group.value}, member(group.value, "hooks")
			if handlers == nil {
				found = append(found, placed{hookIn(event.name, Flat, group.value), path})
			}
			for _, each := range items(handlers) {
				found = append(found, placed{hookIn(event.name, Grouped, each.value), append(slices.Clip(path), handlers, each.value)})
			}
		}
	}
	return lists.Filter(found, func(each placed) bool { return owns(each.Command) })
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

// Set makes the hooks, each of another event, the only owned ones. One takes the place of an
// earlier one, or else goes last: Codex remembers its approval of each hook by position.
func Set(text []byte, owns Owns, hooks ...Hook) ([]byte, error) {
	d, err := parseOrBegin(text)
	if err == nil {
		d, err = d.removeAll(owns, hooks)
	}
	for _, hook := range hooks {
		if err == nil {
			d, err = d.set(hook, owns)
		}
	}
	if err != nil {
		return nil, err
	}
	found := d.hooks(owns)
	if len(found) != len(hooks) || slices.ContainsFunc(found, func(each placed) bool { return !slices.Contains(hooks, each.Hook) }) {
		return nil, errors.New("its hooks are laid out in a way that nuhuh cannot edit")
	}
	return d.text, nil
}

func (d *document) set(hook Hook, owns Owns) (*document, error) {
	old := lists.Find(d.hooks(owns), func(each placed) bool { return each.Event == hook.Event })
	if old.path == nil {
		text, err := d.add(hook)
		if err != nil {
			return nil, err
		}
		return parse(text)
	} else if old.Hook == hook {
		return d, nil
	}
	value, step := old.path[len(old.path)-1], d.step()
	if !bytes.Contains(d.text[value.StartOffset:value.EndOffset], []byte("\n")) {
		step = ""
	}
	return parse(splice(d.text, value.StartOffset, value.EndOffset, d.render(hook.handler(), d.margin(value.StartOffset), step)))
}

func (d *document) add(hook Hook) ([]byte, error) {
	event, group := hook.Event, any(hook.handler())
	if hook.Shape == Grouped {
		group = map[string]any{"hooks": []any{group}}
	}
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
	if d, err = d.removeAll(owns, nil); err != nil {
		return nil, err
	}
	return d.text, nil
}

// Undo is Remove for a file that was original before Set. If nothing else has
// changed since, it starts from the original, which restores what Remove cannot
// know of: an empty list that was already there, or the lack of any value.
func Undo(text, original []byte, owns Owns) ([]byte, error) {
	removed, err := Remove(text, owns)
	if err != nil {
		return nil, err
	}
	if hooks, _ := Find(text, owns); len(hooks) > 0 {
		redone, err := Set(original, owns, hooks...)
		if err == nil {
			redone, err = Remove(redone, owns)
		}
		if err == nil && bytes.Equal(redone, removed) {
			return Remove(original, owns)
		}
	}
	return removed, nil
}

// removeAll spares the first owned hook whose place each of the coming ones can take.
func (d *document) removeAll(owns Owns, coming []Hook) (*document, error) {
	for {
		hooks := d.hooks(owns)
		for _, hook := range coming {
			if i := slices.IndexFunc(hooks, func(old placed) bool {
				return old.Event == hook.Event && (old.Shape == Grouped) == (hook.Shape == Grouped)
			}); i >= 0 {
				hooks = slices.Delete(hooks, i, i+1)
			}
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
