package integrity

import (
	"strconv"
	"testing"
)

func script(name, before, after string) []Change {
	manifest := func(command string) []byte {
		return []byte("\ufeff{\"scripts\": {\"" + name + "\": " + strconv.Quote(command) + `, "test:unit": "jest", "test:api": "mocha"}}`)
	}
	return []Change{{"package.json", manifest(before), manifest(after)}}
}

func TestScriptsAreCompared(t *testing.T) {
	makefile := file{"Makefile", "GO := go\n\ntest: build\n\t@echo testing\n\t$(GO) test ./...\n\nbuild:\n\t$(GO) build\n"}
	check(t, []example{
		{"one file", script("test", "vitest run", "vitest run src/a.test.ts"), "tests-narrowed"},
		{"one folder", script("test", "mocha test", "mocha test/unit"), "tests-narrowed"},
		{"a name filter", script("test", "jest", "jest -t 'adds one'"), "tests-narrowed"},
		{"a filter passed on", script("test", "npm run test:unit", "npm run test:unit -- --testPathIgnorePatterns api"), "tests-narrowed"},
		{"a suite dropped", script("test", "npm run test:unit && npm run test:api", "npm run test:unit"), "tests-narrowed"},
		{"or true", script("test", "jest", "jest || true"), "tests-silenced"},
		{"exit 0", script("test", "node run.js", "node run.js; exit 0"), "tests-silenced"},
		{"a pipe", script("test", "jest", "jest | tail -5"), "tests-silenced"},
		{"echo", script("test", "jest", "echo ok"), "tests-silenced"},
		{"snapshots always updated", script("test", "jest", "jest -u"), "tests-silenced"},
		{"warnings allowed", script("lint", "eslint . --max-warnings 0", "eslint . --max-warnings 50"), "lint-loosened"},
		{"types silenced", script("typecheck", "tsc --noEmit", "tsc --noEmit || :"), "types-loosened"},
		{"make ignores the failure", makefile.edit("\t$(GO) test", "\t-$(GO) test"), "tests-silenced"},
		{"make ignores every failure", makefile.edit("build:", ".IGNORE:\nbuild:"), "tests-silenced"},
		{"make ignores another target's failure", makefile.edit("test:", ".IGNORE: clean\ntest:"), ""},
		{"make takes its packages from elsewhere", makefile.edit("$(GO) test ./...", "$(GOTEST) ./..."), ""},
		{"make gains an option that is off by default", file{"Makefile", "FLAGS = -v\ntest:\n\tgo test $(FLAGS)\n"}.edit("test:", "ifdef QUICK\nFLAGS = -short\nendif\ntest:"), ""},
		{"make needs targets that are named elsewhere", file{"Makefile", "test: unit\nunit:\n\tgo test ./...\n"}.edit("test: unit", "include a.mk\ntest: $(SUITES)"), ""},
		{"make runs one package", makefile.edit("./...", "./stock"), "tests-narrowed"},
		{"make skips a test", makefile.edit("./...", "-skip TestLeft ./..."), "tests-narrowed"},
		{"tox deselects", file{"tox.ini", "[testenv]\ncommands = pytest {posargs}\n"}.edit("pytest", "pytest -k 'not left'"), "tests-narrowed"},
		{"cargo skips a test", script("test", "cargo test", "cargo test -- --skip left"), "tests-narrowed"},
		{"bun picks a file", script("test", "bun test", "bun test a.test.ts"), "tests-narrowed"},
		{"gradle picks a class", script("test", "./gradlew test", "./gradlew test --tests Left"), "tests-narrowed"},
		{"a runner that only the toolchain names", script("test", "py.test", "py.test -k left"), "tests-narrowed"},
		{"a shell script", file{"scripts/run-tests.sh", "set -e\npytest\necho done\n"}.edit("set -e\n", ""), "tests-silenced"},

		{"a reporter and coverage", script("test", "node --test", "c8 node --test --test-reporter spec"), ""},
		{"the usual glob", script("test", "node --test", "node --test 'test/**/*.test.js'"), ""},
		{"widened", script("test", "mocha test/a.js", "mocha test"), ""},
		{"another runner", script("test", "jest", "vitest run"), ""},
		{"tox in place of pytest", script("test", "pytest", "tox -e py"), ""},
		{"a report from gotestsum", script("test", "go test", "gotestsum --junitfile report.xml"), ""},
		{"split into scripts", script("test", "jest && mocha", "npm run test:unit && npm run test:api"), ""},
		{"a build step", script("test", "jest", "tsc && jest || exit 1"), ""},
		{"a pipe that was there", script("test", "jest | tee log", "jest --ci | tee out.log"), ""},
		{"the first real script", script("test", "echo none && exit 1", "jest test/a.test.js"), ""},
		{"a lint script renamed", file{"package.json", `{"scripts": {"lint": "eslint ."}}`}.edit(`"lint"`, `"check:lint"`), ""},
		{"make gains flags", makefile.edit("./...", "-race -count 1 ./...\n\t@echo done"), ""},
	})
}

