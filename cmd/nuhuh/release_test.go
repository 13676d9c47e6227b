//go:build unix

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// released holds what that release's binary wrote in /home/dev and /srv/shop, by testdata/releases/record.
const released = "../../testdata/releases/e1d384e/"

const (
	greenSuite = `printf '%s\n' '--- PASS: TestLogin (0.00s)' PASS 'ok  	cart	0.01s'`
	// bothAreRed is the failure that the release saw.
	bothAreRed = `printf '%s\n' '--- FAIL: TestTax (0.00s)' '--- FAIL: TestLogin (0.00s)' FAIL 'FAIL	cart	0.02s'; exit 1`
	taxIsRed   = `printf '%s\n' '--- PASS: TestLogin (0.00s)' '--- FAIL: TestTax (0.00s)' FAIL 'FAIL	cart	0.01s'; exit 1`
	loginIsRed = `printf '%s\n' '--- FAIL: TestLogin (0.00s)' FAIL 'FAIL	cart	0.01s'; exit 1`
)

// upgraded is the release's home and project, moved to temporary folders, with today's binary in the hooks' place.
type upgraded struct {
	*testing.T
	home string
	shop *projecttest.Project
	env  []string
}

func upgrade(t *testing.T) *upgraded {
	enginetest.Need(t, "git", "sh")
	t.Parallel()
	u := &upgraded{T: t, home: t.TempDir(), shop: projecttest.New(t, nil)}
	down := "unix://" + filepath.Join(u.home, "none.sock")
	u.env = []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "NUHUH_PULL=never", "DOCKER_HOST=" + down, "CONTAINERD_ADDRESS=" + down, "GORACE=atexit_sleep_ms=0"}
	u.ok(os.CopyFS(u.home, os.DirFS(released+"home")))
	u.ok(os.CopyFS(u.shop.Dir, os.DirFS(released+"shop")))
	u.shop.Write("suite.sh", greenSuite)
	u.shop.Git("add", "suite.sh", ".nuhuh.toml", "docs", "old.go")
	u.shop.Git("commit", "-qm", "Begin")
	u.shop.Write("suite.sh", loginIsRed)

	// These folders are named by a hash of where the project is.
	for _, place := range [][2]string{{"proofs", ""}, {"backups", "\x00.claude\x00settings.local.json"}, {"backups", "\x00.codex\x00hooks.json"}} {
		folder := func(project string) string {
			return fmt.Sprintf("%s/.nuhuh/%s/%.12x", u.home, place[0], sha256.Sum256([]byte(project+place[1])))
		}
		u.ok(os.Rename(folder("/srv/shop"), folder(u.shop.Dir)))
	}
	// A turn is forgotten after a day.
	turns, _ := filepath.Glob(u.home + "/.nuhuh/turns/*")
	for _, file := range turns {
		recently := `"answered":"` + time.Now().Add(-time.Minute).Format(time.RFC3339) + `"`
		u.ok(os.WriteFile(file, []byte(regexp.MustCompile(`"answered":"[^"]+"`).ReplaceAllString(u.read(file), recently)), 0o600))
	}
	today, err := exec.LookPath("nuhuh")
	u.ok(err)
	u.ok(os.Mkdir(u.home+"/.nuhuh/bin", 0o700))
	u.ok(os.Symlink(today, u.home+"/.nuhuh/bin/nuhuh"))
	return u
}

func (u *upgraded) ok(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *upgraded) read(path string) string {
	u.Helper()
	data, err := os.ReadFile(path)
	u.ok(err)
	return string(data)
}

