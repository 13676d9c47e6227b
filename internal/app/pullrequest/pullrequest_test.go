package pullrequest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/cireport"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

type files = pullrequesttest.Files

// run checks the clone at dir with only the given variables of any service. No claim may need a command.
func run(t *testing.T, p *pullrequesttest.PullRequest, dir string, variables []string, options Options) (cireport.Report, error) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GITHUB_") || strings.HasPrefix(name, "CI_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range slices.Concat(p.Env(), variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	options.Request.Dir, options.Request.Sandbox = dir, true
	return Check(t.Context(), options)
}

func text(message string) *check.Source { return &check.Source{Text: &message} }

func open(t *testing.T, description string) *pullrequesttest.PullRequest {
	t.Helper()
	return pullrequesttest.Open(t, files{"a.txt": "a", "b.txt": "b", ".gitignore": ".env\nout/\n"}, files{"a.txt": "changed"}, description)
}

func eventFile(t *testing.T, content string) []string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return []string{"GITHUB_EVENT_PATH=" + name}
}

func statuses(report cireport.Report) string {
	var all []string
	for _, verdict := range report.Receipt.Verdicts {
		all = append(all, string(verdict.Claim.Type)+" "+string(verdict.Status))
	}
	return strings.Join(all, ", ")
}

func TestOnlyWhatTheAuthorStatedIsAClaim(t *testing.T) {
	const template = "<!-- Say what you did, such as: I created `example.txt`.\r\n\r\nAll tests pass. -->\r\n## Checklist\r\n\r\n- [ ] All tests pass\r\n- [ ] I created `CHANGELOG.md`\r\n"
	for description, want := range map[string]string{
		"":                                       "",
		template:                                 "",
		template + "- [x] I updated `a.txt`\r\n": "file-modified verified",
		template + "- [x] I updated `b.txt`\r\n": "file-modified failed",
	} {
		p := open(t, description)
		merge := p.Merge()
		report, err := run(t, p, p.Clone(merge, "2"), p.GitHub(merge), Options{})
		if got := statuses(report); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", description, got, err, want)
		}
	}
}

func TestClaimsAboutTheAuthorsMachineAreUnverifiable(t *testing.T) {
	p := open(t, "I pushed the branch to origin.\n\nI set `API_URL` in `.env`.\n\nI created `out/report.html`.\n\nhttp://localhost:1/health returns 200.\n\n"+
		"I created `/home/agent/cart/c.txt`.\n\nI created `C:\\work\\cart\\d.txt`.")
	report, err := run(t, p, p.Clone(p.Head, "0"), p.GitLab(), Options{})
	if err != nil || len(report.Receipt.Verdicts) != 6 || report.Receipt.Count(verifiers.Unverifiable) != 6 || report.Receipt.ExitCode != 0 {
		t.Fatalf("got %q, exit %d, %v", statuses(report), report.Receipt.ExitCode, err)
	}
	if report, _ = run(t, p, p.Clone(p.Head, "0"), p.GitLab(), Options{Bar: cireport.OnUnverifiable}); report.Receipt.ExitCode != 1 {
		t.Error("they did not reach the lowest bar")
	}
}

func TestAPathMayBeWrittenWithBackslashes(t *testing.T) {
	p := pullrequesttest.Open(t, files{"a.txt": "a"}, files{"src/new.txt": "new"}, "I created `src\\new.txt`.")
	if report, err := run(t, p, p.Clone(p.Head, "0"), p.GitLab(), Options{}); statuses(report) != "file-created verified" {
		t.Errorf("got %q, %v", statuses(report), err)
	}
}

func TestTheCutEndOfADescriptionIsNoClaim(t *testing.T) {
	start := "I updated `a.txt`.\n\n"
	cut := "- I created `new.txt`. That is what"
	padding := strings.Repeat("é", 2697-len(start)-len(cut)-1) + "\n"
	p := open(t, start+padding+cut+" the last attempt said, and it was wrong.")
	dir := p.Clone(p.Head, "0")

	report, err := run(t, p, dir, p.GitLab(), Options{Bar: cireport.OnWarning})
	if err != nil || statuses(report) != "file-modified verified" {
		t.Fatalf("got %q, %v", statuses(report), err)
	}
	if warnings := report.Receipt.Verdicts[0].Warnings; len(warnings) != 1 || warnings[0].Code != "description-truncated" || report.Receipt.ExitCode != 1 {
		t.Errorf("got warnings %v and exit %d", warnings, report.Receipt.ExitCode)
	}
	if report, _ = run(t, p, dir, p.GitLab(), Options{Source: text(start)}); report.Receipt.Warnings() != 0 {
		t.Error("a description that was passed whole counts as cut")
	}

	p.Description = strings.Repeat("word ", 600)
	if report, _ = run(t, p, dir, p.GitLab(), Options{Bar: cireport.OnWarning}); !strings.Contains(report.Receipt.Note, "2700") || report.Receipt.ExitCode != 1 {
		t.Errorf("with no claim in what was read, got %+v", report.Receipt)
	}
}

func TestAClosedPullRequestIsNotChecked(t *testing.T) {
	p := open(t, "")
	report, err := run(t, p, p.Clone(p.Base, "1"), eventFile(t, `{"pull_request": {"state": "closed", "body": "I created x.txt."}}`), Options{})
	if err != nil || !strings.Contains(report.Receipt.Note, "closed") {
		t.Errorf("got %+v, %v", report.Receipt, err)
	}
}

func TestTroubleNamesItsCure(t *testing.T) {
	p := open(t, "")
	dir := p.Clone(p.Head, "0")
	for cure, test := range map[string]struct {
		dir       string
		variables []string
	}{
		"pass --message-file":        {dir, nil},
		"pull_request event":         {dir, eventFile(t, `{"ref": "refs/heads/main"}`)},
		"mend or unset":              {dir, eventFile(t, `{"pull_request": [`)},
		"GITHUB_EVENT_PATH":          {dir, []string{"GITHUB_EVENT_PATH=" + filepath.Join(dir, "missing")}},
		"check the pull request out": {t.TempDir(), p.GitLab()},
		"to a folder outside":        {dir, append(p.GitLab(), "NUHUH_CACHE_DIR="+filepath.Join(dir, ".cache", "nuhuh"))},
	} {
		report, err := run(t, p, test.dir, test.variables, Options{})
		if err == nil || !strings.Contains(err.Error(), cure) || report.Trouble == nil {
			t.Errorf("got %v, want an error with %q", err, cure)
		}
	}
}
