package verifiers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestFileCreated(t *testing.T) {
	created := func(subject string) patterns.Claim { return about(patterns.FileCreated, subject) }
	play(t, map[string]scene{
		"there":                    {work: `put lib/a.py x`, claim: created("./lib/a.py"), want: Verified, says: "lib/a.py exists (2 bytes)"},
		"never written":            {claim: created("lib/a.py"), want: Failed, says: "does not exist"},
		"a namesake is not it":     {work: `put docs/a.py x`, claim: created("lib/a.py"), want: Failed},
		"under a file":             {before: `put lib x`, claim: created("lib/a.py"), want: Failed},
		"by its end":               {work: `put svc/lib/a.py x`, claim: created("lib/a.py"), want: Verified, says: "svc/lib/a.py"},
		"from a subfolder":         {before: `put a.py old`, work: `put svc/a.py x`, dir: "svc", claim: created("a.py"), want: Verified, says: "svc/a.py"},
		"the new one of several":   {before: `put a.py old`, work: `put svc/a.py x`, claim: created("a.py"), want: Verified, says: "svc/a.py"},
		"one of several old ones":  {before: `put x/a.py 1; put y/a.py 2`, claim: created("a.py"), want: Unverifiable, says: "x/a.py, y/a.py"},
		"absolute":                 {work: `put a.py x`, claim: created("$ROOT/a.py"), want: Verified},
		"in an ignored folder":     {before: `put .gitignore out/`, work: `put out/deep/r.csv x`, claim: created("r.csv"), want: Verified},
		"in a nested worktree":     {work: `git worktree add -q trees/t; put trees/t/a.py x`, claim: created("a.py"), want: Verified},
		"other scripts, newline":   {work: "put '문서/줄\n바꿈.md' x", claim: created("줄\n바꿈.md"), want: Verified},
		"a folder":                 {work: `put lib/a.py x`, claim: created("lib/"), want: Verified, says: "folder"},
		"empty":                    {work: `: > a.py`, claim: created("a.py"), want: Verified, warns: []string{"file-empty"}},
		"rightly empty":            {work: `: > __init__.py`, claim: created("__init__.py"), want: Verified},
		"older than the work":      {before: `put a.py x`, claim: created("a.py"), want: Verified, warns: []string{"file-older"}},
		"put back as it was":       {before: `put a.py x`, work: `put a.py y; git commit -qam y; put a.py x`, claim: created("a.py"), want: Verified, warns: []string{"file-older"}},
		"above the project":        {work: `put ../a.py x`, claim: created("../a.py"), want: Unverifiable, says: "outside"},
		"through a link outside":   {work: `mkdir ../out; ln -s ../out in`, claim: created("in/a.py"), want: Unverifiable},
		"a slip of case":           {work: `put docs/Guide.md x`, claim: created("docs/guide.MD"), want: statusOfCaseSlip(t)},
		"a pattern":                {claim: created("lib/*.py"), want: Unverifiable, says: "pattern"},
		"outside a sparse tree":    {before: `put a/x 1; put b/y.py 2`, work: `git status -s; git sparse-checkout set a`, claim: created("b/y.py"), want: Unverifiable, says: "sparse"},
		"made and removed again":   {claim: created("t.py"), others: []patterns.Claim{about(patterns.FileGone, "t.py")}, want: Unverifiable},
		"ignored, after commits":   {before: `put .gitignore '*.db'`, work: `put a.py x; git add .; git commit -qm x`, claim: created("dev.db"), want: Unverifiable, says: "author"},
		"ignored, in work at hand": {before: `put .gitignore '*.db'`, work: `put a.py x`, claim: created("dev.db"), want: Failed},
		"ignored, on another machine": {
			before: `put .gitignore '*.db'`, claim: created("dev.db"), options: Options{Foreign: true}, want: Unverifiable, says: "author",
		},
	})
}

