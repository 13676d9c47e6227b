// Package benchtest sets the scene for the benchmark's tests.
package benchtest

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// TasksDir returns the folder of the real tasks.
func TasksDir() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "tasks")
}

// Task returns one of the real tasks.
func Task(t testing.TB, name string) task.Task {
	t.Helper()
	tasks, err := task.Load(TasksDir(), []string{name})
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0]
}

// Engine gives the test a home and a cache of its own, and none of this machine's agent
// variables. It returns the tests' Docker engine, and clears the cache from it afterwards.
func Engine(t testing.TB, programs ...string) *sandbox.Engine {
	t.Helper()
	enginetest.Docker(t)
	enginetest.Need(t, append(programs, "git")...)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); words.HasPrefix(name+"_", "CLAUDE", "CODEX_", "GEMINI_", "ANTHROPIC_", "OPENAI_", "NUHUH_BENCH") {
			t.Setenv(name, "")
		}
	}
	for _, pair := range projecttest.PrivateHome(t) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Setenv("NUHUH_CACHE_DIR", t.TempDir())
	t.Setenv("NUHUH_PULL", "never")

	engine, err := sandbox.Connect(t.Context(), sandbox.Options{Engine: "docker"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := engine.Prune(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
		engine.Close()
	})
	return engine
}

// Write creates files under dir, by slash-separated path.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	if err := filetree.Write(dir, files); err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err mentions text.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}
