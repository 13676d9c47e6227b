package toolchain

import (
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

	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const gradleName = "gradle"

// freshTests is the init script that makes Gradle run every test again and name each in its output.
//
//go:embed scripts/fresh-tests.gradle
var freshTests string

func gradleKind() kind {
	return kind{
		name:     gradleName,
		owns:     []string{".java", ".kt", ".kts", ".groovy", ".scala", ".gradle", "gradle.properties", "libs.versions.toml"},
		programs: []string{"gradlew", "java", "javac"},
		find:     findGradle,
		image:    javaImage,
		host:     hostJava,
	}
}

type gradleProject struct{ site }

func findGradle(c *checkout, dir string) []project {
	if c.first(dir, "gradlew", "gradlew.bat") == "" {
		return nil
	}
	return []project{gradleProject{site{c, dir}}}
}

func (gradleProject) Toolchain() string { return gradleName }

func (gradleProject) hasSuite() bool { return true }

// wrapper returns the arguments that start the project's wrapper.
func (p gradleProject) wrapper(sandboxed bool) ([]string, error) {
	name := "gradlew"
	if onWindows(sandboxed) {
		name = "gradlew.bat"
	}
	info, err := fs.Stat(p.c.FS, p.file(name))
	switch {
	case err != nil:
		return nil, verdict.MissingTool.Because("%s is missing; run `gradle wrapper` to write it", p.file(name))
	case onWindows(sandboxed):
		return []string{p.c.absolute(p.file(name))}, nil
	case info.Mode()&0o100 == 0:
		return []string{"bash", "./gradlew"}, nil
	}
	return []string{"./gradlew"}, nil
}

func (p gradleProject) Command(_ context.Context, check Check, sandboxed bool) (Command, error) {
	args, err := p.wrapper(sandboxed)
	if err != nil {
		return Command{}, err
	}
	task := map[Check]string{Test: "test", Build: "build", Lint: "check", Typecheck: "classes"}[check]
	command := p.command("./gradlew "+task, append(args, task, "--console=plain", "--continue")...)
	if sandboxed {
		// The init script is among the container's own.
		command.Step.Args = append(command.Step.Args, "--offline")
		return command, nil
	}
	// A daemon that the user has is used, as their own command would; none is left behind.
	if !p.daemonIsRunning() {
		command.Step.Args = append(command.Step.Args, "--no-daemon")
	}
	if check != Test {
		return command, nil
	}
	script, err := writeFreshTests()
	if err != nil {
		return Command{}, verdict.Machine.Because("writing Gradle's init script: %v; set NUHUH_CACHE_DIR to a folder that you can write", err)
	}
	command.Step.Args = append(command.Step.Args, "--init-script", script)
	return command, nil
}

// writeFreshTests always gives the same path: a new one would void Gradle's configuration cache.
func writeFreshTests() (string, error) {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return "", err
	}
	script := filepath.Join(root, "fresh-tests.gradle")
	if hostText(script) == freshTests {
		return script, nil
	}
	return script, statefile.Write(script, []byte(freshTests), 0o600)
}

func (c *checkout) gradleVersion(dir string) version {
	url := parseProperties(c.text(path.Join(dir, "gradle/wrapper/gradle-wrapper.properties")))["distributionUrl"]
	return parseVersion(path.Base(url))
}

// daemonIsRunning goes by the logs, which daemons name after their process ids.
func (p gradleProject) daemonIsRunning() bool {
	logs, _ := filepath.Glob(inFolder(userPath("GRADLE_USER_HOME", ".gradle"), "daemon", p.c.gradleVersion(p.dir).String(), "daemon-*.out.log"))
	return slices.ContainsFunc(logs, func(log string) bool {
		id := parseVersion(filepath.Base(log))
		if id == nil {
			return false
		}
		process, err := os.FindProcess(id[0])
		if err != nil {
			return false
		}
		defer process.Release() //nolint:errcheck // Nothing was started.
		// Windows has no signal 0, and there only a live process is found.
		err = process.Signal(syscall.Signal(0))
		return err == nil || hostOS == "windows" && !errors.Is(err, os.ErrProcessDone)
	})
}

func (p gradleProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	if r.shows(`There were failing tests`) {
		return r.missingProgram(nil)
	}
	cause := r.explain(
		sign{`JAVA_HOME is (?:not set|set to an invalid directory)`, r.wantOf("java")},
		sign{`org\.gradle\.wrapper\.GradleWrapperMain\s+Caused by: java\.lang\.ClassNotFound|Unable to access jarfile \S*gradle-wrapper\.jar`,
			verdict.MissingTool.Because("gradle/wrapper/gradle-wrapper.jar is missing or ignored by git; run `gradle wrapper` and commit it")},
		sign{`(?s)^Downloading (\S+).*at org\.gradle\.wrapper\.`, verdict.Registry.Because("the wrapper could not download Gradle from ${1}; check the network and your proxy settings, or its distributionUrl")},
		sign{`Cannot find a Java installation on your machine.*languageVersion=(\d+)|No matching toolchains found for requested specification: \{languageVersion=(\d+)|(?:invalid (?:source|target) release:|release version) (\d+)|Gradle requires JVM (\d+)`,
			r.tooOld("Java ${1}${2}${3}${4}", "another")},
		sign{`Unsupported class file major version|UnsupportedClassVersionError|does not provide the required capabilities: \[JAVA_COMPILER\]`, r.tooOld("another JDK", "one that its Gradle cannot use")},
		sign{`SDK location not found`, r.wantOf("the Android SDK")},
		sign{`No cached version of (\S+) available for offline mode`, verdict.MissingDependency.Because("${1} is only resolved while tasks run, so it was not fetched ahead; set sandbox.network in .nuhuh.toml")},
		sign{`(?:is not part of|which is part of) the dependency lock state`, outOfStep("gradle.lockfile", "the build scripts", "./gradlew dependencies --write-locks")},
		sign{`Task '(\w+)' (?:not found in root project|is ambiguous)`, verdict.WrongCommand.Because("the build has no `${1}` task; set the command in .nuhuh.toml")},
		sign{`Timeout waiting to lock|Gradle build daemon disappeared unexpectedly`, verdict.Machine.Because("Gradle's daemon was busy or died; run again")},
	)
	if cause == nil && r.shows(`Could not (?:GET|HEAD|get resource) '`) {
		cause = r.registryTrouble()
	}
	return firstOf(func() *verdict.Cause { return cause }, func() *verdict.Cause { return r.missingProgram(nil) })
}

// buildFiles returns the files that decide what the build depends on.
func (p gradleProject) buildFiles() []string {
	return filter(p.c.under(p.dir), func(file string) bool {
		name := "/" + relative(p.dir, file)
		return slices.ContainsFunc([]string{".gradle", ".gradle.kts", "/gradle.properties", ".lockfile", ".versions.toml"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
			slices.ContainsFunc([]string{"/gradle/", "/buildSrc/", "/build-logic/"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}
