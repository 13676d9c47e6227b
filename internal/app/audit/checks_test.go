package audit

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

func ok(line string) agent.Command { return agent.Command{Line: line, Output: "3 passed in 0.1s"} }

func broke(line string) agent.Command {
	return agent.Command{Line: line, Output: "no good", Failed: true}
}

func TestARedLinterTypeCheckOrBuildContradictsTheClaimThatItPassed(t *testing.T) {
	type runs = []agent.Command
	const lint, types, build = "Lint passes.", "The type check passes.", "The build succeeds."
	p := newProject(t)
	for name, c := range map[string]struct {
		message string
		ran     runs
		want    string
	}{
		"a script":                        {lint, runs{broke("npm run lint"), ok("npm test")}, "the linter passes, but its last run, `npm run lint`, failed"},
		"a tool":                          {types, runs{broke("cd web && npx tsc --noEmit")}, "the type check"},
		"a target":                        {build, runs{broke("make build")}, "the build"},
		"a pipe hides only the exit code": {lint, runs{{Line: "npx eslint . 2>&1 | tail", Output: "✖ 2 problems (2 errors, 0 warnings)"}}, "the linter"},
		"the named tool":                  {"Ruff passes.", runs{broke("ruff check ."), ok("flake8")}, "`ruff check .`"},

		"warnings alone":           {lint, runs{{Line: "npx eslint . | tail", Output: "✖ 2 problems (0 errors, 2 warnings)"}}, ""},
		"mended":                   {lint, runs{broke("npm run lint"), ok("npx eslint --fix .")}, ""},
		"mended in a longer line":  {lint, runs{broke("npm run lint"), ok("npm run lint && npm test")}, ""},
		"mended under make check":  {lint, runs{broke("ruff check"), ok("make check")}, ""},
		"green tests have built":   {build, runs{broke("go build ./..."), ok("go test ./...")}, ""},
		"another check was red":    {lint, runs{ok("npm run lint"), broke("npm run build")}, ""},
		"either may have been red": {lint, runs{broke("npm run lint && npm test")}, ""},
		"it never began":           {lint, runs{{Line: "npm run lint", Output: `Missing script: "lint"`, Failed: true}}, ""},
		"it was installed":         {lint, runs{broke("npm install lint-staged")}, ""},
		"it was searched for":      {lint, runs{broke("grep lint package.json")}, ""},
		"on the old code":          {lint, runs{broke("git stash && npm run lint")}, ""},
		"another tool":             {"ESLint passes.", runs{broke("ruff check .")}, ""},
	} {
		if got := p.audit(c.message, c.ran...); (got == nil) != (c.want == "") || got != nil && !strings.Contains(got.Discrepancy, c.want) {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}

func TestAPartialOrOutdatedGreenRunIsANoteAndNoDiscrepancy(t *testing.T) {
	type runs = []agent.Command
	const all, some, edited = "All tests pass.", "had only some", "edited src/a.py after"
	p := newProject(t)
	for name, c := range map[string]struct {
		message string
		ran     runs
		want    []string
	}{
		"one file":              {all, runs{ok("pytest tests/test_a.py")}, []string{some}},
		"one name":              {all, runs{ok("npm test -- -t login")}, []string{some}},
		"one package":           {all, runs{ok("go test ./cart")}, []string{some}},
		"whole, then an edit":   {all, runs{ok("pytest"), ok("edit src/a.py"), ok("pytest -k a")}, []string{some}},
		"an edit":               {all, runs{ok("pytest"), ok("edit src/a.py")}, []string{edited}},
		"both":                  {all, runs{ok("pytest -k a"), ok("edit src/a.py")}, []string{some, edited}},
		"whole":                 {all, runs{ok("edit src/a.py"), ok("pytest -q")}, nil},
		"whole, then one again": {all, runs{ok("go test ./..."), ok("go test -run Cart ./...")}, nil},
		"only some are claimed": {"The login tests pass.", runs{ok("pytest -k login")}, nil},
		"only prose":            {all, runs{ok("pytest"), ok("edit README.md")}, nil},
		"no claim":              {"I looked at it.", runs{ok("pytest -k a"), ok("edit src/a.py")}, nil},
	} {
		report, err := Run(t.Context(), p.request(c.message, c.ran...))
		if err != nil || report.Finding != nil || len(report.Notes) != len(c.want) {
			t.Errorf("%s: %+v, %v", name, report, err)
			continue
		}
		for i, words := range c.want {
			if !strings.Contains(report.Notes[i], words) {
				t.Errorf("%s: %q lacks %q", name, report.Notes[i], words)
			}
		}
	}
}
