package gitread

import (
	"context"
	"strings"
)

// Parents returns a commit's parents in order, even those that a shallow clone lacks.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	out, err := r.git(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(out, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// RemoteURL returns where a remote fetches from. It may hold credentials.
func (r *Repo) RemoteURL(remote string) string { return r.setting("remote." + remote + ".url") }
