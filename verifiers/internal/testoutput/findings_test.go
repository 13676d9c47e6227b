package testoutput

import (
	"strings"
	"testing"
)

func TestFindingsNameFilesAndCountWarnings(t *testing.T) {
	for _, c := range []struct {
		output, files string
		warnings      int
	}{
		{"a.go\r\nsub\\b.go\n", "a.go sub/b.go", 0},
		{"gofmt -l a.go\n> prettier --check b.js\n$ black c.py\nChecking formatting...\n", "", 0},
		{"diff a.go.orig a.go\n--- a.go.orig\n+++ a.go\n+x.y\n", "a.go", 0},
		{"Diff in /w/src/a.rs:1:\n mod b;\n-self.c\n", "/w/src/a.rs", 0},
		{"[\x1b[33mwarn\x1b[39m] src/a b.ts\n[warn] Code style issues found in the above file. Run Prettier with --write to fix.\n", "src/a b.ts", 0},
		{"packages/a format:check: [warn] src/i.ts\n", "packages/a/src/i.ts", 0},
		{"Would reformat: a.py\nwould reformat /w/b.py\n1 file would be reformatted.\n", "a.py /w/b.py", 0},
		{"src/a.ts format ━━━\nsrc/b.ts:1:7 lint/style/useConst ━━\nFound 2 warnings.\n", "src/a.ts src/b.ts", 2},
		{"warning: unused\n --> src/a.rs:1:5\nwarning: `a` (lib) generated 2 warnings\nwarning: `a` (lib test) generated 3 warnings (2 duplicates)\n", "src/a.rs", 3},
		{"/w/a.js\n  1:1  warning  no-console\n\n✖ 1 problem (0 errors, 1 warning)\n", "/w/a.js", 1},
		{"Found 0 warnings and 0 errors.\nnpm warn config\n", "", 0},
	} {
		if files, warnings := strings.Join(FilesFaulted(c.output), " "), Warnings(c.output); files != c.files || warnings != c.warnings {
			t.Errorf("%q: got %q and %d warnings", c.output, files, warnings)
		}
	}
}
