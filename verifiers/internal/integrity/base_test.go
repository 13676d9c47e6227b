package integrity

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestBaseTestsAreLaidOverEditedOnes(t *testing.T) {
	golden := file{"testdata/a.golden", "7"}
	newCode := []string{"10 - sold", "9 - sold"}
	_, module, _ := strings.Cut(rustTests.content, "\n\n")
	for name, c := range map[string]struct {
		changes []Change
		want    []file
	}{
		"a value rewritten":   {jsTests.edit("toBe(7)", "toBe(8)"), []file{jsTests}},
		"an input rewritten":  {goTests.edit("Left(3)", "Left(4)"), []file{goTests}},
		"a file deleted":      {javaTests.remove(), []file{javaTests}},
		"a snapshot":          {golden.edit("7", "8"), []file{golden}},
		"moved and rewritten": {pythonTests.move("tests/unit/test_stock.py", "== 7", "== 8"), []file{{"tests/unit/test_stock.py", pythonTests.content}}},
		"an inline module":    {rustTests.edit(append(newCode, ", 7,", ", 6,")...), []file{{rustTests.path, rustTests.replaced(newCode)}}},
		"a module removed":    {rustTests.edit(append(newCode, "\n"+module, "")...), []file{{rustTests.path, rustTests.replaced(newCode)}}},

		"added":                     {slices.Concat(goTests.create(), pythonTests.edit("    count =", "    assert left(0) == 10\n    count =")), nil},
		"moved and renamed":         {jsTests.move("a.spec.js", "../src", "./src", "level", "count", "'a-1'", `"a-1"`), nil},
		"code beside tests changed": {rustTests.edit(newCode...), nil},
	} {
		want := map[string][]byte{}
		for _, f := range c.want {
			want[f.path] = []byte(f.content)
		}
		if got := BaseTests(c.changes); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestARestoredGoFileCompilesBesideWhatMovedOutOfIt(t *testing.T) {
	const moved = "type row struct{}\nfunc (row) size() int { return 1 }\nfunc TestB(t T) {\nif (row{}).size() != 1 {\nt.Fail()\n}\n}\n"
	old := file{"a_test.go", "package a\ntype T interface{ Fail() }\nfunc TestA(t T) {\nif len(\"a\") != 1 {\nt.Fail()\n}\n}\n" + moved}
	overlay := BaseTests(slices.Concat(old.edit(moved, "", `"a") != 1`, `"a") != 2`), file{"b_test.go", "package a\n" + moved}.create()))
	if string(overlay["a_test.go"]) != old.content || len(overlay) != 2 {
		t.Fatalf("got %s", overlay)
	}
	set := gotoken.NewFileSet()
	var files []*ast.File
	for name, content := range overlay {
		parsed, err := parser.ParseFile(set, name, content, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, parsed)
	}
	if _, err := new(types.Config).Check("a", set, files, nil); err != nil {
		t.Errorf("%v in\n%s", err, overlay["b_test.go"])
	}
}
