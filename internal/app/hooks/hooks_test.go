package hooks

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

const npmHook = `{"hooks":[{"type":"command","command":"npx --yes nuhuh@0.1.10 gate"}]}`

// site is a throwaway home and project, and a program that stands for nuhuh's binary.
type site struct {
	*testing.T
	home, project, program string
}

func newSite(t *testing.T) *site {
	if runtime.GOOS == "windows" {
		enginetest.Missing(t, "the stand-in binary is a shell script")
	}
	s := &site{T: t, home: filepath.Join(t.TempDir(), "o'hara $HOME é"), project: t.TempDir()}
	for name, value := range map[string]string{"HOME": s.home, "CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "GEMINI_CLI_HOME": "", "COPILOT_HOME": "", "QWEN_HOME": "", "XDG_CONFIG_HOME": ""} {
		t.Setenv(name, value)
	}
	s.write(filepath.Join(s.project, ".git/HEAD"), "ref: refs/heads/main\n")
	s.program = s.write(filepath.Join(t.TempDir(), "nuhuh"), "#!/bin/sh\necho \"$@\"\n")
	return s
}

func (s *site) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(path, content string) string {
	s.ok(os.MkdirAll(filepath.Dir(path), 0o755))
	s.ok(os.WriteFile(path, []byte(content), 0o640))
	return path
}

func (s *site) read(path string) string {
	s.Helper()
	data, err := os.ReadFile(path)
	s.ok(err)
	return string(data)
}

func (s *site) at(client *agent.Client) Place { return Place{Client: client, Dir: s.project} }

func (s *site) local(content string) string {
	return s.write(filepath.Join(s.project, ".claude/settings.local.json"), content)
}

func (s *site) install(place Place, mode Mode) Outcome {
	s.Helper()
	outcome, err := Install(s.Context(), place, mode, s.program)
	s.ok(err)
	return outcome
}

func (s *site) uninstall(place Place) {
	s.Helper()
	_, err := Uninstall(s.Context(), place)
	s.ok(err)
}

func (s *site) hook(path string) settings.Hook {
	s.Helper()
	found, err := settings.Find([]byte(s.read(path)), isAnyGate)
	found = slices.DeleteFunc(found, func(hook settings.Hook) bool { return hook.Event == "SubagentStop" })
	if err != nil || len(found) != 1 {
		s.Fatalf("hooks = %+v, %v", found, err)
	}
	return found[0]
}

// tree maps everything under root to its mode and content.
func (s *site) tree(root string) map[string]string {
	tree := map[string]string{}
	s.ok(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			tree[path] = info.Mode().String() + string(content)
		}
		return err
	}))
	return tree
}

func TestEachClientGetsItsOwnFileEventAndUnitOfTime(t *testing.T) {
	s := newSite(t)
	sub, moved := filepath.Dir(s.write(filepath.Join(s.project, "api/x"), "")), t.TempDir()
	t.Setenv("CODEX_HOME", moved)
	for _, c := range []struct {
		place       Place
		path, event string
		timeout     int64
	}{
		{Place{Client: claude.Client, Dir: sub}, s.project + "/.claude/settings.local.json", "Stop", 600},
		{Place{Client: codex.Client, Dir: sub}, s.project + "/.codex/hooks.json", "Stop", 600},
		{Place{Client: gemini.Client, Dir: sub}, sub + "/.gemini/settings.json", "AfterAgent", 600_000},
		{Place{Client: claude.Client, Dir: sub, Global: true}, s.home + "/.claude/settings.json", "Stop", 600},
		{Place{Client: codex.Client, Dir: sub, Global: true}, moved + "/hooks.json", "Stop", 600},
		{Place{Client: gemini.Client, Dir: sub, Global: true}, s.home + "/.gemini/settings.json", "AfterAgent", 600_000},
	} {
		notes := strings.Join(s.install(c.place, Mode{}).Notes, " ")
		if hook := s.hook(c.path); hook.Event != c.event || hook.Timeout != c.timeout {
			t.Errorf("%s: %+v", c.path, hook)
		}
		if strings.Contains(notes, "approve") != (c.place.Client == codex.Client) || strings.Contains(notes, "twice") != c.place.Global {
			t.Errorf("%s: notes = %s", c.path, notes)
		}
		if !strings.Contains(s.read(skillPath(filepath.Dir(c.path))), "nuhuh proofs") {
			t.Errorf("%s: no skill", c.path)
		}
	}
}

