package testoutput

import (
	"strings"
	"unicode"
)

// inSuite joins a suite's title to its test's while the output is read. Name shows it as
// " > ", which a title may hold too, and the runners' filters take it as a space.
const inSuite = " \x1f "

// testID returns Test.ID for a test as a runner's parser named it.
func testID(runner, file, name string) string {
	if name == file || name == baseName(file) {
		return "" // a file that failed outside any test
	}
	switch runner {
	case "pytest":
		return file + "::" + name
	case "unittest":
		if !strings.Contains(file, "loader._FailedTest") && !strings.HasPrefix(name, "setUp") && !strings.HasPrefix(name, "tearDown") {
			return file + "." + name
		}
	case "go":
		if file != "" {
			return file + " " + name
		}
	case "cargo", "nextest":
		if !strings.Contains(name, " ") { // only its line number tells one doc-test from the next
			return name
		}
	case "gradle":
		return gradleID(file, name)
	case "vitest", "bun":
		return strings.ReplaceAll(name, " > ", " ")
	case "jest", "node", "jasmine", "mocha":
		if runner != "mocha" || !strings.Contains(name, `each" hook`) && !strings.Contains(name, `all" hook`) {
			return strings.ReplaceAll(name, inSuite, " ")
		}
	}
	return ""
}

// gradleID reads "Tax > rate(int) > [1] 5": nested classes, the method, and one of its cases.
// Gradle prints a display name in place of any of them, and its filter does not take those.
func gradleID(class, name string) string {
	parts := strings.Split(name, " > ")
	for i, part := range parts {
		method, _, _ := strings.Cut(part, "(")
		switch {
		case !isJavaName(class):
			return ""
		case strings.HasSuffix(part, "()"), method != part && isJavaName(method): // Kotlin's names may have spaces
			return class + "." + method
		case i == len(parts)-1: // JUnit 4 prints "rate", or "rate[1]" for a case
			if method, _, _ = strings.Cut(part, "["); isJavaName(method) {
				return class + "." + method
			}
		}
		class += "$" + part
	}
	return ""
}

func isJavaName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_$.", c)
	})
}
