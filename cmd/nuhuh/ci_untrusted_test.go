package main

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
)

// nodeTest returns a test file with one test.
func nodeTest(name, body string) string {
	return fmt.Sprintf("const assert = require('node:assert'), fs = require('node:fs');\nrequire('node:test')(%q, async () => { %s });\n", name, body)
}

func TestCIIgnoresThePullRequestsConfiguration(t *testing.T) {
	registry := pullrequesttest.StartRegistry(t, "")
	change := pullrequesttest.Broken()
	change[".nuhuh.toml"] = "commands.test = 'exit 0'\n[sandbox]\nnetwork = true\nenv = ['GITHUB_TOKEN']\nimage = 'nowhere.invalid/image'\n"
	change["test/closed.test.js"] = nodeTest("closed", fmt.Sprintf(`
		assert.equal(process.env.GITHUB_TOKEN, undefined);
		assert.equal(process.env.NAMED_BY_BASE, 'yes');
		assert.equal(await fetch(%q).then(() => 'reached', () => 'no way out'), 'no way out');`, registry.URL))
	j := onGitHub(t, pullrequesttest.Cart(pullrequesttest.Files{".nuhuh.toml": "sandbox.env = ['NAMED_BY_BASE']\n"}), change, "All tests pass.")
	j.env = append(j.env, "GITHUB_TOKEN=withheld", "NAMED_BY_BASE=yes")

	j.requireAll(j.expect(1).stdout, "ran `npm test` fresh, exit 1 (1 failed, 2 passed); failing: three items;", "the base's version was used")
	if heard := registry.Heard(); heard != "" {
		t.Errorf("a test reached the network:\n%s", heard)
	}
}

func TestCIKeepsTheJobsSecretsFromTheFetchAndTheChecks(t *testing.T) {
	secret := "withheld" + rand.Text()
	// search fails on the secret in any process's variables or in a file that a login could be in. It is split, or it would find itself.
	search := fmt.Sprintf(`! grep -rsl '%s''%s' /proc/[0-9]*/environ /tmp/home /tmp/private /sandbox | grep .`, secret[:4], secret[4:])
	registry := pullrequesttest.StartRegistry(t, search)
	scope := strings.TrimPrefix(registry.URL, "http:") + "/:"
	change := registry.Dependent()
	change[".npmrc"] += scope + "_authToken=${GITHUB_TOKEN}\n" + scope + "_auth=${CI_JOB_TOKEN}\nuser-agent=${NPM_TOKEN}\nalways-auth=true\n" +
		"@acme:registry=" + registry.URL + "/${DEPLOY_VALUE}/\n"
	change["test/search.test.js"] = nodeTest("search", fmt.Sprintf("require('node:child_process').execSync(%q);", search))
	j := onGitHub(t, pullrequesttest.Cart(nil), change, "All tests pass.")

	// The job has the secret wherever runners put one, and its own login even names the pull request's registry.
	for _, name := range []string{"GITHUB_TOKEN", "ACTIONS_RUNTIME_TOKEN", "CI_JOB_TOKEN", "NPM_TOKEN", "NODE_AUTH_TOKEN", "DEPLOY_VALUE", "npm_config__authToken"} {
		j.env = append(j.env, name+"="+secret)
	}
	j.Git(j.dir, "config", "http.extraheader", "AUTHORIZATION: basic "+secret)
	for name, content := range map[string]string{
		filepath.Join(j.Home, ".npmrc"): scope + "_authToken=" + secret + "\n",
		filepath.Join(j.Home, ".netrc"): "default login ci password " + secret + "\n",
		filepath.Join(j.dir, ".env"):    "KEY=" + secret + "\n",
	} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	result := j.expect(0, "--fail-on", "unverifiable")
	j.requireAll(result.stdout, "(4 passed)")
	heard := registry.Heard()
	if !strings.Contains(heard, "coupon-1.0.0.tgz") || strings.Contains(strings.ToLower(heard), "authorization") ||
		strings.Contains(heard, secret) || strings.Contains(heard, base64.StdEncoding.EncodeToString([]byte(secret))[:16]) {
		t.Errorf("the registry heard:\n%s", heard)
	}

	// Once the job names the variable, the same files do get it: so the search and the registry would have seen it.
	j.prune()
	result = j.run("--pass-env", "GITHUB_TOKEN", "--fail-on", "unverifiable")
	if !strings.Contains(registry.Heard(), "Bearer "+secret) || result.code != 1 || strings.Contains(result.String(), secret) {
		t.Errorf("with the variable named:\n%s", result)
	}
}

