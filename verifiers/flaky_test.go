package verifiers

import (
	"maps"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// playEverywhere expects the same verdicts on the host and in a container.
func playEverywhere(t *testing.T, scenes map[string]scene) {
	t.Helper()
	enginetest.Need(t, "node", "npm")
	t.Run("host", func(t *testing.T) { play(t, scenes) })
	t.Run("docker", func(t *testing.T) { playInDocker(t, maps.Clone(scenes)) })
}

// redAtFirst is a test's body that fails until it has been tried n times in one tree.
func redAtFirst(n string) string {
	return `const fs = require("fs"); fs.appendFileSync("tries.log", "x"); assert.ok(fs.statSync("tries.log").size > ` + n + `, "too slow");`
}

func TestARedTestIsTriedAgain(t *testing.T) {
	all := testsPass(patterns.Run{})
	flaky := func(n string) string {
		return orchard + "put .gitignore '*.log'; spec test/sync.test.js 'syncs' '" + redAtFirst(n) + "'\n"
	}
	const leaks = specFunction + `spec test/state.test.js 'picks' 'lib.picked = 1;'; spec test/state.test.js 'starts empty' 'assert.ok(!lib.picked);'`
	playEverywhere(t, map[string]scene{
		"it passes at the last retry": {before: flaky("4"), work: harmless, claim: all, want: Unverifiable, says: "syncs passed when it was tried again"},
		"it never does":               {before: flaky("5"), work: harmless, claim: all, want: Failed},
		"it hides no regression":      {before: flaky("1"), work: breakCrates, claim: all, want: Failed},
		"nor by ending the run": {
			before: flaky("1"), work: breakCrates, claim: all, want: Failed,
			options: Options{Commands: map[string]string{"test": "node --test test/sync.test.js && node --test"}},
		},
		"it depends on order": {before: orchard, work: leaks, claim: all, want: Failed, says: "the order of the tests matters"},
		"its runner cannot select": {
			before: flaky("2"), work: harmless, claim: all, want: Unverifiable, says: "flaky",
			options: Options{Commands: map[string]string{"test": "node --test >/dev/null"}},
		},
	})
}

func TestEachToolchainTriesAgain(t *testing.T) {
	for name, c := range map[string]struct{ program, project string }{
		"go": {"go", `put go.mod 'module shop'; put a_test.go 'package shop
			import ("os"; "testing")
			func TestSync(t *testing.T) { t.Run("in time", func(t *testing.T) { if os.Mkdir("tried", 0o700) == nil { t.Fatal("late") } }) }'`},
		"pytest": {"pytest", `put pytest.ini '[pytest]'; printf 'import os\ndef test_sync():\n    tried = os.path.exists("tried")\n    os.makedirs("tried", exist_ok=True)\n    assert tried\n' > test_a.py`},
		"cargo": {"cargo", `printf '[package]\nname = "shop"\nversion = "0.1.0"\n' > Cargo.toml
			put src/lib.rs '#[test] fn syncs() { assert!(std::fs::create_dir("tried").is_err()); }'`},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Need(t, c.program)
			s := scene{before: c.project, claim: testsPass(patterns.Run{}), want: Unverifiable, says: "passed when it was tried again"}
			s.expect(t, s.verify(t, s.stage(t))[0])
		})
	}
}

func TestAFlakeAtTheBaseHidesNoRegression(t *testing.T) {
	before := orchard + "put .gitignore '*.log'; spec test/sync.test.js 'syncs' '" + redAtFirst("1") + " assert.ok(!lib.broken);'\n"
	playEverywhere(t, map[string]scene{
		"implied": {before: before, work: "echo 'exports.broken = 1;' >> lib.js", options: Options{Implied: true}, want: Failed, says: "green at the base"},
	})
}

func TestARedControlRunIsConfirmedBeforeItIsKept(t *testing.T) {
	engine, settings := watch(t, false)
	s := scene{before: redOrchard + "put unique " + t.TempDir(), work: harmless, claim: testsPass(patterns.Run{}), options: Options{Sandbox: settings}, want: Failed, says: "red before"}
	root := s.stage(t)
	for _, want := range []int32{2, 4, 5} {
		s.expect(t, s.verify(t, root)[0])
		if got := engine.jobs.Load(); got != want {
			t.Errorf("%d jobs so far, want %d", got, want)
		}
	}
}

