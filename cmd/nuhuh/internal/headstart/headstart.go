// Package headstart loads the rules for a stop while the program is still starting.
//
// Go initialises the engines' clients before main, on one processor, and that is half the time of a stop with no claim.
// Packages go in the order of their paths once their imports are ready, so this one must import nothing that needs an engine.
package headstart

import (
	"os"
	"runtime/debug"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "gate" {
		// A stop with no claim then ends before the first collection, which would be a tenth of its time.
		debug.SetGCPercent(200)
		go patterns.Read("Done.")
	}
}
