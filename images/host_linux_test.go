package images

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

func TestAToolchainFolderThatWouldShowTheHomeIsRefused(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	link := filepath.Join(t.TempDir(), "toolchain")
	if err := os.Symlink(home, link); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(home+"/.local/share/mise", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"/", "/etc", home, home + "/", filepath.Dir(home), home + "/.local", link, "relative", home + "/missing"} {
		if _, err := hostMounts([]string{folder}); err == nil {
			t.Errorf("%s was allowed", folder)
		}
	}
	if _, err := hostMounts([]string{home + "/.local/share/mise", "/usr"}); err != nil {
		t.Error(err)
	}
}

func TestAHomeInsideASystemFolderIsHidden(t *testing.T) {
	t.Setenv("HOME", "/usr/share")
	mounts, err := hostMounts(nil)
	if err != nil {
		t.Fatal(err)
	}
	system, mask := slices.Index(mounts, Mount{"/usr", "/usr"}), slices.Index(mounts, Mount{Target: "/usr/share"})
	if system < 0 || mask < system {
		t.Errorf("got %v", mounts)
	}
}

func TestTheHostToolchainImageShowsNoSecretOfEtc(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	mounts, err := hostMounts(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range strings.Fields("shadow environment gitconfig npmrc pip.conf ssh ssl/private pki/tls/private apt/auth.conf maven docker") {
		if i := slices.IndexFunc(mounts, func(m Mount) bool { return m.Source != "" && hostpath.Contains(m.Source, "/etc/"+secret) }); i >= 0 {
			t.Errorf("%v shows /etc/%s", mounts[i], secret)
		}
	}
}
