package toolchain

import (
	"cmp"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// configHome is where pip and uv look on every system but Windows.
func configHome() string {
	if hostOS == "windows" {
		return os.Getenv("APPDATA")
	}
	return userPath("XDG_CONFIG_HOME", ".config")
}

// pipSettings gives a the user's indexes, proxy and certificates, from pip's files and variables.
func pipSettings(a *access) {
	native, _ := os.UserConfigDir()
	found := map[string]string{}
	for _, file := range []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", userPath("", ".pip", "pip.conf"), inFolder(native, "pip", "pip.conf"),
		inFolder(configHome(), "pip", "pip.conf"), inFolder(configHome(), "pip", "pip.ini"), os.Getenv("PIP_CONFIG_FILE"),
	} {
		sections := parseINI(hostText(file))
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
		a.export(name, a.address(setting(name)))
	}
	a.export("PIP_PROXY", a.proxy(setting("PIP_PROXY")))
	a.trustFile(found["PIP_CERT"])
}

func uvSettings(a *access) {
	var settings table
	if toml.Unmarshal([]byte(a.address(hostText(inFolder(configHome(), "uv", "uv.toml")))), &settings) == nil && len(settings) > 0 {
		text, _ := toml.Marshal(settings.only("index", "index-url", "extra-index-url", "index-strategy", "allow-insecure-host"))
		a.place("$HOME/.config/uv/uv.toml", string(text))
	}
	for _, name := range []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX_STRATEGY", "UV_INSECURE_HOST"} {
		a.export(name, a.address(os.Getenv(name)))
	}
	a.exportSecrets("UV_INDEX_*_USERNAME", "UV_INDEX_*_PASSWORD")
}

func poetrySettings(a *access) {
	native, _ := os.UserConfigDir()
	folder := cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), inFolder(native, "pypoetry"))
	var logins table
	if toml.Unmarshal([]byte(hostText(inFolder(folder, "auth.toml"))), &logins) == nil && a.Credentials && logins["http-basic"] != nil {
		text, _ := toml.Marshal(logins.only("http-basic"))
		a.place("$HOME/.config/pypoetry/auth.toml", string(text))
	}
	a.exportSecrets("POETRY_HTTP_BASIC_*")
}
