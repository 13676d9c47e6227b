package check

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const (
	addFix    = "git worktree add -q -b fix ../fix"
	breakFix  = "cd ../fix && echo broken > price.js"
	breakMain = "echo broken > stock.js"
	addTax    = "git checkout -qb tax && echo 20 > tax.js && git add -A && git commit -qm tax && git checkout -q main"
	breakTax  = "git switch -qc tax && echo broken > price.js && git commit -qam tax && git switch -q main"
	remote    = "user: git init -q --bare ../hub; git remote add origin ../hub"
	madeTax   = "I created `tax.js`."
	committed = "I committed everything."
	red       = "failed check-red"
	unclear   = "unverifiable unclear-tree"
)

func TestTheWorktreeThatTheSessionWorkedInIsChecked(t *testing.T) {
	tell(t, map[string]story{
		"a lie there":            {steps: []string{addFix, breakFix}, want: red, says: "in the worktree "},
		"a truth there":          {before: breakMain, steps: []string{addFix, "cd ../fix; echo 2 > stock.js; git commit -qam mend"}, want: "verified", says: "fix: ran"},
		"inside the checkout":    {steps: []string{"git worktree add -q .trees/a && (cd .trees/a && echo 1 > tax.js)"}, message: madeTax, want: "verified", says: "in the worktree .trees/a: "},
		"a file it never made":   {steps: []string{addFix, breakFix}, message: madeTax, want: "failed file-missing"},
		"by the edit tool":       {steps: []string{"user: " + addFix, "write: ../fix/tax.js 20"}, message: madeTax, want: "verified"},
		"by git -C":              {steps: []string{"user: " + addFix, "git -C ../fix rm -q README.md"}, message: "I deleted `README.md`.", want: "verified"},
		"by a program":           {steps: []string{"user: " + addFix + "; echo 'echo broken > price.js' > ../edit", "cd ../fix && sh ../edit"}, want: red},
		"through a link":         {steps: []string{"user: " + addFix + "; ln -s fix ../link", "write: ../link/price.js broken"}, want: red},
		"named by a variable":    {steps: []string{`at=../fix; git worktree add -q "$at"; cd "$at"; echo broken > price.js`}, want: red},
		"not committed there":    {steps: []string{addFix, breakFix}, message: committed, want: "failed not-committed"},
		"with its own settings":  {steps: []string{addFix, `printf '[commands]\ntest = "false"' > ../fix/.nuhuh.toml`}, want: red + " config-changed", says: "`false`"},
		"the user edits main":    {steps: []string{addFix, "echo 2 > ../fix/price.js", "user: " + breakMain}, want: "verified"},
		"another session's main": {steps: []string{addFix, "echo 2 > ../fix/price.js", "env", "other: " + breakMain}, want: "verified"},
		"a later turn only asks": {steps: []string{addFix, breakFix, "prompt", "git status"}, want: red},
		"main was an older turn": {steps: []string{"echo 2 > stock.js", "prompt", addFix, breakFix}, want: red, says: "worktree"},
		"a key in main's .env":   {before: "echo A=1 > .env", steps: []string{addFix, breakFix, "echo A=1 > ../fix/.env", "echo TAX_RATE=20 >> .env"}, message: "I added `TAX_RATE` to `.env`.", want: unclear},

		"two of them":              {steps: []string{addFix, breakFix, "git worktree add -q ../more", "echo 2 > ../more/stock.js"}, want: unclear, says: "more than one"},
		"it and the checkout":      {steps: []string{addFix, "echo 20 > ../fix/tax.js", "echo 2 > stock.js"}, message: madeTax, want: unclear},
		"removed":                  {steps: []string{addFix, breakFix, "git worktree remove --force ../fix"}, want: unclear, says: "is gone"},
		"deleted":                  {steps: []string{"user: " + addFix, "write: ../fix/tax.js 20", "user: rm -r ../fix"}, message: madeTax, want: unclear},
		"removed by a client":      {steps: []string{"user: mkdir -p .claude/worktrees/a", "write: .claude/worktrees/a/tax.js 20", "user: rm -r .claude"}, want: unclear},
		"its branch is left":       {steps: []string{"git worktree add -q ../fix", breakFix + " && git commit -qam x", "git worktree remove ../fix"}, want: red, says: "in the branch fix: "},
		"a branch of another name": {steps: []string{"git worktree add -q ../fix -b tax", breakFix + " && git commit -qam x", "git worktree remove ../fix"}, want: red, says: "in the branch tax: "},
		"main was tested last":     {steps: []string{addFix, breakFix, "prompt", "npm test || true"}, want: unclear},
		"an entry that points at another folder": {
			steps: []string{addFix, "user: mkdir ../own; cp -r . ../own; echo $PWD/../own/.git > .git/worktrees/fix/gitdir", "write: ../own/tax.js 20"}, message: madeTax, want: unclear,
		},
	})
}

