package pullrequest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
)

// checkout is the clone that holds the pull request.
type checkout struct {
	repo  *gitread.Repo
	head  string
	event *event
}

// base returns the newest commit of the target that the checkout contains. named is --base, or "".
//
// The base supplies the configuration, so no commit that the author could choose may pass for the target.
func (c checkout) base(ctx context.Context, named string) (string, error) {
	if err := c.holdsPullRequest(ctx); err != nil {
		return "", err
	}
	if named != "" {
		return c.forkPoint(ctx, "--base "+named, named)
	}
	if c.head == c.event.merge {
		// The event's own base commit is older than this parent once the target has moved on.
		parents, err := c.repo.Parents(ctx, c.head)
		if err != nil {
			return "", err
		}
		if len(parents) == 2 {
			return c.forkPoint(ctx, "the target of the merge", parents[0])
		}
	}
	if targets := c.targets(); len(targets) > 0 {
		return c.forkPoint(ctx, "the target branch", targets...)
	}
	return c.guess(ctx)
}

// holdsPullRequest guards against judging a description by other code, such as the target's.
func (c checkout) holdsPullRequest(ctx context.Context) error {
	if c.event.head == "" || c.head == c.event.head || c.head == c.event.merge {
		return nil
	}
	head, err := c.repo.Commit(ctx, c.event.head)
	if err != nil {
		return err
	}
	if head != "" {
		if common, err := c.repo.MergeBase(ctx, head, c.head); err != nil || common == head {
			return err
		}
	}
	cure := "check out that commit or its merge"
	if c.repo.Shallow() {
		cure += ", and as this clone is shallow, " + c.event.deepen
	}
	return fmt.Errorf("the checkout (%.7s) does not contain the pull request's last commit (%.7s); %s", c.head, c.event.head, cure)
}

// targets lists what is known to be the target branch. A fork's branch of the same name is not.
func (c checkout) targets() []string {
	targets := slices.DeleteFunc(slices.Clone(c.event.targets), func(target string) bool { return target == "" })
	if c.event.branch == "" {
		return targets
	}
	if c.event.repository == "" && len(targets) == 0 {
		return []string{"refs/remotes/origin/" + c.event.branch, "refs/heads/" + c.event.branch}
	}
	for _, remote := range c.repo.Remotes() {
		if isRepository(c.repo.RemoteURL(remote), c.event.repository) {
			targets = append(targets, "refs/remotes/"+remote+"/"+c.event.branch)
		}
	}
	return targets
}

// isRepository reports whether the whole path of a clone URL is repository.
func isRepository(url, repository string) bool {
	separator := ":" // git@host:owner/name
	if _, rest, found := strings.Cut(url, "://"); found {
		url, separator = rest, "/"
	}
	_, path, _ := strings.Cut(url, separator)
	return repository != "" && strings.EqualFold(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), repository)
}

// forkPoint returns the newest of the checkout's merge bases with targets, which errors call what.
func (c checkout) forkPoint(ctx context.Context, what string, targets ...string) (string, error) {
	var best string
	present := false
	for _, target := range targets {
		commit, err := c.repo.Commit(ctx, target)
		if err != nil {
			return "", err
		} else if commit == "" {
			continue
		}
		present = true
		point, err := c.repo.MergeBase(ctx, commit, c.head)
		if err != nil {
			return "", err
		}
		// A target that already has all the work, as after the merge, would leave none to check.
		if point != "" && (best == "" || best == c.head || point != c.head && c.isAncestor(ctx, best, point)) {
			best = point
		}
	}
	switch {
	case best != "":
		return best, nil
	case c.repo.Shallow():
		return "", fmt.Errorf("this clone is too shallow to show where the work left %s; %s", what, c.event.deepen)
	case present:
		return "", fmt.Errorf("the checkout shares no history with %s; pass --base with the commit that the work began from", what)
	}
	return "", fmt.Errorf("%s is not in this clone; fetch it, or pass --base with a commit that is", what)
}

func (c checkout) isAncestor(ctx context.Context, older, newer string) bool {
	common, _ := c.repo.MergeBase(ctx, older, newer)
	return common == older
}

// guess takes the default branch for the target, on a runner that names none.
func (c checkout) guess(ctx context.Context) (string, error) {
	const what = "the default branch"
	for _, ref := range []string{"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"} {
		if commit, err := c.repo.Commit(ctx, ref); err != nil {
			return "", err
		} else if commit == "" {
			continue
		}
		if base, err := c.forkPoint(ctx, what, ref); base != c.head {
			return base, err
		}
	}
	cure := "pass --base with the target branch"
	if c.repo.Shallow() {
		cure = "this clone is shallow, so " + c.event.deepen + ", and " + cure
	}
	return "", fmt.Errorf("found no main, master or origin/HEAD that the checkout is ahead of; %s", cure)
}
