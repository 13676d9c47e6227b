// Package gradle is the toolchain of builds that have a Gradle wrapper.
package gradle

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const kindName = "gradle"

// freshTests is the init script that makes Gradle run every test again and name each in its output.
//
//go:embed scripts/fresh-tests.gradle
var freshTests string

// Kind describes Gradle.
func Kind() project.Kind {
	refuses := func(files []string, words ...string) project.Complaints {
		return project.Complaints{Files: files, UTF16: words, ByteOrderMark: words}
	}
	return project.Kind{
		Name: kindName, Find: find, Needs: needs, Image: image, Host: host, Freshen: freshen, Report: report, SlimImage: true,
		Programs:         []string{"gradlew", "java", "javac"},
		Aliases:          [][2]string{{"gradlew", "gradle"}},
		WellKnown:        []string{"java"},
		Launchers:        []string{"gradlew"},
		TestRunners:      []string{"gradle test", "gradlew test"},
		TaskRunners:      []string{"gradle", "gradlew"},
		Owns:             []string{".java", ".kt", ".kts", ".groovy", ".scala", ".gradle", "gradle.properties", "libs.versions.toml"},
		TestID:           testID,
		Sources:          []string{".java", ".kt", ".properties"},
		TestMarks:        []string{"Test."},
		Installed:        []string{".gradle"},
		VariablePrefixes: []string{"JAVA_", "GRADLE_"},
		Encodings: []project.Complaints{
			refuses([]string{"gradle-wrapper.properties"}, "No value with key 'distributionUrl'"),
			refuses([]string{"build.gradle", "settings.gradle"}, "Unexpected character"),
			refuses([]string{"gradle.properties"}, "unknown property", "does not exist on"),
		},
	}
}

// testID leaves out the package, as Gradle's filter allows.
func testID(_, name string) string {
	at := strings.LastIndex(name, " > ")
	if at < 0 {
		return ""
	}
	return "*" + strings.ReplaceAll(name[:at], " > ", "$") + "." + name[at+len(" > "):]
}

type gradleProject struct{ project.Site }

func find(c *project.Checkout, dir string) []project.Project {
	if c.First(dir, "gradlew", "gradlew.bat") == "" {
		return nil
	}
	return []project.Project{gradleProject{c.Site(kindName, dir)}}
}

func (gradleProject) HasSuite() bool { return true }

// wrapper returns the arguments that start the project's wrapper.
func (p gradleProject) wrapper(sandboxed bool) ([]string, error) {
	name := "gradlew"
	if project.OnWindows(sandboxed) {
		name = "gradlew.bat"
	}
	info, err := fs.Stat(p.FS, p.File(name))
	switch {
	case err != nil:
		return nil, verdict.MissingTool.Because("%s is missing; run `gradle wrapper` to write it", p.File(name))
	case project.OnWindows(sandboxed):
		return []string{p.Absolute(p.File(name))}, nil
	case info.Mode()&0o100 == 0:
		return []string{"bash", "./gradlew"}, nil
	}
	return []string{"./gradlew"}, nil
}

func (p gradleProject) Command(_ context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	args, err := p.wrapper(sandboxed)
	if err != nil {
		return project.Command{}, err
	}
	task := map[project.Check]string{project.Test: "test", project.Build: "build", project.Lint: "check", project.Typecheck: "classes"}[check]
	command := p.Direct("./gradlew "+task, append(args, task, "--console=plain", "--continue")...)
	// A daemon that the user has is used, as their own command would; none is left behind.
	if sandboxed {
		command.Step.Args = append(command.Step.Args, "--offline")
	} else if !p.daemonIsRunning() {
		command.Step.Args = append(command.Step.Args, "--no-daemon")
	}
	// A container has the init script among its own.
	if check == project.Test && !sandboxed {
		script, err := writeFreshTests()
		if err != nil {
			return project.Command{}, verdict.Machine.Because("writing Gradle's init script: %v; set NUHUH_CACHE_DIR to a folder that you can write", err)
		}
		command.Step.Args = append(command.Step.Args, "--init-script", script)
	}
	// cmd.exe, which runs gradlew.bat, would read the special characters in a test's name.
	if check != project.Test || project.OnWindows(sandboxed) {
		return command, nil
	}
	return command.SelectingBy(func(ids []string) []string {
		return append(lists.Map(ids, func(id string) string { return "--tests=" + id }), "-Pnuhuh.selected")
	}), nil
}

// freshen has nothing to do in a container, which starts with no results.
func freshen(d *project.Draft) {
	d.AddArgs(func(call project.Call) (first, last []string) {
		if call.Tool != "gradle" || d.Sandboxed || d.Check != project.Test {
			return nil, nil
		}
		// cmd.exe would not read the path's quotes.
		if script, err := writeFreshTests(); err == nil && !project.OnWindows(false) {
			return []string{"--init-script", script}, nil
		}
		return []string{"--rerun-tasks"}, nil
	})
}

