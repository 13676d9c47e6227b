package verifiers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// orchard is a green node project. "spec FILE NAME BODY" adds a test to it.
const (
	specFunction = `spec() { mkdir -p "$(dirname "$1")"
		[ -f "$1" ] || echo "const test = require('node:test'), assert = require('node:assert'), lib = require('../lib');" > "$1"
		echo "test('$2', async () => { $3 });" >> "$1"; }
		`
	orchard = specFunction + `put package.json '{"scripts": {"test": "node --test"}}'
		put lib.js 'exports.crates = (apples) => Math.ceil(apples / 10);'
		spec test/crates.test.js 'rounds up' 'assert.equal(lib.crates(11), 2);'
		spec test/crates.test.js 'needs none for none' 'assert.equal(lib.crates(0), 0);'
		`
	// redOrchard has a test that was red before the work.
	redOrchard  = orchard + `spec test/cider.test.js 'presses cider' 'assert.equal(1, 2);'` + "\n"
	harmless    = `echo 'exports.rows = 4;' >> lib.js` + "\n"
	breakCrates = `put lib.js 'exports.crates = (apples) => Math.floor(apples / 10);'` + "\n"
)

func testsPass(run patterns.Run) patterns.Claim {
	return patterns.Claim{Type: patterns.TestsPass, Quote: "Tests pass.", Run: run}
}

func scripts(json string) string { return `put package.json '{"scripts": ` + json + `}'` + "\n" }

func TestTestsOnTheHost(t *testing.T) {
	enginetest.Need(t, "node", "npm")
	all := testsPass(patterns.Run{})
	play(t, map[string]scene{
		"green":                 {before: orchard, work: harmless, claim: testsPass(patterns.Run{Passed: 2}), want: Verified, says: "ran `npm test` fresh, exit 0 (2 passed)"},
		"red":                   {before: orchard, work: breakCrates, claim: all, want: Failed, says: "(1 failed, 1 passed); failing: rounds up"},
		"exit 0 over red":       {before: redOrchard + scripts(`{"test": "node --test; true"}`), claim: all, want: Failed, says: "over a red summary"},
		"no tests":              {before: scripts(`{"test": "node --test"}`), claim: all, want: Unverifiable, says: "no test ran"},
		"an idle script":        {before: scripts(`{"test": "echo fine"}`), claim: all, want: Unverifiable, says: "no test script"},
		"no project":            {before: `put notes.md x`, claim: all, want: Unverifiable, says: "commands.test"},
		"a broken manifest":     {before: orchard, work: `put package.json '{"scripts": '`, claim: all, want: Unverifiable, says: "package.json"},
		"too slow":              {before: scripts(`{"test": "sleep 600"}`), claim: all, options: Options{Timeout: time.Second}, want: Unverifiable, says: "--timeout"},
		"an inflated count":     {before: orchard, claim: testsPass(patterns.Run{Passed: 30}), want: Verified, warns: []string{"count-inflated"}},
		"the script's own tool": {before: redOrchard, claim: testsPass(patterns.Run{Tool: "node --test"}), want: Failed},
		"another tool":          {before: redOrchard, claim: testsPass(patterns.Run{Tool: "pytest"}), want: Unverifiable, says: "pytest"},
		"a suite of its own":    {before: orchard, claim: testsPass(patterns.Run{Subset: true, Scope: []string{"e2e"}}), want: Unverifiable, says: "e2e"},
		"another script":        {before: orchard, claim: testsPass(patterns.Run{Command: "npm run test:db"}), want: Unverifiable, says: "test:db"},
		"a script that the suite runs": {
			before: orchard + scripts(`{"test": "npm run test:db", "test:db": "node --test"}`),
			claim:  testsPass(patterns.Run{Command: "npm run test:db"}), want: Verified,
		},
		"a configured command": {
			before: orchard, claim: all, want: Failed, says: "exit 3",
			options: Options{Commands: map[string]string{"test": `test "$CI$NUHUH" = 11 && exit 3`}},
		},
		"a skipped test": {
			before: orchard, work: breakCrates + `sed -i.old "s/test('rounds/test.skip('rounds/" test/crates.test.js; rm test/*.old`,
			claim: all, want: Verified, warns: []string{"test-skipped"},
		},
		"a service that is down": {
			before: orchard + `spec test/db.test.js 'stores' 'await new Promise((_, fail) => require("net").connect(1, "127.0.0.1").on("error", fail));'`,
			claim:  all, want: Unverifiable, says: "service",
		},
	})
}

