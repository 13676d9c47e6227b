package node

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// npmrc holds settings in the format that npm, pnpm, yarn 1 and bun all read. A key that ends in [] may have several values.
type npmrc map[string][]string

// parseNpmrc reads lines with separator after the key: "=", or " " in yarn 1's file.
func parseNpmrc(text, separator string) npmrc {
	settings := npmrc{}
	for line := range strings.Lines(text) {
		key, value, found := strings.Cut(strings.TrimSpace(line), separator)
		if key = strings.Trim(key, " \t\""); !found || key == "" || key[0] == '#' || key[0] == ';' {
			continue
		}
		if !strings.HasSuffix(key, "[]") {
			delete(settings, key)
		}
		settings[key] = append(settings[key], strings.Trim(strings.TrimSpace(value), `"'`))
	}
	return settings
}

func (n npmrc) get(key string) string { return strings.Join(n[key], "") }

func (n npmrc) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(n)) {
		for _, value := range n[key] {
			text.WriteString(key + "=" + value + "\n")
		}
	}
	return text.String()
}

func isRegistryKey(key string) bool { return key == "registry" || strings.HasSuffix(key, ":registry") }

func isLoginKey(key string) bool {
	return slices.Contains([]string{"_authToken", "_auth", "_password", "username"}, key[strings.LastIndex(key, ":")+1:])
}

func isRouteKey(key string) bool {
	return isRegistryKey(key) || strings.HasSuffix(key, "always-auth") ||
		slices.Contains([]string{"proxy", "https-proxy", "noproxy", "strict-ssl", "ca", "ca[]", "replace-registry-host", "legacy-peer-deps", "fetch-retries"}, key)
}

// isLayoutKey reports whether a setting shapes node_modules. Those that name a program to run are not among them.
func isLayoutKey(key string) bool {
	return slices.Contains(strings.Fields(`legacy-peer-deps force install-links install-strategy ignore-scripts node-linker
		shamefully-hoist hoist hoist-pattern public-hoist-pattern hoist-workspace-packages auto-install-peers strict-peer-dependencies
		dedupe-peer-dependents dedupe-direct-deps link-workspace-packages prefer-workspace-packages inject-workspace-packages
		exclude-links-from-lockfile resolution-mode resolve-peers-from-workspace-root peers-suffix-max-length`), strings.TrimSuffix(key, "[]"))
}

// userNpmrc returns the user's registry settings, from their files and then their variables.
func userNpmrc(c *project.Checkout, a *project.Access, manager string) npmrc {
	global := cmp.Or(project.Variable("npm_config_globalconfig"), hostpath.InFolder(project.PrefixOf(c.Host.Program("node")), "etc", "npmrc"))
	found := parseNpmrc(project.HostText(global)+"\n"+project.HostText(cmp.Or(project.Variable("npm_config_userconfig"), project.UserPath("", ".npmrc"))), "=")
	if manager == "yarn" {
		maps.Copy(found, parseNpmrc(project.HostText(project.UserPath("", ".yarnrc")), " "))
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if len(name) > 11 && strings.EqualFold(name[:11], "npm_config_") && value != "" {
			key := name[11:]
			if !isLoginKey(key) && !strings.HasPrefix(key, "//") {
				key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
			}
			found[key] = []string{value}
		}
	}
	a.TrustFile(found.get("cafile"))
	settings := npmrc{}
	for key, values := range found {
		for _, value := range values {
			value, ok := project.Trust{Credentials: true}.Expand(value)
			switch {
			case !ok:
			case isLoginKey(key) && a.Credentials:
				// A login that names no registry is for the user's own, not for one that the project names.
				if !strings.HasPrefix(key, "//") {
					key = loginScope(cmp.Or(found.get("registry"), "https://registry.npmjs.org/")) + key
				}
				settings[key] = []string{value}
			case strings.HasSuffix(key, "proxy") && key != "noproxy":
				settings[key] = []string{a.Proxy(value)}
			case isRouteKey(key):
				settings[key] = append(settings[key], a.Address(value))
			}
		}
	}
	return settings.withLoginsApart()
}

func loginScope(registry string) string {
	_, rest, _ := strings.Cut(project.WithoutLogins(registry), "://")
	return "//" + strings.TrimSuffix(rest, "/") + "/:"
}

// withLoginsApart moves a login out of a registry's URL, which would be written into lockfiles and caches.
func (n npmrc) withLoginsApart() npmrc {
	for _, key := range slices.Collect(maps.Keys(n)) {
		if address, err := url.Parse(n.get(key)); err == nil && isRegistryKey(key) && address.User != nil {
			password, _ := address.User.Password()
			n[loginScope(n.get(key))+"_auth"] = []string{base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password))}
			n[key], n["always-auth"] = []string{project.WithoutLogins(n.get(key))}, []string{"true"}
		}
	}
	return n
}

// settingsFile returns one of the project's. One that git ignores is the user's own, and is read only with their credentials.
func (p nodeProject) settingsFile(name string, trust project.Trust) string {
	if name = path.Join(p.root, name); p.Lists(name) || trust.Credentials {
		return p.Text(name)
	}
	return ""
}

// npmrc lays the project's settings over the user's.
func (p nodeProject) npmrc(a *project.Access, manager string) npmrc {
	found := parseNpmrc(p.settingsFile(".npmrc", a.Trust), "=")
	if manager == "yarn" {
		maps.Copy(found, parseNpmrc(p.settingsFile(".yarnrc", a.Trust), " "))
	}
	if name, inside := project.Resolve(p.root, found.get("cafile")); inside && p.Has(name) {
		if info, err := fs.Lstat(p.FS, name); err == nil && info.Mode().IsRegular() {
			a.TrustFile(p.Absolute(name))
		}
	}
	own := npmrc{}
	for key, values := range found {
		key, keyOK := a.Expand(key)
		for _, value := range values {
			if value, ok := a.Expand(value); ok && keyOK && (isRouteKey(key) || isLoginKey(key) || isLayoutKey(key)) {
				own[key] = append(own[key], value)
			}
		}
	}
	settings := userNpmrc(p.Checkout, a, manager)
	maps.Copy(settings, own.withLoginsApart())
	return settings
}

