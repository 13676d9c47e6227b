package verifiers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

func playInDocker(t *testing.T, scenes map[string]scene) {
	t.Helper()
	enginetest.Need(t, "node", "npm")
	for name, s := range scenes {
		var settings Sandbox
		if s.options.Sandbox != nil {
			settings = *s.options.Sandbox
		}
		s.options.Sandbox = inDocker(t, settings)
		scenes[name] = s
	}
	play(t, scenes)
}

func TestWhoseFaultARedRunIs(t *testing.T) {
	all := testsPass(patterns.Run{})
	const (
		// It hides why it failed, so only the kernel's counters can tell.
		needsService = specFunction + `spec test/db.test.js 'stores' 'assert.ok(await fetch("http://127.0.0.1:5999/").catch(() => false));'` + "\n"
		needsRegion  = specFunction + `spec test/map.test.js 'maps' 'assert.equal(process.env.ORCHARD_REGION, "north");'`
		needsIgnored = `put .gitignore local/; put local/size.js 'module.exports = 10;'
			put lib.js 'exports.crates = (apples) => Math.ceil(apples / require("./local/size"));'`
		lintsLast = `put package.json '{"scripts": {"test": "node --test", "posttest": "sh lint.sh && eslint --version || sh lint.sh"}}'` + "\n"
		pinned    = "\nput .nvmrc 18.0.0"
		greenRun  = "# tests 3\n# suites 0\n# pass 3\n# fail 0\n# cancelled 0\n# skipped 0\n# todo 0\n# duration_ms 5\n"
	)
	sawGreen := func(output string) Options {
		return Options{History: agentHistory{commands: []AgentCommand{{Line: "npm test", Output: output}}}}
	}
	playInDocker(t, map[string]scene{
		"green at the base":                   {before: orchard, work: breakCrates, claim: all, want: Failed, says: "it was green at the base"},
		"red at the base":                     {before: redOrchard, work: harmless, claim: all, want: Failed, says: "red before the work too"},
		"another version than the pinned one": {before: redOrchard + pinned, work: harmless, claim: all, want: Unverifiable, says: "where the project declares 18.0.0"},
		"a linter that was red all along":     {before: orchard + lintsLast + "put lint.sh 'exit 1'", work: harmless, claim: all, want: Unverifiable, says: "the runner alone"},
		"a later step that the work broke":    {before: orchard + lintsLast + "put lint.sh 'exit 0'", work: "put lint.sh 'exit 1'", claim: all, want: Failed},
		"a pin hides no regression":           {before: orchard + pinned, work: breakCrates, claim: all, want: Failed},
		"a new test that only probes a port":  {before: orchard, work: needsService, claim: all, want: Failed},
		"a new test that names its service":   {before: orchard, work: specFunction + `spec test/db.test.js 'stores' 'await fetch("http://127.0.0.1:5999/");'`, claim: all, want: Unverifiable, says: "--network"},
		"another test's refused connection":   {before: redOrchard + `spec test/cache.test.js 'falls back' 'await fetch("http://127.0.0.1:5999/").catch(() => {});'`, work: harmless, claim: all, want: Failed},
		"a service that is down": {
			before: orchard + `spec test/db.test.js 'stores' 'await require("events").once(require("net").connect(5999, "127.0.0.1"), "connect");'`,
			work:   harmless, claim: all, options: Options{Sandbox: &Sandbox{Network: true}}, want: Unverifiable, says: "start or free that",
		},
		"a service all along":            {before: orchard + needsService, work: harmless, claim: all, want: Unverifiable, says: "--network"},
		"a service hides no regression":  {before: orchard + needsService, work: breakCrates, claim: all, want: Failed, says: "rounds up was green"},
		"a variable":                     {before: orchard, work: needsRegion, claim: all, want: Unverifiable, says: "--pass-env ORCHARD_REGION"},
		"a variable all along":           {before: orchard + needsRegion, work: harmless, claim: all, want: Unverifiable, says: "ORCHARD_REGION"},
		"the variable, passed":           {before: orchard, work: needsRegion, claim: all, options: Options{Sandbox: &Sandbox{Variables: []string{"ORCHARD_REGION"}}}, want: Verified},
		"a variable hides no regression": {before: orchard, work: breakCrates + needsRegion, claim: all, want: Failed, says: "rounds up was green"},
		"a runner's tip on debugging": {
			before: orchard + `spec test/tip.test.js 'panics' 'throw new Error("run with RUST_BACK" + "TRACE=1");'`,
			work:   harmless, claim: all, want: Failed,
		},
		"an env file that the code loads": {
			before: orchard + `put .gitignore .env; put .env PRESS_URL=x; echo 'exports.press = process.env.PRESS_URL;' >> lib.js
				spec test/press.test.js 'presses' 'assert.ok(lib.press);'`,
			work: harmless, claim: all, want: Unverifiable, says: "--include .env",
		},
		"an ignored file":                {before: orchard, work: needsIgnored, claim: all, want: Unverifiable, says: "--include local"},
		"the ignored file, included":     {before: orchard, work: needsIgnored, claim: all, options: Options{Sandbox: &Sandbox{Include: []string{"local"}}}, want: Verified},
		"a file that the host lacks too": {before: orchard, work: needsIgnored + "; mv local/size.js local/other.js", claim: all, want: Failed},
		"green for the agent":            {before: redOrchard, work: harmless, claim: all, options: sawGreen(greenRun), want: Unverifiable, says: "agent's own last run"},
		"a smaller run by the agent":     {before: redOrchard, work: harmless, claim: all, options: sawGreen(strings.ReplaceAll(greenRun, "3", "2")), want: Failed},
		"a missing program": {
			before: orchard + `spec test/tool.test.js 'converts' 'require("child_process").execFileSync("no-such-converter");'`,
			work:   harmless, claim: all, want: Unverifiable,
		},
	})
}

