package check_test

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

func TestDjangosRunnerGetsItsStaticFilesAndFindsARegression(t *testing.T) {
	enginetest.Need(t, "python3")
	withToolchainsOnly(t)
	pruneDockerAfterwards(t)
	p := projecttest.New(t, map[string]string{
		"requirements.txt": "Django>=4.2,<5.3",
		"manage.py":        "import os, sys\nfrom django.core import management\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nmanagement.execute_from_command_line(sys.argv)\n",
		"settings.py": "SECRET_KEY = 'k'\nINSTALLED_APPS = ['django.contrib.staticfiles', 'desk']\nSTATIC_URL, STATIC_ROOT = '/s/', 'collected'\n" +
			"STORAGES = {'staticfiles': {'BACKEND': 'django.contrib.staticfiles.storage.ManifestStaticFilesStorage'}}\n",
		"desk/__init__.py": "FINE = 2\n", "desk/static/a.css": "",
		"desk/tests.py": `from django.templatetags.static import static
from django.test import SimpleTestCase
import desk

class Desk(SimpleTestCase):
    def test_style(self): self.assertRegex(static("a.css"), r"a\.\w+\.css")
    def test_fine(self): self.assertEqual(desk.FINE, 2)
`,
	})
	p.Write("desk/__init__.py", "FINE = 3\n")
	receipt, err := check.Run(t.Context(), check.Request{Dir: p.Dir, Message: "All tests pass.", Sandbox: true, Engine: "docker"})
	if err != nil || len(receipt.Verdicts) != 1 {
		t.Fatalf("got %+v, %v", receipt, err)
	}
	if v := receipt.Verdicts[0]; v.Status != verifiers.Failed || !strings.Contains(v.Evidence, "(1 failed, 1 passed); failing: test_fine; it was green at the base") {
		t.Errorf("got %+v", v)
	}
}