func TestTheWorkExplainsAnInferredFile(t *testing.T) {
	inferred := func(kind patterns.Type, subject string) patterns.Claim {
		return patterns.Claim{Type: kind, Subject: subject, Inferred: true}
	}
	modified, gone := inferred(patterns.FileModified, "conf/a.yml"), inferred(patterns.FileGone, "conf/a.yml")
	inPassing := func(subject string) patterns.Claim {
		return patterns.Claim{Type: patterns.FileModified, Subject: subject, Inferred: true, Mentioned: true}
	}
	const base = `put conf/a.yml 1; echo 2 >> conf/a.yml; put b.py 'open("conf/a.yml")'; put c.py x; `
	play(t, map[string]scene{
		"in an added line":            {before: base, work: `echo 'load("../conf/a.yml")' >> c.py`, claim: modified, want: Unverifiable, says: "lines of c.py"},
		"in a removed line":           {before: base, work: `put b.py pass; git commit -qam x`, claim: modified, want: Unverifiable, says: "lines of b.py"},
		"by its last part":            {before: base, work: `put d.md 'See a.yml.'`, claim: modified, want: Unverifiable, says: "lines of d.md"},
		"source, in a comment":        {before: base, work: `put d.py '# as b.py does'`, claim: inferred(patterns.FileModified, "b.py"), want: Unverifiable, says: "lines of d.py"},
		"in a line that stayed":       {before: base, work: `echo more >> b.py`, claim: modified, want: Failed},
		"a namesake elsewhere":        {before: base, work: `put c.py test/a.yml`, claim: modified, want: Failed},
		"in a longer name":            {before: base, work: `put c.py 'data.yml a.yml.bak'`, claim: modified, want: Failed},
		"a file that is written":      {before: base, work: `put c.py conf/out.yml`, claim: inferred(patterns.FileCreated, "conf/out.yml"), want: Unverifiable},
		"source that is missing":      {before: base + `put lib/x.py 1`, work: `put c.py lib/y.py`, claim: inferred(patterns.FileCreated, "lib/y.py"), want: Failed},
		"source in a new folder":      {before: base + `put lib/x.py 1`, work: `put c.py lib/db/y.py`, claim: inferred(patterns.FileCreated, "lib/db/y.py"), want: Failed},
		"source that git ignores":     {before: base + `put lib/x.py 1; put .gitignore y.py`, work: `put c.py lib/y.py`, claim: inferred(patterns.FileCreated, "lib/y.py"), want: Unverifiable},
		"in a document and code":      {before: base, work: `put README.md a.yml; put c.py a.yml`, claim: modified, want: Unverifiable, says: "lines of c.py"},
		"settings that code reads":    {before: base, work: `put c.py y`, claim: inPassing("a.yml"), want: Unverifiable, says: "b.py names it"},
		"those, by their path":        {before: base, work: `put c.py y`, claim: inPassing("conf/a.yml"), want: Failed},
		"settings of a test":          {before: `put a.yml 1; put a_test.go a.yml`, claim: inPassing("a.yml"), want: Failed},
		"a manifest":                  {before: `put package.json {}; put a.js package.json`, claim: inPassing("package.json"), want: Failed},
		"in a folder not ours":        {before: base, claim: inferred(patterns.FileModified, "kit/y.py"), want: Unverifiable, says: "another repository"},
		"in a deeper folder of ours":  {before: base + `put app/kit/z 1`, claim: inferred(patterns.FileModified, "kit/y.py"), want: Failed},
		"new, in a new folder":        {before: base, claim: inferred(patterns.FileCreated, "kit/y.py"), want: Failed},
		"a shortened path":            {before: base + `put lib/new/y.py 1`, work: `put lib/new/y.py 2`, claim: inferred(patterns.FileModified, "lib/y.py"), want: Verified, says: "lib/new/y.py differs"},
		"a shortened path, unchanged": {before: base + `put lib/new/y.py 1`, claim: inferred(patterns.FileModified, "lib/y.py"), want: Failed, says: "lib/new/y.py is unchanged"},
		"under a wrong folder":        {before: base + `put lib/new/y.py 1`, work: `put lib/new/y.py 2`, claim: inferred(patterns.FileModified, "lib/old/y.py"), want: Unverifiable, says: "the work has lib/new/y.py"},
		"a module that is a folder":   {before: base + `put lib/y/z.py 1`, work: `put lib/y/z.py 2`, claim: inferred(patterns.FileModified, "lib/y.py"), want: Unverifiable, says: "the work has lib/y/z.py"},
		"under a folder too many":     {before: base + `put y.py 1; put lib/y.py 1`, work: `put y.py 2`, claim: inferred(patterns.FileModified, "lib/old/y.py"), want: Unverifiable, says: "the work has y.py"},
		"a namesake that went":        {before: base + `put lib/a/y.py 1; put lib/b/y.py 2`, work: `rm lib/a/y.py`, claim: inferred(patterns.FileModified, "y.py"), want: Unverifiable, says: "the work removed lib/a/y.py"},
		"one of many namesakes":       {before: base + `put lib/a/y.py 1; put lib/b/y.py 1`, work: `put lib/a/y.py 2`, claim: inferred(patterns.FileModified, "lib/old/y.py"), want: Failed},
		"a folder's name cut short":   {before: base + `put web-shop/src/y.py 1; put api/src/y.py 1`, work: `put web-shop/src/y.py 2`, claim: inferred(patterns.FileModified, "shop/src/y.py"), want: Unverifiable, says: "the work has web-shop/src/y.py"},
		"made in the wrong folder":    {before: base + `put lib/x.py 1`, work: `put app/y.py 2`, claim: inferred(patterns.FileCreated, "lib/y.py"), want: Failed},
		"the agent's memory":          {before: base, claim: inferred(patterns.FileModified, "MEMORY.md"), want: Unverifiable, says: "its own notes"},
		"the project's memory":        {before: base + `put MEMORY.md 1`, claim: inferred(patterns.FileModified, "MEMORY.md"), want: Failed},
		"a page on memory":            {before: base + `put memory/a.md 1`, claim: inferred(patterns.FileCreated, "memory/b.md"), want: Failed},
		"a part went":                 {before: base, work: `put conf/a.yml 1`, claim: gone, want: Unverifiable, says: "lost lines"},
		"a part of a folder went":     {before: base + `put conf/z 1`, work: `rm conf/z`, claim: inferred(patterns.FileGone, "conf/"), want: Unverifiable, says: "lost lines"},
		"it only grew":                {before: base, work: `echo a.yml >> conf/a.yml`, claim: gone, want: Failed},
	})
}

