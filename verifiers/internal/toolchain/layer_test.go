package toolchain

import (
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

func keysOf(t *testing.T, content files, revision string) []string {
	src := inMemory(t, content)
	src.Revision = revision
	var keys []string
	for _, layer := range environmentOf(t, src, Trust{}).Layers {
		keys = append(keys, layer.Key)
	}
	return keys
}

func TestLayersAreRenewedOnlyByWhatTheyAreBuiltFrom(t *testing.T) {
	node := files{"package.json": `{"dependencies": {"a": "1", "b": "file:b"}}`, "yarn.lock": "", "b/package.json": "{}", "b/b.js": "", "a.js": ""}
	crate := files{"Cargo.toml": "[package]\nname = 'a'\n[dependencies]\nb = '1'\nc = '1'", "src/lib.rs": ""}
	python := files{"pyproject.toml": "[project]\nname = 'a'\nscripts = {a = 'a:a', b = 'a:b'}\noptional-dependencies = {test = ['c'], dev = ['d']}", "requirements.txt": "-r more.txt", "more.txt": "b", "test_a.py": ""}
	for _, c := range []struct {
		name          string
		before, edits files
		renewed       bool
	}{
		{"node's source", node, files{"a.js": "1"}, false},
		{"node's scripts", node, files{"package.json": `{"scripts": {"test": "jest"}, "dependencies": {"a": "1", "b": "file:b"}}`}, false},
		{"node's lockfile", node, files{"yarn.lock": "#"}, true},
		{"a package that is copied into node_modules", node, files{"b/b.js": "1"}, true},
		{"Go's source", goModule(""), files{"m.go": "package m"}, false},
		{"a crate's source", crate, files{"src/lib.rs": "fn a() {}"}, false},
		{"a crate's lockfile", crate, files{"Cargo.lock": ""}, true},
		{"Python's source", python, files{"test_a.py": "pass"}, false},
		{"an included requirement", python, files{"more.txt": "b==2"}, true},
		{"Java's source", files{"gradlew": ""}, files{"src/A.java": ""}, false},
		{"a subproject's build script", files{"gradlew": ""}, files{"a/build.gradle.kts": ""}, true},
	} {
		// Several times, because a key that followed a map's order would differ only now and then.
		for range 5 {
			if same := slices.Equal(keysOf(t, c.before, "base"), keysOf(t, joined(c.before, c.edits), "base")); same == c.renewed {
				t.Fatalf("%s: renewed is %v", c.name, !same)
			}
		}
	}
}

func TestGoProjectsShareTheStandardLibraryAndRenewTheirOwnCodeWithTheBase(t *testing.T) {
	one, other := keysOf(t, goModule(""), "a"), keysOf(t, files{"go.mod": "module other\n"}, "b")
	moved := keysOf(t, goModule(""), "b")
	last := len(one) - 1
	if one[0] != other[0] || !slices.Equal(one[:last], moved[:last]) || one[last] == moved[last] {
		t.Errorf("the keys are\n%v\n%v\n%v", one, other, moved)
	}
}

func TestWhatIsClaimedRenewsNoLayerOfACratesDependencies(t *testing.T) {
	p := Affected(inMemory(t, files{"Cargo.toml": "[package]\nname = 'a'\n[dependencies]\nb = '1'", "src/lib.rs": ""}), nil, ".")[0]
	below := func(checks ...Check) []string {
		env, err := p.Environment(t.Context(), checks, Trust{})
		if err != nil {
			t.Fatal(err)
		}
		return lists.Map(env.Layers[:len(env.Layers)-1], func(layer sandbox.Layer) string { return layer.Key })
	}
	tests, all := below(Test), below(Build, Lint, Test)
	if len(tests) != 2 || !slices.Equal(tests, all[:2]) || !slices.Equal(all, below(Lint)) || !slices.Equal(all, below(Typecheck, Test)) {
		t.Errorf("the keys are\n%v\n%v\n%v", tests, all, below(Lint))
	}
}

func TestAProjectWithNothingToFetchNeedsNoNetwork(t *testing.T) {
	for _, content := range []files{
		nodePackage("", testScript),
		{"package.json": `{"workspaces": ["*"]}`, "a/package.json": `{"name": "a"}`, "b/package.json": `{"dependencies": {"a": "*"}}`},
		{"go.mod": "module m\nrequire b v0.0.0\nreplace b => ./b", "m_test.go": "", "b/go.mod": "module b"},
		{"go.mod": "module m\nrequire b v1.0.0", "vendor/modules.txt": ""},
		{"Cargo.toml": "[dependencies]\nb.path = 'b'", "b/Cargo.toml": ""},
		{"test_a.py": ""},
	} {
		if slices.ContainsFunc(environmentOf(t, inMemory(t, content), Trust{}).Layers, func(l sandbox.Layer) bool { return l.Network && !l.Optional }) {
			t.Errorf("%v needs the network", content)
		}
	}
}

func TestADependencyOutsideTheRepositoryIsSaidPlainly(t *testing.T) {
	for _, content := range []files{
		{"package.json": `{"dependencies": {"b": "file:../b"}}`},
		{"go.mod": "module m\nreplace b => ../b"},
		{"Cargo.toml": "[dependencies]\nb.path = '../b'"},
		{"requirements.txt": "-e ../b", "test_a.py": ""},
	} {
		_, err := Affected(inMemory(t, content), nil, ".")[0].Environment(t.Context(), []Check{Test}, Trust{})
		if err == nil || !strings.Contains(err.Error(), "../b, which is outside the repository") {
			t.Errorf("%v: got %v", content, err)
		}
	}
}