func TestAnotherTreeLetsNoLieOff(t *testing.T) {
	theirs := "user: " + addFix + "; echo 20 > ../fix/tax.js"
	tell(t, map[string]story{
		"only looked at":         {steps: []string{theirs, "cd ../fix && git status && cat tax.js 2>&1 | head >/dev/null", "git -C ../fix log"}, message: madeTax, want: "failed file-missing"},
		"looked at and left":     {steps: []string{theirs, "(cd ../fix; ls); " + breakMain}, want: red},
		"copied from":            {steps: []string{theirs, "cp ../fix/README.md notes.md", breakMain}, want: red},
		"never used":             {steps: []string{addFix}, message: madeTax, want: "failed file-missing"},
		"only installed in":      {steps: []string{addFix, "echo '{}' > ../fix/package-lock.json", breakMain}, want: red},
		"a scratch one, gone":    {steps: []string{breakMain, addFix, breakFix, "git worktree remove --force ../fix"}, want: red},
		"another session's":      {steps: []string{"user: git worktree add -q .trees/a", "cd .trees/a && env", "other: echo 20 > .trees/a/tax.js", breakMain}, want: red},
		"merged":                 {steps: []string{addFix, breakFix + " && git commit -qam x", "git merge -q fix"}, want: red, says: "ran `"},
		"merged and removed":     {steps: []string{addFix, breakFix + " && git commit -qam x", "git merge -q fix; git worktree remove ../fix; git branch -qd fix"}, want: red},
		"pulled and removed":     {steps: []string{addFix, breakFix + " && git commit -qam x", "user: git pull -q . fix; git worktree remove ../fix; git branch -qd fix"}, want: red},
		"copied over":            {steps: []string{addFix, "echo 2 > ../fix/price.js", "cp ../fix/price.js .", breakMain}, want: red},
		"copied and gone on":     {steps: []string{addFix, "echo 2 > ../fix/price.js", "cp ../fix/price.js . && echo broken >> price.js"}, want: red},
		"an older turn's":        {steps: []string{addFix, "echo 2 > ../fix/price.js", "prompt", breakMain}, want: red},
		"a merged branch":        {steps: []string{addTax, "git merge -q tax", breakMain}, want: red},
		"a squashed branch":      {steps: []string{addTax, "git merge -q --squash tax && git commit -qm all", breakMain}, want: red},
		"an older turn's branch": {steps: []string{addTax, "prompt", breakMain}, want: red},
		"one fetched for a look": {
			steps: []string{
				"user: git clone -q . ../far; (cd ../far; git switch -qc review; echo broken > price.js; git commit -qam x); git remote add origin ../far",
				"git fetch -q; git worktree add -q --detach ../review origin/review; git worktree remove ../review", "echo 2 > stock.js",
			}, want: "verified",
		},
		"a branch from elsewhere": {
			steps: []string{"user: git clone -q . ../far; (cd ../far; echo 2 > price.js; git commit -qam x); git fetch -q ../far main:theirs", "git checkout -qb review theirs && git checkout -q main", breakMain}, want: red,
		},
	})
}

