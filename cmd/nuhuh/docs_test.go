package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const sourceRoot = "../.."

// readManual maps each page's path to its text.
func readManual(t *testing.T) map[string]string {
	t.Helper()
	names, _ := fs.Glob(os.DirFS(sourceRoot), "docs/*.md")
	guides, _ := fs.Glob(os.DirFS(sourceRoot), "docs/guides/*.md")
	pages := map[string]string{}
	for _, name := range slices.Concat(names, guides, []string{"README.md", "bench/README.md", "patterns/languages/README.md"}) {
		content, err := os.ReadFile(path.Join(sourceRoot, name))
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(content)
	}
	return pages
}

// outline returns where a page links to, and the anchors that GitHub gives its headings.
func outline(page string) (links, anchors []string) {
	source := []byte(page)
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			title := dropped.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}

func TestTheManualsLinksResolveAndReachEveryPage(t *testing.T) {
	pages, reached := readManual(t), map[string]bool{}
	for name, page := range pages {
		links, _ := outline(page)
		for _, link := range slices.DeleteFunc(links, func(link string) bool { return strings.Contains(link, "://") }) {
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
				reached[target] = true
			}
			if _, err := fs.Stat(os.DirFS(sourceRoot), target); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			} else if _, anchors := outline(pages[target]); anchor != "" && !slices.Contains(anchors, anchor) {
				t.Errorf("%s links to %s, but the anchors there are %v", name, link, anchors)
			}
		}
	}
	for name := range pages {
		if !reached[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

// manualWords returns all that the manual has of one shape.
func manualWords(t *testing.T, shape *regexp.Regexp) (words []string) {
	t.Helper()
	for _, page := range readManual(t) {
		words = append(words, shape.FindAllString(page, -1)...)
	}
	return words
}

func TestTheManualNamesEveryFlag(t *testing.T) {
	documented := manualWords(t, regexp.MustCompile(`--[a-z][a-z-]*`))
	for commands := []*cobra.Command{newRootCommand()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		commands[0].LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(documented, "--"+flag.Name) {
				t.Errorf("the manual lacks %s --%s", commands[0].CommandPath(), flag.Name)
			}
		})
	}
}

func TestTheManualNamesEveryVariableAndNoOther(t *testing.T) {
	variable := regexp.MustCompile(`NUHUH(?:_[A-Z]+)+`)
	documented, used := manualWords(t, variable), map[string]bool{}
	err := fs.WalkDir(os.DirFS(sourceRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go" && path.Ext(name) != ".yml":
			return nil
		}
		content, err := os.ReadFile(path.Join(sourceRoot, name))
		forTests := strings.HasSuffix(name, "_test.go") || strings.HasSuffix(path.Dir(name), "test")
		for _, found := range variable.FindAllString(string(content), -1) {
			used[found] = true
			if !forTests && !slices.Contains(documented, found) {
				t.Errorf("the manual lacks %s, which %s has", found, name)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range documented {
		if !used[name] {
			t.Errorf("the manual has %s, which nothing reads", name)
		}
	}
}
