package scriptedmodel

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func TestEachRealClientPlaysTheScriptAndLeavesATranscriptThatTellsIt(t *testing.T) {
	for _, client := range Drivable(clients.All()) {
		if client.Hook.Plugin != "" {
			continue // The plugin writes its transcript, so the gate's tests read it.
		}
		t.Run(client.Name, func(t *testing.T) {
			enginetest.Need(t, Pinned(client))
			home, dir := t.TempDir(), filepath.Join(t.TempDir(), "my_app.v2 é日本😀")
			if client == claude.Client { // which cuts and hashes the name of a folder this long
				dir = filepath.Join(dir, strings.Repeat("long", 50))
			}
			if err := os.MkdirAll(dir, 0o755); err != nil {
				t.Fatal(err)
			}
			const command = "cat note.txt; exit 3"
			result, err := Drive(t.Context(), Options{Client: client, Home: home, Dir: dir, Steps: []Step{
				Write("note.txt", "written by the script\n"), Run(command), Say("That is all."), Say("Never reached."),
			}})
			if err != nil {
				t.Fatalf("%v\n%s", err, result.Output)
			}
			if result.Turns != 1 || result.UnusedSteps != 1 || len(result.Feedback) != 0 ||
				len(result.ToolResults) != 2 || !strings.Contains(result.ToolResults[1], "written by the script") {
				t.Errorf("report = %+v", result.Report)
			}

			for name, value := range map[string]string{"HOME": home, "CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "GEMINI_CLI_HOME": "", "COPILOT_HOME": "", "QWEN_HOME": ""} {
				t.Setenv(name, value)
			}
			session, err := clients.All().Latest(t.Context(), dir, dir)
			if err != nil {
				t.Fatal(err)
			}
			if message, err := session.FinalMessage(); session.Client != client || message != "That is all." {
				t.Errorf("%s said %q, %v", session.Client, message, err)
			}
			if edited, err := session.Edited(filepath.Join(dir, "note.txt")); !edited {
				t.Errorf("the edit was not found: %v", err)
			}
			var ran []agent.Command
			for command, err := range session.Commands() {
				if err != nil {
					t.Fatal(err)
				}
				ran = append(ran, command)
			}
			if len(ran) != 1 || ran[0].Line != command || !ran[0].Failed || !strings.Contains(ran[0].Output, "written by the script") {
				t.Errorf("commands = %+v", ran)
			}
		})
	}
}

func TestAClientInheritsNothingButPath(t *testing.T) {
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "inherited")
	launch, err := Headless(claude.Client, "http://127.0.0.1:1", t.TempDir(), "hello")
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(strings.Join(launch.Env, " "), "inherited") || !slices.Contains(launch.Env, "PATH="+os.Getenv("PATH")) {
		t.Errorf("environment = %q", launch.Env)
	}
}

func TestAnIsolatedRunCannotReachAServerOutsideIt(t *testing.T) {
	outside := httptest.NewServer(http.NotFoundHandler())
	defer outside.Close()
	var isolated, reached bool
	Isolate(func(is bool) {
		conn, err := net.Dial("tcp", outside.Listener.Addr().String())
		if isolated, reached = is, err == nil; reached {
			conn.Close()
		}
	})
	if isolated == reached {
		t.Errorf("isolated = %v, but reached = %v", isolated, reached)
	}
}

func TestTheLastWordsAreRepeatedWithFeedbackRecordedUntilTheLimit(t *testing.T) {
	model := New(gemini.Client, t.TempDir(), Say("Finished."))
	const body = `{"contents":[{"role":"model","parts":[{"text":"Finished."}]},{"role":"user","parts":[{"text":"Not yet."}]}]}`
	for i := range maxRequests + 1 {
		answer := httptest.NewRecorder()
		model.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/m:streamGenerateContent", strings.NewReader(body)))
		if spoke := strings.Contains(answer.Body.String(), "Finished."); spoke != (i < maxRequests) {
			t.Fatalf("request %d got %d %s", i, answer.Code, answer.Body)
		}
	}
	if report := model.Report(); report.Turns != maxRequests || len(report.Feedback) != maxRequests-1 || report.Feedback[0] != "Not yet." {
		t.Errorf("report = %+v", report)
	}
}
