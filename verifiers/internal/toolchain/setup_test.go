package toolchain

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

const testCase = "import unittest\nclass Fines(unittest.TestCase):\n    def test_late(self): pass\n"

func TestAPythonSuiteGetsTheRunnerThatItIsWrittenFor(t *testing.T) {
	site := files{"web/manage.py": "from django.core import management", "web/shop/__init__.py": "", "web/shop/tests.py": testCase}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"Django":                      {site, "web: python manage.py test"},
		"Django below a manifest":     {joined(site, files{"pyproject.toml": "[tool.ruff]"}), "web: python manage.py test"},
		"Django's apps":               {joined(site, files{"web/apps/a/tests/test_a.py": testCase}), "web: python manage.py test"},
		"pytest-django":               {joined(site, files{"web/requirements.txt": "pytest-django", "web/shop/test_a.py": ""}), "web: pytest"},
		"Django with plain functions": {joined(site, files{"web/shop/tests.py": "", "web/test_a.py": "def test_a(): pass"}), "web: pytest"},
		"another manage.py":           {files{"manage.py": "import flask", "test_a.py": "def test_a(): pass"}, ".: pytest"},
		"tests.py":                    {files{"tests.py": testCase}, ".: python -m unittest"},
		"a package of tests":          {files{"tests/__init__.py": "", "tests/test_a.py": testCase}, ".: python -m unittest"},
		"a plain folder":              {files{"tests/test_a.py": testCase}, ".: python -m unittest discover -s tests"},
		"two plain folders":           {files{"tests/a/test_a.py": testCase, "tests/b/test_b.py": testCase}, ".: pytest"},
		"a function beside a case":    {files{"test_a.py": testCase + "def test_b(): pass\n"}, ".: pytest"},
		"a name for pytest alone":     {files{"test_a.py": testCase, "b_test.py": testCase}, ".: pytest"},
		"pytest declared":             {files{"test_a.py": testCase, "requirements-dev.txt": "pytest"}, ".: pytest"},
	} {
		if got := linesFor(t, c.files, Test); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestUnittestNamesAndSelectsTestsThatPrintOrHaveDocstrings(t *testing.T) {
	enginetest.Need(t, "python3")
	src := sourceOf(t, projecttest.New(t, files{"tests/test_fines.py": testCase + `
    def test_late_again(self):
        "Twice as much."
    def test_loud(self): print("no end of line", end="", flush=True)
    @unittest.skip("later")
    def test_later(self):
        "Some day."
    def test_days(self):
        for day in (1, 2):
            with self.subTest(day=day): self.assertEqual(day, 0)
`}))
	p := Affected(src, nil, ".")[0]
	whole, err := p.Command(t.Context(), Test, false)
	if err != nil {
		t.Fatal(err)
	}
	s := execute(t, sandbox.Host(), src, p, Test, whole, nil).summary
	red := s.With(testoutput.Failed)
	if s.Passed != 3 || s.Failed != 1 || len(s.With(testoutput.Passed)) != 3 || len(s.With(testoutput.Skipped)) != 1 || len(red) != 1 {
		t.Fatalf("got %+v", s)
	}
	narrowed, _ := whole.Select(append(red, Selector(p, "tests/test_fines.py", "Fines", "test_late")))
	if s := execute(t, sandbox.Host(), src, p, Test, narrowed, nil).summary; s.Passed != 1 || s.Failed != 1 {
		t.Errorf("%s gave %+v", narrowed.Line, s)
	}
}

func TestWellKnownSetUpStepsAreFoundOnlyWhereTheyAreNeeded(t *testing.T) {
	site := files{"manage.py": "import django", "tests.py": testCase}
	prisma := files{"package.json": `{"devDependencies": {"prisma": "6"}, "scripts": {"test": "jest"}}`}
	for want, content := range map[string]files{
		"python manage.py collectstatic --noinput": joined(site, files{"conf/settings/base.py": `B = "whitenoise.storage.CompressedManifestStaticFilesStorage"`}),
		"npx --no prisma generate":                 joined(prisma, files{"db/schema.prisma": "generator client {}"}),
		"":                                         site,
		" ":                                        joined(prisma, files{"examples/schema.prisma": "generator client {}"}),
	} {
		steps := environmentOf(t, inMemory(t, content), Trust{}).Prepare
		if got := strings.Join(lists.Map(steps, func(step Preparation) string { return step.Line }), "; "); got != strings.TrimSpace(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAdviceNamesWhatCouldNotBeBuiltOrFetched(t *testing.T) {
	node, python, maven := nodePackage("", testScript), files{"test_a.py": ""}, files{"pom.xml": pomWith("")}
	for _, c := range []struct {
		files        files
		output, want string
	}{
		{python, "Collecting six\nCollecting psycopg2==2.9\n  error: subprocess-exited-with-error\n  Error: pg_config executable not found.\n", "`psycopg2` could not be built, perhaps for want of `pg_config`"},
		{python, "Collecting a\nCollecting six\n  error: subprocess-exited-with-error\n a.c:1:10: fatal error: lber.h: No such file or directory\n  ERROR: Failed building wheel for python-ldap\n", "`python-ldap` could not be built, perhaps for want of `lber.h`"},
		{python, "  × Failed to build `pyaudio==0.2`\n  ├─▶ The build backend returned an error\n", "`pyaudio` could not be built"},
		{node, "npm error code 1\nnpm error path /w/node_modules/a/node_modules/@img/sharp\nnpm error command failed\nnpm error getaddrinfo EAI_AGAIN files.example.com\n", "`@img/sharp` could not download from \"files.example.com\""},
		{node, ".../node_modules/canvas install: Failed\n ELIFECYCLE  Command failed\n", "`canvas` could not be built"},
		{maven, "[ERROR] Failed to execute goal x on project a: Fatal error compiling: error: release version 99 not supported\n", "needs Java 99"},
		{maven, "[ERROR] Failed to execute goal on project a: Could not resolve dependencies: Could not find artifact a:b:jar:1 in central\n", "a:b:jar:1 could not be had"},
		{maven, "UnsupportedClassVersionError\n[ERROR] Failed to execute goal x on project a: There are test failures.\n", ""},
		{maven, "[ERROR] /w/A.java:[1,9] cannot find symbol\n", ""},
	} {
		got := wordsOf(Affected(inMemory(t, c.files), nil, ".")[0].Obstacle([]byte(c.output), 1, true))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("got %q, want %q, for\n%s", got, c.want, c.output)
		}
	}
}
