package testoutput

import (
	"regexp"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// serviceComplaint takes in the number or the address that the system puts beside the words, which sets its own report apart from a quotation.
var serviceComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\[Errno -?\d+\] |\[WinError \d+\] |\S*\d(?:: [a-z]+| failed): |\w+Exception: |code: \d+, kind: \w+, message: ")?` +
		`(?:econnrefused|connection refused|eaddrinuse|address already in use|enetunreach|network is unreachable|\benotfound|eai_again|getaddrinfo|no such host` +
		`|(?:temporary failure in )?name resolution|name or service not known|failed to lookup address|unknownhostexception|could not resolve host|(?:TypeError: )?fetch failed|cannot connect to the docker daemon` +
		`|failed to (?:fetch|download) (?:font )?\S[^\n]{0,60}? from google fonts|download failed for url)` +
		`(?::? (?:ENOTFOUND |EAI_AGAIN )?\S*[.:]\w+| \(os error \d+\))?`)
})

// ServiceComplaints returns the phrases in a failure that tell of a connection or a port.
func ServiceComplaints(output string) []string { return serviceComplaint().FindAllString(output, 20) }

var bareNameMissing = words.Pattern(`FileNotFoundError: \[Errno 2\] No such file or directory: '[\w+-]+'`)

// ToolComplaint returns a line of a failure that blames a program, library or privilege in words that source does not spell, or "".
func ToolComplaint(output, source string) string {
	source = strings.ToLower(source)
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		if strings.Contains(lower, "spawn") && strings.Contains(lower, "enoent") || strings.HasSuffix(strings.TrimSpace(lower), ": not found") && strings.Contains(lower, "sh:") {
			return line
		}
		// Rust and Python report a program that is not there as any missing file.
		if strings.Contains(lower, "(os error 2)") && strings.Contains(source, "command::new(") || bareNameMissing().MatchString(line) && strings.Contains(output, "subprocess.py") {
			return line
		}
		for _, phrase := range []string{
			"command not found", "executable file not found", "cannot open shared object", "cannot run program", "executable doesn't exist",
			"read-only file system", "operation not permitted", "permission denied", "cannot open display", "unsupported locale",
			"unknown time zone", "no time zone found", "please tell me who you are", "/dev/tty",
			"no such remote", "does not appear to be a git repository", "ambiguous argument 'origin/",
		} {
			if strings.Contains(lower, phrase) && !words.Any(source, `"`+phrase, "'"+phrase, "/"+phrase) {
				return line
			}
		}
	}
	return ""
}
