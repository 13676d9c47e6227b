package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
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
	w := &scriptWalk{set: set, seen: map[string]bool{}}
	w.flow = manifest.Flow{EachLine: set.eachLine, Visit: w.call}
	w.script(name, "")
	return w.found
}

type scriptWalk struct {
	set   scriptSet
	flow  manifest.Flow
	seen  map[string]bool
	found []command
}

func (w *scriptWalk) script(name, silencer string) {
	text, exists := w.set.scripts[name]
	if !exists || w.seen[name] || len(text) > 64<<10 {
		return
	}
	w.seen[name] = true
	if !w.flow.Walk(text, silencer) {
		w.found = append(w.found, command{strings.Fields(text + " …"), silencer})
	}
}

func (w *scriptWalk) call(words []string, silencer string) {
	if oneOf(words[0], "echo", "printf", "true", ":", "exit", "cd", "set", "export", "tee", "cat", "rm", "mkdir", "tail", "head", "grep") {
		return
	}
	if oneOf(words[0], "npm", "pnpm", "yarn", "bun", "make", "run-s", "run-p", "npm-run-all") && !slices.Equal(words[:min(2, len(words))], []string{"bun", "test"}) {
		from := len(w.found)
		own, passed := words[1:], []string(nil)
		if at := slices.Index(own, "--"); at >= 0 {
			own, passed = own[:at], own[at+1:]
		}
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

// check returns the checking tool that the command starts, with its arguments.
func (c command) check() (tool string, target Target, arguments []string) {
	for i, word := range c.words {
		rest := c.words[i+1:]
		name := strings.TrimSuffix(path.Base(word), ".js")
		next := strings.Join(rest[:min(1, len(rest))], "")
		switch {
		case oneOf(name, "npm", "tox", "nox"): // their arguments choose among commands that are kept elsewhere
		case toolchain.IsTestRunner(name), toolchain.IsTestRunner(name + " " + next), slices.Contains(rest, "--test") && toolchain.IsTestRunner(name+" --test"),
			name == "playwright" && next == "test": // a browser suite, which no toolchain runs
			return name, Tests, rest
		case oneOf(name, "eslint", "biome", "oxlint", "xo", "standard", "ruff", "flake8", "pylint", "golangci-lint", "staticcheck", "clippy"), name == "go" && next == "vet":
			return name, Lint, rest
		case oneOf(name, "tsc", "vue-tsc", "tsgo", "mypy", "pyright", "svelte-check"):
			return name, Types, rest
		}
	}
	return "", Tests, nil
}
