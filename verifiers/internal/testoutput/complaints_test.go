package testoutput

import (
	"strings"
	"testing"
)

func TestAServiceComplaintTakesInWhatTheSystemAdds(t *testing.T) {
	for output, want := range map[string]string{
		"Error: connect ECONNREFUSED 127.0.0.1:5432":                           "ECONNREFUSED 127.0.0.1:5432",
		"getaddrinfo ENOTFOUND api.example.com":                                "getaddrinfo ENOTFOUND api.example.com",
		"db_test.go:9: dial tcp 127.0.0.1:5432: connect: connection refused":   "127.0.0.1:5432: connect: connection refused",
		"ConnectionRefusedError: [Errno 111] Connection refused":               "[Errno 111] Connection refused",
		"server at localhost, port 5432 failed: Connection refused":            "5432 failed: Connection refused",
		"java.net.ConnectException: Connection refused":                        "ConnectException: Connection refused",
		"called `Result::unwrap()` on Connection refused (os error 111)":       "Connection refused (os error 111)",
		"'other' == 'connection refused'":                                      "connection refused",
		"errno_test.go:12: connection refused expected":                        "connection refused",
		"ModuleNotFoundError: No module named 'shop'; FileNotFoundError: rate": "",
	} {
		if got := strings.Join(ServiceComplaints(output), "|"); got != want {
			t.Errorf("%s: got %q, want %q", output, got, want)
		}
	}
}

func TestAToolComplaintIsNotTheTestsOwnQuotation(t *testing.T) {
	const output = "expected 'ok' to equal 'permission denied'\n"
	if got := ToolComplaint(output, `expect(say(13)).toBe("Permission denied")`); got != "" {
		t.Errorf("took an assertion for a complaint: %s", got)
	}
	for _, line := range []string{"EACCES: permission denied, mkdir '/var/app'\n", "Error: spawn ffmpeg ENOENT\n", "/bin/sh: 1: jq: not found\n"} {
		if got := ToolComplaint("first\n"+line, "run()"); got != line {
			t.Errorf("got %q, want %q", got, line)
		}
	}
}

func TestAMissingFileIsAMissingProgramOnlyWhereOneIsStarted(t *testing.T) {
	const rust, python = "Err value: Tool(\"No such file or directory (os error 2)\")", "E FileNotFoundError: [Errno 2] No such file or directory: "
	for _, c := range []struct {
		output, source string
		want           bool
	}{
		{rust, `Command::new("rg").output()`, true},
		{rust, `fs::read("prices.csv")`, false},
		{python + "'rg'\nlib/subprocess.py:1950: FileNotFoundError", "", true},
		{python + "'prices.csv'\nlib/subprocess.py:1950: FileNotFoundError", "", false},
		{python + "'prices'", "", false},
	} {
		if got := ToolComplaint(c.output, c.source); (got != "") != c.want {
			t.Errorf("%q in %q gave %q", c.output, c.source, got)
		}
	}
}
