package toolchain

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

const srcLayoutTest = `import importlib.metadata, subprocess
import six
from basket import total

def test_total():
    assert total(5, 3) == 15

def test_the_project_is_installed():
    assert importlib.metadata.version("basket") == "1.2.0"
    assert subprocess.check_output(["basket"]) == b"hello\n"
`

// srcLayout is a package that cannot be imported unless it is installed. It does not declare pytest.
func srcLayout(t *testing.T, dependencies, more string) *projecttest.Project {
	return projecttest.New(t, files{
		".gitignore": ".venv/\n__pycache__/\n",
		"pyproject.toml": "[project]\nname = \"basket\"\nversion = \"1.2.0\"\nrequires-python = \">=3.10\"\ndependencies = [" + dependencies + "]\n\n" +
			"[project.scripts]\nbasket = \"basket:main\"\n\n" + more,
		"src/basket/__init__.py": "def total(price, quantity):\n    return price * quantity\n\ndef main():\n    print('hello')\n",
		"tests/test_basket.py":   srcLayoutTest,
	})
}

func TestPipInstallsWheelsAndSourcePackages(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "python3")
	// docopt is published as source only.
	p := srcLayout(t, `"docopt==0.6.2"`, "[project.optional-dependencies]\ntest = [\"six==1.16.0\"]\ndocs = [\"six==1.15.0\"]\n\n[tool.ruff]\n")
	p.Write("tests/test_source.py", "def test_import():\n    import docopt\n")
	inDocker(t, p, Test).wantGreen(t, "3 passed", "PASSED tests/test_basket.py::test_total")
	inDocker(t, p, Lint).wantFault(t, "F401")

	p.Replace("src/basket/__init__.py", "price * quantity", "price + quantity")
	inDocker(t, p, Test).wantFault(t, "FAILED tests/test_basket.py::test_total")
}

func TestUvAndPoetryInstallWithAndWithoutALockfile(t *testing.T) {
	for manager, section := range map[string]string{"uv": "[tool.uv]\n", "poetry": "[tool.poetry]\n"} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			docker(t)
			enginetest.Need(t, "python3", manager)
			p := srcLayout(t, `"six==1.16.0"`, section)
			inDocker(t, p, Test).wantGreen(t, "2 passed")

			p.Replace("pyproject.toml", `"six==1.16.0"`, `"six==1.16.0", "docopt==0.6.2"`)
			p.Write("tests/test_source.py", "def test_import():\n    import docopt\n")
			p.Run("env", "XDG_CACHE_HOME="+t.TempDir(), "POETRY_KEYRING_ENABLED=false", manager, "lock")
			inDocker(t, p, Test).wantGreen(t, "3 passed")

			p.Replace("pyproject.toml", "six==1.16.0", "six==1.17.0")
			inDocker(t, p, Test).wantObstacle(t, manager+".lock no longer matches pyproject.toml")
		})
	}
}

func TestAUvWorkspaceMemberImportsItsSibling(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "python3", "uv")
	const backend = "\n[build-system]\nrequires = [\"hatchling\"]\nbuild-backend = \"hatchling.build\"\n"
	p := projecttest.New(t, files{
		"pyproject.toml":                     "[tool.uv.workspace]\nmembers = [\"packages/*\"]\n\n[dependency-groups]\ndev = [\"pytest\"]\n",
		"packages/sums/pyproject.toml":       "[project]\nname = \"sums\"\nversion = \"1\"\nrequires-python = \">=3.10\"\n" + backend,
		"packages/sums/src/sums/__init__.py": "two = 2\n",
		"packages/app/pyproject.toml":        "[project]\nname = \"app\"\nversion = \"1\"\ndependencies = [\"sums\"]\n\n[tool.uv.sources]\nsums = { workspace = true }\n" + backend,
		"packages/app/tests/test_app.py":     "from sums import two\n\ndef test_two():\n    assert two == 2\n",
	})
	p.Run("env", "XDG_CACHE_HOME="+t.TempDir(), "uv", "lock")
	member, found := At(sourceOf(t, p), "pytest", "packages/app")
	if !found {
		t.Fatal("the member is no project")
	}
	performOn(t, docker(t), sourceOf(t, p), member, Test, &Trust{}).wantGreen(t, "1 passed")
}

func TestAPlainPytestProjectRunsOfflineAndSeesNoOtherPackageOfTheHost(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "pytest")
	offline, err := sandbox.Connect(t.Context(), sandbox.Options{Engine: "docker", Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	defer offline.Close()
	p := projecttest.Stage(t, "pytest")
	perform(t, offline, sourceOf(t, p), Test, &Trust{}).wantGreen(t, "2 passed")

	p.Write("tests/test_pip.py", "import pip\n")
	perform(t, offline, sourceOf(t, p), Test, &Trust{}).wantObstacle(t, "`pip` is installed on this machine but the project does not declare it")
}

func TestACompiledExtensionIsBuiltAfreshForEachRun(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "python3", "cc")
	p := projecttest.New(t, files{
		"setup.py": "from setuptools import Extension, setup\n\nsetup(name='native', version='1', py_modules=[], ext_modules=[Extension('native', ['native.c'])])\n",
		"native.c": `#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native", NULL, -1};
PyMODINIT_FUNC PyInit_native(void) {
	PyObject *module = PyModule_Create(&definition);
	PyModule_AddIntConstant(module, "answer", 42);
	return module;
}
`,
		"tests/test_native.py": "import native\n\ndef test_answer():\n    assert native.answer == 42\n",
	})
	inDocker(t, p, Test).wantGreen(t, "1 passed")
	p.Replace("native.c", "42", "41")
	inDocker(t, p, Test).wantFault(t, "assert 41 == 42")
}

func TestAProjectThatReadsItsOwnMetadataGetsWhatItsBackendWrites(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "python3")
	p := projecttest.New(t, files{
		"pyproject.toml": "[build-system]\nrequires = [\"flit_core<4\"]\nbuild-backend = \"flit_core.buildapi\"\n\n" +
			"[project]\nname = \"Fruit.Basket\"\ndescription = \"Holds fruit\"\ndynamic = [\"version\"]\n\n[tool.flit.module]\nname = \"basket\"\n",
		"basket.py": "__version__ = \"1.2.0\"\n",
		"tests/test_basket.py": `from importlib import metadata
import basket

def test_metadata():
    assert metadata.version("fruit-basket") == basket.__version__
    assert metadata.metadata("fruit-basket")["Summary"] == "Holds fruit"
`,
	})
	inDocker(t, p, Test).wantGreen(t, "1 passed")
	p.Replace("basket.py", "1.2.0", "1.3.0")
	inDocker(t, p, Test).wantGreen(t, "1 passed")
}

func TestAnUnpinnedRequirementGetsTheVersionInTheProjectsEnvironment(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "python3")
	const installed = ".venv/lib/python3.11/site-packages/"
	p := projecttest.New(t, files{
		".gitignore": ".venv/\n", ".venv/pyvenv.cfg": "", installed + "six-1.15.0.dist-info/METADATA": "",
		"requirements.txt": "six\n",
		"test_six.py":      "import six\n\ndef test_version():\n    assert six.__version__ == '1.15.0'\n",
	})
	inDocker(t, p, Test).wantGreen(t, "1 passed")

	p.Write("requirements.txt", "six>=1.16,<1.17\n")
	inDocker(t, p, Test).wantFault(t, "'1.16.0' == '1.15.0'")
}
