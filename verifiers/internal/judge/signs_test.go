package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func saying(name, detail string) testoutput.Test {
	return testoutput.Test{Name: name, ID: name, Detail: detail, Outcome: testoutput.Failed}
}

// unloaded is a run in which a test file did not load.
func unloaded(detail, output string) *Trial {
	return red(testoutput.Test{Name: "a.test.js", File: "a.test.js", Detail: detail, Outcome: testoutput.Failed}).printing(output).but(func(t *Trial) { t.Summary.Broken = true })
}

func TestKillsAndCapsProveNothing(t *testing.T) {
	const heap = "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n"
	rows := map[string]row{
		"a file whose process was killed": {given: all(unloaded("test failed", "  signal: 'SIGKILL'\n")), want: doubted(verdict.Killed)},
		"another file's kill":             {given: all(unloaded("TypeError: x", "  signal: 'SIGKILL'\n")), want: fails(verdict.CheckRed)},
		"an assertion about a kill":       {given: all(red(saying("a", "expected 'SIGKILL', got 'Killed'"))), want: fails(verdict.CheckRed)},
		"a kill beside a failure":         {given: all(red(saying("big", "signal: killed"), saying("a", "1 != 2"))), want: fails(verdict.CheckRed)},
		"a kill beside a flake":           {given: all(red(saying("big", "signal: killed"), saying("a", "late")).whole(red(saying("big", ""), passing("a")))), want: doubted(verdict.Flaky)},
		"a kill at the base":              {given: all(aRed().atBase(red(saying("a", "signal: killed")))), with: with(sandboxed), want: fails(verdict.CheckRed)},
		"the sandbox's heap":              {given: all(unloaded("test failed", heap)), with: with(sandboxed), want: doubted(verdict.OutOfMemory), says: "sandbox.memory"},
		"the script's own heap":           {given: all(red().printing("> node --max-old-space-size=64 a.js\n" + heap).atBase(green())), with: with(sandboxed), want: fails(verdict.Regression)},
		"the host's heap":                 {given: all(red().printing(heap)), want: fails(verdict.CheckRed)},
		"shared memory":                   {given: all(red(saying("a", "OSError: [Errno 28] No space left on device"))), with: with(sandboxed), want: doubted(verdict.DiskFull), says: "/dev/shm"},
		"mapped shared memory":            {given: all(red().printing("Fatal Python error: Bus error\n")), with: with(sandboxed), want: doubted(verdict.DiskFull)},
		"no space on the host":            {given: all(red(saying("a", "ENOSPC: no space left on device, write"))), want: doubted(verdict.DiskFull)},
		"Testcontainers":                  {given: all(red(saying("a", "Error: Could not find a working container runtime strategy"))), with: with(sandboxed), want: doubted(verdict.MissingTool), says: "--no-sandbox"},
		"Testcontainers on the host":      {given: all(red(saying("a", "IllegalStateException: Could not find a valid Docker environment."))), want: doubted(verdict.MissingTool), says: "start Docker"},
		"a folder of a layer":             {given: all(red(saying("a", "Error: EXDEV: cross-device link not permitted, rename 'a' -> 'b'"))), with: with(sandboxed), want: doubted(verdict.Machine)},
		"an assertion about space":        {given: all(red(saying("a", `got "ok", want "no space left on device"`))), want: fails(verdict.CheckRed)},
	}
	for _, line := range []string{
		"make: *** [Makefile:2: test] Error 137", "make[1]: *** [Makefile:9: unit] Killed", "Killed", "./run.sh: line 3:  4711 Killed                  ./suite",
		"  process didn't exit successfully: `target/debug/deps/shop-1f` (signal: 9, SIGKILL: kill)", "npm error signal SIGKILL",
		"> Process 'Gradle Test Executor 1' finished with non-zero exit value 137", "g++: fatal error: Killed signal terminated program cc1plus",
		"    convert_test.go:9: resize: signal: killed", "    a_test.go:4: expected no error, got: signal: killed", "  signal: 'SIGKILL',",
		"E   concurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly while the future was running or pending.",
		"worker ended: signal: 9 (SIGKILL)", "E    +  where -9 = CompletedProcess(args=['convert'], returncode=-9).returncode",
		"a_test.go:4: Run() error = signal: killed, want nil", "a_test.go:4: run: signal: killed, output: ", "AssertionError: -9 != 0",
	} {
		rows[line] = row{given: all(red().printing("running\n" + line + "\n")), want: doubted(verdict.Killed)}
	}
	for _, line := range []string{
		"expected exit code 137, got 0", "E   AssertionError: assert 'ended with exit code 137' == 'ended well'", ">   assert status() == 'exit code 137'",
		"a_test.go:4: got nil, want save: no space left on device", "a_test.go:4: got nil, want error: signal: killed",
	} {
		rows[line] = row{given: all(red(saying("a", line))), want: fails(verdict.CheckRed)}
	}
	rows["a full disk in mid-line"] = row{given: all(red(saying("a", "Save() error = write a: no space left on device, want nil"))), want: doubted(verdict.DiskFull)}
	rows["and before a bracket"] = row{given: all(red(saying("a", "write a: no space left on device (fixture)"))), want: doubted(verdict.DiskFull)}
	rows["a program's full disk"] = row{given: all(red().printing("dd: error writing '/dev/shm/x': No space left on device\n")), want: doubted(verdict.DiskFull)}
	decideAll(t, rows)
}

