package service

import (
	"maps"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

var (
	// placeholder is a value that its reader is to fill in.
	placeholder = words.Pattern(`^$|<[^<>@]+>|\{\{`)
	// modeVariable would take tests out of the mode that their runner puts them in.
	modeVariable    = words.Pattern(`(?:^|_)(?:ENV|ENVIRONMENT|MODE|SETTINGS_MODULE|SETTINGS|CONFIGURATION)$`)
	addressVariable = words.Pattern(`(?:^|_)(?:DB|DATABASE|DATASOURCE|DSN|SQL|POSTGRES\w*|PG[A-Z]*|MYSQL|MARIADB|REDIS|VALKEY|MONGO\w*|AMQP|BROKER|HOST)(?:_|$)`)
)

// Variables returns those for the tests: the workflow's and, unless they say where a server is, those of the nearest template in folders.
func Variables(ofJob map[string]string, files Files, folders []string) map[string]string {
	found := map[string]string{}
	if len(Addresses(ofJob)) == 0 {
		maps.Copy(found, template(files, folders))
	}
	maps.Copy(found, ofJob)
	return found
}

// Addresses returns the variables that may say where a server is, or how to log in to it.
func Addresses(variables map[string]string) map[string]string {
	found := maps.Clone(variables)
	maps.DeleteFunc(found, func(name, value string) bool {
		return !addressVariable().MatchString(name) && !words.Any(value, "localhost", "127.0.0.1")
	})
	return found
}

// template reads the nearest .env.test or, where there is none, .env.example.
func template(files Files, folders []string) map[string]string {
	for _, dir := range folders {
		for _, kind := range []string{"test", "test.example", "example", "sample", "template", "dist"} {
			found := readEnv(files, path.Join(dir, ".env."+kind))
			maps.DeleteFunc(found, func(name, _ string) bool { return !strings.HasPrefix(kind, "test") && modeVariable().MatchString(name) })
			if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// readEnv returns the variables that have a value, which may refer to earlier ones.
func readEnv(files Files, name string) map[string]string {
	found := map[string]string{}
	for _, entry := range envfile.Parse(files.Text(name)) {
		value := entry.Value
		if strings.Contains(value, "${") {
			value = workflow.Interpolate(value, found)
		}
		if !entry.Commented && !placeholder().MatchString(value) && !words.Any(value, workflow.Unknown, "\x00") && variableName().MatchString(entry.Key) {
			found[entry.Key] = value
		}
	}
	return found
}
