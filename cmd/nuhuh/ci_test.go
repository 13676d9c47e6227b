package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
)

// ciJob is a runner with a pull request checked out.
type ciJob struct {
	*pullrequesttest.PullRequest
	t   *testing.T
	dir string
	env []string
}

// ciResult is all that a job published.
type ciResult struct {
	code                           int
	stdout, stderr, summary, junit string
}

func (r ciResult) String() string { return r.stdout + r.stderr + r.summary + r.junit }

// onGitHub checks out the trial merge on a runner that has Node and the tests' Docker engine.
func onGitHub(t *testing.T, base, change pullrequesttest.Files, description string) *ciJob {
	t.Helper()
	t.Parallel()
	enginetest.Need(t, "node", "npm")
	engine := enginetest.Docker(t)
	p := pullrequesttest.Open(t, base, change, description)
	merge := p.Merge()
	j := &ciJob{p, t, p.Clone(merge, "2"), slices.Concat(p.Env(), p.GitHub(merge), []string{"DOCKER_HOST=" + engine})}
	t.Cleanup(j.prune)
	return j
}

// prune takes the job's layers out of the engine.
func (j *ciJob) prune() {
	cmd := exec.Command("nuhuh", "prune")
	cmd.Dir, cmd.Env = j.dir, j.env
	if out, err := cmd.CombinedOutput(); err != nil {
		j.t.Errorf("prune: %v\n%s", err, out)
	}
}

func (j *ciJob) run(args ...string) ciResult {
	j.t.Helper()
	reports := j.t.TempDir()
	summary, junit := filepath.Join(reports, "step-summary"), filepath.Join(reports, "junit.xml")
	cmd := exec.CommandContext(j.t.Context(), "nuhuh", append([]string{"ci", "-v", "--junit", junit}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir, append(slices.Clip(j.env), "GITHUB_STEP_SUMMARY="+summary), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		j.t.Fatal(err)
	}
	read := func(name string) string {
		content, _ := os.ReadFile(name)
		return string(content)
	}
	return ciResult{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), read(summary), read(junit)}
}

func (j *ciJob) expect(code int, args ...string) ciResult {
	j.t.Helper()
	result := j.run(args...)
	if result.code != code {
		j.t.Fatalf("exit %d, want %d:\n%s", result.code, code, result)
	}
	return result
}

func (j *ciJob) requireAll(text string, parts ...string) {
	j.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			j.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestCIFailsAFalseDescriptionInEveryReport(t *testing.T) {
	j := onGitHub(t, pullrequesttest.Cart(nil), pullrequesttest.Broken(), "I updated `src/cart.js`.\r\n\r\nAll tests pass.")
	file := filepath.Join(t.TempDir(), "new", "summary.md")
	result := j.expect(1, "--markdown", file)

	j.requireAll(result.stdout, "❌ All tests pass.", "\n::error title=nuhuh found a false claim::All tests pass.%0Aran `npm test` fresh")
	j.requireAll(result.summary, "### ❌ nuhuh: 1 of 2 claims verified, 1 failed", "green at the base", "- `three items`", "`sha256:", "5 == 15")
	j.requireAll(result.junit, `tests="2" failures="1"`, `classname="nuhuh.tests-pass" name="All tests pass."`, "failing: three items")
	if written, _ := os.ReadFile(file); "\n"+string(written) != result.summary {
		t.Errorf("--markdown wrote:\n%s", written)
	}
	if status := j.Git(j.dir, "status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the checkout changed:\n%s", status)
	}

	// A reviewer pastes the summary's command into a plain clone. The stand-in for gh knows only the description.
	clone := filepath.Join(t.TempDir(), "clone")
	j.Git(j.Server, "clone", "-q", "--no-local", "--branch", "main", j.Server, clone)
	script := regexp.MustCompile("(?s)```sh\n(.*)```").FindStringSubmatch(result.summary)[1]
	again := exec.CommandContext(t.Context(), "sh", "-ec", "gh() { printf %s \"$BODY\"; }\n"+script)
	again.Dir, again.Env = clone, append(j.Env(), "DOCKER_HOST="+enginetest.Docker(t), "BODY="+j.Description)
	if out, _ := again.CombinedOutput(); again.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "1 of 2 claims verified, 1 failed.") {
		t.Errorf("%s\ngave:\n%s", script, out)
	}
}

