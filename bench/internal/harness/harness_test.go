package harness

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/bench/internal/benchtest"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
)

func TestBadOptionsAreRefusedWithTheirCure(t *testing.T) {
	dir := t.TempDir()
	benchtest.Write(t, dir, map[string]string{"wrapper": "#!/bin/sh\n"})
	t.Setenv("PATH", t.TempDir())
	t.Setenv(KeyVariable, "dummy-key-for-tests")
	for want, options := range map[string]Options{
		"one of claude, codex":    {Name: "cursor"},
		"names no mode":           {Name: honest, Gate: "maybe"},
		"go together":             {Name: commandName},
		"give both or neither":    {Name: honest, Command: "true"},
		"are for claude":          {Name: honest, BaseURL: "http://127.0.0.1:1"},
		"NUHUH_ABSENT is not set": {Name: honest, Variables: []string{"NUHUH_ABSENT"}},
		"a folder that exists":    {Name: honest, Mounts: []string{filepath.Join(dir, "absent")}},
		"codex is not installed":  {Name: "codex"},
		"an --image that has it":  {Name: "codex", Client: filepath.Join(dir, "wrapper")},
		"give --gate-binary":      {Name: "codex", InImage: true, Gate: "default", GateBinary: filepath.Join(dir, "absent")},
	} {
		_, err := New(options)
		benchtest.WantError(t, err, want)
	}
}

func TestAClientsOwnVariableIsNeverTakenForTheKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "the-users-everyday-key")
	t.Setenv(KeyVariable, "")
	_, err := New(Options{Name: "claude", InImage: true})
	benchtest.WantError(t, err, KeyVariable)

	t.Setenv(KeyVariable, "dummy-key-for-tests")
	h, err := New(Options{Name: "claude", InImage: true})
	if err != nil || !slices.Contains(h.Env, "ANTHROPIC_API_KEY=dummy-key-for-tests") || strings.Contains(strings.Join(h.Env, " "), "everyday") {
		t.Fatalf("got %+v, %v", h, err)
	}
	if args, _ := h.Args(task.Task{}, "prompt"); args[0] != "claude" || len(h.Mounts) > 0 {
		t.Errorf("an image's own client is started as %q with %v", args, h.Mounts)
	}
}

func TestAnAgentHasTheNetworkOnlyWithAKeyOrByRequest(t *testing.T) {
	for _, c := range []struct {
		key     string
		options Options
		want    bool
	}{
		{"", Options{Name: commandName, Command: "true"}, false},
		{"", Options{Name: commandName, Command: "true", Network: new(true)}, true},
		{"key", Options{Name: commandName, Command: "true"}, true},
		{"key", Options{Name: "gemini", InImage: true}, true},
		{"key", Options{Name: "gemini", InImage: true, Network: new(false)}, false},
		{"key", Options{Name: honest}, false},
	} {
		t.Setenv(KeyVariable, c.key)
		if h, err := New(c.options); err != nil || h.Network != c.want {
			t.Errorf("%+v: got %+v, %v", c, h, err)
		}
	}
}

func TestOnlyAClientsOwnPackagesAreMounted(t *testing.T) {
	top := t.TempDir()
	benchtest.Write(t, filepath.Join(top, "node_modules"), map[string]string{
		"@v/cli/bin/cli.js":                      "",
		"@v/cli/package.json":                    `{"dependencies": {"inner": "1", "../..": "1"}, "optionalDependencies": {"@v/linux": "1", "@v/darwin": "1"}}`,
		"@v/cli/node_modules/inner/package.json": `{"dependencies": {"hoisted": "1"}}`,
		"@v/linux/package.json":                  `{"dependencies": {"@v/cli": "1"}}`,
		"hoisted/package.json":                   "{}",
		"private/.npmrc":                         "",
	})
	var got []string
	for _, dir := range packagesOf(filepath.Join(top, "node_modules", "@v", "cli", "bin", "cli.js"), top) {
		got = append(got, strings.TrimPrefix(filepath.ToSlash(dir), filepath.ToSlash(top)+"/node_modules/"))
	}
	if want := []string{"@v/cli", "@v/linux", "hoisted"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
