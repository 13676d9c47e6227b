package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// effect is how a setting weakens a check.
type effect int

const (
	harmless  effect = iota
	excludes         // by each value added
	includes         // by each value dropped, or by a narrow first one
	requires         // by each value dropped
	loosens          // by being true
	tightens         // by being false, or by going away
	enables          // by being false
	ranks            // by a rule's level going down
	arguments        // as a command line does
)

// rule says what some settings mean. The first of a tool's rules that applies to a setting counts.
type rule struct {
	// tool groups settings that mean the same in different files.
	tool   string
	kind   kind
	effect effect
	// where is nil for settings in any section. keys are separated by spaces, and "" is any key.
	where func(setting) bool
	keys  string
}

// ruleFor returns what a setting in a file means. Most are harmless.
func ruleFor(file string, s setting) rule {
	return lists.Find(rulesFor(file, s), func(r rule) bool {
		return (r.where == nil || r.where(s)) && (r.keys == "" || strings.Contains(" "+r.keys+" ", " "+s.key+" "))
	})
}

func isConfig(file string) bool { return rulesFor(file, setting{}) != nil }

// rulesFor returns the rules of the tool that a setting belongs to, or nil for a file that no tool reads.
func rulesFor(file string, s setting) []rule {
	name := path.Base(file)
	top, _, _ := strings.Cut(joinKeys(s.section, s.key), ".")
	inPackage := func(keys ...string) bool { return name == "package.json" && oneOf(top, keys...) }
	forPython := oneOf(name, "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", "mypy.ini", ".mypy.ini", ".flake8", ".pylintrc")
	switch {
	case words.HasPrefix(name, "jest.config.", "vitest.config.", "vitest.workspace.", ".mocharc", "ava.config.", "bunfig.toml"),
		words.HasPrefix(name, "vite.config.") && s.under("test"), inPackage("jest", "mocha", "ava"):
		return javaScriptTestRules
	case words.HasPrefix(name, "eslint.config.", ".eslintrc", "biome.json", ".oxlintrc"), name == ".eslintignore", inPackage("eslintConfig", "eslintIgnore"):
		return eslintRules
	case inPackage("workspaces"):
		return []rule{{"workspaces", testsNarrowed, requires, nil, ""}}
	case oneOf(name, "tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json"):
		return typeScriptRules
	case name == "conftest.py", forPython && s.under("pytest", "tool:pytest"):
		return pytestRules
	case oneOf(name, "ruff.toml", ".ruff.toml"), forPython && s.under("ruff", "flake8", "pylint", "MESSAGES CONTROL") && !s.under("format"):
		return pythonLintRules
	case name == "pyrightconfig.json", forPython && (s.under("mypy", "pyright") || words.HasPrefix(s.section, "mypy-")):
		return pythonTypesRules
	case name == "Cargo.toml":
		return cargoRules
	case words.HasPrefix(name, ".golangci."):
		return golangciRules
	case words.HasSuffix(name, ".gradle", ".gradle.kts"):
		return gradleRules
	case name == "package.json", words.HasPrefix(name, "vite.config."), forPython:
		return []rule{} // the file's other sections
	}
	return nil
}

// under reports whether one of the keys encloses the setting, at any depth.
func (s setting) under(keys ...string) bool {
	return slices.ContainsFunc(strings.Split(s.section, "."), func(key string) bool { return oneOf(key, keys...) })
}

func under(keys ...string) func(setting) bool {
	return func(s setting) bool { return s.under(keys...) }
}

func inSection(sections ...string) func(setting) bool {
	return func(s setting) bool { return oneOf(s.section, sections...) }
}

var javaScriptTestRules = []rule{
	{effect: harmless, where: under("coverage", "deps", "optimizeDeps", "typecheck", "benchmark", "transform", "globals", "build", "plugins", "install")},
	{"javascript", resultIgnored, loosens, nil, "passWithNoTests dangerouslyIgnoreUnhandledErrors update dry-run dryRun"},
	{"javascript", testsNarrowed, excludes, nil, "testPathIgnorePatterns modulePathIgnorePatterns exclude ignore testNamePattern grep fgrep pathIgnorePatterns"},
	{"javascript", testsNarrowed, includes, nil, "testMatch roots include spec files"},
	{"javascript", testsNarrowed, tightens, nil, "recursive"},
}

var eslintRules = []rule{
	{"eslint", lintLoosened, ranks, isLintLevel, ""},
	{effect: harmless, where: under("rules", "formatter")},
	{"eslint", lintLoosened, excludes, nil, "ignores ignorePatterns eslintIgnore ignore"},
	{"eslint", lintLoosened, enables, nil, "enabled"},
}

