package verifiers

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestTheImpliedCheckStepsAsideForASuiteKnownToBeSlow(t *testing.T) {
	defer func(usual time.Duration) { slowSuite = usual }(slowSuite)
	s := scene{
		before: `put suite.sh "printf '%s\n' '--- PASS: TestA (0.00s)' PASS 'ok  	a	0.01s'"`, work: "put a.go 'package a'",
		options: Options{Implied: true, SkipSlow: true, Commands: map[string]string{"test": "sh suite.sh"}},
	}
	root, claimed, usual := s.stage(t), s, slowSuite
	claimed.claim = patterns.Claim{Type: patterns.TestsPass}
	want := func(s scene, cause string) {
		t.Helper()
		if v := s.verify(t, root); len(v) != 1 || v[0].Cause != cause || (v[0].ExitCode == nil) != (cause != "") {
			t.Fatalf("got %+v, want %q", v, cause)
		}
	}
	slowSuite = 0
	want(s, "")
	want(s, "slow-suite")
	// A claim is checked however long that takes, and shows when the suite has become quick.
	slowSuite = usual
	want(claimed, "")
	want(s, "")
}

func TestTheIdentityHasTheTreeThatGitWouldCommit(t *testing.T) {
	root := scene{
		before: "put a/b/c x; put a.b y; put a0 z; put gone g; put run r; put .gitignore '*.log'",
		work:   "put a/b/c changed; rm gone; chmod +x run; ln -s a0 link; put a-new/d n; put x.log l; head -c 3000000 /dev/zero > big",
	}.stage(t)
	work, err := OpenWork(t.Context(), root, Start{Revision: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	defer work.Close()
	identity, err := work.Identify(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := identity()
	hashes, _ := exec.Command("sh", "-c", `cd "$0" && git rev-parse HEAD && git add -A && git write-tree`, root).Output()
	if want := strings.Fields(string(hashes)); got != (Identity{Base: want[0], Head: want[0], Tree: want[1], Uncommitted: true}) {
		t.Errorf("got %+v, want %s", got, want)
	}
}
