package project

import (
	"context"
	"reflect"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Kind is one toolchain: how it is found and installed, and the facts about it. Only Name, Find, Image and Host are required.
type Kind struct {
	// Name is the toolchain's key in the configuration and in the JSON.
	Name string
	// Find returns the projects that run the code of a manifest in dir. For a
	// workspace's member that is the workspace, whose folder is further up.
	Find func(c *Checkout, dir string) []Project
	// Image returns the official image for the version that is declared at or above dir.
	Image func(c *Checkout, dir string) string
	// Host locates the toolchain on this machine.
	Host func(ctx context.Context, c *Checkout, dir string) (images.HostToolchain, error)
	// Fallback is set for a task runner, which gives way to a project that has a suite.
	Fallback bool
	// Foreign is set for a toolchain that nuhuh recognises and cannot run. It has no Image or Host.
	Foreign bool
	// Needs, if set, finds the dependencies by path among its projects.
	Needs func(c *Checkout) Needs
	// SlimImage is set when the image lacks the common build tools, so that another toolchain's recipes cannot run in it.
	SlimImage bool

	// Programs are the commands that only this toolchain provides.
	Programs []string
	// WellKnown are commands that cannot be a project's misspelling: where one is not found, the machine lacks it.
	WellKnown []string
	// Launchers are the shell scripts, kept in a project, that start the toolchain.
	Launchers []string
	// Wrappers run the command in their arguments.
	Wrappers []string
	// TestRunners always run tests, and TaskRunners do when given a task that is named so.
	TestRunners, TaskRunners []string
	// Drivers are named together with their first operand, as "go vet" is. Aliases pairs a name with that of the tool behind it.
	Drivers []string
	Aliases [][2]string
	// Read follows a call of a program that runs scripts or other programs, and reports whether it was one.
	Read func(r *Scripts, dir, program string, args []string) bool
	// Runners are its programs that run named tasks. ForScripts, of the Fallback, makes a project for scripts that no manifest stands for.
	Runners    []*Runner
	ForScripts func(scripts *Scripts, dir string) Project
	// Narrow returns the arguments with which a task's call of its test runner runs the tests of ids, or nil for another call.
	Narrow func(call Call, ids []string) []string
	// Delegate returns the script in s's folder that leaves check wholly to s's toolchain, or "".
	Delegate func(s Site, check Check) string
	// Freshen keeps the toolchain from replaying an earlier result in a command that may reach it.
	Freshen func(d *Draft)
	// TestID returns the testoutput.Test.ID of a test in the source. file is relative to the project, and name has its suites, joined by " > ".
	TestID func(file, name string) string
	// Isolate returns the variables that keep a run in a copy on this machine to the copy's version of files.
	Isolate func(copied Source, files []string) []string
	// Imports returns where a step in dir finds modules on this machine, in the order of its search.
	Imports func(ctx context.Context, c *Checkout, dir string, step sandbox.Step) []Import
	// Includes names the kinds of suite that its test command runs, and that elsewhere have a command of their own.
	Includes []string

	// Owns lists the extensions and the whole names of the files that are this toolchain's business.
	Owns []string
	// Sources are the extensions of code that may read variables, and InlineTests those of code that holds its own tests.
	Sources, InlineTests []string
	// TestMarks are the parts of a file's name that make it a test.
	TestMarks []string
	// Lockfiles are those whose names do not say that they are.
	Lockfiles []string
	// Installed are folders of others' code or of caches, and Outputs those that a build writes.
	Installed, Outputs []string
	// Lendable are the installed folders that still work through a link.
	Lendable []string
	// Byproducts are the extensions and the whole names of what a check makes for itself.
	Byproducts []string

	// VariablePrefixes start the names of its settings. DiagnosticVariables only change what a failure prints.
	VariablePrefixes, DiagnosticVariables []string
	// Offline holds the variables, as NAME=value, with which its tools give up at once in a container that has no network.
	Offline []string
	// AuthorityVariables name the CA bundle that its package managers trust.
	AuthorityVariables []string

	// MissingTool explains the want of one of its tools, whichever toolchain's script asked for it.
	MissingTool func(r RedRun) *verdict.Cause
	// BadFolders holds its complaints about the name of the folder that it ran in.
	BadFolders []BadFolder
	// Encodings holds its complaints about how a manifest was saved.
	Encodings []Complaints
	// Chatter starts the lines of its output, in lower case, that never name a cause.
	Chatter []string
	// Report cuts its closing report off a red run's output, and returns the cause that the report gives.
	Report func(output string) (before, cause string)
	// Idled reports whether output is only its word that there was nothing to run.
	Idled func(output string) bool
}

// Import is Code on this machine that a step can load. Start is the folder from which its modules are
// named, so that another such folder may be put ahead of it, or "" where none can.
type Import struct{ Code, Start string }

// Complaints are a tool's words for refusing one of Files in UTF-16, with other bytes that are not UTF-8, and with a byte-order mark.
type Complaints struct{ Files, UTF16, NotUTF8, ByteOrderMark []string }

// BadFolder is a tool's Complaint under a folder whose name has one of Characters, and the Sentence that explains it.
type BadFolder struct{ Complaint, Characters, Sentence string }

// Toolchains is a list of kinds. Where several share a folder, the earlier wins.
type Toolchains struct {
	Kinds []Kind
	// All has each list of facts for the kinds together.
	All Kind
}

// Kind returns the toolchain of a name, or the zero Kind.
func (t *Toolchains) Kind(name string) Kind {
	return lists.Find(t.Kinds, func(k Kind) bool { return k.Name == name })
}

// Join gathers the kinds' facts.
func Join(kinds ...Kind) *Toolchains {
	t := &Toolchains{Kinds: kinds}
	for field, list := range reflect.ValueOf(&t.All).Elem().Fields() {
		for i := 0; i < len(kinds) && list.Kind() == reflect.Slice; i++ {
			list.Set(reflect.AppendSlice(list, reflect.ValueOf(&kinds[i]).Elem().FieldByIndex(field.Index)))
		}
	}
	return t
}
