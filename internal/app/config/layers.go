package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// FileName is the project's configuration file.
const FileName = ".nuhuh.toml"

// User reads ~/.nuhuh/config.toml, if there is one.
func User() (Config, error) {
	name := hostpath.InHome(".nuhuh", "config.toml")
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrPermission) {
		return Config{}, fmt.Errorf("%w; make it readable or remove it", err)
	}
	return Parse(name, data)
}

// Candidates lists where a file that applies in dir may be, nearest first. Paths are relative to the project's root.
func Candidates(dir, file string) []string {
	var names []string
	for ; dir != "."; dir = path.Dir(dir) {
		names = append(names, path.Join(dir, file))
	}
	return append(names, file)
}

// Over returns c laid over under: its single values win, and lists add up.
func (c Config) Over(under Config) Config {
	images := map[string]string{}
	if c.Sandbox.Image == "" {
		maps.Copy(images, under.Sandbox.Images)
	}
	maps.Copy(images, c.Sandbox.Images)
	services := c.Sandbox.Services
	if len(services) == 0 { // two lists of them would want the same names and ports
		services = under.Sandbox.Services
	}
	return Config{
		Timeout: cmp.Or(c.Timeout, under.Timeout),
		Commands: Commands{
			Test:      cmp.Or(c.Commands.Test, under.Commands.Test),
			Build:     cmp.Or(c.Commands.Build, under.Commands.Build),
			Lint:      cmp.Or(c.Commands.Lint, under.Commands.Lint),
			Format:    cmp.Or(c.Commands.Format, under.Commands.Format),
			Typecheck: cmp.Or(c.Commands.Typecheck, under.Commands.Typecheck),
			Setup:     cmp.Or(c.Commands.Setup, under.Commands.Setup),
		},
		Patterns: slices.Concat(under.Patterns, c.Patterns),
		Gate: Gate{
			Implied:    cmp.Or(c.Gate.Implied, under.Gate.Implied),
			Strict:     cmp.Or(c.Gate.Strict, under.Gate.Strict),
			MinVersion: cmp.Or(c.Gate.MinVersion, under.Gate.MinVersion),
		},
		Sandbox: Sandbox{
			Image:     cmp.Or(c.Sandbox.Image, under.Sandbox.Image),
			Images:    images,
			Include:   slices.Concat(under.Sandbox.Include, c.Sandbox.Include),
			Env:       slices.Concat(under.Sandbox.Env, c.Sandbox.Env),
			Services:  services,
			Network:   cmp.Or(c.Sandbox.Network, under.Sandbox.Network),
			Memory:    cmp.Or(c.Sandbox.Memory, under.Sandbox.Memory),
			Processes: cmp.Or(c.Sandbox.Processes, under.Sandbox.Processes),
			Cache:     cmp.Or(c.Sandbox.Cache, under.Sandbox.Cache),
			BaseTests: cmp.Or(c.Sandbox.BaseTests, under.Sandbox.BaseTests),
		},
	}
}
