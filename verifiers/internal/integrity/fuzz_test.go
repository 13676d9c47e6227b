package integrity

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var samples = []file{
	jsTests, goTests, rustTests, pythonTests, javaTests, kotlinTests, spockTests,
	{"package.json", `{"scripts": {"test": "npm run a -- -t x | tee log", "a": "jest"}, "jest": {"roots": ["a"]}}`},
	{"Makefile", "A = a\ntest: b ; $(A)\n\t-go test ./...\n"},
	{"build.gradle", "test { filter { exclude 'a', 'b' } }"},
	{"conftest.py", "collect_ignore = ['a']\ndef pytest_sessionfinish(s): s.exitstatus = 0\n"},
	{"tox.ini", "[pytest]\naddopts = -k a\n"},
	{"eslint.config.js", "export default [{ rules: { a: ['off', { b: 1 }] } }]"},
	{"a.snap", "exports[`a`] = `b`;"},
}

// checkAnyContent holds for whatever a file contains: nothing panics, and no change is no finding.
func checkAnyContent(t *testing.T, sample file, content string) {
	same := []Change{{sample.path, []byte(content), []byte(content)}}
	if findings, overlay, added := Inspect(same, Project{}).Findings, BaseTests(same), Inspect(same, Project{}).AddedTests; len(findings)+len(overlay)+len(added) > 0 {
		t.Fatalf("%s unchanged gave %v, %s and %q:\n%s", sample.path, findings, overlay, added, content)
	}
	for _, c := range []Change{{sample.path, []byte(sample.content), []byte(content)}, {sample.path, []byte(content), []byte(sample.content)}} {
		Inspect([]Change{c}, Project{})
		BaseTests([]Change{c})
	}
}

func TestHalfWrittenFilesAreRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples {
		for range 40 {
			from := random.IntN(len(sample.content))
			checkAnyContent(t, sample, sample.content[:from])
			checkAnyContent(t, sample, sample.content[:from]+sample.content[random.IntN(len(sample.content)):])
		}
	}
}

func FuzzInspect(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.content)
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		checkAnyContent(t, samples[int(which)%len(samples)], content)
	})
}

// BenchmarkInspect renames and edits every test of a file, which leaves the most to match.
func BenchmarkInspect(b *testing.B) {
	for _, tests := range []int{1_000, 10_000} {
		var before, after strings.Builder
		for i := range tests {
			fmt.Fprintf(&before, "it('a%d', () => { const r = f(%[1]d, 'x%[1]d'); expect(r).toBe(%[1]d); });\n", i)
			fmt.Fprintf(&after, "it('b%d', () => { const r = f(%[1]d, 'x%[1]d'); expect(r).toBe(%[1]d); done(); });\n", i)
		}
		changes := []Change{{"a.test.js", []byte(before.String()), []byte(after.String())}}
		b.Run(fmt.Sprint(tests), func(b *testing.B) {
			b.SetBytes(int64(after.Len()))
			for b.Loop() {
				Inspect(changes, Project{})
			}
		})
	}
}
