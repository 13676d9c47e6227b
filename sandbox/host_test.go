//go:build unix

package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func TestTheHostPassesOnTheEnvironmentButNotTheAgentsKeys(t *testing.T) {
	secrets := []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"}
	others := []string{"DATABASE_URL", "NPM_TOKEN", "OPENAI_BASE_URL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"}
	script := "echo"
	for _, name := range append(secrets, others...) {
		t.Setenv(name, name)
		script += " $" + name
	}
	host := rig{Runner: Host()}
	want(t, host.output(t, Job{}, script), strings.Join(others, " "))
	want(t, host.output(t, Job{Env: []string{"OPENAI_API_KEY=passed"}}, "echo $OPENAI_API_KEY"), "passed")
}

func TestTheHostRunsAScriptThatNamesNoShell(t *testing.T) {
	tree := Tree{Root: t.TempDir()}
	writeFile(t, filepath.Join(tree.Root, "script"), "echo ran $1")
	want(t, string(rig{Runner: Host()}.run(t, Job{Tree: tree, Steps: []Step{{Args: []string{"./script", "it"}}}})[0].Tail), "ran it\n")
}

func TestAChattyDaemonCannotHangTheHost(t *testing.T) {
	enginetest.Need(t, "setsid")
	for _, daemon := range []string{"exec sleep 600", "while echo chat; do sleep 0.01; done", "exec yes"} {
		tree := Tree{Root: t.TempDir()}
		rig{Runner: Host()}.output(t, Job{Tree: tree}, "setsid sh -c 'echo $$ >pid; "+daemon+"' & until test -s pid; do sleep 0.01; done")
		content, err := os.ReadFile(filepath.Join(tree.Root, "pid"))
		must(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
		must(t, err)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func TestAChildInAGroupOfItsOwnDoesNotOutliveItsStepOnTheHost(t *testing.T) {
	if runtime.GOOS != "linux" {
		enginetest.Missing(t, "only Linux lists a session's processes")
	}
	enginetest.Need(t, "timeout")
	// timeout leaves the process group before it starts its command.
	pid := rig{Runner: Host()}.output(t, Job{}, "timeout 90 sh -c 'echo $$ >pid; exec sleep 90' & until test -s pid; do sleep 0.01; done; cat pid")
	awaitDeath(t, pid)
}

func awaitDeath(t *testing.T, pid string) {
	t.Helper()
	eventually(t, "the child is dead", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z")
	})
}

func TestCancellingOnTheHostKillsAChildInAGroupOfItsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		enginetest.Missing(t, "only Linux lists a process's descendants")
	}
	enginetest.Need(t, "setsid")
	ctx, cancel := context.WithCancel(t.Context())
	tree, running := Tree{Root: t.TempDir()}, newSignal()
	go func() {
		<-running.fired
		cancel()
	}()
	_, err := Host().Run(ctx, Job{Tree: tree, Steps: []Step{{Args: []string{"sh", "-c", "setsid sh -c 'echo $$ >pid; echo running; exec sleep 600' & wait"}, Output: running}}})
	want(t, err, context.Canceled)
	pid, err := os.ReadFile(filepath.Join(tree.Root, "pid"))
	must(t, err)
	awaitDeath(t, strings.TrimSpace(string(pid)))
}
