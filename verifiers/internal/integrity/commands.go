package integrity

import (
	"maps"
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
func (set scriptSet) commands(name string) (found []command) {
	flow, unread := manifest.Flow{EachLine: set.eachLine}, maps.Clone(set.scripts)
	follow := func(name, silencer string) bool {
		text, exists := unread[name]
		delete(unread, name)
		if exists && len(text) <= 64<<10 && !flow.Walk(text, silencer) {
			found = append(found, command{strings.Fields(text + " …"), silencer})
		}
		return exists
	}
	flow.Visit = func(words []string, silencer string) {
		if oneOf(words[0], "echo", "printf", "true", ":", "exit", "cd", "set", "export", "tee", "cat", "rm", "mkdir", "tail", "head", "grep") {
			return
		}
		from, followed := len(found), false
		names, passed := calledScripts(words)
		for _, name := range names {
			followed = follow(name, silencer) || followed
		}
		if last := len(found) - 1; last >= from {
			found[last].words = append(found[last].words, passed...)
		} else if !followed {
			found = append(found, command{words, silencer})
		}
	}
	follow(name, "")
	return found
}

// calledScripts returns the words of a command that may name scripts, and the arguments that it passes to them.
func calledScripts(words []string) (names, passed []string) {
	if !oneOf(words[0], "npm", "pnpm", "yarn", "bun", "make", "run-s", "run-p", "npm-run-all") || slices.Equal(words[:min(2, len(words))], []string{"bun", "test"}) {
		return nil, nil
	}
	if at := slices.Index(words, "--"); at >= 0 {
		return words[1:at], words[at+1:]
	}
	return words[1:], nil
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
