package maven

import (
	"cmp"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func (p mavenProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	if r.Shows(`^\[ERROR\] Failed to execute goal .*There (?:are|were) test failures`) {
		return r.MissingProgram(nil)
	}
	const goal = `^\[(?:ERROR|FATAL)\] .*?`
	return cmp.Or(
		r.Explain(`JAVA_HOME (?:environment variable )?is not defined correctly|No compiler is provided in this environment`, r.Missing("javac")),
		r.Explain(`Could not find or load main class org\.apache\.maven\.wrapper|(?:wget|curl): Failed to fetch \S+|Failed to validate Maven (?:wrapper|distribution) SHA-256|^\s+at org\.apache\.maven\.wrapper\.`,
			verdict.Registry.Because("the wrapper could not download Maven; check the network and your proxy settings, or the addresses in %s", wrapperSettings)),
		r.Explain(`(?:invalid (?:source|target) release:|release version) (\d+)`, r.TooOld("Java ${1}", "another")),
		r.Explain(`Detected (JDK|Maven) [Vv]ersion:? (\S+) .*not in the allowed range (\S*[^.\s])`, r.TooOld("${1} ${3}", "${2}")),
		r.Explain(goal+`requires Maven version (\S+)`, r.TooOld("Maven ${1}", "an older one")),
		r.Explain(`enforcer\.\S*Require(Java|Maven)Version failed`, r.TooOld("another version of ${1}", "one that its enforcer rules out")),
		r.Explain(`(?:Source|Target) option \S+ is no longer supported|Unsupported class file major version|UnsupportedClassVersionError|class file has wrong version|Cannot find matching toolchain|`+goal+`com\.sun\.tools\.javac\.`,
			r.TooOld("another JDK", "one that its build cannot use")),
		r.Explain(`Cannot access \S+ \(\S+\) in offline mode and the artifact (\S+)`, verdict.MissingDependency.Because("${1} is only resolved while the build runs, so it was not fetched ahead; pass --network, or use --no-sandbox")),
		r.RegistryTrouble(goal+`(?:Could not transfer|transfer failed|failed to transfer)`),
		r.Explain(goal+`(?:Could not (?:find|transfer) artifact (\S+)|(\S+) was not found in http)`, verdict.Registry.Because("${1}${2} could not be had from the repositories; check its version and your mirror. One that you installed yourself, or that wants a login, needs --no-sandbox")),
		r.Explain(goal+`Non-(?:parseable|readable) (?:POM|settings) (\S+): (.{0,100})`, verdict.BrokenManifest.Because("Maven cannot read ${1} (${2}); fix it and run again")),
		r.MissingProgram(nil),
	)
}

// report returns Maven's first error that is no heading, and nothing before it: a test's log holds many a line that says "error".
func report(output string) (before, cause string) {
	_, closing, found := strings.Cut(output, "[INFO] BUILD FAILURE\n")
	if !found {
		return output, ""
	}
	for line := range strings.Lines(closing) {
		if text, isError := strings.CutPrefix(strings.TrimSpace(line), "[ERROR] "); isError {
			if _, reason, named := strings.Cut(text, " on project "); named {
				_, text, _ = strings.Cut(reason, ": ")
			}
			if cause = strings.TrimSuffix(text, " -> [Help 1]"); !words.HasSuffix(cause, "Compilation failure", ":") {
				break
			}
		}
	}
	return "", cause
}
