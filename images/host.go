package images

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"github.com/opencontainers/go-digest"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// HostToolchainName is the Name of the image that borrows this machine's system and toolchain.
const HostToolchainName = "nuhuh-host-toolchain"

const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// systemFolders are mounted, or copied as links where they are links.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}

// publicSettings is all that is shown of /etc: what programs under /usr cannot run without, and nothing that holds a secret.
var publicSettings = []string{
	"alternatives", "ld.so.cache", "ld-musl-*.path",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates/extracted", "crypto-policies",
	"pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf",
	"java", "java-*", "java[0-9]*", "maven/m2.conf", "maven/logging", "m2.conf", "fonts",
	"os-release", "debian_version", "protocols", "services", "mime.types",
}

// privateSettings are the places inside a system or toolchain folder where tools keep registry logins.
var privateSettings = []string{
	"etc/npmrc", "local/etc", ".npmrc", "lib/node_modules/npm/.npmrc", "pip.conf", "versions/*/pip.conf",
	"credentials", "credentials.toml", "config.toml", "gradle.properties", "init.d", ".netrc", ".git/config",
}

func hostImage(ctx context.Context, spec Spec) (*Image, error) {
	toolchain, err := spec.Host(ctx)
	if err != nil {
		return nil, err
	}
	mounts, err := hostMounts(toolchain.Folders)
	if err != nil {
		return nil, err
	}
	path := strings.Join(append(slices.Clone(toolchain.Path), systemPath), ":")
	env := append([]string{"PATH=" + path, "LANG=C.UTF-8"}, toolchain.Env...)
	release, _ := os.ReadFile("/etc/os-release")
	id := digest.FromString(fmt.Sprintf("%q %q %q %q %q", toolchain.Version, toolchain.Folders, env, release, systemLinks())).String()
	return &Image{Name: HostToolchainName, ID: id, Digest: id, Env: env, Mounts: mounts}, nil
}

func hostMounts(toolchainFolders []string) ([]Mount, error) {
	homes := homeFolders()
	folders := lists.Filter(systemFolders, func(folder string) bool {
		info, err := os.Lstat(folder)
		return err == nil && info.IsDir()
	})
	var mounts []Mount
	for _, home := range homes {
		// Service accounts have homes such as /usr/sbin, which hold nothing of theirs.
		if withinAny(home, folders) && !withinAny(home, []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}) && home != "/usr" {
			mounts = append(mounts, Mount{Target: home})
		}
	}
	for _, folder := range toolchainFolders {
		folder = filepath.Clean(folder)
		if err := checkShowable(folder, homes); err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		// Old engines make only the top of a mount read-only, so what is mounted below it is named too.
		below, _ := mountinfo.GetMounts(mountinfo.PrefixFilter(folder))
		for _, each := range below {
			mounts = append(mounts, Mount{Source: each.Mountpoint, Target: each.Mountpoint})
		}
		mounts = append(mounts, Mount{Source: folder, Target: folder})
		mounts = append(mounts, masks(folder)...)
	}
	for _, pattern := range publicSettings {
		matches, _ := filepath.Glob("/etc/" + pattern)
		for _, match := range matches {
			if source, err := filepath.EvalSymlinks(match); err == nil {
				mounts = append(mounts, Mount{Source: source, Target: match})
			}
		}
	}
	slices.SortStableFunc(mounts, func(a, b Mount) int { return strings.Compare(a.Target, b.Target) })
	return slices.CompactFunc(mounts, func(a, b Mount) bool { return a.Target == b.Target }), nil
}

func checkShowable(folder string, homes []string) error {
	if !filepath.IsAbs(folder) {
		return fmt.Errorf("%s is not an absolute path", folder)
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	private := []string{"/etc", "/home", "/root", "/run", "/tmp", "/var"}
	for _, home := range homes {
		if !withinAny(home, systemFolders) || resolved == home {
			private = append(private, home, home+"/.config", home+"/.local/share", home+"/.ssh")
		}
	}
	for _, path := range private {
		if hostpath.Contains(resolved, path) {
			return fmt.Errorf("mounting %s would show %s; install the toolchain in a folder of its own", folder, path)
		}
	}
	return nil
}

// masks hides the private settings that folder has.
func masks(folder string) []Mount {
	var mounts []Mount
	for _, pattern := range privateSettings {
		matches, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, match := range matches {
			switch info, err := os.Lstat(match); {
			case err != nil:
			case info.IsDir():
				if entries, err := os.ReadDir(match); err != nil || len(entries) > 0 {
					mounts = append(mounts, Mount{Target: match})
				}
			case info.Mode().IsRegular() && info.Size() > 0:
				mounts = append(mounts, Mount{Source: os.DevNull, Target: match})
			}
		}
	}
	return mounts
}

// homeFolders returns $HOME and the account's home, which may differ.
func homeFolders() []string {
	candidates := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		candidates = append(candidates, account.HomeDir)
	}
	existing := lists.Filter(candidates, hostpath.Exists)
	return lists.Filter(lists.Map(existing, hostpath.Resolved), filepath.IsAbs)
}

// systemLinks maps the system folders that are links, as /bin is to usr/bin, to their targets.
func systemLinks() map[string]string {
	links := map[string]string{}
	for _, folder := range systemFolders {
		if target, err := os.Readlink(folder); err == nil {
			links[folder] = target
		}
	}
	return links
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return hostpath.Contains(folder, path) })
}
