package workflow

import (
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// ReadCompose returns the services of a compose file, with variables filled in.
func ReadCompose(name, text string, variables map[string]string) (services []Service, err error) {
	root, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w)", name, err)
	}
	for name, service := range root.get("services").pairs() {
		services = append(services, service.service(name, "image", func(text string) string { return Interpolate(text, variables) }))
	}
	return services, nil
}

// reference matches $$, $NAME and ${NAME}, which may have an operator and a word with one more level of braces.
var reference = words.Pattern(`\$(?:\$|([A-Za-z_]\w*)|\{(\w+)(?:(:?[-?+])((?:[^{}]|\{[^{}]*\})*))?\})`)

// Interpolate fills in variables as compose does. One that is unset and has no default is Unknown.
func Interpolate(text string, variables map[string]string) string {
	return reference().ReplaceAllStringFunc(text, func(found string) string {
		parts := reference().FindStringSubmatch(found)
		value, isSet := variables[parts[1]+parts[2]]
		operator, mindsEmpty := strings.CutPrefix(parts[3], ":")
		switch isSet = isSet && (value != "" || !mindsEmpty); {
		case found == "$$":
			return "$"
		case operator == "-" && !isSet, operator == "+" && isSet:
			return Interpolate(parts[4], variables)
		case operator == "+":
			return ""
		case !isSet, len(value) > 64<<10: // a variable may double itself on every line
			return Unknown
		}
		return value
	})
}
