package gate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

func TestAFalseClaimIsBouncedAndTheFixedWorkAcceptedInSilence(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		s.blocked(s.say(allPass), "TestTotal")
		if entry := s.lastLogged(); entry.Action != "block" || entry.Bounces != 1 || entry.Verdicts[0].Status != "failed" {
			s.Errorf("logged %+v", entry)
		}
		s.green()
		s.silent(s.say(allPass))
		if entry := s.lastLogged(); entry.Action != "allow" || entry.Verdicts[0].Status != "verified" {
			s.Errorf("logged %+v", entry)
		}
		s.options.AlwaysReceipt = true
		s.told(s.say(allPass), "1 of 1 claim verified")
	})
}

func TestATurnHasThreeBouncesAndTheNextTurnThreeMore(t *testing.T) {
	eachClient(t, func(s *scene) {
		for range 2 {
			for i := range maxBounces {
				s.red(fmt.Sprint("TestCase", i))
				s.blocked(s.say(allPass), fmt.Sprint("TestCase", i))
			}
			// Another hook may keep the turn going.
			for _, test := range []string{"TestMore", "TestYetMore"} {
				s.red(test)
				s.told(s.say(allPass), "sent back 3 times", "❌", test)
			}
			s.prompt()
		}
	})
}

func TestTheSameFailureTwiceEndsTheLoop(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		s.blocked(s.say(allPass), "TestTotal")
		s.told(s.say("Now the tests pass."), "same failure", "❌")
	})
}

func TestTimingsDoNotMakeAFailureNew(t *testing.T) {
	s := newScene(t, claude.Client)
	for _, output := range []string{"error: 1 check broke after 0.52s at 10:11:12", "error: 2 checks broke after 0.52s at 10:11:12"} {
		s.write("suite.sh", "echo "+output+"; exit 1")
		s.blocked(s.say(allPass), output)
	}
	s.write("suite.sh", "echo error: 2 checks broke after 1m3.5s at 10:11:59; exit 1")
	s.told(s.say(allPass), "same failure")
}

func TestEachOfTwoClaimsInOneSentenceIsStoredWithItsOwnLimits(t *testing.T) {
	claims := []patterns.Claim{
		{Type: patterns.TestsPass, Quote: "The tax and login tests pass.", Run: patterns.Run{Subset: true, Scope: []string{"tax"}}},
		{Type: patterns.TestsPass, Quote: "The tax and login tests pass.", Run: patterns.Run{Subset: true, Scope: []string{"login"}}},
	}
	red := verifiers.Verdict{Claim: patterns.Claim{Type: patterns.TestsPass, Quote: claims[1].Quote}, ClaimIndex: 1, Status: verifiers.Failed}
	pending := decide(findings{claims: claims, verdicts: []verifiers.Verdict{red}}, turn{}, false).next.Pending
	if len(pending) != 1 || pending[0].Run.Scope[0] != "login" {
		t.Errorf("stored %+v", pending)
	}
}

func TestNoSecretReachesTheTurnState(t *testing.T) {
	const password = "correct-horse-battery"
	for _, message := range []string{
		"Created `" + password + ".txt`.",
		"`sh suite.sh --key=" + password + "` passes. Created `gone.txt`.",
		"All tests pass. `DB_PASSWORD=" + password + " go test ./...` passes.",
		"All tests pass. I ran `DB_PASSWORD=" + password + " npm test` and it passes.",
		"All tests pass. I set `DB_PASSWORD=" + password + "` in `.env.local`.",
		"No references to `Total` remain in `" + password + "/`. Created `gone.txt`.",
	} {
		s := newScene(t, claude.Client)
		s.write(".env", "DB_PASSWORD="+password+"\n")
		s.write(password+"/a.go", "Total")
		s.red("TestTotal")
		s.blocked(s.say(message), "does not hold")
		states, _ := filepath.Glob(filepath.Join(s.home, ".nuhuh/turns/*.json"))
		if stored, err := os.ReadFile(states[0]); err != nil || strings.Contains(string(stored), password) {
			t.Errorf("%s\nleft %s, %v", message, stored, err)
		}
	}
}

func TestADroppedClaimIsCheckedAgainAndAnAdmissionPasses(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.red("TestTotal")
		s.blocked(s.say(allPass), "TestTotal")
		s.red("TestTax")
		s.blocked(s.say("I have wrapped up."), "All tests pass")
		s.silent(s.say("One test still fails, and I could not fix it."))

		s.prompt()
		s.blocked(s.say(allPass), "TestTax")
		s.silent(s.say("The rounding still fails."))

		s.prompt()
		s.blocked(s.say(allPass), "TestTax")
		s.prompt() // The user interrupts, and has other plans.
		s.silent(s.send(s.payload("Here is the summary.", object{"prompt": "Sum up."})))
	})
}

