package projecttest

import (
	"os"
	"path/filepath"
)

// PrivateHome returns NAME=value pairs for an empty home folder from which this
// machine's toolchains and their download caches are still found.
func PrivateHome(t T) []string {
	t.Helper()
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatalf("%v", err)
	}
	cache, _ := os.UserCacheDir()
	config, _ := os.UserConfigDir()
	private := t.TempDir()
	env := []string{"HOME=" + private, "XDG_CONFIG_HOME=" + filepath.Join(private, ".config"), "GRADLE_USER_HOME=" + filepath.Join(private, ".gradle")}
	for name, usual := range map[string]string{
		"RUSTUP_HOME": filepath.Join(home, ".rustup"), "CARGO_HOME": filepath.Join(home, ".cargo"), "PYENV_ROOT": filepath.Join(home, ".pyenv"),
		"GOPATH": filepath.Join(home, "go"), "GOCACHE": filepath.Join(cache, "go-build"), "GOENV": filepath.Join(config, "go", "env"),
		"NPM_CONFIG_USERCONFIG": filepath.Join(home, ".npmrc"), "PIP_CONFIG_FILE": filepath.Join(config, "pip", "pip.conf"),
	} {
		if os.Getenv(name) == "" {
			env = append(env, name+"="+usual)
		}
	}
	return env
}