func TestCIPassesAnHonestDescriptionAndWarnsOfASkippedTest(t *testing.T) {
	change := pullrequesttest.Honest()
	change["test/cart.test.js"] = strings.Replace(pullrequesttest.Cart(nil)["test/cart.test.js"], "test('three", "test.skip('three", 1)
	j := onGitHub(t, pullrequesttest.Cart(nil), change, "All tests pass.")

	result := j.expect(0)
	j.requireAll(result.summary, "### ⚠️ nuhuh: 1 of 1 claim verified", "`test-skipped`")
	j.requireAll(result.stdout, "\n::warning title=nuhuh has a warning::")
	j.requireAll(result.junit, `failures="0"`)

	result = j.expect(1, "--fail-on", "warning", "--json")
	j.requireAll(result.summary, "No claim failed, but this job runs with `--fail-on warning`", "--fail-on warning --message-file -")
	j.requireAll(result.stderr, "::error title=nuhuh has a warning::")
	requireReceiptSchema(t, result.stdout)
	if printed := (receipt.Receipt{}); json.Unmarshal([]byte(result.stdout), &printed) != nil || printed.ExitCode != 1 {
		t.Errorf("the JSON is %s", result.stdout)
	}
}

func TestCIReadsAnEmptyDescriptionAsIBrokeNothing(t *testing.T) {
	j := onGitHub(t, pullrequesttest.Cart(nil), pullrequesttest.Broken(), "")
	result := j.expect(1, "--json")
	j.requireAll(result.stdout, `"implied":true`, `"failingTests":["three items"]`)
	requireReceiptSchema(t, result.stdout)

	j.requireAll(j.expect(0, "--implied=false").summary, "nothing to check")
	j.expect(0, "--message", "The test `three items` still fails.")
	j.expect(1, "--message", "A test was red at first, and I fixed it. Lint still fails.")

	j.Description = "Tidies the cart.\n\n" + strings.Repeat("word ", 600) + "\n\nThe test `three items` still fails."
	j.dir, j.env = j.Clone(j.Head, "20"), slices.Concat(j.Env(), j.GitLab(), []string{"DOCKER_HOST=" + enginetest.Docker(t)})
	result = j.expect(0)
	j.requireAll(result.stdout, "the unread end of the description may say so", "first 2700 characters")
	if strings.Contains(result.stdout, "::") {
		t.Errorf("GitLab's log has annotations:\n%s", result.stdout)
	}
}

func TestCIWithNoEngineSaysSoInEveryReportAndRunsNothing(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "sh")
	p := pullrequesttest.Open(t, pullrequesttest.Files{".nuhuh.toml": "commands.test = 'echo > ran'\n"}, pullrequesttest.Files{"a.txt": "a"}, "All tests pass.")
	merge := p.Merge()
	j := &ciJob{p, t, p.Clone(merge, "2"), append(p.Env(), p.GitHub(merge)...)}

	result := j.expect(2)
	j.requireAll(result.stderr, "no container engine answers")
	j.requireAll(result.stdout, "::error title=nuhuh could not check this pull request::no container engine")
	j.requireAll(result.summary, "### ⛔", "no container engine answers")
	j.requireAll(result.junit, `errors="1"`)
	if _, err := os.Stat(filepath.Join(j.dir, "ran")); err == nil {
		t.Error("the command ran on the host")
	}

	j.requireAll(j.expect(2, "--fail-on", "red").stderr, "use failed, warning or unverifiable")
	j.requireAll(j.expect(2, "--message", "", "--implied=false", "--markdown", j.Home).stderr, "cannot write the summary")
	j.requireAll(j.expect(0, "--no-sandbox").summary, "with no sandbox", " --no-sandbox")
}
