package upkeep

import (
	"os"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
)

func (r *Report) addHooks(dir string) {
	// Doctor has opened dir already; with no path to this binary, each hook is reported as another build.
	dir, _, _ = check.Locate(dir)
	self, _ := os.Executable()
	installed := hooks.Inspect(dir, self)
	if len(installed) == 0 {
		r.add("hooks", false, "none installed; `nuhuh init` checks each stop of an agent")
	}
	for _, hook := range installed {
		topic := hook.Client.Title + " hook in " + hook.Path
		if len(hook.Problems) == 0 {
			r.add(topic, true, "gate %s", hook.Mode)
		}
		for _, problem := range hook.Problems {
			r.add(topic, false, "%s", problem)
		}
	}
	if os.Getenv("NUHUH_OFF") == "1" {
		r.add("hooks", false, "NUHUH_OFF=1 turns the gate off; unset it")
	}
}
