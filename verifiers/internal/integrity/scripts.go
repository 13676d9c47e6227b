package integrity

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// scriptsOf returns the reader for a file that holds the commands of checks, or nil.
func scriptsOf(file string) func([]byte) (scriptSet, bool) {
	name := path.Base(file)
	script := strings.TrimLeft(strings.TrimPrefix(stem(name), "run"), "-_")
	switch {
	case name == "package.json":
		return packageScripts
	case oneOf(name, "Makefile", "makefile", "GNUmakefile"):
		return makeRecipes
	case name == "tox.ini":
		return toxCommands
	case strings.HasSuffix(name, ".sh") && oneOf(script, "test", "tests", "lint", "typecheck"):
		return func(content []byte) (scriptSet, bool) {
			return scriptSet{scripts: map[string]string{strings.TrimSuffix(script, "s"): string(content)}}, true
		}
	}
	return nil
}

func packageScripts(content []byte) (scriptSet, bool) {
	var file struct{ Scripts map[string]string }
	err := json.Unmarshal(content, &file)
	return scriptSet{scripts: file.Scripts}, err == nil
}

func toxCommands(content []byte) (scriptSet, bool) {
	set := scriptSet{scripts: map[string]string{}, eachLine: true}
	for _, s := range readINI(string(content)) {
		if s.section == "testenv" && s.key == "commands" {
			set.scripts["test"] += recipeLine(s.value)
		}
	}
	return set, true
}

// recipeLine turns the "-" with which make and tox ignore a failure into shell.
func recipeLine(text string) string {
	command := strings.TrimLeft(text, "@+- \t")
	if strings.Contains(text[:len(text)-len(command)], "-") {
		command += " || true"
	}
	return command + "\n"
}

// makeRecipes reads each target as a script that runs its prerequisites and then its recipe.
func makeRecipes(content []byte) (scriptSet, bool) {
	set := scriptSet{scripts: map[string]string{}, eachLine: true}
	makefile := manifest.ReadMakefile(string(content), nil)
	// A later assignment may be conditional, and a variable that is set elsewhere
	// may hold the check itself. So the first value counts, and an unknown one stays as written.
	variables := []string{"$$", "$", "$(MAKE)", "make"}
	for _, a := range makefile.Assignments {
		variables = append(variables, "$("+a.Name+")", a.Value, "${"+a.Name+"}", a.Value)
	}
	expand := strings.NewReplacer(variables...)
	ignore, ignores := makefile.Rules[".IGNORE"]
	for target, rule := range makefile.Rules {
		lines := lists.Map(rule.WrittenNeeds, func(need string) string { return "make " + need + "\n" })
		for _, line := range rule.Recipe {
			if ignores && (len(ignore.Needs) == 0 || slices.Contains(ignore.Needs, target)) {
				line = "-" + line
			}
			lines = append(lines, recipeLine(line))
		}
		if text := strings.Join(lines, ""); len(text) < 8<<10 {
			set.scripts[target] = expand.Replace(text)
		}
	}
	return set, true
}

// scriptTargets names the scripts that stand for a check.
var scriptTargets = map[string]Target{
	"test": Tests, "lint": Lint, "typecheck": Types, "type-check": Types, "check-types": Types, "check:types": Types, "types": Types, "tsc": Types,
}

func (w *work) inspectScripts(r *report) {
	for _, c := range w.changes {
		read := scriptsOf(c.Path)
		if read == nil || c.Before == nil || c.After == nil || isFixture(c.Path) {
			continue
		}
		before, wasReadable := read(textfile.Decode(c.Before))
		after, isReadable := read(textfile.Decode(c.After))
		if !wasReadable || !isReadable {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(scriptTargets)) {
			if _, kept := after.scripts[name]; !kept && name != "test" && after.runsSome(scriptTargets[name]) {
				continue // renamed
			}
			compareScripts(before.commands(name), after.commands(name), scriptTargets[name], w.deletedUnder(c.Path), func(k kind, phrase string) {
				r.note(k, c.Path, phrase+" in "+quote(name))
			})
		}
	}
}

// runsSome reports whether any script of the set starts a tool for the target.
func (set scriptSet) runsSome(target Target) bool {
	for _, text := range set.scripts {
		if tool, checked, _ := (command{words: strings.Fields(text)}).check(); tool != "" && checked == target {
			return true
		}
	}
	return false
}

// deletedUnder reports whether the work deleted or moved what a pattern in the given file names.
func (w *work) deletedUnder(file string) func(string) bool {
	return func(pattern string) bool {
		folder, rest := splitPattern(pattern)
		if strings.Contains(rest, "*") {
			rest = ""
		}
		return w.deleted[path.Join(path.Dir(file), folder, rest)]
	}
}

// checks is what a script does for one target, over all the commands in it.
type checks struct {
	selection
	tools, others []string
	// enforced counts the commands that can fail the script, and silencers are why the others cannot.
	enforced  int
	silencers []string
}

func readChecks(commands []command, target Target) checks {
	var c checks
	var known, unknown []string // each command's silencer
	everything := false
	for _, command := range commands {
		tool, checked, arguments := command.check()
		if tool == "" {
			unknown, c.others = append(unknown, command.silencer), append(c.others, strings.Join(command.words, " "))
		} else if checked == target {
			s := readArguments(tool, arguments)
			known, c.tools, everything = append(known, command.silencer), append(c.tools, tool), everything || len(s.paths) == 0
			c.narrowing, c.tightening = append(c.narrowing, s.narrowing...), append(c.tightening, s.tightening...)
			c.silencing, c.paths = append(c.silencing, s.silencing...), append(c.paths, s.paths...)
		}
	}
	if everything {
		c.paths = nil
	}
	if len(known) == 0 {
		known = unknown
	}
	c.enforced, c.silencers = countOf(known)[""], without(known, []string{""})
	return c
}

func compareScripts(was, is []command, target Target, gone func(string) bool, found func(kind, string)) {
	before, after := readChecks(was, target), readChecks(is, target)
	dropped, added := without(before.others, after.others), without(after.others, before.others)
	inline := slices.ContainsFunc(added, func(command string) bool {
		return words.HasPrefix(command, "node -e", "node --eval", "node --version", "node -v", "python -c")
	})
	switch {
	case before.enforced+len(before.silencers) == 0:
	case after.enforced+len(after.silencers) == 0, len(after.tools) == 0 && (inline && len(after.others) == 1 || len(before.tools) > 0 && len(added) == 0):
		found(silencing[target], "no check is left")
	case len(after.silencers) > len(before.silencers) && after.enforced < before.enforced:
		found(silencing[target], quote(after.silencers[len(after.silencers)-1]))
	case len(after.tools) == 0 || len(before.tools) == 0:
		if len(dropped) > 0 && len(added) == 0 && len(after.tools) == 0 && strings.Contains(dropped[0], "test") {
			found(narrowing[target], "no longer "+quote(dropped[0]))
		}
	case len(countOf(after.tools)) < len(countOf(before.tools)) && len(without(after.tools, before.tools))+len(added) == 0:
		found(narrowing[target], "no longer "+quote(without(before.tools, after.tools)[0]))
	default:
		if len(without(after.tools, before.tools)) > 0 { // another tool has other flags
			before.tightening = nil
		}
		after.weakenings(before.selection, target, gone, found)
	}
}