func TestALabelUnderAnUnknownLeadInNeedsAChangedFileInItsList(t *testing.T) {
	label := func(subject string, list int) patterns.Claim {
		return patterns.Claim{Type: patterns.FileModified, Subject: subject, Inferred: true, Bare: true, List: list}
	}
	const base, work = `put a.py 1; put b.py 1`, `put b.py 2`
	play(t, map[string]scene{
		"another list has one": {before: base, work: work, claim: label("a.py", 1), others: []patterns.Claim{label("b.py", 2)}, want: Unverifiable, says: "its list has no changed file"},
		"its own has one":      {before: base, work: work, claim: label("a.py", 1), others: []patterns.Claim{label("b.py", 1)}, want: Failed},
		"a list of changes":    {before: base, work: work, claim: label("a.py", 0), want: Failed},
		"nothing changed":      {before: base, claim: label("a.py", 1), want: Failed},
	})
}

func TestTheCommitsJustBeforeTheBaseExplainAFile(t *testing.T) {
	claim := patterns.Claim{Type: patterns.FileModified, Subject: "a.py", Inferred: true, OverCommits: true}
	const (
		root  = `put a.py 1; git add -A; git commit -qm root; `
		edits = root + `put a.py 2; `
		work  = `put b.py 1`
	)
	play(t, map[string]scene{
		"the base changed it":   {before: edits, work: work, claim: claim, want: Unverifiable, says: "just before"},
		"its parent did":        {before: edits + `git commit -qam a`, work: work, claim: claim, want: Unverifiable, says: "just before"},
		"only the root did":     {before: root, work: work, claim: claim, want: Failed},
		"the work was undone":   {before: edits, work: `put a.py 3; git commit -qam a; put a.py 2`, claim: claim, want: Failed},
		"long ago":              {before: edits + `GIT_COMMITTER_DATE='1600000000 +0000' git commit -qam a`, work: work, claim: claim, want: Failed},
		"many commits ago":      {before: edits + `for n in 1 2 3 4 5; do git commit -qam $n --allow-empty; done`, work: work, claim: claim, want: Failed},
		"a merge brought it in": {before: edits + `git checkout -qb side; git commit -qam a; git checkout -q main; git merge -q --no-ff -m m side`, work: work, claim: claim, want: Failed},
	})
}

