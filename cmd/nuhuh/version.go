package main

import "runtime/debug"

// release is set by the linker for a build whose source has no git history.
var release string

// version is what Go recorded of the source: a tag, or else a date and a commit, with "+dirty" for uncommitted edits.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
