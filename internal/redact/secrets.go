// Package redact keeps secrets and control sequences out of what nuhuh shows and stores.
package redact

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Redactor hides known secret values and whatever is shaped like a token. The zero value knows no values.
type Redactor struct {
	values *strings.Replacer
	halves func() halves
}

// Setting is a named value that may be a secret.
type Setting struct {
	Key, Value string
}

// New returns a Redactor for settings and for the secrets among this process's variables.
func New(settings ...Setting) Redactor {
	var values []string
	for _, setting := range settings {
		for _, part := range setting.parts() {
			if part = strings.TrimSpace(part); worthHiding(setting.Key, part) {
				values = append(values, part)
			}
		}
	}
	for _, variable := range os.Environ() {
		if key, value, _ := strings.Cut(variable, "="); namesSecret(key) && len(value) >= 8 && !isCommonplace(value) && !isPath(value) {
			values = append(values, value)
		}
	}
	// The longest goes first, or a value that starts another would leave the other's end showing.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, Mark)
	}
	return Redactor{values: strings.NewReplacer(pairs...), halves: sync.OnceValue(func() halves { return halvesOf(values) })}
}

// parts returns what of a value can show up by itself: each line, as written and as loaders read it, and a URL's password.
func (s Setting) parts() []string {
	parts := strings.Split(s.Value, "\n")
	if strings.Contains(s.Value, `\`) {
		parts = append(parts, strings.Split(strings.NewReplacer(`\n`, "\n", `\r`, "", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(s.Value), "\n")...)
	}
	// Node's dotenv starts a comment at any "#".
	if start, _, found := strings.Cut(s.Value, "#"); found && namesSecret(s.Key) {
		parts = append(parts, start)
	}
	if address, err := url.Parse(s.Value); err == nil {
		// Stand-ins such as postgres:postgres are everyday words.
		if password, _ := address.User.Password(); password != address.User.Username() && password != "password" {
			parts = append(parts, password)
		}
	}
	return parts
}

// isPath tells a key's file or an agent's socket from a secret in base64, which may start with a slash too.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// Text returns text without secrets or control characters. Line breaks and tabs stay.
func (r Redactor) Text(text string) string {
	text = Plain(text) // first, as an escape inside a secret would hide it
	if r.values != nil {
		if text = r.values.Replace(text); strings.Contains(text, ellipsis) {
			text = r.halves().hide(text)
		}
	}
	lower := strings.ToLower(text)
	for _, shape := range shapes {
		if words.Any(lower, shape.hints...) {
			text = shape.pattern().ReplaceAllString(text, "${keep}"+Mark+"${end}")
		}
	}
	return text
}

// Line is Text on one line of at most limit characters.
func (r Redactor) Line(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(r.Text(text)), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// worthHiding leaves out values such as "0" or "test": hiding those would garble every line and protect nothing.
func worthHiding(key, value string) bool {
	return !isCommonplace(value) && (len(value) >= 6 || len(value) >= 4 && namesSecret(key))
}

// MayBeSecret reports whether the value of a setting in code is to be hidden, as that of an env key always is.
func MayBeSecret(key, value string) bool {
	return value != "" && namesSecret(key) || len(value) >= 20 && !strings.Contains(value, " ")
}

func isCommonplace(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "test", "none", "null", "testing", "development", "production", "staging",
		"localhost", "127.0.0.1", "0.0.0.0", "enabled", "disabled", "default", "verbose", "warning":
		return true
	}
	for _, origin := range []string{"http://localhost", "http://127.0.0.1"} {
		if port, ok := strings.CutPrefix(value, origin); ok && strings.Trim(port, ":0123456789/") == "" {
			return true
		}
	}
	return false
}

func namesSecret(key string) bool {
	parts := strings.FieldsFunc(strings.ToUpper(key), func(c rune) bool { return c < 'A' || c > 'Z' })
	return slices.ContainsFunc(parts, func(word string) bool {
		return words.HasSuffix(word, "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIALS", "KEY") ||
			slices.Contains([]string{"PASS", "PIN", "AUTH", "PAT", "DSN"}, word)
	})
}

// A shape is compiled only once one of its hints turns up, which keeps a clean receipt cheap.
type shape struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(pattern string, hints ...string) shape {
	return shape{hints, words.Pattern(pattern)}
}

var shapes = []shape{
	newShape(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)`, "private key"),
	newShape(`\b(?:gh[pousr]_|github_pat_|glpat-|glcbt-|npm_|hf_|whsec_|dop_v1_|shpat_)[A-Za-z0-9]{20}[A-Za-z0-9_-]*|\b(?:github_pat_|glpat-)[\w-]{20,}`,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glcbt-", "npm_", "hf_", "whsec_", "dop_v1_", "shpat_"),
	newShape(`\b(?:sk-[\w-]{16,}|[srp]k_(?:live|test)_\w{10,}|xox[abeprs]-[\w-]{10,}|pypi-Ag[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,})`,
		"sk-", "k_live_", "k_test_", "xox", "pypi-", "sg."),
	newShape(`\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,})`, "akia", "asia", "aiza", "ya29."),
	newShape(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "eyj"),
	newShape(`(?P<keep>://[^\s/:@]*:)[^\s/@]+(?P<end>@)`, "://"),
	newShape(`(?i)(?P<keep>\bbearer\s+|\bauthorization["']?:\s*["']?(?:basic|token)\s+)[\w.~+/=-]{12,}`, "bearer", "authorization"),
	newShape(`(?i)(?P<keep>(?:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)(?:["']?\s?=\s?["']?|["']?:\s*["']))[^\s"'&,;()\[\x60]{8,}`,
		"token", "secret", "passw", "key"),
	newShape(`(?P<keep>\b[A-Z_]*(?:TOKEN|SECRET|PASSWORD|_KEY): +)[^\s"'\[]{8,}`, "token", "secret", "password", "_key"),
}
