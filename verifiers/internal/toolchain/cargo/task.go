package cargo

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func narrow(call project.Call, ids []string) []string {
	if call.Tool != "cargo test" || slices.Contains(call.Args, "--exact") {
		return nil
	} else if slices.Contains(call.Args, "--") {
		return append([]string{"--exact"}, ids...)
	}
	return append([]string{"--", "--exact"}, ids...)
}
