package cargo

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// rustChannel returns the toolchain that the project pins, or "". Cargo.toml's rust-version is only a floor.
func rustChannel(c *project.Checkout, dir string) string {
	file := c.Nearest(dir, "rust-toolchain", "rust-toolchain.toml")
	if file == "" {
		return c.Pinned(dir, nil, "rust")
	}
	settings, err := c.Manifest(file)
	if err != nil {
		return strings.TrimSpace(c.Text(file))
	}
	return settings.Text("toolchain.channel")
}

func image(c *project.Checkout, dir string) string {
	channel := rustChannel(c, dir)
	if strings.HasPrefix(channel, "nightly") {
		return "rustlang/rust:nightly"
	}
	v := project.ParseVersion(channel)
	// The work was done with this machine's Rust, and an engine's copy of the moving tag may be far older.
	if root := rustupToolchain(channel); len(v) < 2 && !words.Any(channel+filepath.Base(root), "nightly", "beta") {
		v = installedRust(root).Cut(2)
	}
	if len(v) > 1 {
		return v.Image("rust", ">=1.90", ">=1.71")
	}
	return "rust:1-trixie"
}

// host mounts one toolchain, not rustup's proxies: those live in CARGO_HOME, beside the registry tokens.
func host(ctx context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	channel := rustChannel(c, dir)
	root := rustupToolchain(channel)
	if root == "" {
		var err error
		if root, err = c.Host.Ask(ctx, []string{noInstall}, "rustc", "--print", "sysroot"); err != nil {
			return images.HostToolchain{}, err
		}
	}
	root = hostpath.Resolved(root)
	found, err := c.Host.Installation(filepath.Join(root, "bin", "rustc"), root, "bin", "lib", "libexec")
	if strings.HasPrefix(channel, "nightly") && !strings.HasPrefix(filepath.Base(root), channel) {
		found.Mismatch = "another Rust than " + channel + ", which the project declares"
	} else if pin := project.ParseVersion(channel); len(pin) > 1 {
		found.Mismatch = project.Mismatch("Rust", pin.Cut(2).String(), installedRust(root))
	}
	return found, err
}

// installedRust reads the version from the manifest that rustup keeps, since "stable" does not tell it.
func installedRust(root string) project.Version {
	_, rest, _ := strings.Cut(project.HostText(root, "lib", "rustlib", "multirust-channel-manifest.toml"), "[pkg.rustc]")
	return project.ParseVersion(rest)
}

// rustupToolchain returns the folder of channel if rustup has it, else of rustup's default, else "".
func rustupToolchain(channel string) string {
	home := project.UserPath("RUSTUP_HOME", ".rustup")
	settings := project.Parse("settings.toml", project.HostText(home, "settings.toml"))
	installed, _ := os.ReadDir(hostpath.InFolder(home, "toolchains"))
	for _, wanted := range []string{os.Getenv("RUSTUP_TOOLCHAIN"), channel, settings.Text("default_toolchain")} {
		for _, entry := range installed {
			if rest, ok := strings.CutPrefix(entry.Name(), wanted); ok && wanted != "" && (rest == "" || rest[0] == '-' || rest[0] == '.') {
				return filepath.Join(home, "toolchains", entry.Name())
			}
		}
	}
	return ""
}
