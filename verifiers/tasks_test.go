package verifiers

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestScriptsAndTargetsOnTheHost(t *testing.T) {
	enginetest.Need(t, "make", "pytest")
	const (
		pond  = `put pytest.ini '[pytest]'; printf 'import os\ndef test_depth(): assert os.environ.get("POND", "deep") == "deep"\n' > test_a.py` + "\n"
		notes = `put notes.txt fine; printf 'check:\n\t! grep TODO notes.txt\nci: check wipe\nwipe:\n\texit 1\n' > Makefile`
	)
	passes := func(line, name string) patterns.Claim {
		return patterns.Claim{Type: patterns.CommandPass, Subject: name, Run: patterns.Run{Command: line}}
	}
	all := testsPass(patterns.Run{})
	play(t, map[string]scene{
		"a named target":     {before: notes, claim: passes("make check", "check"), want: Verified, says: "ran `make check` fresh, exit 0"},
		"a red one":          {before: notes, work: `put notes.txt TODO`, claim: passes("make check", "check"), want: Failed},
		"more than a check":  {before: notes, claim: passes("make ci", "ci"), want: Unverifiable, says: "it runs `wipe`"},
		"with a setting":     {before: notes, claim: passes("make check A=1", "check"), want: Unverifiable, says: "nothing from a message"},
		"not defined":        {before: notes, claim: passes("just check", "check"), want: Unverifiable, says: "no one script or target"},
		"without its runner": {before: `mkdir a; put a/b 1; put Taskfile.yml 'tasks: {lint: {dir: a, env: {F: b}, cmds: [test -f $F]}}'`, claim: about(patterns.LintPass, ""), want: Verified, says: "`task lint`"},
		"the job's target":   {before: pond + `printf 'export POND = dry\ntest:\n\tpytest\n' > Makefile`, claim: all, want: Failed, says: "ran `make test`"},
		"one that resets":    {before: pond + `printf 'test: db-reset\n\tpytest\ndb-reset:\n\texit 1\n' > Makefile`, claim: all, want: Verified, says: "`make test` was not run"},
		"and is quoted":      {before: pond + `printf 'test: db-reset\n\tpytest\ndb-reset:\n\texit 1\n' > Makefile`, claim: testsPass(patterns.Run{Command: "make test"}), want: Unverifiable, says: "which that does not run"},
		"red before tests":   {before: pond + `printf 'test:\n\ttest -f absent\n\tpytest\n' > Makefile`, claim: all, want: Verified, says: "is red, but for no test"},
		"a step that broke":  {before: pond + `put seal 1; printf 'test:\n\tpytest\n\ttest -f seal\n' > Makefile`, work: `rm seal`, claim: all, want: Unverifiable, says: "was green at the base"},
	})
}
