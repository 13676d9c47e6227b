package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"nuhuh": main})
}

// TestScripts runs nuhuh as a process, with a HOME of its own and none of the caller's variables.
func TestScripts(t *testing.T) {
	enginetest.Need(t, "git", "sh")
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	readme, err := filepath.Abs("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/scripts",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars,
				"HOME="+home, "USERPROFILE="+home, "NUHUH_CACHE_DIR="+filepath.Join(home, "cache"), "README="+readme,
				"NUHUH_PULL=never", "DOCKER_HOST=unix://"+filepath.Join(home, "none.sock"), "CONTAINERD_ADDRESS="+filepath.Join(home, "none.sock"),
				"GOCACHE="+string(goCache[:len(goCache)-1]), "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com")
			return os.Mkdir(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"need": need, "exits": exits},
	})
}

type testKey struct{}

// need takes programs, and the engines "docker" and "containerd", which it points the script at.
func need(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		present := false
		if variable := map[string]string{"docker": "DOCKER_HOST", "containerd": "CONTAINERD_ADDRESS"}[name]; variable != "" {
			present = os.Getenv(variable) != ""
			ts.Setenv(variable, os.Getenv(variable))
		} else if _, err := exec.LookPath(name); err == nil {
			present = true
		}
		if !present {
			enginetest.Missing(ts.Value(testKey{}).(testing.TB), name+" is not at hand")
		}
	}
}

// exits runs a program and expects one exit code: "exits 2 nuhuh --bad-flag".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want exit status %s", got, args[0])
	}
}