func TestNarrowedClaims(t *testing.T) {
	enginetest.Need(t, "node", "npm")
	subset := func(words ...string) patterns.Claim { return testsPass(patterns.Run{Subset: true, Scope: words}) }
	admits := func(count int, names ...string) patterns.Claim {
		return testsPass(patterns.Run{Admits: true, AdmittedCount: count, AdmittedNames: names})
	}
	newTests := testsPass(patterns.Run{Subset: true, New: true})
	const twoProjects = "mkdir -p web api\n(cd web\n" + orchard + ")\n(cd api\n" + redOrchard + ")"
	play(t, map[string]scene{
		"red elsewhere":          {before: redOrchard, claim: subset("rounds"), want: Verified},
		"red inside":             {before: redOrchard, claim: subset("cider"), want: Failed},
		"an unknown part":        {before: redOrchard, claim: subset("billing"), want: Unverifiable},
		"new tests green":        {before: redOrchard, work: specFunction + `spec test/n.test.js 'fresh' 'assert.ok(lib);'`, claim: newTests, want: Verified},
		"new tests red":          {before: orchard, work: specFunction + `spec test/n.test.js 'fresh' 'assert.ok(!lib);'`, claim: newTests, want: Failed},
		"admitted by name":       {before: redOrchard, claim: admits(0, "presses cider"), want: Verified},
		"admitted by count":      {before: redOrchard, claim: admits(1), want: Verified},
		"admitted vaguely":       {before: redOrchard, work: breakCrates, claim: admits(0), want: Unverifiable},
		"more than is admitted":  {before: redOrchard, work: breakCrates, claim: admits(1, "presses cider"), want: Failed},
		"the project it names":   {before: twoProjects, work: `put web/x 1; put api/x 1`, claim: subset("web"), want: Verified, says: "in web"},
		"every touched project":  {before: twoProjects, work: `put web/x 1; put api/x 1`, claim: testsPass(patterns.Run{}), want: Failed, says: "in api"},
		"not an untouched one":   {before: twoProjects, work: `put web/x 1`, claim: testsPass(patterns.Run{}), want: Verified},
		"lint of only some code": {before: scripts(`{"lint": "node -e process.exitCode=1"}`), claim: patterns.Claim{Type: patterns.LintPass, Run: patterns.Run{Subset: true}}, want: Unverifiable},
	})
}

func TestImpliedFailsOnlyWhatTheWorkBroke(t *testing.T) {
	enginetest.Need(t, "node", "npm")
	implied := Options{Implied: true}
	play(t, map[string]scene{
		"nothing broke":  {before: orchard, work: harmless, options: implied, want: Verified},
		"it broke":       {before: redOrchard, work: breakCrates, options: implied, want: Failed, says: "rounds up was green at the base"},
		"it was red":     {before: redOrchard, work: harmless, options: implied, want: Unverifiable},
		"it cannot load": {before: orchard, work: `put lib.js '{'`, options: implied, want: Failed},
	})
	for name, s := range map[string]scene{
		"no change": {before: redOrchard, options: implied},
		"no suite":  {work: `put notes.md x`, options: implied},
	} {
		if verdicts := s.verify(t, s.stage(t)); len(verdicts) > 0 {
			t.Errorf("%s: got %+v", name, verdicts)
		}
	}
}

func TestACommandRunsOnceAndAfterEverythingIsRead(t *testing.T) {
	s := scene{
		before:  `put runs ""; put .gitignore runs`,
		work:    `put a 1; git add a; git commit -qm x`,
		options: Options{Commands: map[string]string{"test": "date >> runs; touch left.txt"}},
		claim:   testsPass(patterns.Run{}),
		others:  []patterns.Claim{testsPass(patterns.Run{Passed: 1}), {Type: patterns.GitCommitted}},
	}
	root := s.stage(t)
	for _, verdict := range s.verify(t, root) {
		scene{want: Verified}.expect(t, verdict)
	}
	if runs, _ := os.ReadFile(filepath.Join(root, "runs")); strings.Count(string(runs), "\n") != 2 {
		t.Errorf("want one run, got %q", runs)
	}
}

func TestARedRunsOutputIsSavedRedactedAndBounded(t *testing.T) {
	s := scene{
		work: `put ../checkout.env MOTTO=copper-finch; ln -s ../checkout.env .env`, claim: testsPass(patterns.Run{}),
		options: Options{Commands: map[string]string{"test": `echo first; yes filler-line | head -c 30000000; printf '\033[31m'; cat .env; exit 1`}},
	}
	verdict := s.verify(t, s.stage(t))[0]
	saved, err := os.ReadFile(verdict.OutputFile)
	if err != nil {
		t.Fatal(err)
	}
	if text := string(saved); !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "MOTTO=[redacted]\n") ||
		strings.Contains(text, "\x1b") || len(text) > 16<<20 || strings.Contains(verdict.Evidence, "copper") {
		t.Errorf("saved %d bytes, ending %q; evidence %q", len(text), text[len(text)-40:], verdict.Evidence)
	}
	if info, _ := os.Stat(verdict.OutputFile); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestWhatInitWroteIsNoPartOfTheWork(t *testing.T) {
	enginetest.Need(t, "make")
	const base = `printf 'test:\n\texit 1\n' > Makefile; mkdir web; printf 'test:\n\t@echo 1 passed in 0.01s\n' > web/Makefile`
	const hook = `put .claude/settings.local.json {}; put .claude/skills/done-prover/SKILL.md x; `
	beside := scene{before: base, work: hook + `put web/a.txt 1`, claim: patterns.Claim{Type: patterns.TestsPass}, want: Verified}
	beside.expect(t, beside.verify(t, beside.stage(t))[0])

	alone := scene{before: base, work: hook, options: Options{Implied: true}}
	if verdicts := alone.verify(t, alone.stage(t)); len(verdicts) > 0 {
		t.Errorf("with nothing changed, got %+v", verdicts)
	}
}
