package manifest

import (
	"maps"
	"slices"
	"testing"
)

func TestAnINIFileReadsTheSameHoweverItIsSpaced(t *testing.T) {
	want := map[string]string{"python_requires": ">=3.9", "install_requires": "\nattrs>=23\nidna"}
	for name, saved := range map[string]string{
		"clean":                    "[options]\npython_requires = >=3.9\ninstall_requires =\n    attrs>=23\n    idna\n",
		"all indented":             "  [metadata]\n  name = a\n  [options]\n  python_requires = >=3.9\n  install_requires =\n    attrs>=23\n    idna",
		"keys indented with a tab": "[options]\n\tpython_requires: >=3.9\n\tinstall_requires=\n\t\tattrs>=23\n\n\t\tidna\n",
		"comments":                 "[options] # for pip\npython_requires = >=3.9\ninstall_requires =\n  attrs>=23\n; six\n  idna\n",
	} {
		if got := ReadINI(saved)["options"]; !maps.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPropertiesReadTheSameHoweverTheyAreSpaced(t *testing.T) {
	want := map[string]string{"home": `C\:\\`, "org.gradle.jvmargs": "-Xmx2g -Da=b"}
	for name, saved := range map[string]string{
		"clean":          `home=C\:\\` + "\norg.gradle.jvmargs=-Xmx2g -Da=b\n",
		"a stray indent": `home = C\:\\` + "\n  org.gradle.jvmargs : -Xmx2g -Da=b",
		"only a space":   `home C\:\\` + "\norg.gradle.jvmargs\t-Xmx2g -Da=b\n",
		"continued":      `home=C\:\\` + "\norg.gradle.jvmargs=-Xmx2g \\\n    -Da=b\\",
		"comments":       `home=C\:\\` + "\n! home=D\n# not continued \\\norg.gradle.jvmargs=-Xmx2g -Da=b\n",
	} {
		if got := ReadProperties(saved); !maps.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestINIEntriesKeepTheFilesOrder(t *testing.T) {
	got := INIEntries("top = 1\n[testenv:lint]\nz =\n  py39: ruff\n  [not a section]\na: b = c\n")
	want := []INIEntry{{"", "top", "1"}, {"testenv:lint", "z", "\npy39: ruff\n[not a section]"}, {"testenv:lint", "a", "b = c"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
