package toolchain

import (
	"path/filepath"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Each case runs the real tool. An empty obstacle means that the project is at fault.
func TestObstacleTellsTheMachinesFaultFromTheProjects(t *testing.T) {
	for name, value := range map[string]string{"GOTOOLCHAIN": "local", "GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "VIRTUAL_ENV": "", "RUSTUP_DIST_SERVER": "file://" + t.TempDir()} {
		t.Setenv(name, value)
	}
	node := func(more, script, source string) files {
		return files{"package.json": `{` + more + `"scripts": {"test": "` + script + `"}}`, "a.js": source}
	}
	goTest := func(more, imports, body string) files {
		return files{"go.mod": "module m\n" + more, "m_test.go": "package m\nimport \"testing\"\n" + imports + "\nfunc TestA(t *testing.T) {" + body + "}\n"}
	}
	crate := func(more, source string) files {
		return files{"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n" + more, "src/lib.rs": source}
	}
	const declared = `"devDependencies": {"left-pad": "1"}, `
	for _, c := range []struct {
		name, needs string
		files       files
		obstacle    string
	}{
		{"a runner that is not installed", "npm", node(declared, "left-pad", ""), "`left-pad` is declared in package.json but not installed; run `npm install`"},
		{"a runner under another name", "npm", node(declared, "padder", ""), "not all dependencies are installed"},
		{"a package that is not installed", "npm", node(declared, "node a.js", "require('left-pad/lib')"), "`left-pad` is declared"},
		{"a tool that is not installed", "npm", node("", "no-such-runner", ""), "`no-such-runner` is not installed"},
		{"too old a node", "npm", node(`"engines": {"node": ">=999"}, `, "node a.js", "Array.fromTheFuture()"), "needs Node.js >=999"},
		{"a file of the project's own", "npm", node(declared, "node a.js", "require('./b')"), ""},
		{"a script of the project's own", "npm", node("", "./run.sh", ""), ""},
		{"a package that nothing declares", "npm", node("", "node a.js", "require('left-pad')"), ""},
		{"a node test that prints the words", "npm", node(declared, "node a.js", `console.log("Cannot find module 'left-pad'\nsh: 1: jest: not found\nECONNREFUSED"); process.exit(127)`), ""},
		{"too old a Go", "go", goTest("go 1.999\n", "", ""), "needs Go 1.999"},
		{"no checksum", "go", goTest("go 1.21\nrequire example.com/a v1.0.0\n", `import _ "example.com/a"`, ""), "go.sum no longer matches"},
		{"a Go package of the project's own", "go", goTest("", `import _ "m/absent"`, ""), ""},
		{"a Go test that prints the words", "go", goTest("", "", `t.Fatal("go: go.mod requires go >= 9 (running go 1)", "sh: 1: x: not found")`), ""},
		{"too old a Rust", "cargo", crate("rust-version = '1.999'", ""), "needs Rust 1.999"},
		{"a toolchain that rustup lacks", "rustup", joined(crate("", ""), files{"rust-toolchain": "1.40.0"}), "rustup toolchain install"},
		{"a Rust module of the project's own", "cargo", crate("", "mod absent;"), ""},
		{"a requirement that is not installed", "pytest", files{"requirements.txt": "Absent_Lib>=1 # pinned", "test_a.py": "import absent_lib"}, "`absent_lib` is a declared dependency"},
		{"a package that is not installed itself", "pytest", files{"pyproject.toml": "", "src/own/__init__.py": "", "tests/test_a.py": "import own"}, "the project is not installed"},
		{"too old a Python", "pytest", files{"pyproject.toml": "[project]\nrequires-python = '>=3.999'", "test_a.py": "from typing import Future99"}, "needs Python >=3.999"},
		{"a Python module of the project's own", "pytest", files{"requirements.txt": "own-tools", "own/__init__.py": "", "test_a.py": "import own.absent"}, ""},
		{"a Python module that was never written", "pytest", files{"test_a.py": "import rounding"}, ""},
		{"a Python test that raises the words", "pytest", files{"requirements.txt": "absent", "test_a.py": `def test_a(): raise ModuleNotFoundError("No module named 'absent'")`}, ""},
		{"a recipe's tool", "make", files{"Makefile": "test:\n\tno-such-runner\n"}, "`no-such-runner` is not installed"},
		{"a recipe's own script", "make", files{"Makefile": "test:\n\t./run.sh\n"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			enginetest.Need(t, c.needs)
			if result := onHost(t, projecttest.New(t, c.files), Test); c.obstacle == "" {
				result.wantFault(t)
			} else {
				result.wantObstacle(t, c.obstacle)
			}
		})
	}
}

func TestAnEnvironmentWithoutPytestIsLeftAsItIs(t *testing.T) {
	enginetest.Need(t, "python3")
	p := projecttest.New(t, files{"pyproject.toml": "[tool.uv]\n", "test_a.py": "def test_a(): pass\n"})
	p.Run("python3", "-m", "venv", "--without-pip", ".venv")
	onHost(t, p, Test).wantObstacle(t, "`pytest` is not installed")
	if p.Has("uv.lock") {
		t.Error("the run made a lockfile")
	}
}

func TestAbsentClippyIsAnObstacle(t *testing.T) {
	enginetest.Need(t, "cargo")
	p := projecttest.Stage(t, "cargo")
	// A cargo with nothing beside it, as in the official image.
	cargo, folder := filepath.Join(p.Run("rustc", "--print", "sysroot"), "bin", "cargo"), t.TempDir()
	src := sourceOf(t, p)
	enginetest.Symlink(t, cargo, filepath.Join(folder, "cargo"))
	t.Setenv("PATH", folder)
	t.Setenv("CARGO_HOME", folder)
	perform(t, sandbox.Host(), src, Lint, nil).wantObstacle(t, "rustup component add clippy")
}
