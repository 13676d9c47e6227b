//go:build linux

package packaging

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

func TestAReleaseInstallsAndRunsAwayFromItsSource(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "make", "dpkg", "dpkg-deb", "groff", "node", "npm")
	engine := enginetest.Docker(t)
	source, home := copySource(t), t.TempDir()
	env := slices.Concat(goSettings(t), []string{
		"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin", "HOME=" + home, "NUHUH_CACHE_DIR=" + home + "/cache", "DOCKER_HOST=" + engine, "NUHUH_PULL=never",
	})
	succeed(t, source, env, "git", "tag", "v0.9.0-rc.1")

	dist, root, unpacked := t.TempDir(), t.TempDir(), t.TempDir()
	succeed(t, source, env, "make", "dist", "TARGETS=linux/"+runtime.GOARCH, "DIST="+dist)
	// The flags only let the build reuse the packages that were just compiled.
	succeed(t, source, append(env, "GOBIN="+home+"/bin", "CGO_ENABLED=0"), "go", "install", "-trimpath", "./cmd/nuhuh")
	must(t, os.RemoveAll(source))

	archive, deb := "nuhuh_0.9.0-rc.1_linux_"+runtime.GOARCH, "nuhuh_0.9.0-rc.1_"+runtime.GOARCH+".deb"
	requireAll(t, succeed(t, dist, env, "sha256sum", "--check", "SHA256SUMS"), archive+".tar.gz: OK", deb+": OK")
	succeed(t, unpacked, env, "tar", "-xzf", filepath.Join(dist, archive+".tar.gz"))
	must(t, os.MkdirAll(root+"/var/lib/dpkg/updates", 0o755))
	dpkg := []string{"dpkg", "--root=" + root, "--force-not-root", "--log=" + os.DevNull}
	// The machine's own settings may leave out man pages.
	succeed(t, dist, env, append(dpkg, "--path-include=*", "--install", deb)...)
	requireAll(t, succeed(t, dist, env, append(dpkg, "--status", "nuhuh")...), "Status: install ok installed", "Version: 0.9.0~rc.1")

	packaged := []string{root + "/usr/bin/nuhuh", filepath.Join(unpacked, archive, "nuhuh")}
	for _, program := range append(packaged, home+"/bin/nuhuh") {
		if got := succeed(t, home, env, program, "--version"); got != "nuhuh v0.9.0-rc.1" {
			t.Errorf("%s says %q", program, got)
		}
	}
	for _, program := range packaged {
		out, code := command(t, home, env, program, "demo", "--sandbox")
		if requireAll(t, out, "2 of 4 claims verified, 2 failed.", "sandbox: docker"); code != 1 {
			t.Errorf("%s: exit %d", program, code)
		}
		file, err := elf.Open(program)
		must(t, err)
		if file.Section(".interp") != nil {
			t.Errorf("%s is not static", program)
		}
		must(t, file.Close())
	}

	share := root + "/usr/share"
	requireAll(t, succeed(t, share, env, "sh", "-c", "gzip -dc man/man1/nuhuh-ci.1.gz | groff -man -Tascii -P-cbou"), "--fail-on", "nuhuh v0.9.0-rc.1")
	requireAll(t, read(t, share, "doc/nuhuh/THIRD-PARTY-LICENSES"), "github.com/spf13/cobra", "Apache License")
	requireAll(t, read(t, share, "zsh/vendor-completions/_nuhuh"), "#compdef nuhuh")
	requireAll(t, read(t, share, "fish/vendor_completions.d/nuhuh.fish"), "complete -c nuhuh")
	requireAll(t, succeed(t, share, env, "bash", "-c", ". bash-completion/completions/nuhuh && complete -p nuhuh"), "__start_nuhuh")

	succeed(t, dist, env, append(dpkg, "--purge", "nuhuh")...)
	if _, err := os.Stat(root + "/usr"); err == nil {
		t.Error("the package leaves files behind")
	}
}

func TestAReleaseWithNoTrueVersionIsRefused(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "bash", "dpkg-deb")
	out, code := command(t, "", append(os.Environ(), "VERSION=latest", "TARGETS=linux/amd64"), "./dist", t.TempDir())
	if code != 2 || !strings.Contains(out, "is no version") {
		t.Errorf("exit %d: %s", code, out)
	}
}
