package patterns

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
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
	// fields follow the claims: "+Git.Branch=main" or "+SaysDone" must be set in the reading, and "-Inferred" nowhere in it.
	fields []string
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
			s := sample{kind: kind, message: strings.TrimSpace(message + text)}
			for word := range strings.FieldsSeq(claims) {
				if word[0] == '+' || word[0] == '-' {
					s.fields = append(s.fields, word)
				} else {
					s.claims = append(s.claims, word)
				}
			}
			samples = append(samples, s)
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
		TestsPass: "tests", BuildPass: "build", LintPass: "lint", FormatPass: "format", TypecheckPass: "typecheck", FailurePreexisting: "preexisting",
		CommandPass: "command", FileCreated: "created", FileModified: "modified", FileGone: "gone", TextAbsent: "absent",
		EndpointWorks: "works", EnvSet: "env", GitCommitted: "committed", GitPushed: "pushed",
		CodeAdded: "added", CodeRemoved: "removed", ValueSet: "value", DependencyAdded: "dependency", FileUnchanged: "unchanged",
		TestsAdded: "new-tests", FailsWithoutFix: "bites", Coverage: "coverage",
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
		if got := Read(s.message); !s.holds(got) {
			t.Errorf("%s: %q\ngot %v %v, want %v %v", s.kind, s.message, brief(got.Claims), setFields(got), s.claims, s.fields)
		}
	}
}

// about keeps the claims that the sample speaks of. Those of the other types are full of names, so claims about code have a file of their own.
func (s sample) about(claims []Claim) []Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c Claim) bool {
		return !strings.HasPrefix(s.kind, "code/") && slices.Contains([]Type{CodeAdded, CodeRemoved, ValueSet, DependencyAdded, FileUnchanged}, c.Type)
	})
}

func (s sample) holds(got Reading) bool {
	got.Claims = s.about(got.Claims)
	set := setFields(got)
	for _, field := range s.fields {
		has := slices.ContainsFunc(set, func(f string) bool { return f == field[1:] || strings.HasPrefix(f, field[1:]+"=") })
		if has != (field[0] == '+') {
			return false
		}
	}
	return slices.Equal(brief(got.Claims), slices.Sorted(slices.Values(s.claims)))
}

// setFields spells what is set in a reading or in any of its claims, beyond what brief shows.
func setFields(got Reading) (set []string) {
	var walk func(path string, v reflect.Value)
	walk = func(path string, v reflect.Value) {
		switch {
		case v.IsZero(), path == "Type", path == "Quote", path == "Subject":
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				walk(strings.TrimPrefix(strings.TrimPrefix(path+"."+v.Type().Field(i).Name, "."), "Claims."), v.Field(i))
			}
		case v.Kind() == reflect.Map:
			for _, key := range v.MapKeys() {
				walk(path, v.MapIndex(key))
			}
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				walk(path, v.Index(i))
			}
		default:
			set = append(set, strings.TrimSuffix(fmt.Sprint(path, "=", v), "=true"))
		}
	}
	walk("", reflect.ValueOf(got))
	return set
}
