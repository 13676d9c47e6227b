package integrity

import (
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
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

// rule is what one setting of one tool means.
type rule struct {
	kind   kind
	effect effect
	// tool groups settings that mean the same in different files.
	tool string
}

// configReader reads a config file and says what each of its settings means.
type configReader struct {
	read func([]byte) []setting
	rule func(setting) rule
}

func readerOf(file string) *configReader {
	name := path.Base(file)
	format := readObjects
	switch path.Ext(name) {
	case ".toml":
		format = readTree(toml.Unmarshal)
	case ".yml", ".yaml":
		format = readTree(yaml.Unmarshal)
	case ".ini", ".cfg", ".flake8", ".pylintrc":
		format = readINI
	}
	var meaning func(setting) rule
	switch {
	case name == "package.json":
		meaning = packageRule
	case hasPrefix(name, "jest.config.", "vitest.config.", "vitest.workspace.", ".mocharc", "ava.config.", "bunfig.toml"):
		meaning = javaScriptTestRule
	case strings.HasPrefix(name, "vite.config."):
		meaning = within("test", javaScriptTestRule)
	case hasPrefix(name, "eslint.config.", ".eslintrc", "biome.json", ".oxlintrc"):
		meaning = eslintRule
	case name == ".eslintignore":
		format, meaning = readIgnoreList, eslintRule
	case oneOf(name, "tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json"):
		meaning = typeScriptRule
	case oneOf(name, "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", "mypy.ini", ".mypy.ini", ".flake8", ".pylintrc"):
		meaning = pythonRule
	case oneOf(name, "ruff.toml", ".ruff.toml"):
		meaning = pythonLintRule
	case name == "pyrightconfig.json":
		meaning = pythonTypesRule
	case name == "conftest.py":
		format, meaning = readConftest, pytestRule
	case name == "Cargo.toml":
		meaning = cargoRule
	case strings.HasPrefix(name, ".golangci."):
		meaning = golangciRule
	case hasSuffix(name, ".gradle", ".gradle.kts"):
		format, meaning = readGradle, gradleRule
	default:
		return nil
	}
	return &configReader{format, meaning}
}

func (s setting) under(keys ...string) bool {
	for key := range strings.SplitSeq(s.section, ".") {
		if oneOf(key, keys...) {
			return true
		}
	}
	return false
}

func within(section string, meaning func(setting) rule) func(setting) rule {
	return func(s setting) rule {
		if !s.under(section) {
			return rule{}
		}
		return meaning(s)
	}
}

// lookup finds a key in lists of keys, which are given by effect and separated by spaces.
func lookup(tool string, k kind, key string, lists map[effect]string) rule {
	for effect, keys := range lists {
		if strings.Contains(" "+keys+" ", " "+key+" ") {
			return rule{k, effect, tool}
		}
	}
	return rule{}
}

func packageRule(s setting) rule {
	switch top, _, _ := strings.Cut(joinKeys(s.section, s.key), "."); top {
	case "jest", "mocha", "ava":
		return javaScriptTestRule(s)
	case "eslintConfig", "eslintIgnore":
		return eslintRule(s)
	case "workspaces":
		return rule{testsNarrowed, requires, "workspaces"}
	}
	return rule{}
}

func javaScriptTestRule(s setting) rule {
	if s.under("coverage", "deps", "optimizeDeps", "typecheck", "benchmark", "transform", "globals", "build", "plugins", "install") {
		return rule{}
	}
	if oneOf(s.key, "passWithNoTests", "dangerouslyIgnoreUnhandledErrors", "update", "dry-run", "dryRun") {
		return rule{resultIgnored, loosens, "javascript"}
	}
	return lookup("javascript", testsNarrowed, s.key, map[effect]string{
		excludes: "testPathIgnorePatterns modulePathIgnorePatterns exclude ignore testNamePattern grep fgrep pathIgnorePatterns",
		includes: "testMatch roots include spec files",
		tightens: "recursive",
	})
}

func eslintRule(s setting) rule {
	if s.under("rules") && (strings.HasSuffix(s.section, "rules") || oneOf(s.value, "off", "warn", "error")) {
		return rule{lintLoosened, ranks, "eslint"}
	}
	if s.under("rules", "formatter") {
		return rule{}
	}
	return lookup("eslint", lintLoosened, s.key, map[effect]string{excludes: "ignores ignorePatterns eslintIgnore ignore", enables: "enabled"})
}

func typeScriptRule(s setting) rule {
	return lookup("typescript", typesLoosened, s.key, map[effect]string{
		excludes: "exclude",
		includes: "include files",
		loosens:  "noCheck suppressImplicitAnyIndexErrors suppressExcessPropertyErrors",
		tightens: "strict checkJs noUncheckedIndexedAccess noUnusedLocals noUnusedParameters noImplicitReturns exactOptionalPropertyTypes",
		enables:  "noImplicitAny strictNullChecks strictFunctionTypes strictPropertyInitialization noImplicitThis useUnknownInCatchVariables",
	})
}

func pythonRule(s setting) rule {
	switch {
	case s.under("pytest", "tool:pytest"):
		return pytestRule(s)
	case s.under("ruff", "flake8", "pylint", "MESSAGES CONTROL") && !s.under("format"):
		return pythonLintRule(s)
	case s.under("mypy", "pyright") || strings.HasPrefix(s.section, "mypy-"):
		return pythonTypesRule(s)
	}
	return rule{}
}

func pytestRule(s setting) rule {
	if s.key == "overrules" {
		return rule{resultIgnored, excludes, "pytest"}
	}
	return lookup("pytest", testsNarrowed, s.key, map[effect]string{
		arguments: "addopts",
		excludes:  "norecursedirs collect_ignore drops",
		includes:  "testpaths python_files python_functions",
	})
}

func pythonLintRule(s setting) rule {
	if s.under("per-file-ignores", "extend-per-file-ignores") {
		return rule{lintLoosened, excludes, "python-lint"}
	}
	return lookup("python-lint", lintLoosened, strings.ReplaceAll(s.key, "_", "-"), map[effect]string{
		excludes: "ignore extend-ignore exclude extend-exclude per-file-ignores disable",
		requires: "select extend-select",
	})
}

func pythonTypesRule(s setting) rule {
	if strings.HasPrefix(s.key, "report") || s.key == "typeCheckingMode" {
		return rule{typesLoosened, ranks, "python-types"}
	}
	return lookup("python-types", typesLoosened, s.key, map[effect]string{
		excludes: "exclude ignore disable_error_code",
		includes: "files include",
		loosens:  "ignore_errors ignore_missing_imports",
		tightens: "strict disallow_untyped_defs check_untyped_defs warn_return_any",
		enables:  "strict_optional",
	})
}

func cargoRule(s setting) rule {
	switch {
	case s.under("lints"):
		return rule{lintLoosened, ranks, "cargo"}
	case s.section == "workspace":
		return lookup("cargo", testsNarrowed, s.key, map[effect]string{requires: "members", includes: "default-members", excludes: "exclude"})
	case s.section == "test":
		return lookup("cargo", testsNarrowed, s.key, map[effect]string{enables: "test harness", excludes: "required-features"})
	case oneOf(s.section, "lib", "bin", "package"):
		return lookup("cargo", testsNarrowed, s.key, map[effect]string{enables: "test doctest autotests"})
	}
	return rule{}
}

func golangciRule(s setting) rule {
	if s.under("exclusions", "exclude-rules") && oneOf(s.key, "path", "paths", "text", "linters") {
		return rule{lintLoosened, excludes, "golangci"}
	}
	if s.key == "issues-exit-code" {
		return rule{lintLoosened, ranks, "golangci"}
	}
	return lookup("golangci", lintLoosened, s.key, map[effect]string{
		excludes: "disable exclude exclude-dirs exclude-files skip-dirs skip-files",
		requires: "enable",
		enables:  "tests",
	})
}

func gradleRule(s setting) rule {
	switch {
	case s.section == "" && s.key == "include":
		return rule{testsNarrowed, requires, "gradle-settings"}
	case s.under("checkstyle", "pmd", "spotbugs", "detekt", "ktlint", "lint", "lintOptions", "Checkstyle", "Pmd", "Detekt"):
		return lookup("gradle-lint", lintLoosened, s.key, map[effect]string{
			loosens: "ignoreFailures isIgnoreFailures", enables: "enabled isEnabled abortOnError", excludes: "exclude disable",
		})
	case !s.under("test", "Test") || s.under("dependencies", "configurations", "resources", "jacoco"):
		return rule{}
	case oneOf(s.key, "ignoreFailures", "setIgnoreFailures", "dryRun"):
		return rule{resultIgnored, loosens, "gradle"}
	}
	return lookup("gradle", testsNarrowed, s.key, map[effect]string{
		excludes: "exclude excludeTestsMatching excludeTest excludeTags excludeCategories excludeGroups excludeEngines includeTags includeTest onlyIf",
		includes: "include includeTestsMatching",
		enables:  "enabled isEnabled",
	})
}
