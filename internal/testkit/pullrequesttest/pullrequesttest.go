// Package pullrequesttest stages a pull request as a CI service does: a server's repository, a runner's clone, and the variables.
package pullrequesttest

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

// Repository is the project's name on the service.
const Repository = "acme/cart"

// Files maps slash-separated paths to content. Content that starts with "-> " makes a symlink, and "#!" a program.
type Files map[string]string

// PullRequest is the branch "feature", proposed for "main".
type PullRequest struct {
	Description string
	// Server is the service's repository. Base is main as it was when the pull request was opened.
	Server, Base, Head string
	// Home is an empty home folder for the runner.
	Home string

	t testing.TB
}

// Open commits base to main and change to the feature branch.
func Open(t testing.TB, base, change Files, description string) *PullRequest {
	t.Helper()
	enginetest.Need(t, "git")
	p := &PullRequest{Description: description, Server: t.TempDir(), Home: t.TempDir(), t: t}
	p.Git(p.Server, "init", "-q", "-b", "main")
	p.Base = p.commit(base)
	p.Git(p.Server, "branch", "feature")
	p.Push(change)
	return p
}

// Push adds a commit to the pull request.
func (p *PullRequest) Push(files Files) {
	p.Git(p.Server, "checkout", "-q", "feature")
	p.Head = p.commit(files)
}

// MoveTarget adds a commit to main and returns it.
func (p *PullRequest) MoveTarget(files Files) string {
	p.Git(p.Server, "checkout", "-q", "main")
	return p.commit(files)
}

// UpdateBranch merges main into the pull request.
func (p *PullRequest) UpdateBranch() {
	p.Git(p.Server, "checkout", "-q", "feature")
	p.Git(p.Server, "merge", "-q", "--no-edit", "main")
	p.Head = p.Git(p.Server, "rev-parse", "HEAD")
}

// Merge makes the service's trial merge and returns it.
func (p *PullRequest) Merge() string {
	p.Git(p.Server, "checkout", "-q", "--detach", "main")
	p.Git(p.Server, "merge", "-q", "--no-ff", "--no-edit", "feature")
	p.Git(p.Server, "update-ref", "refs/pull/7/merge", "HEAD")
	return p.Git(p.Server, "rev-parse", "HEAD")
}

// Clone checks commit out as a runner does: with depth "0", all branches and their history; else that much of the one commit's.
func (p *PullRequest) Clone(commit, depth string) string {
	dir := p.t.TempDir()
	p.Git(dir, "init", "-q")
	p.Git(dir, "remote", "add", "origin", "https://git.example/"+Repository)
	if depth == "0" {
		p.Git(dir, "fetch", "-q", p.Server, commit, "+refs/heads/*:refs/remotes/origin/*")
	} else {
		p.Git(dir, "fetch", "-q", "--depth", depth, p.Server, commit)
	}
	p.Git(dir, "checkout", "-q", "--detach", commit)
	return dir
}

// GitHub returns the variables of a pull_request event whose trial merge is merge.
func (p *PullRequest) GitHub(merge string) []string {
	var body any
	if p.Description != "" {
		body = p.Description
	}
	side := func(ref, sha string) map[string]any {
		return map[string]any{"label": "acme:" + ref, "ref": ref, "sha": sha, "repo": map[string]any{"id": 1296269, "full_name": Repository}}
	}
	event, err := json.Marshal(map[string]any{
		"action": "synchronize", "number": 7, "repository": map[string]any{"full_name": Repository},
		"pull_request": map[string]any{
			"number": 7, "state": "open", "draft": false, "title": "Count the quantity", "body": body, "merge_commit_sha": nil,
			"head": side("feature", p.Head), "base": side("main", p.Base),
		},
	})
	name := filepath.Join(p.t.TempDir(), "event.json")
	if err := errors.Join(err, os.WriteFile(name, event, 0o644)); err != nil {
		p.t.Fatal(err)
	}
	return []string{"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + name, "GITHUB_REF=refs/pull/7/merge", "GITHUB_SHA=" + merge}
}

// GitLab returns the variables of a merge request pipeline for the source branch. A long description is cut as GitLab cuts it.
func (p *PullRequest) GitLab() []string {
	description, truncated := p.Description, "false"
	if runes := []rune(description); len(runes) > 2700 {
		description, truncated = string(runes[:2697])+"...", "true"
	}
	return []string{
		"GITLAB_CI=true", "CI_COMMIT_SHA=" + p.Head, "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_EVENT_TYPE=detached",
		"CI_MERGE_REQUEST_PROJECT_PATH=" + Repository, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.Git(p.Server, "merge-base", "main", "feature"),
		"CI_MERGE_REQUEST_DESCRIPTION=" + description, "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=" + truncated,
	}
}

// Env returns a runner's variables, with none of this process's but those that find programs. No engine answers it.
func (p *PullRequest) Env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + p.Home, "USERPROFILE=" + p.Home,
		"NUHUH_CACHE_DIR=" + filepath.Join(p.Home, "cache"), "NUHUH_PULL=never", "DOCKER_HOST=unix://" + filepath.ToSlash(filepath.Join(p.Home, "none.sock")),
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
	}
}

// Git runs git in dir and returns what it printed.
func (p *PullRequest) Git(dir string, args ...string) string {
	p.t.Helper()
	return projecttest.At(p.t, dir).Git(args...)
}

func (p *PullRequest) commit(files Files) string {
	server := projecttest.At(p.t, p.Server)
	for name, content := range files {
		server.Write(name, content)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			os.Remove(server.Path(name)) // Or else the link fails.
			enginetest.Symlink(p.t, target, server.Path(name))
		}
	}
	return server.Commit()
}
