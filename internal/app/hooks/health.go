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
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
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

	command, folder string
	timeout         time.Duration
}

// Inspect reports on the hooks that apply in dir, the user's global ones
// included. It runs none of them. self is the binary that they should match.
func Inspect(dir, self string) []Health {
	var all []Health
	for _, client := range clients.All() {
		private := ""
		for _, hook := range installedFor(client, dir) {
			if hook.command != "" {
				hook.examine(self)
				if off := switchedOff(client, dir); off != "" {
					hook.problem("hooks are turned off in %s; remove that setting", off)
				}
			}
			if hook.command != "" && !isShared(hook.command) {
				if private != "" {
					hook.problem("%s runs a gate too, so each stop is checked twice; remove one with `nuhuh uninit`", private)
				}
				private = cmp.Or(private, hook.Path)
			}
			all = append(all, hook)
		}
	}
	return all
}

// settingsFor lists a client's settings in dir, the strongest first.
func settingsFor(client *agent.Client, dir string) []target {
	targets := Place{Client: client, Dir: dir}.inProject()
	if user, err := (Place{Client: client, Global: true}).inHome(); err == nil {
		return lists.AppendNew(targets, user)
	}
	return targets
}

// installedFor also lists files that seem to hold a gate but cannot be read, with no command.
func installedFor(client *agent.Client, dir string) []Health {
	var found []Health
	all := settingsFor(client, dir)
	for _, t := range all {
		file, err := readSettings(t.path)
		if err != nil || !bytes.Contains(file.text, []byte("nuhuh")) {
			continue
		}
		hooks, err := t.find(file.text, isAnyGate)
		if err != nil {
			broken := Health{Client: client, Path: t.path}
			broken.problem("the file cannot be parsed (%v); correct it", err)
			found = append(found, broken)
		}
		for _, hook := range hooks {
			health, scope := Health{Client: client, Path: t.path, command: hook.Command, folder: t.folder}, scopeOf(hook.Command)
			isExtra := slices.Contains(client.Hook.OtherEvents, hook.Event) && slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.Event == client.Hook.Event })
			if isExtra || scope != "" && scope != Scope(dir) {
				continue
			} else if scope != "" {
				health.folder = all[0].folder
			}
			health.timeout = cmp.Or(time.Duration(hook.Timeout)*client.Hook.TimeUnit, client.Hook.DefaultTimeout)
			if hook.Event != client.Hook.Event {
				health.problem("it is on the event %q, not %s; run `nuhuh init`", hook.Event, client.Hook.Event)
			}
			found = append(found, health)
		}
	}
	return found
}

// HasShared reports whether the project around dir has a shared hook. It is quick enough for every stop.
func HasShared(client *agent.Client, dir string) bool {
	return slices.ContainsFunc(Place{Client: client, Dir: dir, Shared: true}.inProject(), func(t target) bool {
		file, _ := readSettings(t.path)
		return bytes.Contains(file.text, []byte(sharedMark))
	})
}

// HasPrivate reports whether a hook of the user's own runs checks in dir.
func HasPrivate(client *agent.Client, dir string) bool {
	return slices.ContainsFunc(installedFor(client, dir), func(h Health) bool {
		return isGate(h.command) && !isShared(h.command) && !strings.Contains(h.command, " --audit")
	})
}

// RemovedSince returns a file in which init put a hook that something other than uninit has since taken out, or "".
func RemovedSince(client *agent.Client, dir string, moment time.Time) string {
	return lists.Find(settingsFor(client, dir), func(t target) bool {
		file, err := readSettings(t.path)
		if record, _ := file.recorded(); err != nil || record.Version == 0 || bytes.Contains(file.text, []byte(" gate ")) {
			return false
		}
		info, err := os.Stat(lists.Find(hostpath.Ancestry(t.path), hostpath.Exists))
		return err == nil && info.ModTime().After(moment)
	}).path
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

	if path, err := exec.LookPath(binary); isShared(h.command) {
		if h.Mode += " (shared)"; err != nil {
			h.problem("nuhuh is not on PATH, so nothing is checked; put it there")
		}
	} else if err != nil {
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
	for _, t := range settingsFor(client, dir) {
		file, _ := readSettings(t.path)
		if value := settings.Value(file.text, off...); value == client.Hook.OffValue {
			return t.path
		} else if value != "" {
			break
		}
	}
	return ""
}
