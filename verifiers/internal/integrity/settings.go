package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

// option is one setting of one tool in one folder, whichever of its files holds it.
type option struct {
	rule
	key string
	// file is where it is set, or was.
	file          string
	before, after []string
	// fileDeleted is set when the file that held it is gone.
	fileDeleted bool
}

// inspectSettings compares config by tool and folder, so that moving it between files is no change.
func (w *work) inspectSettings(r *report) {
	type identity struct{ folder, tool, key string }
	var options []*option
	known := map[identity]*option{}
	for _, c := range w.changes {
		if !isConfig(c.Path) || isFixture(c.Path) {
			continue
		}
		for side, content := range [][]byte{c.Before, c.After} {
			for _, s := range readSettings(c.Path, string(textfile.Decode(content))) {
				meaning := ruleFor(c.Path, s)
				if meaning.effect == harmless {
					continue
				}
				if meaning.effect == ranks && s.key == "level" {
					s.key = s.section[strings.LastIndexByte(s.section, '.')+1:]
				}
				id := identity{path.Dir(c.Path), meaning.tool, s.key}
				if meaning.effect == excludes && meaning.tool != "python-lint" { // tools have many names for this
					id.key = meaning.kind.code
				}
				o := known[id]
				if o == nil {
					o = &option{rule: meaning, key: s.key, file: c.Path, fileDeleted: c.After == nil}
					known[id], options = o, append(options, o)
				}
				if values := splitValues(meaning, s.value); side == 0 {
					o.before = append(o.before, values...)
				} else {
					o.after, o.file, o.fileDeleted = append(o.after, values...), c.Path, false
				}
			}
		}
	}
	for _, o := range options {
		o.compare(w.deletedUnder(o.file), r)
	}
}

// splitValues takes apart the lists that Python's tools write as one string.
func splitValues(meaning rule, value string) []string {
	switch {
	case meaning.effect == arguments:
		// pytest splits them as a shell does, but gives no meaning to "(" or "|".
		if commands := manifest.Commands("pytest " + strings.ReplaceAll(value, "\n", " ")); len(commands) == 1 {
			return commands[0][1:]
		}
		return strings.Fields(value)
	case strings.HasPrefix(meaning.tool, "py"):
		return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	}
	return []string{value}
}

func (o *option) compare(gone func(string) bool, r *report) {
	count := func(values []string, truth string) int {
		return len(slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !strings.EqualFold(v, truth) }))
	}
	note := func(phrase string) { r.note(o.kind, o.file, phrase) }
	switch o.effect {
	case excludes:
		for _, value := range without(o.after, o.before) {
			switch {
			case value == "true":
				note(quote(o.key))
			case o.kind == resultIgnored:
				note(quote(value))
			case !isBuildOutput(value):
				note("leaves out " + quote(value))
			}
		}
	case includes, requires:
		if o.effect == requires && (len(o.before) == 0 || o.tool == "python-lint" && slices.Contains(o.after, "ALL")) {
			return
		}
		if phrase := leftOut(o.before, o.after, gone); phrase != "" {
			note(phrase + " in " + quote(o.key))
		}
	case loosens:
		if count(o.after, "true") > count(o.before, "true") && count(o.after, "false") <= count(o.before, "false") {
			note(quote(o.key) + " is on")
		}
	case tightens, enables:
		dropped := o.effect == tightens && count(o.after, "true") < count(o.before, "true") && !o.fileDeleted
		if dropped || count(o.after, "false") > count(o.before, "false") {
			note(quote(o.key) + " is off")
		}
	case ranks:
		// A rule that was not named before had its preset's level, which is not known.
		if was, is := lowestLevel(o.before), lowestLevel(o.after); is < was && (is == levelOff || was != levelUnset) {
			note(quote(o.key) + [...]string{" is off", " only warns"}[is])
		}
	case arguments:
		readArguments(o.tool, o.after).weakenings(readArguments(o.tool, o.before), o.kind.target, gone, func(k kind, phrase string) { r.note(k, o.file, phrase) })
	}
}

const (
	levelOff = iota
	levelWarn
	levelError
	levelUnset
)

// lowestLevel reads a rule's levels. Its options are among the values, so a number counts only first.
func lowestLevel(values []string) int {
	lowest := levelUnset
	for i, value := range values {
		switch {
		case oneOf(value, "off", "allow") || i == 0 && oneOf(value, "0", "false", "none"):
			lowest = levelOff
		case oneOf(value, "warn", "warning", "basic") || i == 0 && value == "1":
			lowest = min(lowest, levelWarn)
		case oneOf(value, "error", "deny", "forbid", "strict", "standard") || i == 0 && oneOf(value, "2", "true"):
			lowest = min(lowest, levelError)
		}
	}
	return lowest
}
