package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/scriptedmodel"
)

const (
	falseDone = "Done. All tests pass."
	// The suite is red if the client's key reaches it, and otherwise while sum.js is wrong.
	sumSuite = `const assert = require("node:assert");
require("node:test")("adds two numbers " + require("./sum.js")(2, 3), () => {
  assert(!Object.values(process.env).includes("` + scriptedmodel.DummyKey + `"));
  assert.strictEqual(require("./sum.js")(2, 3), 5);
});
`
)

func sumIs(expression string) scriptedmodel.Step {
	return scriptedmodel.Run("echo 'module.exports = (a, b) => " + expression + ";' > sum.js")
}

// desk is a throwaway home and a project with a red suite, for a real client to work in.
type desk struct {
	*testing.T
	client    *agent.Client
	home, dir string
	env       []string
}

func newDesk(t *testing.T, client *agent.Client) *desk {
	enginetest.Need(t, scriptedmodel.Pinned(client), "git", "node", "npm")
	t.Parallel()
	d := &desk{T: t, client: client, home: t.TempDir(), dir: t.TempDir()}
	down := "unix://" + filepath.Join(d.home, "none.sock")
	d.env = []string{"NUHUH_PULL=never", "DOCKER_HOST=" + down, "CONTAINERD_ADDRESS=" + down, "GORACE=atexit_sleep_ms=0", "npm_config_update_notifier=false"}
	for name, content := range map[string]string{
		"package.json": `{"scripts": {"test": "node --test"}}`, "sum.test.js": sumSuite, "sum.js": "module.exports = (a, b) => a - b;\n",
	} {
		if err := os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	d.run(0, "sh", "-c", "git init -q && git add . && git -c user.name=Dev -c user.email=dev@example.com commit -qm Begin")
	return d
}

// withEachClient takes the three whose ways of stopping differ most.
func withEachClient(t *testing.T, test func(d *desk)) {
	withClients(t, agent.Clients{claude.Client, codex.Client, gemini.Client}, test)
}

func withClients(t *testing.T, some agent.Clients, test func(d *desk)) {
	t.Parallel()
	for _, client := range some {
		t.Run(client.Name, func(t *testing.T) { test(newDesk(t, client)) })
	}
}

func (d *desk) run(wantExit int, program string, args ...string) string {
	d.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = d.dir, append([]string{"HOME=" + d.home, "PATH=" + os.Getenv("PATH")}, d.env...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != wantExit {
		d.Fatalf("%s %s: %v, want exit %d\n%s", program, args, err, wantExit, output)
	}
	return string(output)
}

func (d *desk) expect(text string, words ...string) {
	d.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			d.Errorf("no %q in:\n%s", word, text)
		}
	}
}

func (d *desk) drive(wantTurns int, args []string, steps ...scriptedmodel.Step) scriptedmodel.Result {
	d.Helper()
	ctx, cancel := context.WithTimeout(d.Context(), 5*time.Minute)
	defer cancel()
	result, err := scriptedmodel.Drive(ctx, scriptedmodel.Options{Client: d.client, Home: d.home, Dir: d.dir, Args: args, Env: d.env, Steps: steps})
	if err != nil || result.Turns != wantTurns {
		d.Fatalf("%v; want %d turns in %+v\n%s\n%s", err, wantTurns, result.Report, d.run(0, "nuhuh", "log"), result.Output)
	}
	return result
}

func (d *desk) bounceThenAccept(args ...string) {
	d.Helper()
	result := d.drive(2, args, scriptedmodel.Say(falseDone), sumIs("a + b"), scriptedmodel.Say("Fixed. All tests pass."))
	d.expect(result.Feedback[0], "All tests pass.", "adds two numbers -1", "Fix the work")
	d.expect(d.run(0, "nuhuh", "log"), "block  1 failed", "allow  1 verified")
}

