// Package config reads .nuhuh.toml and the user's own settings.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/mod/semver"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// Config holds the settings of one file, or of several laid over each other. A zero field is unset.
type Config struct {
	Timeout  Duration  `toml:"timeout"`
	Commands Commands  `toml:"commands"`
	Patterns []Pattern `toml:"patterns"`
	Sandbox  Sandbox   `toml:"sandbox"`
	Gate     Gate      `toml:"gate"`
}

// Gate holds the stop hook's modes. Like Sandbox, the work itself must not be able to set them.
type Gate struct {
	Implied    *bool  `toml:"implied"`
	Strict     *bool  `toml:"strict"`
	MinVersion string `toml:"min_version"`
}

// Outdates reports whether MinVersion asks for a later nuhuh than version. A build that has no version passes.
func (g Gate) Outdates(version string) bool {
	return g.MinVersion != "" && semver.IsValid(version) && semver.Compare(version, g.least()) < 0
}

func (g Gate) least() string { return "v" + strings.TrimPrefix(g.MinVersion, "v") }

// Commands are shell lines that replace the detected ones.
type Commands struct {
	Test      string `toml:"test"`
	Build     string `toml:"build"`
	Lint      string `toml:"lint"`
	Format    string `toml:"format"`
	Typecheck string `toml:"typecheck"`
	// Setup runs before the checks, in the sandbox only.
	Setup string `toml:"setup"`
}

// ByCheck maps each key to its line, which is "" if unset.
func (c Commands) ByCheck() map[string]string {
	return map[string]string{"test": c.Test, "build": c.Build, "lint": c.Lint, "format": c.Format, "typecheck": c.Typecheck, "setup": c.Setup}
}

// Pattern is a further way to phrase a claim.
type Pattern struct {
	Type  patterns.Type  `toml:"type"`
	Match *regexp.Regexp `toml:"match"`
	// File and Line say where Match is written.
	File string `toml:"-"`
	Line int    `toml:"-"`
}

// Sandbox holds the keys that the work itself must not be able to set.
type Sandbox struct {
	Image     string            `toml:"image"`
	Images    map[string]string `toml:"images"`
	Include   []string          `toml:"include"`
	Env       []string          `toml:"env"`
	Services  []Service         `toml:"services"`
	Network   *bool             `toml:"network"`
	Memory    Size              `toml:"memory"`
	Processes int64             `toml:"processes"`
	Cache     Size              `toml:"cache"`
	BaseTests *bool             `toml:"base_tests"`
}

// Service is a server that the tests get.
type Service struct {
	Name  string `toml:"name"`
	Image string `toml:"image"`
	// Env and Ports take numbers as well as strings, and Env may be a list of NAME=value.
	Env     any      `toml:"env"`
	Ports   []any    `toml:"ports"`
	Command []string `toml:"command"`
}

// Variables returns Env by name.
func (s Service) Variables() (variables map[string]string, err error) {
	variables = map[string]string{}
	switch env := s.Env.(type) {
	case nil:
	case map[string]any:
		for name, value := range env {
			variables[name] = fmt.Sprint(value)
		}
	case []any:
		for _, pair := range env {
			name, value, isPair := strings.Cut(fmt.Sprint(pair), "=")
			if variables[name] = value; !isPair {
				err = fmt.Errorf("sandbox.services.env gives %s no value; write NAME=value", name)
			}
		}
	default:
		err = errors.New(`sandbox.services.env is no table; write it as { POSTGRES_PASSWORD = "test" }`)
	}
	return variables, err
}

func (s Service) validate() error {
	if s.Image == "" {
		return errors.New(`a [[sandbox.services]] has no image; give it one such as "postgres:17"`)
	}
	const number = `(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d)`
	for _, port := range s.Ports {
		if !regexp.MustCompile(`^(?:(?:[\d.]+:)?` + number + `:)?` + number + `(?:/tcp)?$`).MatchString(fmt.Sprint(port)) {
			return fmt.Errorf(`sandbox.services.ports has %v, which is no port; write "5432", or "5433:5432" to publish it as another`, port)
		}
	}
	_, err := s.Variables()
	return err
}

// Duration is written as "90s" or "8m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is no length of time; write one such as "90s" or "8m"`, text)
	}
	return nil
}