// layoutNpmrc returns the settings that an offline install needs. They hold nothing of the user's.
func (p nodeProject) layoutNpmrc() npmrc {
	settings := parseNpmrc(p.settingsFile(".npmrc", project.Trust{}), "=")
	maps.DeleteFunc(settings, func(key string, values []string) bool {
		return !isLayoutKey(key) || strings.Contains(strings.Join(values, ""), "${")
	})
	return settings
}

// settingsWithoutVariables rewrites the project's files that refer to a variable: yarn would not start without it.
func (p nodeProject) settingsWithoutVariables() map[string][]byte {
	rewritten := map[string][]byte{}
	if text := p.settingsFile(".npmrc", project.Trust{}); strings.Contains(text, "${") {
		lines := lists.Filter(slices.Collect(strings.Lines(text)), func(line string) bool { return !strings.Contains(line, "${") })
		rewritten[path.Join(p.root, ".npmrc")] = []byte(strings.Join(lines, ""))
	}
	if name := path.Join(p.root, ".yarnrc.yml"); strings.Contains(p.settingsFile(".yarnrc.yml", project.Trust{}), "${") {
		rewritten[name], _ = yaml.Marshal(project.Trust{}.ExpandAll(p.Settings("", name)))
	}
	return rewritten
}

// berrySettings returns a .yarnrc.yml with the user's registries and the project's settings, but no plugin and no yarnPath.
func (p nodeProject) berrySettings(a *project.Access) string {
	routes := []string{"npmRegistryServer", "npmScopes", "npmRegistries", "npmAuthToken", "npmAuthIdent", "npmAlwaysAuth",
		"unsafeHttpWhitelist", "enableStrictSsl", "httpProxy", "httpsProxy"}
	layout := []string{"nodeLinker", "compressionLevel", "enableGlobalCache", "cacheFolder", "packageExtensions", "supportedArchitectures",
		"catalog", "catalogs", "checksumBehavior", "defaultProtocol", "enableTransparentWorkspaces"}
	user := project.Trust{Credentials: true}.ExpandAll(project.Parse(".yarnrc.yml", project.HostText(project.UserPath("", ".yarnrc.yml"))))
	a.TrustFile(cmp.Or(os.Getenv("YARN_HTTPS_CA_FILE_PATH"), user.Text("httpsCaFilePath"), user.Text("caFilePath")))
	settings := user.Only(routes...)
	if !a.Credentials {
		withoutBerryLogins(settings)
	}
	for key, value := range a.ExpandAll(project.Parse(".yarnrc.yml", p.settingsFile(".yarnrc.yml", a.Trust))).Only(append(routes, layout...)...) {
		if known := settings.Sub(key); known != nil {
			maps.Copy(known, project.AsTable(value))
		} else {
			settings[key] = value
		}
	}
	a.Export("YARN_NPM_REGISTRY_SERVER", a.Address(os.Getenv("YARN_NPM_REGISTRY_SERVER")))
	a.Export("YARN_UNSAFE_HTTP_WHITELIST", os.Getenv("YARN_UNSAFE_HTTP_WHITELIST"))
	a.ExportSecrets("YARN_NPM_AUTH_*", "YARN_NPM_ALWAYS_AUTH")
	// Unlike every other manager, yarn 2 and later do not read the usual variables.
	for key, name := range map[string]string{"httpProxy": "http_proxy", "httpsProxy": "https_proxy"} {
		if proxy := cmp.Or(os.Getenv("YARN_"+strings.ToUpper(name)), project.Variable(name)); proxy != "" && settings[key] == nil {
			settings[key] = a.Proxy(proxy)
		}
	}
	text, _ := yaml.Marshal(settings)
	return string(text)
}

func withoutBerryLogins(settings project.Table) {
	for key, value := range settings {
		if text, ok := value.(string); ok {
			settings[key] = project.WithoutLogins(text)
		}
		withoutBerryLogins(project.AsTable(value))
	}
	delete(settings, "npmAuthToken")
	delete(settings, "npmAuthIdent")
	delete(settings, "npmAlwaysAuth")
}

// bunSettings returns a bunfig.toml with the registries alone. The hoisted layout is the one that `npm rebuild` understands.
func (p nodeProject) bunSettings(a *project.Access) string {
	install := project.Table{}
	read := func(text string, trust project.Trust) {
		parsed := project.Parse("bunfig.toml", regexp.MustCompile(`\$(\w+)`).ReplaceAllString(text, "$${$1}"))
		maps.Copy(install, trust.ExpandAll(parsed.Sub("install").Only("registry", "scopes", "peer", "optional")))
	}
	read(project.HostText(project.UserPath("", ".bunfig.toml")), project.Trust{Credentials: true})
	if !a.Credentials {
		address := func(entry any) string {
			text, _ := entry.(string)
			return project.WithoutLogins(cmp.Or(text, project.AsTable(entry).Text("url")))
		}
		if install["registry"] != nil {
			install["registry"] = address(install["registry"])
		}
		for scope, entry := range install.Sub("scopes") {
			install.Sub("scopes")[scope] = address(entry)
		}
	}
	read(p.settingsFile("bunfig.toml", a.Trust), a.Trust)
	install["linker"] = "hoisted"
	text, _ := toml.Marshal(project.Table{"install": install})
	return string(text)
}
