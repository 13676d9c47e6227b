package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// settings is a service's entry in a workflow or a compose file.
type settings map[string]any

func (s settings) text(key string) string {
	text, _ := s[key].(string)
	return text
}

func (s settings) at(key string) settings {
	inner, _ := s[key].(map[string]any)
	return inner
}

// items takes anything but a list for a list of one.
func (s settings) items(key string) []any {
	if list, isList := s[key].([]any); isList || s[key] == nil {
		return list
	}
	return []any{s[key]}
}

// texts returns the entries of a list, with each mapping as long spells it.
func (s settings) texts(key string, long func(settings) string) []string {
	return lists.Map(s.items(key), func(item any) string {
		if entry, isMap := item.(map[string]any); isMap && long != nil {
			return long(entry)
		}
		text, _ := item.(string)
		return text
	})
}

// args reads a command, which is a list or a line that no shell will see.
func (s settings) args(key string) []string {
	if line, isLine := s[key].(string); isLine {
		return fields(line)
	}
	return s.texts(key, nil)
}

func fields(line string) []string {
	args, err := shell.Fields(strings.ReplaceAll(line, "\n", " "), func(name string) string {
		if name == "IFS" {
			return ""
		}
		return "${" + name + "}"
	})
	if err != nil {
		return strings.Fields(line)
	}
	return args
}

// variables reads a mapping, or a list of NAME=value. A name alone would come from the user's shell.
func (s settings) variables(key string) map[string]string {
	found := map[string]string{}
	for name, value := range s.at(key) {
		if found[name] = s.at(key).text(name); value == nil {
			found[name] = workflow.Unknown
		}
	}
	for _, pair := range s.texts(key, nil) {
		name, value, hasValue := strings.Cut(pair, "=")
		if !hasValue {
			value = workflow.Unknown
		}
		if name != "" {
			found[name] = value
		}
	}
	return found
}

// over lays what the three kinds of file have in common over a service.
func (s settings) over(d Declared) Declared {
	d.Image = cmp.Or(s.text("image"), s.text("name"), d.Image)
	if strings.Contains(d.Image, workflow.Unknown) {
		d.Image = repositoryOf(d.Image) // with luck, only the tag is unknown
	}
	env := map[string]string{}
	for _, more := range []map[string]string{d.Env, s.variables("env"), s.variables("environment"), s.variables("variables")} {
		maps.Copy(env, more)
	}
	d.Env = env
	d.Ports = slices.Concat(d.Ports, s.texts("ports", func(port settings) string {
		return port.text("published") + ":" + port.text("target") + "/" + port.text("protocol")
	}))
	if args := s.args("entrypoint"); args != nil {
		d.Entrypoint = args
	}
	if args := s.args("command"); args != nil {
		d.Command = args
	}
	return d
}

// FromJob returns the services of a workflow's job, whatever their images. variables are those of its check.
func FromJob(job workflow.Job, variables map[string]string) (all []Declared) {
	for _, service := range job.Services {
		entry, d := settings(service.Settings), Declared{Name: service.Name}
		if _, isGitLabs := entry["name"]; isGitLabs {
			// There a service gets the job's variables, and is also named for its image.
			image := repositoryOf(entry.text("name"))
			d.Env, d.Aliases = variables, strings.Fields(strings.ReplaceAll(entry.text("alias"), ",", " "))
			d.Aliases = lists.AppendNew(d.Aliases, strings.ReplaceAll(image, "/", "-"), strings.ReplaceAll(image, "/", "__"))
			d.Name, d.Aliases = d.Aliases[0], d.Aliases[1:]
		}
		d = entry.over(d)
		takeOptions(&d, fields(entry.text("options")))
		if d.Image != "" && !strings.Contains(d.Image, workflow.Unknown) {
			all = append(all, d)
		}
	}
	return all
}

// takeOptions reads, of the options for `docker create`, only those that are another way to write a health check or a variable.
func takeOptions(d *Declared, options []string) {
	for i, option := range options {
		name, value, hasValue := strings.Cut(option, "=")
		if !hasValue && i+1 < len(options) {
			value = options[i+1]
		}
		if variable, content, isPair := strings.Cut(value, "="); isPair && (name == "-e" || name == "--env") {
			d.Env[variable] = content
		} else if name == "--health-cmd" {
			d.Health = []string{"/bin/sh", "-c", value}
		}
	}
}
