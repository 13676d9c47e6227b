// Package maven is the toolchain of builds that have a pom.xml, with Maven's wrapper or without.
package maven

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

const (
	kindName        = "maven"
	wrapperSettings = ".mvn/wrapper/maven-wrapper.properties"
)

// Kind describes Maven.
func Kind() project.Kind {
	return project.Kind{
		Name: kindName, Find: find, Image: image, Host: host, Freshen: freshen, Report: report, TestID: testID, SlimImage: true,
		Programs:         []string{"mvn", "mvnw"},
		Aliases:          [][2]string{{"mvnw", "mvn"}},
		WellKnown:        []string{"mvn"},
		Launchers:        []string{"mvnw"},
		TestRunners:      []string{"mvn test", "mvnw test", "mvn verify", "mvnw verify"},
		TaskRunners:      []string{"mvn", "mvnw"},
		Owns:             []string{".java", ".kt", ".groovy", ".scala", "pom.xml"},
		VariablePrefixes: []string{"MAVEN_", "MVNW_"},
		Offline:          []string{"MAVEN_ARGS=--offline"},
		Chatter:          []string{"[info]", "[warning]"},
	}
}

// testID leaves out the package, as Surefire's filter allows.
func testID(_, name string) string {
	at := strings.LastIndex(name, " > ")
	if at < 0 {
		return ""
	}
	return strings.ReplaceAll(name[:at], " > ", "$") + "#" + name[at+len(" > "):]
}

type mavenProject struct{ project.Site }

// find returns the outermost build that has dir as a module.
func find(c *project.Checkout, dir string) []project.Project {
	if !c.Has(path.Join(dir, "pom.xml")) {
		return nil
	}
	top := dir
	for _, above := range project.Upward(dir)[1:] {
		switch {
		case !c.Has(path.Join(above, "pom.xml")):
		// A broken one may have named it, and is its parent as a rule.
		case slices.Contains(reactor(c, above), top), pomIn(c, above).broken != nil:
			top = above
		case project.Within(dir, path.Join(above, "src")):
			return nil // a template, or a build that a plugin's tests run
		}
	}
	return []project.Project{mavenProject{c.Site(kindName, top)}}
}

func (p mavenProject) HasSuite() bool {
	return slices.ContainsFunc(reactor(p.Checkout, p.Dir()), func(dir string) bool {
		own := pomIn(p.Checkout, dir)
		return own.broken != nil || own.TestSources != "" || len(p.Under(path.Join(dir, "src/test"))) > 0
	})
}

// wrapper returns the path of the wrapper at or above the project, or "". One with no settings cannot start.
func (p mavenProject) wrapper(sandboxed bool) string {
	name := "mvnw"
	if project.OnWindows(sandboxed) {
		name = "mvnw.cmd"
	}
	if file := p.Nearest(p.Dir(), name); file != "" && p.Has(path.Join(path.Dir(file), wrapperSettings)) {
		return file
	}
	return ""
}

// launcher returns how a person starts Maven in the project's folder, and the arguments that do it.
func (p mavenProject) launcher(sandboxed bool) (typed string, args []string) {
	file := p.wrapper(sandboxed)
	if file == "" {
		return "mvn", []string{"mvn"}
	}
	typed = project.Between(p.Dir(), path.Dir(file)) + "/mvnw"
	if project.OnWindows(sandboxed) {
		return typed, []string{p.Absolute(file)}
	} else if info, err := fs.Stat(p.FS, file); err != nil || info.Mode()&0o100 == 0 {
		return typed, []string{"sh", typed}
	}
	return typed, []string{typed}
}

func (p mavenProject) goals(check project.Check) []string {
	if check == project.Lint && p.lintGoals() != nil {
		// SpotBugs reads classes, and a module finds its siblings only once they are compiled.
		return append([]string{"compile"}, p.lintGoals()...)
	}
	return map[project.Check][]string{project.Test: {"test"}, project.Build: {"package", "-DskipTests"}, project.Typecheck: {"test-compile"}}[check]
}

func (p mavenProject) Command(_ context.Context, check project.Check, sandboxed bool) (project.Command, error) {
	if err := p.broken(); err != nil {
		return project.Command{}, err
	}
	goals := p.goals(check)
	if goals == nil || check == project.Test && !p.HasSuite() {
		return project.Command{}, verdict.NoCommand.Because("%s sets up no %s job", p.File("pom.xml"), check)
	}
	typed, args := p.launcher(sandboxed)
	line := typed + " " + strings.Join(goals, " ")
	command := p.Scripted(check, sandboxed, p.Read(p.Dir(), line), line, slices.Concat(args, goals, []string{"--batch-mode", "--fail-at-end"})...)
	command.IsDirect = true
	// cmd.exe, which runs Maven's scripts, would read the special characters in a test's name.
	if check != project.Test || project.OnWindows(sandboxed) {
		return command, nil
	}
	// A selected test is in one module only.
	return command.SelectingBy(func(ids []string) []string { return selecting(strings.Join(ids, ",")) }), nil
}

// Lacks finds a claim about Failsafe's tests, which only the phases after "test" run.
func (p mavenProject) Lacks(own, quoted []project.Call) *verdict.Cause {
	integrates := func(call project.Call) bool {
		return call.Tool == "mvn" && slices.ContainsFunc(call.Args, func(arg string) bool { return arg == "verify" || arg == "install" || arg == "integration-test" })
	}
	hasFailsafe := func(dir string) bool {
		return strings.Contains(p.Text(path.Join(dir, "pom.xml")), "maven-failsafe-plugin")
	}
	if slices.ContainsFunc(quoted, integrates) && !slices.ContainsFunc(own, integrates) && slices.ContainsFunc(reactor(p.Checkout, p.Dir()), hasFailsafe) {
		return verdict.OtherCommand.Because("the claim covers Failsafe's integration tests, which `mvn test` does not run; set commands.test in .nuhuh.toml to `mvn verify`")
	}
	return nil
}

func selecting(tests string) []string {
	return []string{"-Dtest=" + tests, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"}
}

// freshen asks for Surefire's reports, since Maven names no test that passes, and turns off the extensions that replay results.
func freshen(d *project.Draft) {
	calls := lists.Filter(d.Scripts.Calls, func(call project.Call) bool { return call.Tool == "mvn" })
	for _, call := range calls {
		if d.Check == project.Test && fs.ValidPath(call.Dir) && !strings.ContainsAny(call.Dir, "[]{}\\\n") {
			d.Step.Reports = lists.AppendNew(d.Step.Reports, path.Join(call.Dir, "**/TEST-*.xml"))
		}
	}
	if len(calls) > 0 && !d.Sandboxed {
		d.Extend("MAVEN_OPTS", os.Getenv("MAVEN_OPTS"), "-Dmaven.build.cache.enabled=false -Ddevelocity.cache.local.enabled=false -Ddevelocity.cache.remote.enabled=false")
	}
}
