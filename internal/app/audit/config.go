package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

const (
	configFile       = ".papercuts/config.json"
	defaultProofsDir = ".papercuts/proofs"
)

// config is the done_prover table of .papercuts/config.json, a file that other tools share.
type config struct {
	ClaimPhrases    []string `json:"claim_phrases"`
	FailurePatterns []string `json:"failure_patterns"`
	// VerdictDir is relative to the project's root once readConfig has returned.
	VerdictDir string `json:"verdict_dir"`

	failures []*regexp.Regexp
}

// readConfig reads the nearest file from dir up to root.
func readConfig(dir, root string) (config, error) {
	name, data, err := check.ReadNearest(dir, configFile)
	if err != nil {
		return config{}, err
	}
	c, err := parseConfig(textfile.Decode(data), root, strings.TrimSuffix(name, configFile))
	if err != nil {
		return config{}, fmt.Errorf("%s cannot be used (%w); correct it or remove it", name, err)
	}
	return c, nil
}

func parseConfig(data []byte, root, folder string) (config, error) {
	var file struct {
		DoneProver config `json:"done_prover"`
	}
	if len(bytes.TrimSpace(data)) > 0 {
		plain, err := hujson.Standardize(append(data, '\n'))
		if err == nil {
			err = json.Unmarshal(plain, &file)
		}
		if err != nil {
			return config{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	c := file.DoneProver
	for _, pattern := range slices.DeleteFunc(c.FailurePatterns, isBlank) {
		compiled, err := regexp.Compile("(?m)" + pattern)
		if err != nil {
			return config{}, fmt.Errorf("failure_patterns: %w", err)
		}
		c.failures = append(c.failures, compiled)
	}

	target := filepath.FromSlash(cmp.Or(c.VerdictDir, defaultProofsDir))
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, folder, target)
	}
	relative, err := filepath.Rel(root, target)
	if err != nil || !filepath.IsLocal(relative) {
		return config{}, errors.New("verdict_dir is outside the project")
	}
	c.VerdictDir = filepath.ToSlash(relative)
	return c, nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (c config) phrases() []patterns.Extra {
	return lists.Map(slices.DeleteFunc(slices.Clone(c.ClaimPhrases), isBlank), func(phrase string) patterns.Extra {
		return patterns.Extra{Type: patterns.TestsPass, Pattern: regexp.MustCompile("(?i)" + regexp.QuoteMeta(phrase))}
	})
}

func (c config) showsFailure(output string) bool {
	return slices.ContainsFunc(c.failures, func(pattern *regexp.Regexp) bool { return pattern.MatchString(redact.Plain(output)) })
}
