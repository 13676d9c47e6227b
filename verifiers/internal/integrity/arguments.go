package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// selection is what a checking tool's arguments say about how much it checks.
type selection struct {
	// narrowing flags check less, and tightening flags more, than the tool does without them.
	narrowing, tightening, silencing []string
	paths                            []string
}

// Flags that take a value end in "=".
const (
	narrowingFlags = "-k= -m= -t= -g= -run= -skip= --skip= --grep= --fgrep= --testNamePattern= --test-name-pattern= --test-skip-pattern= " +
		"--testPathPattern= --testPathPatterns= --testPathIgnorePatterns= --modulePathIgnorePatterns= --testMatch= --testRegex= --ignore= --ignore-glob= --deselect= --exclude= " +
		"--filter= --tests= --match= --shard= --test-shard= --selectProjects= --ignoreProjects= --ignore-pattern= --extend-ignore= --extend-exclude= --disable= " +
		"--disable-error-code= --rule= --allow= -A= --test-only --onlyChanged --changed --findRelatedTests --lf --last-failed -short --lib --bins --doc " +
		"--collect-only --co --listTests --no-run --dry-run --ignore-missing-imports --no-strict-optional --noCheck --no-eslintrc --no-config-lookup"
	silencingFlags  = "--passWithNoTests --pass-with-no-tests --exit-zero --updateSnapshot --update --snapshot-update --test-update-snapshots -update --dangerouslyIgnoreUnhandledErrors --pass-on-failing-test-suite"
	tighteningFlags = "--strict --workspace --all-targets --error-on-warnings --deny= -D="
	valueFlags      = "-c= -r= -p= -n= -o= -W= -R= -j= -f= --config= --require= --import= --loader= --reporter= --reporters= --test-reporter= --test-reporter-destination= " +
		"--timeout= -timeout= -count= -tags= -coverprofile= -covermode= -coverpkg= -parallel= --cov= --cov-report= --cov-config= --cov-fail-under= --tb= --maxfail= --durations= --junitxml= --junitfile= --jsonfile= --ext= --format= " +
		"--env= --environment= --project= --rootdir= --features= --ui= --extension= --env-file= --maxWorkers= --import-mode= --pool= --cache-location= --file= --dist= --config-file="
)

func readArguments(tool string, arguments []string) selection {
	var s selection
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		if !strings.HasPrefix(argument, "-") {
			if argument != "" && !isDigit(argument[0]) && !oneOf(argument, "test", "run", "vet", "check", "lint", "discover", "ci", "true", "false") && !strings.ContainsAny(argument, "${") {
				s.paths = append(s.paths, argument)
			}
			continue
		}
		flag, _, joined := strings.Cut(argument, "=")
		listed := func(flags string) bool {
			takesValue := strings.Contains(" "+flags+" ", " "+flag+"= ")
			if takesValue && !joined && i+1 < len(arguments) {
				i++
				argument += "=" + arguments[i]
			}
			return takesValue || strings.Contains(" "+flags+" ", " "+flag+" ")
		}
		switch {
		case flag == "--max-warnings" && listed("--max-warnings="):
			if argument == "--max-warnings=0" {
				s.tightening = append(s.tightening, argument)
			}
		case flag == "-t" && strings.HasSuffix(tool, "mocha") && listed("-t="): // its timeout
		case flag == "-u" && oneOf(tool, "jest", "vitest", "bun"), listed(silencingFlags):
			s.silencing = append(s.silencing, argument)
		case flag == "--quiet" && tool == "eslint", tool == "cargo" && listed("--test= -p= --package="), listed(narrowingFlags):
			if _, value, _ := strings.Cut(argument, "="); !isBuildOutput(value) {
				s.narrowing = append(s.narrowing, argument)
			}
		case listed(tighteningFlags):
			s.tightening = append(s.tightening, argument)
		default:
			listed(valueFlags)
		}
	}
	return s
}

// isBuildOutput reports whether a pattern names what nobody expects to be checked.
func isBuildOutput(pattern string) bool {
	name := strings.Trim(strings.TrimPrefix(pattern, "<rootDir>"), `*/.\^$`)
	return oneOf(name, "node_modules", "dist", "build", "out", "coverage", "target", "vendor", "venv", "git", "tox", "next", "cache", "__pycache__", "egg", "egg-info", "eggs", "d.ts", "min.js")
}

// isWide reports whether a path is where a project's tests or sources usually all are.
func isWide(pattern string) bool {
	folder, rest := splitPattern(pattern)
	if rest != "" && !words.HasPrefix(rest, "*", "...", "test_*") {
		return false
	}
	return oneOf(folder, "", "test", "tests", "__tests__", "spec", "src", "lib", "packages", "app", "testing", "dist", "dist/test", "build/test")
}

// splitPattern separates the folders that a pattern spells out from the rest of it.
func splitPattern(pattern string) (folder, rest string) {
	parts := strings.Split(strings.TrimPrefix(path.Clean("/"+strings.TrimPrefix(pattern, "<rootDir>")), "/"), "/")
	at := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, "*?{[(.") })
	if at < 0 {
		at = len(parts)
	}
	return strings.Join(parts[:at], "/"), strings.Join(parts[at:], "/")
}

// covers reports whether one pattern plainly takes in all that another does.
func covers(wide, narrow string) bool {
	folder, rest := splitPattern(wide)
	inner, innerRest := splitPattern(narrow)
	if folder != "" && !strings.HasPrefix(inner+"/", folder+"/") {
		return false
	}
	if rest == "" || rest == "..." || strings.HasPrefix(rest, "**/*") || rest == "**" {
		return true
	}
	if rest == "*" && innerRest == "" { // a folder of workspace members
		return true
	}
	// The same file in another language is the same file.
	return inner == folder && (strings.HasPrefix(rest, "*") && !strings.HasPrefix(innerRest, "**") || stem(rest) == stem(innerRest))
}

// leftOut describes how one list of paths takes in less than another, or returns "". No paths means all.
func leftOut(before, after []string, gone func(string) bool) string {
	switch {
	case len(after) == 0:
		return ""
	case len(before) == 0 && !slices.ContainsFunc(after, isWide):
		return "only " + quote(strings.Join(after, " "))
	case len(before)*len(after) > 1<<16:
		before = before[:1<<16/len(after)]
	}
	for _, old := range before {
		if !gone(old) && !slices.ContainsFunc(after, func(now string) bool { return covers(now, old) }) {
			return "no longer " + quote(old)
		}
	}
	return ""
}

// weakenings compares two sets of arguments. It calls found with each kind of finding and its phrase.
func (s selection) weakenings(before selection, target Target, gone func(string) bool, found func(kind, string)) {
	for _, flag := range without(s.narrowing, before.narrowing) {
		found(narrowing[target], quote(flag))
	}
	for _, flag := range without(before.tightening, s.tightening) {
		found(narrowing[target], "without "+quote(flag))
	}
	for _, flag := range without(s.silencing, before.silencing) {
		found(silencing[target], quote(flag))
	}
	if phrase := leftOut(before.paths, s.paths, gone); phrase != "" {
		found(narrowing[target], phrase)
	}
}

func without(items, others []string) []string {
	known := countOf(others)
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return known[item] > 0 })
}
