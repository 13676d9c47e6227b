package testoutput

import (
	"slices"
	"testing"
)

func idsOf(s Summary) map[string]string {
	ids := map[string]string{}
	for _, test := range s.Tests {
		ids[test.Name] = test.ID
	}
	return ids
}

func TestAnIDIsWhatTheRunnerSelectsBy(t *testing.T) {
	for _, c := range []struct{ capture, name, id string }{
		{"go-plain", "TestTotal/many", "shop/cart TestTotal/many"},
		{"go-json", "TestTotal/one_item", "shop/cart TestTotal/one_item"},
		{"cargo-red", "tests::panics", "tests::panics"},
		{"nextest-red", "crossover", "crossover"},
		{"pytest-quiet", "test_rate[a - b]", "test_tax.py::test_rate[a - b]"},
		{"pytest-verbose", "TestDB::test_query", "test_tax.py::TestDB::test_query"},
		{"pytest-collect", "test_bad.py", ""},
		{"unittest-plain", "test_rate", "unit_tax.Tax.test_rate"},
		{"gradle-red", "total()", "CartTest.total"},
		{"gradle-red", "Tax > rate()", "CartTest$Tax.rate"},
		{"jest-red", "totals > many", "totals many"},
		{"jest-red", "crash.test.js", ""},
		{"jest-verbose", "totals > one", "totals one"},
		{"vitest-red", "totals > many", "totals many"},
		{"vitest-red", "crash.test.mjs", ""},
		{"mocha-red", "totals > many", "totals many"},
		{"bun-red", "totals > many", "totals many"},
		{"jasmine-red", "totals many", "totals many"},
		{"node20-tap", "parent > child", "parent child"},
		{"node20-tap", "crash.test.js", ""},
		{"node24-spec", "totals > one", "totals one"},
		{"ava-red", "cart › many", ""},
		{"tape-red", "should be strictly equal", ""},
		{"tap-red", "t/tap.js > many > should be equal", ""},
	} {
		if id, named := idsOf(Read(captured(t, c.capture)))[c.name]; !named || id != c.id {
			t.Errorf("%s: %q has the ID %q (named: %v), want %q", c.capture, c.name, id, named, c.id)
		}
	}
}

func TestIDsOfAwkwardNames(t *testing.T) {
	gradle := func(event string) string { return "> Task :test\n" + event + " FAILED\nBUILD FAILED in 1s" }
	for output, want := range map[string]string{
		"FAIL a.test.js\n  ● sort › 2 > 1\nTests: 1 failed, 1 total":                     "sort 2 > 1",
		"▶ sort\n  ✔ 2 > 1 (0.5ms)\n✔ sort (1.1ms)\nℹ pass 1\nℹ duration_ms 9":           "sort 2 > 1",
		"  0 passing (1ms)\n  1 failing\n  1) db\n       \"before all\" hook for \"a\":": "",
		"=== RUN   TestB\n--- FAIL: TestB (0.00s)\n":                                     "",
		"running 1 test\ntest src/lib.rs - add (line 3) ... FAILED\n":                    "",
		"ERROR: setUpClass (tax.Rates)\nRan 0 tests in 0.1s\nFAILED (errors=1)":          "",
		gradle("CartTest > total(int) > [1] 5"):                                          "CartTest.total",
		gradle("CartTest > adds two items()"):                                            "CartTest.adds two items",
		gradle("shop.CartTest > total[0]"):                                               "shop.CartTest.total",
		gradle("CartTest > adds two items"):                                              "",
		gradle("The cart > total()"):                                                     "",
	} {
		if tests := Read(output).Tests; !slices.EqualFunc(tests, []string{want}, func(t Test, id string) bool { return t.ID == id }) {
			t.Errorf("%q: got %+v, want the ID %q", output, tests, want)
		}
	}
}
