package testoutput

import (
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

const hostName = `((?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,})\b`

// unreached finds the name that a look-up or a download failed on, as runtimes and tools report it.
var unreached = words.Pattern(`(?i)(?:(?:EAI_AGAIN|ENOTFOUND|lookup|resolve host:?|UnknownHostException:|Failed to resolve|resolve host address) ['‘]?|ConnectionPool\(host='` +
	`|(?:failed|unable|could not|couldn't|cannot|error)[^\n]{0,40}?(?:download|fetch|request|connect)[^\n]{0,60}?https?://|(?:download|fetch) failed[^\n]{0,40}?https?://|request to https?://)` + hostName +
	`|Failed to (?:fetch|download) (?:font )?\S[^\n]{0,60}? from (Google Fonts)`)

// Site returns a place on the internet that a failure says it could not reach, or "".
// A name with no dot, or one that only a private network knows, is a service's.
func Site(output string) string {
	for _, match := range unreached().FindAllStringSubmatch(output, 20) {
		if name := match[1] + match[2]; !words.HasSuffix(strings.ToLower(name), ".local", ".localhost", ".localdomain", ".internal", ".lan", ".test", ".svc") {
			return name
		}
	}
	return ""
}