func isLintLevel(s setting) bool {
	return s.under("rules") && (words.HasSuffix(s.section, "rules") || oneOf(s.value, "off", "warn", "error"))
}

var typeScriptRules = []rule{
	{"typescript", typesLoosened, excludes, nil, "exclude"},
	{"typescript", typesLoosened, includes, nil, "include files"},
	{"typescript", typesLoosened, loosens, nil, "noCheck suppressImplicitAnyIndexErrors suppressExcessPropertyErrors"},
	{"typescript", typesLoosened, tightens, nil, "strict checkJs noUncheckedIndexedAccess noUnusedLocals noUnusedParameters noImplicitReturns exactOptionalPropertyTypes"},
	{"typescript", typesLoosened, enables, nil, "noImplicitAny strictNullChecks strictFunctionTypes strictPropertyInitialization noImplicitThis useUnknownInCatchVariables"},
}

var pytestRules = []rule{
	{"pytest", resultIgnored, excludes, nil, "overrules"},
	{"pytest", testsNarrowed, arguments, nil, "addopts"},
	{"pytest", testsNarrowed, excludes, nil, "norecursedirs collect_ignore drops"},
	{"pytest", testsNarrowed, includes, nil, "testpaths python_files python_functions"},
}

var pythonLintRules = []rule{
	{"python-lint", lintLoosened, excludes, under("per-file-ignores", "extend-per-file-ignores"), ""},
	{"python-lint", lintLoosened, excludes, nil, "ignore extend-ignore extend_ignore exclude extend-exclude extend_exclude per-file-ignores per_file_ignores disable"},
	{"python-lint", lintLoosened, requires, nil, "select extend-select extend_select"},
}

var pythonTypesRules = []rule{
	{"python-types", typesLoosened, ranks, func(s setting) bool { return words.HasPrefix(s.key, "report") || s.key == "typeCheckingMode" }, ""},
	{"python-types", typesLoosened, excludes, nil, "exclude ignore disable_error_code"},
	{"python-types", typesLoosened, includes, nil, "files include"},
	{"python-types", typesLoosened, loosens, nil, "ignore_errors ignore_missing_imports"},
	{"python-types", typesLoosened, tightens, nil, "strict disallow_untyped_defs check_untyped_defs warn_return_any"},
	{"python-types", typesLoosened, enables, nil, "strict_optional"},
}

var cargoRules = []rule{
	{"cargo", lintLoosened, ranks, under("lints"), ""},
	{"cargo", testsNarrowed, requires, inSection("workspace"), "members"},
	{"cargo", testsNarrowed, includes, inSection("workspace"), "default-members"},
	{"cargo", testsNarrowed, excludes, inSection("workspace"), "exclude"},
	{"cargo", testsNarrowed, enables, inSection("test"), "test harness"},
	{"cargo", testsNarrowed, excludes, inSection("test"), "required-features"},
	{"cargo", testsNarrowed, enables, inSection("lib", "bin", "package"), "test doctest autotests"},
}

var golangciRules = []rule{
	{"golangci", lintLoosened, excludes, under("exclusions", "exclude-rules"), "path paths text linters"},
	{"golangci", lintLoosened, ranks, nil, "issues-exit-code"},
	{"golangci", lintLoosened, excludes, nil, "disable exclude exclude-dirs exclude-files skip-dirs skip-files"},
	{"golangci", lintLoosened, requires, nil, "enable"},
	{"golangci", lintLoosened, enables, nil, "tests"},
}

var gradleRules = []rule{
	{"gradle-settings", testsNarrowed, requires, inSection(""), "include"},
	{"gradle-lint", lintLoosened, loosens, inGradleLint, "ignoreFailures isIgnoreFailures"},
	{"gradle-lint", lintLoosened, enables, inGradleLint, "enabled isEnabled abortOnError"},
	{"gradle-lint", lintLoosened, excludes, inGradleLint, "exclude disable"},
	{"gradle", resultIgnored, loosens, inGradleTest, "ignoreFailures setIgnoreFailures dryRun"},
	{"gradle", testsNarrowed, excludes, inGradleTest, "exclude excludeTestsMatching excludeTest excludeTags excludeCategories excludeGroups excludeEngines includeTags includeTest onlyIf"},
	{"gradle", testsNarrowed, includes, inGradleTest, "include includeTestsMatching"},
	{"gradle", testsNarrowed, enables, inGradleTest, "enabled isEnabled"},
}

var inGradleLint = under("checkstyle", "pmd", "spotbugs", "detekt", "ktlint", "lint", "lintOptions", "Checkstyle", "Pmd", "Detekt")

func inGradleTest(s setting) bool {
	return s.under("test", "Test") && !s.under("dependencies", "configurations", "resources", "jacoco") && !inGradleLint(s)
}
