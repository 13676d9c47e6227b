package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Justfile is what can be read of a justfile without running just.
type Justfile struct {
	// Err is the first line that is none of just's.
	Err error
	// Modules maps the name of each to its path, or to "" where that follows from the name.
	Modules map[string]string

	recipes            map[string]recipe
	values, settings   map[string]string
	aliases            map[string]string
	exported, computed []string
	first, untold      string
}

type recipe struct {
	attributes, needs string
	parameters        [][]string
	body              []string
}

const justString = `'''(?s:.*?)'''|"""(?s:.*?)"""|'[^']*'|"(?:[^"\\]|\\.)*"|` + "```(?s:.*?)```|`[^`]*`"

var (
	justToken      = words.Pattern(justString + `|#.*|[\w:-]*\w|\S`)
	justAssignment = words.Pattern(`(?s)^(?:(export|set|alias|eager)\s+)?([\w-]+)\s*:=(.*)`)
	justHeader     = words.Pattern(`(?s)^@?([\w-]+)((?:` + justString + `|[^:'"#])*):((?:` + justString + `|[^#])*)`)
	justParameter  = words.Pattern(`([*+$]*)([\w-]+)(?:\s*=\s*(` + justString + `|[\w-]*\(.*?\)|[\w-]+))?`)
	justInsertion  = words.Pattern(`\{\{\{\{|\{\{.*?\}\}`)
	justNeed       = words.Pattern(`\((?:` + justString + `|[^)])*\)|&&|[\w:-]+`)
)

// ReadJustfile reads text. include is as for ReadMakefile, and may not be nil.
func ReadJustfile(text string, include func(name string) (text string, known bool)) *Justfile {
	j := &Justfile{Modules: map[string]string{}, recipes: map[string]recipe{}, values: map[string]string{}, settings: map[string]string{}, aliases: map[string]string{}}
	asked := map[string]bool{}
	for queue := []string{text}; len(queue) > 0; queue = queue[1:] {
		for _, name := range lists.Filter(j.read(queue[0]), func(name string) bool { return !asked[name] }) {
			text, known := include(name)
			if asked[name], queue = true, append(queue, text); !known {
				j.untold = "imports " + name + ", which nuhuh cannot read"
			}
		}
	}
	return j
}

func (j *Justfile) read(text string) (imports []string) {
	lines, attributes := strings.Split(text, "\n"), ""
	for i := 0; i < len(lines); i++ {
		line, number := strings.TrimSpace(lines[i]), i+1
		for ; isOpen(line) && i+1 < len(lines) && len(line) < maxExpansion/16; i++ {
			line = strings.TrimSuffix(line, `\`) + "\n" + lines[i+1]
		}
		tokens := append(justTokens(line), "", "", "")
		assignment, header := justAssignment().FindStringSubmatch(line), justHeader().FindStringSubmatch(line)
		switch {
		case tokens[0] == "":
			continue
		case tokens[0] == "[":
			attributes += line
			continue
		case assignment != nil:
			j.assign(assignment[1], assignment[2], assignment[3])
		case header != nil:
			r := recipe{attributes: attributes, needs: header[3], parameters: justParameter().FindAllStringSubmatch(header[2], -1)}
			for ; i+1 < len(lines) && (strings.TrimSpace(lines[i+1]) == "" || words.HasPrefix(lines[i+1], " ", "\t")); i++ {
				r.body = append(r.body, lines[i+1])
			}
			// Of recipes with one name, each is for its own system. Containers are Linux.
			if _, has := j.recipes[header[1]]; !has || words.Any(attributes, "linux", "unix") {
				j.recipes[header[1]], j.first = r, cmp.Or(j.first, header[1])
			}
		case tokens[0] == "set":
			j.settings[tokens[1]] = "true"
		case tokens[0] == "import", tokens[0] == "mod":
			rest := slices.DeleteFunc(tokens[1:], func(token string) bool { return token == "?" })
			if tokens[0] == "import" {
				imports = append(imports, strings.Trim(rest[0], `'"`))
			} else {
				j.Modules[rest[0]] = strings.Trim(rest[1], `'"`)
			}
		case tokens[0] != "unexport" && j.Err == nil:
			j.Err = fmt.Errorf("line %d is no recipe, variable or setting", number)
		}
		attributes = ""
	}
	return imports
}

func justTokens(text string) []string {
	return lists.Filter(justToken().FindAllString(text, -1), func(token string) bool { return token[0] != '#' })
}

// isOpen reports whether a line goes on in the next.
func isOpen(line string) bool {
	depth, tokens := 0, justTokens(line)
	for i, token := range tokens {
		if words.Any(" ' \" ` ", " "+token+" ") || token == `\` && i == len(tokens)-1 {
			return true
		}
		depth += map[string]int{"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}[token]
	}
	return depth > 0
}

func (j *Justfile) assign(keyword, name, value string) {
	switch value = strings.TrimSpace(value); keyword {
	case "set":
		j.settings[name] = strings.Join(lists.Map(justTokens(value), func(token string) string { return strings.Trim(token, `[],'"`) }), " ")
	case "alias":
		j.aliases[name] = cmp.Or(justTokens(value)...)
	default:
		if j.values[name] = value; keyword == "export" {
			j.exported = append(j.exported, name)
		}
		j.computed = append(j.computed, name)
	}
}

