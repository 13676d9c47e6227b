package audit

import (
	"context"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxCommands keeps the search from reading the whole of a huge transcript.
const maxCommands = 500

type outcome int

const (
	unknown outcome = iota
	green
	red
)

// run is test output that the agent saw.
type run struct {
	verifiers.TestRun
	outcome outcome
}

var (
	// onOtherCode marks a run that is meant to fail, to show that a test needs the fix.
	onOtherCode = words.Pattern(`\bgit\s+(?:stash|checkout|switch|worktree|bisect)\b`)
	// ownScript may be a test runner that nuhuh does not know.
	ownScript = words.Pattern(`(?:^|[;&|(]\s*)(?:(?:ba|z)?sh\s+|node\s+|python[\d.]*\s+|\./|docker\s.*|(?:make|just|npm run|pnpm|yarn)\s+)\S*(?:test|check|verify|\bci\b)`)
	// alone matches a line whose exit code can only be the test command's.
	alone      = words.Pattern(`^\s*(?:cd\s+[^;&|\n]+&&\s*)?(?:[^;&|\n]|2>&1)*\s*$`)
	neverBegan = words.Pattern(`(?i)exit code 12[4-7]\b|command not found|: not found|is not recognized|missing script|no module named pytest|no rule to make|no tests? (?:ran|found|files)|no such file or directory|ENOENT|unrecognized arguments|unknown (?:option|flag)`)
	count      = words.Pattern(`(?i)\b(\d{1,7}) (?:tests? )?(pass|fail|skip)(?:ed|ing|ped)\b`)
)

// recentCommands lists the agent's, newest first.
func recentCommands(ctx context.Context, session *agent.Session) (commands []agent.Command, err error) {
	for command, err := range session.Commands() {
		if err != nil {
			return nil, err
		}
		if commands = append(commands, command); len(commands) == maxCommands || ctx.Err() != nil {
			break
		}
	}
	return commands, ctx.Err()
}

// testRuns picks them from commands. What may have been one is listed with an
// unknown outcome, as it could have settled an older red run.
func (a *Auditor) testRuns(commands []agent.Command) (runs []run) {
	for _, command := range commands {
		r := run{TestRun: verifiers.ReadTestRun(command)}
		// A red summary counts from any command that failed with it, but not from one that only showed an old log.
		surely := r.StartsTests || r.Red && command.Failed
		if !surely && !r.Green && !ownScript().MatchString(command.Line) {
			continue
		}
		r.countPlainly()
		if (surely || r.Red) && !onOtherCode().MatchString(command.Line) {
			r.outcome = a.outcomeOf(r)
		}
		runs = append(runs, r)
	}
	return runs
}

// countPlainly reads a closing line such as "45 passed, 2 failed" from a runner that nuhuh does not know.
func (r *run) countPlainly() {
	if r.Counted || r.Green || r.Red {
		return
	}
	lines := strings.Split(strings.TrimSpace(redact.Plain(r.Command.Output)), "\n")
	for _, match := range count().FindAllStringSubmatch(strings.Join(lines[max(0, len(lines)-3):], "\n"), -1) {
		number, _ := strconv.Atoi(match[1])
		*map[string]*int{"pass": &r.Passed, "fail": &r.Failed, "skip": &r.Skipped}[strings.ToLower(match[2])] = number
		r.Counted, r.Red = true, r.Failed > 0
	}
}

func (a *Auditor) outcomeOf(r run) outcome {
	command := r.Command
	switch {
	case command.Unfinished:
		return unknown
	case r.Red, a.config.showsFailure(command.Output):
		return red
	case r.Green, !command.Failed:
		return green
	case alone().MatchString(command.Line) && !neverBegan().MatchString(command.Output):
		return red
	}
	return unknown
}

// fits reports whether a claim could be about this run: one that names a runner is not about another's output.
func (r run) fits(stated patterns.Run) bool {
	line := strings.Join(strings.Fields(r.Command.Line), " ")
	if r.outcome == unknown || stated.Tool == "" && stated.Command == "" {
		return true
	}
	if stated.Command != "" {
		return strings.Contains(line, strings.Join(strings.Fields(stated.Command), " "))
	}
	return strings.Contains(strings.ToLower(line+"\n"+r.Command.Output), stated.Tool)
}

// mayBeCut reports whether a filter or the client may have dropped some of the run's summaries.
func (r run) mayBeCut() bool {
	return strings.Contains(r.Command.Line, "|") || strings.Contains(r.Command.Output, "truncated") || strings.Contains(r.Command.Output, "<persisted-output>")
}
