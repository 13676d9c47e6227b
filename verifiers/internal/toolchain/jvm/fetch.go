package jvm

import (
	"cmp"
	_ "embed"
	"net/url"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed TrustStore.java
var trustStore string

// EmptyRepository answers the many builds that ask git for their version. The real history stays out of a container that has the network.
const EmptyRepository = `(cd ` + sandbox.WorkDir + ` && git init -q && git config user.name nuhuh && git config user.email nuhuh@localhost &&
	git commit -q --allow-empty -m fetch && git tag -m fetch v0.0.0) >/dev/null 2>&1 || :
`

// Load is Access.Load, and also gives Java the user's authorities and proxies. The "systemProp." keys of properties win over the usual variables.
func Load(a *project.Access, properties map[string]string) string {
	var options []string
	set := func(name, fallback string) {
		if value := cmp.Or(properties["systemProp."+name], fallback); value != "" {
			options = append(options, "-D"+name+"="+strings.ReplaceAll(value, " ", ""))
		}
	}
	for _, scheme := range []string{"http", "https"} {
		set(scheme+".proxyHost", a.Proxy(cmp.Or(properties["systemProp."+scheme+".proxyHost"], Proxy(scheme).Hostname())))
		set(scheme+".proxyPort", Proxy(scheme).Port())
	}
	set("http.nonProxyHosts", NonProxyHosts())
	a.Export("JAVA_TOOL_OPTIONS", strings.Join(options, " "))
	a.Place("$HOME/TrustStore.java", trustStore)
	// Java 8 cannot run a source file, and keeps the image's own authorities.
	return a.Load() + `if java "$HOME/TrustStore.java" "$SSL_CERT_FILE" "$HOME/trust.jks" 2>/dev/null; then
	export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djavax.net.ssl.trustStore=$HOME/trust.jks -Djavax.net.ssl.trustStorePassword=changeit"
fi
`
}

// NonProxyHosts returns the user's no_proxy as Java takes it.
func NonProxyHosts() string {
	return strings.TrimPrefix(strings.NewReplacer(",.", "|*.", ",", "|").Replace(","+project.Variable("no_proxy")), "|")
}

// Proxy returns the user's proxy for a scheme, or an empty address.
func Proxy(scheme string) *url.URL {
	setting := project.Variable(scheme + "_proxy")
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	if address, err := url.Parse(setting); err == nil && address.Hostname() != "" {
		return address
	}
	return &url.URL{}
}
