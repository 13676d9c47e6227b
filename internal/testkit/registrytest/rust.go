package registrytest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

// Rust is like the image rust: it has rustup, and the minimal profile. server stands in for Rust's download
// site, with this machine's clippy and rustfmt, and a rust-src whose only file is library/mark.
func Rust(t testing.TB) (image Image, server string) {
	root, triple := ask(t, "rustc", "--print", "sysroot"), ask(t, "rustc", "--print", "host-tuple")
	name := strings.Fields(ask(t, "rustc", "--version"))[1] + "-" + triple
	place := "/usr/local/rustup/toolchains/" + name
	image = official("PATH=/usr/local/cargo/bin:"+imagePath, "RUSTUP_HOME=/usr/local/rustup", "CARGO_HOME=/usr/local/cargo")
	image.Folders["/usr/local/cargo/bin/rustup"] = ask(t, "sh", "-c", "command -v rustup")
	for _, proxy := range []string{"cargo", "cargo-clippy", "cargo-fmt", "clippy-driver", "rustc", "rustdoc", "rustfmt"} {
		image.Links["/usr/local/cargo/bin/"+proxy] = "rustup"
	}
	for _, part := range []string{"bin/cargo", "bin/rustc", "bin/rustdoc", "lib/rustlib/rust-installer-version"} {
		image.Folders[place+"/"+part] = root + "/" + part
	}
	libraries, _ := filepath.Glob(root + "/lib/lib*")
	for _, library := range libraries {
		image.Folders[place+"/lib/"+filepath.Base(library)] = library
	}
	image.spread(t, place+"/lib/rustlib/"+triple, root+"/lib/rustlib/"+triple, "/wasm-component-ld", "/rust-objcopy")

	site := t.TempDir()
	manifest := "manifest-version = '2'\ndate = '2020-01-01'\n[renames.clippy]\nto = 'clippy-preview'\n[renames.rustfmt]\nto = 'rustfmt-preview'\n"
	offer := func(component, target string, archive []byte) {
		manifest += fmt.Sprintf("[pkg.%s]\nversion = '1'\n[pkg.%[1]s.target.'%s']\navailable = true\nurl = 'https://static.rust-lang.org/%[1]s.tar.gz'\nhash = '%[3]x'\n", component, target, sha256.Sum256(archive))
	}
	offer("rust", triple, nil)
	parts := func(list, target string, components ...string) (text string) {
		for _, component := range components {
			text += fmt.Sprintf("[[%s]]\npkg = '%s'\ntarget = '%s'\nis_extension = %v\n", list, component, target, strings.HasSuffix(list, "extensions"))
		}
		return text
	}
	minimal, whole := []string{"cargo", "rust-std", "rustc"}, "pkg.rust.target."+triple
	manifest += parts(whole+".components", triple, minimal...) + parts(whole+".extensions", triple, "clippy-preview", "rustfmt-preview") + parts(whole+".extensions", "*", "rust-src")
	for _, component := range minimal {
		offer(component, triple, nil)
	}
	offer("clippy-preview", triple, packComponent(t, site, "clippy-preview", root, "bin/cargo-clippy", "bin/clippy-driver"))
	offer("rustfmt-preview", triple, packComponent(t, site, "rustfmt-preview", root, "bin/cargo-fmt", "bin/rustfmt"))
	const mark = "lib/rustlib/src/rust/library/mark"
	must(t, filetree.Write(site, map[string]string{mark: ""}))
	offer("rust-src", "*", packComponent(t, site, "rust-src", site, mark))

	image.Scripts["/usr/local/rustup/settings.toml"] = "version = '12'\nprofile = 'minimal'\ndefault_toolchain = '" + name + "'\n"
	image.Scripts["/usr/local/rustup/update-hashes/"+name] = ""
	image.Scripts[place+"/lib/rustlib/multirust-channel-manifest.toml"] = manifest
	image.Scripts[place+"/lib/rustlib/multirust-config.toml"] = "config_version = '1'\n" + parts("components", triple, minimal...)
	image.Scripts[place+"/lib/rustlib/components"] = strings.Join(minimal, "-"+triple+"\n") + "-" + triple + "\n"
	served := httptest.NewServer(http.FileServer(http.Dir(site)))
	t.Cleanup(served.Close)
	return image, served.URL
}

// packComponent writes an archive of files under root into site, as rustup installs them, and returns it.
func packComponent(t testing.TB, site, component, root string, files ...string) []byte {
	dir := t.TempDir()
	must(t, filetree.Write(dir, map[string]string{
		"top/components": component + "\n", "top/rust-installer-version": "3\n",
		"top/" + component + "/manifest.in": "file:" + strings.Join(files, "\nfile:") + "\n",
	}))
	archive := filepath.Join(site, component+".tar.gz")
	ask(t, "sh", append([]string{"-ec", `to=$1 archive=$2; cd "$3"; shift 3; cp --parents "$@" "$0/top/$to"; tar -c -C "$0" top | gzip -1 >"$archive"`, dir, component, archive, root}, files...)...)
	content, err := os.ReadFile(archive)
	must(t, err)
	return content
}
