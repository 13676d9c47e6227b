package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

const maxVariants = 8

// variable has the values that conditionals may give it, unexpanded, with the latest first.
type variable struct {
	values []string
	eager  bool
}

func (v variable) value(variant int) string {
	if len(v.values) == 0 {
		return ""
	}
	return v.values[min(variant, len(v.values)-1)]
}

func (m *Makefile) assign(name, operator, written string, conditional bool) {
	old, defined := m.variables[name]
	if operator == "?=" && defined && old.value(maxVariants) != "" {
		return
	} else if operator == "!=" {
		operator, written = ":=", "$(shell "+written+")"
	}
	v := variable{eager: operator[0] == ':' || operator == "+=" && old.eager}
	for variant := range m.variants {
		value := written
		if v.eager {
			value = strings.ReplaceAll(m.now(written, variant), "$", "$$")
		}
		if before := old.value(variant); operator == "+=" && before != "" && len(before) < maxExpansion {
			value = before + " " + value
		}
		v.values = lists.AppendNew(v.values, value)
	}
	if conditional {
		if v.values = lists.AppendNew(v.values, old.values...); !defined {
			v.values = append(v.values, "")
		}
	}
	if len(v.values) > maxVariants {
		v.values = append(v.values[:maxVariants-1], Unknown)
	}
	m.variables[name], m.variants = v, max(m.variants, len(v.values))
}

// now expands text as make does while it reads the file.
func (m *Makefile) now(text string, variant int) string {
	e := m.expansion(variant, nil)
	text = e.text(text)
	m.startup, m.untold = lists.AppendNew(m.startup, e.shells...), cmp.Or(m.untold, e.untold)
	return text
}

// expansion gives each variable the same one of its values.
type expansion struct {
	*Makefile
	variant, room, depth int
	bound                map[string]string
	// shells are the commands that make runs for the expansion.
	shells []string
	untold string
}

func (m *Makefile) expansion(variant int, bound map[string]string) *expansion {
	return &expansion{Makefile: m, variant: variant, room: maxExpansion, bound: bound}
}

func (e *expansion) text(text string) string {
	var expanded strings.Builder
	for {
		plain, rest, found := strings.Cut(text, "$")
		if expanded.WriteString(plain); !found || rest == "" {
			return expanded.String()
		}
		name := rest[:1]
		if text = rest[1:]; name == "(" || name == "{" {
			name, text, _ = cutOutside(text, map[string]byte{"(": ')', "{": '}'}[name])
		}
		if name == "$" {
			expanded.WriteString("$")
			continue
		}
		if e.room--; e.room < 0 || e.depth > maxDepth {
			e.untold = "has variables that grow without end"
			continue
		}
		e.depth++
		value := e.reference(name)
		if e.depth--; len(value) <= e.room {
			expanded.WriteString(value)
		}
		e.room -= len(value)
	}
}

func (e *expansion) reference(name string) string {
	if function, rest, found := strings.Cut(strings.Replace(name, "\t", " ", 1), " "); found && !strings.ContainsAny(function, "$:") {
		return e.function(function, strings.TrimSpace(rest))
	}
	name, change, _ := strings.Cut(e.text(name), ":")
	value, isBound := e.bound[name]
	if v, defined := e.variables[name]; !isBound && defined {
		if value = e.text(v.value(e.variant)); len(v.values) > 1 {
			value += Unsure
		}
	} else if strings.ContainsAny(name, Unsure+lateStart) {
		return Unknown
	} else if !isBound {
		value = map[string]string{
			"MAKE": "make", "CC": "cc", "CXX": "c++", "RM": "rm -f", "AR": "ar", "CURDIR": Late(Here), "PWD": Late(Here),
			"HOME": Late("${HOME}"), "PATH": Late("${PATH}"), "?": Unknown, "+": Unknown, "@D": Unknown, "@F": Unknown, "MAKECMDGOALS": Unsure,
		}[name]
	}
	if from, to, changes := strings.Cut(change, "="); changes && strings.Contains(from, "%") {
		return substitute(from, to, value)
	} else if changes {
		return substitute("%"+from, "%"+to, value)
	}
	return value
}

func (e *expansion) function(name, rest string) string {
	if name == "shell" {
		command := e.text(rest)
		e.shells = lists.AppendNew(e.shells, AsShell(command))
		return Late("$( " + command + " )")
	}
	var written []string
	for more := true; more; {
		var arg string
		arg, rest, more = cutOutside(rest, ',')
		written = append(written, arg)
	}
	with := func(bound map[string]string, text string) string {
		outer := e.bound
		defer func() { e.bound = outer }()
		e.bound = map[string]string{}
		maps.Copy(e.bound, outer)
		maps.Copy(e.bound, bound)
		return e.text(text)
	}
	if name == "foreach" && len(written) == 3 {
		return strings.Join(lists.Map(strings.Fields(e.text(written[1])), func(word string) string {
			return with(map[string]string{strings.TrimSpace(written[0]): word}, written[2])
		}), " ")
	}
	args := append(lists.Map(written, e.text), "", "")
	switch name {
	case "call":
		bound := map[string]string{}
		for i, arg := range args {
			bound[strconv.Itoa(i)] = arg
		}
		return with(bound, "$("+strings.TrimSpace(args[0])+")")
	case "addprefix":
		return substitute("%", args[0]+"%", args[1])
	case "addsuffix":
		return substitute("%", "%"+args[0], args[1])
	case "patsubst":
		return substitute(args[0], args[1], args[2])
	case "strip":
		return strings.TrimSpace(args[0])
	case "info", "warning", "error":
		return ""
	case "wildcard":
		return Unsure // files, which are there already
	case "if", "or":
		branches := args[map[string]int{"if": 1}[name]:]
		if strings.ContainsAny(args[0], Unsure+lateStart) {
			return branches[min(e.variant, 1)] + Unsure
		} else if strings.TrimSpace(args[0]) == "" {
			return branches[1]
		}
		return branches[0]
	case "eval", "guile", "file":
		e.untold = "calls $(" + name + "), which only make can work out"
	}
	if slices.ContainsFunc(args, func(arg string) bool { return !strings.Contains(arg, lateStart) && words.Any(arg, ";", "&&") }) {
		return "; " + Unknown
	}
	return Unknown
}

func substitute(from, to, text string) string {
	mark := unsureIf(text)
	return strings.Join(lists.Map(strings.Fields(strings.ReplaceAll(text, Unsure, "")), func(word string) string {
		if stem, matches := stemOf(from, word); matches {
			return strings.Replace(to, "%", stem, 1)
		}
		return word
	}), " ") + mark
}
