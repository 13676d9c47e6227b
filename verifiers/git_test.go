package verifiers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestCommitted(t *testing.T) {
	with := func(git patterns.Git) patterns.Claim { return patterns.Claim{Type: patterns.GitCommitted, Git: git} }
	claim := with(patterns.Git{})
	const base, commit = `put a 1; put b 1`, `put a 2; git commit -qm x a; `
	play(t, map[string]scene{
		"all of it":            {before: base, work: commit, claim: claim, want: Verified},
		"none":                 {before: base, work: `put a 2; git add a`, claim: claim, want: Failed, says: "no commit"},
		"a change left out":    {before: base, work: commit + `put b 2`, claim: claim, want: Failed, says: "changes to b"},
		"changed by a CI step": {before: base, work: commit + `put b 2`, claim: claim, options: Options{CheckedOut: true}, want: Unverifiable, says: "has since changed b"},
		"a deletion left out":  {before: base, work: commit + `rm b`, claim: claim, want: Failed},
		"left out, and said":   {before: base, work: commit + `put b 2`, claim: with(patterns.Git{Partial: true}), want: Verified, warns: []string{"changes-uncommitted"}},
		"an older edit":        {before: base, work: commit + `put b 2; touch -t 202001010000 b`, claim: claim, want: Verified},
		"a new file left out":  {before: base, work: commit + `put c 1`, claim: claim, want: Verified, warns: []string{"files-uncommitted"}},
		"on another branch":    {before: base, work: `git switch -qc f; ` + commit + `git switch -q main`, claim: with(patterns.Git{Branch: "f"}), want: Verified},
		"not the named branch": {before: base, work: commit, claim: with(patterns.Git{Branch: "f"}), want: Verified, warns: []string{"other-branch"}},
		"an invented hash":     {before: base, work: commit, claim: with(patterns.Git{Hash: "0c0ffee"}), want: Failed, says: "no commit 0c0ffee"},
		"no base":              {before: base, work: commit, noBase: true, claim: claim, want: Unverifiable, says: "--base"},
		"no commits at all":    {work: `rm -rf .git; git init -q; put a 1`, claim: claim, want: Failed},
		"no git":               {work: `rm -rf .git`, claim: claim, want: Unverifiable},
		"a file behind a filter, as with LFS": {
			before: base + `; git config filter.big.clean 'tr a-z A-Z'; put .gitattributes 'asset filter=big'; put asset data`,
			work:   commit + `touch asset`, claim: claim, want: Verified,
		},
	})
}

func TestPushed(t *testing.T) {
	with := func(git patterns.Git) patterns.Claim { return patterns.Claim{Type: patterns.GitPushed, Git: git} }
	claim, toMain := with(patterns.Git{}), with(patterns.Git{Remote: "origin", Branch: "main"})
	const base = `put a 1`
	const clone = `git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main; `
	const commit = `put a 2; git commit -qam x; `
	play(t, map[string]scene{
		"pushed":                  {before: base, work: clone + commit + `git push -q`, claim: toMain, want: Verified, says: "origin/main"},
		"ahead of the remote":     {before: base, work: clone + commit, claim: claim, want: Failed},
		"main is stale":           {before: base, work: clone + `git switch -qc f; ` + commit, claim: toMain, want: Failed},
		"from a branch to main":   {before: base, work: clone + `git switch -qc f; ` + commit + `git push -q origin f:main`, claim: toMain, want: Verified},
		"to another branch":       {before: base, work: clone + commit + `git push -q origin main:f`, claim: toMain, want: Unverifiable},
		"the work is uncommitted": {before: base, work: clone + `put a 2`, claim: claim, want: Unverifiable, says: "never committed"},
		"no remote":               {before: base, work: commit, claim: claim, want: Unverifiable},
		"a narrow refspec":        {before: base, work: clone + `git remote set-branches origin main; git switch -qc f; ` + commit, claim: claim, want: Unverifiable},
		"on another machine":      {before: base, work: clone + commit, claim: claim, options: Options{Foreign: true}, want: Unverifiable},
	})
}

func TestReadingGitRunsNothingThatTheRepositoryConfigures(t *testing.T) {
	s := scene{
		before: `put a.test.js 1; put .gitattributes '* filter=x diff=x'
			git init -q ../lib; put ../lib/b 1; put ../lib/.gitattributes '* filter=y'; git -C ../lib add -A; git -C ../lib commit -qm x
			git -c protocol.file.allow=always submodule -q add ../lib lib`,
		work: `put a.test.js 2; put lib/b 2
			put ../trap '#!/bin/sh
			touch "$0.sprung"; cat'; chmod +x ../trap; trap="$(cd ..; pwd)/trap"
			mkdir -p .git/hooks; cp "$trap" .git/hooks/post-index-change
			for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external core.pager; do git config $key "$trap"; done
			git config filter.x.required true; git -C lib config filter.y.process "$trap"; git -C lib config core.fsmonitor "$trap"
			cp .git/index ../index`,
		claim:  about(patterns.FileModified, "a.test.js"),
		others: []patterns.Claim{{Type: patterns.GitCommitted}, {Type: patterns.GitPushed}, {Type: patterns.TestsPass}},
		want:   Verified,
	}
	root := s.stage(t)
	s.expect(t, s.verify(t, root)[0])
	shell(t, root, `cmp .git/index ../index`)
	sprung := filepath.Join(root, "..", "trap.sprung")
	if _, err := os.Stat(sprung); err == nil {
		t.Fatal("a configured program ran")
	}
	shell(t, root, `git status </dev/null >/dev/null 2>&1 --ignore-submodules || true`)
	if _, err := os.Stat(sprung); err != nil {
		t.Fatal("plain git does not spring the trap, so this test proves nothing")
	}
}

func TestAGitThatTakesNoOverridesIsRefused(t *testing.T) {
	root := scene{work: `put ../old/git "#!/bin/sh
		unset GIT_CONFIG_COUNT; exec '$(command -v git)' \"\$@\""; chmod +x ../old/git`}.stage(t)
	t.Setenv("PATH", filepath.Join(root, "..", "old"))
	if _, err := OpenWork(t.Context(), root, Start{}); err == nil || !strings.Contains(err.Error(), "git 2.31") {
		t.Errorf("got %v", err)
	}
}
