package verifiers

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
)

func TestThePlanNamesTheProjectsThatNoRunCovers(t *testing.T) {
	const app = `put go.mod 'module app
replace units => ./units'; put app.go 'package app'; put app_test.go 'package app'; put units/go.mod 'module units'; put units/u.go 'package units'
put package.json '{}'; put web/package.json '{}'; put api/Gemfile ''; put api/a_spec.rb ''`
	for name, c := range map[string]struct{ work, want string }{
		"it has no command":        {"put web/a.js 1", "web"},
		"it is the suite's folder": {"put a.js 1", ""},
		"only its prose changed":   {"put web/README.md 1", ""},
		"the suite runs its code":  {"put units/u.go 'package units // x'", ""},
		"nuhuh cannot run it":      {"put api/a.rb 1", "api (Ruby)"},
	} {
		t.Run(name, func(t *testing.T) {
			tree, err := openAtHead(t, scene{before: app, work: "put app.go 'package app // x'; " + c.work}.stage(t)).snapshot(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			plan := newPlan(t.Context(), tree, Options{})
			defer plan.cleanUp()
			got := plan.cases(t.Context(), []patterns.Claim{testsPass(patterns.Run{})}, make([]inspect.Facts, 1))[0]
			if len(got.Trials) == 0 || strings.Join(got.Uncovered, " ") != c.want {
				t.Errorf("%d trials leave out %q, want %q", len(got.Trials), got.Uncovered, c.want)
			}
		})
	}
}
