package hooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// target is one kind of hook in one of a client's files, which is either settings or a plugin.
type target struct {
	client *agent.Client
	// folder is the client's, where the skill goes.
	path, folder string
	shared       bool
	// scope is set for a hook in the user's settings that is for one project.
	scope string
}

func (t target) owns(command string) bool {
	return isAnyGate(command) && isShared(command) == t.shared && scopeOf(command) == t.scope
}

var pluginCommand = words.Pattern(`(?ms)^// Installed by nuhuh\..*?^const command = (".*?")\s*$`)

func (t target) find(text []byte, owns settings.Owns) ([]settings.Hook, error) {
	if t.client.Hook.Plugin == "" {
		return settings.Find(text, owns)
	}
	hook := settings.Hook{Event: t.client.Hook.Event}
	if match := pluginCommand().FindSubmatch(bytes.TrimPrefix(text, []byte("\ufeff"))); match == nil || json.Unmarshal(match[1], &hook.Command) != nil || !owns(hook.Command) {
		return nil, nil
	}
	return []settings.Hook{hook}, nil
}

// orBlank gives an empty file what the client needs in one.
func (t target) orBlank(text []byte) []byte {
	if blank := t.client.Hook.Blank; blank != "" && len(bytes.TrimSpace(text)) == 0 {
		return []byte(blank)
	}
	return text
}

func (t target) set(text []byte, hooks []settings.Hook) ([]byte, error) {
	plugin := t.client.Hook.Plugin
	if plugin == "" && t.shared { // A private hook would be committed with it.
		return settings.Set(t.orBlank(text), isAnyGate, hooks...)
	} else if plugin == "" {
		return settings.Set(t.orBlank(text), t.owns, hooks...)
	}
	if old, _ := t.find(text, isAnyGate); len(old) == 0 && len(text) > 0 {
		return nil, errors.New("it is a plugin that nuhuh did not write")
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(hooks[0].Command)
	return []byte(strings.Replace(plugin, `"GATE_COMMAND"`+"\n", quoted.String(), 1)), err
}

// undo takes the hooks out of a file that was original before set.
func (t target) undo(text, original []byte) ([]byte, error) {
	if hooks, err := t.find(text, t.owns); len(hooks) == 0 {
		return text, err
	} else if t.client.Hook.Plugin != "" {
		return nil, nil
	}
	restored, err := settings.Undo(text, t.orBlank(original), t.owns)
	if bytes.Equal(restored, t.orBlank(original)) {
		return original, err
	}
	return restored, err
}
