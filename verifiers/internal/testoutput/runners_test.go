package testoutput

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// brief gives a summary's flags, its counts as passed/failed/skipped, and its failed tests.
func brief(s Summary) string {
	var words []string
	for _, flag := range []struct {
		set  bool
		name string
	}{{s.Green, "green"}, {s.Red, "red"}, {s.Empty, "empty"}, {s.Broken, "broken"}, {s.Counted, fmt.Sprintf("%d/%d/%d", s.Passed, s.Failed, s.Skipped)}} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	for _, t := range s.Tests {
		if t.Outcome == Failed {
			words = append(words, "["+strings.TrimPrefix(t.File+": "+t.Name, ": ")+"]")
		}
	}
	return strings.Join(words, " ")
}

func captured(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

const (
	pytestFailures = "[test_tax.py: test_rate[a - b]] [test_tax.py: TestDB::test_query]"
	tapFailures    = "[/project/cart.test.js: totals > many] [/project/cart.test.js: parent > child]"
	specFailures   = "[cart.test.js: totals > many] [cart.test.js: parent > child]"
)

var captures = map[string]struct{ want, detail string }{
	"go-plain":      {"red [shop/cart: TestTotal/many]", "got 5, want 15"},
	"go-cached":     {"green", ""},
	"go-verbose":    {"red 4/1/1 [shop/cart: TestTotal/many]", "got 5, want 15"},
	"go-json":       {"red 4/1/1 [shop/cart: TestTotal/many]", "got 5, want 15"},
	"go-nested":     {"green 2/0/0", ""},
	"go-build":      {"red broken 2/0/0", ""},
	"go-json-build": {"red broken", ""},
	"go-panic":      {"red 0/1/0 [shop/boom: TestBoom]", "nil map"},
	"go-timeout":    {"red 0/1/0 [shop/slow: TestSlow]", "timed out"},
	"go-none":       {"empty 0/0/0", ""},
	"go-nomatch":    {"empty 0/0/0", ""},

	"cargo-red":       {"red 4/1/1 [tests/cold.rs: crossover]", "right: -41"},
	"cargo-quiet":     {"red 4/1/1 [crossover]", "right: -41"},
	"cargo-nocapture": {"green 3/0/1", ""},
	"cargo-none":      {"empty 0/0/0", ""},
	"cargo-abort":     {"red", ""},
	"cargo-build":     {"red broken", ""},
	"nextest-red":     {"red 3/1/1 [temps::cold: crossover]", "right: -41"},

	"pytest-default":         {"red 2/2/2 " + pytestFailures, "assert 'a - b' == 'c'"},
	"pytest-report":          {"red 2/2/2 " + pytestFailures, "assert 'a - b' == 'c'"},
	"pytest-quiet":           {"red 2/2/2 " + pytestFailures, "assert 'a - b' == 'c'"},
	"pytest-verbose":         {"red 2/2/2 " + pytestFailures, "assert 'a - b' == 'c'"},
	"pytest-collect":         {"red broken 0/1/0 [test_bad.py: test_bad.py]", "No module named"},
	"pytest-none":            {"empty 0/0/0", ""},
	"pytest-skipped":         {"empty 0/0/1", ""},
	"pytest-pytester":        {"green 1/0/0", ""},
	"pytest-pytester-report": {"green 1/0/0", ""},
	"unittest-plain":         {"red 1/1/2 [unit_tax.Tax: test_rate]", "102 != 120"},
	"unittest-verbose":       {"red 1/1/2 [unit_tax.Tax: test_rate]", "102 != 120"},

	"node20-tap":   {"red broken 2/3/2 " + tapFailures + " [/project/crash.test.js: crash.test.js]", "5 == 15"},
	"node24-tap":   {"red broken 2/3/2 " + tapFailures + " [crash.test.js: crash.test.js]", "5 == 15"},
	"node20-spec":  {"red broken 2/3/2 " + specFailures + " [/project/crash.test.js: crash.test.js]", "5 == 15"},
	"node24-spec":  {"red broken 2/3/2 " + specFailures + " [crash.test.js: crash.test.js]", "5 == 15"},
	"node20-green": {"green 1/0/0", ""},
	"node24-green": {"green 1/0/0", ""},
	"node20-none":  {"empty 0/0/0", ""},
	"node24-none":  {"empty 0/0/0", ""},

	"ava-red":       {"red 2/2/3 [cart › many] [cart › rejects]", "t.is(5, 15)"},
	"ava-green":     {"green 1/0/0", ""},
	"ava-crash":     {"red broken 1/0/0", ""},
	"ava-skipped":   {"empty 0/0/1", ""},
	"jasmine-red":   {"red 1/1/1 [totals many]", "Expected 5 to be 15"},
	"jasmine-green": {"green 1/0/0", ""},
	"jasmine-none":  {"empty 0/0/0", ""},
	"tape-red":      {"red 1/1/0 [should be strictly equal]", ""},
	"tap16-green":   {"green 3/0/0", ""},
	"tap-red":       {"red 1/1/0 [t/tap.js > many > should be equal] [t/tap.js > many] [t/tap.js: tap.js]", ""},

	"jest-red":       {"red broken 1/1/1 [cart.test.js: totals > many] [crash.test.js: crash.test.js]", "Expected value"},
	"jest-verbose":   {"red 1/1/1 [cart.test.js: totals > many]", "Expected value"},
	"jest-green":     {"green 1/0/2", ""},
	"jest-none":      {"empty 0/0/0", ""},
	"vitest-red":     {"red broken 3/1/1 [crash.test.mjs: crash.test.mjs] [cart.test.mjs: totals > many]", "Cannot find module"},
	"vitest-verbose": {"red 3/1/1 [cart.test.mjs: totals > many]", "expected 5 to be 15"},
	"vitest-green":   {"green 3/0/2", ""},
	"vitest-none":    {"empty 0/0/0", ""},
	"mocha-red":      {"red 1/1/1 [totals > many]", "5 == 15"},
	"mocha-green":    {"green 1/0/0", ""},
	"mocha-none":     {"empty 0/0/0", ""},
	"bun-red":        {"red broken 1/2/1 [cart.test.js: totals > many]", "5 == 15"},
	"bun-green":      {"green 1/0/0", ""},
	"pnpm-recursive": {"red 2/1/1 [totals > many]", "5 == 15"},
	"turbo":          {"red 2/1/1 [totals > many]", "5 == 15"},

	"gradle-red":     {"red 2/1/1 [CartTest: total()]", "AssertionFailedError"},
	"gradle-plain":   {"red 2/1/1 [CartTest: total()]", "AssertionFailedError"},
	"gradle-ignored": {"red 2/1/1 [CartTest: total()]", "AssertionFailedError"},
	"gradle-green":   {"green 1/0/0", ""},
	"gradle-none":    {"empty 0/0/0", ""},
	"gradle-build":   {"red broken", ""},
}

func TestRealRunnersAreRead(t *testing.T) {
	for name, c := range captures {
		t.Run(name, func(t *testing.T) {
			s := Read(captured(t, name))
			if got := brief(s); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if s.Line == "" {
				t.Error("no closing line")
			}
			for _, test := range s.Tests {
				if test.Outcome == Failed {
					if !strings.Contains(test.Detail, c.detail) {
						t.Errorf("detail %q lacks %q", test.Detail, c.detail)
					}
					break
				}
			}
		})
	}
}

func TestPassedTestsAreNamedAsFailedOnesAre(t *testing.T) {
	for name, test := range map[string]Test{
		"go-verbose":     {Name: "TestTotal/one_item", File: "shop/cart"},
		"cargo-red":      {Name: "tests::panics", File: "src/lib.rs"},
		"pytest-report":  {Name: "test_rate[c]", File: "test_tax.py"},
		"node20-tap":     {Name: "totals > one", File: "/elsewhere/cart.test.js"},
		"node24-spec":    {Name: "totals > one", File: "cart.test.js"},
		"jest-verbose":   {Name: "totals > one", File: "cart.test.js"},
		"vitest-verbose": {Name: "totals > flaky", File: "cart.test.mjs"},
		"mocha-green":    {Name: "totals > one"},
		"bun-green":      {Name: "totals > one", File: "cart.test.js"},
		"gradle-red":     {Name: "Tax > rate()", File: "CartTest"},
	} {
		s := Read(captured(t, name))
		if found, ok := s.Find(test); !ok || found.Outcome != Passed {
			t.Errorf("%s: %+v did not pass in %+v", name, test, s.Tests)
		}
	}
	if found, ok := Read(captured(t, "go-verbose")).Find(Test{Name: "TestEmpty", File: "shop/tax"}); ok {
		t.Errorf("found another package's %+v", found)
	}
}

func TestWhatAPassingTestPrintsIsNoFailure(t *testing.T) {
	hosts := map[string]struct{ before, after string }{
		"go":     {"=== RUN   TestHost\n", "--- PASS: TestHost (0.00s)\nPASS\nok  \trunner\t0.1s\n"},
		"cargo":  {"running 1 test\ntest runner ... \n", "ok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.10s\n"},
		"pytest": {"===== test session starts =====\ntest_runner.py \n", ".\n===== 1 passed in 0.10s =====\n"},
		"mocha":  {"> runner@1.0.0 test\n> mocha\n\n", "    ✔ runs\n\n  1 passing (5ms)\n"},
		"node":   {"> test\n> node --test\n\n", "✔ runs (3.1ms)\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ duration_ms 9.1\n"},
		"jest":   {"$ jest\n", "PASS ./a.test.js\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\n"},
		"vitest": {" RUN  v4.1.12 /project\n", " Test Files  1 passed (1)\n      Tests  1 passed (1)\n"},
		"bun":    {"bun test v1.5.0 (9749a871a)\n", "(pass) runs [0.09ms]\n 1 pass\n 0 fail\nRan 1 test across 1 file. [19.00ms]\n"},
	}
	for host, around := range hosts {
		for name := range captures {
			if got := brief(Read(around.before + captured(t, name) + around.after)); got != "green 1/0/0" {
				t.Errorf("%s printing %s: %s", host, name, got)
			}
		}
	}
}

func TestRunsThatFollowEachOtherAreAddedUp(t *testing.T) {
	names := []string{"go-verbose", "cargo-red", "pytest-report", "unittest-plain", "node20-tap", "node24-spec", "jest-verbose", "vitest-verbose", "mocha-red", "bun-red", "gradle-red", "node20-none", "mocha-green"}
	for _, first := range names {
		for _, second := range names {
			a, b := Read(captured(t, first)), Read(captured(t, second))
			both := Read(captured(t, first) + captured(t, second))
			if both.Passed != a.Passed+b.Passed || both.Failed != a.Failed+b.Failed || both.Red != (a.Red || b.Red) || both.Empty != (a.Empty && b.Empty) {
				t.Errorf("%s then %s: %s", first, second, brief(both))
			}
		}
	}
}

func TestOutputAsAgentsSeeItIsRead(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"nothing", "", ""},
		{"a log line", "sync: 1 failed, 2 retried\n1 failed\nFAILED to connect\nFAIL\n✖ 3 problems\n", ""},
		{"pytest's last line", "3 failed, 9 passed in 0.04s", "red 9/3/0"},
		{"a long pytest run", "== 9 passed, 2 rerun, 1 warning in 65.10s (0:01:05) ==", "green 9/0/0"},
		{"no tests for pytest", "no tests ran in 0.01s", "empty 0/0/0"},
		{"an interrupted pytest", "== test session starts ==\n!!!! KeyboardInterrupt !!!!\n== 2 passed in 0.50s ==", "2/0/0"},
		{"a conftest that does not load", "ImportError while loading conftest '/project/conftest.py'.", "broken"},
		{"cargo's last line", "test result: ok. 2 passed; 0 failed; 0 ignored", "green 2/0/0"},
		{"node's totals", "# tests 3\n# pass 3\n# fail 0", "green 3/0/0"},
		{"node's totals through grep", "ℹ pass 2\nℹ fail 1\nℹ pass 4\nℹ fail 0", "red 6/1/0"},
		{"tape", "TAP version 13\nok 1 adds\nnot ok 2 rounds\n1..2\n# tests 2\n# pass  1\n# fail  1", "red 1/1/0 [rounds]"},
		{"jest's last line", "Tests:       1 failed, 3 passed, 4 total", "red 3/1/0"},
		{"vitest's last line", "Tests  2 failed | 5 passed (7)", "red 5/2/0"},
		{"vitest's unhandled errors", " Test Files  1 passed (1)\n      Tests  1 passed (1)\n     Errors  1 error", "1/0/0"},
		{"mocha's totals", "12 passing (1s)\n2 failing", "red 12/2/0"},
		{"bun's totals", " 3 pass\n 1 fail", "red 3/1/0"},
		{"gradle's count", "4 tests completed, 1 failed", "red 3/1/0"},
		{"gradle with nothing to do", "> Task :test UP-TO-DATE\nBUILD SUCCESSFUL in 1s", "green"},
		{"gradle failing elsewhere", "> Task :jar FAILED\nBUILD FAILED in 1s", ""},
		{"gradle with one idle project", "> Task :a:test NO-SOURCE\n> Task :b:test\nA > b() PASSED\nBUILD SUCCESSFUL in 1s", "green 1/0/0"},
		{"a retry in gradle", "> Task :test\nA > b() FAILED\nA > b() PASSED\n2 tests completed, 1 failed\nBUILD SUCCESSFUL in 1s", "green 1/0/0"},
		{"a retry in nextest", "  TRY 1 FAIL [ 0.1s] a b\n  TRY 2 PASS [ 0.1s] a b\n  Summary [ 0.2s] 1 test run: 1 passed (1 flaky), 0 skipped", "green 1/0/0"},
		{"go cut short", "ok  \ta\t0.1s\n=== RUN   TestB\n--- FAIL: TestB (0.00s)\n", "[TestB]"},
		{"go with all skipped", "=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \ta\t0.1s", "empty 0/0/1"},
		{"go with no final newline in a test", "=== RUN   TestA\nhello--- PASS: TestA (0.00s)\nPASS\nok  \ta\t0.1s", "green 1/0/0"},
		{"go after a crash in a test of the same name", "=== RUN   TestA\nFAIL\ta\t0.1s\n=== RUN   TestA\nok  \tprinted\t0.1s\n--- PASS: TestA (0.00s)\nok  \tb\t0.1s", "red 1/1/0 [a: TestA]"},
		{"pytest cut short", "== test session starts ==\na.py::test_a FAILED [ 50%]\n", "[a.py: test_a]"},
		{"lerna", "lerna notice cli v8\ncart:   2 passing (1ms)\ntax:   1 passing (1ms)\ncart:   1 failing", "red 3/1/0"},
		{"yarn workspaces", "[cart]:   2 passing (1ms)\n[tax]:   0 passing (1ms)", "green 2/0/0"},
		{"a progress bar", "10%\r90%\r\x1b[2K\x1b]0;title\a\x1b[32m2 passed\x1b[0m in 0.10s\r\n", "green 2/0/0"},
	} {
		if got := brief(Read(c.output)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheLineIsTheFirstRedOne(t *testing.T) {
	s := Read(captured(t, "mocha-green") + captured(t, "jest-verbose") + captured(t, "go-plain"))
	if want := "Tests: 1 failed, 1 skipped, 1 passed, 3 total"; s.Line != want {
		t.Errorf("got %q, want %q", s.Line, want)
	}
}

func TestAnUnindentedMessageDoesNotEndMochasListOfFailures(t *testing.T) {
	s := Read(`
  1 passing (4ms)
  2 failing

  1) cart
       totals:
     Error: expected
a second line
  ----
      at Context.<anonymous> (test/cart.js:3:9)

  2) cart
       rounds:
     Error: no
`)
	if len(s.Tests) != 2 || s.Tests[1].Name != "cart > rounds" || s.Tests[1].Outcome != Failed {
		t.Errorf("got %+v", s.Tests)
	}
}
