package redact

import (
	"strings"
	"testing"
)

func TestSecretsAreHidden(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "from-the-shell")
	redactor := New(Setting{"MOTTO", "violet-otter"}, Setting{"LONGER", "violet-otter-swims"},
		Setting{"DB_PASS", "tiny"}, Setting{"CERT", "first-line\nsecond-line"})
	for text, want := range map[string]string{
		"got violet-otter-swims":                     "got [redacted]",
		"got violet\x1b[1m-otter":                    "got [redacted]",
		"assert 'violet-o...r-swims' == 'x'":         "assert '[redacted]...[redacted]' == 'x'",
		"{'a': 'viol...":                             "{'a': '[redacted]...",
		"ultraviolet... shellfish ...shells":         "ultraviolet... shellfish ...shells",
		"tiny, second-line, from-the-shell":          "[redacted], [redacted], [redacted]",
		"use gh" + "p_" + strings.Repeat("a1", 18):   "use [redacted]",
		"sk-" + "ant-api03-abcdefghijklmnop failed":  "[redacted] failed",
		"postgres://app:hunter2@db/x":                "postgres://app:[redacted]@db/x",
		"Authorization: Bearer abcdefgh12345678":     "Authorization: Bearer [redacted]",
		`{"api_key": "0123456789abcdef"}`:            `{"api_key": "[redacted]"}`,
		"GET /x?access_token=0123456789&page=2":      "GET /x?access_token=[redacted]&page=2",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIE\nabc": "[redacted]",
	} {
		if got := redactor.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	redactor := New(Setting{"DEBUG", "0"}, Setting{"NODE_ENV", "test"}, Setting{"URL", "http://localhost:3000"})
	for _, text := range []string{
		"ran `npm test` fresh, exit 0",
		"http://localhost:3000/health answered 200",
		"SyntaxError: Unexpected token: identifier",
		"src/task-scheduler-with-retries.ts exists",
		"npm_config_ignore_scripts is set at 4f9c2d1e8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c3d",
	} {
		if got := redactor.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPlainDropsWhatATerminalWouldObey(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m":                          "red",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\a":        "link",
		"\x1b]0;never closed\nnext":                   "\nnext",
		"a\rb\r\nc\x00\x08\u009b\u202ed\xff\t테스트\x1b": "a\nb\ncd\ufffd\t테스트",
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLineIsCutOnlyAfterRedaction(t *testing.T) {
	if got := New(Setting{"K", "violet-otter"}).Line("one\ntwo violet-otter three", 14); got != "one two [reda…" {
		t.Errorf("got %q", got)
	}
}

func TestThePartsOfAValueAreHidden(t *testing.T) {
	t.Setenv("STORE_SECRET", "/Qm9yZWFsaXM")
	keyFile := t.TempDir()
	t.Setenv("SIGNING_KEY", keyFile)
	redactor := New(Setting{"CERT", `first-line\nsecond-line`}, Setting{"DB", "pg://app:violet%20otter@db/x"},
		Setting{"DEV_DB", "pg://postgres:postgres@db/x"}, Setting{"API_KEY", "amber-heron#old"})
	got := redactor.Text("second-line, violet otter, amber-heron, /Qm9yZWFsaXM, postgres, " + keyFile)
	if want := strings.Repeat("[redacted], ", 4) + "postgres, " + keyFile; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
