package maven

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/jvm"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

//go:embed fetch.sh
var fetchScript string

// Environment fetches with no credentials, whatever the trust: Maven cannot resolve everything without running the build's plugins.
func (p mavenProject) Environment(context.Context, []project.Check, project.Trust) (project.Environment, error) {
	sources, proxies, err := userSettings(p.Checkout)
	if err = cmp.Or(p.broken(), err); err != nil {
		return project.Environment{}, err
	}
	// The official image sets MAVEN_CONFIG to a folder, which older wrappers would pass on as a goal.
	home := project.CachePath("maven")
	env := project.Environment{Image: p.Spec(nil), Env: []string{"MAVEN_USER_HOME=" + home + "/.m2", "MAVEN_OPTS=-Duser.home=" + home + " " + jvm.ShortLived, "MAVEN_CONFIG="}}
	in, a := p.Inputs(), p.PublicAccess()
	var keep []string
	if wrapper := p.wrapper(true); wrapper != "" {
		in.Include(wrapper)
		// A wrapper whose jar is not committed downloads it into the tree.
		if jar := path.Join(path.Dir(wrapper), ".mvn/wrapper/maven-wrapper.jar"); !p.Has(jar) {
			keep = []string{jar}
		}
		if mirror := cmp.Or(project.WithoutLogins(os.Getenv("MVNW_REPOURL")), sources.central()); mirror != "" {
			env.Env = append(env.Env, "MVNW_REPOURL="+mirror)
		}
	}
	// A parent's pom.xml need not be among the modules.
	in.Include(p.Named(".", "pom.xml")...)
	for _, above := range project.Upward(p.Dir()) {
		in.Include(p.Under(path.Join(above, ".mvn"))...)
	}
	for i, each := range proxies.Proxies {
		proxies.Proxies[i].Host = a.Proxy(each.Host)
	}
	if len(proxies.Proxies) > 0 {
		a.Place("$HOME/proxies.xml", proxies.String())
	}
	_, args := p.launcher(true)
	args = slices.Concat(args, selecting("NuhuhProbe"), []string{"-Dit.test=NuhuhProbe", "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false"})
	script := jvm.Load(a, nil) + jvm.EmptyRepository + `mkdir -p "$MAVEN_USER_HOME"; printf %s ` + project.ShellLine(sources.String()) + ` >"$MAVEN_USER_HOME/settings.xml"` +
		"\nset -- " + project.ShellLine(args...) + "\n" + fetchScript
	fetch := a.Fetch("fetching Maven dependencies", keep, env.Step(p.Dir(), script, "GOALS="+strings.Join(p.goals(project.Lint), " ")))
	env.Layers = []sandbox.Layer{p.OverWholeTree(in.Layer(fetch))}
	return env, nil
}
