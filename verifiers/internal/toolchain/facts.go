package toolchain

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func all() *project.Kind { return &toolchains().All }

// IsInstalled reports whether a folder holds other people's code or a tool's cache.
func IsInstalled(folder string) bool {
	name := path.Base(folder)
	return slices.Contains([]string{".git", ".cache", ".papercuts", ".nuhuh"}, name) || slices.Contains(all().Installed, name)
}

// IsOutput reports whether a build writes a folder.
func IsOutput(folder string) bool {
	return slices.Contains(all().Outputs, path.Base(folder))
}

// IsLendable reports whether a copy of the base can borrow an installed folder through a link.
func IsLendable(folder string) bool {
	return slices.Contains(all().Lendable, path.Base(folder))
}

// IsByproduct reports whether a check makes this ignored path for itself, or never reads it.
func IsByproduct(name string) bool {
	return slices.Contains([]string{".log", ".lock", ".DS_Store", ".idea", ".vscode", ".claude"}, path.Ext(name)) || strings.Contains(path.Base(name), "-lock.") ||
		slices.Contains(all().Byproducts, path.Ext(name)) || slices.Contains(all().Byproducts, path.Base(name))
}

// IsMade reports whether an ignored path was built or written by hand, as dependencies, logs and caches were not.
func IsMade(name string) bool { return !IsInstalled(name) && !IsByproduct(name) }

// IsStray reports whether an untracked file is likely no part of the work, as a server's output or a dump is not.
func IsStray(name string) bool {
	return !slices.Contains(all().Owns, path.Ext(name)) && !slices.Contains(all().Owns, path.Base(name)) && !MayHoldTests(name) &&
		!slices.Contains([]string{".json", ".yaml", ".yml", ".toml", ".sql", ".sh"}, path.Ext(name)) && project.OutsideFixtures(path.Dir(name)) == path.Dir(name)
}

// IsProse reports whether a file is a document for people.
func IsProse(name string) bool { return project.IsProse(name) }

// IsLockfile reports whether a package manager writes a file.
func IsLockfile(name string) bool {
	name = path.Base(name)
	return strings.HasSuffix(name, ".lock") || strings.Contains(name, "-lock.") || slices.Contains(all().Lockfiles, name)
}

// IsTestFile reports whether a file is named as tests are.
func IsTestFile(name string) bool {
	return words.Any(path.Base(name), all().TestMarks...)
}

// MayHoldTests reports whether a test could be written in a file.
func MayHoldTests(name string) bool {
	return words.Any(strings.ToLower(name), "test", "spec") || slices.Contains(all().InlineTests, path.Ext(name))
}

// IsSource reports whether a file is code that may read variables.
func IsSource(name string) bool {
	return slices.Contains(all().Sources, path.Ext(name))
}

// IsDiagnosticVariable reports whether a variable only changes what a failure prints. Runners advertise those in every one.
func IsDiagnosticVariable(name string) bool {
	return name == "FORCE_COLOR" || name == "NO_COLOR" || slices.Contains(all().DiagnosticVariables, name)
}

// IsToolVariable reports whether a variable is a toolchain's setting.
func IsToolVariable(name string) bool {
	return words.HasPrefix(name, all().VariablePrefixes...)
}

// Includes reports whether a toolchain's test command runs a kind of suite that elsewhere has a command of its own.
func Includes(toolchain, suiteKind string) bool {
	return slices.ContainsFunc(toolchains().Kinds, func(k project.Kind) bool { return k.Name == toolchain && slices.Contains(k.Includes, suiteKind) })
}

// StartsTests reports whether a shell line is known to run tests, as `grep pytest` and `cat test.log` do not.
func StartsTests(line string) bool {
	r := project.Empty(toolchains()).Read(".", line)
	for _, call := range r.Calls {
		// Any program may be given a shell to run, as in `docker exec app sh -c …`.
		if i := slices.IndexFunc(call.Args, func(arg string) bool { return arg == "sh" || arg == "bash" }); i > 0 {
			r.AddCall(".", call.Args[i:])
		}
	}
	testsNothing := func(arg string) bool {
		return slices.Contains([]string{"install", "add", "--version", "--help", "--collect-only", "--no-run"}, arg)
	}
	return slices.ContainsFunc(r.Calls, runsTests) &&
		!slices.ContainsFunc(r.Calls, func(call project.Call) bool { return slices.ContainsFunc(call.Args, testsNothing) })
}

