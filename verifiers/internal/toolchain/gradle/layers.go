package gradle

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed scripts/resolve-all.gradle
var resolveAll string

// Environment fetches with no credentials, whatever the trust: Gradle cannot resolve anything without running the build's scripts.
func (p gradleProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	args, err := p.wrapper(true)
	if err != nil {
		return project.Environment{}, err
	}
	env := project.Environment{Image: p.Spec(nil), Env: []string{"GRADLE_USER_HOME=" + project.CachePath("gradle"), "GRADLE_OPTS=" + jvm.ShortLived}}
	a := p.PublicAccess()
	a.Place("$HOME/resolve-all.gradle", resolveAll)
	prelude := jvm.Load(a, manifest.ReadProperties(project.HostText(project.UserPath("GRADLE_USER_HOME", ".gradle"), "gradle.properties")))
	wrapper := project.ShellLine(args...)

	distribution := p.Inputs()
	distribution.Include(p.File("gradlew"), p.File("gradle/wrapper/gradle-wrapper.jar"), p.File("gradle/wrapper/gradle-wrapper.properties"))
	distribution.Added[p.File("fresh-tests.gradle")] = []byte(freshTests)
	build := p.Inputs()
	build.Include(p.buildFiles()...)
	loans := lists.Map(javasOf(p.Checkout, p.Dir()).others(), borrowJava)
	build.Added[p.File("nuhuh.properties")] = p.daemonSettings(loans)
	// A step of its own: a daemon still writes after --stop has returned, until the end of that step kills it.
	forgetDaemon := env.Step(p.Dir(), `rm -rf "$GRADLE_USER_HOME/daemon" "$GRADLE_USER_HOME"/caches/build-cache-*`)
	fetchGradle := a.Fetch("fetching Gradle", nil, env.Step(p.Dir(), prelude+wrapper+` --version
mkdir -p "$GRADLE_USER_HOME/init.d"; cp fresh-tests.gradle "$GRADLE_USER_HOME/init.d"
find "$GRADLE_USER_HOME/wrapper" -maxdepth 4 -name '*.zip' -delete`))
	// Compiling brings in what plugins resolve only as their tasks run. None of its output is kept.
	resolve := env.Step(p.Dir(), prelude+jvm.EmptyRepository+fmt.Sprintf(`mv nuhuh.properties "$GRADLE_USER_HOME/gradle.properties"
%[1]s --console=plain --no-configuration-cache --init-script "$HOME/resolve-all.gradle" resolveEverything
%[1]s --console=plain --no-configuration-cache --no-build-cache --continue testClasses || :
%[1]s --stop`, wrapper))
	fetchDependencies := a.Fetch("fetching Gradle dependencies", nil, resolve, forgetDaemon)
	fetchDependencies.Key = resolveAll
	env.Layers = slices.Concat(loans, []sandbox.Layer{distribution.Layer(fetchGradle), p.OverWholeTree(build.Layer(fetchDependencies))})
	return env, nil
}

// borrowJava takes a toolchain's JDK from its own image. Where that cannot be had, the build may download one itself.
func borrowJava(java int) sandbox.Layer {
	return sandbox.Layer{
		Purpose: fmt.Sprint("adding Java ", java), Key: temurin(java), Optional: true,
		Borrows: &sandbox.Loan{Image: temurin(java), Source: "/opt/java/openjdk", Target: project.CachePath(fmt.Sprint("java-", java))},
	}
}

// daemonSettings says where the borrowed JDKs are. It also adds jvm.ShortLived to the project's
// options for the daemon, or to Gradle's defaults. The tests' JVMs are not affected.
func (p gradleProject) daemonSettings(loans []sandbox.Layer) []byte {
	own := manifest.ReadProperties(p.Text(p.File("gradle.properties")))["org.gradle.jvmargs"]
	settings := fmt.Appendf(nil, "org.gradle.jvmargs=%s %s\n", jvm.ShortLived, cmp.Or(own, "-Xmx512m -XX:MaxMetaspaceSize=384m"))
	if homes := lists.Map(loans, func(loan sandbox.Layer) string { return loan.Borrows.Target }); len(homes) > 0 {
		settings = fmt.Appendf(settings, "org.gradle.java.installations.paths=%s\n", strings.Join(homes, ","))
	}
	return settings
}
