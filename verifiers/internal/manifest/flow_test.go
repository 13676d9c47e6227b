package manifest

import (
	"strings"
	"testing"
)

func TestFlowTellsWhatHidesAFailure(t *testing.T) {
	for _, c := range []struct {
		script   string
		eachLine bool
		want     string
	}{
		{`a "$B" 'c' && d`, false, "[a $B c:][d:]"},
		{"a || true", false, "[a:|| true][true:]"},
		{"a || exit 1", false, "[a:][exit 1:]"},
		{"a | tee log", false, "[a:| tee log][tee log:]"},
		{"set -eo pipefail; a | b", false, "[set -eo pipefail:][a:][b:]"},
		{"a &", false, "[a:&]"},
		{"a\nb", false, "[a:; b][b:]"},
		{"a\nb", true, "[a:][b:]"},
		{"true || a", false, "[true:|| a]"},
		{"set -e; exit 0; a", false, "[set -e:][exit 0:]"},
		{"if a; then b; fi", false, "[a:][b:]"},
		{"a 'never closed", false, ""},
	} {
		got := ""
		flow := Flow{EachLine: c.eachLine, Visit: func(words []string, silencer string) { got += "[" + strings.Join(words, " ") + ":" + silencer + "]" }}
		if parsed := flow.Walk(c.script, ""); got != c.want || parsed != (c.want != "") {
			t.Errorf("%q: got %s, and parsed is %v", c.script, got, parsed)
		}
	}
}