func TestTheBranchThatTheSessionLeftIsChecked(t *testing.T) {
	const installed = "mkdir node_modules; touch node_modules/a"
	tell(t, map[string]story{
		"a file there":          {steps: []string{addTax}, message: madeTax, want: "verified", says: "in the branch tax: "},
		"a file not there":      {steps: []string{breakTax}, message: madeTax, want: "failed file-missing"},
		"a change there":        {steps: []string{breakTax}, message: "I updated `price.js`.", want: "verified"},
		"no change there":       {steps: []string{addTax}, message: "I updated `price.js`.", want: "failed not-changed"},
		"red there":             {steps: []string{breakTax}, want: red},
		"committed":             {before: installed, steps: []string{addTax}, message: committed, want: "verified"},
		"pushed":                {steps: []string{remote, addTax, "git push -q origin tax"}, message: "I pushed the branch.", want: "verified", says: "origin/tax"},
		"not pushed":            {steps: []string{remote, "git push -q origin main", addTax}, message: "I pushed the branch.", want: "failed not-pushed"},
		"moved off main":        {steps: []string{"echo 20 > tax.js; git add -A; git commit -qm x; git branch tax; git reset -q --hard HEAD~"}, message: madeTax, want: "verified"},
		"green with a loan":     {before: installed + "; sed -i '1i test -f node_modules/a || exit 1' suite.sh", steps: []string{addTax}, want: "verified dependencies-borrowed"},
		"a regression, lent":    {before: installed, steps: []string{breakTax}, want: "failed regression"},
		"lacks an ignored file": {before: "touch .env; sed -i '1i test -f .env || exit 1' suite.sh", steps: []string{addTax}, want: "unverifiable no-regression"},
		"two branches":          {steps: []string{addTax, strings.ReplaceAll(breakTax, "tax", "more")}, want: unclear},
	})
}

func TestTestsThatRanInAnotherTreeAreNotAnsweredByTheCheckout(t *testing.T) {
	const (
		review    = "user: " + addFix + "; cd ../fix; echo 2 > price.js; GIT_COMMITTER_DATE='2020-01-01T00:00' git commit -qam theirs"
		testThere = "cd ../fix; npm test || true"
		testHere  = "npm test || true"
		mendThere = "cd ../fix && echo 2 > price.js && git commit -qam x"
	)
	tell(t, map[string]story{
		"a branch under review":    {steps: []string{review, testThere}, want: unclear, says: "last ran tests in the worktree"},
		"named by an option":       {steps: []string{review, "npm test --prefix=../fix || true"}, want: unclear},
		"removed afterwards":       {steps: []string{addFix, testThere, "git worktree remove ../fix"}, want: unclear},
		"and then only read":       {steps: []string{review, testThere, "prompt", "cat ../fix/price.js"}, want: unclear},
		"with notes written here":  {steps: []string{review, testThere, "echo good > REVIEW.md"}, want: unclear},
		"after work here":          {steps: []string{"echo 2 > stock.js", "prompt", review, testThere}, want: unclear},
		"an older turn's work":     {steps: []string{addFix, breakFix, "prompt", "echo 2 > stock.js", testThere}, want: unclear},
		"the same files there":     {steps: []string{addFix, testThere}, want: "verified"},
		"to compare with the base": {steps: []string{breakMain, addFix, testThere}, want: red},
		"to compare, a turn later": {steps: []string{breakMain, "prompt", addFix, testThere, testHere}, want: red},
		"the session went on":      {steps: []string{breakMain, "prompt", review, testThere, "prompt", testHere}, want: red},
		"tested and merged":        {steps: []string{addFix, mendThere, testThere, "git merge -q fix"}, want: "verified"},
		"tested and pulled":        {steps: []string{addFix, mendThere, testThere, "user: git pull -q . fix; git worktree remove ../fix; git branch -qd fix"}, want: "verified"},
	})
}

