package gradle

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

var (
	//go:embed scripts/resolve-all.gradle
	resolveAll string
	//go:embed scripts/TrustStore.java
	trustStore string
)

// Environment fetches with no credentials, whatever the trust: Gradle cannot resolve anything without running the build's scripts.
func (p gradleProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	args, err := p.wrapper(true)
	if err != nil {
		return project.Environment{}, err
	}
	env := project.Environment{Image: p.Spec(nil), Env: []string{"GRADLE_USER_HOME=" + project.CachePath("gradle"), "GRADLE_OPTS=" + shortLived}}
	a := p.PublicAccess()
	a.Place("$HOME/TrustStore.java", trustStore)
	a.Place("$HOME/resolve-all.gradle", resolveAll)
	a.Export("JAVA_TOOL_OPTIONS", javaProxyOptions())
	// Java 8 cannot run a source file, and keeps the image's own authorities.
	prelude := a.Load() + `if java "$HOME/TrustStore.java" "$SSL_CERT_FILE" "$HOME/trust.jks" 2>/dev/null; then
	export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djavax.net.ssl.trustStore=$HOME/trust.jks -Djavax.net.ssl.trustStorePassword=changeit"
fi
`
	wrapper := project.ShellLine(args...)

	distribution := p.Inputs()
	distribution.Include(p.File("gradlew"), p.File("gradle/wrapper/gradle-wrapper.jar"), p.File("gradle/wrapper/gradle-wrapper.properties"))
	distribution.Added[p.File("fresh-tests.gradle")] = []byte(freshTests)
	build := p.Inputs()
	build.Include(p.buildFiles()...)
	build.Added[p.File("nuhuh.properties")] = p.daemonSettings()
	// A step of its own: a daemon still writes after --stop has returned, until the end of that step kills it.
	forgetDaemon := env.Step(p.Dir(), `rm -rf "$GRADLE_USER_HOME/daemon" "$GRADLE_USER_HOME"/caches/build-cache-*`)
	fetchGradle := a.Fetch("fetching Gradle", nil, env.Step(p.Dir(), prelude+wrapper+` --version
mkdir -p "$GRADLE_USER_HOME/init.d"; cp fresh-tests.gradle "$GRADLE_USER_HOME/init.d"
find "$GRADLE_USER_HOME/wrapper" -maxdepth 4 -name '*.zip' -delete`))
	// Compiling brings in what plugins resolve only as their tasks run. None of its output is kept.
	resolve := env.Step(p.Dir(), prelude+emptyRepository+fmt.Sprintf(`mv nuhuh.properties "$GRADLE_USER_HOME/gradle.properties"
%[1]s --console=plain --no-configuration-cache --init-script "$HOME/resolve-all.gradle" resolveEverything
%[1]s --console=plain --no-configuration-cache --no-build-cache --continue testClasses || :
%[1]s --stop`, wrapper))
	fetchDependencies := a.Fetch("fetching Gradle dependencies", nil, resolve, forgetDaemon)
	fetchDependencies.Key = resolveAll
	env.Layers = []sandbox.Layer{distribution.Layer(fetchGradle), p.OverWholeTree(build.Layer(fetchDependencies))}
	return env, nil
}

// emptyRepository answers the many builds that ask git for their version. The real history stays out of a container that has the network.
const emptyRepository = `(cd ` + sandbox.WorkDir + ` && git init -q && git config user.name nuhuh && git config user.email nuhuh@localhost &&
	git commit -q --allow-empty -m fetch && git tag -m fetch v0.0.0) >/dev/null 2>&1 || :
`

// shortLived spares a JVM the optimising compiler. In a container each starts cold, and is gone before that pays off.
const shortLived = "-XX:TieredStopAtLevel=1"

// daemonSettings adds shortLived to the project's options for the daemon, or to Gradle's defaults. The tests' JVMs are not affected.
func (p gradleProject) daemonSettings() []byte {
	own := manifest.ReadProperties(p.Text(p.File("gradle.properties")))["org.gradle.jvmargs"]
	return fmt.Appendf(nil, "org.gradle.jvmargs=%s %s\n", shortLived, cmp.Or(own, "-Xmx512m -XX:MaxMetaspaceSize=384m"))
}

// javaProxyOptions returns the user's proxies as Java takes them, from Gradle's settings or else the usual variables.
func javaProxyOptions() string {
	settings := manifest.ReadProperties(project.HostText(project.UserPath("GRADLE_USER_HOME", ".gradle"), "gradle.properties"))
	var options []string
	set := func(name, fallback string) {
		if value := cmp.Or(settings["systemProp."+name], fallback); value != "" {
			options = append(options, "-D"+name+"="+strings.ReplaceAll(value, " ", ""))
		}
	}
	for _, scheme := range []string{"http", "https"} {
		proxy := proxyAddress(project.Variable(scheme + "_proxy"))
		set(scheme+".proxyHost", proxy.Hostname())
		set(scheme+".proxyPort", proxy.Port())
	}
	set("http.nonProxyHosts", strings.TrimPrefix(strings.NewReplacer(",.", "|*.", ",", "|").Replace(","+project.Variable("no_proxy")), "|"))
	return strings.Join(options, " ")
}

// proxyAddress parses a proxy setting, whose scheme is optional. It returns an empty address for one that names no host.
func proxyAddress(setting string) *url.URL {
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	if address, err := url.Parse(setting); err == nil && address.Hostname() != "" {
		return address
	}
	return &url.URL{}
}
