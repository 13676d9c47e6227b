package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// TestJob is the workflow's job that runs a project's tests, as far as their services go. The zero TestJob is none.
type TestJob struct {
	workflow.Job
	// Env has the variables of the tests.
	Env map[string]string
	// DoesWithout is set where another job runs the same tests with no service.
	DoesWithout bool
	// These come before the tests: the commands that migrate, another that fills a database, and the files given to compose.
	Migrations   []workflow.Command
	LeftOut      string
	ComposeFiles []string
}

// TestJobOf returns the one of jobs that comes closest to running command. Of two that are as close, one with services wins.
func TestJobOf(p Project, command Command, jobs []workflow.Job) (found TestJob) {
	site := siteOf(p)
	commands := site.CommandsOf(jobs)
	checks := checksAmong(commands, site, Test, command)
	if checks == nil {
		return found
	}
	const whole = 2
	closeness := func(c ciCheck) int {
		isCovered := covers(command, c, nil)
		return max(count(isCovered)+count(isCovered && c.isWhole && len(with(c.options, selects)) == 0), (whole+1)*count(isSameScript(c.call, command)))
	}
	rank := func(c ciCheck) int { return 2*closeness(c) + count(c.Job.Services != nil) }
	best := slices.MaxFunc(checks, func(a, b ciCheck) int { return rank(a) - rank(b) })
	found = TestJob{Job: *best.Job, Env: best.Env}
	found.DoesWithout = slices.ContainsFunc(checks, func(c ciCheck) bool { return c.Job.Services == nil && closeness(c) >= whole })

	for _, c := range lists.Filter(commands, func(c project.CICommand) bool { return c.Job == best.Job }) {
		if c.Runs == best.Runs {
			break
		}
		line := project.ShellLine(c.Args...)
		switch {
		case c.Args[0] == "docker", c.Args[0] == "docker-compose":
			for i, arg := range c.Args[1:] {
				if (c.Args[i] == "-f" || c.Args[i] == "--file") && slices.Contains(c.Args, "up") {
					found.ComposeFiles = lists.AppendNew(found.ComposeFiles, path.Join(c.Dir, arg))
				}
			}
		case slices.ContainsFunc(c.Runs.Calls, func(call project.Call) bool { return call.Tool != "" && runsTests(call) }):
		case slices.ContainsFunc(c.Runs.Calls, migrates) && !strings.Contains(line+c.Dir, workflow.Unknown):
			found.Migrations = append(found.Migrations, c.Command)
		case slices.ContainsFunc(c.Runs.Calls, func(call project.Call) bool { return migrates(call) || does(call, filling().MatchString) }):
			found.LeftOut = line
		}
	}
	return found
}

var (
	migration = words.Pattern(`(?i)(?:^|[^a-z])migrat|\b(?:alembic|db|goose|dbmate|aerich|sqitch|liquibase)\b.* (?:upgrade|up|deploy|update)\b` +
		`|\b(?:db|database|diesel|schema)[ :_-](?:push|setup|init|prepare|create|apply|sync|load)\b|\b(?:setup|init|prepare|create)[:_-]?(?:test[:_-]?)?(?:db|database|schema)\b|drizzle-kit push`)
	// notMigration also has what only looks at migrations, makes new ones, or gets the tool.
	notMigration = words.Pattern(`(?i)\b(?:install|add|get|build|lint|check|diff|status|validate|verify|generate|down|rollback|revert)\b`)
	filling      = words.Pattern(`(?i)^(?:psql|createdb|createuser|mysql|mariadb|mongosh|mongorestore|pg_restore|redis-cli|mc) |seed|loaddata|fixtures?[ :]load`)
)

func migrates(call project.Call) bool { return does(call, IsMigration) }

// IsMigration goes by the words of a command line.
func IsMigration(line string) bool {
	return migration().MatchString(line) && !notMigration().MatchString(line)
}

// does applies a test to a call's words, unless its program only handles files.
func does(call project.Call, holds func(line string) bool) bool {
	const handlers = " [ cat cd chmod cp curl docker docker-compose echo find git grep ls mkdir mv printf rm sudo tar test unzip wget which "
	args := append([]string{call.Program}, call.Args[1:]...)
	return !strings.Contains(handlers, " "+call.Program+" ") && project.JobOf(call) == "" && holds(strings.Join(args, " "))
}

// Migration returns a command of a TestJob as a set-up step.
func Migration(p Project, command workflow.Command) Preparation {
	line := project.ShellLine(command.Args...)
	step := p.Configured(Build, line, command.Dir, true).Step
	step.Fills = true
	// CI may have installed its tool in a step of its own.
	return Preparation{Line: line, Step: step, Optional: true}
}

// IsForServices reports whether a variable of a workflow or an env file may be given to tests along with their services.
func IsForServices(name string) bool {
	return !machineVariable().MatchString(name) && !mayHideTests(name) && name != "PYTHONPATH"
}

// Upward returns a folder and those above it, nearest first.
func Upward(dir string) []string { return project.Upward(dir) }
