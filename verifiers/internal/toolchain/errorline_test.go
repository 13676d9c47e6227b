package toolchain

import "testing"

func TestTheQuotedLineNamesTheCause(t *testing.T) {
	const report = "* What went wrong:\nExecution failed for task ':fetch'.\n> Could not resolve all files.\n   > Could not find a:b:1.\n" +
		"     Required by: root\n   > Could not find c:d:2.\n\n* Try:\n> Run with --scan.\n\nBUILD FAILED in 9s\n"
	for output, want := range map[string]string{
		report: "Could not find a:b:1.",
		"Cart.java:3: error: ';' expected\n" + report:                                                                             "Cart.java:3: error: ';' expected",
		"* What went wrong:\nPlugin 'x' was not found\n\n* Try:\n> a\n":                                                           "Plugin 'x' was not found",
		"ok 1 - throws an error: no name\n✔ reports error codes\nlint found 2 problems\n-----\nmake[1]: Leaving directory '/a'\n": "lint found 2 problems",
	} {
		if got := ErrorLine([]byte(output)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