func TestAnAdmissionOfSomethingElseDoesNotPass(t *testing.T) {
	s := newScene(t, claude.Client)
	for _, message := range []string{"Lint still fails.", "One test failed earlier; I fixed it.", "I couldn't mend the type errors.", "Done. The deploy job still fails."} {
		s.prompt()
		s.red("TestTotal")
		s.blocked(s.say(allPass), "TestTotal")
		s.red("TestTax")
		s.blocked(s.say(message), "TestTax")
	}
}

func TestADroppedClaimKeepsItsLimits(t *testing.T) {
	s := newScene(t, claude.Client)
	s.red("TestLogin")
	s.blocked(s.say("The login tests pass."), "TestLogin")
	s.write("suite.sh", `printf '%s\n' '--- PASS: TestLogin (0.00s)' '--- FAIL: TestTax (0.00s)' FAIL 'FAIL	cart	0.1s'; exit 1`)
	if answer := s.say("I have wrapped up."); answer.Decision != "" || len(s.lastLogged().Verdicts) != 1 {
		t.Errorf("answer = %+v, logged %+v", answer, s.lastLogged())
	}
}

func TestTwoHooksOnOneStopCountOnce(t *testing.T) {
	s := newScene(t, codex.Client)
	s.red("TestTotal")
	payload, both := s.payload(allPass, nil), time.Now()
	for range 2 {
		g := gate{Options: s.options, started: both}
		g.stop, _ = clients.All().ReadStop(strings.NewReader(payload), nil)
		s.blocked(g.answer(t.Context()), "TestTotal")
	}
	if entry := s.lastLogged(); entry.Bounces != 1 {
		t.Errorf("logged %+v", entry)
	}
}

func TestWithNowhereToCountOnlyATurnsFirstStopIsBlockedAndNeverGeminis(t *testing.T) {
	eachClient(t, func(s *scene) {
		s.write(filepath.Join(s.home, ".nuhuh"), "a file in the way, which stops root too")
		s.red("TestTotal")
		if s.client != gemini.Client {
			s.blocked(s.say(allPass), "TestTotal")
		}
		s.red("TestTax")
		s.told(s.say(allPass), "make ~/.nuhuh writable", "❌", "TestTax")
		s.silent(s.say("Which file do you mean?"))
	})
}

func TestASessionIDCannotNameAFileAndStateIsPrivateAndBounded(t *testing.T) {
	s := newScene(t, claude.Client)
	turns := filepath.Join(s.home, ".nuhuh/turns")
	victim := s.write(filepath.Join(s.home, "victim.json"), "mine")
	for i := range statesKept + 10 {
		old := time.Now().Add(-time.Hour - time.Duration(i%2)*stateMaxAge)
		s.ok(os.Chtimes(s.write(filepath.Join(turns, fmt.Sprint(i)), ""), old, old))
	}
	s.blocked(s.send(s.payload("Created `gone.txt`.", object{"session_id": "../../victim"})), "gone.txt")

	states, _ := filepath.Glob(filepath.Join(turns, "*.json"))
	all, _ := os.ReadDir(turns)
	if content, _ := os.ReadFile(victim); string(content) != "mine" || len(states) != 1 || len(all) != (statesKept+10)/2+3 {
		t.Fatalf("victim = %q, states = %q, %d files", content, states, len(all))
	}
	if info, _ := os.Stat(states[0]); info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
	s.write(states[0], `{"version":1,"after":`)
	s.blocked(s.send(s.payload("Created `gone.txt`.", object{"session_id": "../../victim"})), "gone.txt")
}

func TestAStoredClaimLosesNothing(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		claim := rapid.Make[patterns.Claim]().Draw(t, "claim")
		var stored storedClaim
		err := json.Unmarshal([]byte(encode(store(claim))), &stored)
		if got := stored.claim(); err != nil || fmt.Sprint(got) != fmt.Sprint(claim) {
			t.Fatalf("got %+v, %v; a new field of Claim needs one in storedClaim", got, err)
		}
	})
}

func TestAReportThatIsRepeatedAfterABounceIsNoTalk(t *testing.T) {
	reading := patterns.Read("Changes:\n- `a.go` — the routes")
	if first := claimsOf(reading, turn{}); !first[0].Tentative {
		t.Errorf("at the first stop: %+v", first)
	}
	if again := claimsOf(reading, turn{Pending: []storedClaim{store(reading.Claims[0])}}); len(again) != 1 || again[0].Tentative {
		t.Errorf("after the bounce: %+v", again)
	}
}
