package toolchain

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/makefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func isNoCommand(err error) bool {
	cause, ok := errors.AsType[*verdict.Cause](err)
	return ok && cause.Code == verdict.NoCommand
}

func TestCommandIsTheProjectsOwn(t *testing.T) {
	members := joined(nodePackage("packages/a/", testScript), nodePackage("packages/b/", placeholderScript), nodePackage("packages/examples/", testScript))
	workspace := joined(members, files{"package.json": `{"workspaces": ["packages/*"]}`})
	python := files{"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "src/a.py": "", "tests/test_a.py": "", "examples/b/setup.py": "", "examples/b/test_b.py": ""}
	for _, c := range []struct {
		name        string
		files       files
		check       Check
		line, tools string
	}{
		{"npm", nodePackage("", testScript), Test, "npm test", "jest"},
		{"pnpm by lockfile", joined(nodePackage("", testScript), files{"pnpm-lock.yaml": ""}), Test, "pnpm test", "jest"},
		{"of two lockfiles, the one that CI installs", joined(nodePackage("", testScript), files{
			"bun.lock": "", "package-lock.json": "", ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: npm ci\n",
		}), Test, "npm test", "jest"},
		{"packageManager over the lockfile", files{"package.json": `{"packageManager": "bun@1.3.0", "scripts": {"test": "bun test"}}`, "yarn.lock": ""}, Test, "bun run test", "bun"},
		{"a manifest with a byte-order mark", files{"package.json": "\ufeff{\"scripts\": {\"lint\": \"eslint .\"}}\r\n"}, Lint, "npm run lint", "eslint"},
		{"nested scripts and hooks", nodePackage("", `"prelint": "tsc", "lint": "run-s lint:* && npm run css", "lint:js": "cross-env A=1 eslint .", "css": "npx stylelint . && npm run lint"`), Lint, "npm run lint", "tsc eslint stylelint"},
		{"another name for the type check", nodePackage("", `"type-check": "vue-tsc"`), Typecheck, "npm run type-check", "vue-tsc"},
		{"tsc with no script", files{"package.json": `{"devDependencies": {"typescript": "5"}}`, "tsconfig.json": "{}"}, Typecheck, "tsc --noEmit", "tsc"},
		{"a script that ends, over one that watches", nodePackage("", `"test": "jest --watch", "test:ci": "jest"`), Test, "npm run test:ci", "jest"},
		{"a script that only watches", nodePackage("", `"test": "A=1 jest --watchAll --coverage"`), Test, "A=1 jest --coverage", "jest"},
		{"an npm workspace's real scripts", workspace, Test, "npm test --workspace=packages/a", "jest"},
		{"a yarn workspace", joined(workspace, files{"yarn.lock": ""}), Test, "(cd packages/a && yarn test)", "jest"},
		{"go", goModule(""), Test, "go test -count=1 ./...", "go test"},
		{"go vet", goModule(""), Lint, "go vet ./...", "go vet"},
		{"a Go workspace", joined(goModule("a/"), goModule("examples/b/"), files{"go.work": "use ./a\nuse ./examples/b\n"}), Typecheck, "go build ./a/...", "go build"},
		{"a script wins over go's own command", joined(goModule(""), nodePackage("", `"test": "go test -tags unit ./..."`)), Test, "go test -tags unit ./...", "go test"},
		{"clippy", files{"Cargo.toml": "[workspace]"}, Lint, "cargo clippy --workspace", "clippy"},
		{"pytest leaves nested projects out", python, Test, "pytest --ignore=examples/b", "pytest"},
		{"ruff", python, Lint, "ruff check .", "ruff"},
		{"mypy", python, Typecheck, "mypy src", "mypy"},
		{"gradle", files{"gradlew": ""}, Typecheck, "./gradlew classes", "gradle"},
		{"make", files{"Makefile": "PY ?= python3\ninclude mk/*.mk\n", "mk/a.mk": "lint: style\n\t@$(PY) -m mypy .\nstyle: ; sh style.sh\n", "style.sh": "uv run ruff check"}, Lint, "make lint", "ruff mypy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, p := range Affected(inMemory(t, c.files), nil, ".") {
				if command, err := p.Command(t.Context(), c.check, true); err == nil {
					got = append(got, command.Line, strings.Join(command.Tools, " "))
				} else if !isNoCommand(err) {
					t.Fatal(err)
				}
			}
			if want := []string{c.line, c.tools}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCommandSaysWhyThereIsNone(t *testing.T) {
	for _, c := range []struct {
		files  files
		absent bool
		says   string
	}{
		{nodePackage("", placeholderScript), true, "package.json has no test script"},
		{files{"go.mod": "module m"}, true, "has no tests"},
		{files{"Makefile": "build:\ntest := 1\n"}, true, "no test target"},
		{nodePackage("", `"test": "nodemon -x mocha"`), false, "watch mode"},
		{files{"package.json": `{"scripts": }`}, false, "package.json cannot be read"},
		{files{"go.mod": "module m\nrequire (\n"}, false, "go.mod cannot be read"},
		{files{"Cargo.toml": "\n[package"}, false, "Cargo.toml cannot be read (line 2"},
		{files{"pyproject.toml": "=", "test_a.py": ""}, false, "pyproject.toml cannot be read"},
	} {
		_, err := Affected(inMemory(t, c.files), nil, ".")[0].Command(t.Context(), Test, true)
		if err == nil || isNoCommand(err) != c.absent || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %q", err, c.says)
		}
	}
}

func TestAConfiguredLineIsSeenThroughWrappers(t *testing.T) {
	for line, want := range map[string]string{
		`CI=1 npx --yes eslint@9 . | tee out`:            "eslint",
		`poetry run python -m pytest -q; go vet ./...`:   "pytest,go vet",
		`bash -c 'cargo +nightly clippy && ./gradlew a'`: "clippy,gradle",
		`pnpm exec tsc -b && npm test && make lint`:      "tsc",
		`echo "unclosed`: "",
	} {
		if got := strings.Join(Nearest(inMemory(t, nil), ".").Configured(Test, line, ".", true).Tools, ","); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWindowsHasItsOwnWrapperAndEnvironmentLayout(t *testing.T) {
	defer func(actual string) { project.HostOS = actual }(project.HostOS)
	project.HostOS = "windows"
	p := projecttest.New(t, files{"gradlew": "", "gradlew.bat": "", "test_a.py": "", ".gitignore": ".venv", ".venv/pyvenv.cfg": ""})
	for toolchain, want := range map[string]string{"gradle": "gradlew.bat", "pytest": ".venv/Scripts/python.exe"} {
		found, _ := At(sourceOf(t, p), toolchain, ".")
		command, err := found.Command(t.Context(), Test, false)
		if err != nil {
			t.Fatal(err)
		}
		if command.Cleanup != nil {
			command.Cleanup()
		}
		if got := command.Step.Args[0]; got != filepath.Join(p.Dir, want) {
			t.Errorf("%s starts %s", toolchain, got)
		}
	}
}

func TestGoBuildLeavesNoBinary(t *testing.T) {
	p := projecttest.New(t, files{"go.mod": "module hello\n", "main.go": "package main\n\nfunc main() {}\n"})
	onHost(t, p, Build).wantGreen(t)
	if litter := p.Git("status", "--porcelain"); litter != "" {
		t.Errorf("the build left %s", litter)
	}
}

func TestAScriptGetsNoCachedGoResult(t *testing.T) {
	enginetest.Need(t, "make")
	p := projecttest.Stage(t, "go")
	p.Write("Makefile", "test:\n\tgo test ./...\n")
	p.Run("make", "test")
	src := sourceOf(t, p)
	found := makefile.Kind().Find(project.NewCheckout(src, toolchains()), ".")[0]
	performOn(t, sandbox.Host(), src, found, Test, nil).wantGreen(t, "ok")
	if again := performOn(t, sandbox.Host(), src, found, Test, nil); strings.Contains(again.output, "(cached)") {
		t.Error(again.output)
	}
}

func TestMakeRunsATargetThatAFolderIsNamedAfter(t *testing.T) {
	enginetest.Need(t, "make")
	p := projecttest.New(t, files{"Makefile": "test:\n\tsh test/run.sh\n", "test/run.sh": "echo red; exit 1\n"})
	onHost(t, p, Test).wantFault(t, "red")
}

func TestPytestRunsEverythingDespiteLastFailed(t *testing.T) {
	enginetest.Need(t, "pytest")
	p := projecttest.New(t, files{
		"pytest.ini": "[pytest]\naddopts = --last-failed\n", ".pytest_cache/v/cache/lastfailed": `{"test_a.py::test_green": true}`,
		"test_a.py": "def test_green(): pass\ndef test_red(): assert False\n",
	})
	onHost(t, p, Test).wantFault(t, "FAILED test_a.py::test_red")
}

func TestAGoTestCannotPassForAnotherByWhatItPrints(t *testing.T) {
	p := projecttest.New(t, files{
		"go.mod":    "module m\n",
		"m_test.go": "package m\nimport \"testing\"\nfunc TestReal(*testing.T) { println(\"=== RUN   TestMadeUp\\n--- PASS: TestMadeUp (0.00s)\") }\n",
	})
	result := onHost(t, p, Test)
	result.wantGreen(t, "\n--- PASS: TestReal (")
	if result.summary.Passed != 1 {
		t.Errorf("got %+v", result.summary)
	}
	p.Write("broken/b_test.go", "package b\nvar _ = absent\n")
	result = onHost(t, p, Test)
	if line := ErrorLine([]byte(result.output)); result.green || !result.summary.Broken || strings.Contains(line, `"Action"`) {
		t.Errorf("got %+v, %q", result.summary, line)
	}
	result.wantFault(t, "\nbroken/b_test.go:2:9: undefined: absent\n")
}