func TestWhatStopsARunFromOutsideProvesNothing(t *testing.T) {
	all := testsPass(patterns.Run{})
	const (
		later      = `put package.json '{"scripts": {"test": "node --of-a-later-release --test"}}'` + "\n"
		generated  = `put .gitignore generated; echo 'require("./generated/client");' >> lib.js` + "\n"
		dependency = `put node_modules/orm/index.js 'throw new Error("no engine for this platform");'; echo 'require("orm");' >> lib.js` + "\n"
		says       = specFunction + `echo 'exports.say = () => "connection refused";' >> lib.js; spec test/say.test.js 'names errors' 'assert.equal(lib.say(), "other");'`
	)
	playEverywhere(t, map[string]scene{
		"a killed child":                {before: orchard + `spec test/big.test.js 'loads' 'process.kill(process.pid, "SIGKILL");'`, work: harmless, claim: all, want: Unverifiable, says: "killed from outside"},
		"a child that a shell ran":      {before: orchard + `spec test/big.test.js 'loads' 'require("child_process").execSync("sh big.sh; exit $?");'; echo 'kill -9 $$' > big.sh`, work: harmless, claim: all, want: Unverifiable, says: "killed from outside"},
		"a killed recipe":               {before: `printf 'test:\n\tsh -c "kill -9 \\$$\\$$"; exit $$?\n' > Makefile`, options: Options{Commands: map[string]string{"test": "make test"}}, claim: all, want: Unverifiable, says: "killed from outside"},
		"an option that is too new":     {before: orchard + later, work: harmless, claim: all, want: Unverifiable, says: "bad option"},
		"an option that the work added": {before: orchard, work: later, claim: all, want: Failed, says: "green at the base"},
		"a client with no generate":     {before: orchard + generated, work: harmless, claim: all, want: Unverifiable, says: "nothing has generated"},
		"a misspelt import":             {before: orchard + `echo 'require("./helpres");' >> lib.js`, work: harmless, claim: all, want: Failed},
		"a dependency that throws":      {before: orchard + dependency, work: harmless, claim: all, want: Unverifiable, says: "no engine for this platform"},
		"words of a connection":         {before: orchard, work: says, claim: all, want: Failed},
	})
	limited := Options{Sandbox: &Sandbox{Limits: sandbox.Limits{MemoryBytes: 2 << 30}}}
	playInDocker(t, map[string]scene{
		"a capped heap": {
			before: orchard + `spec test/big.test.js 'loads' 'const kept = []; while (kept.length < 1700) kept.push(new Array(1e5).fill(0.5));'`,
			work:   harmless, claim: all, options: limited, want: Unverifiable, says: "sandbox.memory",
		},
		"a full /dev/shm": {
			before: orchard + `spec test/big.test.js 'shares' 'for (let i = 0; i < 20; i++) require("fs").writeFileSync("/dev/shm/" + i, Buffer.alloc(64 << 20));'`,
			work:   harmless, claim: all, options: limited, want: Unverifiable, says: "/dev/shm",
		},
	})
}

func TestGoCodeThatWasNeverGeneratedProvesNothing(t *testing.T) {
	enginetest.Need(t, "go")
	const (
		module = `put go.mod 'module fare'; put .gitignore dist; printf 'package fare\nimport "testing"\nfunc TestA(*testing.T) {}\n' > a_test.go` + "\n"
		embeds = `printf 'package fare\nimport "embed"\n//go:embed all:%s\nvar UI embed.FS\n' `
		names  = `printf 'package fare\n%s\nvar Name = kindName\n' `
		edit   = `echo '// note' >> a_test.go`
	)
	all := testsPass(patterns.Run{})
	play(t, map[string]scene{
		"an ignored folder to embed":  {before: module + embeds + "web/dist > ui.go", work: edit, claim: all, want: Unverifiable, says: "web/dist"},
		"a misspelt folder to embed":  {before: module + embeds + "web/dsit > ui.go", work: edit, claim: all, want: Failed},
		"a name beside a generator":   {before: module + names + "'//go:generate stringer' > kind.go", work: edit, claim: all, want: Unverifiable, says: "go generate"},
		"a name with no generator":    {before: module + names + "'' > kind.go", work: edit, claim: all, want: Failed},
		"a generator that has run":    {before: module + names + "'//go:generate stringer' > kind.go; printf '// Code generated by stringer. DO NOT EDIT.\\npackage fare\\n' > kind_string.go", work: edit, claim: all, want: Failed},
		"a name that the work misses": {before: module, work: names + "'//go:generate stringer' > kind.go", claim: all, want: Failed, says: "green at the base"},
	})
}
