package golang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// freshenTasks serves a command that reaches tasks, and reports whether GOFLAGS must be left to them.
// A task file with a GOFLAGS of its own would drop what nuhuh sets, or hand it to a go command that refuses it.
func freshenTasks(d *project.Draft) bool {
	setsFlags := slices.ContainsFunc(d.Scripts.Tasks, func(v project.Visit) bool {
		return slices.ContainsFunc(append([]string{v.File}, v.Requires...), func(file string) bool { return words.Has(d.Text(file), "GOFLAGS") })
	})
	if d.ByUser || !setsFlags || project.OnWindows(d.Sandboxed) {
		return false
	} else if !d.Sandboxed && d.Check == project.Test { // a container's cache holds no results
		d.Step.Args = append([]string{"sh", "-c", `go clean -testcache; exec "$@"`, "sh"}, d.Step.Args...)
	}
	return true
}

// freshFlags also has a task name its tests.
func freshFlags(d *project.Draft) string {
	if !d.ByUser && d.Check == project.Test && d.Scripts.Tasks != nil {
		return "-count=1 -v"
	}
	return "-count=1"
}

func narrow(call project.Call, ids []string) []string {
	if call.Tool != "go test" || slices.Contains(call.Args, "-args") {
		return nil
	}
	return []string{"-v", "-run=" + strings.Join(lists.Map(ids, runPattern), "|")}
}

// runPattern matches each level of a test's name by its own pattern.
func runPattern(id string) string {
	_, test, _ := strings.Cut(id, " ")
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^") + "$"
}