// writeFreshTests always gives the same path: a new one would void Gradle's configuration cache.
func writeFreshTests() (string, error) {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return "", err
	}
	script := filepath.Join(root, "fresh-tests.gradle")
	if project.HostText(script) == freshTests {
		return script, nil
	}
	return script, statefile.Write(script, []byte(freshTests), 0o600)
}

func gradleVersion(c *project.Checkout, dir string) project.Version {
	url := manifest.ReadProperties(c.Text(path.Join(dir, "gradle/wrapper/gradle-wrapper.properties")))["distributionUrl"]
	return project.ParseVersion(path.Base(url))
}

// daemonIsRunning goes by the logs, which daemons name after their process ids.
func (p gradleProject) daemonIsRunning() bool {
	logs := project.Glob(project.UserPath("GRADLE_USER_HOME", ".gradle"), "daemon", gradleVersion(p.Checkout, p.Dir()).String(), "daemon-*.out.log")
	return slices.ContainsFunc(logs, func(log string) bool {
		id := project.ParseVersion(filepath.Base(log)).Major()
		process, err := os.FindProcess(id)
		if id == 0 || err != nil {
			return false
		}
		defer process.Release() //nolint:errcheck // Nothing was started.
		// Windows has no signal 0, and there only a live process is found.
		err = process.Signal(syscall.Signal(0))
		return err == nil || project.HostOS == "windows" && !errors.Is(err, os.ErrProcessDone)
	})
}

func (p gradleProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	if r.Shows(`There were failing tests`) {
		return r.MissingProgram(nil)
	}
	return cmp.Or(
		r.Explain(`JAVA_HOME is (?:not set|set to an invalid directory)`, r.Missing("java")),
		r.Explain(`org\.gradle\.wrapper\.GradleWrapperMain\s+Caused by: java\.lang\.ClassNotFound|Unable to access jarfile \S*gradle-wrapper\.jar`,
			verdict.MissingTool.Because("gradle/wrapper/gradle-wrapper.jar is missing or ignored by git; run `gradle wrapper` and commit it")),
		r.Explain(`(?s)^Downloading (\S+).*at org\.gradle\.wrapper\.`, verdict.Registry.Because("the wrapper could not download Gradle from ${1}; check the network and your proxy settings, or its distributionUrl")),
		r.Explain(`Cannot find a Java installation on your machine.*languageVersion=(\d+)|No matching toolchains found for requested specification: \{languageVersion=(\d+)|(?:invalid (?:source|target) release:|release version) (\d+)|Gradle requires JVM (\d+)`,
			r.TooOld("Java ${1}${2}${3}${4}", "another")),
		r.Explain(`Unsupported class file major version|UnsupportedClassVersionError|does not provide the required capabilities: \[JAVA_COMPILER\]`, r.TooOld("another JDK", "one that its Gradle cannot use")),
		r.Explain(`SDK location not found`, r.Missing("the Android SDK")),
		r.Explain(`No cached version of (\S+) available for offline mode`, verdict.MissingDependency.Because("${1} is only resolved while tasks run, so it was not fetched ahead; use --no-sandbox")),
		r.Explain(`(?:is not part of|which is part of) the dependency lock state`, project.StaleLockfile("gradle.lockfile", "the build scripts", "./gradlew dependencies --write-locks")),
		r.Explain(`Task '(\w+)' (?:not found in root project|is ambiguous)`, verdict.WrongCommand.Because("the build has no `${1}` task; set the command in .nuhuh.toml")),
		r.Explain(`Timeout waiting to lock|Gradle build daemon disappeared unexpectedly`, verdict.Machine.Because("Gradle's daemon was busy or died; run again")),
		r.RegistryTrouble(`Could not (?:GET|HEAD|get resource) '`),
		r.MissingProgram(nil),
	)
}

// buildFiles returns the files that decide what the build depends on.
func (p gradleProject) buildFiles() []string {
	return lists.Filter(p.Under(p.Dir()), func(file string) bool {
		name := "/" + project.Relative(p.Dir(), file)
		return words.HasSuffix(name, ".gradle", ".gradle.kts", "/gradle.properties", ".lockfile", ".versions.toml") ||
			words.HasPrefix(name, "/gradle/", "/buildSrc/", "/build-logic/")
	})
}

// report returns the deepest cause in Gradle's report, which puts each under its effect, after "> ".
func report(output string) (before, cause string) {
	before, report, _ := strings.Cut(output, "* What went wrong:\n")
	report, _, _ = strings.Cut(report, "\n* ")
	cause, _, _ = strings.Cut(report, "\n")
	depth := -1
	for line := range strings.Lines(report) {
		indent, text, found := strings.Cut(line, "> ")
		if !found || strings.TrimSpace(indent) != "" {
			continue
		}
		if len(indent) <= depth {
			break // the next failure
		}
		cause, depth = text, len(indent)
	}
	return before, strings.TrimSpace(cause)
}
