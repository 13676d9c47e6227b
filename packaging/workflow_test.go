//go:build linux

package packaging

import (
	"cmp"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

// cacheService stands in for GitHub's: entries never change, and the newest with a matching prefix is restored.
type cacheService struct {
	dir  string
	keys []string
}

// actionRun plays GitHub's runner, as far as action.yml needs one.
type actionRun struct {
	t     *testing.T
	cache *cacheService
	// workspace and temp are folders; env holds the job's variables.
	workspace, temp string
	env             []string
	// as is put before each command, to run it as another user.
	as []string

	values map[string]string
	log    string
	code   int
}

func (r *actionRun) play(inputs map[string]string) {
	var metadata action
	readYAML(r.t, "../action.yml", &metadata)
	r.values = map[string]string{"runner.os": "Linux", "runner.arch": "X64"}
	for name, input := range metadata.Inputs {
		r.values["inputs."+name] = cmp.Or(inputs[name], input.Default)
	}
	for _, s := range metadata.Runs.Steps {
		if !r.holds(s.If) {
			continue
		}
		var outputs map[string]string
		switch uses, _, _ := strings.Cut(s.Uses, "@"); uses {
		case "":
			outputs = r.shell(s)
		case "actions/cache/restore":
			outputs = r.restore(r.expand(s.With["path"]), r.expand(s.With["key"]), r.expand(s.With["restore-keys"]))
		case "actions/cache/save":
			r.save(r.expand(s.With["path"]), r.expand(s.With["key"]))
		default:
			r.t.Fatalf("a runner that has Go was asked for %s", uses)
		}
		for name, value := range outputs {
			r.values["steps."+s.ID+".outputs."+name] = value
		}
	}
	for name, output := range metadata.Outputs {
		r.values[name] = r.expand(output.Value)
	}
}

func (r *actionRun) expand(text string) string {
	return regexp.MustCompile(`\$\{\{ \S+ \}\}`).ReplaceAllStringFunc(text, func(found string) string { return r.values[strings.Trim(found, "${} ")] })
}

func (r *actionRun) holds(condition string) bool {
	condition, always := strings.CutPrefix(condition, "always() && ")
	for term := range strings.SplitSeq(condition, " && ") {
		if words := strings.Fields(term); len(words) > 0 && (r.values[words[0]] == strings.Trim(words[2], "'")) != (words[1] == "==") {
			return false
		}
	}
	return always || r.code == 0
}

func (r *actionRun) shell(s step) map[string]string {
	file := filepath.Join(r.temp, "output-"+rand.Text())
	env := append(slices.Clip(r.env), "RUNNER_TEMP="+r.temp, "GITHUB_OUTPUT="+file, "GITHUB_STEP_SUMMARY="+filepath.Join(r.temp, "summary"))
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, name+"="+r.expand(s.Env[name]))
	}
	out, code := command(r.t, r.workspace, env, append(slices.Clip(r.as), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", r.expand(s.Run))...)
	r.log, r.code = r.log+out, code

	outputs := map[string]string{}
	written, _ := os.ReadFile(file)
	for line := range strings.Lines(string(written)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return outputs
}

func (r *actionRun) restore(path, key, prefix string) map[string]string {
	outputs := map[string]string{"cache-primary-key": key}
	for _, saved := range slices.Backward(r.cache.keys) {
		if saved == key || prefix != "" && strings.HasPrefix(saved, prefix) {
			r.tar(`mkdir -p "$0" && tar -x -C "$0" -f "$1"`, path, saved)
			outputs["cache-hit"] = map[bool]string{true: "true", false: "false"}[saved == key]
			break
		}
	}
	return outputs
}

func (r *actionRun) save(path, key string) {
	r.tar(`tar -c -C "$0" -f "$1" .`, path, key)
	r.cache.keys = append(r.cache.keys, key)
}

func (r *actionRun) tar(script, path, key string) {
	succeed(r.t, r.temp, r.env, append(slices.Clip(r.as), "sh", "-c", script, path, filepath.Join(r.cache.dir, key))...)
}