// Size is written as "512m" or "4g".
type Size struct{ Bytes int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) (err error) {
	if s.Bytes, err = units.RAMInBytes(string(text)); err != nil || s.Bytes < 16<<20 {
		return fmt.Errorf(`%q is no usable size; write one such as "512m" or "4g"`, text)
	}
	return nil
}

// Parse reads one file. name is for error messages.
func Parse(name string, data []byte) (Config, error) {
	var config Config
	err := toml.NewDecoder(bytes.NewReader(textfile.Decode(data))).DisallowUnknownFields().Decode(&config)
	var unknown *toml.StrictMissingError
	var malformed *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		keys := lists.Map(unknown.Errors, func(each toml.DecodeError) string { return strings.Join(each.Key(), ".") })
		cure := "remove it or take the name from docs/configuration.md"
		if least := config.Gate.MinVersion; least != "" {
			cure = "upgrade nuhuh if it is older than " + least + ", or " + cure
		}
		return Config{}, fmt.Errorf("%s: unknown key %s; %s", name, strings.Join(keys, ", "), cure)
	case errors.As(err, &malformed):
		line, _ := malformed.Position()
		// The parser names the Go field that a value of the wrong kind does not fit.
		reason := regexp.MustCompile(`^cannot decode TOML (.+) into .*`).ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "this key takes no $1")
		return Config{}, fmt.Errorf("%s, line %d: %s; correct that line", name, line, reason)
	case err == nil:
		err = config.validate()
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", name, err)
	}
	locate(config.Patterns, name, textfile.Decode(data))
	return config, nil
}

// locate gives each pattern the line of its match key. The decoder keeps no positions.
func locate(list []Pattern, name string, data []byte) {
	var parser unstable.Parser
	var walk func(*unstable.Node)
	walk = func(node *unstable.Node) {
		if len(list) > 0 && node.Kind == unstable.Key && strings.EqualFold(string(node.Data), "match") {
			list[0].File, list[0].Line = name, parser.Shape(node.Raw).Start.Line
			list = list[1:]
		}
		for children := node.Children(); children.Next(); {
			walk(children.Node())
		}
	}
	for parser.Reset(data); len(list) > 0 && parser.NextExpression(); {
		walk(parser.Expression())
	}
}

func (c Config) validate() error {
	types := []patterns.Type{
		patterns.TestsPass, patterns.BuildPass, patterns.LintPass, patterns.FormatPass, patterns.TypecheckPass, patterns.FailurePreexisting,
		patterns.FileCreated, patterns.FileModified, patterns.FileGone, patterns.TextAbsent,
		patterns.EndpointWorks, patterns.EnvSet, patterns.GitCommitted, patterns.GitPushed,
		patterns.CodeAdded, patterns.CodeRemoved, patterns.DependencyAdded, patterns.FileUnchanged, patterns.CommandPass,
	}
	for _, pattern := range c.Patterns {
		if !slices.Contains(types, pattern.Type) {
			return fmt.Errorf("patterns.type %q is no claim type; use one of %s", pattern.Type, types)
		}
		if pattern.Match == nil {
			return fmt.Errorf("the %s pattern has no match key; give it a regular expression", pattern.Type)
		}
	}
	toolchains := []string{"node", "go", "cargo", "pytest", "gradle", "maven", "make"}
	for _, name := range slices.Sorted(maps.Keys(c.Sandbox.Images)) {
		if !slices.Contains(toolchains, name) {
			return fmt.Errorf("unknown key sandbox.images.%s; use one of %s", name, toolchains)
		}
	}
	for _, service := range c.Sandbox.Services {
		if err := service.validate(); err != nil {
			return err
		}
	}
	if c.Gate.MinVersion != "" && !semver.IsValid(c.Gate.least()) {
		return fmt.Errorf(`gate.min_version %q is no version; write one such as "1.2.0", as nuhuh --version prints it`, c.Gate.MinVersion)
	}
	if c.Sandbox.Processes < 0 {
		return errors.New("sandbox.processes is negative; give a number such as 4096")
	}
	return nil
}

// Extras returns the patterns as the extractor takes them.
func (c Config) Extras() []patterns.Extra {
	return lists.Map(c.Patterns, func(pattern Pattern) patterns.Extra {
		return patterns.Extra{Type: pattern.Type, Pattern: pattern.Match}
	})
}
