package verifiers

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
)

// Options says how claims are checked. The zero value runs the detected commands on the host.
type Options struct {
	// Sandbox, if set, moves every command into a container.
	Sandbox *Sandbox
	// Timeout limits each command. Zero means 8 minutes.
	Timeout time.Duration
	// Deadline, if set, is when every run must have ended. A run that it stops, or that finds no engine,
	// is then unverifiable and no error, so that the other verdicts still count.
	Deadline time.Time
	// Commands maps "test", "build", "lint", "format" and "typecheck" to shell lines that replace
	// the detected commands. They run in CommandDir, which is relative to the work's root.
	// "setup" is a line that runs before the checks, in a sandbox with no network only.
	Commands   map[string]string
	CommandDir string
	// History is what the agent did, if a transcript is at hand.
	History History
	// Implied adds the claim "I broke nothing", where the work changed something and no claim is about tests.
	Implied bool
	// SkipSlow leaves the implied claim unverifiable where a suite's last run took over two minutes.
	SkipSlow bool
	// Admitted is the message's patterns.Reading.Admitted. It narrows the implied claim.
	Admitted map[patterns.Type]patterns.Run
	// Implemented and Wired are those of the patterns.Reading too. They allow the warnings of a stub and of unused code.
	Implemented, Wired []string
	// Foreign marks work from someone else's machine, as in a pull request. What only
	// that machine could show is unverifiable, and no credentials enter a fetch.
	Foreign bool
	// CheckedOut says that the work came as commits, so a change that none holds is not its author's.
	CheckedOut bool
	Reuse      Reuse
	// Progress, if set, is told of each long step. Calls may overlap.
	Progress func(line string)
}

// Reuse lets a run stand for a later one of the same commands, on the same files, in the same image and with no network.
// The zero Reuse runs everything.
type Reuse struct {
	// Session names the checks that share their runs.
	Session string
	// OnHost says that nothing has been done to this machine either, so that a run on it may stand too.
	OnHost bool
}

// Sandbox says what a container gets beyond the tree.
type Sandbox struct {
	// Connect is called at most once, and only if a command has to run.
	Connect func(ctx context.Context) (Engine, error)
	// Images maps a toolchain's name, or "" for all, to the image to use.
	Images map[string]string
	// Include lists ignored files, folders and globs to copy in too.
	Include []string
	// Variables names host variables to pass.
	Variables []string
	// Services replace those of the project's workflow and compose file. ServicesEdited says that the work would have others.
	Services       []Service
	ServicesEdited bool
	Network        bool
	Limits         sandbox.Limits
	// SkipBaseTests turns off the run of the base's tests against the new code.
	SkipBaseTests bool
}

// Engine is the part of a container engine that verifying needs.
type Engine interface {
	sandbox.Runner
	SharesDisk() bool
}

// History is the part of a transcript that verifying needs.
type History interface {
	// Commands yields the agent's shell commands, newest first.
	Commands() iter.Seq2[AgentCommand, error]
	// Edited reports whether the agent's edit tool changed the file.
	Edited(absolutePath string) (bool, error)
	// EditedElsewhere returns a file that the edit tool changed outside root, and whose path has the slash-separated ending, or "".
	EditedElsewhere(root, ending string) (string, error)
}

// AgentCommand is a shell command that the agent ran, with the output that it saw.
type AgentCommand struct {
	Line   string
	Output string
	Failed bool
	// Unfinished marks a command that was interrupted or left running: neither Output nor Failed tells how it ended.
	Unfinished bool
	// At is when it was recorded, or zero.
	At time.Time
}

const defaultTimeout = 8 * time.Minute

func (o Options) settings() run.Settings {
	settings := run.Settings{Timeout: cmp.Or(o.Timeout, defaultTimeout), Deadline: o.Deadline, PullRequest: o.Foreign}
	if s := o.Sandbox; s != nil {
		settings.Sandboxed, settings.Images, settings.Include, settings.Variables, settings.Network, settings.Limits = true, s.Images, s.Include, s.Variables, s.Network, s.Limits
		settings.Setup, settings.SetupDir = o.Commands["setup"], o.CommandDir
	}
	return settings
}
