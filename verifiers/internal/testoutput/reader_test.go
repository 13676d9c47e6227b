package testoutput

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

func readInPieces(output string, size func() int) Summary {
	r := NewReader()
	for output != "" {
		n := min(size(), len(output))
		_, _ = r.Write([]byte(output[:n]))
		output = output[n:]
	}
	return r.Summary()
}

func checkConsistent(t interface{ Fatalf(string, ...any) }, s Summary) {
	if s.Green && (s.Red || s.Empty || s.Broken || s.Failed > 0) || s.Empty && s.Passed+s.Failed > 0 || min(s.Passed, s.Failed, s.Skipped) < 0 {
		t.Fatalf("contradictory summary: %+v", s)
	}
	for _, test := range s.Tests {
		if !utf8.ValidString(test.Name + test.File + test.Detail + s.Line) {
			t.Fatalf("invalid UTF-8 in %+v", test)
		}
	}
}

func TestHowOutputIsCutIntoWritesDoesNotMatter(t *testing.T) {
	var outputs [][]string
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		outputs = append(outputs, strings.SplitAfter(captured(t, name), "\n"))
	}
	outputs = append(outputs, []string{strings.Repeat("x", 3*maxLine), "\xff\x1b[", "\r"})
	propertytest.Check(t, func(t *rapid.T) {
		output := ""
		for _, lines := range rapid.SliceOfN(rapid.SampledFrom(outputs), 1, 6).Draw(t, "outputs") {
			from := rapid.IntRange(0, len(lines)).Draw(t, "from")
			output += strings.Join(lines[from:rapid.IntRange(from, len(lines)).Draw(t, "to")], "")
		}
		whole := Read(output)
		checkConsistent(t, whole)
		if pieces := readInPieces(output, func() int { return rapid.IntRange(1, 500).Draw(t, "size") }); !reflect.DeepEqual(pieces, whole) {
			t.Fatalf("in pieces %+v\nwhole %+v", pieces, whole)
		}
	})
}

func TestLineEndsPrefixesAndStrayBytesChangeNothing(t *testing.T) {
	for name, c := range captures {
		output := captured(t, name)
		variants := map[string]string{"CRLF": strings.ReplaceAll(output, "\n", "\r\n"), "stray bytes": "\xff\x00\xfe\n" + output + "\xc3"}
		if name != "turbo" && name != "pnpm-recursive" {
			variants["prefix"] = strings.ReplaceAll("\n"+output, "\n", "\n\x1b[35m@shop/cart:test: \x1b[0m")
		}
		for variant, changed := range variants {
			if got := brief(Read(changed)); got != c.want {
				t.Errorf("%s with %s: got %s, want %s", name, variant, got, c.want)
			}
		}
	}
}

func heapInUse() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestALineWithNoEndIsNotKept(t *testing.T) {
	r, piece, before := NewReader(), bytes.Repeat([]byte("x"), 1<<20), heapInUse()
	for range 100 {
		_, _ = r.Write(piece)
	}
	if after := heapInUse(); after > before+4<<20 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
	_, _ = r.Write([]byte("\n2 passed in 0.10s"))
	if got := brief(r.Summary()); got != "green 2/0/0" {
		t.Errorf("got %s", got)
	}
}

func TestAFailureIsNamedAfterMorePassesThanAreKept(t *testing.T) {
	const passes = 20_000
	r, padding := NewReader(), strings.Repeat("x", 900)
	for i := range passes {
		fmt.Fprintf(r, "=== RUN   Test%d%s\n--- PASS: Test%[1]d%[2]s (0.00s)\n", i, padding)
		if i%10 == 9 {
			fmt.Fprintf(r, "ok  \tpackage%d\t0.1s\n", i)
		}
	}
	fmt.Fprint(r, "=== RUN   TestLast\n--- FAIL: TestLast (0.00s)\nFAIL\tlast\t0.1s\n")
	s := r.Summary()
	if got := brief(s); got != "red 20000/1/0 [last: TestLast]" || len(s.Tests) >= passes {
		t.Errorf("got %s, with %d tests kept", got, len(s.Tests))
	}
}

func TestSummaryEndsTheOutput(t *testing.T) {
	r := NewReader()
	fmt.Fprint(r, "2 passed in 0.10s")
	first := r.Summary()
	if _, err := r.Write([]byte("1 failed in 0.10s\n")); err == nil || !reflect.DeepEqual(r.Summary(), first) {
		t.Errorf("a later write gave %v and %+v", err, r.Summary())
	}
}

func FuzzRead(f *testing.F) {
	for name := range captures {
		f.Add(captured(f, name), uint8(7))
	}
	f.Add("test result: ok. 0 passed; 8 failed; 0 ignored", uint8(7))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		whole := Read(output)
		checkConsistent(t, whole)
		if pieces := readInPieces(output, func() int { return int(size) + 1 }); !reflect.DeepEqual(pieces, whole) {
			t.Fatalf("in pieces %+v\nwhole %+v", pieces, whole)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for name, text := range map[string]string{
		"log":      "debug: connection pool is idle, nothing to do\n",
		"coloured": "\x1b[2m2026-01-02T10:00:00Z\x1b[0m \x1b[32mINFO\x1b[0m served /health in 2 ms\n",
		"dated":    "2026-01-02 10:00:00,123 INFO served /health in 2 ms\n",
		"endless":  "x",
	} {
		b.Run(name, func(b *testing.B) {
			piece, r := bytes.Repeat([]byte(text), 32<<10/len(text)), NewReader()
			b.SetBytes(int64(len(piece)))
			for b.Loop() {
				_, _ = r.Write(piece)
			}
		})
	}
}
