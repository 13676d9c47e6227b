package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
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
