package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const (
	// AnswerWithin is how long the gate works on a stop unless told otherwise.
	AnswerWithin = 9*time.Minute + 30*time.Second
	// grace is what the client allows beyond that, for clean-up and the answer.
	grace = 30 * time.Second
	// overhead is what a stop takes beyond one command's time limit.
	overhead = 90 * time.Second
)

// These answer for a binary that is gone or has crashed. Its exit codes, 127 and 2, would otherwise send the agent back.
// Neither may hold a quote or an escape, which the shells read in different ways.
const (
	privateFallback = "nuhuh could not run, so nothing was checked. Run nuhuh doctor."
	sharedMark      = "This project has its agents checked by nuhuh"
	sharedFallback  = sharedMark + ", which is not on your PATH or could not run, so nothing was checked. " +
		"To install it, ask your team for its package or its source, and in the source run go install ./cmd/nuhuh."
)

// Mode is how the installed gate checks.
type Mode struct {
	// Sandbox is "" for the host, "auto" for any engine, or an engine's name.
	Sandbox                 string
	Audit, Implied, Offline bool
	// KeepImplied leaves Implied as a hook that is already installed has it.
	KeepImplied bool
	// Timeout limits each command. Zero leaves it to the configuration.
	Timeout time.Duration
}

// hooks returns the entries that run binary. Their command holds no version, since
// a client may ask for approval again whenever the command changes.
func (m Mode) hooks(t target, binary string) []settings.Hook {
	words := []string{"gate", "--agent", t.client.Name}
	switch {
	case m.Audit:
		words = append(words, "--audit")
	case m.Sandbox == "":
		words = append(words, "--no-sandbox")
	case m.Sandbox == "auto":
		words = append(words, "--sandbox")
	default:
		words = append(words, "--sandbox="+m.Sandbox)
	}
	if m.Implied {
		words = append(words, "--implied")
	}
	if m.Offline {
		words = append(words, "--offline")
	}
	within := max(AnswerWithin, (m.Timeout + overhead).Round(time.Second))
	if m.Timeout > 0 {
		words = append(words, "--timeout="+m.Timeout.String(), "--answer-within="+within.String())
	}
	if t.scope != "" {
		words = append(words, scopeFlag+t.scope)
	}
	if t.shared {
		binary = ""
	}
	kind, arguments := t.client.Hook, strings.Join(words, " ")
	// A committed hook must be the same whoever writes it.
	isPowerShell := runtime.GOOS == "windows" && kind.WindowsPowerShell && !t.shared
	hook := settings.Hook{Command: commandLine(isPowerShell, kind, binary, arguments), Timeout: int64((within + grace) / kind.TimeUnit), Shape: kind.Shape}
	if kind.Shape == settings.PerShell {
		hook.PowerShell = commandLine(true, kind, binary, arguments)
	}
	return lists.Map(kind.Events(), func(event string) settings.Hook {
		hook.Event = event
		return hook
	})
}

// commandLine takes "" for the nuhuh on PATH.
func commandLine(isPowerShell bool, kind agent.Hook, binary, arguments string) string {
	program, fallback := "nuhuh", sharedFallback
	if binary != "" {
		program, fallback = "'"+strings.ReplaceAll(filepath.ToSlash(binary), "'", `'\''`)+"'", privateFallback
	}
	if binary != "" && isPowerShell {
		// PowerShell takes typographic quotes for its own.
		program = "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(binary) + "'"
	}
	answer := fmt.Sprintf(cmp.Or(kind.Tell, `{"systemMessage":%s}`), `"`+fallback+`"`)
	if isPowerShell {
		return fmt.Sprintf("& %s %s; if (-not $?) { '%s' }; exit 0", program, arguments, answer)
	}
	return fmt.Sprintf("%s %s || echo '%s'", program, arguments, answer)
}

// binaryPattern matches the path to nuhuh in a hook, in quotes or bare.
const binaryPattern = `'((?:[^']|'\\''|'')*[/\\]nuhuh(?:\.exe)?)'|((?:[\w./-]*/)?nuhuh)`

// A command that does anything besides run the gate is the user's own, and matches neither of these.
var (
	gateCommand = words.Pattern(`^(?:& )?(?:` + binaryPattern + `) gate((?: +[\w=.µ-]+)*)(?: \|\| echo '[^']*'|; if \(-not \$\?\) \{ '[^']*' \}; exit 0)?$`)
	npmCommand  = words.Pattern(`^npx +(?:(?:--yes|-y) +)?nuhuh(?:@[\w.^~+-]+)? +gate(?: +[\w=.-]+)*$`)
)

func isGate(command string) bool { return gateCommand().MatchString(strings.TrimSpace(command)) }

func isNpmGate(command string) bool { return npmCommand().MatchString(strings.TrimSpace(command)) }

func isAnyGate(command string) bool { return isGate(command) || isNpmGate(command) }

func isShared(command string) bool { return strings.Contains(command, sharedMark) && isGate(command) }

const scopeFlag = "--only-in="

// Scope is the value of --only-in for the project around dir.
func Scope(dir string) string {
	_, root, _ := check.Locate(dir)
	return statefile.Name(root)
}

// scopeOf returns the project that a gate among the user's settings is for, or "" for all.
func scopeOf(command string) string {
	_, rest, _ := strings.Cut(command, " "+scopeFlag)
	scope, _, _ := strings.Cut(rest, " ")
	return strings.TrimSuffix(scope, ";")
}

// splitCommand takes apart a command for which isGate holds.
func splitCommand(command string) (binary string, flags []string) {
	parts := gateCommand().FindStringSubmatch(strings.TrimSpace(command))
	unquote := strings.NewReplacer(`'\''`, "'", "''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛")
	return unquote.Replace(parts[1]) + parts[2], strings.Fields(parts[3])
}

// Resolve takes the user's choices from request, and says in a sentence where the hook will run its checks.
// With neither request.Sandbox nor onHost, that depends on whether an engine answers. A teammate's engine cannot be asked.
func (m *Mode) Resolve(ctx context.Context, request check.Request, onHost, shared bool) (string, error) {
	m.Offline, m.Timeout = request.Offline, request.Settings.Timeout.Duration
	switch {
	case m.Audit && (request.Sandbox || m.Implied):
		return "", errors.New("--audit runs nothing, so it takes neither --sandbox nor --implied; drop one")
	case m.Audit:
		return "Claims about checks are compared with the output that the agent saw. Nothing is run.", nil
	case shared && request.Sandbox:
		m.Sandbox = cmp.Or(request.Engine, "auto")
		return "Checks run in the sandbox, so everyone needs a container engine.", nil
	case shared:
		return "Checks run on each person's machine, with no sandbox. Pass --sandbox if everyone has a container engine.", nil
	case onHost:
		return "Checks run on this machine, with no sandbox.", nil
	}
	engine, err := sandbox.Connect(ctx, sandbox.Options{Engine: request.Engine})
	if err != nil {
		if request.Sandbox {
			return "", err
		}
		return "Checks run on this machine, since no container engine answered. Start one and run `nuhuh init` again for the sandbox.", ctx.Err()
	}
	defer engine.Close()
	m.Sandbox = cmp.Or(request.Engine, "auto")
	return fmt.Sprintf("Checks run in the sandbox (%s). Run `nuhuh prepare` so that the first one need not wait for a pull.", engine.Describe()), nil
}
