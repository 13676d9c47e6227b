package manifest

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Task is a named script, target or recipe, whichever file defines it.
type Task struct {
	Name string
	// Dir is where its lines run, relative to its file's folder.
	Dir string
	// Needs and After name the tasks that run before and after its lines.
	Needs, After []string
	// Lines each get a shell of their own, which Shell starts, or else "sh -c".
	Lines, Shell []string
	// Exports are its variables, each as NAME=word for a shell.
	Exports []string
	// Dotenv are the files that its runner takes more variables from.
	Dotenv []string
	// Hidden is shell that may run too: what computes a variable, and the lines with other values of theirs.
	Hidden []string
	// TakesArgs is set where the words after its name are its own, and name no further tasks.
	TakesArgs bool
	// Inexact is set where only its runner can run it. Untold says why it is not even known what it runs.
	Inexact bool
	Untold  string
}

// While a reader expands variables, these marks stand in the text.
const (
	lateStart, lateEnd = "\x01", "\x02"
	// Unsure marks a text that its runner may expand otherwise.
	Unsure = "\x03"
	// Unknown stands for a value that only the runner knows.
	Unknown = lateStart + "${unknown}" + lateEnd + Unsure
)

// Here is how a task's lines name its Dir. Whoever runs them without the runner sets the variable.
const Here = "${NUHUH_TASK_DIR}"

// Late stands for a value that a shell expansion gives, such as "$(git describe)".
func Late(expansion string) string {
	return lateStart + AsShell(expansion) + lateEnd + unsureIf(expansion)
}

func unsureIf(text string) string {
	if strings.Contains(text, Unsure) {
		return Unsure
	}
	return ""
}

// AsShell removes the marks from an expanded text.
func AsShell(text string) string {
	var shell strings.Builder
	var quote, previous rune
	late := false
	for _, c := range strings.ReplaceAll(text, Unsure, "") {
		switch {
		case string(c) == lateStart, string(c) == lateEnd:
			// The runner puts the value in before a shell sees the quotes.
			if late = string(c) == lateStart; quote == '\'' {
				shell.WriteString(map[bool]string{true: `'"`, false: `"'`}[late])
			}
			continue
		case late, previous == '\\' && quote != '\'':
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
		shell.WriteRune(c)
		previous = c
	}
	return shell.String()
}

// AddLine adds an expanded line. One that mayFail does not stop the task.
func (t *Task) AddLine(line string, mayFail bool) {
	t.Inexact = t.Inexact || strings.Contains(line, Unsure)
	if line = strings.TrimSpace(AsShell(line)); line == "" {
		return
	} else if mayFail {
		line = "(" + line + "\n) || true"
	}
	t.Lines = append(t.Lines, line)
}

// Export gives the task a variable with an expanded value.
func (t *Task) Export(name, value string) {
	var word strings.Builder
	for rest := strings.ReplaceAll(value, Unsure, ""); rest != ""; {
		var plain, late string
		plain, rest, _ = strings.Cut(rest, lateStart)
		late, rest, _ = strings.Cut(rest, lateEnd)
		word.WriteString("'" + strings.ReplaceAll(plain, "'", `'\''`) + "'")
		if late != "" {
			word.WriteString(`"` + late + `"`)
		}
	}
	if syntax.ValidName(name) {
		t.Inexact = t.Inexact || strings.Contains(value, Unsure)
		t.Exports, t.Hidden = append(t.Exports, name+"="+word.String()), append(t.Hidden, name+"="+word.String())
	}
}

// AddScript adds a text that is run as one file, by the program in its "#!" line.
func (t *Task) AddScript(text string) {
	first, _, _ := strings.Cut(text, "\n")
	program := lists.Filter(strings.Fields(strings.TrimPrefix(first, "#!")), func(word string) bool { return !strings.HasSuffix(word, "/env") && word != "-S" })
	t.UseShell(append(program, "-c"))
	t.AddLine(text, false)
}

// UseShell sets what runs the lines.
func (t *Task) UseShell(args []string) {
	if len(args) == 0 {
		return
	}
	t.Shell = slices.Clone(args)
	if t.Shell[0] = args[0][strings.LastIndex(args[0], "/")+1:]; !slices.Contains([]string{"sh", "bash", "dash", "zsh"}, t.Shell[0]) {
		t.Untold = "is written for " + t.Shell[0] + ", not for a shell"
	}
}

// Chain cuts a line such as "cd web && npm test" into commands that each can have a shell of their own, and
// gives the folder of each. Any other line is its only link.
func Chain(line string) (links []Link) {
	file, err := parse(line)
	var follow func(statement *syntax.Stmt, dir string) (string, bool)
	follow = func(statement *syntax.Stmt, dir string) (string, bool) {
		bare := len(statement.Redirs) == 0 && !statement.Negated && !statement.Background
		switch c := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if bare && c.Op == syntax.AndStmt {
				dir, left := follow(c.X, dir)
				dir, right := follow(c.Y, dir)
				return dir, left && right
			}
		case *syntax.Subshell:
			if bare && len(c.Stmts) == 1 {
				_, ok := follow(c.Stmts[0], dir)
				return dir, ok
			}
		case *syntax.CallExpr:
			args := lists.Map(c.Args, func(word *syntax.Word) string { return literal(word.Parts) })
			bare = bare && len(c.Assigns) == 0 && !strings.ContainsAny(printed(c), "$`*~")
			if bare && len(args) == 2 && args[0] == "cd" && !strings.HasPrefix(args[1], "/") && args[1] != "-" {
				return dir + "/" + args[1], true
			} else if len(args) == 0 || slices.Contains([]string{"cd", "pushd", ".", "source", "set", "unset", "eval", "trap", "exit", "umask", "ulimit"}, args[0]) {
				return dir, false
			} else if links = append(links, Link{Dir: dir, Text: printed(statement)}); bare {
				links[len(links)-1].Args = args
			}
			return dir, true
		}
		return dir, false
	}
	if err == nil && len(file.Stmts) == 1 {
		if _, ok := follow(file.Stmts[0], "."); ok {
			return links
		}
	}
	return []Link{{Dir: ".", Text: line}}
}

// Link is a piece of a Chain. Args is set where it is one command, with nothing for a shell to do.
type Link struct {
	Dir, Text string
	Args      []string
}

// Functions returns the names of those that a shell text defines, and whether the text parses.
func Functions(text string) (names []string, ok bool) {
	file, err := parse(text)
	if err != nil {
		return nil, false
	}
	for node := range syntax.Preorder(file) {
		if function, ok := node.(*syntax.FuncDecl); ok && function.Name != nil {
			names = append(names, function.Name.Value)
		}
	}
	return names, true
}
