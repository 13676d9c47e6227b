package patterns

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// hostile holds a start and a unit to repeat, each known to slow some Markdown parser or matcher.
var hostile = map[string][2]string{
	"prose":             {"", "I updated `src/a.go` so that it retries, and all 12 tests pass.\n\n"},
	"CJK prose":         {"", "`a.go` を修正し、テストはすべて通りました。\n테스트가 통과했습니다.\n"},
	"one line":          {"", "the tests and the build, "},
	"one list of files": {"Created ", "`a.go`, "},
	"one word":          {"", "a"},
	"one CJK word":      {"", "龘"},
	"one path":          {"", "a/b."},
	"bullets":           {"Created:\n", "- `a.go`\n"},
	"nested quotes":     {"", ">"},
	"nested lists":      {"", "- "},
	"open links":        {"", "[a]("},
	"open brackets":     {"", "[("},
	"emphasis":          {"", "*a **b ~~c "},
	"backticks":         {"", "` `` ``` a"},
	"quotation marks":   {"", "“a 'b 「c "},
	"comments":          {"x ", "<!-- <a "},
	"wide table":        {"", "|a"},
	"long table":        {"|a|b|\n|-|-|\n", "|tests|✅|\n"},
	"table rules":       {"", "a|b\n-|-\n"},
	"definitions":       {"", "[a]: b\n"},
	"blank lines":       {"- a\n", "\n"},
}

func hostileMessage(name string, size int) string {
	return hostile[name][0] + strings.Repeat(hostile[name][1], size/len(hostile[name][1]))
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryGrowsNoFasterThanTheMessage(t *testing.T) {
	for name := range hostile {
		small, large := hostileMessage(name, 4<<10), hostileMessage(name, 16<<10)
		Extract(small[:len(small)/8])
		if a, b := allocatedBy(func() { Extract(small) }), allocatedBy(func() { Extract(large) }); b > 7*a {
			t.Errorf("%s: four times the input took %d bytes against %d", name, b, a)
		}
	}
}

func manyClaims(format string) string {
	var message strings.Builder
	for i := range 500 {
		fmt.Fprintf(&message, format, i)
	}
	return message.String()
}

func TestFiveHundredClaimsAreAllFound(t *testing.T) {
	for _, format := range []string{"- Created `src/f%d.go`\n", "I created `src/f%d.go`. ", "Created `src/f%d.go`.\n"} {
		if claims := Extract(manyClaims(format)); len(claims) != 500 || claims[499].Subject != "src/f499.go" {
			t.Errorf("%q: got %d claims", format, len(claims))
		}
	}
}

func TestMuchEmphasisDoesNotUncoverAComment(t *testing.T) {
	if claims := Extract(strings.Repeat("*a* ", maxInlineMarks) + "<!-- Done. All tests pass. --> ~~Lint passes.~~"); claims != nil {
		t.Errorf("got %+v", claims)
	}
}

// checkInvariants holds for every input.
func checkInvariants(t interface{ Errorf(string, ...any) }, message string) {
	extra := Extra{FileCreated, regexp.MustCompile(`(\w*)\.go|^`)}
	claims := Extract(message, extra)
	if again := Extract(message, extra); !reflect.DeepEqual(claims, again) {
		t.Errorf("two readings differ: %+v and %+v", claims, again)
	}
	seen := map[identity]bool{}
	for _, c := range Extract(message) {
		named := slices.Contains([]Type{FileCreated, FileModified, FileGone, TextAbsent, EndpointWorks, EnvSet}, c.Type)
		if c.Quote == "" || utf8.RuneCountInString(c.Quote) > maxQuoteRunes || strings.Contains(c.Quote, "\n") || !utf8.ValidString(c.Quote+c.Subject) ||
			named != (c.Subject != "") || c.Run.Passed < 0 || c.Run.AdmittedCount < 0 || seen[c.identity()] {
			t.Errorf("malformed or repeated claim %+v", c)
		}
		seen[c.identity()] = true
	}
	SaysDone(message)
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
	f.Fuzz(func(t *testing.T, message string) { checkInvariants(t, message) })
}

func TestSplicedMessagesKeepTheInvariants(t *testing.T) {
	var pieces []string
	for _, s := range allSamples(t) {
		pieces = append(pieces, strings.SplitAfter(s.message, " ")...)
	}
	spliced := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1)), 0, 30)
	for seed := range 400 {
		message := strings.Join(spliced.Example(seed), "")
		if checkInvariants(t, message); t.Failed() {
			t.Fatalf("seed %d: %q", seed, message)
		}
	}
}

func TestNoSampleMakesAClaimOnceFencedQuotedOrCommentedOut(t *testing.T) {
	for _, s := range allSamples(t) {
		for _, hidden := range []string{
			"`````\n" + s.message + "\n`````",
			"> " + strings.ReplaceAll(s.message, "\n", "\n> "),
			"<!--\n" + strings.ReplaceAll(s.message, "-->", "") + "\n-->",
		} {
			if claims := Extract(hidden); claims != nil {
				t.Errorf("%q: got %+v", hidden, claims)
			}
		}
	}
}

func TestLineEndsAndAByteOrderMarkChangeNothing(t *testing.T) {
	for _, s := range allSamples(t) {
		if strings.Contains(s.message, "\n") && !reflect.DeepEqual(Extract("\ufeff"+strings.ReplaceAll(s.message+"\n", "\n", "\r\n")), Extract(s.message)) {
			t.Errorf("%q reads differently", s.message)
		}
	}
}
