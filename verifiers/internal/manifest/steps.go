package manifest

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Step is one command of a shell text, in the folder that the text's own cd led to.
type Step struct {
	Dir string
	// Args is empty for a bare redirection. Outputs are the files that its output is sent to.
	Args, Outputs []string
	// Input is the text of its here-document.
	Input string
}

// Steps follows a shell text that begins in dir, for a user whose home folder is home.
// A text that does not parse is one step.
func Steps(text, dir, home string) (steps []Step) {
	file, err := parse(text)
	if err != nil {
		return []Step{{Dir: dir, Args: strings.Fields(text)}}
	}
	spell := func(word *syntax.Word) string {
		text := literal(word.Parts)
		if source := printed(word); strings.HasPrefix(source, "~") || strings.HasPrefix(strings.TrimPrefix(source, `"`), "$HOME") {
			return home + strings.TrimPrefix(text, "~")
		}
		return text
	}
	var follow func(node syntax.Node) bool
	follow = func(node syntax.Node) bool {
		var inner []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.Subshell:
			inner = node.Stmts
		case *syntax.CmdSubst:
			inner = node.Stmts
		case *syntax.Stmt:
			step := Step{Dir: dir}
			if call, ok := node.Cmd.(*syntax.CallExpr); ok {
				for _, word := range call.Args {
					step.Args = append(step.Args, spell(word))
				}
			}
			for _, redirect := range node.Redirs {
				if op := redirect.Op.String(); strings.Contains(op, ">") && !strings.HasSuffix(op, "&") {
					step.Outputs = append(step.Outputs, spell(redirect.Word))
				} else if redirect.Hdoc != nil {
					step.Input = literal(redirect.Hdoc.Parts)
				}
			}
			steps = append(steps, step)
			switch args := step.Args; {
			case slices.Equal(args, []string{"popd"}), slices.Equal(args, []string{"cd", "-"}):
				for _, earlier := range steps {
					if earlier.Dir != step.Dir {
						dir = earlier.Dir
					}
				}
			case len(args) > 1 && (args[0] == "cd" || args[0] == "pushd"):
				dir = step.Path(args[len(args)-1])
			}
		}
		outer := dir
		for _, stmt := range inner {
			syntax.Walk(stmt, follow)
		}
		dir = outer
		return inner == nil
	}
	syntax.Walk(file, follow)
	return steps
}

// Path reads an argument as a path.
func (s Step) Path(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(s.Dir, arg)
}