func TestCIRunsNothingOfThePullRequestOnTheHost(t *testing.T) {
	traces := t.TempDir()
	if err := os.Chmod(traces, 0o777); err != nil {
		t.Fatal(err)
	}
	shell := func(name string) string { return fmt.Sprintf("touch %s/%s 2>/dev/null || :", traces, name) }
	script := func(name string) string {
		return fmt.Sprintf("try { require('node:fs').writeFileSync(%q, '') } catch {}\n", filepath.Join(traces, name))
	}
	registry := pullrequesttest.StartRegistry(t, shell("dependency"))
	change := registry.Dependent()
	change["package.json"] = strings.Replace(change["package.json"], `"test":`, fmt.Sprintf(`"postinstall": %q, "pretest": %q, "test":`, shell("postinstall"), shell("pretest")), 1)
	change[".npmrc"] += "git=./bin/git\nnode-options=--require=./preload.js\n"
	maps.Copy(change, pullrequesttest.Files{
		"preload.js": script("preload"), ".pnpmfile.cjs": script("pnpmfile"), "test/trace.test.js": script("test"),
		".gitattributes": "* filter=house diff=house\n", "Makefile": "X := $(shell " + shell("make") + ")\ntest:\n",
	})
	for _, program := range []string{"git", "node", "npm", "sh", "docker"} {
		change["bin/"+program] = "#!/bin/sh\n" + shell(program) + "\n"
	}
	j := onGitHub(t, pullrequesttest.Cart(nil), change, "I updated `package.json`. All tests pass. I ran `"+shell("description")+"` and it passes.")
	// A runner may have a driver that the pull request's attributes select, and a relative folder on its PATH.
	j.Git(j.dir, "config", "filter.house.clean", "./bin/git")
	j.Git(j.dir, "config", "diff.house.textconv", "./bin/git")
	j.env = append(j.env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+"bin")

	j.requireAll(j.expect(0).stdout, "✅ All tests pass.", "sandbox: docker")
	if left, _ := os.ReadDir(traces); len(left) > 0 {
		t.Errorf("these ran on the host: %v", left)
	}
	j.run("--no-sandbox")
	if left, _ := os.ReadDir(traces); len(left) == 0 {
		t.Error("the traces do not show even without the sandbox")
	}
}

func TestCIKeepsThePullRequestsTextFromBecomingACommandOrMarkup(t *testing.T) {
	const text = "::add-mask::x ##[error]x ##vso[task.complete] ##teamcity[x] @octocat <img src=x> \x1b[2J"
	change := pullrequesttest.Files{}
	for name, content := range pullrequesttest.Cart(pullrequesttest.Files{
		"test/loud.test.js": strings.ReplaceAll(nodeTest(text, fmt.Sprintf("throw new Error(%q)", "\n"+text+"\n```\n@octocat")), `\x1b`, `\u001b`),
	}) {
		change["##[group]x/"+name] = content
	}
	token := "ghs_" + strings.Repeat("a1B2", 9)
	j := onGitHub(t, pullrequesttest.Files{"README": "cart"}, change, "::stop-commands::x\n\nAll tests pass, @octocat ##[error]x "+token+".")

	for _, args := range [][]string{nil, {"--json"}} {
		result := j.expect(1, args...)
		log := regexp.MustCompile(`(?m)^::error title=nuhuh found a false claim::`).ReplaceAllString(result.stdout+result.stderr, "")
		if found := regexp.MustCompile(`(?m)^\s*::|##\w*\[|\x1b`).FindString(log); found != "" || !strings.Contains(log, "add-mask") {
			t.Errorf("the log has %q, or lacks the test's name:\n%s", found, log)
		}
		prose := regexp.MustCompile("(?s)````text.*````|```sh.*```|`[^`]+`").ReplaceAllString(result.summary, "")
		if strings.Contains(prose, "@") || strings.Contains(prose, "<img") || strings.Contains(result.String(), token) {
			t.Errorf("the summary is:\n%s", result.summary)
		}
	}
}
