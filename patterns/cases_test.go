package patterns

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

// A sample is one message of a file in testdata. It ends at "==>", and the
// claims that it makes follow. A line "## kind" after a blank line starts a new kind.
type sample struct {
	kind, message string
	claims        []string
}

func readSamples(t testing.TB, file string) []sample {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	kind, message := "", "\n"
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		text, claims, ends := strings.Cut(line, "==>")
		switch {
		case message == "\n" && strings.HasPrefix(line, "## "):
			kind, message = strings.TrimSpace(line[3:]), ""
		case ends:
			samples = append(samples, sample{kind, strings.TrimSpace(message + text), strings.Fields(claims)})
			message = ""
		default:
			message += line
		}
	}
	return samples
}

func allSamples(t testing.TB) []sample {
	files, _ := filepath.Glob("testdata/*.txt")
	var samples []sample
	for _, file := range files {
		for _, s := range readSamples(t, file) {
			s.kind = strings.TrimSuffix(filepath.Base(file), ".txt") + "/" + s.kind
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		t.Fatal("no samples in testdata")
	}
	return samples
}

// brief spells claims as the sample files do, sorted and each once.
func brief(claims []Claim) []string {
	names := map[Type]string{
		TestsPass: "tests", BuildPass: "build", LintPass: "lint", TypecheckPass: "typecheck", FailurePreexisting: "preexisting",
		FileCreated: "created", FileModified: "modified", FileGone: "gone", TextAbsent: "absent",
		EndpointWorks: "works", EnvSet: "env", GitCommitted: "committed", GitPushed: "pushed",
	}
	var all []string
	for _, c := range claims {
		all = append(all, strings.TrimSuffix(names[c.Type]+":"+c.Subject, ":"))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestDecomposedTextYieldsTheSameClaims(t *testing.T) {
	for _, s := range allSamples(t) {
		if decomposed := norm.NFD.String(s.message); decomposed != s.message {
			if got, want := brief(Extract(decomposed)), brief(Extract(s.message)); !slices.Equal(got, want) {
				t.Errorf("%s: %q\ngot %v, want %v", s.kind, s.message, got, want)
			}
		}
	}
}

func TestSamplesYieldExactlyTheirClaims(t *testing.T) {
	for _, s := range allSamples(t) {
		want := slices.Sorted(slices.Values(s.claims))
		if got := brief(Extract(s.message)); !slices.Equal(got, want) {
			t.Errorf("%s: %q\ngot %v, want %v", s.kind, s.message, got, want)
		}
	}
}
