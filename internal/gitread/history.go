package gitread

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Commit returns the commit that revision names, or "" if it names none.
func (r *Repo) Commit(ctx context.Context, revision string) (string, error) {
	return r.ask(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
}

// Branch returns the current branch, or "" on a detached HEAD.
func (r *Repo) Branch(ctx context.Context) string {
	ref, _ := r.ask(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// MergeBase returns the best common ancestor of two commits, or "" if none is in this clone.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	return r.ask(ctx, "merge-base", "--end-of-options", a, b)
}

// Shallow reports whether the clone lacks old history.
func (r *Repo) Shallow() bool {
	return hostpath.Exists(filepath.Join(r.commonDir, "shallow"))
}

// CommittedAt returns a commit's date.
func (r *Repo) CommittedAt(ctx context.Context, commit string) (time.Time, error) {
	out, err := r.git(ctx, "rev-list", "-1", "--timestamp", commit, "--")
	if err != nil {
		return time.Time{}, err
	}
	stamp, _, _ := strings.Cut(out, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(seconds, 0), err
}

// NewestCommit returns the newest commit on HEAD or a local branch that base
// lacks and that is no older than since, or "". A zero since looks at HEAD alone.
func (r *Repo) NewestCommit(ctx context.Context, base string, since time.Time) (string, error) {
	args := []string{"rev-list", "-1", "HEAD"}
	if !since.IsZero() {
		args = append(args, "--branches", fmt.Sprintf("--max-age=%d", since.Unix()))
	}
	if base != "" {
		args = append(args, "^"+base)
	}
	out, err := r.git(ctx, append(args, "--")...)
	return strings.TrimSpace(out), err
}

// HeadAt returns the commit that HEAD named at a moment, or "" if there was
// none yet. HEAD must name a commit now.
func (r *Repo) HeadAt(ctx context.Context, moment time.Time) (string, error) {
	// The reflog knows about resets, rebases and switches; commit dates do not.
	out, err := r.git(ctx, "log", "--walk-reflogs", "--date=unix", "--format=%H%x09%gd%x09%gs", "HEAD", "--")
	if err != nil || out == "" {
		out, err = r.git(ctx, "rev-list", "-1", "--first-parent", fmt.Sprintf("--min-age=%d", moment.Unix()), "HEAD", "--")
		return strings.TrimSpace(out), err
	}
	var commit, action string
	for line := range strings.Lines(out) {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		commit, action = fields[0], fields[2]
		_, stamp, _ := strings.Cut(strings.TrimSuffix(fields[1], "}"), "{")
		if seconds, err := strconv.ParseInt(stamp, 10, 64); err == nil && r.happenedBy(commit, seconds, moment) {
			return commit, nil
		}
	}
	// The whole log is younger: a clone or worktree began at its first entry, a commit just before it.
	if strings.HasPrefix(action, "commit") {
		return r.Commit(ctx, commit+"^")
	}
	return commit, nil
}

// happenedBy settles a tie in the reflog's whole seconds by the finer time of the commit's file.
func (r *Repo) happenedBy(commit string, seconds int64, moment time.Time) bool {
	if seconds != moment.Unix() {
		return seconds < moment.Unix()
	}
	info, err := os.Stat(filepath.Join(r.commonDir, "objects", commit[:2], commit[2:]))
	return err != nil || !info.ModTime().After(moment)
}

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
