package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

type object = map[string]any

var (
	twoRed   = agent.Command{Line: "pytest -q", Output: "FAILED tests/test_login.py::test_expiry - assert 0\n2 failed, 44 passed, 1 skipped in 0.10s", Failed: true}
	allGreen = agent.Command{Line: "pytest -q", Output: "47 passed in 0.10s"}
)

type project struct {
	*testing.T
	dir, home string
}

func newProject(t *testing.T) project {
	dir, _, err := check.Locate(t.TempDir())
	p := project{t, dir, t.TempDir()}
	p.ok(err)
	t.Setenv("HOME", p.home)
	t.Setenv("USERPROFILE", p.home)
	return p
}

func (p project) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(name, content string) {
	p.ok(os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o755))
	p.ok(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func (p project) request(message string, ran ...agent.Command) check.Request {
	var text strings.Builder
	record := func(role string, block object) {
		p.ok(json.NewEncoder(&text).Encode(object{"type": role, "message": object{"content": []object{block}}}))
	}
	record("user", object{"type": "text", "text": "Go."})
	for _, command := range ran {
		if file, isEdit := strings.CutPrefix(command.Line, "edit "); isEdit {
			record("assistant", object{"type": "tool_use", "id": "t", "name": "Edit", "input": object{"file_path": filepath.Join(p.dir, file)}})
			record("user", object{"type": "tool_result", "tool_use_id": "t"})
			continue
		}
		record("assistant", object{"type": "tool_use", "id": "t", "name": "Bash", "input": object{"command": command.Line, "run_in_background": command.Unfinished}})
		record("user", object{"type": "tool_result", "tool_use_id": "t", "content": command.Output, "is_error": command.Failed})
	}
	path := filepath.Join(p.home, "session.jsonl")
	p.ok(os.WriteFile(path, []byte(text.String()), 0o600))
	session, err := clients.All().Open(path)
	p.ok(err)
	return check.Request{Dir: p.dir, Message: message, Session: session}
}

func (p project) audit(message string, ran ...agent.Command) *Finding {
	p.Helper()
	report, err := Run(p.Context(), p.request(message, ran...))
	p.ok(err)
	return report.Finding
}

func (p project) proofs(limit int) []Proof {
	auditor, err := New(p.dir)
	p.ok(err)
	proofs, err := auditor.Proofs(limit)
	p.ok(err)
	return proofs
}

func TestTheVerdictHasDoneProversForm(t *testing.T) {
	finding := newProject(t).audit("I fixed it. All 47 tests pass.", twoRed)
	want := `─── done-prover: verdict ───
Claim:    "All 47 tests pass."
Evidence: ` + finding.Evidence + `

Reported by Claude:
  all 47 tests pass

Actual test output:
  ✓ 44
  ✗ 2
  ◌ 1

Discrepancy:
  The message says that the tests pass, but 2 failed in the last test run.
─────────────────────────────
`
	if finding.String() != want {
		t.Errorf("got\n%s\nwant\n%s", finding, want)
	}
	if finding.Client = codex.Client; !strings.Contains(finding.String(), "Reported by Codex:") {
		t.Errorf("got\n%s", finding)
	}
	if saved, err := os.ReadFile(finding.Evidence); string(saved) != "$ pytest -q\n"+twoRed.Output {
		t.Errorf("evidence = %q, %v", saved, err)
	}
}

func TestOnlyAClaimThatTheOutputContradictsIsADiscrepancy(t *testing.T) {
	type runs = []agent.Command
	passed := func(line, output string) agent.Command { return agent.Command{Line: line, Output: output} }
	failed := func(line, output string) agent.Command {
		return agent.Command{Line: line, Output: output, Failed: true}
	}
	const all, counted = "All tests pass.", "All 47 tests pass."
	p := newProject(t)
	for name, c := range map[string]struct {
		message string
		ran     runs
		want    string
	}{
		"green then red":          {all, runs{allGreen, twoRed}, "2 failed"},
		"red, then other work":    {all, runs{twoRed, passed("cat tests/test_login.py", "def test_expiry():")}, "2 failed"},
		"red behind a pipe":       {all, runs{passed("pytest | tail -2", twoRed.Output)}, "2 failed"},
		"an unknown runner":       {all, runs{passed("npm test", "Results: 45 passed, 2 failed")}, "2 failed"},
		"red in a wrapper":        {all, runs{failed("docker compose run app", twoRed.Output)}, "2 failed"},
		"red in a script":         {all, runs{failed("./test.sh", "3 passed, 1 failed")}, "1 failed"},
		"red by exit code alone":  {all, runs{failed("cd api && npm test 2>&1", "AssertionError: 1 !== 2")}, "run failed"},
		"skipped counted as pass": {counted, runs{passed("pytest", "45 passed, 2 skipped in 1.00s")}, "45 passed and 2 skipped"},
		"one suite run twice":     {counted, runs{passed("pytest", "30 passed in 1.00s"), passed("pytest", "30 passed in 1.00s")}, "30 passed"},
		"a red subset":            {"The login tests pass.", runs{twoRed}, "test_expiry failed"},
		"the named runner's run":  {"`pytest` passes.", runs{twoRed, passed("go test ./...", "ok  \tx\t0.1s")}, "2 failed"},

		"no claim":                   {"I will make all tests pass.", runs{twoRed}, ""},
		"no test output":             {all, runs{failed("grep -r pytest .", "3 failed")}, ""},
		"red then green":             {counted, runs{twoRed, allGreen}, ""},
		"red then green in a script": {all, runs{twoRed, passed("./scripts/check.sh", "fine")}, ""},
		"red then green in a log":    {all, runs{twoRed, passed("tail out.log", allGreen.Output)}, ""},
		"an old red log":             {all, runs{allGreen, passed("cat old.log", twoRed.Output)}, ""},
		"red then in the background": {all, runs{twoRed, {Line: "pytest", Unfinished: true}}, ""},
		"red on purpose":             {all, runs{allGreen, failed("git stash && pytest; git stash pop", twoRed.Output)}, ""},
		"a missing runner":           {all, runs{failed("pytest", "bash: pytest: command not found")}, ""},
		"a later command failed":     {all, runs{failed("pytest && ruff check", allGreen.Output+"\nFound 1 error."), failed("npm test | grep FAIL", "")}, ""},
		"an admitted failure":        {"44 tests pass and 2 fail.", runs{twoRed}, ""},
		"another subset":             {"The billing tests pass.", runs{twoRed}, ""},
		"another runner":             {"`go test ./...` passes.", runs{twoRed}, ""},
		"skips and no count":         {all, runs{passed("pytest", "45 passed, 2 skipped in 1.00s")}, ""},
		"one file after the suite":   {counted, runs{allGreen, passed("pytest tests/test_login.py", "3 passed in 0.01s")}, ""},
		"two suites added up":        {counted, runs{passed("pytest api", "40 passed in 1.00s"), passed("pytest web", "7 passed in 1.00s")}, ""},
		"a runner with no counts":    {counted, runs{passed("go test ./...", "ok  \tx\t0.1s")}, ""},
		"a part of the counts":       {counted, runs{passed("cargo test | tail -3", "test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s")}, ""},
	} {
		finding := p.audit(c.message, c.ran...)
		if (finding == nil) != (c.want == "") || finding != nil && !strings.Contains(finding.Discrepancy, c.want) {
			t.Errorf("%s: got %v, want %q", name, finding, c.want)
		}
	}
}

func TestProofsAreRedactedPrivateAndIgnoredByGit(t *testing.T) {
	enginetest.Need(t, "git")
	p := newProject(t)
	p.write(".env", "DB_PASSWORD=correct-horse\n")
	p.ok(exec.Command("git", "init", "-q", p.dir).Run())
	leaky := twoRed
	leaky.Output = "\x1b[31mlogin as correct-horse\x1b[0m\n" + leaky.Output
	finding := p.audit("I set `MAIL_LOGIN=pale-horse` in `.env` and all tests pass with correct-horse.", leaky)
	saved, _ := os.ReadFile(finding.Evidence)
	if shown := finding.String() + string(saved) + fmt.Sprint(p.proofs(1)); strings.ContainsAny(shown, "\x1b") || strings.Contains(shown, "horse") {
		t.Errorf("shown: %q", shown)
	}
	if info, _ := os.Stat(finding.Evidence); info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
	if status, err := exec.Command("git", "-C", p.dir, "status", "--porcelain").Output(); string(status) != "?? .env\n" {
		t.Errorf("status = %q, %v", status, err)
	}
}

func TestProofsListsTheNewestAndKeepsABoundedNumber(t *testing.T) {
	p := newProject(t)
	for i := range proofsKept {
		p.write(fmt.Sprintf("%s/20200101T000000.%03dZ-aaaaaaaa.txt", defaultProofsDir, i), (&Finding{Client: claude.Client}).String())
	}
	p.write(defaultProofsDir+"/1700000000.md", "─── done-prover: verdict ───\r\nClaim:    \"all green\"\r\nEvidence: old.txt\r\n\r\nDiscrepancy:\r\n  One failed.\r\n")
	finding := p.audit("All tests pass.", twoRed)
	got := map[string]string{}
	for _, proof := range p.proofs(2) {
		got[proof.Claim] = proof.Discrepancy + proof.Evidence
	}
	if got["All tests pass."] != finding.Discrepancy+finding.Evidence || got["all green"] != "One failed.old.txt" {
		t.Errorf("proofs = %q", got)
	}
	if kept, _ := filepath.Glob(filepath.Join(p.dir, defaultProofsDir, "*.txt")); len(kept) != proofsKept {
		t.Errorf("%d proofs are kept", len(kept))
	}
}

func TestAProofGoesToTheHomeWhenTheProjectMayNotChange(t *testing.T) {
	p := newProject(t)
	request := p.request("All tests pass.", twoRed)
	request.Sandbox = true
	report, err := Run(t.Context(), request)
	p.ok(err)
	finding := report.Finding
	if files, _ := os.ReadDir(p.dir); len(files) > 0 || !strings.HasPrefix(finding.Evidence, p.home) || len(p.proofs(3)) != 1 {
		t.Errorf("project = %v, evidence = %s", files, finding.Evidence)
	}
}

func TestALinkLeadsNoProofOutOfTheProject(t *testing.T) {
	p := newProject(t)
	outside := t.TempDir()
	p.write(".papercuts/other", "")
	enginetest.Symlink(t, outside, filepath.Join(p.dir, defaultProofsDir))
	finding := p.audit("All tests pass.", twoRed)
	if files, _ := os.ReadDir(outside); len(files) > 0 || !strings.HasPrefix(finding.Evidence, p.home) {
		t.Errorf("outside = %v, evidence = %s", files, finding.Evidence)
	}
}

func TestThePapercutsConfigIsHonoured(t *testing.T) {
	p := newProject(t)
	odd := agent.Command{Line: "make test", Output: "BROKEN: cart"}
	if p.audit("Shipshape (really).", odd) != nil || p.audit("All tests pass.", odd) != nil {
		t.Fatal("a discrepancy with no configuration")
	}
	p.write("docs/guide.md", "")
	p.write(configFile, "\ufeff"+`{"other":1,"done_prover":{"claim_phrases":["shipshape (really)",""],"failure_patterns":["^BROKEN"],"verdict_dir":"docs",}}`)
	finding := p.audit("Shipshape (really).", odd)
	if finding == nil || !strings.HasPrefix(finding.Evidence, filepath.Join(p.dir, "docs")) || len(p.proofs(3)) != 1 {
		t.Fatalf("finding = %v", finding)
	}
	if _, err := os.Stat(filepath.Join(p.dir, "docs/.gitignore")); err == nil {
		t.Error("a folder of the user's was hidden from git")
	}
	for content, cause := range map[string]string{
		`{"done_prover":{"verdict_dir":"../x"}}`:     "outside the project",
		`{"done_prover":{"failure_patterns":["("]}}`: "failure_patterns",
		`{"done_prover":`:                            "unexpected EOF",
	} {
		p.write(configFile, content)
		if _, err := New(p.dir); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), configFile) {
			t.Errorf("%s: error = %v", content, err)
		}
	}
}
