package toolchain

import (
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func ciRuns(steps ...string) files {
	return files{".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n      - " + strings.Join(steps, "\n      - ")}
}

// fitted gives the line that answers a message in the sandbox, with what it omits, or else why there is none.
func fitted(t *testing.T, src Source, check Check, message string) (Command, string) {
	t.Helper()
	r := Request{Check: check, Sandboxed: true}
	if claims := patterns.Extract(message); len(claims) > 0 {
		r.Stated = claims[0].Run
	}
	projects := Affected(src, nil, ".")
	p := projects[len(projects)-1] // a package.json beside it only holds scripts
	command, err := p.Command(t.Context(), check, true)
	if command, err = Fit(t.Context(), p, command, err, r); err != nil {
		return command, err.Error()
	}
	return command, strings.Join(append([]string{command.Line}, lists.Map(command.Omits, func(o project.Omission) string { return o.Text.String() })...), "; ")
}

func TestACommandFitsTheWorkflowAndTheClaim(t *testing.T) {
	goCI := func(steps ...string) files { return joined(goModule(""), ciRuns(steps...)) }
	crate := files{"Cargo.toml": "[package]"}
	python := func(settings string) files { return files{"pyproject.toml": settings, "test_a.py": ""} }
	node := func(scripts, dependency string, more ...string) files {
		all := files{"package.json": `{"scripts": {` + scripts + `}, "devDependencies": {"` + dependency + `": "1"}}`}
		for pair := range slices.Chunk(more, 2) {
			all[pair[0]] = pair[1]
		}
		return all
	}
	const solution = `{"files": [], "references": [{"path": "./app"}]}`
	for _, c := range []struct {
		files         files
		check         Check
		message, want string
	}{
		{goCI("run: go test -v --race -tags 'a b' -coverprofile=c -exec evil ./..."), Test, "", "go test -race -tags=a,b -count=1 ./...; left out `go test -v --race -tags 'a b' -coverprofile=c -exec evil ./...`, which .github/workflows/ci.yml also runs"},
		{goCI("run: go test ./...", "run: go test -race ./...", "run: go test -run X -tags x ./... || true"), Test, "", "go test -race -count=1 ./..."},
		{goCI("run: go test -tags ${{ secrets.T }} -short ./..."), Test, "", "go test -short -count=1 ./...; left out"},
		{goCI("{run: go test -race ./..., working-directory: other}"), Test, "", "go test -count=1 ./..."},
		{goCI("run: go test -race ./..."), Test, "`go test ./...` passes.", "go test -count=1 ./...; left out `go test -race ./...`"},
		{goCI("run: [unclosed"), Test, "", "go test -count=1 ./...; .github/workflows/ci.yml cannot be read (line"},
		{goModule(""), Test, "`go test -v -short -tags=e2e,db ./...` passes.", "go test -short -tags=e2e,db -count=1 ./..."},
		{goModule(""), Test, "All tests pass with `-race`.", "go test -race -count=1 ./..."},
		{goModule(""), Test, "`go test -tags '$(rm)' ./...` passes.", "the claim is about a run with '-tags=$(rm)'"},
		{goModule(""), Test, "`go test -exec sudo ./...` passes.", "the claim is about a run with -exec"},
		{goModule(""), Build, "`GOOS=plan9 go build ./...` passes.", "the claim is about a run with GOOS=plan9"},
		{joined(goModule(""), nodePackage("", `"test": "go test ./..."`)), Test, "`go test -race ./...` passes.", "go test -race -count=1 ./..."},
		{joined(goModule(""), files{".golangci.yml": ""}), Lint, "", "golangci-lint run ./..."},
		{joined(goModule(""), files{".golangci.yml": ""}), Lint, "`go vet ./...` is clean.", "go vet ./..."},
		{goCI("{uses: golangci/golangci-lint-action@v8, with: {args: --build-tags e2e}}", "run: eslint ui"), Lint, "", "golangci-lint run ./... --build-tags=e2e; left out `eslint ui`"},
		{goCI("run: test -z \"$(gofmt -s -l .)\""), Format, "", "gofmt -s -l ."},
		{joined(crate, ciRuns("run: cargo clippy --all-targets -- -Dwarnings")), Lint, "", "cargo clippy --all-targets -- -D warnings"},
		{joined(crate, ciRuns("{run: cargo clippy, env: {RUSTFLAGS: -D warnings}}")), Lint, "`cargo clippy` is clean.", "cargo clippy -- -D warnings"},
		{crate, Test, "`cargo test --all-features` passes.", "cargo test --all-features"},
		{crate, Test, "`cargo test --features tls` passes.", "the claim is about a run with --features=tls"},
		{joined(crate, ciRuns("run: cargo test --features tls")), Test, "`cargo test --features tls` passes.", "cargo test --features=tls"},
		{files{"gradlew": ""}, Format, "", "the gradle project in the project's root has no formatter that nuhuh knows; set"},
		{crate, Format, "rustfmt is clean.", "cargo fmt --all --check"},
		{joined(python(""), ciRuns("run: pytest -m slow", `run: uv run pytest --cov=a -m "not slow" -n auto`)), Test, "", "pytest -m 'not slow'"},
		{python("[tool.ruff]"), Format, "", "ruff format --check ."},
		{python("[tool.ruff]\n[tool.black]"), Format, "", "black --check ."},
		{python("[tool.ruff]"), Format, "`black --check .` passes.", "black --check ."},
		{joined(python("[tool.ruff]\nfix = true"), nodePackage("", `"lint": "ruff check src"`)), Lint, "", "ruff check ."},
		{node(`"lint": "a --fix", "lint:check": "a"`, "a"), Lint, "", "npm run lint:check"},
		{node(`"lint": "eslint src --fix"`, "eslint"), Lint, "", "eslint src"},
		{node(`"lint": "eslint src && prettier -c lib"`, "prettier"), Format, "", "prettier -c lib"},
		{node(`"format": "prettier --write 'src/*.ts'"`, "prettier"), Format, "", "prettier --check 'src/*.ts'"},
		{node(`"format": "tidy --write"`, "tidy"), Format, "", "`npm run format` would edit the sources"},
		{node(`"check": "biome check --write"`, "@biomejs/biome", "biome.json", ""), Lint, "", "biome check"},
		{node(``, "@biomejs/biome", "biome.json", ""), Format, "", "biome format ."},
		{node(``, "oxlint"), Lint, "", "oxlint"},
		{node(`"typecheck": "tsc --noEmit"`, "typescript", "tsconfig.json", solution), Typecheck, "", "tsc -b --force"},
		{joined(node(`"test": "jest", "e2e": "playwright test"`, "jest"), ciRuns("run: npm ci && npm run test", "run: npm run e2e")), Test, "", "npm test; left out `npm run e2e`"},
	} {
		// Only a want that tells of more than a line may be the start of what is said.
		if _, got := fitted(t, inMemory(t, c.files), c.check, c.message); got != c.want && (!strings.HasPrefix(got, c.want) || !strings.ContainsAny(c.want, ";`") && !strings.HasPrefix(c.want, "the claim")) {
			t.Errorf("%s %s:\n got %s\nwant %s", c.check, c.message, got, c.want)
		}
	}
}

func TestTheWorkflowsVariablesReachOnlyTheSandbox(t *testing.T) {
	src := inMemory(t, joined(nodePackage("", testScript), ciRuns(
		"{run: npm run deploy, env: {OTHER: a}}", "{run: ZONE=north npm test, env: {PATH: /a, KEY: '${{ secrets.KEY }}', MINE: ci}}")))
	p := Affected(src, nil, ".")[0]
	for sandboxed, want := range map[bool][]string{true: {"ZONE=north"}, false: nil} {
		plain, err := p.Command(t.Context(), Test, sandboxed)
		command, err := Fit(t.Context(), p, plain, err, Request{Check: Test, Sandboxed: sandboxed, Passed: []string{"MINE"}})
		if got := command.Step.Env[len(plain.Step.Env):]; err != nil || !slices.Equal(got, want) || slices.Contains(command.Secrets, "KEY") != sandboxed {
			t.Errorf("sandboxed %t: got %q, %q, %v", sandboxed, got, command.Secrets, err)
		}
	}
}

func TestTheSecretsOfEveryStepThatRunsTheCheckAreKnown(t *testing.T) {
	src := inMemory(t, joined(nodePackage("", testScript), ciRuns("{run: npm publish, env: {OTHER: '${{ secrets.A }}'}}",
		"{run: npx lage lint test, env: {SHOP_KEY: '${{ secrets.B }}'}}", "{run: npx vitest run e2e, env: {BANK_KEY: '${{ secrets.C }}'}}")))
	p := Affected(src, nil, ".")[0]
	plain, err := p.Command(t.Context(), Test, true)
	if command, err := Fit(t.Context(), p, plain, err, Request{Check: Test, Sandboxed: true}); err != nil || !slices.Equal(command.Secrets, []string{"SHOP_KEY", "BANK_KEY"}) {
		t.Errorf("got %q, %v", command.Secrets, err)
	}
}

func TestAnEditedWorkflowCannotLeaveTestsOut(t *testing.T) {
	all := joined(goModule(""), ciRuns("run: go test -short -race ./..."))
	src := inMemory(t, all)
	src.Workflows = func() Workflows {
		return Workflows{Jobs: ReadWorkflows(src.Files, func(name string) string { return all[name] }).Jobs, Edited: true}
	}
	command, line := fitted(t, src, Test, "")
	narrowed, _ := command.Select([]testoutput.Test{{ID: "m TestA"}})
	if line != "go test -race -count=1 ./..." || !slices.Contains(narrowed.Step.Args, "-race") {
		t.Errorf("got %s, narrowed to %q", line, narrowed.Step.Args)
	}
}

func TestTscBuildsReferencesOnTheHostOnlyApartFromTheSources(t *testing.T) {
	for config, runs := range map[string]bool{`{"extends": "../base"}`: true, `{"compilerOptions": {"outDir": "dist"}}`: true, "{\n// \"outDir\": \"dist\"\n}": false} {
		p := Affected(inMemory(t, files{
			"package.json": `{"devDependencies": {"typescript": "5"}}`, "tsconfig.json": `{"files": [], "references": [{"path": "app"}]}`,
			"base.json": `{"compilerOptions": {"noEmit": true}}`, "app/tsconfig.json": config,
		}), nil, ".")[0]
		if _, err := p.Command(t.Context(), Typecheck, false); (err == nil) != runs {
			t.Errorf("%s: got %v", config, err)
		}
	}
}

func TestGolangciLintIsBuiltAtTheVersionThatTheProjectNames(t *testing.T) {
	for want, named := range map[string]files{
		"lint/v2/cmd/golangci-lint@v2.4\n":   ciRuns("{uses: golangci/golangci-lint-action@v8, with: {version: v2.4}}"),
		"lint/cmd/golangci-lint@v1.64.8\n":   {".golangci.yml": "version: '2'", ".tool-versions": "golangci-lint 1.64.8"},
		"lint/v2/cmd/golangci-lint@v2.1.6\n": {".golangci.yml": "version: '2'", "Makefile": "GOLANGCI_LINT_VERSION ?= v2.1.6"},
		"lint/cmd/golangci-lint@v1\n":        {".golangci.yml": "linters: {}"},
	} {
		if command, _ := fitted(t, inMemory(t, joined(goModule(""), named)), Lint, ""); len(command.Supplies) != 1 || !strings.Contains(command.Supplies[0].Steps[0].Args[2], want) {
			t.Errorf("%s: got %v", want, command.Supplies)
		}
	}
}

func TestATargetFindsTheLinterThatWasBuiltForIt(t *testing.T) {
	p := Affected(inMemory(t, joined(goModule(""), files{"Makefile": "lint:\n\tgolangci-lint run\n"})), nil, ".")[0]
	command, _, err := Target(t.Context(), p, Lint, true)
	if err != nil || len(command.Supplies) != 1 || !slices.Contains(command.Step.Path, project.CachePath("tools", "golangci-lint")) {
		t.Errorf("got %d layers, the path %q and %v", len(command.Supplies), command.Step.Path, err)
	}
}