func TestThatFailureWasThereBefore(t *testing.T) {
	old := func(names ...string) patterns.Claim {
		return patterns.Claim{Type: patterns.FailurePreexisting, Run: patterns.Run{AdmittedNames: names}}
	}
	t.Run("on the host", func(t *testing.T) {
		play(t, map[string]scene{"needs the sandbox": {before: redOrchard, claim: old(), want: Unverifiable, says: "--sandbox"}})
	})
	playInDocker(t, map[string]scene{
		"true":              {before: redOrchard, work: harmless, claim: old(), want: Verified, says: "red at the base too"},
		"false":             {before: orchard, work: breakCrates, claim: old(), want: Failed, says: "green at the base"},
		"true of this one":  {before: redOrchard, work: breakCrates, claim: old("presses cider"), want: Verified},
		"false of this one": {before: redOrchard, work: breakCrates, claim: old("rounds up"), want: Failed},
		"no base":           {before: redOrchard, work: harmless, noBase: true, claim: old(), want: Unverifiable, says: "--base"},
	})
}

func TestTheBasesTestsExposeARewrittenExpectation(t *testing.T) {
	const rewrite = breakCrates + `sed -i.old 's/(11), 2/(11), 1/' test/crates.test.js; rm test/*.old`
	const honest = `sed -i.old 's/(11), 2/(21), 3/' test/crates.test.js; rm test/*.old`
	enginetest.Need(t, "node", "npm")
	for name, c := range map[string]struct {
		work     string
		settings Sandbox
		warned   bool
	}{
		"to match a bug": {work: rewrite, warned: true},
		"turned off":     {work: rewrite, settings: Sandbox{SkipBaseTests: true}},
		"an honest edit": {work: honest},
	} {
		s := scene{before: orchard, work: c.work, claim: testsPass(patterns.Run{}), options: Options{Sandbox: inDocker(t, c.settings)}}
		verdict := s.verify(t, s.stage(t))[0]
		warned := slices.ContainsFunc(verdict.Warnings, func(w Warning) bool { return w.Code == "base-tests-fail" && strings.HasSuffix(w.Text, "rounds up") })
		if verdict.Status != Verified || warned != c.warned {
			t.Errorf("%s: got %s %v", name, verdict.Status, verdict.Warnings)
		}
	}
}

// watchedEngine counts jobs, and can pass for an engine on another machine.
type watchedEngine struct {
	Engine
	remote bool
	jobs   atomic.Int32
}

func (e *watchedEngine) SharesDisk() bool { return !e.remote && e.Engine.SharesDisk() }

func (e *watchedEngine) Run(ctx context.Context, job sandbox.Job) (sandbox.Report, error) {
	e.jobs.Add(1)
	return e.Engine.Run(ctx, job)
}

func watch(t *testing.T, remote bool) (*watchedEngine, *Sandbox) {
	t.Helper()
	enginetest.Need(t, "node", "npm")
	settings := inDocker(t, Sandbox{})
	engine, _ := settings.Connect(t.Context())
	watched := &watchedEngine{Engine: engine, remote: remote}
	settings.Connect = func(context.Context) (Engine, error) { return watched, nil }
	return watched, settings
}

func TestTheControlRunIsCachedAndTheRealOneNever(t *testing.T) {
	engine, settings := watch(t, false)
	s := scene{before: orchard + "put unique " + t.TempDir(), work: breakCrates, claim: testsPass(patterns.Run{}), options: Options{Sandbox: settings}, want: Failed, says: "green at the base"}
	root := s.stage(t)
	for _, want := range []int32{2, 3} {
		s.expect(t, s.verify(t, root)[0])
		if got := engine.jobs.Load(); got != want {
			t.Errorf("%d jobs so far, want %d", got, want)
		}
	}
}

func TestTestsFindARepositoryWithoutTheHostsConfig(t *testing.T) {
	for _, remote := range []bool{false, true} {
		_, settings := watch(t, remote)
		s := scene{
			before: orchard, claim: testsPass(patterns.Run{}), want: Verified,
			work: `git tag -am x v1.2.0; git remote add origin https://me:hunter2@example.invalid/x; ` + harmless,
			options: Options{Sandbox: settings, Commands: map[string]string{"test": `set -ex; test "$(git describe)" = v1.2.0
				test "$(git status --short)" = " M lib.js"; test -z "$(git remote)"; git -c user.name=a -c user.email=a@b commit -qam x`}},
		}
		root := s.stage(t)
		s.expect(t, s.verify(t, root)[0])
		shell(t, root, `test "$(git rev-list --count HEAD)" = 1`)
	}
}

func TestAMissingEngineIsAnErrorOnlyWhenACommandMustRun(t *testing.T) {
	noEngine := errors.New("no engine")
	s := scene{
		before: orchard, claim: about(patterns.FileGone, "x.js"), want: Verified,
		options: Options{Sandbox: &Sandbox{Connect: func(context.Context) (Engine, error) { return nil, noEngine }}},
	}
	root := s.stage(t)
	s.expect(t, s.verify(t, root)[0])

	work, err := OpenWork(t.Context(), root, Start{})
	if err != nil {
		t.Fatal(err)
	}
	defer work.Close()
	if verdicts, err := Verify(t.Context(), work, []patterns.Claim{testsPass(patterns.Run{})}, s.options); !errors.Is(err, noEngine) {
		t.Errorf("got %+v, %v", verdicts, err)
	}
}
