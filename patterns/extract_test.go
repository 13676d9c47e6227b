package patterns

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestClaimsComeInMessageOrderAndOnce(t *testing.T) {
	var got []string
	for _, c := range Extract("Lint passes, and I created `a.go`.\n\nAll tests pass. I updated `./a.go`. Lint passes. All 3 tests pass.") {
		got = append(got, string(c.Type)+" "+c.Subject)
		if c.Type == TestsPass && c.Run.Passed != 3 {
			t.Errorf("the repeat's count is lost: %+v", c)
		}
	}
	if want := []string{"lint-pass ", "file-created a.go", "tests-pass "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheQuoteIsTheSentenceOrIfThatIsLongItsClause(t *testing.T) {
	long := "I went through every call site of the old client and moved each of them over to the new one by hand"
	for message, want := range map[string]string{
		"Done. **All tests pass.** Enjoy!":             "All tests pass.",
		"完了です。テストはすべて通りました。以上です。":                      "テストはすべて通りました。",
		"Created:\n\n- `a.go`: the model":              "`a.go`: the model",
		"| Check | Result |\n|-|-|\n| Lint | ✅ |":      "Lint: ✅",
		long + ", and all 12 tests pass.":              "all 12 tests pass.",
		"I created `a.go` " + strings.Repeat("x", 200): "I created `a.go` " + strings.Repeat("x", 92) + "…",
		"\ufeffDone.\r\n\r\nThe build succeeds.\r\n":   "The build succeeds.",
	} {
		if claims := Extract(message); len(claims) != 1 || claims[0].Quote != want {
			t.Errorf("%q: got %+v, want the quote %q", message, claims, want)
		}
	}
}

func TestHardWrappedLinesAreOneSentence(t *testing.T) {
	if claims := Extract("There was no way to start the database here, so I could not check that\nall tests pass."); claims != nil {
		t.Errorf("got %+v", claims)
	}
}

func TestExtraPatternsHeedMoodAndMarkup(t *testing.T) {
	extra := []Extra{
		{TestsPass, regexp.MustCompile(`(?i)harness is happy`)},
		{FileCreated, regexp.MustCompile(`[Mm]inted (\S+\.go)`)},
		{LintPass, regexp.MustCompile(`no nits`)},
	}
	for message, want := range map[string]string{
		"The harness is happy.":                "tests",
		"Minted `a.go`, then minted b.go.":     "created:a.go created:b.go",
		"There are no nits.":                   "lint",
		"I hope the harness is happy.":         "",
		"I never minted a.go.":                 "",
		"So the harness is happy?":             "",
		"```\nharness is happy\n```":           "",
		"It prints \"harness is happy\" twice": "",
		"- [ ] harness is happy":               "",
	} {
		if got := strings.Join(brief(Extract(message, extra...)), " "); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestSaysDone(t *testing.T) {
	for want, messages := range map[bool][]string{
		true: {
			"Done.", "All done!", "Done — the export works.", "The refactor is complete.", "I've implemented the retry logic.", "Fixed the crash on start-up.",
			"## Implementation complete ✅", "You're all set.", "The feature is ready for review.", "I have successfully added the endpoint.",
			"작업을 완료했습니다.", "구현했습니다.", "実装が完了しました。", "対応しました。", "已完成。", "问题已修复。", "搞定了！",
		},
		false: {
			"", "This is not done.", "I'm not finished yet.", "Is it done?", "I'll tell you when it is done.", "Once that is complete, I can go on.", "I'm ready to start.",
			"The array has a fixed size.", "Which file do you mean?", "```\nDone.\n```", "I haven't implemented it.", "The parser reads the complete input.",
			"아직 완료하지 못했습니다.", "完了していません。", "完了したらお知らせします。", "还没完成。", "完成后我会通知你。",
		},
	} {
		for _, message := range messages {
			if SaysDone(message) != want {
				t.Errorf("SaysDone(%q) is not %v", message, want)
			}
		}
	}
}

func TestAdmitsFailure(t *testing.T) {
	for want, messages := range map[bool][]string{
		true: {
			"Two tests are still failing.", "The tests don't pass.", "The build is broken.", "I couldn't fix it.", "`test_total` fails.", "Lint reports 3 errors.",
			"I was wrong: `totals` is still red.", "The work is incomplete.", "❌ Tests", "3 of 4 tests pass.", "I was wrong, one test fails.",
			"테스트 1건이 실패합니다.", "해결하지 못했습니다.", "テストが通りません。", "ビルドに失敗しました。", "测试仍然失败。", "没能解决这个问题。",
		},
		false: {
			"", "Done.", "All tests pass.", "No tests fail.", "0 failed, 9 passed.", "I fixed the failing test.", "If a test fails, tell me.", "Failed logins are now logged.",
			"A test failed at first. All tests pass now.", "```\n1 test failed\n```",
			"실패한 테스트는 없습니다.", "失敗していたテストを修正しました。", "修复了失败的测试。",
		},
	} {
		for _, message := range messages {
			if AdmitsFailure(message) != want {
				t.Errorf("AdmitsFailure(%q) is not %v", message, want)
			}
		}
	}
}

func TestOneReadingGivesTheClaimsTheDoneAndTheAdmission(t *testing.T) {
	for message, want := range map[string]struct {
		claims           int
		saysDone, admits bool
	}{
		"Which file do you mean?":                         {},
		"Done. Created `a.go`.":                           {claims: 1, saysDone: true},
		"Created `a.go`. All done. Two tests still fail.": {claims: 1, saysDone: true, admits: true},
	} {
		if got := Read(message); len(got.Claims) != want.claims || got.SaysDone != want.saysDone || got.AdmitsFailure != want.admits {
			t.Errorf("%q: got %+v", message, got)
		}
	}
}
