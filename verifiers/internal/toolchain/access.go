package toolchain

import (
	"bytes"
	"cmp"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// access is what a fetch needs of the user's settings in order to reach a registry.
// It all travels as a layer's private files: a step's variables would be part of its key.
type access struct {
	Trust
	// prefix tells its files from those of another access in the same layer.
	prefix  string
	files   map[string][]byte
	profile strings.Builder
	// proxyLogin says whether a proxy's address keeps its password.
	proxyLogin  bool
	authorities []string
}

// access is for a fetch that runs none of the project's code, nor its dependencies'.
func (t Trust) access() *access {
	a := &access{Trust: t, prefix: "trusted-", files: map[string][]byte{}, proxyLogin: true}
	a.begin()
	if netrc := cmp.Or(hostText(userPath("NETRC", ".netrc")), hostText(userPath("", "_netrc"))); t.Credentials && netrc != "" {
		a.place("$HOME/.netrc", netrc)
	}
	return a
}

// publicAccess is for a fetch that cannot help running such code. It holds no secret.
func publicAccess() *access {
	a := &access{prefix: "public-", files: map[string][]byte{}}
	a.begin()
	return a
}

// dropTrusted is the script that ends the trusted part of a layer.
const dropTrusted = `rm -rf ` + sandbox.PrivateDir + `/trusted-* "$HOME"/* "$HOME"/.[!.]*` + "\n"

func (a *access) begin() {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		value := cmp.Or(os.Getenv(strings.ToLower(name)), os.Getenv(name))
		a.export(name, a.proxy(value))
		a.export(strings.ToLower(name), a.proxy(value))
	}
	a.export("GIT_TERMINAL_PROMPT", "0")
	for _, name := range authorityVariables() {
		a.trustFile(os.Getenv(name))
	}
	// The system's bundle holds what an administrator has added.
	bundles := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}
	if i := slices.IndexFunc(bundles, exists); i >= 0 {
		a.trustFile(bundles[i])
	}
}

func authorityVariables() []string {
	return []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"}
}

// trustFile adds the certificates in a file of this machine.
func (a *access) trustFile(name string) {
	if name != "" {
		a.authorities = appendNew(a.authorities, name)
	}
}

// export sets a variable for the fetch, unless value is empty.
func (a *access) export(name, value string) {
	if value != "" && strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" {
		fmt.Fprintf(&a.profile, "export %s=%s\n", name, shellLine(value))
	}
}

// exportSecrets passes on the user's variables that match one of patterns, if credentials are allowed.
func (a *access) exportSecrets(patterns ...string) {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if a.allows(name) && matchesGlobs(patterns, name) {
			a.export(name, value)
		}
	}
}

// place writes a file for the fetch. The shell expands target, which must not be a path that the layer keeps.
func (a *access) place(target, content string) {
	name := fmt.Sprint(a.prefix, len(a.files))
	a.files[name] = []byte(content)
	fmt.Fprintf(&a.profile, "mkdir -p \"%s\"; cp %s \"%s\"; chmod 600 \"%[3]s\"\n", path.Dir(target), path.Join(sandbox.PrivateDir, name), target)
}

// load is the script that applies the settings.
func (a *access) load() string {
	return ". " + path.Join(sandbox.PrivateDir, a.prefix+"profile") + "\n"
}

// private returns the files of one or more accesses, for Layer.Private.
func private(accesses ...*access) map[string][]byte {
	files := map[string][]byte{}
	for _, a := range accesses {
		for name, content := range a.files {
			files[name] = content
		}
		var bundle []byte
		for _, name := range a.authorities {
			bundle = append(bundle, certificatesIn(hostText(name))...)
		}
		files[a.prefix+"authorities"] = bundle
		profile := fmt.Sprintf("cat /etc/ssl/certs/ca-certificates.crt %s >\"$HOME/authorities.pem\" 2>/dev/null || :\n", path.Join(sandbox.PrivateDir, a.prefix+"authorities"))
		for _, name := range authorityVariables() {
			profile += "export " + name + "=\"$HOME/authorities.pem\"\n"
		}
		files[a.prefix+"profile"] = []byte(profile + a.profile.String())
	}
	return files
}

// certificatesIn leaves behind any private key that shares the file.
func certificatesIn(text string) []byte {
	if !strings.Contains(text, "PRIVATE KEY") {
		return []byte(text + "\n")
	}
	var kept bytes.Buffer
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept.Write(pem.EncodeToMemory(block))
		}
	}
	return kept.Bytes()
}

func (t Trust) allows(variable string) bool {
	return t.Credentials || slices.Contains(t.Variables, variable)
}

// expand replaces ${NAME} and ${NAME:-default} with the host's values. It is
// not ok if one without a default is unset, or is not the project's to read.
func (t Trust) expand(text string) (expanded string, ok bool) {
	if !strings.Contains(text, "${") {
		return text, true
	}
	ok = true
	reference := regexp.MustCompile(`\$\{([^}:?-]+)(\?|:?-([^}]*))?\}`)
	expanded = reference.ReplaceAllStringFunc(text, func(use string) string {
		match := reference.FindStringSubmatch(use)
		if value := os.Getenv(match[1]); value != "" && t.allows(match[1]) && !strings.ContainsAny(value, "\r\n") {
			return value
		}
		ok = ok && match[2] != ""
		return match[3]
	})
	return expanded, ok
}

// expandAll applies expand to each string in a parsed document, and leaves out what cannot be expanded.
func (t Trust) expandAll(value any) (any, bool) {
	if text, isText := value.(string); isText {
		return t.expand(text)
	}
	if items, isList := value.([]any); isList {
		kept := []any{}
		for _, item := range items {
			if item, ok := t.expandAll(item); ok {
				kept = append(kept, item)
			}
		}
		return kept, true
	}
	if entries := asTable(value); entries != nil {
		kept := map[string]any{}
		for key, entry := range entries {
			if entry, ok := t.expandAll(entry); ok && !strings.Contains(key, "${") {
				kept[key] = entry
			}
		}
		return kept, true
	}
	return value, true
}

// address returns one of the user's registry settings, without the logins in its URLs unless credentials are allowed.
func (a *access) address(setting string) string {
	if a.Credentials {
		return setting
	}
	return withoutLogins(setting)
}

func (a *access) proxy(setting string) string {
	if a.proxyLogin {
		return setting
	}
	return withoutLogins(setting)
}

// withoutLogins removes the user and password from each URL in text.
func withoutLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return regexp.MustCompile(`(://|^)[^/\s"']*@`).ReplaceAllString(text, "$1")
}

// proxyAddress parses a proxy setting, whose scheme is optional.
func proxyAddress(setting string) *url.URL {
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	if address, err := url.Parse(setting); err == nil && address.Hostname() != "" {
		return address
	}
	return nil
}
