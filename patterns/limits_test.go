package patterns

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// hostile holds a start and a unit to repeat, each known to slow some Markdown parser or matcher.
// "§" stands for the number of the repeat.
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
	"distinct files":    {"", "- Added `src/f§.go`\n"},
	"distinct checks":   {"", "The `part§` tests pass, but `case§` fails.\n"},
	"headings":          {"", "## Tests\n"},
	"indented lists":    {"", "- a\n  - b\n    - c\n      - d\n"},
	"only backticks":    {"", "`"},
	"only brackets":     {"", "["},
	"closed brackets":   {"", "(a) [b] "},
	"long lead-in":      {"Created ", "a:\n"},
	"blank lines":       {"- a\n", "\n"},
}

func hostileMessage(name string, size int) string {
	var message strings.Builder
	message.WriteString(hostile[name][0])
	for i := 0; message.Len() < size; i++ {
		message.WriteString(strings.ReplaceAll(hostile[name][1], "§", strconv.Itoa(i)))
	}
	return message.String()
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

func TestReadingStopsOnePastTheCap(t *testing.T) {
	// The second would lose every claim to its first sentence, and with them the sign that it was cut short.
	for _, parts := range [][2]string{{"", "- Added `f%d.go`\n"}, {"I stopped the server.\n\n", "http://localhost:1/%d is up. "}} {
		var message strings.Builder
		message.WriteString(parts[0])
		for i := range MaxClaims + 50 {
			fmt.Fprintf(&message, parts[1], i)
		}
		if got := len(Extract(message.String())); got != MaxClaims+1 {
			t.Errorf("%q: got %d claims", parts[1], got)
		}
	}
}

func TestAFloodOfClaimsCostsNoMoreForBeingLonger(t *testing.T) {
	head := hostileMessage("distinct files", probeBytes)
	flood := strings.Repeat(head, 20)
	if a, b := allocatedBy(func() { Extract(head) }), allocatedBy(func() { Extract(flood) }); b > 2*a {
		t.Errorf("twenty times the input took %d bytes against %d", b, a)
	}
}

func TestMuchEmphasisDoesNotUncoverAComment(t *testing.T) {
	if claims := Extract(strings.Repeat("*a* ", maxInlineMarks) + "<!-- Done. All tests pass. --> ~~Lint passes.~~"); claims != nil {
		t.Errorf("got %+v", claims)
	}
}
