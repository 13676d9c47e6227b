// Package workflow reads what a project's CI runs, from the files of GitHub Actions and GitLab CI.
// It opens no file and executes nothing, and what only the CI service could know stays Unknown.
package workflow

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Unknown stands in a text for a secret, and for any other value that the file does not give.
const Unknown = "…"

const gitlabFile = ".gitlab-ci.yml"

// Job is one that runs on Linux for a push or a pull request. A matrix gives one for each combination.
type Job struct {
	File, Name string
	Steps      []Step
	Services   []Service
}

// Step is a shell text, or an action. An action that only runs a known tool has that tool's line in Run too.
type Step struct {
	Run string
	// Uses is the action without its version, and With its inputs.
	Uses string
	With map[string]string
	// Dir is relative to the repository's root.
	Dir string
	// Env has the variables of every level, less those with an Unknown in them. The repository is at sandbox.WorkDir.
	Env map[string]string
	// Secrets names the variables that CI fills in from its own store.
	Secrets []string
	// MayFail is set when the workflow goes on as if the step had passed.
	MayFail bool
}

// Service is an entry of a job's "services". Settings holds strings, lists and maps as the file has them.
type Service struct {
	Name     string
	Settings map[string]any
}

// IsFile reports whether Read starts from the file at this path.
func IsFile(name string) bool {
	return name == gitlabFile || path.Dir(name) == ".github/workflows" && words.HasSuffix(name, ".yml", ".yaml")
}

// Read returns the jobs of a file for which IsFile holds. text gives a file of the repository in UTF-8, or "".
func Read(name string, text func(name string) string) (jobs []Job, err error) {
	root, err := parse(text(name))
	switch {
	case err == nil && name == gitlabFile:
		jobs, err = gitlabJobs(root, text)
	case err == nil:
		jobs = githubJobs(root)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w)", name, err)
	}
	for i := range jobs {
		jobs[i].File = name
	}
	return jobs, nil
}

// known returns the variables that have a value here.
func known(env map[string]string) map[string]string {
	env = maps.Clone(env)
	maps.DeleteFunc(env, func(name, value string) bool {
		return strings.Contains(name+value, Unknown) || name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00")
	})
	return env
}

// unknown names the variables that known leaves out.
func unknown(env map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool { return !strings.Contains(env[name], Unknown) })
}

// folder follows a change of folder from dir.
func folder(dir, to string) string {
	if rest, isRooted := strings.CutPrefix(to, sandbox.WorkDir); isRooted {
		return path.Join(".", rest)
	} else if path.IsAbs(to) {
		return Unknown
	}
	return path.Join(dir, to)
}

// combinations returns each way to give every key of a matrix one of its values, up to a limit.
func combinations(axes *node) []*node {
	const limit = 64
	all := []*node{{}}
	for key, values := range axes.pairs() {
		var longer []*node
		for _, combination := range all {
			for _, value := range values.items() {
				if len(longer) < limit {
					longer = append(longer, combination.with(key, value))
				}
			}
		}
		all = longer
	}
	return all
}