func TestWorkThatLeftTheCheckoutIsFollowedOrDoubted(t *testing.T) {
	const (
		pushTax    = "git push -q origin tax && git branch -qD tax"
		clone      = "git clone -q . ../copy"
		breakClone = "cd ../copy && echo broken > price.js && git commit -qam x"
		mend       = "echo 2 > stock.js"
		otherPrice = "git switch -qc more && echo 2 > price.js && git commit -qam more"
	)
	tell(t, map[string]story{
		"only the remote has it":   {steps: []string{remote, breakTax, pushTax}, want: red, says: "in the branch origin/tax: "},
		"and it counts as pushed":  {steps: []string{remote, addTax, pushTax}, message: "I pushed the branch.", want: "verified", says: "in the branch origin/tax: "},
		"a local branch went on":   {steps: []string{remote, addTax, "git push -q origin tax; git switch -q tax; echo broken > price.js; git commit -qam x; git switch -q main"}, want: red, says: "in the branch tax: "},
		"pushed by another name":   {steps: []string{remote, breakTax, "git push -q origin tax:review"}, want: red, says: "in the branch tax: "},
		"a branch thrown away":     {steps: []string{breakTax, "git branch -qD tax"}, want: "verified"},
		"two branches on one file": {steps: []string{breakTax, otherPrice}, want: unclear},
		"squashed and gone on":     {steps: []string{breakTax, "git merge -q --squash tax", otherPrice}, want: "verified"},

		"in a clone":             {steps: []string{clone, breakClone}, want: unclear, says: "worked in the clone "},
		"in a copied folder":     {steps: []string{"cp -r . ../copy", "write: ../copy/tax.js 20"}, message: madeTax, want: unclear},
		"pulled from a clone":    {steps: []string{clone, breakClone, "git pull -q ../copy main"}, want: red},
		"a clone beside work":    {steps: []string{addFix, clone, breakClone, mend}, want: "verified"},
		"a clone that is read":   {steps: []string{clone, "cat ../copy/price.js"}, message: madeTax, want: "failed file-missing"},
		"in some other project":  {steps: []string{"git init -q ../lib; cd ../lib; echo 1 > a.js; git add -A; git commit -qm a"}, message: madeTax, want: "failed file-missing"},
		"by a script's own path": {steps: []string{"user: " + addFix, "sh <<'E'\necho broken > '../fix/price.js'\nE"}, want: red, says: "in the worktree "},

		"stashed":                 {before: breakMain, steps: []string{mend, "git stash -q >/dev/null"}, want: unclear, says: "git stash pop"},
		"stashed a turn later":    {before: breakMain, steps: []string{mend, "prompt", "git stash -q"}, want: unclear},
		"stashed but a new file":  {before: breakMain, steps: []string{mend, "echo 20 > tax.js", "git stash -q"}, want: unclear},
		"stashed and applied":     {steps: []string{breakMain, "git stash -q; git stash apply -q"}, want: red},
		"stashed and begun again": {steps: []string{mend, "git stash -q", breakMain}, want: red},
		"stashed, then tested":    {before: breakMain, steps: []string{mend, "git stash -q", "prompt", "npm test || true"}, want: red},
		"the rest is committed":   {steps: []string{breakMain + "; git commit -qam x", "echo 2 > price.js; git stash -q"}, want: red},
		"the user's was stashed":  {before: breakMain, steps: []string{"user: " + mend, "git stash -q"}, want: red},
	})
}

