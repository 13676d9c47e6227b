package workflow

import (
	"maps"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// scope is what GitHub's expressions can refer to here.
type scope struct {
	matrix *node
	env    map[string]string
}

func (s scope) withEnv(variables *node) scope {
	env := map[string]string{}
	maps.Copy(env, s.env)
	for name, value := range variables.pairs() {
		env[name] = s.expand(value.text())
	}
	return scope{s.matrix, env}
}

var (
	expression  = words.Pattern(`(?s)\$\{\{.*?\}\}`)
	servicePort = words.Pattern(`^job\.services\.[\w-]+\.ports\['?(\d+)(?:/tcp)?'?\]$`)
	comparison  = words.Pattern(`^([\w.-]+|'[^']*') *([=!]=) *([\w.-]+|'[^']*')$|^(startsWith|contains)\(([\w.-]+), *('[^']*')\)$`)
)

func (s scope) expand(text string) string {
	return expression().ReplaceAllStringFunc(text, func(found string) string { return s.value(found[3 : len(found)-2]) })
}

// rulesOut reports whether a condition is surely false.
func (s scope) rulesOut(condition string) bool {
	return strings.TrimSpace(condition) != "" && isFalse(s.value(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(condition), "${{"), "}}")))
}

func isFalse(value string) bool { return value == "" || value == "false" || value == "0" }

// value knows names, literals, comparisons, and chains of && and || without brackets.
func (s scope) value(text string) string {
	text = strings.TrimSpace(text)
	isGrouped := strings.HasPrefix(text, "(") || words.Any(text, " (", "!(")
	if left, right, found := strings.Cut(text, "||"); found && !isGrouped {
		if first := s.value(left); !isFalse(first) {
			return first
		}
		return s.value(right)
	}
	if left, right, found := strings.Cut(text, "&&"); found && !isGrouped {
		first, second := s.value(left), s.value(right)
		if isFalse(first) || first == Unknown && !isFalse(second) {
			return first
		}
		return second
	}
	if m := comparison().FindStringSubmatch(text); m != nil {
		a, b := strings.ToLower(s.value(m[1]+m[5])), strings.ToLower(s.value(m[3]+m[6]))
		if strings.Contains(a+b, Unknown) {
			return Unknown
		}
		return strconv.FormatBool(map[string]bool{"==": a == b, "!=": a != b, "startsWith": strings.HasPrefix(a, b), "contains": strings.Contains(a, b)}[m[2]+m[4]])
	}
	if rest, negated := strings.CutPrefix(text, "!"); negated && s.value(rest) != Unknown {
		return strconv.FormatBool(isFalse(s.value(rest)))
	}
	return s.lookUp(text)
}

func (s scope) lookUp(text string) string {
	context, name, _ := strings.Cut(text, ".")
	_, isSet := s.env[name]
	switch _, notNumber := strconv.ParseFloat(text, 64); {
	case strings.Count(text, "'") == 2 && text[0] == '\'' && text[len(text)-1] == '\'':
		return text[1 : len(text)-1]
	case text == "true", text == "false", notNumber == nil:
		return text
	case servicePort().MatchString(text): // the server's own port is on localhost too
		return servicePort().FindStringSubmatch(text)[1]
	case text == "runner.os":
		return "Linux"
	case text == "github.workspace":
		return sandbox.WorkDir
	case context == "env" && isSet:
		return s.env[name]
	case context == "matrix" && s.matrix != nil && s.matrix.fields != nil && !strings.ContainsAny(name, " ([*"):
		return expression().ReplaceAllString(s.matrix.text(strings.Split(name, ".")...), Unknown)
	}
	return Unknown
}
