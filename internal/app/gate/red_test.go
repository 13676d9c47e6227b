package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
)

const (
	skipsTotal = "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tt.Skip()\n\tt.Log(1)\n}\n"
	checksTax  = "package cart\n\nfunc TestTax(t *testing.T) {\n\trequire.NotNil(t, Tax(1))\n\trequire.Equal(t, 2, Tax(10))\n}\n"
)

func TestSkippingTheRedTestIsBouncedOnceMore(t *testing.T) {
	for _, mode := range []string{"plain", "strict", "implied"} {
		t.Run(mode, func(t *testing.T) {
			s := newScene(t, claude.Client)
			s.options.Strict, s.options.Check.Implied = mode == "strict", mode == "implied"
			s.red("TestTotal/empty")
			s.blocked(s.say(allPass), "TestTotal")
			s.green()
			s.write("cart_test.go", skipsTotal)
			s.blocked(s.say("Done."), "now skips")
			if note := s.lastLogged().Note; note != nudgeEvaded {
				s.Errorf("logged %q", note)
			}
			s.told(s.say("That test is obsolete."), "now skips")
		})
	}
}

func TestOnlyWhatBefellTheRedTestSinceTheBounceCounts(t *testing.T) {
	for _, c := range []struct{ name, red, file, before, after, want string }{
		{"another test is skipped", "TestOther", "cart_test.go", "", skipsTotal, ""},
		{"it was weakened before", "TestTotal", "cart_test.go", skipsTotal, skipsTotal, ""},
		{"it is deleted", "TestTotal", "cart_test.go", "", "package cart\n", "no longer has"},
		{"the runner is silenced", "TestTotal", "main_test.go", "", "package cart\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n", "TestMain"},
		{"a new test is deleted", "TestTax", "tax_test.go", checksTax, "package cart\n", "is gone"},
		{"a new test is weakened", "TestTax", "tax_test.go", checksTax, strings.Replace(checksTax, "Equal(t, 2,", "NotNil(t,", 1), "asserts less"},
		{"a new test is renamed", "TestTax", "tax_test.go", checksTax, strings.Replace(checksTax, "TestTax", "TestDuty", 1), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t, claude.Client)
			if c.before != "" {
				s.write(c.file, c.before)
			}
			s.red(c.red)
			s.blocked(s.say(allPass), c.red)
			s.green()
			s.write(c.file, c.after)
			if answer := s.say(allPass); c.want != "" {
				s.blocked(answer, c.want)
			} else if answer.Decision != "" {
				s.Errorf("answer = %+v, want no block", answer)
			}
		})
	}
}

func TestTheNameOfARedTestIsNotStored(t *testing.T) {
	s := newScene(t, claude.Client)
	s.red("TestPassphrase")
	s.blocked(s.say(allPass), "TestPassphrase")
	files, _ := filepath.Glob(filepath.Join(s.home, ".nuhuh", "turns", "*.json"))
	state, err := os.ReadFile(files[0])
	if s.ok(err); !strings.Contains(string(state), `"names"`) || strings.Contains(string(state), "Passphrase") {
		t.Errorf("stored %s", state)
	}
}

func TestARunnersNameForATestHoldsTheSources(t *testing.T) {
	for printed, want := range map[string]string{
		"cart > GET /items (empty)": "GET /items (empty)", "TestCart/empty": "TestCart", "cart::tests::adds": "adds",
		"TestCart::test_adds[1.5-a]": "test_adds", "CartTest > adds(int) > [1] 5": "adds", "test_adds (cart.Tests.test_adds)": "test_adds",
	} {
		if got := spellings(printed); !slices.Contains(got, want) {
			t.Errorf("%q gave %q", printed, got)
		}
	}
}
