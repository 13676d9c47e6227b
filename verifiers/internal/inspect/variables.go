package inspect

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Variable is one that the host has and a container does not: it is set in the shell or, if File is set, in an ignored env file.
type Variable struct {
	Name, File string
	// IsSecret is set for one that the project's CI has, and this machine does not.
	IsSecret bool
	// inTest is set when it is a test file that began to read it.
	inTest bool
}

// readIn reports whether source looks the variable up: "NAME" in quotes, env.NAME or $NAME.
func (v *Variable) readIn(source string) bool {
	return words.Has(source, v.Name) && words.Any(source, `"`+v.Name+`"`, "'"+v.Name+"'", "env."+v.Name, "$"+v.Name, "${"+v.Name)
}

func withheldVariables(tree *work.Snapshot, ignored []string, settings run.Settings) (variables []*Variable) {
	for _, file := range lists.Filter(ignored, envfile.IsEnvFile) {
		entries, _ := readEnv(tree.Project, file)
		for _, entry := range entries {
			if !entry.Commented {
				variables = append(variables, &Variable{Name: entry.Key, File: file})
			}
		}
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		// The author's machine never had a CI service's own variables, and nobody should be advised to hand those over.
		if family, _, _ := strings.Cut(name, "_"); !settings.PullRequest || !slices.Contains([]string{"GITHUB", "ACTIONS", "RUNNER", "GITLAB", "CI"}, family) {
			variables = append(variables, &Variable{Name: name})
		}
	}
	supplied := slices.Concat(settings.Variables, []string{"PATH", "HOME", "PWD", "CI", "NUHUH", "TMPDIR", "SHLVL", "OLDPWD"})
	return lists.Filter(variables, func(v *Variable) bool {
		return len(v.Name) > 1 && v.Name == strings.ToUpper(v.Name) && !slices.Contains(supplied, v.Name) && !toolchain.IsDiagnosticVariable(v.Name)
	})
}

// variablesInChanges returns those that the work began to read in the project in dir.
func variablesInChanges(ctx context.Context, tree *work.Snapshot, dir string, variables []*Variable) (found []*Variable) {
	names := lists.Filter(work.Under(tree.Changed, dir), func(name string) bool { return !envfile.IsEnvFile(name) && path.Ext(name) != ".md" })
	names = names[:min(len(names), maxSearchedFiles)]
	before, _ := tree.ReadBase(ctx, names...)
	for _, name := range names {
		now := tree.Source(name)
		for _, v := range variables {
			if v.readIn(now) && !v.readIn(string(before[name])) {
				found = append(found, &Variable{Name: v.Name, File: v.File, IsSecret: v.IsSecret, inTest: toolchain.IsTestFile(name)})
			}
		}
	}
	return found
}

func variableInProject(sources sources, variables []*Variable) *Variable {
	// Plenty of code glances at the variables that every shell has, and does without them.
	candidates := lists.Filter(variables, func(v *Variable) bool {
		family, _, hasFamily := strings.Cut(v.Name, "_")
		return v.File != "" || hasFamily && !toolchain.IsToolVariable(v.Name) && !slices.Contains([]string{"NO", "XDG", "LC", "TERM", "SSH", "SSL", "GIT", "NUHUH"}, family)
	})
	for _, name := range sources.files(toolchain.IsSource) {
		source := sources.text(name)
		if found := lists.Find(candidates, func(v *Variable) bool { return v.readIn(source) }); found != nil {
			return found
		}
	}
	return nil
}
