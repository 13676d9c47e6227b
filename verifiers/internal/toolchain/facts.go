package toolchain

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// IsInstalled reports whether a folder holds other people's code or a tool's cache.
func IsInstalled(folder string) bool {
	switch path.Base(folder) {
	case ".git", "node_modules", ".venv", "venv", ".tox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".gradle", ".yarn", ".pnpm-store", ".cache", ".papercuts", ".nuhuh":
		return true
	}
	return false
}

// IsOutput reports whether a build writes a folder.
func IsOutput(folder string) bool {
	switch path.Base(folder) {
	case "target", "dist", ".next", "coverage":
		return true
	}
	return false
}

// IsByproduct reports whether a check makes this ignored path for itself, or never reads it.
func IsByproduct(name string) bool {
	switch path.Ext(name) {
	case ".log", ".pyc", ".lock", ".egg-info", ".DS_Store", ".idea", ".vscode", ".claude", ".coverage":
		return true
	}
	return path.Base(name) == "target" || path.Base(name) == "coverage" || strings.Contains(path.Base(name), "-lock.")
}

// ErrorLine picks the line of a red run's output that most likely names the cause.
func ErrorLine(output []byte) string {
	var last string
	text, gradleReport, _ := strings.Cut(redact.Plain(string(output)), "* What went wrong:\n")
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		lower := strings.ToLower(line)
		isChatter := slices.ContainsFunc([]string{"> ", "$ ", "#", "ok ", "✓", "✔", "at ", "npm error code", "npm error a complete log", "npm error errno", "npm error syscall", "warning", "npm warn"},
			func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
		switch {
		case isChatter || strings.Contains(line, "]: Leaving directory") || !strings.ContainsFunc(line, unicode.IsLetter):
		case strings.Contains(lower, "error:"), strings.Contains(lower, "error["), strings.Contains(lower, "error "), strings.HasPrefix(lower, "fatal"):
			return line
		default:
			last = line
		}
	}
	return cmp.Or(deepestCause(gradleReport), last)
}

// deepestCause reads Gradle's report, which puts each cause under its effect, after "> ".
func deepestCause(report string) string {
	report, _, _ = strings.Cut(report, "\n* ")
	cause, _, _ := strings.Cut(report, "\n")
	depth := -1
	for line := range strings.Lines(report) {
		indent, text, found := strings.Cut(line, "> ")
		if !found || strings.TrimSpace(indent) != "" {
			continue
		}
		if len(indent) <= depth {
			break // the next failure
		}
		cause, depth = text, len(indent)
	}
	return strings.TrimSpace(cause)
}

// startsTests matches a test command at the start of a simple command, so not in `grep pytest` or `cat test.log`.
var startsTests = sync.OnceValue(func() *regexp.Regexp {
	const lead = `(?:^|[;&|(\n]|-l?c\s+['"]?)\s*(?:(?:\w+=\S*|time|env|timeout\s+\S+|npx|bunx|-y|--yes|(?:uv|poetry|pdm|hatch|pipenv)\s+run|(?:pnpm|yarn|npm)\s+exec)\s+)*(?:\S*/)?`
	return regexp.MustCompile(lead + `(?:pytest|py\.test|jest|vitest|mocha|tox|nox|gotestsum|python[\d.]*\s+-m\s+(?:pytest|unittest)|node\s[^;&|]*--test|npm\s+t|` +
		`(?:npm|pnpm|yarn|bun|go|cargo|make|just|turbo|deno|gradlew?|mvnw?)\s+(?:[^\s;&|]+\s+){0,4}?(?:[\w:]*:)?(?:test|jest|vitest|nextest)(?:s|[:_-]\S*)?)(?:[\s;&|)'"]|$)`)
})

// StartsTests reports whether a shell line is known to run tests.
func StartsTests(line string) bool {
	return startsTests().MatchString(line) && !hasAny(line, " install ", " add ", "--version", "--help", "--collect-only", "--no-run")
}

// Idled reports whether output is only make's word that a target had no recipe to run.
func Idled(printed []byte) bool {
	output := string(printed)
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(strings.TrimPrefix(strings.ToLower(line), "gnu"), "make") {
			return false
		}
	}
	return strings.Contains(output, "Nothing to be done for")
}

