package manifest

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Flow walks the commands that a script reaches, and tells whether their failure would fail it.
type Flow struct {
	// EachLine is set where any line's failure stops the script, as in a Makefile.
	EachLine bool
	// Visit gets a command's words as written, less their quotes, and the shell text that hides
	// its failure, such as "|| true", or "". It may call Walk for a script that the command runs.
	Visit func(words []string, silencer string)

	pipefail bool
}

// Walk visits the commands of a script that is itself under silencer. If the
// script does not parse, it visits nothing and returns false.
func (f *Flow) Walk(script, silencer string) bool {
	file, err := parse(script)
	if err != nil {
		return false
	}
	f.pipefail = f.pipefail || strings.Contains(script, "pipefail")
	f.list(file.Stmts, silencer, words.Any(script, "set -e", "$?", "sh -e"))
	return true
}

func (f *Flow) list(statements []*syntax.Stmt, silencer string, stopsOnError bool) {
	for i, statement := range statements {
		own := silencer
		if i+1 < len(statements) && !stopsOnError && own == "" {
			if next := statements[i+1]; !f.EachLine || next.Pos().Line() == statement.End().Line() {
				own = "; " + printed(statements[len(statements)-1])
			}
		}
		f.statement(statement, own)
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && printed(call) == "exit 0" && !f.EachLine {
			return
		}
	}
}

func (f *Flow) statement(statement *syntax.Stmt, silencer string) {
	if statement.Background {
		silencer = "&"
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		f.call(c, silencer)
	case *syntax.BinaryCmd:
		left, right := silencer, printed(c.Y)
		fails := words.Any(right, "exit", "false") && !strings.Contains(right, "exit 0")
		// TAP's formatters fail on a failure that they read, and xargs runs the real command.
		passesOn := words.HasPrefix(right, "tap", "faucet", "xargs")
		if c.Op == syntax.OrStmt && !fails || c.Op == syntax.Pipe && !f.pipefail && !passesOn {
			left = c.Op.String() + " " + right
		}
		f.statement(c.X, left)
		if first := printed(c.X); (c.Op != syntax.OrStmt || first != "true") && first != "exit 0" {
			f.statement(c.Y, silencer)
		}
	case *syntax.Subshell:
		f.list(c.Stmts, silencer, false)
	case *syntax.Block:
		f.list(c.Stmts, silencer, false)
	case nil:
	default:
		for _, call := range calls(c) {
			f.call(call, silencer)
		}
	}
}

func (f *Flow) call(call *syntax.CallExpr, silencer string) {
	unquote := strings.NewReplacer(`"`, "", `'`, "")
	if len(call.Args) > 0 {
		f.Visit(lists.Map(call.Args, func(word *syntax.Word) string { return unquote.Replace(printed(word)) }), silencer)
	}
}
