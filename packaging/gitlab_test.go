//go:build linux

package packaging

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
)

type gitLabJob struct {
	Variables map[string]string
	Script    []string
}

func gitLabTemplate(t *testing.T) gitLabJob {
	t.Helper()
	var template struct{ Nuhuh gitLabJob }
	readYAML(t, "gitlab-ci.yml", &template)
	return template.Nuhuh
}

// play runs the job's script on this machine, with the tests' engine in place of its service.
func (j gitLabJob) play(t *testing.T, p *pullrequesttest.PullRequest, dir string, more ...string) (string, int) {
	t.Helper()
	env := slices.Concat(p.Env(), p.GitLab(), []string{"TMPDIR=" + t.TempDir()}, more)
	for name, value := range j.Variables {
		if !strings.HasPrefix(name, "DOCKER_") {
			env = append(env, name+"="+value)
		}
	}
	return command(t, dir, env, "bash", "-eo", "pipefail", "-c", strings.Join(j.Script, "\n"))
}

func TestTheGitLabJobFailsAFalseDescriptionAndKeepsItsCache(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "node", "npm")
	settings := append(goSettings(t), "DOCKER_HOST="+enginetest.Docker(t), "NUHUH_SOURCE="+copySource(t), "NUHUH_REF=main")
	registry := pullrequesttest.StartRegistry(t, "")
	p := pullrequesttest.Open(t, pullrequesttest.Cart(registry.Dependent()), pullrequesttest.Broken(), "All tests pass.")
	job := gitLabTemplate(t)

	first := p.Clone(p.Head, "0")
	if log, code := job.play(t, p, first, settings...); code != 1 || registry.Heard() == "" {
		t.Fatalf("exit %d:\n%s", code, log)
	}
	requireAll(t, read(t, first, "nuhuh.md"), "### ❌", "glab mr view 7")
	requireAll(t, read(t, first, "nuhuh.xml"), `failures="1"`)

	p.Push(pullrequesttest.Honest())
	second := p.Clone(p.Head, "0")
	must(t, os.Rename(filepath.Join(first, ".nuhuh-cache"), filepath.Join(second, ".nuhuh-cache")))
	log, code := job.play(t, p, second, append(settings, "GOCACHE=off")...)
	if heard := registry.Heard(); code != 0 || heard != "" {
		t.Errorf("on the next runner: exit %d, fetched %q:\n%s", code, heard, log)
	}
	requireAll(t, log, "3 passed")
}

func TestTheGitLabJobRefusesACacheThatTheMergeRequestBrings(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "bash")
	for _, planted := range []pullrequesttest.Files{{".nuhuh-cache/bin/nuhuh": "#!/bin/sh\n"}, {".nuhuh-cache": "-> src"}} {
		p := pullrequesttest.Open(t, pullrequesttest.Cart(nil), planted, "")
		dir := p.Clone(p.Head, "0")
		log, code := gitLabTemplate(t).play(t, p, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".nuhuh-cache")); code != 2 || err == nil || !strings.Contains(log, "is committed") {
			t.Errorf("exit %d, and the folder would be saved unless %v:\n%s", code, err, log)
		}
	}
}
