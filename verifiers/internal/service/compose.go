package service

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// FromCompose returns the known servers of the first compose file that has some, and its name. It tries
// named, which are laid over each other, and then the usual files in folders. The error is that of a file which does not parse.
func FromCompose(files Files, named, folders []string) (found []Declared, source string, err error) {
	for _, names := range append([][]string{named}, usualFiles(files, folders)...) {
		if names = lists.Filter(names, files.has); names == nil {
			continue
		}
		found, problem := readCompose(files, names)
		if err = cmp.Or(err, problem); found != nil {
			return found, names[0], nil
		}
	}
	return nil, "", err
}

// usualFiles puts a file for tests before the main one, and one for development after it.
func usualFiles(files Files, folders []string) (groups [][]string) {
	for _, folder := range folders {
		for _, dir := range []string{folder, path.Join(folder, "docker")} {
			find := func(kinds ...string) string {
				for _, kind := range kinds {
					for _, name := range []string{"compose%.yaml", "compose%.yml", "docker-compose%.yaml", "docker-compose%.yml"} {
						if name = path.Join(dir, strings.Replace(name, "%", kind, 1)); files.has(name) {
							return name
						}
					}
				}
				return ""
			}
			main, test, dev := find(""), find(".test", "-test", ".ci"), find(".dev", "-dev", ".local")
			groups = append(groups, []string{test})
			if test != "" {
				groups = append(groups, []string{main, test})
			}
			groups = append(groups, []string{main, find(".override")}, []string{dev})
		}
	}
	return groups
}

func readCompose(files Files, names []string) ([]Declared, error) {
	dir := path.Dir(names[0])
	// Compose itself would read .env, which counts here only if it is committed.
	variables := readEnv(files, path.Join(dir, ".env"))
	maps.Copy(variables, template(files, []string{dir, "."}))

	var all []Declared
	leftOut := map[string]bool{}
	for _, name := range names {
		services, err := workflow.ReadCompose(name, files.Text(name), variables)
		if err != nil {
			return nil, err
		}
		for _, service := range services {
			at := slices.IndexFunc(all, func(d Declared) bool { return d.Name == service.Name })
			if at < 0 {
				at, all = len(all), append(all, Declared{Name: service.Name, Env: map[string]string{}, Scripts: map[string][]byte{}})
			}
			entry := settings(service.Settings)
			all[at] = composed(files, dir, entry, all[at])
			profiles := entry.texts("profiles", nil)
			isWanted := profiles == nil || slices.ContainsFunc(profiles, func(profile string) bool {
				return slices.Contains([]string{"", "test", "tests", "testing", "ci", "dev"}, profile)
			})
			leftOut[service.Name] = leftOut[service.Name] || entry["build"] != nil || !isWanted
		}
	}
	return lists.Filter(all, func(d Declared) bool { return !leftOut[d.Name] && serverOf(d.Image).port != 0 && !isClient(d) }), nil
}

// isClient tells a job that uses the image of a server to set one up, and then ends.
func isClient(d Declared) bool {
	line := strings.Join(slices.Concat(d.Entrypoint, d.Command), " ")
	return client().MatchString(line) && !serverProgram().MatchString(line)
}

func composed(files Files, dir string, entry settings, d Declared) Declared {
	for _, name := range entry.texts("env_file", func(file settings) string { return file.text("path") }) {
		name = path.Join(dir, name)
		// The user's own file is made from the template beside it.
		maps.Copy(d.Env, readEnv(files, name))
		if path.Base(name) == ".env" {
			maps.Copy(d.Env, template(files, []string{path.Dir(name)}))
		} else if !files.has(name) {
			maps.Copy(d.Env, readEnv(files, name+".example"))
		}
	}
	d = entry.over(d)
	names := []string{entry.text("container_name"), entry.text("hostname")}
	for network := range entry.at("networks") {
		names = append(names, entry.at("networks").at(network).texts("aliases", nil)...)
	}
	slices.Sort(names)
	d.Aliases = lists.AppendNew(d.Aliases, lists.Filter(names, func(name string) bool { return name != "" && !strings.Contains(name, workflow.Unknown) })...)

	check := entry.at("healthcheck")
	switch test := check.texts("test", nil); {
	case check.text("disable") == "true", slices.Equal(test, []string{"NONE"}):
		d.Health = nil
	case len(test) > 1 && test[0] == "CMD":
		d.Health = test[1:]
	case len(test) > 0:
		d.Health = []string{"/bin/sh", "-c", strings.TrimPrefix(strings.Join(test, " "), "CMD-SHELL ")}
	}

	// Nothing is mounted, but the scripts of a first start are copied, as the repository has them.
	for _, volume := range entry.texts("volumes", func(volume settings) string { return volume.text("source") + ":" + volume.text("target") }) {
		parts := append(strings.Split(volume, ":"), "")
		source := path.Join(dir, parts[0])
		d.Command = withoutSettingsIn(parts[1], d.Command)
		target, isScript := strings.CutPrefix(path.Clean(parts[1])+"/", "/"+scriptsDir+"/")
		if !isScript || path.IsAbs(parts[0]) {
			continue
		}
		for _, name := range files.Names {
			if rest, isIn := strings.CutPrefix(name+"/", source+"/"); isIn && target+rest != "" && files.has(name) {
				d.Scripts[path.Join(target, rest)] = files.Read(name)
			}
		}
	}
	return d
}

// withoutSettingsIn drops from a command a file of settings that would have been mounted at target, with its option.
func withoutSettingsIn(target string, command []string) []string {
	at := slices.IndexFunc(command, func(arg string) bool {
		return target != "" && strings.Contains(arg, target) && !strings.Contains(arg, " ") && words.HasSuffix(arg, ".conf", ".cnf")
	})
	if at < 0 {
		return command
	} else if at > 0 && slices.Contains([]string{"-c", "-f", "--config"}, command[at-1]) {
		return slices.Concat(command[:at-1], command[at+1:])
	}
	return slices.Concat(command[:at], command[at+1:])
}

var (
	client        = words.Pattern(`\b(?:psql|pg_dump|pg_restore|createdb|mysql|mariadb|mongosh?|redis-cli|valkey-cli|mc|curl)(?: |$)`)
	serverProgram = words.Pattern(`\b(?:postgres -|mysqld|mariadbd|mongod|-server|minio server|docker-entrypoint)`)
)
