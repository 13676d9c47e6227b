package patterns

import (
	"slices"
	"strings"
)

// A command is a check that a quoted command line runs.
type command struct {
	kind class
	tool string
	// script is the name of one that is none of the jobs.
	script string
	part   bool
	scope  []string
}

func checkClasses() classSet { return setOf(cTests, cBuild, cLint, cTypecheck, cScript) }

// classesOf makes a formatter a linter too, since the same things are said of both.
func classesOf(kind class) classSet {
	if kind == cFormat {
		return setOf(cFormat, cLint)
	}
	return setOf(kind)
}

// commands reads a command line for the checks in it. Nothing is ever run.
func (n *names) commands(line string) []command {
	var all []command
	var folder []string
	if inner, found := strings.CutPrefix(line, `test -z "$(`); found {
		line = strings.TrimSuffix(inner, `)"`)
	}
	line, _, _ = strings.Cut(line, " | ")
	for part := range strings.SplitSeq(strings.ReplaceAll(line, ";", "&&"), "&&") {
		words := strings.Fields(part)
		if len(words) == 2 && words[0] == "cd" {
			folder = words[1:]
		}
		for _, c := range n.simpleCommand(words) {
			if folder != nil {
				c.part, c.scope = true, append(c.scope, folder...)
			}
			all = append(all, c)
		}
	}
	return all
}

func (n *names) simpleCommand(words []string) []command {
	for launched := false; len(words) > 0; words, launched = words[1:], true {
		program := words[0]
		if len(words) > 1 || strings.Contains(program, "bin/") {
			program = program[strings.LastIndexByte(program, '/')+1:]
		}
		if len(words) > 1 {
			if kind, ok := n.tools[program+" "+words[1]]; ok {
				return []command{n.withArguments(command{kind: kind, tool: program + " " + words[1]}, words[2:])}
			}
		}
		if kind, ok := n.tools[program]; ok {
			return []command{n.withArguments(command{kind: kind, tool: program}, words[1:])}
		}
		if n.runners[program] {
			if name := n.otherScript(program, words[1:]); name != "" {
				return append(n.scriptsIn(slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == name })), command{kind: cScript, script: name})
			} else if scripts := n.scriptsIn(words[1:]); scripts != nil {
				return scripts
			}
		} else if !n.launchers[program] && !strings.Contains(words[0], "=") && (!launched || words[0][0] != '-') {
			return nil
		}
	}
	return nil
}

// otherScript returns the first script that a runner is given, if that is none of the jobs: "check", "validate:docs".
func (n *names) otherScript(runner string, words []string) string {
	isScript := n.bareRunners[runner]
	for i := 0; i < len(words) && n.scriptRunners[runner]; i++ {
		switch word := words[i]; {
		case word == "run", word == "run-script":
			isScript = true
		case n.narrowingFlags[word] && (word != "-w" || runner != "pnpm") && runner != "make", slices.Contains([]string{"-C", "-f", "-d", "--dir", "--cwd", "--workspace", "workspace"}, word):
			i++
		case word[0] == '-', strings.Contains(word, "="), strings.Trim(word, "0123456789") == "":
		default:
			first, _, _ := strings.Cut(strings.NewReplacer("-", ":", "_", ":").Replace(word), ":")
			_, isTool := n.tools[word]
			// To Maven "verify" is a phase that runs the tests. Here it is a script like any other.
			if _, isJob := n.script(strings.Replace(word, "verify", "other", 1)); isJob || !isScript || n.notScripts[first] || isTool && runner != "make" ||
				strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789:_-") != "" {
				return ""
			}
			return word
		}
	}
	return ""
}

// scriptsIn reads the arguments of a script runner: "run test:unit", "-w api lint", "clean test build".
func (n *names) scriptsIn(words []string) []command {
	var all []command
	var others []string
	for _, word := range words {
		if len(all) == 0 && (word == "install" || word == "add" || word == "i" || word == "remove" || word == "exec" || word == "dlx") {
			return nil
		}
		c, ok := n.script(word)
		switch {
		case ok && (len(others) == 0 || others[len(others)-1] != "--"):
			all = append(all, c)
		case word != "run" && word != "clean":
			others = append(others, word)
		}
	}
	for i := range all {
		all[i] = n.withArguments(all[i], others)
	}
	return all
}

// script takes "test", and as a part of the whole, "test:unit", "test-e2e" and ":app:test".
func (n *names) script(word string) (command, bool) {
	if kind, ok := n.scripts[word]; ok {
		return command{kind: kind}, true
	}
	c, known := command{}, false
	for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ':' || r == '-' || r == '_' }) {
		if kind, ok := n.scripts[piece]; ok && (!known || kind == cTypecheck || kind == cFormat && c.kind == cLint) {
			c.kind, known = kind, true
		} else if !n.wholeArguments[piece] {
			c.part, c.scope = true, append(c.scope, piece)
		}
	}
	return c, known && word[0] != '-' && !strings.ContainsAny(word, "./")
}

func (n *names) withArguments(c command, words []string) command {
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		takesValue := n.narrowingFlags[flag] || n.valueFlags[flag]
		if takesValue && !joined && i+1 < len(words) && words[i+1][0] != '-' {
			i++
			value = words[i]
		}
		switch {
		case n.narrowingFlags[flag]:
			c.part = true
		case takesValue, joined, strings.HasPrefix(flag, "-"), n.wholeArguments[flag], strings.ContainsAny(flag, "<>"), strings.Trim(flag, "0123456789") == "":
			continue
		default:
			c.part, value = true, flag
		}
		if value = strings.TrimSuffix(strings.TrimPrefix(strings.Trim(value, `"'`), "./"), "/..."); value != "" {
			c.scope = append(c.scope, value)
		}
	}
	return c
}
