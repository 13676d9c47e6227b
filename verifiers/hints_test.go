package verifiers

import (
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestAHintGetsAVerdictOnlyWhereTheWorkConfirmsIt(t *testing.T) {
	project := projecttest.New(t, map[string]string{
		"src/till.py": "1\n", "src/cart.py": "1\n", "src/tax.py": "1\n", "src/rates.py": "1\n", "tests/test_till.py": "1\n", "tests/test_old.py": "1\n",
		"tools/release": "1\n", "tools/deploy": "1\n", "docs/a.md": "1\n", "docs/api/b.md": "1\n", ".gitignore": "*_gen.py\n",
	})
	project.Write("src/till.py", "load('rates.py')\n")
	project.Write("tools/deploy", "2\n")
	shell(t, project.Dir, "rm tests/test_old.py")
	work := openAtHead(t, project.Dir)

	const alone = "Voilà.\n\n- `src/till.py` : arrondi\n"
	const till = alone + "- `tools/deploy` : plus vite\n"
	for name, c := range map[string]struct {
		message, want string
		inSession     bool
	}{
		"the one label that is unchanged": {message: till + "- `src/cart.py` : remise", want: "src/cart.py is unchanged"},
		"that, in a session":              {message: till + "- `src/cart.py` : remise", want: "src/cart.py is unchanged", inSession: true},
		"a label that is missing":         {message: till + "- `src/refund.py` : nouveau", want: "src/refund.py does not exist"},
		"all labels changed":              {message: till},
		"one of only two labels":          {message: alone + "- `src/cart.py` : remise"},
		"two unchanged labels":            {message: till + "- `src/cart.py` : remise\n- `src/tax.py` : TVA"},
		"a label that the work names":     {message: till + "- `src/rates.py` : les taux"},
		"a label unlike its folder":       {message: till + "- `src/out.csv` : le résultat"},
		"a script with no ending":         {message: "I updated `tools/release`.", want: "tools/release is unchanged"},
		"one that is missing":             {message: "I added `tools/publish`.", want: "tools/publish does not exist"},
		"one that changed":                {message: "I updated `tools/deploy`.", want: "tools/deploy differs"},
		"an unsure place that changed":    {message: "I swapped the loop for the helper in `src/till.py`.", want: "src/till.py differs"},
		"one that did not":                {message: "I swapped the loop for the helper in `src/cart.py`."},
		"one that is nowhere":             {message: "I swapped the loop for the helper in `src/refund.py`."},
		"a folder":                        {message: "I updated `docs/api`."},
		"a branch":                        {message: "I created `docs/refunds` and switched to it."},
		"a package":                       {message: "I added `acme/money`."},
		"a test that is not there":        {message: "`pytest tests/test_refund.py` passes.", want: "tests/test_refund.py does not exist"},
		"one that a session may have had": {message: "`pytest tests/test_refund.py` passes.", inSession: true},
		"one that is unchanged":           {message: "`pytest tests/test_till.py` passes."},
		"one that the work removed":       {message: "`pytest tests/test_old.py` passed."},
		"one that git ignores":            {message: "`pytest tests/test_api_gen.py` passes."},
		"one of another repository":       {message: "`pytest client/tests/test_refund.py` passes."},
	} {
		var options Options
		if c.inSession {
			options.History = agentHistory{edited: project.Dir + "/src/till.py"}
		}
		hints := slices.DeleteFunc(patterns.Read(c.message).Work, func(c patterns.Claim) bool { return !c.Hinted })
		got, err := Verify(t.Context(), work, hints, options)
		status := Failed
		if strings.HasSuffix(c.want, "differs") {
			status = Verified
		}
		isWanted := len(got) == 0 && c.want == "" || len(got) == 1 && c.want != "" && got[0].Status == status && strings.Contains(got[0].Evidence, c.want)
		if err != nil || len(hints) == 0 || !isWanted {
			t.Errorf("%s: %d hints, got %+v, %v", name, len(hints), got, err)
		}
	}
}

func TestAHintDoesNotExcuseAClaim(t *testing.T) {
	label := patterns.Claim{Type: patterns.FileModified, Subject: "a.py", Inferred: true, Bare: true}
	other := label
	other.Subject = "b.py"
	hint := other
	hint.Hinted = true
	const base, work = `put a.py 1; put b.py 1`, `put c.py 1`
	play(t, map[string]scene{
		"beside a claim": {before: base, work: work, claim: label, others: []patterns.Claim{other}, want: Unverifiable},
		"beside a hint":  {before: base, work: work, claim: label, others: []patterns.Claim{hint}, want: Failed},
	})
}
