package config

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func parse(t *testing.T, text string) Config {
	t.Helper()
	config, err := Parse("f.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	got := parse(t, "\ufefftimeout = \"90s\"\r\n[sandbox]\r\nmemory = \"2g\"\r\nenv = [\"A\"]")
	want := Config{Timeout: Duration{90 * time.Second}, Sandbox: Sandbox{Memory: Size{2 << 30}, Env: []string{"A"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAMistakeIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"colour = 1\n[commands]\ntests = 'x'":                 "unknown key colour, commands.tests",
		"\ntimeout = 'soon'":                                  `"soon" is no length of time`,
		"commands.test = ['x']":                               "this key takes no array;",
		"timeout = 30":                                        `"90s"`,
		"sandbox.memory = 'lots'":                             "no usable size",
		"sandbox.images.ruby = 'x'":                           "sandbox.images.ruby",
		"[[sandbox.services]]\nname = 'db'":                   "has no image",
		"sandbox.services = [{image = 'a', ports = [99999]}]": "99999, which is no port",
		"sandbox.services = [{image = 'a', env = ['A']}]":     "gives A no value",
		"sandbox.services = [{image = 'a', volumes = []}]":    "unknown key volumes",
		"\n[commands":                                         "line 2",
		"[[patterns]]\ntype = 'vibes'\nmatch = 'x'":           `"vibes" is no claim type`,
		"[[patterns]]\ntype = 'lint-pass'":                    "no match key",
		"[[patterns]]\ntype = 'lint-pass'\nmatch = '('":       "missing closing )",
	} {
		if _, err := Parse("f.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "f.toml") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheUpperLayerWinsAndListsAddUp(t *testing.T) {
	under := parse(t, "timeout = '1m'\nsandbox = {network = true, env = ['A'], images = {go = 'under'}}")
	got := parse(t, "sandbox = {network = false, env = ['B'], image = 'over'}").Over(under)
	if got.Timeout.Duration != time.Minute || *got.Sandbox.Network || len(got.Sandbox.Env) != 2 || got.Sandbox.Image != "over" || len(got.Sandbox.Images) != 0 {
		t.Errorf("got %+v", got)
	}
}
