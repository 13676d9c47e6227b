package cireport

import (
	"html"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	anyTag      = regexp.MustCompile(`<[^>]*>`)
	// reference is what GitHub or GitLab looks for in rendered text.
	reference = regexp.MustCompile(`[@#~%&$]|!\d|:\w+:|GH-\d`)
)

// requireInert compares a rendered summary with one of harmless text. The services link nothing inside code.
func requireInert(t rapid.TB, text, rendered, harmless string) {
	t.Helper()
	shape := func(page string) string {
		return strings.Join(anyTag.FindAllString(codeElement.ReplaceAllString(page, ""), -1), "")
	}
	if shape(rendered) != shape(harmless) {
		t.Fatalf("%q changed the page:\n%s", text, rendered)
	}
	outsideCode := html.UnescapeString(anyTag.ReplaceAllString(codeElement.ReplaceAllString(rendered, " "), " "))
	if found := reference.FindString(outsideCode); found != "" {
		t.Fatalf("%q left %q outside code:\n%s", text, found, rendered)
	}
}

func TestGitHubsRendererFindsNoMarkupInThePullRequestsText(t *testing.T) {
	enginetest.Need(t, "cmark-gfm")
	output := filepath.Join(t.TempDir(), "output")
	render := func(text string) string {
		cmd := exec.Command("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist", "-e", "footnotes")
		cmd.Stdin = strings.NewReader(saying(text, output).Markdown())
		page, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(page)
	}
	harmless := render("harmless")
	if strings.Count(harmless, "<td>") != 9 || !strings.Contains(harmless, "<details>") {
		t.Fatalf("the page lacks its table or its output:\n%s", harmless)
	}
	for _, text := range markup {
		requireInert(t, text, render(text), harmless)
	}
}

func TestNoMixOfMarksBecomesMarkup(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rendering.WithUnsafe()))
	output := filepath.Join(t.TempDir(), "output")
	render := func(t rapid.TB, text string) string {
		var page strings.Builder
		if err := renderer.Convert([]byte(saying(text, output).Markdown()), &page); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	harmless := render(t, "harmless")
	pieces := append(strings.Split("```   \\|@#*_~[]()<>!&$:;.,-+'\"/\n1aé。", ""), markup...)
	propertytest.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		requireInert(t, text, render(t, text), harmless)
	})
}

func TestOrdinaryWordsStayProse(t *testing.T) {
	for text, want := range map[string]string{
		"ran `npm test` fresh, exit 1 (1 failed, 3 passed); it wasn't up-to-date": "ran `npm test` fresh, exit 1 (1 failed, 3 passed); it wasn't up-to-date",
		"src/login.ts exists; raise --timeout.":                                   "`src/login.ts` exists; raise `--timeout`.",
		"`src/a.ts`を作成しました。":                                                      "`src/a.ts`を作成しました。",
		"모든 테스트가 통과했습니다.":                                                         "모든 테스트가 통과했습니다.",
	} {
		if got := prose(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALongSummaryFitsInACommentAndKeepsWhatFailed(t *testing.T) {
	summary := crowded(500).Markdown()
	if len(summary) > 65536 || !strings.Contains(summary, "The false one") || !strings.Contains(summary, "more; the job's log") {
		t.Errorf("got %d bytes:\n%.500s", len(summary), summary)
	}
}
