package hooks

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
)

// Health is the state of one installed hook.
type Health struct {
	Client *agent.Client
	Path   string
	// Mode is the gate's flags, such as "--sandbox --implied".
	Mode string
	// Problems each name a cause and its cure. A healthy hook has none.
	Problems []string

	command string
	timeout time.Duration
}

// Inspect reports on the hooks that apply in dir, the user's global ones
// included. It runs none of them. self is the binary that they should match.
func Inspect(dir, self string) []Health {
	var all []Health
	for _, client := range clients.All() {
		installed := installedFor(client, dir)
		for i, hook := range installed {
			if hook.command != "" {
				hook.examine(self)
				if off := switchedOff(client, dir); off != "" {
					hook.problem("hooks are turned off in %s; remove that setting", off)
				}
				if i > 0 && installed[0].command != "" {
					hook.problem("%s runs a gate too, so each stop is checked twice; remove one with `nuhuh uninit`", installed[0].Path)
				}
			}
			all = append(all, hook)
		}
	}
	return all
}

// settingsFor lists a client's settings in dir, the strongest first.
func settingsFor(client *agent.Client, dir string) []string {
	files, _ := Place{Client: client, Dir: dir}.files()
	user, _ := Place{Client: client, Global: true}.files()
	return lists.AppendNew(files, user...)
}

// installedFor also lists files that seem to hold a gate but cannot be read, with no command.
func installedFor(client *agent.Client, dir string) []Health {
	var found []Health
	for _, path := range settingsFor(client, dir) {
		file, err := readSettings(path)
		if err != nil || !bytes.Contains(file.text, []byte("nuhuh")) {
			continue
		}
		hooks, err := settings.Find(file.text, isAnyGate)
		if err != nil {
			broken := Health{Client: client, Path: path}
			broken.problem("the file cannot be parsed (%v); correct it", err)
			found = append(found, broken)
		}
		for _, hook := range hooks {
			health := Health{Client: client, Path: path, command: hook.Command}
			health.timeout = cmp.Or(time.Duration(hook.Timeout)*client.Hook.TimeUnit, client.Hook.DefaultTimeout)
			if hook.Event != client.Hook.Event {
				health.problem("it is on the event %q, not %s; run `nuhuh init`", hook.Event, client.Hook.Event)
			}
			found = append(found, health)
		}
	}
	return found
}

func (h *Health) problem(format string, args ...any) {
	h.Problems = append(h.Problems, fmt.Sprintf(format, args...))
}

func (h *Health) examine(self string) {
	if isNpmGate(h.command) {
		h.Mode = "npm tool"
		h.problem("it runs the npm tool; run `nuhuh uninit`, then `nuhuh init`")
		return
	}
	binary, flags := splitCommand(h.command)
	if i := slices.Index(flags, "--agent"); i >= 0 {
		flags = slices.Delete(flags, i, min(i+2, len(flags)))
	}
	h.Mode = cmp.Or(strings.Join(flags, " "), "--no-sandbox")

	if path, err := exec.LookPath(binary); err != nil {
		h.problem("%s is gone or cannot be run, so nothing is checked; run `nuhuh init`", binary)
	} else if !sameContent(path, self) {
		h.problem("it runs another build of nuhuh than this one; run `nuhuh init` to upgrade it")
	}
	within := AnswerWithin
	if _, rest, set := strings.Cut(h.Mode, "--answer-within"); set && len(rest) > 1 {
		value, _, _ := strings.Cut(rest[1:], " ")
		within, _ = time.ParseDuration(value)
	}
	if h.timeout <= within {
		h.problem("the client stops it after %v, but it may take %v to answer; run `nuhuh init`", h.timeout, within)
	}
	if find := h.Client.Hook.Problem; find != nil {
		if problem := find(h.Path); problem != "" {
			h.problem("%s", problem)
		}
	}
}

func sameContent(a, b string) bool {
	first, err := os.ReadFile(a)
	second, otherErr := os.ReadFile(b)
	return err == nil && otherErr == nil && bytes.Equal(first, second)
}

// switchedOff returns the file that turns the client's hooks off, or "".
func switchedOff(client *agent.Client, dir string) string {
	off := client.Hook.OffSwitch
	if off == nil {
		return ""
	}
	for _, path := range settingsFor(client, dir) {
		file, _ := readSettings(path)
		if value := settings.Value(file.text, off...); value == client.Hook.OffValue {
			return path
		} else if value != "" {
			break
		}
	}
	return ""
}