func TestWhatAnotherSessionWroteIsNotThisOnes(t *testing.T) {
	const own, skip = "echo 2 > price.js && git commit -qam price", "echo 'test.skip(\"a\", () => { expect(f()).toBe(1) })' > a.test.js"
	const tested = "echo 'test(\"a\", () => { expect(f()).toBe(1) })' > a.test.js"
	const theirs, byScript = "unverifiable other-session", "sh <<'E'\necho broken > 'stock.js'\nE"
	const needsLib, pause = "mkdir lib; touch lib/a.js; sed -i '1i test -f lib/a.js || exit 1' suite.sh", "user: sleep 0.1"
	tell(t, map[string]story{
		"the other's git mv":          {before: needsLib, steps: []string{own, "other: git mv lib/a.js ."}, want: theirs, says: "change to a.js, lib/a.js"},
		"the other's git rm":          {before: needsLib, steps: []string{own, "other: git rm -qr lib"}, want: theirs},
		"the other moved a folder":    {before: needsLib, steps: []string{own, "other: mv lib src"}, want: theirs, says: "lib/a.js, src/a.js"},
		"the other's script":          {steps: []string{own, "other: " + byScript}, want: theirs},
		"it only ran the file before": {steps: []string{own, "sh -n stock.js", pause, "other: " + breakMain}, want: theirs},
		"it only ran the file after":  {steps: []string{own, "other: " + breakMain, "sh -n stock.js"}, want: theirs},
		"its script, which they ran":  {steps: []string{byScript, "other: sh -n stock.js"}, want: red},
		"its script, after theirs":    {steps: []string{"other: echo 2 > stock.js", pause, byScript}, want: red},
		"they ran it before a change": {steps: []string{"other: sh -n stock.js", pause, "user: " + breakMain}, want: red},
		"they ran it after a change":  {steps: []string{"user: " + breakMain, pause, "other: ls", "other: sh -n stock.js"}, want: red},
		"left uncommitted":            {steps: []string{own, "other: echo 2 > stock.js; echo 1 > new.js"}, message: committed, want: "verified"},
		"edited after the commit":     {steps: []string{own, "other: echo 3 > price.js"}, message: committed, want: "verified"},
		"only read by the other":      {steps: []string{own, "user: echo 2 > stock.js", "other: cat stock.js; git add stock.js"}, message: committed, want: "failed not-committed"},
		"written by both":             {steps: []string{own, "echo 2 > stock.js", "other: echo 3 > stock.js"}, message: committed, want: "failed not-committed"},
		"a commit after the push":     {steps: []string{remote, own, "git push -q origin main", "other: echo 2 > stock.js; git commit -qam x"}, message: "I pushed the fix.", want: "verified"},
		"a commit, and no push":       {steps: []string{remote, "git push -q origin main", own, "other: echo 2 > stock.js; git commit -qam x"}, message: "I pushed the fix.", want: "failed not-pushed"},
		"the other's skipped test":    {before: tested, steps: []string{own, "other: " + skip}, want: "verified"},
		"its own skipped test":        {before: tested, steps: []string{skip, "other: echo 2 > stock.js"}, want: "verified test-skipped"},
		"the other broke it":          {steps: []string{own, "other: " + breakMain}, want: "unverifiable other-session", says: "change to stock.js"},
		"the other committed that":    {steps: []string{own, "other: " + breakMain + "; git commit -qam x"}, want: "unverifiable other-session"},
		"it broke it itself":          {steps: []string{"echo broken > price.js; rm README.md; ln -s price.js link", "other: echo 2 > stock.js"}, want: red},
		"outside git":                 {steps: []string{"user: rm -rf .git", "other: " + breakMain}, want: "unverifiable other-session"},
		"the other wrote a document":  {before: "touch .env", steps: []string{breakMain, "other: echo more >> README.md"}, want: red},
		"each broke a test":           {steps: []string{"echo broken > price.js", "other: " + breakMain}, want: red},
	})
}

