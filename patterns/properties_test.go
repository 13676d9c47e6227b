package patterns

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// checkProperties holds for every input.
func checkProperties(t *testing.T, message string) {
	t.Helper()
	claims := Extract(message)
	checkWellFormed(t, message, claims)
	checkSavingChangesNothing(t, message, claims)
	checkHidingRemovesClaims(t, message)

	extra := Extra{FileCreated, regexp.MustCompile(`(\w*)\.go|^`)}
	if first, again := Extract(message, extra), Extract(message, extra); !reflect.DeepEqual(first, again) {
		t.Errorf("%q: two readings differ: %+v and %+v", message, first, again)
	}
}

func checkWellFormed(t *testing.T, message string, claims []Claim) {
	t.Helper()
	seen := map[identity]bool{}
	for _, c := range claims {
		named := slices.Contains([]Type{FileCreated, FileModified, FileGone, TextAbsent, EndpointWorks, EnvSet, CodeAdded, CodeRemoved, ValueSet, DependencyAdded, CommandPass}, c.Type)
		if c.Quote == "" || utf8.RuneCountInString(c.Quote) > maxQuoteRunes || strings.Contains(c.Quote, "\n") || !utf8.ValidString(c.Quote+c.Subject) ||
			named != (c.Subject != "") && c.Type != FileUnchanged || c.Run.Passed < 0 || c.Run.AdmittedCount < 0 || seen[c.identity()] {
			t.Errorf("%q: malformed or repeated claim %+v", message, c)
		}
		seen[c.identity()] = true

		// Entities and escapes in links stand for other letters, and a table's cells borrow its titles.
		if !strings.ContainsAny(message, "&%|") && (!lettersComeFrom(message, c.Quote) || !lettersComeFrom(message, c.Subject)) {
			t.Errorf("%q does not hold the words of %+v", message, c)
		}
	}
}

// lettersComeFrom reports whether the message has the letters and digits of part, in their order. Markup may lie between them.
func lettersComeFrom(message, part string) bool {
	message = strings.ToLower(message + norm.NFC.String(strings.NewReplacer("\ufeff", "").Replace(message)))
	for _, r := range strings.ToLower(part) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		var ok bool
		if _, message, ok = strings.Cut(message, string(r)); !ok {
			return false
		}
	}
	return true
}

func checkSavingChangesNothing(t *testing.T, message string, claims []Claim) {
	t.Helper()
	variants := map[string]string{
		"a byte order mark":   "\ufeff" + message,
		"a final newline":     message + "\n",
		"no final newline":    strings.TrimRight(message, "\n"),
		"leading blank lines": "\n\n" + message,
		"no-break spaces":     strings.ReplaceAll(message, " ", "\u00a0"),
	}
	if !strings.Contains(message, "\r") {
		variants["CRLF"] = strings.ReplaceAll(message, "\n", "\r\n")
	}
	for name, variant := range variants {
		if got := Extract(variant); !reflect.DeepEqual(got, claims) {
			t.Errorf("%q with %s:\n got %+v\nwant %+v", message, name, got, claims)
		}
	}
}

func checkHidingRemovesClaims(t *testing.T, message string) {
	t.Helper()
	message = strings.NewReplacer("\r", "\n", "\ufeff", "").Replace(message)
	fence := strings.Repeat("`", 3+strings.Count(message, "`"))
	for _, hidden := range []string{
		fence + "\n" + message + "\n" + fence,
		"> " + strings.ReplaceAll(message, "\n", "\n> "),
		"<!--\n" + strings.ReplaceAll(message, ">", "") + "\n-->",
	} {
		if claims := Extract(hidden); claims != nil || SaysDone(hidden) {
			t.Errorf("%q: got %+v, or it says done", hidden, claims)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for i, s := range allSamples(f) {
		if i%8 == 0 {
			f.Add(s.message)
		}
	}
	for name := range hostile {
		f.Add(hostileMessage(name, 200))
	}
	f.Fuzz(checkProperties)
}

func TestSamplesKeepTheProperties(t *testing.T) {
	for _, s := range allSamples(t) {
		if strings.Contains(s.message, "\n") {
			checkProperties(t, s.message)
		} else {
			checkHidingRemovesClaims(t, s.message)
		}
	}
}

func TestSplicedMessagesKeepTheProperties(t *testing.T) {
	var pieces []string
	for _, s := range allSamples(t) {
		pieces = append(pieces, strings.SplitAfter(s.message, " ")...)
	}
	spliced := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1)), 0, 30)
	for seed := range 200 {
		if checkProperties(t, strings.Join(spliced.Example(seed), "")); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func TestSpacingChangesNoClaim(t *testing.T) {
	betweenWords := regexp.MustCompile(`([\pL,]) (\pL)`)
	for _, s := range allSamples(t) {
		want := slices.Sorted(slices.Values(s.claims))
		for _, variant := range []string{
			betweenWords.ReplaceAllString(s.message, "$1 \t$2"),
			strings.NewReplacer("\n\n", " \n\n \n\n", "\n", "   \n").Replace(s.message) + " ",
		} {
			if got := brief(s.about(Extract(variant))); !slices.Equal(got, want) {
				t.Errorf("%q: got %v, want %v", variant, got, want)
			}
		}
	}
}

func TestFencedOutputBeforeAMessageChangesNoClaim(t *testing.T) {
	for _, s := range allSamples(t) {
		if got, want := brief(s.about(Extract("```\nNext steps:\n3 tests fail\n```\n\n"+s.message))), slices.Sorted(slices.Values(s.claims)); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", s.message, got, want)
		}
	}
}