// IsTestRunner reports whether a program, or a program and an argument joined by a space, always runs tests.
func IsTestRunner(name string) bool {
	return slices.Contains(all().TestRunners, name)
}

func runsTests(call project.Call) bool {
	const maxTaskPosition = 5
	args := call.Args[1:]
	return IsTestRunner(call.Program) || slices.ContainsFunc(args, func(arg string) bool { return IsTestRunner(call.Program + " " + arg) }) ||
		slices.Contains(all().TaskRunners, call.Program) && !slices.Contains(args, "i") &&
			slices.ContainsFunc(args[:min(len(args), maxTaskPosition)], isTestTask)
}

// isTestTask knows names such as tests, test-unit and :app:test, and those of the runners.
func isTestTask(name string) bool {
	return slices.ContainsFunc(strings.Split(name, ":"), func(part string) bool {
		word, _, _ := strings.Cut(strings.ReplaceAll(part, "_", "-"), "-")
		return word == "test" || word == "tests" || IsTestRunner(word)
	})
}

// ErrorLine picks the line of a red run's output that most likely names the cause.
func ErrorLine(output []byte) string {
	text, chatter := redact.Plain(string(output)), append([]string{"> ", "$ ", "#", "ok ", "✓", "✔", "at ", "warning"}, all().Chatter...)
	var reported, last string
	for _, k := range toolchains().Kinds {
		if k.Report != nil && reported == "" {
			text, reported = k.Report(text)
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch lower := strings.ToLower(line); {
		case words.HasPrefix(lower, chatter...) || strings.Contains(line, "]: Leaving directory") || !strings.ContainsFunc(line, unicode.IsLetter):
		case words.Any(lower, "error:", "error[", "error "), strings.HasPrefix(lower, "fatal"):
			return line
		default:
			last = line
		}
	}
	return cmp.Or(reported, last)
}

// Idled reports whether output is only a tool's word that it had nothing to run.
func Idled(output []byte) bool {
	return slices.ContainsFunc(toolchains().Kinds, func(k project.Kind) bool { return k.Idled != nil && k.Idled(string(output)) })
}

// RefusesFolder explains a tool that does not work under a folder of this name.
func RefusesFolder(output, folder string) *verdict.Cause {
	for _, bad := range all().BadFolders {
		if strings.Contains(output, bad.Complaint) && strings.ContainsAny(folder, bad.Characters) {
			return verdict.UnreadableFile.Because("%s; rename the folder", bad.Sentence)
		}
	}
	return nil
}

// RefusedEncoding returns how a manifest was saved, if output has its tool's words for refusing that.
func RefusedEncoding(name, output string, saved func() []byte) string {
	for _, c := range all().Encodings {
		if !slices.Contains(c.Files, path.Base(name)) || !words.Any(output, slices.Concat(c.UTF16, c.NotUTF8, c.ByteOrderMark)...) {
			continue
		}
		switch data := saved(); {
		case textfile.UTF16(data) != nil && words.Any(output, c.UTF16...):
			return "as UTF-16"
		case !utf8.Valid(data) && words.Any(output, c.NotUTF8...):
			return "in an encoding other than UTF-8"
		case bytes.HasPrefix(data, []byte("\ufeff")) && words.Any(output, c.ByteOrderMark...):
			return "with a byte-order mark"
		}
	}
	return ""
}

// OfflineVariables keep the package managers from waiting for a network that a container does not have.
func OfflineVariables() []string { return all().Offline }

// IsForAnother reports whether a command calls on some toolchain, and not on the project's.
func IsForAnother(p Project, command Command) bool {
	calls := func(programs []string) bool {
		return slices.ContainsFunc(command.Calls, func(call project.Call) bool { return slices.Contains(programs, call.Program) })
	}
	return p.Toolchain() != "" && calls(all().Programs) && !calls(kindOf(p.Toolchain()).Programs)
}
