package python

import (
	"cmp"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// configHome is where pip and uv look on every system but Windows.
func configHome() string {
	if project.HostOS == "windows" {
		return os.Getenv("APPDATA")
	}
	return project.UserPath("XDG_CONFIG_HOME", ".config")
}

// pipSettings gives a the user's indexes, proxy and certificates, from pip's files and variables.
func pipSettings(a *project.Access) {
	native, _ := os.UserConfigDir()
	found := map[string]string{}
	for _, file := range []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", project.UserPath("", ".pip", "pip.conf"), hostpath.InFolder(native, "pip", "pip.conf"),
		hostpath.InFolder(configHome(), "pip", "pip.conf"), hostpath.InFolder(configHome(), "pip", "pip.ini"), os.Getenv("PIP_CONFIG_FILE"),
	} {
		sections := manifest.ReadINI(project.HostText(file))
		for _, section := range []string{"global", "install"} {
			for key, value := range sections[section] {
				found["PIP_"+strings.ToUpper(strings.ReplaceAll(key, "-", "_"))] = value
			}
		}
	}
	setting := func(name string) string {
		return strings.Join(strings.Fields(cmp.Or(os.Getenv(name), found[name])), " ")
	}
	for _, name := range []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_DEFAULT_TIMEOUT", "PIP_RETRIES"} {
		a.Export(name, a.Address(setting(name)))
	}
	a.Export("PIP_PROXY", a.Proxy(setting("PIP_PROXY")))
	a.TrustFile(found["PIP_CERT"])
}

func uvSettings(a *project.Access) {
	if settings := project.Parse("uv.toml", a.Address(project.HostText(configHome(), "uv", "uv.toml"))); len(settings) > 0 {
		text, _ := toml.Marshal(settings.Only("index", "index-url", "extra-index-url", "index-strategy", "allow-insecure-host"))
		a.Place("$HOME/.config/uv/uv.toml", string(text))
	}
	for _, name := range []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX_STRATEGY", "UV_INSECURE_HOST"} {
		a.Export(name, a.Address(os.Getenv(name)))
	}
	a.ExportSecrets("UV_INDEX_*_USERNAME", "UV_INDEX_*_PASSWORD")
}

func poetrySettings(a *project.Access) {
	native, _ := os.UserConfigDir()
	folder := cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), hostpath.InFolder(native, "pypoetry"))
	if logins := project.Parse("auth.toml", project.HostText(folder, "auth.toml")); a.Credentials && logins["http-basic"] != nil {
		text, _ := toml.Marshal(logins.Only("http-basic"))
		a.Place("$HOME/.config/pypoetry/auth.toml", string(text))
	}
	a.ExportSecrets("POETRY_HTTP_BASIC_*")
}
