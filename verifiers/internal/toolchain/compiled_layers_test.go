package toolchain

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

// backdate makes a file look older than anything that was compiled from it.
func backdate(t *testing.T, p *projecttest.Project, name string) {
	t.Helper()
	then := time.Now().AddDate(-1, 0, 0)
	if err := os.Chtimes(p.Path(name), then, then); err != nil {
		t.Fatal(err)
	}
}

func TestGoModulesAreFetchedAndCompiled(t *testing.T) {
	t.Parallel()
	docker(t)
	p := projecttest.Stage(t, "go-deps")
	inDocker(t, p, Test).wantGreen(t, "--- PASS: TestSeveralItems")

	p.Break()
	backdate(t, p, p.Source())
	inDocker(t, p, Test).wantFault(t, "--- FAIL: TestSeveralItems")

	t.Log("in a workspace, with no go.sum")
	p = projecttest.New(t, files{
		"go.work":         "go 1.22\n\nuse (\n\t./app\n\t./ids\n)\n",
		"ids/go.mod":      "module example.com/ids\n\ngo 1.22\n\nrequire github.com/google/uuid v1.6.0\n",
		"ids/ids.go":      "package ids\n\nimport \"github.com/google/uuid\"\n\nvar Zero = uuid.Nil.String()\n",
		"app/go.mod":      "module example.com/app\n\ngo 1.22\n",
		"app/app_test.go": "package app\n\nimport (\n\t\"testing\"\n\n\t\"example.com/ids\"\n)\n\nfunc TestZero(t *testing.T) {\n\tif len(ids.Zero) != 36 {\n\t\tt.Fail()\n\t}\n}\n",
	})
	inDocker(t, p, Test).wantGreen(t, "--- PASS: TestZero")
}

func TestGoLayersStartNoTest(t *testing.T) {
	t.Parallel()
	docker(t)
	p := projecttest.Stage(t, "go")
	p.Write("mark_test.go", `package basket

import "os"

func init() {
	if _, err := os.Stat("/sandbox/cache/mark"); err == nil {
		panic("an earlier run left its mark")
	}
	if err := os.WriteFile("/sandbox/cache/mark", nil, 0o644); err != nil {
		panic(err)
	}
}
`)
	inDocker(t, p, Test).wantGreen(t)
	inDocker(t, p, Test).wantGreen(t)
}

func TestCratesAreFetchedAndCompiled(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "cargo")
	p := projecttest.Stage(t, "cargo-deps")
	first := inDocker(t, p, Test)
	first.wantGreen(t, "test several_items ... ok", "Compiling basket")
	if strings.Contains(first.output, "Compiling semver") {
		t.Errorf("a dependency was compiled in the job:\n%s", first.output)
	}

	p.Break()
	backdate(t, p, p.Source())
	inDocker(t, p, Test).wantFault(t, "test several_items ... FAILED", "test reads_the_major_version ... ok")

	p.Replace("Cargo.toml", `itoa = "1"`, "itoa = \"1\"\nryu = \"1\"")
	inDocker(t, p, Test).wantObstacle(t, "Cargo.lock no longer matches Cargo.toml")
}

func TestACargoWorkspaceNeedsNoLockfileAndItsWrapperStaysOutOfTheFetch(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "cargo")
	p := projecttest.New(t, files{
		"Cargo.toml":               "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"2\"\n\n[workspace.dependencies]\nitoa = \"1\"\n",
		"rust-toolchain.toml":      "[toolchain]\nchannel = \"stable\"\n",
		".cargo/config.toml":       "[build]\nrustc-wrapper = \"./wrap.sh\"\n",
		"wrap.sh":                  "#!/bin/sh\n[ -e /tmp/private/trusted-profile ] && exit 1\nexec \"$@\"\n",
		"crates/digits/Cargo.toml": "[package]\nname = \"digits\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\nitoa.workspace = true\n",
		"crates/digits/src/lib.rs": "pub fn of(n: u8) -> usize { itoa::Buffer::new().format(n).len() }\n",
		"crates/cli/Cargo.toml":    "[package]\nname = \"cli\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\ndigits = { path = \"../digits\" }\n",
		"crates/cli/src/main.rs":   "fn main() {}\n#[test]\nfn counts() { assert_eq!(digits::of(42), 2); }\n",
	})
	inDocker(t, p, Test).wantGreen(t, "test counts ... ok")
}

// A real daemon writes its last lines a moment after --stop returns, and not on demand. This one never stops.
func TestAGradleDaemonThatIsSlowToStopDoesNotSpoilTheFetch(t *testing.T) {
	t.Parallel()
	enginetest.Need(t, "java")
	p := projecttest.New(t, map[string]string{"build.gradle": "plugins { id 'java' }\n", "gradlew": `daemon=$GRADLE_USER_HOME/daemon
mkdir -p "$GRADLE_USER_HOME/wrapper"
case $1 in
--stop)
	mkdir "$daemon"
	(i=0; while :; do { : >"$daemon/$((i += 1))"; } 2>/dev/null || mkdir "$daemon"; done) &
	until [ -e "$daemon/500" ]; do sleep 0.01; done ;;
test) [ ! -e "$daemon" ] && echo no daemon is remembered ;;
esac
`})
	inDocker(t, p, Test).wantGreen(t, "no daemon is remembered")
}
