package toolchain

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func TestARepairBecomesItsCheck(t *testing.T) {
	c := project.NewCheckout(inMemory(t, files{
		"package.json":   `{"workspaces": ["a"], "scripts": {"js": "eslint . --fix", "css": "stylelint '**/*.css'", "own": "node mend.js --fix"}}`,
		"a/package.json": `{"scripts": {"fmt": "prettier -w src"}}`,
		"Makefile":       "fmt:\n\tuv run ruff format\n\tuv run ruff check --fix\n",
	}), toolchains())
	for _, each := range []struct {
		check      Check
		line, want string
	}{
		{Lint, `eslint "{src,test}/**/*.ts" --fix --fix-type layout $EXTRA`, `eslint "{src,test}/**/*.ts" $EXTRA`},
		{Lint, "node lint.js --fix", "node lint.js"},
		{Lint, "npx biome check --write --unsafe .", "npx biome check ."},
		{Lint, "cargo +nightly clippy --fix --allow-dirty -- -D warnings", "cargo +nightly clippy -- -D warnings"},
		{Lint, "golangci-lint run --fix=true", "golangci-lint run"},
		{Lint, "npm run css -- --fix", "npm run css --"},
		{Lint, "run-s js css", "eslint . && stylelint '**/*.css'"},
		{Lint, "make fmt", "ruff format --check && ruff check"},
		{Lint, "npm run own", ""},
		{Lint, "pre-commit run -a", ""},
		{Lint, "echo try --fix; eslint .", "echo try --fix; eslint ."},
		{Format, "prettier --write .", "prettier --check ."},
		{Format, "gofmt -s -w . && python -m black src", "gofmt -l -s . && python -m black --check src"},
		{Format, "cargo fmt --all", "cargo fmt --check --all"},
		{Format, "cargo fmt -- --check", "cargo fmt -- --check"},
		{Format, "npm run fmt --workspaces", "(cd a && prettier --check src)"},
		{Format, "go fmt ./...", ""},
		{Format, "tidy --write", ""},
		{Build, "gen && prettier --write gen && tsc -w=false", "gen && cd . && tsc -w=false"},
		{Test, "npm run js && jest -u", "cd . && jest"},
	} {
		if got, ok := c.WithoutRepairs(each.check, ".", each.line); ok != (each.want != "") || ok && got != each.want {
			t.Errorf("%s: got %q, %t; want %q", each.line, got, ok, each.want)
		}
	}
}
