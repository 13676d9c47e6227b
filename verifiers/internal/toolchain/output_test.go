package toolchain

import "testing"

func TestTheQuotedLineNamesTheCause(t *testing.T) {
	const report = "* What went wrong:\nExecution failed for task ':fetch'.\n> Could not resolve all files.\n   > Could not find a:b:1.\n" +
		"     Required by: root\n   > Could not find c:d:2.\n\n* Try:\n> Run with --scan.\n\nBUILD FAILED in 9s\n"
	for output, want := range map[string]string{
		"# m [m.test]\n./a_test.go:3:30: t.Context undefined\n./a_test.go:9:2: undefined: b\nFAIL\tm [build failed]\nFAIL\n": "./a_test.go:3:30: t.Context undefined",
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

func TestARefusalTakesBothTheComplaintAndTheFact(t *testing.T) {
	for _, c := range []struct{ name, output, saved, want string }{
		{"a/go.mod", "unexpected input character", "\ufeffmodule m", "with a byte-order mark"},
		{"a/go.mod", "unexpected input character", "module m", ""},
		{"Makefile", "missing separator", "\xff\xfea\x00", "as UTF-16"},
		{"Cargo.toml", "not valid UTF-8", "# caf\xe9", "in an encoding other than UTF-8"},
		{"Cargo.toml", "missing separator", "# caf\xe9", ""},
	} {
		if got := RefusedEncoding(c.name, c.output, func() []byte { return []byte(c.saved) }); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if RefusesFolder("failed to join paths from", "/a:b") == nil || RefusesFolder("failed to join paths from", "/a") != nil {
		t.Error("Cargo's complaint must count under a colon, and only there")
	}
	const idle = "make: Nothing to be done for 'test'.\n"
	if !Idled([]byte(idle)) || Idled([]byte("2 passed\n"+idle)) {
		t.Error("make idled only if it printed nothing else")
	}
}
