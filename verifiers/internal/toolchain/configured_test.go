package toolchain

import (
	"os"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

func TestAConfiguredLineIsFollowedIntoTheProjectsScripts(t *testing.T) {
	src := inMemory(t, joined(nodePackage("", `"lint": "eslint ."`), nodePackage("web/", `"lint": "biome ci"`), files{"Makefile": "lint:\n\t./ci.sh\n", "ci.sh": "ruff check"}))
	for _, c := range []struct{ line, dir, tools string }{
		{"npm run lint", ".", "eslint"},
		{"npm run lint", "web", "biome"},
		{"make lint && cd web && yarn lint", ".", "ruff biome"},
	} {
		command := All(src)[0].Configured(Lint, c.line, c.dir, true)
		if got := strings.Join(command.Tools, " "); got != c.tools || command.Line != c.line || command.Step.Dir != c.dir {
			t.Errorf("%+v: got %+v", c, command)
		}
	}
}

func configuredOnHost(t *testing.T, p *projecttest.Project, line string) outcome {
	t.Helper()
	src := sourceOf(t, p)
	found := Affected(src, nil, ".")[0]
	return execute(t, sandbox.Host(), src, found, Test, found.Configured(Test, line, ".", false), nil)
}

func TestAConfiguredLineGetsNoCachedGoResult(t *testing.T) {
	enginetest.Need(t, "make")
	p := projecttest.Stage(t, "go")
	p.Write("Makefile", "check:\n\tgo test ./...\n")
	for _, line := range []string{"go test ./...", "make check", "GOFLAGS=-short go test ./... # ours"} {
		p.Run("sh", "-c", line)
		if cached := p.Run("sh", "-c", line); !strings.Contains(cached, "(cached)") {
			t.Fatalf("%s: Go did not cache the result:\n%s", line, cached)
		}
		if result := configuredOnHost(t, p, line); !result.green || strings.Contains(result.output, "(cached)") {
			t.Errorf("%s:\n%s", line, result.output)
		}
	}
}

func TestAConfiguredLineKeepsTheOptionsThatAVariableHolds(t *testing.T) {
	enginetest.Need(t, "sh")
	t.Setenv("GOFLAGS", "-tags=unit")
	src := inMemory(t, goModule(""))
	for _, sandboxed := range []bool{false, true} {
		command := All(src)[0].Configured(Test, `echo "[$GOFLAGS]"`, ".", sandboxed)
		execute(t, sandbox.Host(), src, All(src)[0], Test, command, nil).wantGreen(t, "[-tags=unit -count=1]")
	}
}

func TestAConfiguredLineRunsEveryPytestDespiteLastFailed(t *testing.T) {
	enginetest.Need(t, "pytest")
	p := projecttest.New(t, files{
		"pytest.ini": "[pytest]\naddopts = --last-failed\n", ".pytest_cache/v/cache/lastfailed": `{"test_a.py::test_green": true}`,
		"test_a.py": "def test_green(): pass\ndef test_red(): assert False\n",
	})
	configuredOnHost(t, p, "pytest -q").wantFault(t, "FAILED test_a.py::test_red")
}

func TestPytestWithoutItsCacheIsNotToldWhereToKeepOne(t *testing.T) {
	enginetest.Need(t, "pytest")
	p := projecttest.New(t, files{"test_a.py": "def test_a(): pass\n"})
	configuredOnHost(t, p, "pytest --strict-config -p no:cacheprovider").wantGreen(t, "1 passed")
	p.Write("pytest.ini", "[pytest]\naddopts = --strict-config -p no:cacheprovider\n")
	configuredOnHost(t, p, "pytest").wantGreen(t, "1 passed")
	onHost(t, p, Test).wantGreen(t, "1 passed")
}

func TestAConfiguredLineRunsATargetThatAFolderIsNamedAfter(t *testing.T) {
	enginetest.Need(t, "make")
	p := projecttest.New(t, files{"Makefile": "build:\ntests:\n\tsh tests/run.sh\n", "tests/run.sh": "echo red; exit 1\n"})
	for _, outer := range []string{"", "s -- VERBOSE=1", " -- VERBOSE=1"} {
		t.Setenv("MAKEFLAGS", outer)
		configuredOnHost(t, p, "make tests").wantFault(t, "red")
	}
}

// The user's own line may install what it likes.
func TestAConfiguredLineGetsNoTaskRunnersCacheButMayInstall(t *testing.T) {
	enginetest.Need(t, "sh")
	t.Setenv("UV_NO_SYNC", "")
	t.Setenv("npm_config_yes", "")
	p := projecttest.New(t, nodePackage("", testScript))
	configuredOnHost(t, p, `echo "[$TURBO_FORCE $NX_SKIP_NX_CACHE $WIREIT_CACHE$UV_NO_SYNC$npm_config_yes]"`).wantGreen(t, "[true true none]")
}

func TestAConfiguredLineGetsNoUpToDateGradleTest(t *testing.T) {
	enginetest.Need(t, "gradle", "java")
	// The daemon may still write while it stops, which would fail the removal of a t.TempDir.
	home, err := os.MkdirTemp("", "nuhuh-gradle-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	t.Setenv("GRADLE_USER_HOME", home)
	// A test task with no dependencies: it finds no test, but says when it was really run.
	p := projecttest.New(t, files{
		"settings.gradle": "", "src/test/java/Helper.java": "class Helper {}\n", "gradlew": `exec gradle --offline -Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 "$@"`,
		"build.gradle": "plugins { id 'java' }\ntest { actions.clear(); doLast { println 'really ran' } }\n",
	})
	const line = "chmod -x gradlew && sh ./gradlew test"
	defer p.Run("gradle", "--stop")
	p.Run("sh", "-c", line)
	if again := p.Run("sh", "-c", line); strings.Contains(again, "really ran") {
		t.Fatalf("Gradle did not keep the result:\n%s", again)
	}
	configuredOnHost(t, p, line).wantGreen(t, "really ran")
}
