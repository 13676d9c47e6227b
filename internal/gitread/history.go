package gitread

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	moves := r.reflog(ctx)
	if len(moves) == 0 {
		out, err := r.git(ctx, "rev-list", "-1", "--first-parent", fmt.Sprintf("--min-age=%d", moment.Unix()), "HEAD", "--")
		return strings.TrimSpace(out), err
	}
	for _, move := range moves {
		if r.happenedBy(move.commit, move.seconds, moment) {
			return move.commit, nil
		}
	}
	// The whole log is younger: a clone or worktree began at its first entry, a commit just before it.
	first := moves[len(moves)-1]
	if strings.HasPrefix(first.action, "commit") {
		return r.Commit(ctx, first.commit+"^")
	}
	return first.commit, nil
}

// MadeHere returns the commits that were made in this working tree or merged from a local branch, each with its time in whole seconds.
func (r *Repo) MadeHere(ctx context.Context) map[string]time.Time {
	made := map[string]time.Time{}
	for _, move := range r.reflog(ctx) {
		verb, detail, _ := strings.Cut(move.action, ": ")
		first, source, _ := strings.Cut(verb, " ")
		if slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, first) || first == "merge" && r.RemoteURL(strings.Split(source, "/")[0]) == "" ||
			strings.HasSuffix(verb, "(pick)") || strings.HasSuffix(verb, "(continue)") || strings.HasPrefix(detail, "Merge made") {
			made[move.commit] = time.Unix(move.seconds, 0)
		}
	}
	return made
}

// move is an entry of HEAD's reflog.
type move struct {
	commit, action string
	seconds        int64
}

// reflog is newest first, and empty where git keeps none.
func (r *Repo) reflog(ctx context.Context) (moves []move) {
	out, _ := r.git(ctx, "log", "--walk-reflogs", "--date=unix", "--format=%H%x09%gd%x09%gs", "HEAD", "--")
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			_, stamp, _ := strings.Cut(strings.TrimSuffix(fields[1], "}"), "{")
			if seconds, err := strconv.ParseInt(stamp, 10, 64); err == nil {
				moves = append(moves, move{fields[0], fields[2], seconds})
			}
		}
	}
	return moves
}

// CommitsSince lists the commits of HEAD that are no older than a moment.
func (r *Repo) CommitsSince(ctx context.Context, moment time.Time) []string {
	out, _ := r.git(ctx, "rev-list", fmt.Sprintf("--max-age=%d", moment.Unix()), "HEAD", "--")
	return strings.Fields(out)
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
