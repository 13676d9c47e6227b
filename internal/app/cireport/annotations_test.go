package cireport

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestThePullRequestsTextAddsNoCommand(t *testing.T) {
	ours := regexp.MustCompile(`^::(error|warning) title=nuhuh [a-z ]+::[^\r\n]*$`)
	others := regexp.MustCompile(`##\w*\[`)
	for _, text := range markup {
		lines := strings.Split(strings.TrimSuffix(saying(text, filepath.Join(t.TempDir(), "output")).Annotations(), "\n"), "\n")
		if len(lines) != 3 || slices.ContainsFunc(lines, func(line string) bool {
			return !ours.MatchString(line) || others.MatchString(line) || strings.Count(line, "%0A") > 1
		}) {
			t.Errorf("%q gave %q", text, lines)
		}
	}
}

func TestAnnotationsKeepWithinGitHubsLimitsAndCountTheRest(t *testing.T) {
	report := crowded(30)
	report.Bar = OnWarning
	text := report.Annotations()
	if strings.Count(text, "::error ") != 10 || strings.Count(text, "::warning ") != 10 ||
		!strings.HasPrefix(text, "::error title=nuhuh found a false claim::The false one%0A") ||
		!strings.Contains(text, "::error title=nuhuh has more::22 more") || !strings.Contains(text, "::warning title=nuhuh has more::20 more") {
		t.Errorf("got %s", regexp.MustCompile(`( @é)+`).ReplaceAllString(text, ""))
	}
}
