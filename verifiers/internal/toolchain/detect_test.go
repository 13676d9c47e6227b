package toolchain

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// inMemory is a source for the questions that run nothing.
func inMemory(t *testing.T, content files) Source {
	disk := fstest.MapFS{}
	for name, text := range content {
		disk[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o755}
	}
	return Source{Root: t.TempDir(), FS: disk, Files: slices.Sorted(maps.Keys(content))}
}

func joined(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func goModule(prefix string) files {
	return files{prefix + "go.mod": "module m\n\ngo 1.22\n", prefix + "m.go": "", prefix + "m_test.go": ""}
}

func nodePackage(prefix, scripts string) files {
	return files{prefix + "package.json": `{"scripts": {` + scripts + `}}`}
}

const (
	testScript        = `"test": "jest"`
	placeholderScript = `"test": "echo \"Error: no test specified\" && exit 1"`
)

func names(projects []Project) string {
	var found []string
	for _, p := range projects {
		found = append(found, p.Toolchain()+":"+p.Dir())
	}
	return strings.Join(found, " ")
}

func TestAffectedChoosesWhatTheWorkTouched(t *testing.T) {
	polyglot := joined(goModule(""), nodePackage("web/", testScript), nodePackage("examples/starter/", testScript), goModule("testdata/broken/"))
	siblings := joined(nodePackage("apps/a/", testScript), nodePackage("apps/b/", testScript), nodePackage("examples/c/", testScript), files{"README.md": ""})
	sameFolder := joined(goModule(""), nodePackage("", testScript))
	members := joined(nodePackage("packages/a/", testScript), nodePackage("packages/b/", testScript))
	workspace := func(scripts string) files {
		return joined(members, files{"package.json": `{"workspaces": ["packages/*"], "scripts": {` + scripts + `}}`})
	}
	replacing := func(dir, needed string) files {
		return joined(goModule(dir+"/"), files{dir + "/go.mod": "module " + dir + "\nreplace " + needed + " => ../" + needed})
	}
	goChain := joined(goModule("units/"), replacing("depot", "units"), replacing("app", "depot"), replacing("examples", "units"), goModule("other/"))
	ruby := func(dir string) files {
		return files{dir + "Gemfile": "", dir + "app.rb": "", dir + "spec/app_spec.rb": ""}
	}
	for _, c := range []struct {
		name                   string
		files                  files
		changed, workDir, want string
	}{
		{"the root alone", polyglot, "m.go", ".", "go:."},
		{"the root and a nested project", polyglot, "m.go web/a.js", ".", "go:. node:web"},
		{"a Go file in the nested project", polyglot, "web/embed.go", ".", "go:. node:web"},
		{"a touched example", polyglot, "examples/starter/a.js", ".", "node:examples/starter"},
		{"a fixture belongs to the project around it", polyglot, "testdata/broken/m.go", ".", "go:."},
		{"nothing touched, the nearest above", polyglot, "", "web/src", "node:web"},
		{"nothing touched, those below but examples", siblings, "", ".", "node:apps/a node:apps/b"},
		{"nothing touched, in a folder with no project", joined(siblings, files{"docs/a.md": ""}), "", "docs", "node:apps/a node:apps/b"},
		{"one of two siblings", siblings, "README.md apps/b/a.js", ".", "node:apps/b"},
		{"two in a folder, by language", sameFolder, "README.md m.go", ".", "go:."},
		{"two in a folder, both languages", sameFolder, "a.js m.go", ".", "node:. go:."},
		{"two in a folder, neither language", sameFolder, "data.csv", ".", "node:. go:."},
		{"tooling beside the suite", joined(goModule(""), nodePackage("", placeholderScript)), "package.json", ".", "node:. go:."},
		{"tooling below the suite", joined(goModule(""), nodePackage("docs/", `"lint": "prettier -c ."`)), "docs/a.js", ".", "go:. node:docs"},
		{"tooling above the suite", joined(goModule("server/"), nodePackage("", "")), "package.json", ".", "node:. go:server"},
		{"tooling beside a Makefile", joined(nodePackage("", ""), files{"Makefile": "test:\n\t./run\n"}), "a.c", ".", "node:. make:."},
		{"make gives way", joined(goModule(""), files{"Makefile": "test:\n", "cmd/Makefile": "test:\n"}), "cmd/a.go", ".", "go:."},
		{"a workspace with no script", workspace(""), "packages/a/a.js", ".", "node:."},
		{"a workspace whose script fans out", workspace(`"test": "turbo run test"`), "packages/a/a.js", ".", "node:."},
		{"a workspace whose script may miss the member", workspace(`"test": "node --test test/"`), "packages/a/a.js", ".", "node:. node:packages/a"},
		{"a pnpm workspace's exclusion", joined(members, files{"pnpm-workspace.yaml": "packages: ['packages/**', '!packages/b']"}), "packages/a/a.js packages/b/b.js", ".", "node:. node:packages/b"},
		{"a Go workspace", joined(goModule("a/"), goModule("b/"), goModule("c/"), files{"go.work": "use ./a\nuse ./b\n"}), "a/m.go c/m.go", ".", "go:. go:c"},
		{"a cargo workspace", files{
			"Cargo.toml": "[workspace]\nmembers = ['crates/*']\nexclude = ['fuzz']", "crates/a/Cargo.toml": "[dependencies]\nb.path = '../../b'", "b/Cargo.toml": "", "fuzz/Cargo.toml": "",
		}, "crates/a/src/lib.rs b/src/lib.rs fuzz/a.rs", ".", "cargo:. cargo:fuzz"},
		{"Python tests with no manifest", files{"api/app.py": "", "api/tests/unit/test_a.py": ""}, "api/app.py", ".", "pytest:api"},
		{"Python tests in a package", files{"pkg/__init__.py": "", "pkg/tests/test_a.py": ""}, "pkg/__init__.py", ".", "pytest:."},
		{"Python tests beside the code", files{"lib/a.py": "", "lib/test_a.py": ""}, "lib/a.py", ".", "pytest:."},
		{"testpaths that reach a nested package", files{"pytest.ini": "[pytest]\ntestpaths = libs/*/tests", "libs/a/pyproject.toml": "", "libs/a/tests/test_a.py": ""}, "libs/a/a.py", ".", "pytest:."},
		{"a Gradle subproject", files{"gradlew": "", "app/build.gradle": ""}, "app/src/A.java", ".", "gradle:."},
		{"Gradle with no wrapper", files{"build.gradle": ""}, "A.java", ".", ""},
		{"nothing touched, a root manifest hides nothing", polyglot, "", ".", "go:. node:web"},
		{"Go modules that replace it, in turn", goChain, "units/m.go", ".", "go:app go:depot go:units"},
		{"the Go module that it needs stays out", goChain, "depot/m.go", ".", "go:app go:depot"},
		{"a document has no dependents", goChain, "units/README.md", ".", "go:units"},
		{"a package that is a file: dependency", joined(siblings, files{"apps/b/package.json": `{"scripts": {"test": "jest"}, "dependencies": {"a": "file:../a"}}`}), "apps/a/a.js", ".", "node:apps/a node:apps/b"},
		{"a member that names the touched one", joined(workspace(`"test": "node --test test/"`), files{
			"packages/a/package.json": `{"name": "a"}`, "packages/b/package.json": `{"scripts": {"test": "jest"}, "dependencies": {"a": "workspace:*"}}`,
		}), "packages/a/a.js", ".", "node:. node:packages/b"},
		{"a crate with a path dependency", files{"core/Cargo.toml": "", "cli/Cargo.toml": "[dependencies]\ncore.path = '../core'", "other/Cargo.toml": ""}, "core/src/lib.rs", ".", "cargo:cli cargo:core"},
		{"pytest's pythonpath", files{"shared/money.py": "", "api/pytest.ini": "[pytest]\npythonpath = . ../shared", "jobs/pytest.ini": ""}, "shared/money.py", ".", "pytest:api"},
		{"an editable requirement", files{"core/pytest.ini": "", "api/pytest.ini": "", "api/requirements.txt": "-e ../core"}, "core/a.py", ".", "pytest:api pytest:core"},
		{"a member of a uv workspace", files{
			"pyproject.toml": "[tool.uv.workspace]\nmembers = ['a', 'b', 'c']", "a/pyproject.toml": "[project]\nname = 'lib_a'\n[tool.pytest]",
			"b/pyproject.toml": "[project]\ndependencies = ['lib-a']\n[tool.pytest]", "c/pyproject.toml": "[tool.pytest]",
		}, "a/a.py", ".", "pytest:a pytest:b"},
		{"an included Gradle build", files{"lib/gradlew": "", "lib/settings.gradle": "", "app/gradlew": "", "app/settings.gradle.kts": `includeBuild("../lib")`}, "lib/src/A.java", ".", "gradle:app gradle:lib"},
		{"Ruby below a package", joined(nodePackage("", testScript), ruby("api/")), "api/app.rb", ".", "Ruby:api"},
		{"Ruby beside a package", joined(nodePackage("", testScript), ruby("")), "app.rb", ".", "Ruby:."},
		{"a Gemfile that builds the site", joined(goModule(""), files{"docs/Gemfile": "", "docs/a.html": ""}), "docs/a.html", ".", "go:."},
		{"Ruby that a target runs", joined(ruby("api/"), files{"Makefile": "test:\n\tcd api && bundle exec rspec\n"}), "api/app.rb", ".", "make:."},
		{"CMake behind a Makefile", files{"CMakeLists.txt": "", "a.c": "", "test_a.c": "", "Makefile": "test:\n\t./run\n"}, "a.c", ".", "make:."},
		{"C with no project of its own", joined(sameFolder, files{"a.c": ""}), "a.c m.go", ".", "go:."},
		{"a solution's projects", joined(goModule(""), files{"net/A.sln": "", "net/A/A.csproj": "", "net/A/A.cs": "", "net/A.Tests/T.csproj": "", "net/A.Tests/T.cs": ""}), "net/A/A.cs", ".", ".NET:net"},
		{"a broken manifest", files{"package.json": "{"}, "a.js", ".", "node:."},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := names(Affected(inMemory(t, c.files), strings.Fields(c.changed), c.workDir)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	if got := names(All(inMemory(t, polyglot))); got != "go:. node:web" {
		t.Errorf("All gives %q", got)
	}
}

func TestAtFindsOnlyTheSameProject(t *testing.T) {
	src := inMemory(t, joined(goModule(""), nodePackage("web/", testScript)))
	if p, found := At(src, "node", "web"); !found || p.Dir() != "web" {
		t.Errorf("got %v, %v", p, found)
	}
	if _, found := At(src, "go", "web"); found {
		t.Error("a project was found where the checkout has none")
	}
}

func TestADeletedManifestIsNoProject(t *testing.T) {
	src := inMemory(t, goModule(""))
	src.Files = append(src.Files, "web/package.json")
	if got := names(Affected(src, []string{"web/package.json"}, ".")); got != "go:." {
		t.Errorf("got %q", got)
	}
}