// Task returns a recipe, or with no name the first.
func (j *Justfile) Task(name string) (Task, bool) {
	name = cmp.Or(j.aliases[name], name, j.first)
	r, defined := j.recipes[name]
	if !defined {
		return Task{}, false
	}
	isSet := func(setting string) bool { return j.settings[setting] != "" && j.settings[setting] != "false" }
	t := Task{Name: name, Dir: j.settings["working-directory"], TakesArgs: r.parameters != nil, Untold: j.untold, Shell: []string{"sh", "-cu"}}
	t.UseShell(strings.Fields(j.settings["shell"]))
	if file := cmp.Or(j.settings["dotenv-path"], j.settings["dotenv-filename"]); file != "" || isSet("dotenv-load") {
		t.Dotenv = []string{cmp.Or(file, ".env")}
	}
	attributes := append(justTokens(r.attributes), "", "")
	if at := slices.IndexFunc(attributes, func(token string) bool { return strings.HasPrefix(token, "working-directory") }); at >= 0 {
		t.Dir = strings.Trim(lists.Find(attributes[at:], func(token string) bool { return words.HasPrefix(token, `"`, "'") }), `'"`)
	}
	if t.Inexact = slices.Contains(attributes, "env"); slices.Contains(attributes, "confirm") || slices.Contains(attributes, "script") {
		t.Untold = "asks before it runs, or is no shell script"
	}
	e := &justExpression{Justfile: j, task: &t, known: map[string]string{}}
	// just computes every variable, whichever recipe it runs.
	for _, variable := range j.computed {
		if value := e.variable(variable); isSet("export") || slices.Contains(j.exported, variable) {
			t.Export(variable, value)
		}
	}
	for _, parameter := range r.parameters {
		if e.known[parameter[2]] = e.value(parameter[3]); parameter[3] == "" && !strings.Contains(parameter[1], "*") {
			e.known[parameter[2]], t.Inexact = Unknown, true
		}
		if isSet("export") || strings.Contains(parameter[1], "$") {
			t.Export(parameter[2], e.known[parameter[2]])
		}
	}
	needs := &t.Needs
	for _, need := range justNeed().FindAllString(r.needs, -1) {
		if tokens := justTokens(strings.Trim(need, "()")); need == "&&" {
			needs = &t.After
		} else if len(tokens) > 1 {
			t.Untold = "gives arguments to `" + tokens[0] + "`"
		} else {
			*needs = append(*needs, tokens...)
		}
	}
	body := justInsertion().ReplaceAllStringFunc(unindented(r.body), func(insertion string) string {
		if insertion == "{{{{" {
			return "{{"
		}
		return e.value(insertion[2 : len(insertion)-2])
	})
	if strings.HasPrefix(body, "#!") {
		t.AddScript(body)
		return t, true
	}
	for line := range strings.Lines(strings.ReplaceAll(body, "\\\n", "")) {
		command := strings.TrimLeft(line, "@-")
		t.AddLine(command, strings.Contains(line[:len(line)-len(command)], "-"))
	}
	return t, true
}

func unindented(lines []string) string {
	first := lists.Find(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	return strings.TrimSpace(strings.Join(lists.Map(lines, func(line string) string { return strings.TrimPrefix(line, indent) }), "\n"))
}

// justExpression works out strings, variables, commands and their sums. Any other value is Unknown.
type justExpression struct {
	*Justfile
	task  *Task
	known map[string]string
}

func (e *justExpression) variable(name string) string {
	if _, isKnown := e.known[name]; !isKnown {
		if e.known[name] = Unknown; e.values[name] != "" {
			e.known[name] = e.value(e.values[name])
		}
	}
	return e.known[name]
}

func (e *justExpression) value(text string) (value string) {
	tokens, understood := justTokens(text), true
	for i := 0; i < len(tokens); i++ {
		next := slices.Concat(tokens[i+1:min(len(tokens), i+6)], make([]string, 5))
		switch token := tokens[i]; {
		case token == "+":
		case token == "/":
			value += "/"
		case len(token) > 1 && token[0] == '`':
			e.task.Hidden = append(e.task.Hidden, strings.Trim(token, "`"))
			value += Late("$( " + strings.Trim(token, "`") + " )")
		case len(token) > 1 && token[0] == '\'':
			value += strings.Trim(token, "'")
		case token[0] == '"':
			unquoted, err := strconv.Unquote(token)
			value, understood = value+unquoted, understood && err == nil
		case slices.Contains([]string{"env", "env_var", "env_var_or_default"}, token) && next[2] == ")":
			value, i = value+Late("${"+strings.Trim(next[1], `'"`)+"}"), i+3
		case slices.Contains([]string{"env", "env_var_or_default"}, token) && next[4] == ")":
			value, i = value+e.value(next[3]), i+5
		case token == "just_executable" && next[1] == ")":
			value, i = value+"just", i+2
		case token == "justfile_directory" && next[1] == ")" && e.task.Dir == "":
			value, i = value+Late(Here), i+2
		case token == "shell":
			e.task.Untold = "calls shell(), which only just can work out"
		default:
			value, understood = value+e.variable(token), understood && next[0] != "(" && e.known[token] != Unknown
		}
	}
	if !understood || len(value) > maxExpansion {
		return Unknown
	}
	return value
}