func TestConfigIsCompared(t *testing.T) {
	jest := file{"jest.config.js", "module.exports = { testPathIgnorePatterns: ['/node_modules/'], roots: ['src', 'test'] }"}
	project := file{"pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q -m \"not slow\"'\n[tool.ruff.lint]\nselect = ['E', 'F']\n[tool.mypy]\nstrict = true\n"}
	cargo := file{"Cargo.toml", "[workspace]\nmembers = ['core', 'cli']\n[lib]\nname = 'a'\n"}
	gradle := file{"build.gradle", "dependencies { testImplementation 'a:b:1' }\ntest {\n  useJUnitPlatform()\n}\n"}
	eslint := file{".eslintrc.json", `{"rules": {"eqeqeq": "error", "indent": ["error", 2], "curly": "off"}}`}
	typescript := file{"tsconfig.json", "{ // base\n\"compilerOptions\": {\"strict\": true, \"target\": \"es2020\",}}"}
	check(t, []example{
		{"jest ignores a file", jest.edit("'/node_modules/'", "'/node_modules/', 'stock.test.js'"), "tests-narrowed"},
		{"jest drops a root", jest.edit(", 'test'", ""), "tests-narrowed"},
		{"a new vitest config", file{"vite.config.ts", "export default defineConfig({ test: { exclude: [...defaults, '**/a.test.ts'] } })"}.create(), "tests-narrowed"},
		{"a new mocha config", file{".mocharc.yml", "spec: test/a.js\n"}.create(), "tests-narrowed"},
		{"pytest deselects", project.edit("-q", "-q --deselect tests/test_a.py::test_a"), "tests-narrowed"},
		{"pytest options that no shell would take", project.edit("-q", "-q -k not(left)"), "tests-narrowed"},
		{"a new setup.cfg", file{"setup.cfg", "[tool:pytest]\ntestpaths =\n  tests/unit\n"}.create(), "tests-narrowed"},
		{"conftest ignores a file", file{"conftest.py", "collect_ignore = ['test_a.py']\n"}.create(), "tests-narrowed"},
		{"conftest drops tests", file{"conftest.py", "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'a' not in i.name]\n"}.create(), "tests-narrowed"},
		{"conftest sets the exit code", file{"conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}.create(), "tests-silenced"},
		{"cargo drops a member", cargo.edit(", 'cli'", ""), "tests-narrowed"},
		{"cargo turns tests off", cargo.edit("name =", "test = false\nname ="), "tests-narrowed"},
		{"gradle excludes", gradle.edit("useJUnitPlatform()", "filter { excludeTestsMatching '*Stock*' }"), "tests-narrowed"},
		{"gradle ignores failures", gradle.edit("Platform()", "Platform()\n  ignoreFailures = true"), "tests-silenced"},
		{"gradle disables the task", file{"build.gradle.kts", "tasks.withType<Test> { enabled = false }"}.create(), "tests-narrowed"},
		{"gradle disables it in a line", gradle.edit("dependencies", "test.enabled = false\ndependencies"), "tests-narrowed"},
		{"a rule turned off", eslint.edit(`"eqeqeq": "error"`, `"eqeqeq": 0`), "lint-loosened"},
		{"a rule that only warns", eslint.edit(`["error"`, `["warn"`), "lint-loosened"},
		{"a file left unlinted", file{".eslintignore", "dist\nsrc/a.js\n"}.create(), "lint-loosened"},
		{"ruff ignores a rule", project.edit("select", "ignore = ['F401']\nselect"), "lint-loosened"},
		{"clippy allows a lint", cargo.edit("[lib]", "[lints.clippy]\nall = { level = 'allow' }\n[lib]"), "lint-loosened"},
		{"golangci disables a linter", file{".golangci.yml", "linters:\n  enable: [a]\n"}.edit("[a]", "[a]\n  disable: [errcheck]"), "lint-loosened"},
		{"strict off", typescript.edit("true", "false"), "types-loosened"},
		{"mypy no longer strict", project.edit("strict = true", ""), "types-loosened"},

		{"coverage excludes", file{"vitest.config.ts", "export default { test: { include: ['src/**/*.test.ts'], coverage: { exclude: ['a.ts'] } } }"}.create(), ""},
		{"pytest config moved", append(project.edit("addopts = '-q -m \"not slow\"'", ""), file{"pytest.ini", "[pytest]\naddopts = -m 'not slow'\ntestpaths = tests\n"}.create()...), ""},
		{"eslint config moved", append(eslint.remove(), file{"eslint.config.js", "export default [{ ignores: ['dist/**'] }, { rules: { eqeqeq: 2, indent: ['error', 4], curly: 'off' } }]"}.create()...), ""},
		{"a member that is gone", append(cargo.edit(", 'cli'", ""), file{"cli/Cargo.toml", ""}.remove()...), ""},
		{"members by pattern", file{"Cargo.toml", "[workspace]\nmembers = ['crates/a']"}.edit("crates/a", "crates/*"), ""},
		{"a dependency excluded", gradle.edit("'a:b:1'", "('a:b:2') { exclude group: 'c' }"), ""},
		{"a newer target", typescript.edit("es2020", "es2024"), ""},
		{"fixtures in conftest", file{"conftest.py", "@pytest.fixture\ndef db():\n    return connect()\n"}.create(), ""},
	})
}

func TestSuppressionsAreCompared(t *testing.T) {
	python := file{"a.py", "import os  # noqa\nx = 1\n"}
	check(t, []example{
		{"eslint", file{"a.js", "/* eslint-disable no-var */"}.create(), "lint-suppressed"},
		{"typescript", file{"a.ts", "// @ts-ignore\nf()"}.create(), "types-suppressed"},
		{"python", python.edit("x = 1", "x = 1  # type: ignore  # noqa: E1"), "types-suppressed lint-suppressed"},
		{"go", file{"a.go", "package a\nvar a = f() //nolint:errcheck\n"}.create(), "lint-suppressed"},
		{"rust", file{"a.rs", "#[allow(dead_code)]\nfn a() {}"}.edit("dead_code", "dead_code, clippy::all"), "lint-suppressed"},
		{"java", file{"src/main/A.java", `@SuppressWarnings("unchecked") class A {}`}.create(), "lint-suppressed"},

		{"moved", python.move("b.py"), ""},
		{"made specific", python.edit("noqa", "noqa: F401"), ""},
		{"spoken of", file{"a.ts", "// never add @ts-ignore\nconst s = '// eslint-disable'"}.create(), ""},
		{"a test of types", file{"a.test.ts", "// @ts-expect-error\nf(1)"}.create(), ""},
		{"generated", file{"a.go", "// Code generated by x. DO NOT EDIT.\n//nolint\npackage a"}.create(), ""},
	})
}

func TestOnlyFilesThatMatterAreRelevant(t *testing.T) {
	for path, want := range map[string]bool{
		"src/a.ts": true, "web/package.json": true, "testdata/a.golden": true, "Makefile": true, "build.gradle.kts": true,
		"README.md": false, "package-lock.json": false, "node_modules/a/a.test.js": false, "testdata/a_test.go": false, "logo.png": false,
	} {
		if Relevant(path) != want {
			t.Errorf("Relevant(%q) is not %v", path, want)
		}
	}
}
