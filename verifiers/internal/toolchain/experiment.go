package toolchain

import (
	"context"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func kindOf(toolchain string) project.Kind {
	return toolchains().Kind(toolchain)
}

// Owns reports whether a file is in a toolchain's own language.
func Owns(toolchain, file string) bool {
	return slices.Contains(kindOf(toolchain).Owns, path.Ext(file))
}

// MayRun is Owns, and also true of any file for a task runner.
func MayRun(toolchain, file string) bool {
	return kindOf(toolchain).Owns == nil || Owns(toolchain, file)
}

// HoldsInlineTests reports whether a file's language keeps tests beside the code.
func HoldsInlineTests(file string) bool {
	return slices.Contains(all().InlineTests, path.Ext(file))
}

// MayBeInstalled reports whether a change to a file can reach a copy through the dependencies that it borrows.
func MayBeInstalled(toolchain, file string) bool {
	k := kindOf(toolchain)
	return k.Lendable != nil && (IsLockfile(file) || slices.Contains(k.Owns, path.Base(file)) || slices.Contains([]string{".c", ".cc", ".cpp", ".h", ".rs", ".pyx", ".patch"}, path.Ext(file)))
}

// Selector returns what Command.Select takes for a test in a project's source. Its ID is "" where that cannot be told.
func Selector(p Project, file, suite, name string) testoutput.Test {
	test := testoutput.Test{File: project.Relative(p.Dir(), file), Name: name}
	if suite != "" {
		test.Name = suite + " > " + name
	}
	if id := kindOf(p.Toolchain()).TestID; id != nil {
		test.ID = id(test.File, test.Name)
	}
	return test
}

// Isolate returns the variables that keep a run in a copy on this machine to the copy's version of files.
func Isolate(copied Source, files []string) (variables []string) {
	for _, k := range toolchains().Kinds {
		if k.Isolate != nil {
			variables = append(variables, k.Isolate(copied, files)...)
		}
	}
	return variables
}

// MayUse reports whether a project's command may start a toolchain's programs, as any task runner's may.
func MayUse(p Project, command Command, toolchain string) bool {
	return p.Toolchain() == toolchain || kindOf(p.Toolchain()).Owns == nil ||
		slices.ContainsFunc(command.Calls, func(call project.Call) bool { return slices.Contains(kindOf(toolchain).Programs, call.Program) })
}

// Imports returns where a command finds modules on this machine, apart from the folders that it links to.
func Imports(ctx context.Context, p Project, command Command) (found []project.Import) {
	for _, k := range toolchains().Kinds {
		if k.Imports != nil && MayUse(p, command, k.Name) {
			found = append(found, k.Imports(ctx, p.Sources(), p.Dir(), command.Step)...)
		}
	}
	return found
}