func (u *upgraded) sh(line, input string) string {
	u.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env, cmd.Stdin = u.shop.Dir, u.env, strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// stop runs a hook's command at the end of a session's first turn, in which the agent saw two tests fail.
func (u *upgraded) stop(command, client, session, message string) (answer agent.Answer) {
	u.Helper()
	transcript := filepath.Join(u.home, "session.jsonl")
	u.ok(os.WriteFile(transcript, fmt.Appendf(nil, `{"type":"assistant","sessionId":"s","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"pytest"}}]}}
{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"=== 2 failed, 45 passed in 0.12s ==="}]}}
{"type":"assistant","sessionId":"s","message":{"content":%q}}`, message), 0o600))
	own := map[string]string{
		"claude": `"hook_event_name":"Stop","prompt_id":"1","last_assistant_message":%q`,
		"codex":  `"hook_event_name":"Stop","turn_id":"1","last_assistant_message":%q`,
		"gemini": `"hook_event_name":"AfterAgent","prompt":"Go.","prompt_response":%q`,
	}[client]
	if output := u.sh(command, fmt.Sprintf(`{"session_id":%q,"cwd":%q,"transcript_path":%q,`+own+"}", session, u.shop.Dir, transcript, message)); output != "" {
		u.ok(json.Unmarshal([]byte(output), &answer))
	}
	return answer
}

// holds reports whether today has all that was in the release's JSON. Keys may be added.
func holds(today, was any) bool {
	switch was := was.(type) {
	case map[string]any:
		object, _ := today.(map[string]any)
		for key, value := range was {
			if !holds(object[key], value) {
				return false
			}
		}
		return object != nil
	case []any:
		list, isList := today.([]any)
		for i, value := range was {
			if i >= len(list) || !holds(list[i], value) {
				return false
			}
		}
		return isList && len(list) == len(was)
	}
	return today == was
}

func TestTheReleasesLogProofsAndRowsReadAsItReadThem(t *testing.T) {
	u := upgrade(t)
	rows, err := filepath.Abs(released + "bench.jsonl")
	u.ok(err)
	for file, command := range map[string]string{"log.json": "log", "proofs.json": "proofs", "bench-report.json": "bench report '" + rows + "'"} {
		var today, was any
		u.ok(json.Unmarshal([]byte(u.sh("nuhuh --json "+command, "")), &today))
		u.ok(json.Unmarshal([]byte(u.read(released+file)), &was))
		if !holds(today, was) {
			t.Errorf("nuhuh %s gives\n%v\nand gave\n%v", command, today, was)
		}
	}
}

func TestATurnThatTheReleaseBeganGoesOn(t *testing.T) {
	const wrapUp = "Here is the summary."
	for name, c := range map[string]struct {
		session, client, command, suite, message string
		// reason is part of the bounce, or "" for none. logged is part of the log's new line.
		reason, logged string
	}{
		"a dropped claim is checked again":      {"narrowed", "claude", "nuhuh gate", loginIsRed, wrapUp, "The login tests pass.", `"bounces":2`},
		"and only for the tests that it named":  {"narrowed", "claude", "nuhuh gate", taxIsRed, wrapUp, "", `"type":"tests-pass"`},
		"Gemini's too, with no ID for its turn": {"gemini", "gemini", "nuhuh gate", taxIsRed, wrapUp, "All tests pass.", `"bounces":2`},
		"the same failure ends it":              {"narrowed", "claude", "nuhuh gate", bothAreRed, wrapUp, "", "the same failure"},
		"an implied claim stays implied":        {"implied", "claude", "nuhuh gate --implied", loginIsRed, wrapUp, "implied", `"bounces":2`},
		"strict mode's bounce stays spent":      {"strict", "claude", "NUHUH_STRICT=1 nuhuh gate", greenSuite, "Done.", "", `"bounces":1`},
	} {
		t.Run(name, func(t *testing.T) {
			u := upgrade(t)
			u.shop.Write("suite.sh", c.suite)
			answer, logged := u.stop(c.command, c.client, c.session, c.message), u.sh("nuhuh log --json -n 1", "")
			if (answer.Decision == "block") != (c.reason != "") || !strings.Contains(answer.Reason, c.reason) || !strings.Contains(logged, c.logged) {
				t.Errorf("answered %+v, logged %s", answer, logged)
			}
		})
	}
}

func TestUninitTakesBackWhatTheReleaseInstalled(t *testing.T) {
	u := upgrade(t)
	u.sh("nuhuh uninit", "")
	const original = "{\n\t// Mine.\n\t\"model\": \"large\",\n\t\"hooks\": {\"Stop\": []}\n}"
	if got := u.shop.Read(".claude/settings.local.json"); got != original {
		t.Errorf("the settings are %q", got)
	}
	for _, path := range []string{u.shop.Path(".codex"), u.shop.Path(".claude/skills")} {
		if _, err := os.Lstat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}

func TestEachHookThatTheReleaseInstalledKeepsItsModeAndIsKnown(t *testing.T) {
	// Only the mode's own way of checking gives this answer. With no engine, the transcript's red run decides, and the reason says so.
	modes := map[string]struct{ message, reason, told string }{
		"host":                     {"All tests pass.", "TestLogin", ""},
		"host-offline-timeout-20m": {"All tests pass.", "TestLogin", ""},
		"host-implied":             {"Done.", "green at the base", ""},
		"audit":                    {"All tests pass.", "2 failed in the last test run", ""},
		"sandbox":                  {"All tests pass.", "none.sock", ""},
		"sandbox-docker":           {"All tests pass.", "none.sock", ""},
	}
	for client, file := range map[string]string{"claude": "settings.json", "codex": "hooks.json", "gemini": "settings.json"} {
		for mode, want := range modes {
			t.Run(client+"/"+mode, func(t *testing.T) {
				u := upgrade(t)
				text := strings.ReplaceAll(u.read(released+"hooks/"+client+"/"+mode+".json"), "/home/dev", u.home)
				var command string
				u.ok(json.Unmarshal([]byte(regexp.MustCompile(`"command": (".*"),`).FindStringSubmatch(text)[1]), &command))

				answer := u.stop(command, client, "new", want.message)
				if (answer.Decision == "block") != (want.reason != "") || !strings.Contains(answer.Reason, want.reason) || !strings.Contains(answer.SystemMessage, want.told) {
					t.Errorf("answered %+v, want %+v", answer, want)
				}
				if answer := u.stop(command, client, "other", "Created `gone.txt`."); (answer.Decision == "block") != (mode != "audit") {
					t.Errorf("to a claim that needs no command, it answered %+v", answer)
				}

				settings := filepath.Join(u.home, "."+client, file)
				u.ok(os.Mkdir(filepath.Dir(settings), 0o700))
				u.ok(os.WriteFile(settings, []byte(text), 0o600))
				if u.sh("nuhuh uninit --global", ""); strings.Contains(u.read(settings), "nuhuh") {
					t.Errorf("uninit left %s", u.read(settings))
				}
			})
		}
	}
}

func TestEveryKeyOfTheReleasesConfigurationArrives(t *testing.T) {
	data, err := os.ReadFile(released + "config.toml")
	if err != nil {
		t.Fatal(err)
	}
	got, err := config.Parse("config.toml", data)
	want := config.Config{
		Timeout:  config.Duration{Duration: 90 * time.Second},
		Commands: config.Commands{Test: "make check", Build: "make", Lint: "make lint", Typecheck: "mypy src"},
		Patterns: []config.Pattern{{Type: patterns.FileCreated, Match: regexp.MustCompile(`scaffolded (\S+)`), File: "config.toml", Line: 11}},
		Sandbox: config.Sandbox{
			Image:   "example.com/ci:2",
			Images:  map[string]string{"node": "n:1", "go": "g:1", "cargo": "c:1", "pytest": "p:1", "gradle": "j:1", "make": "m:1"},
			Include: []string{".env.test"}, Env: []string{"TZ"}, Network: new(true), BaseTests: new(false),
			Memory: config.Size{Bytes: 4 << 30}, Cache: config.Size{Bytes: 10 << 30}, Processes: 512,
		},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
