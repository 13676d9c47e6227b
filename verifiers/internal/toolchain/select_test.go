package toolchain

import (
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// rerun runs the suite, and then only its red tests. It returns the names that the second run gave a result for.
func rerun(t *testing.T, p *projecttest.Project) string {
	t.Helper()
	src := sourceOf(t, p)
	found := Affected(src, nil, ".")[0]
	command, err := found.Command(t.Context(), Test, false)
	if err != nil {
		t.Fatal(err)
	}
	whole := execute(t, sandbox.Host(), src, found, Test, command, nil)
	narrowed, ok := command.Select(lists.Filter(whole.summary.Tests, func(test testoutput.Test) bool { return test.Outcome == testoutput.Failed }))
	if !ok || whole.summary.Passed == 0 {
		t.Fatalf("selected is %v after %+v:\n%s", ok, whole.summary, whole.output)
	}
	again := execute(t, sandbox.Host(), src, found, Test, narrowed, nil)
	t.Log(narrowed.Line, "\n", again.output)
	if p.Has("injected") || strings.Contains(again.output, "No tests found for") {
		t.Error("a name was run as a command, or a subproject failed for want of it")
	}
	var ran []string
	for _, test := range again.summary.Tests {
		if test.Outcome != testoutput.Skipped {
			ran = append(ran, test.Name)
		}
	}
	slices.Sort(ran)
	return strings.Join(ran, "\n")
}

func wantRerun(t *testing.T, p *projecttest.Project, names ...string) {
	t.Helper()
	if got, want := rerun(t, p), strings.Join(names, "\n"); got != want {
		t.Errorf("these ran:\n%s\nwant:\n%s", got, want)
	}
}

func TestSelectRunsOnlyTheChosenGoTests(t *testing.T) {
	wantRerun(t, projecttest.New(t, files{
		"go.mod": "module example.com/m\n", "other/a_test.go": "package other\nimport \"testing\"\nfunc TestRed(*testing.T) {}\n",
		"m_test.go": `package m

import "testing"

func TestRed(t *testing.T) { t.Fail() }

func TestRedder(*testing.T) {}

func TestCases(t *testing.T) {
	for name, red := range map[string]bool{"a.c (1|2) [x": true, "abc (1|2) [x": false, "in/out": true, "in/outer": false, "Red": false} {
		t.Run(name, func(t *testing.T) {
			if red {
				t.Fail()
			}
		})
	}
}
`}), "TestCases/a.c_(1|2)_[x", "TestCases/in/out", "TestRed")
}

func TestSelectRunsOnlyTheChosenPytests(t *testing.T) {
	enginetest.Need(t, "pytest")
	wantRerun(t, projecttest.New(t, files{
		"pytest.ini": "[pytest]\naddopts = --last-failed\n", "tests/test_b.py": "def test_red(): pass\n",
		"tests/test_a.py": `import pytest

def test_red(): assert False
def test_redder(): pass

class TestTax:
    @pytest.mark.parametrize("case", ["a b", "a", "$(touch injected)", "-x"])
    def test_rate(self, case): assert case == "a"
`}), "TestTax::test_rate[$(touch injected)]", "TestTax::test_rate[-x]", "TestTax::test_rate[a b]", "test_red")
}

func TestSelectRunsOnlyTheChosenRustTests(t *testing.T) {
	enginetest.Need(t, "cargo")
	wantRerun(t, projecttest.New(t, files{
		"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n", "tests/it.rs": "#[test] fn outside() { panic!() }\n",
		"src/lib.rs": "/// ```\n/// assert!(true);\n/// ```\npub fn a() {}\nmod sums { #[test] fn red() { panic!() } #[test] fn redder() {} }\n#[test] fn red() {}\n",
	}), "outside", "sums::red")
}

func TestSelectRunsOnlyTheChosenGradleTests(t *testing.T) {
	enginetest.Need(t, "gradle", "java")
	t.Setenv("GRADLE_USER_HOME", t.TempDir())
	wantRerun(t, projecttest.New(t, files{
		"gradlew": `exec gradle -Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 "$@"`, "settings.gradle": "include 'a', 'b'\n",
		"build.gradle":                       "subprojects {\napply plugin: 'java'\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n}\n",
		"a/src/test/java/shop/CartTest.java": "package shop;\nimport org.junit.*;\npublic class CartTest { @Test public void red() { Assert.fail(); } @Test public void redder() {} }\n",
		"b/src/test/java/TaxTest.java":       "public class TaxTest { @org.junit.Test public void rate() {} }\n",
	}), "red")
}

func TestSelectRunsOnlyTheChosenJavaScriptTests(t *testing.T) {
	if testing.Short() {
		enginetest.Missing(t, "installing three runners is too slow for a short run")
	}
	enginetest.Need(t, "node", "npm")
	const suite = `describe('a cart', () => {
	for (const title of ['costs $1.5 (net) [x', "it's $(touch injected)"]) it(title, () => { throw new Error('red') })
	for (const title of ['costs $105 (net) [x', 'costs $1.5 (net) [x and more']) it(title, () => {})
})
`
	p := projecttest.New(t, files{".gitignore": "node_modules\n", "package.json": "{}"})
	p.Run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "jest@30", "vitest@3", "mocha@11")
	for script, imports := range map[string]string{
		"node --test":                             "const {describe, it} = require('node:test')\n",
		"node --test test/a.test.js && echo fin":  "const {describe, it} = require('node:test')\n",
		"CI=1 jest --verbose --watchAll":          "",
		"vitest run --globals --reporter verbose": "",
		"npx mocha": "",
	} {
		t.Run(script, func(t *testing.T) {
			p.Write("package.json", `{"scripts": {"test": "`+script+`"}}`)
			p.Write("test/a.test.js", imports+suite)
			wantRerun(t, p, "a cart > costs $1.5 (net) [x", "a cart > it's $(touch injected)")
		})
	}
	t.Run("a subtest", func(t *testing.T) {
		p.Write("package.json", `{"scripts": {"test": "node --test"}}`)
		p.Write("test/a.test.js", "const test = require('node:test')\ntest('green', () => {})\ntest('outer', t => t.test('inner', () => { throw new Error('red') }))\n")
		wantRerun(t, p, "outer > inner")
	})
}

func TestSelectRefusesWhatItCannotNarrow(t *testing.T) {
	for _, c := range []struct {
		files files
		id    string
	}{
		{goModule(""), "-exec=sh TestA"},
		{goModule(""), "../... TestA"},
		{files{"Cargo.toml": ""}, "--logfile"},
		{files{"test_a.py": ""}, "@options"},
		{files{"test_a.py": ""}, ""},
		{nodePackage("", `"test": "jest -t slow"`), "a"},
		{nodePackage("", `"test": "jest && mocha"`), "a"},
		{nodePackage("", `"test": "sh run.sh"`), "a"},
		{nodePackage("", testScript), "a\nb"},
	} {
		command, err := All(inMemory(t, c.files))[0].Command(t.Context(), Test, true)
		if err != nil {
			t.Fatal(err)
		}
		if narrowed, ok := command.Select([]testoutput.Test{{ID: c.id}}); ok {
			t.Errorf("%v, %q: got %q", c.files, c.id, narrowed.Step.Args)
		}
		if _, ok := command.Select(nil); ok {
			t.Errorf("%v was narrowed to no test", c.files)
		}
	}
}