func TestAFailureBeforeTheProjectsOwnCode(t *testing.T) {
	refused := func() *Trial { return red().printing("node: bad option: --later\n") }
	thrown := func(file string) *Trial {
		return unloaded("Error: not set up\ntest failed", "Error: not set up\n    at init ("+file+":4:9)\n    at Object.<anonymous> (/p/a.test.js:1:1)\n")
	}
	raised := func(file string) *Trial {
		return unloaded("RuntimeError: not set up", "test_a.py:1: in <module>\n    import x\n"+file+":1: in <module>\nE   RuntimeError: not set up\nERROR test_a.py\n")
	}
	both := func(trial func(string) *Trial, file string) Case { return all(trial(file).atBase(trial(file))) }
	prisma := func() *Trial {
		return red(saying("a", `@prisma/client did not initialize yet. Please run "prisma generate"`))
	}
	ungenerated := func() *Trial { return aRed().pointing(inspect.TestClues{Ungenerated: "./generated/client"}) }
	excused := doubted(verdict.ToolError)
	decideAll(t, map[string]row{
		"the host asks for the base":    {given: all(refused()), needs: []NeedKind{NeedControl}},
		"an option, at the base too":    {given: all(refused().atBase(refused())), want: excused, says: "bad option: --later"},
		"with no base to run":           {given: all(refused()), with: with(noCommitYet), want: excused},
		"an option that the work added": {given: all(refused().atBase(green())), want: fails(verdict.Regression)},
		"over a base that was red":      {given: all(refused().atBase(red().printing("FAIL: total\n"))), want: fails(verdict.RedAtBase)},
		"words after tests that passed": {given: all(ran(1, passing("a")).printing("unknown option --x\n")), want: fails(verdict.CheckRed)},
		"a test of the project's flags": {given: all(red(saying("a", "error: unknown option '--x'"))), want: fails(verdict.CheckRed)},
		"a compiler's word":             {given: all(red().printing("./a.go:3:9: invalid argument: index 5 out of bounds\n")), want: fails(verdict.CheckRed)},
		"a dependency that throws":      {given: both(thrown, "/p/node_modules/dep/index.js"), want: excused},
		"its own code that throws":      {given: both(thrown, "/p/src/db.js"), want: fails(verdict.CheckRed)},
		"a dependency that raises":      {given: both(raised, "../lib/site-packages/dep.py"), want: excused},
		"its own code that raises":      {given: both(raised, "shop/db.py"), want: fails(verdict.CheckRed)},
		"a client with no generate":     {given: all(prisma().atBase(prisma())), want: excused},
		"an ignored import":             {given: all(ungenerated().atBase(aRed())), want: doubted(verdict.NeedsSetup), says: "./generated/client"},
		"that the work began to use":    {given: all(ungenerated().atBase(aGreen())), want: fails(verdict.Regression)},
	})
}