func TestInitThenUninitLeavesTheProjectAsItWas(t *testing.T) {
	for name, prepare := range map[string]func(s *site){
		"no settings":    func(*site) {},
		"an empty file":  func(s *site) { s.local("") },
		"empty hooks":    func(s *site) { s.local(`{"hooks": {"Stop": []}}`) },
		"untidy":         func(s *site) { s.local("\ufeff// mine\r\n{\r\n\t\"model\": \"x\", /* why */\r\n}") },
		"another skill":  func(s *site) { s.write(skillPath(s.project+"/.claude"), "the user's own") },
		"a longer chain": func(s *site) { s.local(`{"hooks":{"Stop":[{"hooks":[{"command":"make lint && nuhuh gate"}]}]}}`) },
		"a symlink": func(s *site) {
			path := s.local("")
			s.ok(os.Remove(path))
			s.ok(os.Symlink(s.write(s.project+"/dotfiles/claude.json", "{}\n"), path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			prepare(s)
			before := s.tree(s.project)
			s.install(s.at(claude.Client), Mode{})
			path := s.install(s.at(claude.Client), Mode{Sandbox: "docker", Implied: true}).Path
			if hook := s.hook(path); !strings.Contains(hook.Command, " --sandbox=docker --implied ") {
				t.Errorf("the mode was not replaced: %s", hook.Command)
			}
			if old, existed := before[path]; existed && s.tree(s.project)[path][:10] != old[:10] {
				t.Errorf("the file's mode was %s", old[:10])
			}
			s.uninstall(s.at(claude.Client))
			if after := s.tree(s.project); !maps.Equal(before, after) {
				t.Errorf("before: %q\nafter:  %q", before, after)
			}
		})
	}
}

func TestASecondInitChangesNothingAndNoLaterOneOverwritesTheBackup(t *testing.T) {
	s := newSite(t)
	const original = `{"env": {"KEY": "private"}}`
	backup := settingsFile{path: s.local(original)}.backup("original")
	s.install(s.at(claude.Client), Mode{})
	project, home := s.tree(s.project), s.tree(s.home)
	if s.install(s.at(claude.Client), Mode{}).Changed || !maps.Equal(project, s.tree(s.project)) || !maps.Equal(home, s.tree(s.home)) {
		t.Error("the second init changed something")
	}
	s.install(s.at(claude.Client), Mode{Audit: true})
	if got := s.tree(s.home)[backup]; got != "-rw-------"+original {
		t.Errorf("backup = %q", got)
	}
}

func TestSettingsThatCannotBeParsedAreRefusedUntouched(t *testing.T) {
	s := newSite(t)
	path := s.local("{\n  \"model\": 'nuhuh'\n}")
	before := s.tree(s.project)
	_, installErr := Install(t.Context(), s.at(claude.Client), Mode{}, s.program)
	_, uninstallErr := Uninstall(t.Context(), s.at(claude.Client))
	for _, err := range []error{installErr, uninstallErr} {
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("error = %v", err)
		}
	}
	if !maps.Equal(before, s.tree(s.project)) {
		t.Error("the project changed")
	}
}

func TestUninitPassesOverAFileWithTheNameOfAClientsFolder(t *testing.T) {
	s := newSite(t)
	s.write(s.project+"/.codex", "")
	before := s.tree(s.project)
	if outcomes, err := Uninstall(t.Context(), s.at(codex.Client)); err != nil || len(outcomes) > 0 || !maps.Equal(before, s.tree(s.project)) {
		t.Errorf("got %+v, %v", outcomes, err)
	}
}