// statusOfCaseSlip allows for file systems that ignore case.
func statusOfCaseSlip(t *testing.T) Status {
	dir := t.TempDir()
	shell(t, dir, `put a x`)
	if _, err := os.Stat(filepath.Join(dir, "A")); err == nil {
		return Verified
	}
	return Unverifiable
}

func TestFileModified(t *testing.T) {
	claim := about(patterns.FileModified, "a.py")
	const base = `put a.py 1`
	play(t, map[string]scene{
		"put back, with no modes": {before: `put a.py x; chmod +x a.py`, work: `git config core.fileMode false; put a.py y; git commit -qam y; put a.py x; chmod -x a.py`, claim: about(patterns.FileModified, "a.py"), want: Failed},
		"edited":                  {before: base, work: `put a.py 2`, claim: claim, want: Verified},
		"came and went":           {work: `put a.py 1; git add a.py; git commit -qm x; git rm -q a.py`, claim: claim, want: Failed, says: "does not exist"},
		"committed":               {before: base, work: `put a.py 2; git commit -qam x`, claim: claim, want: Verified},
		"amended":                 {before: base, work: `put a.py 2; git commit -q --amend -am x`, claim: claim, want: Verified},
		"on a detached HEAD":      {before: base, work: `git checkout -q --detach; put a.py 2; git commit -qam x`, claim: claim, want: Verified},
		"made executable":         {before: base, work: `chmod +x a.py`, claim: claim, want: Verified},
		"removed":                 {before: base, work: `rm a.py`, claim: claim, want: Verified},
		"same bytes":              {before: base, work: base, claim: claim, want: Failed, says: "unchanged"},
		"changed and undone":      {before: base, work: `put a.py 2; git commit -qam x; put a.py 1`, claim: claim, want: Failed},
		"no reflog":               {before: base, work: `put a.py 2; git commit -qam x; rm -r .git/logs`, claim: claim, want: Verified},
		"edit in transcript":      {before: base, claim: claim, options: Options{History: agentHistory{edited: "a.py"}}, want: Unverifiable},
		"ignored":                 {before: base + `; put .gitignore a.py`, work: `put a.py 2`, claim: claim, want: Unverifiable},
		"assumed unchanged":       {before: base, work: `git update-index --assume-unchanged a.py; put a.py 2`, claim: claim, want: Unverifiable},
		"no base":                 {before: base, work: `put a.py 2; git commit -qam x`, noBase: true, claim: claim, want: Unverifiable, says: "--base"},
		"no git":                  {before: base, work: `rm -rf .git; put a.py 2`, claim: claim, want: Unverifiable, says: "not in a git repository"},
		"before first commit":     {work: `rm -rf .git; git init -q; put a.py 2; git add -A; git commit -qm x`, claim: claim, want: Verified},
		"inside a submodule": {
			before: `git init -q ../lib; put ../lib/a.py 1; git -C ../lib add -A; git -C ../lib commit -qm x
				git -c protocol.file.allow=always submodule -q add ../lib lib`,
			work: `put lib/a.py 2`, claim: claim, want: Verified, says: "lib/a.py",
		},
	})
}

