package gitread

import (
	"context"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Remotes lists the configured remotes.
func (r *Repo) Remotes() []string {
	var names []string
	for key := range r.config {
		if rest, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	return names
}

// PushRemote returns where branch is set to push: a remote's name, a URL, or "".
func (r *Repo) PushRemote(branch string) string {
	keys := []string{"branch." + branch + ".pushremote", "remote.pushdefault", "branch." + branch + ".remote"}
	return lists.Find(lists.Map(keys, r.setting), func(value string) bool { return value != "" && value != "." })
}

// Tracks reports whether a push of branch to remote would leave a remote-tracking ref.
// With no branch, it asks that of every branch.
func (r *Repo) Tracks(remote, branch string) bool {
	tracked := false
	for _, refspec := range r.config["remote."+remote+".fetch"] {
		source, target, _ := strings.Cut(strings.TrimLeft(refspec, "+^"), ":")
		prefix, suffix, wild := strings.Cut(source, "*")
		ref := "refs/heads/" + branch
		if source != ref && (!wild || !strings.HasPrefix(ref, prefix) || !strings.HasSuffix(ref, suffix)) {
			continue
		}
		if strings.HasPrefix(refspec, "^") {
			return false
		}
		tracked = tracked || strings.HasPrefix(target, "refs/remotes/")
	}
	return tracked
}

// RemoteRefsWith lists the remote-tracking refs that contain commit, as "origin/main".
func (r *Repo) RemoteRefsWith(ctx context.Context, commit string) ([]string, error) {
	out, err := r.git(ctx, "for-each-ref", "--contains", commit, "--format=%(refname:lstrip=2)", "refs/remotes")
	return slices.DeleteFunc(strings.Fields(out), func(ref string) bool { return strings.HasSuffix(ref, "/HEAD") }), err
}

// WasPushed reports whether branch has an upstream whose remote-tracking ref has since been deleted.
func (r *Repo) WasPushed(ctx context.Context, branch string) bool {
	if branch == "" {
		return false
	}
	out, _ := r.git(ctx, "for-each-ref", "--format=%(upstream:track)", "refs/heads/"+branch)
	return strings.TrimSpace(out) == "[gone]"
}

// RemoteURL returns where a remote fetches from. It may hold credentials.
func (r *Repo) RemoteURL(remote string) string { return r.setting("remote." + remote + ".url") }
