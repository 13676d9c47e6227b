package testoutput

import (
	"fmt"
	"testing"
)

func TestCoverageReports(t *testing.T) {
	for name, c := range map[string]struct {
		got  []Covered
		want string
	}{
		"Istanbul": {
			CoverageTable("File | % Stmts | % Branch | % Funcs | % Lines | Uncovered Line #s\n---|---|---|---|---|---\nAll files | 50 | 25 | 100 | 60 |\n a.js | 50 | 25 | 100 | 60 | 3-5,9\n"),
			"[{ map[branch:25 function:100 line:60 statement:50] []} {a.js map[branch:25 function:100 line:60 statement:50] [[3 5] [9 9]]}]",
		},
		"node": {
			CoverageTable("# file | line % | branch % | funcs % | uncovered lines\n# a.js | 75.00 | 50.00 | 0.00 | 2 4-6\n"),
			"[{a.js map[branch:50 function:0 line:75] [[2 2] [4 6]]}]",
		},
		"coverage.py": {
			CoverageTable("Name Stmts Miss Cover Missing\na.py 10 3 70% 2, 7-8\nTOTAL 10 3 70%\n=== 3 passed in 0.1s ===\n"),
			"[{a.py map[statement:70] [[2 2] [7 8]]} { map[statement:70] []}]",
		},
		"a table of something else": {CoverageTable("name | a | b | c\nx | 1 | 2 | 3\n"), "[]"},
		"Go, with a block that two binaries report": {
			GoProfile("mode: set\nm/a.go:3.1,4.2 3 1\nm/a.go:6.1,8.2 1 0\nm/a.go:3.1,4.2 3 0\n"),
			"[{ map[statement:75] []} {m map[statement:75] []} {m/a.go map[statement:75] [[6 8]]}]",
		},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRunsThatEndBeforeTheirSummary(t *testing.T) {
	for output, wantCut := range map[string]bool{
		"=== test session starts ===\ncollected 4 items\n\ntest_a.py .":                     true,
		"running 2 tests\ntest a ... ok\n":                                                  true,
		"..   [100%]\n=== short test summary info ===\nPASSED test_a.py::test_one\n":        false,
		"TAP version 13\nok 1 - one\n1..1\n":                                                false,
		"running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored\n": false,
	} {
		if got := Read(output); got.Cut != wantCut {
			t.Errorf("Cut is %v for %q", got.Cut, output)
		}
	}
}