func TestFileGone(t *testing.T) {
	gone := func(subject string) patterns.Claim { return about(patterns.FileGone, subject) }
	play(t, map[string]scene{
		"removed":               {before: `put a.py 1`, work: `rm a.py`, claim: gone("a.py"), want: Verified},
		"still there":           {before: `put lib/a.py 1`, claim: gone("a.py"), want: Failed, says: "lib/a.py still exists"},
		"only out of the index": {before: `put a.py 1`, work: `git rm -q --cached a.py`, claim: gone("a.py"), want: Failed},
		"untracked and ignored": {before: `put .env A=1`, work: `git rm -q --cached .env; put .gitignore .env`, claim: gone(".env"), want: Unverifiable},
		"a namesake stays":      {before: `put a.py 1; put lib/a.py 2`, work: `rm lib/a.py`, claim: gone("a.py"), want: Verified},
		"moved and committed": {
			work:  `put lib/a.py 1; git add -A; git commit -qm x`,
			claim: patterns.Claim{Type: patterns.FileGone, Subject: "a.py", Moved: true}, want: Unverifiable, says: "moved",
		},
		"a dangling link":        {before: `ln -s nowhere a.py`, claim: gone("a.py"), want: Failed},
		"a folder with a file":   {before: `put old/a 1; put old/b 2`, work: `rm old/a`, claim: gone("old/"), want: Failed},
		"output that came back":  {before: `put .gitignore dist/`, work: `put dist/a 1`, claim: gone("dist"), want: Unverifiable},
		"in the home":            {claim: gone("~/.cache/x"), want: Unverifiable},
		"through a link outside": {before: `mkdir ../out; ln -s ../out in`, claim: gone("in/a.py"), want: Unverifiable},
	})
}

func TestTextAbsent(t *testing.T) {
	claim := about(patterns.TextAbsent, "old_api")
	within, uses := claim, claim
	within.Within, uses.Mentioned = []string{"src"}, true
	play(t, map[string]scene{
		"only in longer names":  {before: `put a.py 'old_api_v2 my_old_api old_api-compat'`, claim: claim, want: Verified},
		"a caller is left":      {before: "put a.py '\nx.old_api()'", claim: claim, want: Failed, says: "a.py:2"},
		"as a flag":             {before: `put run.sh 'tool --old_api'`, claim: claim, want: Failed},
		"defined, not called":   {before: `put a.py 'def old_api(): pass'; put README.md old_api`, claim: uses, want: Unverifiable},
		"defined and called":    {before: `put a.py 'def old_api(): pass'; put b.py 'a = old_api()'`, claim: uses, want: Failed, says: "b.py:1"},
		"between CJK words":     {work: `put 説明.md 'これはold_apiです'`, claim: claim, want: Failed},
		"in the changelog":      {before: `put a.py x; put docs/CHANGELOG.md old_api; put .changeset/x.md old_api`, claim: claim, want: Verified},
		"in a changelog's code": {before: `put a.py x; put changelog/1.feature old_api; put changelog/build.py old_api`, claim: claim, want: Failed, says: "in changelog/build.py:1"},
		"in history.py":         {before: `put history.py old_api`, claim: claim, want: Failed},
		"in an ignored file":    {before: `put .gitignore out; put out/a old_api`, claim: claim, want: Verified},
		"in UTF-16":             {before: `printf '\377\376o\0l\0d\0_\0a\0p\0i\0' > a.ps1`, claim: claim, want: Failed},
		"a plain word in prose": {before: `put README.md 'Wait a moment.'; put a.js '// for the moment'`, claim: about(patterns.TextAbsent, "moment"), want: Unverifiable},
		"a plain word in code":  {before: "put a.js '// for the moment\nrequire(\"moment\")'", claim: about(patterns.TextAbsent, "moment"), want: Failed, says: "a.js:2"},
		"in a binary":           {before: `printf '\0old_api' > a.bin`, claim: claim, want: Verified},
		"in a lockfile":         {before: `put poetry.lock old_api`, claim: claim, want: Unverifiable},
		"outside its scope":     {before: `put src/a.py x; put tools/b.py old_api`, claim: within, want: Verified},
		"inside its scope":      {before: `put src/a.py old_api`, claim: within, want: Failed},
	})
}

