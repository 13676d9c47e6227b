package toolchain

import (
	"strings"
	"testing"
)

func TestStartsTestsReadsTheLineAsAShellWould(t *testing.T) {
	for line, want := range map[string]bool{
		"npm test":                               true,
		"npm t":                                  true,
		"cd web && pnpm --filter app run test:u": true,
		"CI=1 timeout 60 npx vitest run | tail":  true,
		"bash -lc 'go test ./...'":               true,
		"docker exec app sh -c 'cargo test'":     true,
		".venv/bin/python -m pytest -q":          true,
		"uv run --with pytest-cov pytest":        true,
		"python3.12 -m unittest":                 true,
		"./gradlew :app:test":                    true,
		"mvn -q test":                            true,
		"cargo +nightly nextest run":             true,
		"make test-unit 2>&1":                    true,
		"node --test test/a.js":                  true,
		"for i in 1 2; do go test ./...; done":   true,
		"node test/a.js":                         false,
		"cat test.log":                           false,
		"grep -c pytest log":                     false,
		"echo 'then; pytest'":                    false,
		"cat >run <<EOF\npytest\nEOF":            false,
		"npm install --save-dev jest":            false,
		"npm i -D jest":                          false,
		"npm view react latest":                  false,
		"cargo test --no-run":                    false,
		"pytest --version":                       false,
		"git commit -m 'make the test pass'":     false,
		"":                                       false,
	} {
		if got := StartsTests(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestEachToolchainsFactsCount(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"installed":  {IsInstalled, "a/node_modules .venv .gradle .git", "vendor src node_modules/a"},
		"output":     {IsOutput, "target web/dist", "build src"},
		"lendable":   {IsLendable, "web/node_modules venv", ".gradle"},
		"byproduct":  {IsByproduct, "a.pyc a/target coverage .coverage a.log package-lock.json", "dist .env data.json"},
		"lockfile":   {IsLockfile, "a/go.sum Cargo.lock pnpm-lock.yaml", "go.mod lock.go"},
		"test file":  {IsTestFile, "a.test.ts a_test.go t/test_a.py ATest.java", "test_data/a.py a.rs"},
		"has tests":  {MayHoldTests, "src/lib.rs Spec/a.js", "src/a.go"},
		"source":     {IsSource, "a.go a.kt a.py a.rs schema.prisma", "a.md go.mod"},
		"diagnostic": {IsDiagnosticVariable, "RUST_LOG GOTRACEBACK NO_COLOR", "RUSTFLAGS"},
		"setting":    {IsToolVariable, "RUSTFLAGS JAVA_HOME PIP_CERT NPM_TOKEN", "DATABASE_URL NODE_ENV"},
		"cargo's":    {func(kind string) bool { return Includes("cargo", kind) }, "integration", "e2e"},
		"node's":     {func(kind string) bool { return Includes("node", kind) }, "", "integration"},
	} {
		for want, list := range map[bool]string{true: c.yes, false: c.no} {
			for word := range strings.FieldsSeq(list) {
				if c.is(word) != want {
					t.Errorf("%s: %s should give %v", name, word, want)
				}
			}
		}
	}
}
