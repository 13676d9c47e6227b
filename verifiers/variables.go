package verifiers

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// withheldVariable is set in the shell or, if file is set, in an ignored env file.
type withheldVariable struct {
	name, file string
	// byTest is set when it is a test file that reads the variable.
	byTest bool
}

// diagnosticVariables change what a failure prints, and runners advertise them in every one.
var diagnosticVariables = []string{"RUST_BACKTRACE", "RUST_LIB_BACKTRACE", "RUST_LOG", "GOTRACEBACK", "PYTHONTRACEMALLOC", "FORCE_COLOR", "NO_COLOR"}

// variableFor returns advice if a variable that the container lacks is the likely cause.
func (s *suspects) variableFor(test testoutput.Test, detail string, before standing) string {
	source := s.sourceOf(test)
	// What another test file began to read is no concern of this test.
	likely := filter(s.newlyRead(), func(variable withheldVariable) bool { return !variable.byTest || reads(source, variable.name) })
	if before != wasGreen {
		likely = slices.Concat(likely, filter(s.variables(), func(variable withheldVariable) bool {
			return containsWord(detail, variable.name) || reads(source, variable.name)
		}))
	}
	if len(likely) == 0 && before == wasRed {
		// Settings are mostly read far from the test that needs them.
		likely = s.readAnywhere()
	}
	switch {
	case len(likely) == 0:
		return ""
	case likely[0].file != "":
		return fmt.Sprintf("it seems to need %s from %s, which git ignores and the sandbox leaves out; pass --include %[2]s or set sandbox.include", likely[0].name, likely[0].file)
	}
	return fmt.Sprintf("it seems to need the variable %s, which is set in your shell but not in the sandbox; pass --pass-env %[1]s or set sandbox.env", likely[0].name)
}

// reads reports whether source looks a variable up: "NAME" in quotes, env.NAME or $NAME.
func reads(source, name string) bool {
	return containsWord(source, name) && containsAny(source, `"`+name+`"`, "'"+name+"'", "env."+name, "$"+name, "${"+name)
}

func (s *suspects) withheldVariables() []withheldVariable {
	var variables []withheldVariable
	for _, file := range filter(s.ignored, envfile.IsEnvFile) {
		entries, _ := s.work.readEnv(file)
		for _, entry := range entries {
			if !entry.Commented {
				variables = append(variables, withheldVariable{name: entry.Key, file: file})
			}
		}
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		// The author's machine never had a CI service's own variables, and nobody should be advised to hand those over.
		if family, _, _ := strings.Cut(name, "_"); !s.options.Foreign || !slices.Contains([]string{"GITHUB", "ACTIONS", "RUNNER", "GITLAB", "CI"}, family) {
			variables = append(variables, withheldVariable{name: name})
		}
	}
	supplied := slices.Concat(s.options.Sandbox.Variables, diagnosticVariables, []string{"PATH", "HOME", "PWD", "CI", "NUHUH", "TMPDIR", "SHLVL", "OLDPWD"})
	return filter(variables, func(variable withheldVariable) bool {
		return len(variable.name) > 1 && variable.name == strings.ToUpper(variable.name) && !slices.Contains(supplied, variable.name)
	})
}

func (s *suspects) variablesInChanges(ctx context.Context) []withheldVariable {
	w := s.work
	names := filter(w.changed, func(name string) bool {
		return contains(s.run.job.project.Dir(), name) && !envfile.IsEnvFile(name) && path.Ext(name) != ".md"
	})
	names = names[:min(len(names), maxSuspectFiles)]
	before, _ := w.ReadBase(ctx, names...)
	var found []withheldVariable
	for _, name := range names {
		now, _ := w.readText(name, maxEditedFileBytes)
		for _, variable := range s.variables() {
			if reads(now, variable.name) && !reads(string(before[name]), variable.name) {
				variable.byTest = containsAny(path.Base(name), ".test.", ".spec.", "_test.", "test_", "Test.")
				found = append(found, variable)
			}
		}
	}
	return found
}

func (s *suspects) variablesInProject() []withheldVariable {
	// Plenty of code glances at the variables that every shell has, and does without them.
	candidates := filter(s.variables(), func(variable withheldVariable) bool {
		return variable.file != "" || strings.Contains(variable.name, "_") && !slices.ContainsFunc(
			[]string{"NO_", "XDG_", "LC_", "TERM_", "SSH_", "SSL_", "GIT_", "NUHUH_", "CARGO_", "RUST", "JAVA_", "GRADLE_", "PIP_", "NPM_", "NODE_EXTRA"},
			func(prefix string) bool { return strings.HasPrefix(variable.name, prefix) })
	})
	code := filter(atOrUnder(s.work.listing.Files, s.run.job.project.Dir()), func(name string) bool {
		return slices.Contains([]string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".py", ".java", ".kt", ".properties", ".prisma"}, path.Ext(name))
	})
	for _, name := range code[:min(len(code), maxSuspectFiles)] {
		source, _ := s.work.readText(name, maxEditedFileBytes)
		if found := filter(candidates, func(variable withheldVariable) bool { return reads(source, variable.name) }); len(found) > 0 {
			return found
		}
	}
	return nil
}
