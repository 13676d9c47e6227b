package project

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

var (
	variableUse = words.Pattern(`\$\{([^}:?-]+)(\?|:?-([^}]*))?\}`)
	login       = words.Pattern(`(://|^)[^/\s"']*@`)
	onLoopback  = words.Pattern(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?/?$`)
)

// Access is what a fetch needs of the user's settings in order to reach a registry.
// It all travels as a layer's private files: a step's variables would be part of its key.
type Access struct {
	Trust
	// prefix tells its files from those of another access in the same layer.
	prefix       string
	files        map[string][]byte
	profile      strings.Builder
	certificates []string
	// loopback is set once a proxy turns out to be on this machine.
	loopback bool
}

const trusted, public = "trusted-", "public-"

// Access is for a fetch that runs none of the project's code, nor its dependencies'.
func (c *Checkout) Access(t Trust) *Access {
	a := c.access(trusted, t)
	if netrc := cmp.Or(HostText(UserPath("NETRC", ".netrc")), HostText(UserPath("", "_netrc"))); t.Credentials && netrc != "" {
		a.Place("$HOME/.netrc", netrc)
	}
	return a
}

// PublicAccess is for a fetch that cannot help running such code. It holds no secret.
func (c *Checkout) PublicAccess() *Access { return c.access(public, Trust{}) }

// DropTrusted is the script that ends the trusted part of a layer.
const DropTrusted = `rm -rf ` + sandbox.PrivateDir + `/` + trusted + `* "$HOME"/* "$HOME"/.[!.]*` + "\n"

// access starts with the user's proxies and certificate authorities.
func (c *Checkout) access(prefix string, t Trust) *Access {
	a := &Access{Trust: t, prefix: prefix, files: map[string][]byte{}}
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		a.Export(name, a.Proxy(Variable(name)))
		a.Export(strings.ToUpper(name), a.Proxy(Variable(name)))
	}
	a.Export("no_proxy", Variable("no_proxy"))
	a.Export("NO_PROXY", Variable("no_proxy"))
	a.Export("GIT_TERMINAL_PROMPT", "0")
	fmt.Fprintf(&a.profile, "cat /etc/ssl/certs/ca-certificates.crt %s %s >\"$HOME/authorities.pem\" 2>/dev/null || :\n", path.Join(sandbox.PrivateDir, prefix+"authorities"), sandbox.AuthoritiesFile)
	for _, name := range append([]string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"}, c.All.AuthorityVariables...) {
		a.TrustFile(os.Getenv(name))
		a.profile.WriteString("export " + name + "=\"$HOME/authorities.pem\"\n")
	}
	return a
}

// TrustFile adds the certificates in a file of this machine, and leaves behind any private key that shares the file.
func (a *Access) TrustFile(name string) {
	text := HostText(name)
	if !strings.Contains(text, "PRIVATE KEY") {
		a.certificates = lists.AppendNew(a.certificates, text)
		return
	}
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			a.certificates = lists.AppendNew(a.certificates, string(pem.EncodeToMemory(block)))
		}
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

// Fetch returns a layer that has the network and the settings, which one of its steps must Load.
func (a *Access) Fetch(purpose string, keep []string, steps ...sandbox.Step) sandbox.Layer {
	return WithAccess(sandbox.Layer{Purpose: purpose, Network: true, Keep: keep, Steps: steps}, a)
}

// WithAccess gives a layer the settings of one or more accesses.
func WithAccess(layer sandbox.Layer, accesses ...*Access) sandbox.Layer {
	layer.Private = map[string][]byte{}
	for _, a := range accesses {
		maps.Copy(layer.Private, a.files)
		layer.Private[a.prefix+"authorities"] = []byte(strings.Join(a.certificates, "\n") + "\n")
		layer.Private[a.prefix+"profile"] = []byte(a.profile.String())
		layer.Loopback = layer.Loopback || a.loopback
	}
	return layer
}

func (t Trust) allows(variable string) bool {
	return t.Credentials || slices.Contains(t.Variables, variable)
}

// Expand replaces ${NAME} and ${NAME:-default} with the host's values. It is
// not ok if one without a default is unset, or is not the project's to read.
func (t Trust) Expand(text string) (expanded string, ok bool) {
	ok = true
	expanded = variableUse().ReplaceAllStringFunc(text, func(use string) string {
		match := variableUse().FindStringSubmatch(use)
		if value := os.Getenv(match[1]); value != "" && t.allows(match[1]) && !strings.ContainsAny(value, "\r\n") {
			return value
		}
		ok = ok && match[2] != ""
		return match[3]
	})
	return expanded, ok
}

// ExpandAll applies Expand to each string in parsed settings, and leaves out what cannot be expanded.
func (t Trust) ExpandAll(settings Table) Table {
	kept := Table{}
	for key, value := range settings {
		if expanded := t.expandValue(value); len(expanded) > 0 && !strings.Contains(key, "${") {
			kept[key] = expanded[0]
		}
	}
	return kept
}

// expandValue returns the value, or none.
func (t Trust) expandValue(value any) []any {
	switch value := value.(type) {
	case string:
		if text, ok := t.Expand(value); ok {
			return []any{text}
		}
		return nil
	case []any:
		return []any{slices.Concat(lists.Map(value, t.expandValue)...)}
	case map[string]any:
		return []any{t.ExpandAll(value)}
	}
	return []any{value}
}

// Address returns one of the user's registry settings, without the logins in its URLs unless credentials are allowed.
func (a *Access) Address(setting string) string {
	if a.Credentials {
		return setting
	}
	return WithoutLogins(setting)
}

// Proxy returns the address of one of the user's proxies, with its login only in a trusted fetch.
// It is never for the project's: one on loopback opens this machine's network to the fetch.
func (a *Access) Proxy(setting string) string {
	a.loopback = a.loopback || onLoopback().MatchString(WithoutLogins(setting))
	if a.prefix == trusted {
		return setting
	}
	return WithoutLogins(setting)
}

// WithoutLogins removes the user and password from each URL in text.
func WithoutLogins(text string) string { return login().ReplaceAllString(text, "$1") }
