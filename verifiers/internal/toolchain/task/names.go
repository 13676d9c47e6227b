// Package task decides whether a project's script, target or recipe is a check, and how and where it runs.
// It reads them through project.Runner, and so names no task file's format.
package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// The words of names. One of acts outweighs any of checks; one of chores counts only in a name that has none of checks.
const (
	checks = "test tests spec specs unit integration e2e smoke suite coverage cover cov check checks verify validate validation ci qa precommit prepush preflight" +
		" lint linter vet clippy style analyze analyse audit format fmt typecheck types tsc mypy build compile"
	acts = "deploy redeploy publish ship upload push migrate rollback reset seed reseed drop destroy wipe purge truncate nuke teardown provision" +
		" serve runserver watch bump notify createdb dropdb resetdb"
	chores = "release start stop restart dev server preview up down db database migration migrations prod production staging live flush backup restore send apply"
)

// wordOf returns the first word of list that a name has, or "".
func wordOf(name, list string) string {
	name = strings.NewReplacer("pre-push", "prepush", "pre-commit", "precommit").Replace(name)
	return lists.Find(strings.Fields(list), func(word string) bool { return words.Mention(name, word) })
}

// actOf returns the word with which a name says that it is no check, or "".
func actOf(name string) string {
	if wordOf(name, checks) != "" {
		return wordOf(name, acts)
	}
	return wordOf(name, acts+" "+chores)
}

// namesFor lists a job's usual names, the best first.
func namesFor(check project.Check) []string {
	return map[project.Check][]string{
		project.Test:      {"test", "tests"},
		project.Build:     {"build"},
		project.Lint:      {"lint-check", "lint:check", "lint"},
		project.Typecheck: {"typecheck", "type-check", "check-types", "check:types"},
		project.Format:    {"format-check", "fmt-check", "format:check", "fmt:check", "check-format", "check-fmt"},
	}[check]
}

// IsUsual reports whether a task would do a job even if no message named it.
func IsUsual(t project.Task, check project.Check) bool {
	return t.Name == string(check) || !t.Runner.OfPackage && slices.Contains(namesFor(check), t.Name)
}

// JobOf goes by a task's name, and gives "" for one that is none of the jobs.
func JobOf(name string) project.Check {
	for _, job := range []struct {
		project.Check
		words string
	}{
		{project.Typecheck, "typecheck type types tsc mypy"}, {project.Format, "format fmt"}, {project.Test, "test tests spec e2e unit coverage"},
		{project.Lint, "lint vet"}, {project.Build, "build compile assemble package bundle"},
	} {
		if wordOf(name, job.words) != "" {
			return job.Check
		}
	}
	return ""
}

// ForJob returns the target that a task file in dir has for a job, with no File if there is none.
// The error is that of a file which does not parse.
func ForJob(c *project.Checkout, dir string, check project.Check) (t project.Task, broken error) {
	for _, runner := range c.All.Runners {
		if runner.OfPackage || c.First(dir, runner.Files...) == "" {
			continue
		}
		for _, name := range namesFor(check) {
			t, err := c.Task(runner, dir, name)
			if broken = cmp.Or(broken, err); t.File != "" {
				return t, err
			}
		}
	}
	return t, broken
}

// Named returns the tasks for a job that a quoted command names, or for no job the one called name. Nothing of the
// command is kept but that choice. It is taken to start in here, unless the folders in near have tasks that it misses from there.
func Named(c *project.Checkout, quoted string, check project.Check, name, here string, near []string) (found []project.Visit, broken error) {
	from := func(dir string) (named []project.Visit, reached *project.Scripts) {
		for _, above := range project.Upward(dir) {
			reached = c.Read(above, quoted)
			named = lists.Filter(reached.Tasks, func(v project.Visit) bool {
				return v.IsNamed && (check != "" && JobOf(v.Name) == check || check == "" && (v.Name == name || name == quoted || !strings.Contains(quoted, v.Name)))
			})
			if broken = cmp.Or(broken, reached.Broken); named != nil {
				break
			}
		}
		return named, reached
	}
	whole, reached := from(here)
	for _, dir := range near {
		own, _ := from(dir)
		if slices.ContainsFunc(reached.Calls, func(call project.Call) bool { return whole != nil && project.Within(call.Dir, dir) }) {
			own = whole
		}
		found = append(found, lists.Filter(own, func(v project.Visit) bool {
			return !slices.ContainsFunc(found, func(other project.Visit) bool { return other.File == v.File && other.Name == v.Name })
		})...)
	}
	if found == nil {
		found = whole
	}
	// A command that only one project has names that project.
	for _, runner := range lists.Filter(c.All.Runners, func(*project.Runner) bool { return found == nil }) {
		for _, file := range c.Named(".", runner.Files...) {
			if own, _ := from(path.Dir(file)); own != nil && !project.IsAside(own[0].Home) && (found == nil || found[0].File != own[0].File) {
				if found != nil {
					return nil, broken
				}
				found = own
			}
		}
	}
	if found != nil {
		_, broken = c.Task(found[0].Runner, found[0].Home, found[0].Name)
	}
	return found, broken
}
