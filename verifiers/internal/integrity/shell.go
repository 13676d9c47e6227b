package integrity

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one program that a script runs.
type command struct {
	words []string
	// silencer is what keeps its failure from failing the script, or "".
	silencer string
}

// scriptSet is the scripts of one file, by name.
type scriptSet struct {
	scripts map[string]string
	// eachLine is set where any line's failure stops the script, as in a Makefile.
	eachLine bool
}

// commands lists what a script runs, following its calls to other scripts of the set.
func (set scriptSet) commands(name string) []command {
	w := shellWalk{set: set, seen: map[string]bool{}}
	w.script(name, "")
	return w.found
}

type shellWalk struct {
	set      scriptSet
	seen     map[string]bool
	found    []command
	pipefail bool
}

func (w *shellWalk) script(name, silencer string) {
	text, exists := w.set.scripts[name]
	if !exists || w.seen[name] || len(text) > 64<<10 {
		return
	}
	w.seen[name] = true
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		w.found = append(w.found, command{strings.Fields(text + " …"), silencer})
		return
	}
	w.pipefail = w.pipefail || strings.Contains(text, "pipefail")
	w.list(file.Stmts, silencer, containsAny(text, "set -e", "$?", "sh -e"))
}

func (w *shellWalk) list(statements []*syntax.Stmt, silencer string, stopsOnError bool) {
	for i, statement := range statements {
		own := silencer
		if i+1 < len(statements) && !stopsOnError && own == "" {
			if next := statements[i+1]; !w.set.eachLine || next.Pos().Line() == statement.End().Line() {
				own = "; " + printed(statements[len(statements)-1])
			}
		}
		w.statement(statement, own)
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && printed(call) == "exit 0" && !w.set.eachLine {
			return
		}
	}
}

func (w *shellWalk) statement(statement *syntax.Stmt, silencer string) {
	if statement.Background {
		silencer = "&"
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(c, silencer)
	case *syntax.BinaryCmd:
		left, right := silencer, printed(c.Y)
		fails := containsAny(right, "exit", "false") && !strings.Contains(right, "exit 0")
		if c.Op == syntax.OrStmt && !fails || c.Op == syntax.Pipe && !w.pipefail && !hasPrefix(right, "tap", "faucet", "xargs") {
			left = c.Op.String() + " " + right
		}
		w.statement(c.X, left)
		if first := printed(c.X); (c.Op != syntax.OrStmt || first != "true") && first != "exit 0" {
			w.statement(c.Y, silencer)
		}
	case *syntax.Subshell:
		w.list(c.Stmts, silencer, false)
	case *syntax.Block:
		w.list(c.Stmts, silencer, false)
	case nil:
	default:
		syntax.Walk(c, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				w.call(call, silencer)
			}
			return true
		})
	}
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // a Builder takes every write
	return strings.TrimSpace(text.String())
}

func (w *shellWalk) call(call *syntax.CallExpr, silencer string) {
	var words []string
	for _, argument := range call.Args {
		words = append(words, strings.NewReplacer(`"`, "", `'`, "").Replace(printed(argument)))
	}
	if len(words) == 0 || oneOf(words[0], "echo", "printf", "true", ":", "exit", "cd", "set", "export", "tee", "cat", "rm", "mkdir", "tail", "head", "grep") {
		return
	}
	if oneOf(words[0], "npm", "pnpm", "yarn", "bun", "make", "run-s", "run-p", "npm-run-all") && !slices.Equal(words[:min(2, len(words))], []string{"bun", "test"}) {
		from := len(w.found)
		own, passed := cutWords(words[1:], "--")
		followed := false
		for _, name := range own {
			_, exists := w.set.scripts[name]
			followed = followed || exists && !w.seen[name]
			w.script(name, silencer)
		}
		if last := len(w.found) - 1; last >= from {
			w.found[last].words = append(w.found[last].words, passed...)
		}
		if followed {
			return
		}
	}
	w.found = append(w.found, command{words, silencer})
}

func cutWords(words []string, separator string) (before, after []string) {
	if at := slices.Index(words, separator); at >= 0 {
		return words[:at], words[at+1:]
	}
	return words, nil
}

// check returns the checking tool that the command starts, with its arguments.
func (c command) check() (tool string, target Target, arguments []string) {
	for i, word := range c.words {
		rest := c.words[i+1:]
		name := strings.TrimSuffix(path.Base(word), ".js")
		next := ""
		if len(rest) > 0 {
			next = rest[0]
		}
		switch {
		case oneOf(name, "jest", "vitest", "mocha", "_mocha", "ava", "tap", "tape", "uvu", "jasmine", "pytest", "unittest", "nextest"),
			oneOf(name, "node", "tsx") && slices.Contains(rest, "--test"),
			oneOf(name, "go", "cargo", "bun", "deno", "gradle", "gradlew", "playwright") && next == "test":
			return name, Tests, rest
		case oneOf(name, "eslint", "biome", "oxlint", "xo", "standard", "ruff", "flake8", "pylint", "golangci-lint", "staticcheck", "clippy"), name == "go" && next == "vet":
			return name, Lint, rest
		case oneOf(name, "tsc", "vue-tsc", "tsgo", "mypy", "pyright", "svelte-check"):
			return name, Types, rest
		}
	}
	return "", Tests, nil
}
