package gitread

import (
	"context"
	"runtime"
	"slices"
	"strings"
)

// ConvertedToCRLF lists the tracked files that have CRLF line ends here only because
// this machine's git checks text out that way, as it does by default on Windows.
func (r *Repo) ConvertedToCRLF(ctx context.Context) ([]string, error) {
	automatic := slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(r.setting("core.autocrlf")))
	if !automatic && r.setting("core.eol") != "crlf" && runtime.GOOS != "windows" {
		return nil, nil
	}
	out, err := r.git(ctx, "ls-files", "--eol", "-z")
	var names []string
	for _, record := range records(out) {
		facts, name, _ := strings.Cut(record, "\t")
		has := func(fact string) bool { return strings.Contains(facts, fact) }
		isText := has("attr/text") || automatic && !has("attr/-text")
		if isText && !has("eol=crlf") && has("i/lf") && (has("w/crlf") || has("w/mixed")) {
			names = append(names, name)
		}
	}
	return names, err
}
