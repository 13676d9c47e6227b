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
