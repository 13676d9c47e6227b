package python

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// narrow leaves alone a call with paths of its own, which the IDs would only add to.
func narrow(call project.Call, ids []string) []string {
	if call.Tool != "pytest" || slices.ContainsFunc(call.Args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
		return nil
	}
	return ids
}
