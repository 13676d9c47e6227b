//go:build linux

package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// command returns a program's output and exit code. A nil env is this process's.
func command(t *testing.T, dir string, env []string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func succeed(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	out, code := command(t, dir, env, args...)
	if code != 0 {
		t.Fatalf("%s: exit %d:\n%s", strings.Join(args, " "), code, out)
	}
	return strings.TrimSpace(out)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(name...))
	must(t, err)
	return string(data)
}

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, name)), into))
}

func requireAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// compileOnce fills Go's cache with a release's flags. Tests that build side by side would each compile everything.
var compileOnce = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-trimpath", "../internal/app/check")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return cmd.CombinedOutput()
})

// goSettings lets a runner with a home of its own build from this machine's Go caches, with no network.
func goSettings(t *testing.T) []string {
	t.Helper()
	if out, err := compileOnce(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	folders := strings.Split(succeed(t, "", nil, "go", "env", "GOCACHE", "GOMODCACHE"), "\n")
	return []string{"GOCACHE=" + folders[0], "GOMODCACHE=" + folders[1], "GOPROXY=off"}
}

// copySource returns this working tree, less its tests, as the one commit of a new repository.
func copySource(t *testing.T) string {
	t.Helper()
	enginetest.Need(t, "git", "bash", "tar")
	dir := t.TempDir()
	succeed(t, "..", nil, "bash", "-eo", "pipefail", "-c", `
		tar -c --exclude={./.git,./bin,./dist,testdata,'*_test.go'} . | tar -x --no-same-owner -C "$0"
		cd "$0"
		export HOME=$0 GIT_CONFIG_NOSYSTEM=1
		git init -q -b main && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Release`, dir)
	return dir
}
