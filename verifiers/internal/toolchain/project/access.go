package project

import (
	"bytes"
	"cmp"
	"encoding/pem"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Access is what a fetch needs of the user's settings in order to reach a registry.
// It all travels as a layer's private files: a step's variables would be part of its key.
type Access struct {
	Trust
	// prefix tells its files from those of another access in the same layer.
	prefix  string
	files   map[string][]byte
	profile strings.Builder
	// proxyLogin says whether a proxy's address keeps its password.
	proxyLogin  bool
	authorities []string
	// bundleVariables name a CA bundle, here and in the fetch.
	bundleVariables []string
}

// Access is for a fetch that runs none of the project's code, nor its dependencies'.
func (c *Checkout) Access(t Trust) *Access {
	a := &Access{Trust: t, prefix: "trusted-", files: map[string][]byte{}, proxyLogin: true}
	a.begin(c.Kinds)
	if netrc := cmp.Or(HostText(UserPath("NETRC", ".netrc")), HostText(UserPath("", "_netrc"))); t.Credentials && netrc != "" {
		a.Place("$HOME/.netrc", netrc)
	}
	return a
}

// PublicAccess is for a fetch that cannot help running such code. It holds no secret.
func (c *Checkout) PublicAccess() *Access {
	a := &Access{prefix: "public-", files: map[string][]byte{}}
	a.begin(c.Kinds)
	return a
}

// DropTrusted is the script that ends the trusted part of a layer.
const DropTrusted = `rm -rf ` + sandbox.PrivateDir + `/trusted-* "$HOME"/* "$HOME"/.[!.]*` + "\n"

func (a *Access) begin(kinds []Kind) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		value := cmp.Or(os.Getenv(strings.ToLower(name)), os.Getenv(name))
		a.Export(name, a.Proxy(value))
		a.Export(strings.ToLower(name), a.Proxy(value))
	}
	a.Export("GIT_TERMINAL_PROMPT", "0")
	a.bundleVariables = []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"}
	for _, k := range kinds {
		a.bundleVariables = append(a.bundleVariables, k.AuthorityVariables...)
	}
	for _, name := range a.bundleVariables {
		a.TrustFile(os.Getenv(name))
	}
	// The system's bundle holds what an administrator has added.
	bundles := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}
	if i := slices.IndexFunc(bundles, Exists); i >= 0 {
		a.TrustFile(bundles[i])
	}
}

// TrustFile adds the certificates in a file of this machine.
func (a *Access) TrustFile(name string) {
	if name != "" {
		a.authorities = AppendNew(a.authorities, name)
	}
}

// Export sets a variable for the fetch, unless value is empty.
func (a *Access) Export(name, value string) {
	if value != "" && strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" {
		fmt.Fprintf(&a.profile, "export %s=%s\n", name, ShellLine(value))
	}
}

// Unset takes variables of the job's away from the fetch.
func (a *Access) Unset(names string) { a.profile.WriteString("unset " + names + "\n") }

// ExportSecrets passes on the user's variables that match one of patterns, if credentials are allowed.
func (a *Access) ExportSecrets(patterns ...string) {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if a.allows(name) && MatchesGlobs(patterns, name) {
			a.Export(name, value)
		}
	}
}

// Place writes a file for the fetch. The shell expands target, which must not be a path that the layer keeps.
func (a *Access) Place(target, content string) {
	name := fmt.Sprint(a.prefix, len(a.files))
	a.files[name] = []byte(content)
	fmt.Fprintf(&a.profile, "mkdir -p \"%s\"; cp %s \"%s\"; chmod 600 \"%[3]s\"\n", path.Dir(target), path.Join(sandbox.PrivateDir, name), target)
}

// Load is the script that applies the settings.
func (a *Access) Load() string {
	return ". " + path.Join(sandbox.PrivateDir, a.prefix+"profile") + "\n"
}

// Private returns the files of one or more accesses, for Layer.Private.
func Private(accesses ...*Access) map[string][]byte {
	files := map[string][]byte{}
	for _, a := range accesses {
		maps.Copy(files, a.files)
		var bundle []byte
		for _, name := range a.authorities {
			bundle = append(bundle, certificatesIn(HostText(name))...)
		}
		files[a.prefix+"authorities"] = bundle
		profile := fmt.Sprintf("cat /etc/ssl/certs/ca-certificates.crt %s >\"$HOME/authorities.pem\" 2>/dev/null || :\n", path.Join(sandbox.PrivateDir, a.prefix+"authorities"))
		for _, name := range a.bundleVariables {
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

// Expand replaces ${NAME} and ${NAME:-default} with the host's values. It is
// not ok if one without a default is unset, or is not the project's to read.
func (t Trust) Expand(text string) (expanded string, ok bool) {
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

// ExpandAll applies expand to each string in a parsed document, and leaves out what cannot be expanded.
func (t Trust) ExpandAll(value any) (any, bool) {
	if text, isText := value.(string); isText {
		return t.Expand(text)
	}
	if items, isList := value.([]any); isList {
		kept := []any{}
		for _, item := range items {
			if item, ok := t.ExpandAll(item); ok {
				kept = append(kept, item)
			}
		}
		return kept, true
	}
	if entries := AsTable(value); entries != nil {
		kept := map[string]any{}
		for key, entry := range entries {
			if entry, ok := t.ExpandAll(entry); ok && !strings.Contains(key, "${") {
				kept[key] = entry
			}
		}
		return kept, true
	}
	return value, true
}

// Address returns one of the user's registry settings, without the logins in its URLs unless credentials are allowed.
func (a *Access) Address(setting string) string {
	if a.Credentials {
		return setting
	}
	return WithoutLogins(setting)
}

// Proxy returns a proxy's address, with its login only in a trusted fetch.
func (a *Access) Proxy(setting string) string {
	if a.proxyLogin {
		return setting
	}
	return WithoutLogins(setting)
}

// WithoutLogins removes the user and password from each URL in text.
func WithoutLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return regexp.MustCompile(`(://|^)[^/\s"']*@`).ReplaceAllString(text, "$1")
}
