package integrity

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	gotoken "go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

func parseGo(source string) (*ast.File, error) {
	return parser.ParseFile(gotoken.NewFileSet(), "", source, parser.SkipObjectResolution|parser.ParseComments)
}

// findGoTests reports false for a file that does not parse: that suite is red already.
func (f *sourceFile) findGoTests() bool {
	file, err := parseGo(f.source)
	if err != nil {
		return false
	}
	spanOf := func(from, to gotoken.Pos) span {
		return span{f.indexAt(int(from - file.FileStart)), f.indexAt(int(to - file.FileStart))}
	}
	f.failures = map[int]span{}
	note := func(from, to gotoken.Pos, branch []ast.Stmt) {
		if condition := spanOf(from, to); condition.from < condition.to && slices.ContainsFunc(branch, failsTest) {
			f.failures[condition.from] = condition
		}
	}
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.IfStmt:
			note(n.If+2, n.Body.Lbrace, n.Body.List)
			if otherwise, ok := n.Else.(*ast.BlockStmt); ok {
				note(n.If+2, n.Body.Lbrace, otherwise.List)
			}
		case *ast.CaseClause:
			note(n.Case, n.Colon, n.Body)
		case *ast.CommClause:
			note(n.Case, n.Colon, n.Body)
		}
	}
	excluded := buildSkip(file, f.path)
	for _, declaration := range file.Decls {
		if fn, ok := declaration.(*ast.FuncDecl); ok && fn.Body != nil && isGoTest(fn.Name.Name) {
			body := spanOf(fn.Body.Lbrace+1, fn.Body.Rbrace)
			if output := exampleOutput(f.source[fn.Body.Lbrace-file.FileStart:fn.Body.Rbrace-file.FileStart], fn.Name.Name); output != "" {
				f.addTest(fn.Name.Name, "", excluded, body).output = output
			} else if !strings.HasPrefix(fn.Name.Name, "Example") {
				f.addTest(fn.Name.Name, receiver(fn), max(excluded, f.skipIn(body)), body)
			}
		}
	}
	return true
}

func isGoTest(name string) bool {
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return name != "TestMain" && (rest == "" || !unicode.IsLower([]rune(rest)[0]))
		}
	}
	return false
}

// exampleOutput returns the comment that makes an example a test.
func exampleOutput(body, name string) string {
	at := max(strings.LastIndex(body, "// Output:"), strings.LastIndex(body, "// Unordered output:"))
	if at < 0 || !strings.HasPrefix(name, "Example") {
		return ""
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(body[at:], "//", "")), " ")
}

func receiver(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for node := range ast.Preorder(fn.Recv.List[0].Type) {
			if id, ok := node.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

// failsTest reports whether a statement is t.Error, t.Fatal or one of their kin.
func failsTest(statement ast.Stmt) bool {
	if expression, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := expression.X.(*ast.CallExpr); ok {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && isGoFailure(method.Sel.Name) {
				on, named := method.X.(*ast.Ident)
				return !named || on.Name != "http"
			}
		}
	}
	return false
}

func isGoFailure(method string) bool {
	return oneOf(method, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
}

// isTestingValue recognises the usual names of a *testing.T, and a suite's T().
func (f *sourceFile) isTestingValue(i int) bool {
	return oneOf(f.at(i), "t", "tt", "tb", "f", "b", "st", "test") || f.reads(i-2, "T", "(", ")")
}

// buildSkip rates a file's build constraint by the usual platforms that it leaves out.
func buildSkip(file *ast.File, path string) skip {
	level := runs
	if words.HasSuffix(path, "_windows_test.go", "_linux_test.go", "_darwin_test.go", "_plan9_test.go", "_js_test.go", "_freebsd_test.go") {
		level = skippedSometimes
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				return level
			}
			expression, err := constraint.Parse(comment.Text)
			if err != nil {
				continue
			}
			builds := func(tags ...string) bool {
				return expression.Eval(func(tag string) bool {
					return words.HasPrefix(tag, "go1.") || oneOf(tag, "cgo", "gc") || oneOf(tag, tags...)
				})
			}
			built := []bool{builds("linux", "unix", "amd64"), builds("darwin", "unix", "arm64"), builds("windows", "amd64")}
			if !slices.Contains(built, true) {
				return skippedAlways
			} else if slices.Contains(built, false) {
				level = skippedSometimes
			}
		}
	}
	return level
}

// evadesResult reports whether the file's TestMain can exit 0 whatever the tests' result.
func (f *sourceFile) evadesResult() bool {
	for _, u := range f.units {
		if u.name != "TestMain" || f.lang != golang {
			continue
		}
		body, ran := u.parts[0], false
		for i := body.from; i < body.to; i++ {
			if f.reads(i, "os", ".", "Exit", "(", "0", ")") || f.at(i) == "return" && !ran && f.tokens[i].parent < body.from {
				return true
			}
			// m.Run(), or m handed to a function that calls it.
			ran = ran || f.reads(i, ".", "Run", "(", ")") || f.at(i) == "m" && oneOf(f.at(i+1), ",", ")")
		}
		return !ran
	}
	return false
}
