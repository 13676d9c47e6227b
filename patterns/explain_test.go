package patterns

import (
	"cmp"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryRuleDecidesASample(t *testing.T) {
	tr := newTracer()
	firedOn := map[*rule][]sample{}
	for _, s := range allSamples(t) {
		tr.fired = nil
		if !s.holds(readMessage(tr.library, s.message, nil).reading()) {
			continue // another test reports it
		}
		for _, f := range tr.fired {
			if on := firedOn[f.rule]; len(on) == 0 || on[len(on)-1].message != s.message {
				firedOn[f.rule] = append(on, s)
			}
		}
	}
	for _, r := range slices.SortedFunc(maps.Keys(tr.origins), func(a, b *rule) int {
		return cmp.Or(cmp.Compare(tr.origins[a].File, tr.origins[b].File), tr.origins[a].Line-tr.origins[b].Line)
	}) {
		origin, whole := tr.origins[r], r.pattern()
		r.compiled.Store(&pattern{needs: []*step{{min: 1}}}) // no sentence meets it
		decides := slices.ContainsFunc(firedOn[r], func(s sample) bool {
			tr.fired = nil
			return !s.holds(readMessage(tr.library, s.message, nil).reading())
		})
		r.compiled.Store(whole)
		if !decides {
			t.Errorf("%s:%d fires on %d samples and decides none; add one or delete it: %s", origin.File, origin.Line, len(firedOn[r]), r.text)
		}
	}
}

func TestEveryRuleIsFoundOnALineOfItsOwn(t *testing.T) {
	seen := map[Firing]bool{}
	for _, origin := range newTracer().origins {
		data, err := os.ReadFile("../" + origin.File)
		if err != nil {
			t.Fatal(err)
		}
		if line := strings.Split(string(data), "\n")[origin.Line-1]; strings.TrimSpace(line) != origin.Rule || seen[origin] {
			t.Errorf("%+v: that line is %q; write rules between triple quotes, with no escapes", origin, line)
		}
		seen[origin] = true
	}
}

func TestExplainGivesTheClaimsOfExtractEachWithARule(t *testing.T) {
	for i, s := range allSamples(t) {
		if i%40 != 0 {
			continue // each call compiles every language
		}
		var claims []Claim
		for _, e := range Explain(s.message) {
			if len(e.Rules) == 0 {
				t.Errorf("%q: no rule for %+v", s.message, e.Claim)
			}
			if e.Type != "" {
				claims = append(claims, e.Claim)
			}
		}
		if want := Extract(s.message); !reflect.DeepEqual(claims, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", s.message, claims, want)
		}
	}
}

func TestExplainSaysWhatKeptAMentionFromBeingAClaim(t *testing.T) {
	extra := Extra{TestsPass, regexp.MustCompile(`harness is happy`)}
	for _, c := range []struct{ message, rule, on, silenced string }{
		{"`a.ts` の参照を削除しました。", "none:", "a.ts", ""},
		{"`a.ts` は作成していません。", "created:", "a.ts", "denied"},
		{"`a.ts` を作成してください。", "created:", "a.ts", "not asserted"},
		{"## Next steps\n\n- Created `a.ts`", "created:", "a.ts", "under a plan or the like"},
		{"I wrote `a.ts`. I deleted it afterwards.", "created:", "a.ts", ""},
		{"I hope the harness is happy.", "harness is happy", "harness", "not asserted"},
	} {
		got := Explain(c.message, extra)
		if !slices.ContainsFunc(got, func(e Explanation) bool {
			f := e.Rules[0]
			return e.Type == "" && strings.HasPrefix(f.Rule, c.rule) && f.On == c.on && f.Silenced == c.silenced
		}) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