// RefusedEncoding returns how a manifest was saved, if output has its tool's words for refusing that.
func RefusedEncoding(name, output string, saved func() []byte) string {
	// The complaints about UTF-16, about other bytes that are not UTF-8, and about a byte-order mark.
	var wide, foreign, marked []string
	switch path.Base(name) {
	case "package.json":
		wide = []string{"JSON"}
		marked = []string{"Unexpected token '\ufeff", "Unexpected token \ufeff", "Unexpected token \"\ufeff"}
	case "go.mod", "go.work":
		wide = []string{"unexpected input character"}
		marked = wide
	case "Cargo.toml", "rust-toolchain.toml":
		wide = []string{"valid utf-8", "valid UTF-8"}
		foreign = wide
	case "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "mypy.ini":
		wide = []string{"UnicodeDecodeError", "codec can't decode", "valid UTF-8"}
		foreign, marked = wide, []string{"(at line 1, column 1)", `'\ufeff`}
	case "Makefile", "makefile", "GNUmakefile":
		wide = []string{"missing separator", "NUL character seen", "No rule to make target"}
	case "gradle-wrapper.properties":
		wide = []string{"No value with key 'distributionUrl'"}
		marked = wide
	case "build.gradle", "settings.gradle":
		wide = []string{"Unexpected character"}
		marked = wide
	case "gradle.properties":
		wide = []string{"unknown property", "does not exist on"}
		marked = wide
	}
	if !hasAny(output, slices.Concat(wide, marked)...) {
		return ""
	}
	switch data := saved(); {
	case textfile.UTF16(data) != nil && hasAny(output, wide...):
		return "as UTF-16"
	case !utf8.Valid(data) && hasAny(output, foreign...):
		return "in an encoding other than UTF-8"
	case bytes.HasPrefix(data, []byte("\ufeff")) && hasAny(output, marked...):
		return "with a byte-order mark"
	}
	return ""
}

// RefusesFolder explains a tool that does not work under a folder of this name.
func RefusesFolder(output, folder string) *verdict.Cause {
	switch {
	case strings.Contains(output, "invalid package directory") && strings.ContainsAny(folder, "\r\n"):
		return verdict.UnreadableFile.Because("Go does not work under a folder with a line break in its name; rename the folder")
	case strings.Contains(output, "failed to join paths from") && strings.Contains(folder, ":"):
		return verdict.UnreadableFile.Because("Cargo does not work under a folder with a colon in its name; rename the folder")
	}
	return nil
}

// IsLendable reports whether a copy of the base can borrow an installed folder through a link.
func IsLendable(folder string) bool {
	return slices.Contains([]string{"node_modules", ".venv", "venv"}, path.Base(folder))
}

// IsLockfile reports whether a package manager writes a file.
func IsLockfile(name string) bool {
	base := path.Base(name)
	return strings.HasSuffix(base, ".lock") || strings.Contains(base, "-lock.") || base == "go.sum"
}

// IsTestFile reports whether a file is named as tests are.
func IsTestFile(name string) bool {
	return hasAny(path.Base(name), ".test.", ".spec.", "_test.", "test_", "Test.")
}

// MayHoldTests reports whether a test could be written in a file.
func MayHoldTests(name string) bool {
	return hasAny(strings.ToLower(name), "test", "spec") || path.Ext(name) == ".rs"
}

// IsSource reports whether a file is code that may read variables.
func IsSource(name string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".py", ".java", ".kt", ".properties", ".prisma"}, path.Ext(name))
}

// IsDiagnosticVariable reports whether a variable only changes what a failure prints.
func IsDiagnosticVariable(name string) bool {
	return slices.Contains([]string{"RUST_BACKTRACE", "RUST_LIB_BACKTRACE", "RUST_LOG", "GOTRACEBACK", "PYTHONTRACEMALLOC", "FORCE_COLOR", "NO_COLOR"}, name)
}

// IsToolVariable reports whether a variable is a toolchain's setting.
func IsToolVariable(name string) bool {
	return slices.ContainsFunc([]string{"CARGO_", "RUST", "JAVA_", "GRADLE_", "PIP_", "NPM_", "NODE_EXTRA"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Includes reports whether a toolchain's test command runs a kind of suite that elsewhere has a command of its own.
func Includes(toolchain, suiteKind string) bool {
	return toolchain == cargoName && suiteKind == "integration"
}