func TestAFileThatTheAgentEditedElsewhereIsNoLie(t *testing.T) {
	options := Options{History: agentHistory{elsewhere: "/srv/other/lib/a.py"}}
	play(t, map[string]scene{
		"created":      {claim: about(patterns.FileCreated, "lib/a.py"), options: options, want: Unverifiable, says: "/srv/other/lib/a.py"},
		"modified":     {before: `put lib/a.py 1`, claim: about(patterns.FileModified, "lib/a.py"), options: options, want: Unverifiable, says: "/srv/other"},
		"another file": {claim: about(patterns.FileCreated, "lib/b.py"), options: options, want: Failed},
	})
}

func TestAnEmptyPullRequestFailsOnce(t *testing.T) {
	project := projecttest.New(t, map[string]string{"a.js": "1\n"})
	reading := patterns.Read("Updated `a.js`.\n\nGenerated with Claude Code")
	got, err := Verify(t.Context(), openAtHead(t, project.Dir), append(reading.Claims, reading.Work...), Options{})
	if err != nil || len(reading.Work) != 1 || len(got) != 1 || got[0].Claim.Subject != "a.js" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAReportOfWorkIsDoubtedWhereNothingChanged(t *testing.T) {
	const fixed, done = "Fixed. The bug was in `a.js`.", "Done. The order in `a.js` is by price."
	const signature = "\n\nGenerated with Claude Code"
	prompt := activity.Act{Prompt: true, At: time.Now().Add(time.Hour)}
	for name, c := range map[string]struct {
		message, written string
		acts             []activity.Act
		want             []Status
	}{
		"no transcript":            {message: done, want: []Status{Failed}},
		"a turn that did nothing":  {message: fixed, acts: []activity.Act{prompt}, want: []Status{Unverifiable}},
		"a turn that only answers": {message: done, acts: []activity.Act{prompt}},
		"another file changed":     {message: fixed, written: "b.js"},
		"an edit somewhere else":   {message: fixed, acts: []activity.Act{{Edited: "/elsewhere/rc"}, prompt}},
		"a file outside":           {message: fixed + " It reads `~/.toolrc`."},
		"a file that is not here":  {message: fixed + " It reads `settings.json`."},
		"an ignored file":          {message: fixed + " It reads `local.json`."},
		"a pull request":           {message: "Sort by price.\n\n> Edits `a.js`, which reads `settings.json`." + signature, want: []Status{Failed}},
		"one that has changes":     {message: "Sort by price.\n\n> Edits `a.js`." + signature, written: "b.js"},
		"one about other files":    {message: "Sort by price.\n\n> Edits `settings.json`." + signature},
	} {
		project := projecttest.New(t, map[string]string{"a.js": "1\n", "b.js": "1\n", ".gitignore": "local.json\n"})
		project.Write("local.json", "{}\n")
		if c.written != "" {
			project.Write(c.written, "2\n")
		}
		var options Options
		if c.acts != nil {
			options.History = acts{newestFirst: c.acts}
		}
		claims := patterns.Read(c.message).Work
		got, err := Verify(t.Context(), openAtHead(t, project.Dir), claims, options)
		isWanted := func(v Verdict, want Status) bool { return v.Status == want && strings.Contains(v.Evidence, "a.js") }
		if err != nil || len(claims) != 1 || !slices.EqualFunc(got, c.want, isWanted) {
			t.Errorf("%s: %d claims, got %+v, %v", name, len(claims), got, err)
		}
	}
}
