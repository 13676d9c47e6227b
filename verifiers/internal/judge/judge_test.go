package judge

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const baseCommit, headCommit = "b45e000aaaa", "c0ffee0bbbb"

// row is evidence, and what the judge should make of its first case.
type row struct {
	given Case
	with  []setting

	want ruling
	// says is a part of the evidence; warns is the code of every warning, in order.
	says  string
	warns []string
	needs []NeedKind
}

type ruling struct {
	status verdict.Status
	cause  verdict.Code
}

var holds = ruling{status: verdict.Verified}

func fails(cause verdict.Code) ruling   { return ruling{verdict.Failed, cause} }
func doubted(cause verdict.Code) ruling { return ruling{verdict.Unverifiable, cause} }

// setting changes the usual evidence: a run on the host, in a repository with a known base and commits since.
type setting func(*Evidence)

func with(settings ...setting) []setting { return settings }

func sandboxed(e *Evidence)   { e.Sandboxed = true }
func pullRequest(e *Evidence) { e.PullRequest = true }
func noBase(e *Evidence)      { e.Base.Known, e.Base.Commit = false, e.Base.Head }
func noCommitYet(e *Evidence) { e.Base.Commit, e.Base.Head = "", "" }
func outsideGit(e *Evidence)  { e.Base = work.Base{} }

func alsoSays(claim patterns.Claim) setting {
	return func(e *Evidence) { e.Cases = append(e.Cases, Case{Claim: claim}) }
}

func decideAll(t *testing.T, rows map[string]row) {
	t.Helper()
	for name, r := range rows {
		t.Run(name, func(t *testing.T) {
			evidence := Evidence{Cases: []Case{r.given}, Base: work.Base{Commit: baseCommit, Head: headCommit, Known: true, InGit: true}}
			for _, change := range r.with {
				change(&evidence)
			}
			verdicts, needs := Decide(evidence)
			var got Verdict
			if len(verdicts) > 0 && verdicts[0].Case == 0 {
				got = verdicts[0]
			}
			var warns []string
			for _, warning := range got.Warnings {
				warns = append(warns, warning.Code)
			}
			var kinds []NeedKind
			for _, need := range needs {
				kinds = append(kinds, need.Kind)
			}
			words := got.Evidence.String()
			if (ruling{got.Status, got.Cause}) != r.want || !strings.Contains(words, r.says) || strings.Contains(words, "%!") || !slices.Equal(warns, r.warns) || !slices.Equal(kinds, r.needs) {
				t.Errorf("got %v %q: %s; warnings %v, needs %v\nwant %v %q: …%s…; warnings %v, needs %v",
					got.Status, got.Cause, words, warns, kinds, r.want.status, r.want.cause, cmp.Or(r.says, "anything"), r.warns, r.needs)
			}
		})
	}
}

func TestNoEvidenceIsNeverGreen(t *testing.T) {
	decideAll(t, map[string]row{
		"an unknown type":       {given: Case{Claim: patterns.Claim{Type: "moon-landed"}}, want: doubted(verdict.NoCheck), says: "moon-landed"},
		"a claim with no facts": {given: Case{Claim: patterns.Claim{Type: patterns.FileCreated}}, want: doubted(verdict.NoCheck)},
		"a run that never was":  {given: tests(patterns.Run{}, &Trial{}), want: doubted(verdict.RunLost), says: "never ran"},
	})
}

func TestWhatIsSettledDoesNotWaitForTheRest(t *testing.T) {
	shared := red(failing("a"))
	shared.Clues = nil
	verdicts, needs := Decide(Evidence{Cases: []Case{tests(patterns.Run{}, shared), tests(patterns.Run{}, green()), tests(patterns.Run{Passed: 3}, shared)}})
	if len(verdicts) != 1 || verdicts[0].Case != 1 || !slices.Equal(needs, []Need{{shared, NeedClues}}) {
		t.Errorf("got %+v, needing %+v", verdicts, needs)
	}
}