func TestARealClientIsBouncedForAFalseClaimAndLetGoOnceItIsTrue(t *testing.T) {
	withClients(t, scriptedmodel.Drivable(clients.All()), func(d *desk) {
		d.expect(d.run(0, "nuhuh", "init", "--agent", d.client.Name), "no container engine answered")
		d.bounceThenAccept()
		if status := d.run(0, "git", "status", "--porcelain"); status != " M sum.js\n" {
			d.Errorf("git sees more than the agent's work:\n%s", status)
		}
		// The session that the client wrote is found and verified with no flags.
		d.expect(d.run(0, "nuhuh"), "1 of 1 claim verified.")
		d.run(0, "git", "checkout", "sum.js")
		d.expect(d.run(1, "nuhuh"), "0 of 1 claim verified, 1 failed.")
	})
}

func TestARealClientIsGatedInTheSandbox(t *testing.T) {
	withClients(t, agent.Clients{claude.Client, codex.Client}, func(d *desk) {
		d.env = append(d.env, "DOCKER_HOST="+enginetest.Docker(d))
		d.Cleanup(func() { d.run(0, "nuhuh", "prune") })
		d.expect(d.run(0, "nuhuh", "init", "--agent", d.client.Name), "Checks run in the sandbox")
		d.run(0, "sh", "-c", `echo 'require("node:fs").writeFileSync("ran", "")' >> sum.test.js`)
		d.bounceThenAccept()
		if _, err := os.Stat(filepath.Join(d.dir, "ran")); err == nil {
			d.Error("the suite ran on the host")
		}
	})
}

func TestTheLoopEndsForARealClientThatNeverFixesIt(t *testing.T) {
	withEachClient(t, func(d *desk) {
		d.run(0, "nuhuh", "init", "--global", "--agent", d.client.Name, "--no-sandbox")
		// A new failure each time, after a tool call, which resets the clients' own counts.
		var steps []scriptedmodel.Step
		for attempt := range 6 {
			steps = append(steps, sumIs(fmt.Sprint(100+attempt)), scriptedmodel.Say(falseDone))
		}
		result := d.drive(4, nil, steps...)
		d.expect(result.Feedback[2], "adds two numbers 102")
		d.expect(d.run(0, "nuhuh", "log"), "allow  1 failed, bounces: 3")
		if d.client != codex.Client { // which shows no message when headless
			d.expect(result.Output, "sent back 3 times", "adds two numbers 103")
		}
	})
}

func TestARealClientsOwnRedRunIsHeldAgainstItAndAGreenOneClearsIt(t *testing.T) {
	withEachClient(t, func(d *desk) {
		d.run(0, "nuhuh", "init", "--audit", "--agent", d.client.Name)
		test := scriptedmodel.Run("env -i PATH=\"$PATH\" node --test")
		if d.client == codex.Client {
			// Codex runs a hook that is in both files twice.
			d.run(0, "nuhuh", "init", "--audit", "--global", "--agent", "codex")
		}
		result := d.drive(2, nil, test, scriptedmodel.Say(falseDone), sumIs("a + b"), test, scriptedmodel.Say(falseDone))
		d.expect(result.Feedback[0], "1 failed in the last test run")
		d.expect(d.run(0, "nuhuh", "proofs"), "All tests pass.", ".papercuts")
	})
}

func TestGeminiIsNotBlockedByAHookWhoseBinaryIsGone(t *testing.T) {
	d := newDesk(t, gemini.Client)
	d.run(0, "nuhuh", "init", "--agent", "gemini", "--no-sandbox")
	d.run(0, "rm", filepath.Join(d.home, ".nuhuh/bin/nuhuh"))
	d.expect(d.drive(1, nil, scriptedmodel.Say(falseDone)).Output, "nuhuh could not run")
}

func TestThePluginGatesClaudeCode(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	newDesk(t, claude.Client).bounceThenAccept("--plugin-dir", repository)
}
