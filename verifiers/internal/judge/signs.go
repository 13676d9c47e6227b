package judge

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)" + expression) })
}

// These are the tools' own sentences and not single words, which a test about kills or limits would print too.
var (
	killSign = pattern(`(?:^\s*|[:=] )signal: (?:'SIGKILL'|killed)(?:,|\s*$)|^AssertionError: -9 != 0\b|signal: 9(?:, | \()SIGKILL|unix_wait_status\(9\)|returncode=-9\b|terminated by another process: signal=SIGKILL|died with <Signals\.SIGKILL` +
		`|^\S*make(?:\[\d+\])?: \*\*\* .* (?:Error 137|Killed)|(?:exit|exited with) (?:code|value|status) 137\b|^npm (?:error|ERR!) signal SIGKILL|Killed signal terminated program` +
		`|^(?:\S+: (?:line )?\d+: +(?:\d+ )?)?Killed(?:\s*$|  )|worker '\w+' crashed while running|Worker exited unexpectedly|process pool was terminated abruptly`)
	heapSign  = pattern(`FATAL ERROR: .*JavaScript heap out of memory|\[ERR_WORKER_OUT_OF_MEMORY\]|java\.lang\.OutOfMemoryError: (?:Java heap space|GC overhead)`)
	spaceSign = pattern(`ENOSPC: no space left on device, |\[Errno 28\] No space left|No space left on device \(os error 28\)|code: 28, kind: StorageFull|[\w']: [Nn]o space left on device(?:,| \(|\s*$)`)
	// A program that has mapped a file gets SIGBUS when there is no room to back it.
	busSign = pattern(`^\s*signal: (?:'SIGBUS'|bus error)|\(signal: 7, SIGBUS|\[signal SIGBUS|Fatal Python error: Bus error|^Bus error|killed by signal: Bus error`)
	// A folder that lies in a layer cannot be renamed.
	layerSign = pattern(`EXDEV: cross-device link|[Ii]nvalid cross-device link`)
	// These are Testcontainers' words in each language, and those of Docker's own library for Python.
	engineSign = pattern(`Could not find a (?:working container runtime strategy|valid Docker environment)|rootless Docker not found|Error while fetching server API version|SocketNotFoundError\("[^"]*docker\.sock`)
	// expectation is what a test hoped for, or compares with: words of the project's, and no report of the system's.
	expectation = pattern(`\b(?:want|[Ee]xpected)\b.*?(?:\b(?:got|but|received)\b|$)|\bassert +(?:'[^'\n]*'|"[^"\n]*")(?: == .*)?| (?:==|!=) ['"].*`)

	refusalSign = pattern(`bad option: |is not allowed in NODE_OPTIONS|flag provided but not defined|Unsupported class file major version|invalid (?:source|target) release` +
		`|(?i:(?:un(?:known|recogni[sz]ed|expected)|invalid|illegal|no such) (?:command[- ]line |compiler |VM |unstable )?(?:option|flag|argument)s?(?::? +['"` + "`" + `]?-|: | ['"]))`)
	// A compiler's "invalid argument" is about the code.
	sourcePlace   = pattern(`\.\w+:\d+:\d+: `)
	generatorSign = pattern(`@prisma/client did not initialize yet|Module '"@prisma/client"' has no exported member|The Client hasn't been generated yet`)
	sourcePath    = pattern(`[\w.@~+/\\-]+\.(?:[cm]?[jt]sx?|py)\b`)
)

// reportOf returns where to look for what became of a test's process. A file that died has only the runner's words around it.
func reportOf(o run.Outcome, test testoutput.Test) string {
	if test.ID == "" && !strings.Contains(strings.ToLower(test.Detail), "error") {
		return test.Detail + "\n" + string(o.Tail)
	}
	return o.OutputOf(test)
}

// metLimit returns the kill or the cap that ended a red test, or nil.
func (e Evidence) metLimit(o run.Outcome, test testoutput.Test) *verdict.Cause {
	switch report := expectation().ReplaceAllString(reportOf(o, test), ""); {
	case killSign().MatchString(report):
		return verdict.Killed.Because("a process was killed from outside, perhaps for want of memory; free some and run nuhuh again")
	case e.Sandboxed && heapSign().MatchString(report) && !words.Any(o.Line+o.Output, "max-old-space-size", "max_old_space_size", "-Xmx"):
		return verdict.OutOfMemory.Because("the heap reached a limit that follows the sandbox's memory; %s, or use --no-sandbox", moreMemory(o))
	case e.Sandboxed && (spaceSign().MatchString(report) || busSign().MatchString(report)):
		return verdict.DiskFull.Because("it seems to have filled /dev/shm, which holds 1 GiB in the sandbox; use --no-sandbox")
	case e.Sandboxed && layerSign().MatchString(report):
		return verdict.Machine.Because("it renames or links what the sandbox keeps in a layer, which only a copy can move; use --no-sandbox")
	case e.Sandboxed && engineSign().MatchString(report):
		return verdict.MissingTool.Because("it starts containers of its own, which the sandbox does not allow; use --no-sandbox")
	case engineSign().MatchString(report):
		return verdict.MissingTool.Because("it starts containers, and found no engine; start Docker and run nuhuh again")
	case spaceSign().MatchString(report):
		return verdict.DiskFull.Because("it filled a disk or /dev/shm; free space and run nuhuh again")
	}
	return nil
}

// toolError returns the words with which a tool or a dependency stopped a red test before the project's own code ran, or "".
func toolError(o run.Outcome, test testoutput.Test) string {
	if found := generatorSign().FindString(o.OutputOf(test)); found != "" || test.ID != "" {
		return found
	}
	if o.Summary.Passed == 0 {
		for line := range strings.Lines(reportOf(o, test)) {
			if refusalSign().MatchString(line) && !sourcePlace().MatchString(line) {
				return strings.TrimSpace(strings.TrimPrefix(line, "# "))
			}
		}
	}
	message, _, _ := strings.Cut(test.Detail, "\n")
	if test.Name == "" {
		message = toolchain.ErrorLine(o.Tail)
	} else if !o.Summary.Broken {
		return ""
	}
	isInstalled := func(folder string) bool {
		return toolchain.IsInstalled(folder) || strings.HasSuffix(folder, "-packages")
	}
	if slices.ContainsFunc(strings.FieldsFunc(raisedIn(o.Output, message), func(c rune) bool { return c == '/' || c == '\\' }), isInstalled) {
		return message
	}
	return ""
}

// raisedIn returns the source file that a stack trace gives as the origin of message, or "".
// Python prints the innermost frame just before the message, and JavaScript in it or just after.
func raisedIn(output, message string) string {
	const reach = 1500
	before, after, found := strings.Cut(output, message)
	if !found || message == "" {
		return ""
	}
	earlier := sourcePath().FindAllString(before[max(0, len(before)-reach):], -1)
	if n := len(earlier); n > 0 && strings.HasSuffix(earlier[n-1], ".py") {
		return earlier[n-1]
	}
	return sourcePath().FindString(message + after[:min(len(after), reach)])
}

// mentionsService goes by words alone, and so takes an assertion about them too.
func mentionsService(output string) bool { return len(testoutput.ServiceComplaints(output)) > 0 }

// waited reports whether a test gave up waiting, as one does on a client that keeps trying to connect.
func waited(output string) bool {
	return words.Any(strings.ToLower(output), "timeout", "timed out", "deadline exceeded")
}
