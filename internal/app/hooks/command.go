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
	"github.com/nuhuh-dev/nuhuh/internal/settings"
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

// fallback answers for a binary that is gone or has crashed. Their exit codes,
// 127 and 2, would otherwise send the agent back.
const fallback = `'{"systemMessage":"nuhuh could not run, so nothing was checked. Run nuhuh doctor."}'`

// Mode is how the installed gate checks.
type Mode struct {
	// Sandbox is "" for the host, "auto" for any engine, or an engine's name.
	Sandbox                 string
	Audit, Implied, Offline bool
	// Timeout limits each command. Zero leaves it to the configuration.
	Timeout time.Duration
}

// hook returns the entry that runs binary. Its command holds no version, since
// a client may ask for approval again whenever the command changes.
func (m Mode) hook(client *agent.Client, binary string) settings.Hook {
	words := []string{"gate", "--agent", client.Name}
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
	return settings.Hook{
		Event:   client.Hook.Event,
		Command: commandLine(runtime.GOOS, client, binary, strings.Join(words, " ")),
		Timeout: int64((within + grace) / client.Hook.TimeUnit),
	}
}

func commandLine(system string, client *agent.Client, binary, arguments string) string {
	if system == "windows" && client.Hook.WindowsPowerShell {
		// PowerShell takes typographic quotes for its own.
		doubled := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(binary)
		return fmt.Sprintf("& '%s' %s; if (-not $?) { %s }; exit 0", doubled, arguments, fallback)
	}
	return fmt.Sprintf("'%s' %s || echo %s", strings.ReplaceAll(filepath.ToSlash(binary), "'", `'\''`), arguments, fallback)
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

// splitCommand takes apart a command for which isGate holds.
func splitCommand(command string) (binary string, flags []string) {
	parts := gateCommand().FindStringSubmatch(strings.TrimSpace(command))
	unquote := strings.NewReplacer(`'\''`, "'", "''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛")
	return unquote.Replace(parts[1]) + parts[2], strings.Fields(parts[3])
}

// Resolve takes the user's choices from request, and says in a sentence where the hook will run its checks.
// With neither request.Sandbox nor onHost, that depends on whether an engine answers.
func (m *Mode) Resolve(ctx context.Context, request check.Request, onHost bool) (string, error) {
	m.Offline, m.Timeout = request.Offline, request.Settings.Timeout.Duration
	switch {
	case m.Audit && (request.Sandbox || m.Implied):
		return "", errors.New("--audit runs nothing, so it takes neither --sandbox nor --implied; drop one")
	case m.Audit:
		return "Claims about tests are compared with the output that the agent saw. Nothing is run.", nil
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
