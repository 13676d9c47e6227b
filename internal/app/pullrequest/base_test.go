package pullrequest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
)

// staged is a runner, and the base that it must find, or else words of the error.
type staged struct {
	dir       string
	variables []string
	options   Options
	want      string
}

func TestTheBaseIsTheNewestCommitOfTheTargetInTheCheckout(t *testing.T) {
	type pull = *pullrequesttest.PullRequest
	elsewhere := func(base string) Options { return Options{Source: text(""), Request: check.Request{Base: base}} }
	mergedResult := func(p pull, merge, target string) []string {
		return append(p.GitLab(), "CI_MERGE_REQUEST_EVENT_TYPE=merged_result", "CI_COMMIT_SHA="+merge, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+target)
	}
	// In every case the target has moved on since the pull request was opened.
	for name, stage := range map[string]func(t *testing.T, p pull, moved string) staged{
		"GitHub's merge, two deep": func(_ *testing.T, p pull, moved string) staged {
			merge := p.Merge()
			return staged{dir: p.Clone(merge, "2"), variables: p.GitHub(merge), want: moved}
		},
		"GitHub's merge, with the target further on still": func(_ *testing.T, p pull, moved string) staged {
			merge := p.Merge()
			p.MoveTarget(files{"c.txt": "c"})
			return staged{dir: p.Clone(merge, "0"), variables: p.GitHub(merge), want: moved}
		},
		"GitHub's merge, one deep": func(_ *testing.T, p pull, _ string) staged {
			merge := p.Merge()
			return staged{dir: p.Clone(merge, "1"), variables: p.GitHub(merge), want: "too shallow to show where the work left the target of the merge; set `fetch-depth: 0`"}
		},
		"the head": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "0"), variables: p.GitHub(p.Merge()), want: p.Base}
		},
		"the head, where the event names the target's tip": func(_ *testing.T, p pull, moved string) staged {
			opened := p.Base
			p.Base = moved
			return staged{dir: p.Clone(p.Head, "0"), variables: p.GitHub(p.Merge()), want: opened}
		},
		"the head, one deep": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "1"), variables: p.GitHub(p.Merge()), want: "fetch-depth: 0"}
		},
		"a head that is itself a merge of the target": func(_ *testing.T, p pull, moved string) staged {
			p.UpdateBranch()
			return staged{dir: p.Clone(p.Head, "0"), variables: p.GitHub(p.Merge()), want: moved}
		},
		"a head that has since been merged": func(_ *testing.T, p pull, _ string) staged {
			merge := p.Merge()
			p.Git(p.Server, "branch", "-f", "main", merge)
			return staged{dir: p.Clone(p.Head, "0"), variables: p.GitHub(merge), want: p.Base}
		},
		"a fork whose main is the author's": func(_ *testing.T, p pull, _ string) staged {
			p.Git(p.Server, "checkout", "-q", "feature")
			p.Git(p.Server, "branch", "-f", "main", "feature")
			p.Push(files{"c.txt": "c"})
			dir := p.Clone(p.Head, "0")
			p.Git(dir, "remote", "set-url", "origin", "https://git.example/author/"+pullrequesttest.Repository)
			return staged{dir: dir, variables: p.GitHub(""), want: p.Base}
		},
		"pull_request_target with the merge checked out": func(_ *testing.T, p pull, moved string) staged {
			return staged{dir: p.Clone(p.Merge(), "0"), variables: append(p.GitHub(moved), "GITHUB_REF=refs/heads/main"), want: moved}
		},
		"pull_request_target with the target checked out": func(_ *testing.T, p pull, moved string) staged {
			return staged{dir: p.Clone(moved, "0"), variables: append(p.GitHub(moved), "GITHUB_REF=refs/heads/main"), want: "does not contain the pull request's last commit"}
		},
		"a merge queue": func(t *testing.T, p pull, moved string) staged {
			merge := p.Merge()
			return staged{dir: p.Clone(merge, "0"), variables: eventFile(t, fmt.Sprintf(`{"merge_group": {"head_sha": %q, "base_sha": %q}}`, merge, moved)), want: moved}
		},
		"GitLab's source branch": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "20"), variables: p.GitLab(), want: p.Base}
		},
		"GitLab's source branch, too shallow": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "1"), variables: p.GitLab(), want: "GIT_DEPTH: 0"}
		},
		"GitLab's merged result": func(_ *testing.T, p pull, moved string) staged {
			merge := p.Merge()
			return staged{dir: p.Clone(merge, "20"), variables: mergedResult(p, merge, moved), want: moved}
		},
		"GitLab's merged result, squashed": func(_ *testing.T, p pull, moved string) staged {
			squash := p.Git(p.Server, "commit-tree", "-p", moved, "-m", "Squash", p.Merge()+"^{tree}")
			return staged{dir: p.Clone(squash, "20"), variables: mergedResult(p, squash, moved), want: moved}
		},
		"another runner with --base": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "0"), options: elsewhere("origin/main"), want: p.Base}
		},
		"another runner with a --base that is missing": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "0"), options: elsewhere("trunk"), want: "--base trunk is not in this clone"}
		},
		"another runner, shallow": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "1"), options: elsewhere("origin/main"), want: "git fetch --unshallow"}
		},
		"another runner with no --base": func(_ *testing.T, p pull, _ string) staged {
			return staged{dir: p.Clone(p.Head, "0"), options: elsewhere(""), want: p.Base}
		},
		"another runner on the default branch": func(_ *testing.T, p pull, moved string) staged {
			return staged{dir: p.Clone(moved, "0"), options: elsewhere(""), want: "pass --base"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, "")
			s := stage(t, p, p.MoveTarget(files{"b.txt": "moved"}))
			report, err := run(t, p, s.dir, s.variables, s.options)
			if report.Base != s.want && (err == nil || !strings.Contains(s.want, " ") || !strings.Contains(err.Error(), s.want)) {
				t.Errorf("got %q, %v; want %q", report.Base, err, s.want)
			}
		})
	}
}

func TestWhatTheTargetChangedIsNotTheAuthorsWork(t *testing.T) {
	p := open(t, "I updated `a.txt`. I updated `b.txt`.")
	p.MoveTarget(files{"b.txt": "moved"})
	merge := p.Merge()
	for _, commit := range []string{merge, p.Head} {
		report, err := run(t, p, p.Clone(commit, "0"), p.GitHub(merge), Options{})
		if got := statuses(report); err != nil || got != "file-modified verified, file-modified failed" {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestARemoteIsTheRepositoryOnlyByItsWholePath(t *testing.T) {
	for url, want := range map[string]bool{
		"https://git.example/acme/cart":                       true,
		"https://gitlab-ci-token:x@git.example/Acme/cart.git": true,
		"ssh://git@git.example:2222/acme/cart.git":            true,
		"git@git.example:acme/cart.git":                       true,
		"https://git.example/author/acme/cart":                false,
		"https://git.example/not-acme/cart":                   false,
	} {
		if got := isRepository(url, "acme/cart"); got != want {
			t.Errorf("%s: got %v", url, got)
		}
	}
}
