package verifiers

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestSetUpRunsOnlyInASandboxWithNoNetwork(t *testing.T) {
	enginetest.Need(t, "make")
	with := func(setup, check string, box *Sandbox, want Status, says string) scene {
		return scene{
			before: "put notes.txt a", work: "put notes.txt b", claim: about(patterns.BuildPass, ""), want: want, says: says,
			options: Options{Sandbox: box, Commands: map[string]string{"setup": setup, "build": check}},
		}
	}
	t.Run("on the host", func(t *testing.T) {
		play(t, map[string]scene{"it is not run": with("touch made", "test ! -e made", nil, Verified, "exit 0")})
	})
	closed, open := inDocker(t, Sandbox{}), inDocker(t, Sandbox{Network: true})
	play(t, map[string]scene{
		"before the check": with("touch made", "test -e made", closed, Verified, "exit 0"),
		"at the base too":  with("cp notes.txt made", "grep a made", closed, Failed, "green at the base"),
		"one that fails":   with("echo 'error: no luck'; exit 3", "true", closed, Unverifiable, "error: no luck"),
		"with the network": with("touch made", "test -e made", open, Unverifiable, "is not run with --network"),
	})
}

func TestAnIgnoredFolderThatNothingHasBuiltExcusesOnlyWhatWasRedBefore(t *testing.T) {
	const complain = `put check.sh 'echo "error: the folder $(pwd -P)/web/built does not exist"; exit 1'`
	with := func(before, work string, want Status, says string) scene {
		return scene{
			before: "put web/a a; " + before, work: "put web/a b; " + work, claim: about(patterns.BuildPass, ""), want: want, says: says,
			options: Options{Commands: map[string]string{"build": "sh check.sh"}},
		}
	}
	play(t, map[string]scene{
		"ignored":               with("put .gitignore web/built/; "+complain, "", Unverifiable, "nothing has generated"),
		"by a path that climbs": with("put .gitignore web/built/; put check.sh 'echo fork/exec ../../web/built/app: no such file or directory; exit 1'", "", Unverifiable, "web/built/app"),
		"a module of Rust":      with(`put .gitignore web/schema.rs; put check.sh 'echo "help: to create the module schema, create file \"web/schema.rs\""; exit 1'`, "", Unverifiable, "web/schema.rs"),
		"not ignored":           with(complain, "", Failed, "exit 1"),
		"green at the base":     with("put .gitignore web/built/; put check.sh true", complain, Failed, "green at the base"),
	})
}

func TestASuiteThatCIBuildsForIsNotBlamedWithoutItsBuild(t *testing.T) {
	enginetest.Need(t, "node", "npm")
	with := func(steps, setup string, want Status, says string) scene {
		return scene{
			before: `put .gitignore out; put package.json '{"scripts": {"build:lib": "mkdir out", "test": "node --test"}}'
				put a.test.js "require('node:test')('is built', () => require('node:assert')(require('node:fs').existsSync('o' + 'ut')))"
				put .github/workflows/ci.yml 'on: push
jobs: {a: {steps: [` + steps + `]}}'`,
			work: "put a.js 1", claim: about(patterns.TestsPass, ""), want: want, says: says,
			options: Options{Sandbox: inDocker(t, Sandbox{}), Commands: map[string]string{"setup": setup}},
		}
	}
	const build, test = `{run: "npm run build:lib"}, `, "{run: npm test}, "
	play(t, map[string]scene{
		"built first":   with(build+test, "", Unverifiable, "CI runs `npm run build:lib` before"),
		"with the cure": with(build+test, "npm run build:lib", Verified, "1 passed"),
		"built after":   with(test+build, "", Failed, "red before the work too"),
	})
}
