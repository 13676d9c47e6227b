package verifiers

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestAStrayFileThatIsRewrittenExcusesNoRedRun(t *testing.T) {
	// Only the first run writes the file, which is how an outsider's write looks.
	rewriting := func(name string) Options {
		return Options{Commands: map[string]string{"test": "[ -e ../ran ] || { sleep 0.1; echo more >" + name + "; }; touch ../ran; exit 1"}}
	}
	play(t, map[string]scene{
		"a server's output": {work: "put server.out x", options: rewriting("server.out"), claim: testsPass(patterns.Run{}), want: Failed},
		"new source":        {work: "put cart.js x", options: rewriting("cart.js"), claim: testsPass(patterns.Run{}), want: Unverifiable, says: "cart.js"},
	})
}
