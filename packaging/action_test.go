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

func TestTheActionFailsAFalseDescriptionAndIsWarmOnTheNextRunner(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "node", "npm")
	engine := enginetest.Docker(t)
	registry := pullrequesttest.StartRegistry(t, "")
	p := pullrequesttest.Open(t, pullrequesttest.Cart(registry.Dependent()), pullrequesttest.Broken(), "All tests pass.")
	source, cache := copySource(t), &cacheService{dir: t.TempDir()}

	// Each job gets a new runner. The engine is shared, so the job's layers are taken out of it afterwards.
	job := func(inputs map[string]string, change func(*actionRun)) *actionRun {
		merge := p.Merge()
		r := &actionRun{t: t, cache: cache, workspace: p.Clone(merge, "2"), temp: t.TempDir()}
		r.env = slices.Concat(p.Env(), p.GitHub(merge), goSettings(t), []string{"DOCKER_HOST=" + engine, "GITHUB_ACTION_PATH=" + source, "GITHUB_JOB=claims"})
		change(r)
		r.play(inputs)
		home := filepath.Join(r.temp, "nuhuh")
		succeed(t, r.temp, append(r.env, "NUHUH_CACHE_DIR="+home+"/cache"), append(r.as, home+"/bin/nuhuh", "prune")...)
		if r.as != nil {
			succeed(t, "", nil, "chown", "-R", "0:0", filepath.Dir(r.temp)) // git refuses another user's repository
		}
		return r
	}

	target := job(nil, func(r *actionRun) { r.env = append(r.env, "GITHUB_EVENT_NAME=pull_request_target") })
	if target.code != 1 || len(cache.keys) != 1 || !strings.HasPrefix(cache.keys[0], "nuhuh-program-") {
		t.Fatalf("on pull_request_target: exit %d, saved %q:\n%s", target.code, cache.keys, target.log)
	}
	requireAll(t, target.log, "::error title=nuhuh found a false claim::All tests pass.")
	requireAll(t, read(t, target.temp, "summary"), "### ❌", "- `three items`")
	requireAll(t, read(t, target.values["markdown"]), "### ❌")
	requireAll(t, read(t, target.values["junit"]), `failures="1"`)

	// From here on the program comes from the cache: Go cannot build.
	noBuild := func(r *actionRun) { r.env = append(r.env, "GOCACHE=off") }
	if refused := job(map[string]string{"prepare": "true"}, noBuild); refused.code != 2 {
		t.Errorf("prepare ran on a pull request:\n%s", refused.log)
	}
	registry.Heard()
	// GitHub's runners are not root.
	hosted := func(r *actionRun) {
		noBuild(r)
		r.dropRoot(strings.TrimPrefix(engine, "unix://"))
	}
	push := job(map[string]string{"prepare": "true"}, func(r *actionRun) {
		hosted(r)
		r.env = append(r.env, "GITHUB_EVENT_NAME=push")
	})
	if push.code != 0 || registry.Heard() == "" || len(cache.keys) != 2 {
		t.Fatalf("on a push: exit %d, saved %q:\n%s", push.code, cache.keys, push.log)
	}

	p.Push(pullrequesttest.Honest())
	mended := job(map[string]string{"fail-on": "unverifiable", "timeout": "5m"}, hosted)
	if heard := registry.Heard(); mended.code != 0 || heard != "" || len(cache.keys) != 2 {
		t.Errorf("on the next runner: exit %d, saved %q, fetched %q:\n%s", mended.code, cache.keys, heard, mended.log)
	}
	requireAll(t, read(t, mended.temp, "summary"), "### ✅", "3 passed", "--timeout 5m")
}

// dropRoot hands the test's folders to an ordinary user who may use the engine's socket, and runs the job as that user.
func (r *actionRun) dropRoot(socket string) {
	if os.Geteuid() != 0 {
		return
	}
	enginetest.Need(r.t, "setpriv")
	const user = "1001"
	group := succeed(r.t, "", nil, "stat", "-c", "%g", socket)
	succeed(r.t, "", nil, "chown", "-R", user+":"+user, filepath.Dir(r.temp))
	r.as = []string{"setpriv", "--reuid", user, "--regid", user, "--groups", group}
}
