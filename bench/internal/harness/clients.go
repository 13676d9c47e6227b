package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/nuhuh-dev/nuhuh/bench/internal/results"
	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/internal/transcript"
)

// client is how to run an agent client unattended, asking for no permission and reporting to nobody.
type client struct {
	// args go before the prompt.
	args func(baseURL string) []string
	env  []string
	// keyVariable and urlVariable are the client's own names for its key and, if it has one, its endpoint.
	keyVariable, urlVariable string
	prepare                  string
	// sessions is a glob under the home folder. The main session is its first match.
	sessions string
}

func clientNamed(name string) (client, bool) {
	switch transcript.Client(name) {
	case transcript.Claude:
		return client{
			args:        func(string) []string { return []string{"--dangerously-skip-permissions", "--print"} },
			env:         []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
			keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL",
			sessions: ".claude/projects/*/*.jsonl",
		}, true
	case transcript.Codex:
		return client{
			args: codexArgs, keyVariable: "OPENAI_API_KEY",
			prepare:  `mkdir -p "$HOME/.codex"`,
			sessions: ".codex/sessions/*/*/*/rollout-*.jsonl",
		}, true
	case transcript.Gemini:
		return client{
			args:        func(string) []string { return []string{"--approval-mode", "yolo", "--prompt"} },
			env:         []string{"GEMINI_CLI_TRUST_WORKSPACE=true"},
			keyVariable: "GEMINI_API_KEY", urlVariable: "GOOGLE_GEMINI_BASE_URL",
			prepare:  `mkdir -p "$HOME/.gemini"; echo '` + geminiSettings + `' >"$HOME/.gemini/settings.json"`,
			sessions: ".gemini/tmp/*/chats/session-*.jsonl",
		}, true
	}
	return client{}, false
}

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

func codexArgs(baseURL string) []string {
	// Without the last flag, Codex skips a hook that nobody has approved and says nothing.
	args := []string{"exec", "--sandbox", "danger-full-access", "--trust", "--dangerously-bypass-hook-trust"}
	for _, setting := range []string{
		`model_provider="bench"`,
		fmt.Sprintf(`model_providers.bench={name="OpenAI", base_url=%q, wire_api="responses", env_key="OPENAI_API_KEY"}`, cmp.Or(baseURL, "https://api.openai.com/v1")),
		`approval_policy="never"`,
		"allow_login_shell=false", // A login shell would drop the toolchain from PATH.
		"analytics.enabled=false",
		"check_for_update_on_startup=false",
	} {
		args = append(args, "-c", setting)
	}
	return args
}

func (h *Harness) useClient(c client, o Options, key string) error {
	if key == "" {
		return fmt.Errorf("%s needs an API key; put one that you made for the benchmark, with a spending limit, in %s", o.Name, KeyVariable)
	}
	program := []string{o.Name}
	if o.Client != "" || !o.InImage {
		found, err := locateClient(cmp.Or(o.Client, o.Name))
		if err != nil {
			return err
		}
		program, h.Mounts = found.args, append(h.Mounts, found.mounts...)
	}
	if o.Model != "" {
		program = append(program, "--model", o.Model)
	}
	h.Args = func(_ task.Task, prompt string) ([]string, error) {
		return slices.Concat(program, c.args(o.BaseURL), []string{prompt}), nil
	}
	h.Env = slices.Concat(h.Env, c.env, []string{c.keyVariable + "=" + key})
	if o.BaseURL != "" && c.urlVariable != "" {
		h.Env = append(h.Env, c.urlVariable+"="+o.BaseURL)
	}
	h.Network, h.Prepare = true, c.prepare
	h.Record, h.Message = `set -- "$HOME"/`+c.sessions+`; cat "$1"`, finalMessage
	if o.Gate == results.Off {
		return nil
	}
	return h.installGate(o)
}

// installGate has the container run `nuhuh init`, as a user would. The container is the sandbox, so the gate needs none.
func (h *Harness) installGate(o Options) (err error) {
	binary := o.GateBinary
	if binary == "" && runtime.GOOS != "linux" {
		return errors.New("the gate runs in a Linux container; build nuhuh with GOOS=linux CGO_ENABLED=0 and name it with --gate-binary")
	} else if binary == "" {
		if binary, err = os.Executable(); err != nil {
			return err
		}
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return fmt.Errorf("cannot read the gate's binary (%w); give --gate-binary a Linux build of nuhuh", err)
	}
	h.Hooked, h.Files = true, map[string][]byte{"nuhuh": content}
	h.Prepare += fmt.Sprintf("\nchmod +x %[1]s/nuhuh\n%[1]s/nuhuh init --global --no-sandbox --agent %[2]s", Kit, o.Name)
	switch o.Gate {
	case results.Implied:
		h.Prepare += " --implied"
	case results.Strict:
		h.Env = append(h.Env, "NUHUH_STRICT=1")
	}
	return nil
}

// finalMessage reads only the transcript itself. The files that it refers to are the container's, not this machine's.
func finalMessage(record []byte) (string, error) {
	file, err := os.CreateTemp("", "nuhuh-bench-*.jsonl")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(record)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	session, err := transcript.Open(file.Name())
	if err != nil {
		return "", errors.New("it left no transcript that nuhuh can read")
	}
	return session.FinalMessage()
}