func TestTheNpmToolsHooksAreReplacedByInitAndRemovedByUninit(t *testing.T) {
	s := newSite(t)
	local := s.local(`{"a":1,"hooks":{"Stop":[` + npmHook + `]}}`)
	shared := s.write(s.project+"/.claude/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]},`+npmHook+`]}}`)
	if notes := s.install(s.at(claude.Client), Mode{}).Notes; !isGate(s.hook(local).Command) || !strings.Contains(strings.Join(notes, " "), shared) {
		t.Errorf("settings = %s, notes = %q", s.read(local), notes)
	}
	s.uninstall(s.at(claude.Client))
	if got := s.read(local) + s.read(shared); got != `{"a":1}{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}` {
		t.Errorf("settings = %s", got)
	}
}

func TestTheHookRunsAPrivateCopyAndNeverBlocksWhenThatIsGoneOrCrashes(t *testing.T) {
	s := newSite(t)
	hook := s.hook(s.install(s.at(gemini.Client), Mode{Sandbox: "auto", Timeout: 20 * time.Minute}).Path)
	run := func() string {
		output, err := exec.Command("sh", "-c", hook.Command).Output()
		s.ok(err)
		return string(output)
	}
	s.ok(os.Remove(s.program))
	if got := run(); got != "gate --agent gemini --sandbox --timeout=20m0s --answer-within=21m30s\n" || hook.Timeout != 22*60*1000 {
		t.Errorf("it ran with %q and a timeout of %d", got, hook.Timeout)
	}
	binary, _ := splitCommand(hook.Command)
	s.write(binary, "#!/bin/sh\necho fatal error >&2; exit 2\n")
	crashed := run()
	s.ok(os.Remove(binary))
	if gone := run(); gone != crashed || !strings.HasPrefix(gone, `{"systemMessage":"nuhuh could not run`) {
		t.Errorf("crashed: %q, gone: %q", crashed, gone)
	}
}

func TestACopiedProjectsHookOutlivesUninit(t *testing.T) {
	s := newSite(t)
	installed := s.install(s.at(claude.Client), Mode{})
	copied := s.write(filepath.Join(t.TempDir(), ".claude/settings.local.json"), s.read(installed.Path))
	outcomes, err := Uninstall(t.Context(), s.at(claude.Client))
	s.ok(err)
	binary, _ := splitCommand(s.hook(copied).Command)
	if s.read(binary) != s.read(s.program) || !strings.Contains(strings.Join(outcomes[0].Notes, ""), binary) {
		t.Errorf("the binary differs, or %q does not name it", outcomes[0].Notes)
	}
}

func TestInitRemovesTheDraftOfOneThatWasKilled(t *testing.T) {
	s := newSite(t)
	draft := s.write(s.home+"/.nuhuh/bin/.draft-123", "half a binary")
	s.install(s.at(claude.Client), Mode{})
	if _, err := os.Stat(draft); err == nil {
		t.Error("the draft is left")
	}
}

func TestAWindowsCommandIsKnownAgain(t *testing.T) {
	const binary = `C:\Users\O'Hara O’Brien\.nuhuh\bin\nuhuh.exe`
	command := commandLine(true, gemini.Client.Hook, binary, "gate --audit")
	if !isGate(command) || !strings.Contains(command, "O’’Brien") || !strings.Contains(command, "systemMessage") {
		t.Fatalf("%s is not known", command)
	}
	if got, flags := splitCommand(command); got != binary || !slices.Equal(flags, []string{"--audit"}) {
		t.Errorf("%s splits into %s and %q", command, got, flags)
	}
}

func TestWithNoAgentNamedInitTakesThoseInUse(t *testing.T) {
	s := newSite(t)
	if got := InUse(s.project); !slices.Equal(got, agent.Clients{claude.Client}) {
		t.Errorf("on a clean machine: %q", got)
	}
	s.write(s.home+"/.codex/config.toml", "")
	s.write(s.project+"/.gemini/settings.json", "")
	if got := InUse(s.project); !slices.Equal(got, agent.Clients{codex.Client, gemini.Client}) {
		t.Errorf("got %q", got)
	}
}

func TestHealthNamesEachProblem(t *testing.T) {
	replace := func(s *site, path, old, with string) { s.write(path, strings.Replace(s.read(path), old, with, 1)) }
	for want, spoil := range map[string]func(s *site, path string){
		"":                 func(*site, string) {},
		"is gone":          func(s *site, _ string) { s.ok(os.RemoveAll(s.home + "/.nuhuh/bin")) },
		"another build":    func(s *site, _ string) { s.write(s.program, "newer") },
		"stops it after":   func(s *site, path string) { replace(s, path, "600", "60") },
		"cannot be parsed": func(s *site, path string) { replace(s, path, "{", "") },
		"on the event":     func(s *site, path string) { replace(s, path, "Stop", "SessionEnd") },
		"npm tool":         func(s *site, _ string) { s.local(`{"hooks":{"Stop":[` + npmHook + `]}}`) },
		"turned off":       func(s *site, _ string) { s.write(s.home+"/.claude/settings.json", `{"disableAllHooks": true}`) },
		"checked twice":    func(s *site, _ string) { s.install(Place{Client: claude.Client, Dir: s.project, Global: true}, Mode{}) },
	} {
		t.Run(want, func(t *testing.T) {
			s := newSite(t)
			spoil(s, s.install(s.at(claude.Client), Mode{}).Path)
			all := Inspect(s.project, s.program)
			if want == "on the event" {
				all = all[:1] // The subagents' entry is then out of place too.
			}
			if problems := all[len(all)-1].Problems; len(problems) != min(1, len(want)) || !strings.Contains(strings.Join(problems, ""), want) {
				t.Errorf("health = %+v", all)
			}
		})
	}
}

func TestACodexHookIsHealthyOnlyOnceApproved(t *testing.T) {
	s := newSite(t)
	path := s.install(s.at(codex.Client), Mode{Audit: true}).Path
	if health := Inspect(s.project, s.program)[0]; health.Mode != "--audit" || len(health.Problems) != 1 || !strings.Contains(health.Problems[0], "approve") {
		t.Errorf("health = %+v", health)
	}
	s.write(s.home+"/.codex/config.toml", `[hooks.state."`+path+`:stop:0:0"]`+"\ntrusted_hash = \"sha256:1\"\n")
	if health := Inspect(s.project, s.program)[0]; len(health.Problems) != 0 {
		t.Errorf("health = %+v", health)
	}
}
