package enginetest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEverySkipGoesThroughMissing(t *testing.T) {
	const root = "../../.."
	var skips []string
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				if method, ok := call.Fun.(*ast.SelectorExpr); ok && slices.Contains([]string{"Skip", "Skipf", "SkipNow"}, method.Sel.Name) {
					skips = append(skips, files.Position(call.Pos()).String())
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(skips) != 1 || !strings.Contains(skips[0], "enginetest.go") {
		t.Errorf("only Missing may skip, so that strict mode can refuse; found\n%s", strings.Join(skips, "\n"))
	}
}

// ending notes how a test was ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Fatal(...any) { e.how += "failed " }
func (e *ending) Skip(...any)  { e.how += "skipped " }

func TestALinkThatCannotBeMadeFailsOnlyInStrictMode(t *testing.T) {
	for strict, want := range map[string]string{"": "skipped", "1": "failed"} {
		t.Setenv("NUHUH_TEST_STRICT", strict)
		inner := &ending{TB: t}
		Symlink(inner, "target", filepath.Join(t.TempDir(), "no-folder", "link"))
		if !strings.HasPrefix(inner.how, want) {
			t.Errorf("with NUHUH_TEST_STRICT=%q the test %q, want %s", strict, inner.how, want)
		}
	}
}