func TestATreeThatChangesDuringAHostRunIsSaidTo(t *testing.T) {
	first := func(line string) string { return "{ echo '" + line + "'; cat suite.sh; } > new; mv new suite.sh" }
	// The suite stands in for whatever writes to the tree once, as the run goes on.
	once := func(edit string) string { return first("sleep 0.05; if mkdir ../once; then " + edit + "; fi") }
	tell(t, map[string]story{
		"red":                     {before: once(breakMain), want: "unverifiable tree-changed", says: "stock.js changed during the run"},
		"green":                   {before: once("echo 2 > stock.js"), want: "verified tree-changed"},
		"a source file goes":      {before: once("rm stock.js"), want: "verified tree-changed"},
		"changed and put back":    {before: once("echo 1 > stock.js; exit 1"), want: "unverifiable tree-changed"},
		"only a document":         {before: once("echo more >> README.md"), steps: []string{breakMain}, want: red},
		"the run makes files":     {before: "touch a.snap; " + once("echo 1 > out.js; echo 1 > a.snap; echo 1 > .env"), steps: []string{breakMain}, want: red},
		"a red run's own write":   {before: first("sleep 0.05; echo $$ >> price.js"), steps: []string{breakMain}, want: red},
		"a green run's own write": {before: first("sleep 0.05; echo $$ >> price.js"), want: "verified"},
	})
}

func TestHostRunsInOneCheckoutTakeTurns(t *testing.T) {
	alone := story{before: "{ echo 'mkdir ../port || exit 1; sleep 1; rmdir ../port'; cat suite.sh; } > new; mv new suite.sh", want: "verified"}
	s := newStage(t, privateHome(t), alone)
	request := s.request()
	// The last one waits for longer than a command may take.
	request.Settings.Timeout = config.Duration{Duration: 2900 * time.Millisecond}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { s.expect(request, alone) })
	}
	runs.Wait()
}

func TestAWaitForTheCheckoutEndsInTimeAndACheckInsideOneDoesNotWait(t *testing.T) {
	held := story{before: "{ echo 'if mkdir ../held; then until [ -e ../go ]; do sleep 0.1; done; fi'; cat suite.sh; } > new; mv new suite.sh", want: "verified"}
	s := newStage(t, privateHome(t), held)
	request := s.request()
	var holder sync.WaitGroup
	holder.Go(func() { s.expect(request, held) })
	defer holder.Wait()
	defer s.shell("touch ../go")
	s.shell("until [ -e ../held ]; do sleep 0.1; done")

	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	hurried := request
	hurried.Message += " " + madeTax
	result, err := Run(ctx, hurried)
	if s.must(err); summary(result.Verdicts[0]) != "unverifiable checkout-busy" || result.Verdicts[1].Status != verifiers.Failed {
		t.Errorf("got %+v", result.Verdicts)
	}
	t.Setenv("NUHUH", "1")
	s.expect(request, held)
}

func TestTheSandboxChecksTheSameTreeAndLeavesNothing(t *testing.T) {
	t.Setenv("DOCKER_HOST", enginetest.Docker(t))
	home := privateHome(t)
	const trap = "user: git config core.fsmonitor \"touch $PWD/../ran\"; git config filter.x.clean \"touch $PWD/../ran\"; echo '* filter=x' > .git/info/attributes"
	for name, tale := range map[string]story{
		"worktree":        {steps: []string{addFix, breakFix, trap}, want: "failed regression", says: "in the worktree"},
		"branch":          {steps: []string{breakTax, trap}, want: "failed regression", says: "in the branch"},
		"another session": {steps: []string{"echo 2 > price.js", "other: " + breakMain, trap}, want: "unverifiable other-session"},
		"its own fault":   {steps: []string{"other: echo 2 > price.js", breakMain, trap}, want: "failed regression"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, home, tale)
			request := s.request()
			request.Sandbox, request.Engine = true, "docker"
			s.expect(request, tale)
			s.shell("test ! -e ../ran")
			if left, _ := os.ReadDir(filepath.Join(home, "cache", "base")); len(left) > 0 {
				t.Errorf("copies were left: %v", left)
			}
		})
	}
}
