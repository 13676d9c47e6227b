package workflow

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Command is one command of a step, with the step's variables filled in, and after its cd and export.
type Command struct {
	Args []string
	Dir  string
	Env  map[string]string
	// Secrets are those of the step.
	Secrets []string
	// MayFail is also set by "|| true".
	MayFail bool
}

// Commands returns nothing for a text that is not in a shell's syntax.
func (s Step) Commands() []Command { return s.walk().commands }

// handedOn returns the variables that the step sets for those after it.
func (s Step) handedOn() map[string]string {
	if !strings.Contains(s.Run, "GITHUB_ENV") {
		return nil
	}
	return s.walk().handedOn
}

type shell struct {
	Command
	commands []Command
	handedOn map[string]string
}

func (s Step) walk() *shell {
	sh := &shell{Command: Command{Dir: s.Dir, Env: map[string]string{}, Secrets: s.Secrets, MayFail: s.MayFail}, handedOn: map[string]string{}}
	maps.Copy(sh.Env, s.Env)
	if file, err := syntax.NewParser().Parse(strings.NewReader(s.Run), ""); err == nil {
		syntax.Walk(file, sh.visit)
	}
	return sh
}

func (sh *shell) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell:
		outer := sh.Command
		sh.Env = maps.Clone(sh.Env)
		for _, statement := range node.Stmts {
			syntax.Walk(statement, sh.visit)
		}
		sh.Command = outer
		return false
	case *syntax.BinaryCmd:
		if call, ok := node.Y.Cmd.(*syntax.CallExpr); ok && node.Op == syntax.OrStmt && len(call.Args) > 0 && slices.Contains([]string{"true", ":", "echo"}, call.Args[0].Lit()) {
			before := sh.MayFail
			sh.MayFail = true
			syntax.Walk(node.X, sh.visit)
			sh.MayFail = before
			return false
		}
	case *syntax.DeclClause:
		sh.assign(sh.Env, node.Args)
	case *syntax.Stmt:
		if call, ok := node.Cmd.(*syntax.CallExpr); ok {
			sh.call(call, node.Redirs)
		}
	}
	return true
}

func (sh *shell) assign(env map[string]string, assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name != nil && a.Value != nil {
			env[a.Name.Value] = sh.spell(a.Value.Parts)
		}
	}
}

func (sh *shell) call(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	command := sh.Command
	for _, word := range call.Args {
		if _, splits := word.Parts[0].(*syntax.ParamExp); splits {
			command.Args = append(command.Args, strings.Fields(sh.spell(word.Parts))...)
		} else {
			command.Args = append(command.Args, sh.spell(word.Parts))
		}
	}
	switch args := command.Args; {
	case len(args) == 0:
		sh.assign(sh.Env, call.Assigns)
	case len(args) == 2 && (args[0] == "cd" || args[0] == "pushd"):
		sh.Dir = folder(sh.Dir, args[1])
	case len(args) == 2 && args[0] == "echo" && len(redirects) == 1 && sh.spell(redirects[0].Word.Parts) == "GITHUB_ENV":
		if name, value, found := strings.Cut(args[1], "="); found {
			sh.handedOn[name] = value
		}
	default:
		env := maps.Clone(sh.Env)
		sh.assign(env, call.Assigns)
		command.Env = known(env)
		sh.commands = append(sh.commands, command)
	}
}

func (sh *shell) spell(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		value := Unknown
		switch part := part.(type) {
		case *syntax.Lit:
			value = part.Value
		case *syntax.SglQuoted:
			value = part.Value
		case *syntax.DblQuoted:
			value = sh.spell(part.Parts)
		case *syntax.ParamExp:
			if part.Param != nil && part.Exp == nil && part.Repl == nil && part.Slice == nil && !part.Length {
				value = sh.variable(part.Param.Value)
			}
		}
		if text += value; len(text) > 64<<10 { // a variable may double itself on every line
			return Unknown
		}
	}
	return text
}

func (sh *shell) variable(name string) string {
	switch value, isSet := sh.Env[name]; {
	case isSet:
		return value
	case name == "GITHUB_ENV":
		return name
	case name == "GITHUB_WORKSPACE", name == "CI_PROJECT_DIR":
		return sandbox.WorkDir
	case name == "PWD":
		return strings.TrimSuffix(sandbox.WorkDir+"/"+sh.Dir, "/.")
	}
	return Unknown
}
