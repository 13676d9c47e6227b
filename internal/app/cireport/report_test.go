package cireport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// markup lists text that some reader of some report would act on.
var markup = []string{
	"@octocat and @acme/admins", "(@octocat)", "é@octocat", "fixes #1, GH-2, acme/cart#3, !4, ~bug, %v1, &5, $6", "/approve",
	"[a](https://example.com) ![b](https://example.com/b.png) [c][d] [^1]", "www.example.com https://example.com dev@example.com",
	"<img src=x> <!-- hide", "</details></td></table><h1>ok</h1>", "a | b \\| c `d|e` \\\\|", "``` ` `` `@octocat", "`a``b` `` @octocat `",
	"**bold** _it_ ~~no~~ $x$ :tada: {+a+}", "# title", "> quote", "- item", "1. item", "2) item", "[x] done", "&#64;octocat &amp;", "trailing\\",
	"a\n::set-output name=x::y", "::error::x", "\r::add-mask::a", "##[error]x ##vso[task.complete] ##teamcity[buildStatus]", "%0A::warning::x",
	"]]></failure><testcase name=\"x\"/>", "[[ATTACHMENT|/etc/hostname]]", "\x1b[31mred\x00\uffff\u202e", "```\n# out\n```\n~~~\n@octocat",
}

// saying returns a report with text in every place that the pull request can fill.
func saying(text, outputFile string) Report {
	if err := os.WriteFile(outputFile, []byte("first\n"+text+"\nlast\n"), 0o600); err != nil {
		panic(err)
	}
	text += " end"
	var verdicts []verifiers.Verdict
	for _, status := range []verifiers.Status{verifiers.Verified, verifiers.Unverifiable, verifiers.Failed} {
		verdicts = append(verdicts, verifiers.Verdict{
			Claim: patterns.Claim{Type: patterns.TestsPass, Quote: text}, Status: status, Evidence: text, Command: text,
			FailingTests: []string{text}, Warnings: []verifiers.Warning{{Code: "test-skipped", Text: text}}, OutputFile: outputFile,
			Sandbox: &sandbox.Place{Engine: "docker", Image: text, Digest: "sha256:0"},
		})
	}
	return Report{Receipt: receipt.New(verdicts), Head: "1111111", Base: "2222222", Reproduce: text}
}

// crowded returns a report with many long verdicts, of which only the last failed.
func crowded(count int) Report {
	var verdicts []verifiers.Verdict
	for i := range count {
		long := fmt.Sprint(i, strings.Repeat(" @é", 290))
		verdicts = append(verdicts, verifiers.Verdict{
			Claim: patterns.Claim{Type: patterns.FileModified, Quote: long}, Status: verifiers.Unverifiable, Evidence: long,
			FailingTests: []string{long}, Warnings: []verifiers.Warning{{Code: "file-empty", Text: long}}, Sandbox: &sandbox.Place{Image: long},
		})
	}
	verdicts[count-1].Status, verdicts[count-1].Claim.Quote = verifiers.Failed, "The false one"
	return Report{Receipt: receipt.New(verdicts), Head: "1111111", Base: "2222222"}
}

func TestEachBarIncludesThoseBeforeIt(t *testing.T) {
	findings := []verifiers.Verdict{
		{Status: verifiers.Failed},
		{Status: verifiers.Verified, Warnings: []verifiers.Warning{{Code: "test-skipped"}}},
		{Status: verifiers.Unverifiable},
		{Status: verifiers.Verified},
	}
	for i, name := range []string{"failed", "warning", "unverifiable"} {
		var bar Bar
		if err := bar.Set(name); err != nil {
			t.Fatal(err)
		}
		for j := range findings {
			if got := bar.ReachedBy(receipt.New(findings[j : j+1])); got != (j <= i) {
				t.Errorf("bar %s, finding %d: got %v", bar, j, got)
			}
		}
	}
}

func TestAReportFollowsNoLinkOutOfTheCheckout(t *testing.T) {
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	t.Setenv("GITHUB_ACTIONS", "")
	root, outside := t.TempDir(), t.TempDir()
	precious := filepath.Join(outside, "profile")
	if err := os.WriteFile(precious, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"summary.md": precious, "reports": outside} {
		enginetest.Symlink(t, target, filepath.Join(root, name))
	}

	files := Files{Markdown: filepath.Join(root, "summary.md"), JUnit: filepath.Join(root, "reports", "profile")}
	if err := (Report{Root: root}).Publish(files, nil); err == nil || !strings.Contains(err.Error(), "cannot write the JUnit report") {
		t.Errorf("got %v", err)
	}
	if content, _ := os.ReadFile(precious); string(content) != "kept" {
		t.Errorf("the link's target now holds %q", content)
	}
	if content, _ := os.ReadFile(files.Markdown); !strings.Contains(string(content), "nothing to check") {
		t.Errorf("the summary is %q", content)
	}
}

func TestAnExcerptShowsTheFailingTestOrElseTheEnd(t *testing.T) {
	passing := strings.Repeat("ok - another é\n", 1000)
	verdict := verifiers.Verdict{OutputFile: filepath.Join(t.TempDir(), "output")}
	if err := os.WriteFile(verdict.OutputFile, []byte(passing+"not ok - three items\n  5 == 15\n"+passing+"1 failed\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"cart > three items": "5 == 15", "unprinted": "1 failed"} {
		verdict.FailingTests = []string{name}
		if got := excerpt(verdict, 500); len(got) > 510 || !strings.HasPrefix(got, "…\nok - ") || !strings.Contains(got, want) {
			t.Errorf("for %s, got:\n%s", name, got)
		}
	}
}
