package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/images"
)

// rustChannel returns the toolchain that the project pins, or "". Cargo.toml's rust-version is only a floor.
func (c *checkout) rustChannel(dir string) string {
	file := c.nearest(dir, "rust-toolchain", "rust-toolchain.toml")
	if file == "" {
		return c.pinned(dir, nil, "rust")
	}
	var settings table
	if c.readTOML(file, &settings) != nil {
		return strings.TrimSpace(c.text(file))
	}
	return settings.text("toolchain.channel")
}

func rustImage(c *checkout, dir string) string {
	channel := c.rustChannel(dir)
	switch v := parseVersion(channel); {
	case strings.HasPrefix(channel, "nightly"):
		return "rustlang/rust:nightly"
	case len(v) < 2:
		return "rust:1-trixie"
	case v.atLeast(1, 90):
		return fmt.Sprintf("rust:%s-trixie", v)
	case v.atLeast(1, 71):
		return fmt.Sprintf("rust:%s-bookworm", v)
	default:
		return fmt.Sprintf("rust:%s", v)
	}
}

// hostRust mounts one toolchain, not rustup's proxies: those live in CARGO_HOME, beside the registry tokens.
func hostRust(ctx context.Context, c *checkout, dir string) (images.HostToolchain, error) {
	channel := c.rustChannel(dir)
	root := rustupToolchain(channel)
	if root == "" {
		var err error
		if root, err = c.ask(ctx, "rustc", "--print", "sysroot"); err != nil {
			return images.HostToolchain{}, err
		}
	}
	root = realPath(root)
	found, err := c.installation(filepath.Join(root, "bin", "rustc"), root, "bin", "lib", "libexec")
	if strings.HasPrefix(channel, "nightly") && !strings.HasPrefix(filepath.Base(root), channel) {
		found.Mismatch = "another Rust than " + channel + ", which the project declares"
	} else if pin := parseVersion(channel); len(pin) > 1 {
		found.Mismatch = mismatch("Rust", pin.cut(2).String(), installedRust(root))
	}
	return found, err
}

// installedRust reads the version from the manifest that rustup keeps, since "stable" does not tell it.
func installedRust(root string) version {
	_, rest, _ := strings.Cut(hostText(filepath.Join(root, "lib", "rustlib", "multirust-channel-manifest.toml")), "[pkg.rustc]")
	return parseVersion(rest)
}

// rustupToolchain returns the folder of channel if rustup has it, else of rustup's default, else "".
func rustupToolchain(channel string) string {
	home := userPath("RUSTUP_HOME", ".rustup")
	var settings table
	if toml.Unmarshal([]byte(hostText(inFolder(home, "settings.toml"))), &settings) != nil {
		return ""
	}
	installed, _ := os.ReadDir(inFolder(home, "toolchains"))
	for _, wanted := range []string{os.Getenv("RUSTUP_TOOLCHAIN"), channel, settings.text("default_toolchain")} {
		for _, entry := range installed {
			if rest, ok := strings.CutPrefix(entry.Name(), wanted); ok && wanted != "" && (rest == "" || rest[0] == '-' || rest[0] == '.') {
				return filepath.Join(home, "toolchains", entry.Name())
			}
		}
	}
	return ""
}
