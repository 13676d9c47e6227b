package testoutput

import (
	"strings"
	"testing"
)

func TestMavensModulesAreAddedUp(t *testing.T) {
	module := func(totals string) string {
		return "[INFO]  T E S T S\nTests run: 9, Failures: 9, Errors: 0, Skipped: 0\n[INFO] " + totals + ", Time elapsed: 1 s -- in A\n[INFO] Results:\n[INFO] " + totals + "\n"
	}
	green, red := module("Tests run: 3, Failures: 0, Errors: 0, Skipped: 1"), module("Tests run: 4, Failures: 1, Errors: 1, Skipped: 0")
	const success, failure = "[INFO] BUILD SUCCESS\n", "[INFO] BUILD FAILURE\n"
	for output, want := range map[string]string{
		green + "[INFO] No tests to run.\n" + green + success: "green 4/0/2",
		green + red + failure: "red 4/2/1",
		red + success:         "red 2/2/0",
		red + "[INFO] cart ........ SKIPPED\n" + failure:                     "red",
		"[INFO] Tests are skipped.\n" + success:                              "empty 0/0/0",
		"[ERROR] COMPILATION ERROR : \n" + failure:                           "red broken",
		"[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0\n":          "green 5/0/0",
		module("Tests run: 0, Failures: 0, Errors: 0, Skipped: 0") + failure: "0/0/0",
		success: "",
	} {
		if got := brief(Read(output)); got != want {
			t.Errorf("got %q, want %q, for\n%s", got, want, output)
		}
	}
}

func TestSurefiresReportsNameTheTestsOfAQuietRun(t *testing.T) {
	report := []byte(`<?xml version="1.0" encoding="UTF-8"?><testsuite>
		<testcase name="rate(int)[1]" classname="a.B"/><testcase name="old[2]" classname="a.B"><flakyFailure/></testcase>
		<testcase name="has a rate" classname="a.B"><skipped/></testcase>
		<testcase name="loads" classname="a.C"><error><![CDATA[IllegalStateException: no context` + strings.Repeat("\n\tat a.C.loads(C.java:1)", 99) + `
Caused by: java.net.ConnectException: Connection refused]]></error></testcase></testsuite>`)
	s := Read("").WithReports(map[string][]byte{"target/TEST-a.xml": report, "target/test-classes/TEST-data.xml": report, "target/TEST-torn.xml": report[:90]})
	var ids []string
	for _, test := range s.Tests {
		ids = append(ids, test.ID)
	}
	if got := brief(s) + " " + strings.Join(ids, ","); got != "red 2/1/1 [a.C: loads] a.B#rate,a.B#old*,,a.C#loads" {
		t.Fatalf("got %s", got)
	}
	if detail := s.Tests[3].Detail; ServiceComplaints(detail) == nil {
		t.Errorf("the root cause is not in %q", detail)
	}
}

func TestASiteIsToldFromAService(t *testing.T) {
	for output, want := range map[string]string{
		"Error: getaddrinfo EAI_AGAIN fonts.example.com":                           "fonts.example.com",
		"Failed to fetch `Inter` from Google Fonts.":                               "Google Fonts",
		`Download failed for url "https://dl.example.org/mongod.tgz"`:              "dl.example.org",
		"HTTPSConnectionPool(host='api.example.com', port=443): Max retries":       "api.example.com",
		"dial tcp: lookup example.net on 127.0.0.1:53: connection refused":         "example.net",
		"getaddrinfo ENOTFOUND db":                                                 "",
		"java.net.UnknownHostException: host.docker.internal":                      "",
		"connect ECONNREFUSED 127.0.0.1:5432\nsee https://docs.example.com/errors": "",
		"failed to connect to http://localhost:9000":                               "",
	} {
		if got := Site(output); got != want {
			t.Errorf("got %q, want %q, for %s", got, want, output)
		}
	}
}
